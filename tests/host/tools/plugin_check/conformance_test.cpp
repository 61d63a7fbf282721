#include "tests/host/shaders/scan/archives.hpp"
#include "tests/host/shaders/scan/toy_pack.hpp"
#include "tests/plugins/cache/redis_server.hpp"
#include "tests/support/library.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>
#include <deque>

using namespace preheat::test;
namespace fs = std::filesystem;

namespace {

const fs::path shipped = build_folder() / "lib/preheat";

fs::path broken(const std::string& name) {
    return build_folder() / "tests/lib/broken" / (name + DOT_LIB);
}

Command check_command(const fs::path& file, Command flags) {
    flags.insert(flags.begin(), {(build_folder() / "bin/preheat").string(), "plugins", "check", file.string()});
    return flags;
}

Result check(const fs::path& file, Command flags = {}, const Variables& variables = {}) {
    flags.emplace_back("--json");
    return {run(check_command(file, std::move(flags)), variables)};
}

void expect_clean_and_whole(const Result& result) {
    BOOST_TEST((result.status == 0 && result.number("findings") + result.number("unchecked") == 0),
               result.out << result.err);
}

// "RULE CALL" of the first finding.
void expect_finding(const Result& result, const std::string& expected, const std::string& words = "") {
    BOOST_TEST_CONTEXT(result.out << result.err) {
        BOOST_TEST(result.status == 1);
        if (result.status == 1) {
            BOOST_TEST(result.text("findings/0/rule") + ' ' + result.text("findings/0/call") == expected);
            BOOST_TEST(contains(result.text("findings/0/text"), words));
        }
    }
}

struct Fault {
    std::string name;
    std::string finding;
    std::string words;
};

// The plugin passes as it is, and each fault is found. They run side by side, as many only wait.
void expect_faults(const std::string& file, const std::string& kind, Command flags, const std::vector<Fault>& faults) {
    expect_clean_and_whole(check(broken(file), flags));
    flags.insert(flags.end(), {"--json", "--set", ""});
    std::deque<Process> running;
    for (size_t started = 0, ended = 0; ended != faults.size(); running.pop_front(), ++ended) {
        for (; started != faults.size() && running.size() != 4; ++started) {
            flags.back() = (kind + ".broken.fault=").append(faults[started].name);
            running.emplace_back(check_command(broken(file), flags));
        }
        BOOST_TEST_CONTEXT("the fault " << faults[ended].name) {
            const Result result{running.front().wait()};
            expect_finding(result, faults[ended].finding, faults[ended].words);
            BOOST_TEST(contains(result.out, "\"plugin\":\"" + kind + ".broken\""));
        }
    }
}

// Two programs, of which the second lies across the end of the first piece.
fs::path write_toys(const TempFolder& folder) {
    return write_file(folder / "toys.bin", "TOY:\1\1\1\1" + std::string((64 << 10) - 12, '.') + "TOY:\7\7\7\7");
}

} // namespace

