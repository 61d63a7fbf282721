#include "tests/support/library.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

#include <sys/stat.h>

using namespace preheat::test;
namespace fs = std::filesystem;

BOOST_FIXTURE_TEST_SUITE(the_command, Sandbox)

BOOST_AUTO_TEST_CASE(scan_lists_each_place_and_goes_on_past_a_link_loop) {
    shader("a.frag", "same");
    shader("more/odd \xff\x1b[31m.frag", "same");
    shader("more/other.vert", "other");
    fs::create_symlink("loop", game / "loop");

    const Result found = preheat({"scan", game});
    BOOST_TEST_REQUIRE(found.number("programs") == 3);
    BOOST_TEST(found.counts({"programs/0/format", "programs/0/stage"}) ==
               "programs/0/format glsl, programs/0/stage fragment");
    BOOST_TEST(found.text("programs/0/path") == game / "a.frag");
    BOOST_TEST(found.text("programs/0/hash") == found.text("programs/1/hash"));
    BOOST_TEST(found.text("programs/0/hash") != found.text("programs/2/hash"));
    BOOST_TEST(contains(found.err, (game / "loop").string()));
    BOOST_TEST(!exists(cache));

    const Outcome for_people = run({build_folder() / "bin/preheat", "scan", game});
    BOOST_TEST(contains(for_people.out, R"(odd \xff\x1b[31m.frag)"));
}

BOOST_AUTO_TEST_CASE(scan_finds_the_modules_inside_real_binaries) {
    BOOST_TEST(preheat({"scan", "/usr/bin/vkcube"}).number("programs") == 2);
}

BOOST_AUTO_TEST_CASE(a_wrong_call_exits_with_2_and_says_what_is_wrong) {
    shader("a.comp", "a");
    const auto ini = write_file(folder / "my.ini", "[cache]\n\nbackend = sqlit\n");
    const std::vector<std::pair<Command, std::string>> calls{
        {{"frobnicate"}, "frobnicate"},
        {{"scan", folder / "nowhere"}, "nowhere"},
        {{"precompile", folder / "nowhere"}, "nowhere"},
        {{"precompile", game, "--jobs", "0"}, "--jobs"},
        {{"precompile", game, "--device", "7"}, "there is no device 7: 0 is llvmpipe"},
        {{"status", "--game", "../up"}, "../up"},
        {{"status", "--config", ini}, "my.ini:3: cache.backend"},
        {{"status", "--set", "precompile.job=1"}, "precompile.jobs"},
        {{"config", "get", "log.levle"}, "log.level"}};
    for (const auto& [words, expected] : calls) {
        const Result result = preheat(words, 2);
        BOOST_TEST(contains(result.err, expected), result.err);
        BOOST_TEST(contains(result.text("error"), expected));
    }
}

BOOST_AUTO_TEST_CASE(config_get_prints_the_bare_value_that_counts) {
    const auto ini = write_file(folder / "my.ini", "[precompile]\njobs = 3\n[game.wz]\nprecompile.jobs = 4\n");
    const auto get = [&](Command flags, const Variables& set = {}) {
        flags.insert(flags.begin(),
                     {build_folder() / "bin/preheat", "config", "get", "Precompile.Jobs", "--config", ini});
        return run(flags, set).out;
    };
    BOOST_TEST(get({}) == "3\n");
    BOOST_TEST(get({"--game", "WZ"}) == "4\n");
    BOOST_TEST(get({"--game", "wz"}, {{"PREHEAT_PRECOMPILE_JOBS", "5"}}) == "5\n");
    BOOST_TEST(get({"--set", "precompile.jobs=6"}, {{"PREHEAT_PRECOMPILE_JOBS", "5"}}) == "6\n");
    BOOST_TEST(contains(preheat({"config", "list"}).out, "translator.glslang.preamble"));
}

BOOST_AUTO_TEST_CASE(a_broken_plugin_is_named_and_the_others_are_listed) {
    const size_t shipped = static_cast<size_t>(preheat({"plugins", "list"}).number("plugins"));
    BOOST_TEST(shipped == 18U);
    write_file(folder / "plugins/notes" DOT_LIB, "no plugin");
    const Result listed = preheat({"plugins", "list", "--set", "plugins.folders=" + (folder / "plugins").string()});
    BOOST_TEST(listed.number("plugins") == shipped);
    BOOST_TEST(contains(listed.err, "notes" DOT_LIB ": not loaded"));
    BOOST_TEST(listed.counts({"plugins/0/kind", "plugins/0/name"}) == "plugins/0/kind cache, plugins/0/name memory");
}

BOOST_AUTO_TEST_CASE(no_ini_is_put_in_the_place_of_a_pipe) {
    const fs::path pipe = folder / "pipe";
    BOOST_TEST_REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    fs::create_symlink(pipe, folder / "link");
    for (const fs::path& output : {pipe, folder / "link"}) {
        BOOST_TEST(run(command("preheat", {"config", "set", "shaders.compile", "all", "--config", output})).status !=
                   0);
        BOOST_TEST(is_fifo(output));
    }
}

BOOST_AUTO_TEST_CASE(libpreheat_exports_its_api_alone_and_brings_no_library) {
    const fs::path library = build_folder() / "lib/libpreheat.so";
    std::istringstream symbols{run({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}).out};
    int count = 0;
    for (std::string symbol; symbols >> symbol; ++count) {
        BOOST_TEST(symbol.starts_with("preheat_"), symbol);
    }
    BOOST_TEST(count > 15);
    for (const fs::path& file : {library, build_folder() / "lib/preheat/container_libarchive.so"}) {
        std::istringstream headers{run({"objdump", "--private-headers", file}).out};
        int needed = 0;
        for (std::string word; headers >> word;) {
            if (word == "NEEDED" && headers >> word) {
                ++needed;
                const auto is_it = [&](const char* start) { return word.starts_with(start); };
                constexpr std::array run_time{"libc.", "libm.",   "libstdc++", "libgcc_s",
                                              "ld-",   "libasan", "libubsan",  "libtsan"};
                BOOST_TEST(std::ranges::any_of(run_time, is_it), file << " needs " << word);
            }
        }
        BOOST_TEST(needed > 0);
    }
}

BOOST_AUTO_TEST_SUITE_END()