BOOST_AUTO_TEST_CASE(every_shipped_plugin_passes) {
    const Sandbox sandbox;
    const RedisServer server;
    sandbox.run_program("preheat-demo", {"write", sandbox.game.string(), "--materials", "2", "--console"});
    const Entries entries{{"a", noise(100'000)}, {"b", "text"}};
    write_file(sandbox.folder / "archives/a.zip", archive_of("zip", entries));
    write_file(sandbox.folder / "archives/a.exe", "MZ" + archive_of("zip", entries, "zip64"));
    write_file(sandbox.folder / "archives/a.tar", archive_of("pax", entries));
    write_file(sandbox.folder / "archives/a.gz", compressed("gzip", "text"));
    const fs::path engine_packs = build_folder() / "tests/plugins/engine_packs/seeds";
    const std::map<std::string, Command> flags{
        {"cache_redis", {"--set", server.setting()}},
        {"container_godot", {"--sample", (engine_packs / "godot").string()}},
        {"container_libarchive", {"--sample", (sandbox.folder / "archives").string()}},
        {"container_unity", {"--sample", (engine_packs / "unity").string()}},
        {"translator_console", {"--sample", sandbox.game.string()}},
        {"translator_dxbc", {"--sample", "/usr/bin/vkd3d-gears"}}};
    int checked = 0;
    for (const fs::path& file : fs::directory_iterator{shipped}) {
        const std::string name = file.stem().string();
        const Result result = check(file, flags.contains(name) ? flags.at(name) : Command{});
        if (name == "cache_memory") {
            BOOST_TEST((result.status == 0 && contains(result.text("unchecked/0/text"), "keeps nothing")), result.out);
        } else {
            expect_clean_and_whole(result);
        }
        BOOST_TEST(result.text("plugins/0/kind") + '_' + result.text("plugins/0/name") == name);
        BOOST_TEST((result.number("plugins/0/translated") > 0) == name.starts_with("translator_"), name);
        ++checked;
    }
    BOOST_TEST(checked >= 13);
    BOOST_TEST(server.ask({"dbsize"}) == "0");
    expect_clean_and_whole(check(shipped / "deployer_archive" DOT_LIB, {"--set", "deployer.archive.format=zip"}));
}

BOOST_AUTO_TEST_CASE(a_file_that_is_no_sound_library_of_plugins_is_a_finding) {
    const TempFolder folder;
    const fs::path samples = build_folder() / "tests/lib/sample_plugins";
    expect_finding(check(write_file(folder / "text" DOT_LIB, "some text")), "load load");
    expect_finding(check(write_file(folder / "empty" DOT_LIB, "")), "load load");
    expect_finding(check(write_file(folder / "cut" DOT_LIB, read_file(broken("policies")).substr(0, 5000))),
                   "load load", "cut");
    expect_finding(check(samples / "no_entry" DOT_LIB), "load load", "does not export preheat_entry");
    expect_finding(check(samples / "unresolved" DOT_LIB), "load load", "defined_nowhere");
    expect_finding(check(samples / "other_major" DOT_LIB), "load preheat_entry", "built for ABI 2.");
    expect_finding(check(samples / "short_table" DOT_LIB), "tables preheat_entry", "too short");
    expect_finding(check(broken("crash_on_load")), "load load", "crashed");
    expect_finding(check(broken("crash_in_entry")), "load preheat_entry", "crashed");
    expect_finding(check(broken("crash_on_unload")), "private_copy unload", "crashed");
    expect_finding(check(broken("two_tables")), "threads preheat_entry");
    expect_finding(check(broken("namesakes")), "tables preheat_entry", "twice");
    expect_finding(check(broken("any_extension")), "extension extension");
    expect_finding(check(broken("leak")), "exports load", "leaked_counter");
    expect_finding(check(broken("stays")), "unload unload", "stays in memory");
    expect_finding(check(broken("origin")), "private_copy load", "leak" DOT_LIB);
    BOOST_TEST(contains(check(samples / "later_kind" DOT_LIB).text("unchecked/0/text"), "only a newer Preheat"));
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_policy_is_found) {
    expect_faults("policies", "draw_policy", {},
                  {{"mute_create", "create create", "did not tell"},
                   {"crash_in_destroy", "create destroy", "crashed"},
                   {"exit", "no_blocking wait_us", "exit status 0"},
                   {"sleep", "no_blocking wait_us", "millisecond"},
                   {"state", "immutable wait_us"},
                   {"exact_size", "newer_host wait_us"},
                   {"one_thread", "threads wait_us"},
                   {"crash_at_minimum", "settings wait_us", "crashed"},
                   {"shared_settings", "settings wait_us", "level=0"}});
    expect_faults("policies", "scheduler", {},
                  {{"no_rank", "results place", "rank"},
                   {"not_a_flag", "results place", "before_play"},
                   {"all_before", "unknown_work place"},
                   {"state", "immutable workers"}});
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_cache_is_found) {
    expect_faults("cache", "cache", {"--set", "cache.broken.server=none"},
                  {{"never_opens", "open open", "not today"},
                   {"wrong_index", "results get"},
                   {"always_replaces", "replace put", "keep_existing"},
                   {"fails_a_miss", "erase erase", "no such key"},
                   {"throws", "erase compact", "an exception crossed the call: thrown"},
                   {"walks_on", "iterate iterate"},
                   {"drops_empty", "empty get"},
                   {"cuts_large", "large get"},
                   {"crash", "large put", "crashed"},
                   {"drops_precious", "table_classes get"},
                   {"drops_if_busy", "threads get"},
                   {"puts_singly", "all_or_none put"},
                   {"one_for_all_games", "place get"},
                   {"stray_file", "place open", "index"},
                   {"public_folder", "place open", "other users"},
                   {"mute", "errors open"},
                   {"writes_late", "lasting put"}});
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_deployer_is_found) {
    expect_faults("deployer", "deployer", {},
                  {{"forgets_versions", "results begin"},
                   {"writes_in_place", "results put"},
                   {"absolute_path", "results commit"},
                   {"abort_leaves_draft", "abort abort"},
                   {"drops_empty", "empty read_back"},
                   {"cuts_large", "large read_back"},
                   {"reads_a_copy", "read_back read_back"},
                   {"one_thread", "threads put"},
                   {"mute", "errors begin"},
                   {"keeps_leftovers", "killed read_back", "left over"}});
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_container_is_found) {
    const TempFolder folder;
    write_file(folder / "part", "text");
    write_file(folder / "pack",
               "toy\npart c part\n" + toy_file("a", noise(100'000)) + toy_file("b", "b") + "pipeline a b\n");
    expect_faults("container", "container", {"--sample", folder.path().string()},
                  {{"crash_on_empty", "empty recognise", "crashed"},
                   {"starts_past_end", "empty recognise", "past the end"},
                   {"hints_at_nothing", "results list", "\"nothing\""},
                   {"counts", "repeatable list"},
                   {"ignores_offsets", "any_order read"},
                   {"reads_early", "in_order recognise"},
                   {"goes_back", "in_order list", "went back"},
                   {"wants_too_much", "wanted list"},
                   {"goes_on", "stop list", "after `add` had returned 0"},
                   {"mute", "errors list", "did not tell"},
                   {"crash_on_damage", "damaged list", "crashed"}});
    BOOST_TEST(contains(check(broken("container")).text("unchecked/0/text"), "--sample"));
}

BOOST_AUTO_TEST_CASE(the_example_container_passes) {
    const TempFolder folder;
    const fs::path pack =
        write_file(folder / "pack", "indexed 1\nabfile 10 1 a\nfile 11 1 b\npipeline a b\n00000000000000000012");
    expect_clean_and_whole(
        check(build_folder() / "tests/lib/example_container/example_container" DOT_LIB, {"--sample", pack.string()}));
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_translator_is_found) {
    const TempFolder folder;
    expect_faults("translator", "translator", {"--sample", write_toys(folder).string()},
                  {{"goes_back", "find find", "go back"},
                   {"find_twice", "find find", "twice"},
                   {"no_format", "find find", "no format"},
                   {"misses_seams", "find find", "pieces"},
                   {"mute", "results translate", "did not tell"},
                   {"no_topic", "results translate", "no topic"},
                   {"invalid", "results translate", "not valid SPIR-V"},
                   {"crash_if_unknown", "results translate", "crashed"},
                   {"takes_empty", "empty translate", "not SPIR-V"},
                   {"crash_if_empty", "empty translate", "crashed"},
                   {"crash_if_large", "large translate", "crashed"},
                   {"crash_if_cut", "damaged translate", "crashed"},
                   {"finish_differs", "finish finish"},
                   {"counter", "equal_answers translate", "another result"},
                   {"address", "equal_answers translate", "another result"},
                   {"open_variant", "equal_answers translate", "another result"},
                   {"asks_once", "equal_answers translate", "other questions"},
                   {"race", "threads translate"},
                   {"identity_address", "identity identify", "in another instance"},
                   {"tool_missing", "identity identify", "the tool is missing"},
                   {"variable", "surroundings translate"},
                   {"file", "surroundings translate"},
                   {"home", "surroundings translate"},
                   {"find_variable", "surroundings find"}});
}

// The second may turn within the first process too, so the rule that finds it varies.
BOOST_AUTO_TEST_CASE(a_translator_that_reads_the_clock_is_found) {
    const TempFolder folder;
    const Result result = check(broken("translator"),
                                {"--sample", write_toys(folder).string(), "--set", "translator.broken.fault=clock"});
    BOOST_TEST((result.status == 1 && contains(result.text("findings/0/text"), "another result")), result.out);
}

BOOST_AUTO_TEST_CASE(samples_may_lie_in_an_archive_with_their_includes) {
    const TempFolder folder;
    write_file(folder / "a.frag", "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"b.h\"\n");
    write_file(folder / "b.h", "void main() {}\n");
    run({"cmake", "-E", "chdir", folder.path().string(), "cmake", "-E", "tar", "czf", "all.tgz", "a.frag", "b.h"});
    remove(folder / "b.h");
    const Result result = check(shipped / "translator_glslang" DOT_LIB, {"--sample", (folder / "all.tgz").string()});
    expect_clean_and_whole(result);
    BOOST_TEST(result.number("plugins/0/translated") == 3); // With the check's own in GLSL and HLSL.
}

BOOST_AUTO_TEST_CASE(it_says_when_nothing_was_translated) {
    const Outcome plain = run(check_command(broken("translator"), {}));
    BOOST_TEST((plain.status == 0 && contains(plain.out, "not checked: nothing was translated")), plain.out);
    BOOST_TEST(contains(plain.out, "no findings, but not all was checked."));

    const TempFolder folder;
    const Result other = check(broken("translator"), {"--sample", write_file(folder / "a.frag", "words").string()});
    BOOST_TEST(contains(other.text("unchecked/0/text"), "a.frag: it is no toy"), other.out);
    BOOST_TEST(other.number("plugins/0/translated") == 0);
}

BOOST_AUTO_TEST_CASE(a_hang_is_a_finding_and_the_other_plugins_are_still_checked) {
    const Result result = check(broken("policies"), {"--set", "draw_policy.broken.fault=hang", "--set",
                                                     "scheduler.broken.fault=all_before", "--time-limit", "2"});
    expect_finding(result, "unknown_work place");
    BOOST_TEST(result.text("findings/1/call") == "wait_us");
    BOOST_TEST(contains(result.text("findings/1/text"), "hangs: no answer for 2 s"));
}

BOOST_AUTO_TEST_CASE(an_interrupted_check_leaves_no_process_and_no_file) {
    const TempFolder temporary;
    Process process{check_command(broken("policies"), {"--set", "draw_policy.broken.fault=hang"}),
                    {{"TMPDIR", temporary.path().string()}}};
    std::vector<int> children;
    BOOST_TEST_REQUIRE(eventually([&] {
        children = children_of(process.id());
        return !children.empty() && exists(fs::directory_iterator { temporary.path() } -> path() / "home-1-1");
    }));
    kill(process.id(), SIGINT);
    const Outcome outcome = process.wait();
    BOOST_TEST((outcome.status == 1 && contains(outcome.err, "stopped")), outcome.err);
    BOOST_TEST(!is_running(children.front()));
    BOOST_TEST(is_empty(temporary.path()));
}

BOOST_AUTO_TEST_CASE(a_check_reaches_nothing_that_the_user_has_not_named_for_it) {
    const TempFolder home;
    const Variables in_home{{"HOME", home.path().string()},
                            {"XDG_CONFIG_HOME", home.path().string()},
                            {"XDG_CACHE_HOME", home.path().string()},
                            {"TMPDIR", home.path().string()}};
    expect_clean_and_whole(check(shipped / "cache_sqlite" DOT_LIB, {}, in_home));
    BOOST_TEST(is_empty(home.path()));

    // It would crash if it were run.
    const Result unnamed = check(broken("cache"), {"--set", "cache.broken.fault=crash"});
    BOOST_TEST((unnamed.status == 0 && contains(unnamed.text("unchecked/0/text"), "--set cache.broken.server=")));

    if (exists(shipped / "cache_redis" DOT_LIB)) {
        const RedisServer server;
        const fs::path ini = home / "preheat/preheat.ini";
        write_file(ini, "[cache.redis]\nsocket = " + server.socket().string() + "\n[translator.other]\nkey = 1\n");
        Variables variables = in_home;
        variables["PREHEAT_CACHE_REDIS_SOCKET"] = server.socket().string();
        const Result result = check(shipped / "cache_redis" DOT_LIB, {}, variables);
        BOOST_TEST((result.status == 0 && contains(result.text("unchecked/0/text"), "has no address")), result.out);
        BOOST_TEST(server.calls() == 0);
        expect_clean_and_whole(check(shipped / "cache_redis" DOT_LIB, {"--config", ini.string()}));
        BOOST_TEST(server.calls() > 0);
    }
}

BOOST_AUTO_TEST_CASE(a_broken_plugin_in_the_users_folders_does_not_reach_the_command) {
    const Variables variables{{"PREHEAT_PLUGINS_FOLDERS", broken("leak").parent_path().string()}};
    expect_finding(check(broken("crash_on_load"), {}, variables), "load load", "crashed");
}

BOOST_AUTO_TEST_CASE(a_wrong_call_is_no_finding) {
    const TempFolder folder;
    const auto expect_wrong = [](const Result& result, const char* words) {
        BOOST_TEST((result.status == 2 && contains(result.text("error"), words)), result.out);
    };
    expect_wrong(check(folder / "missing" DOT_LIB), "missing" DOT_LIB);
    expect_wrong(check(folder.path()), "not a file");
    expect_wrong(check(broken("translator"), {"--sample", (folder / "missing").string()}), "missing");
    expect_wrong(check(broken("translator"), {"--sample", folder.path().string()}), "holds no file");
    expect_wrong(check(broken("policies"), {"--config", (folder / "missing.ini").string()}), "missing.ini");
    expect_wrong(check(broken("policies"), {"--time-limit", "0"}), "--time-limit");
    expect_wrong(check(broken("policies"), {"--set", "scheduler.broken.levle=1"}), "scheduler.broken.level");
    expect_wrong(check(broken("policies"), {"--set", "scheduler.broken.level=5"}), "from 0 to 4");
    const fs::path ini = write_file(folder / "a.ini", "[scheduler.broken]\nlevel = 5\n");
    expect_wrong(check(broken("policies"), {"--config", ini.string()}), "a.ini:2");
    expect_wrong(check(broken("policies"), {"--set", "scheduler.broken.fault=refused"}), "that will not do");
}
