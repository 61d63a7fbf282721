// Stamps, reuse, updates and publication, through the built command.
#include "tests/host/tools/recipe/kill_at_call.hpp"
#include "tests/host/tools/recipe/recipe_fixture.hpp"
#include "tests/support/scratch_cache.hpp"

#include <sys/stat.h>

using namespace preheat::test;
namespace fs = std::filesystem;
namespace tables = preheat::store::tables;

namespace {

struct Change {
    const char* script; // Run in the folder that holds the recipe's and the output's.
    const char* reason;
    const char* update;
};

constexpr const char* all_cached = "steps_run 0, steps_cached 3";

constexpr Change changes[] = {
    {"rm outputs/out/upper/a", "upper/a is missing", all_cached},
    {"rmdir outputs/out/empty", "empty is missing", all_cached},
    {"echo GRAPE > outputs/out/upper/a", "upper/a has changed: its SHA-256", all_cached},
    {"echo >> outputs/out/all", "all has changed: it has", all_cached},
    {"chmod +x outputs/out/all", "all is an executable", all_cached},
    {"mv outputs/out/all kept && ln -s ../../kept outputs/out/all", "all is a link", all_cached},
    {"chmod 0 outputs/out/all", "all: cannot be read", all_cached},
    {"mkdir outputs/out/new", "new is extra", all_cached},
    {"rm outputs/out/preheat-stamp.json", "has no stamp", all_cached},
    {"truncate -s 100 outputs/out/preheat-stamp.json", "not JSON", all_cached},
    {"sed -i 's/\"game_ini\": \"/&x/' outputs/out/preheat-stamp.json", "has changed since it was written", all_cached},
    {"rm -r outputs/out", "is not there", all_cached},
    {"cd a*/ && echo '; a remark' >> recipe.ini", "the recipe has changed", all_cached},
    {"cd a*/ && touch data/c", "the input data/c is new", all_cached},
    {"cd a*/ && mv data/c data/d", "the input data/c is gone (and 1 more)", all_cached},
    {"cd a*/ && touch 'data/caf\xE9'", "the input data/caf", all_cached},
    {"cd a*/ && mkdir data/e", "the input data/e is new", all_cached},
    {"cd a*/ && touch extra", "the input extra is new", all_cached},
    {"rm a*/extra", "the input extra is gone", all_cached},
    {"cd a*/ && cp -p data/a was && echo grape > data/a && touch -r was data/a", "the input data/a has changed",
     "steps_run 2, steps_cached 1"},
    {"cd a*/ && echo BERRY > data/b", "the input data/b has changed", "steps_run 1, steps_cached 2"},
    {"cd a*/ && echo fin > parts/end", "the source parts/end has changed", "steps_run 1, steps_cached 2"},
    {"cd a*/ && mkdir parts/more", "the source parts/more is new", "steps_run 1, steps_cached 2"},
};

struct Outputs : RecipeFixture {
    void shell(const std::string& script) const {
        BOOST_TEST_REQUIRE(run({"env", "-C", folder.path(), "sh", "-c", script}).status == 0);
    }

    [[nodiscard]] ino_t output_inode() const {
        struct stat status {};
        return stat(output.c_str(), &status) == 0 ? status.st_ino : 0;
    }

    [[nodiscard]] Result cache_command(Command words) const {
        words.insert(words.begin(), {build_folder() / "bin/preheat", "cache"});
        words.insert(words.end(), {"--cache-dir", cache, "--json"});
        return {run(words)};
    }

    void edit_cache(const std::function<void(preheat::store::Store&)>& edit) const {
        const ScratchCache parts;
        const auto& sqlite = *parts.plugin_list.find(PREHEAT_KIND_CACHE, "sqlite");
        preheat::store::Store store{std::make_unique<preheat::store::Backend>(sqlite, parts.config, cache / "default"),
                                    parts.log};
        edit(store);
    }

    // Kills a rebuild before each of its calls that change a file. Returns the order in which states were left.
    std::string kill_rebuilds(const std::string& head, const Variables& more = {}) {
        recipe(head + "\nproducts = made\nrun_time_files = *.log\n[parameters]\nword = old\n"
                      "[step.s]\nrun = sh, -c, echo ${word} | tee made/a made/b\nwrites = made/");
        const Command rebuild{"--update", "--parameter", "word=new"};
        build(rebuild);
        const Snapshot fresh = snapshot(output);
        build();
        const Snapshot old = snapshot(output);
        fs::copy(output, folder / "old", fs::copy_options::recursive);

        std::string states;
        for (int call = 1;; ++call) {
            Variables killing = kill_at_call(call, outputs_folder);
            killing.insert(more.begin(), more.end());
            remove_all(outputs_folder);
            create_directory(outputs_folder);
            fs::copy(folder / "old", output, fs::copy_options::recursive);
            if (const int status = run(command(rebuild), killing).status; status != killed_status) {
                BOOST_TEST(status == 0);
                return states;
            }
            const Snapshot left = snapshot(output);
            const std::string deployable = why_not_deployable().empty() ? "" : "(refused)";
            const std::string state = !exists(output) ? "none"
                                      : left == old   ? "old" + deployable
                                      : left == fresh ? "new" + deployable
                                                      : "mixed";
            states += states.ends_with(state) ? "" : ' ' + state;
            // Only here can the old output be had back without a step.
            if (state == "none" && !more.empty()) {
                BOOST_TEST(update() == "reused");
            }
            build(rebuild);
            BOOST_TEST((snapshot(output) == fresh), "after a kill at call " << call);
            BOOST_TEST(snapshot(outputs_folder).size() == fresh.size() + 1,
                       "a kill at call " << call << " left litter");
        }
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(outputs, Outputs)

BOOST_AUTO_TEST_CASE(every_change_stops_reuse_with_its_reason_and_an_update_runs_only_what_it_reaches) {
    usual_recipe();
    build();
    BOOST_TEST(product("all") == "plain\nAPPLE\nBERRY\nend\n");
    for (const Change& change : changes) {
        BOOST_TEST_CONTEXT(change.script) {
            shell(change.script);
            const Command listing{"find", outputs_folder, "-mindepth", "1", "-printf", "%p %i %C@\\n"};
            const std::string before = run(listing).out;
            CHECK_HAS(failure({"--reuse"}), change.reason);
            BOOST_TEST(run(listing).out == before);

            const Result updated = build({"--update"});
            BOOST_TEST(updated.counts({"steps_run", "steps_cached"}) == change.update);
            CHECK_HAS(updated.err, change.reason);
            build({"--reuse"});
        }
    }
    BOOST_TEST(product("all") == "plain\nGRAPE\nBERRY\nfin\n");
}

BOOST_AUTO_TEST_CASE(the_preset_parameters_and_declared_variables_count_and_other_variables_do_not) {
    usual_recipe("variables = FOR_ALL", "[step.own]\nrun = sh\nvariables = FOR_ONE");
    build();
    CHECK_HAS(failure({"--reuse", "--preset", "fancy"}), "built with the preset plain, and not fancy");
    CHECK_HAS(failure({"--reuse", "--parameter", "title=x"}), "the parameter title has changed");
    BOOST_TEST(update({"--preset", "Fancy"}) == "steps_run 1, steps_cached 3");
    BOOST_TEST(product("all").starts_with("fancy"));
    BOOST_TEST(update() == "steps_run 0, steps_cached 4");

    variables["UNDECLARED"] = "1";
    build({"--reuse"});
    variables["FOR_ONE"] = "1";
    CHECK_HAS(failure({"--reuse"}), "the variable FOR_ONE is new");
    BOOST_TEST(update() == "steps_run 1, steps_cached 3");
    variables["FOR_ALL"] = folder.path();
    CHECK_HAS(failure({"--reuse"}), "the variable FOR_ALL is new");
    BOOST_TEST(update({"--parameter", "title=/opt/kit"}) == "steps_run 4, steps_cached 0");
    BOOST_TEST(!contains(product("preheat-stamp.json"), "\"/"));
}

BOOST_AUTO_TEST_CASE(new_times_and_new_places_change_nothing) {
    usual_recipe();
    build();
    shell(
        "find . -exec touch -d tomorrow {} + && mv a*/data moved && mv a*/ elsewhere && mv outputs/out outputs/other");
    home = folder / "elsewhere";
    output = outputs_folder / "other";
    const ino_t before = output_inode();
    const Command input{"--input", "data=" + (folder / "moved").string()};
    BOOST_TEST(update(input) == "reused");
    BOOST_TEST(output_inode() == before);

    remove_all(cache);
    build({"--reuse", input[0], input[1]});
    BOOST_TEST(!exists(cache));
    output = outputs_folder / "third";
    BOOST_TEST(update(input) == "steps_run 3, steps_cached 0");
    output = outputs_folder / "fourth";
    BOOST_TEST(update(input) == all_cached);
}

BOOST_AUTO_TEST_CASE(an_input_that_cannot_be_read_never_permits_reuse) {
    usual_recipe();
    write_file(home / "data/sub/unused", "");
    create_directory(home / "data/hollow");
    create_directory(home / "closed");
    const Command extra{"--input", "extra=" + (home / "closed/extra").string()};
    build(extra);
    for (const auto& [harm, cure] :
         std::map<std::string, std::string>{{"chmod 0 data/sub/unused", "chmod 600 data/sub/unused"},
                                            {"chmod 0 data/hollow", "chmod 700 data/hollow"},
                                            {"chmod 0 closed", "chmod 700 closed"},
                                            {"ln -s nowhere closed/extra", "rm closed/extra"},
                                            {"mkfifo closed/extra", "rm closed/extra"},
                                            {"mkfifo data/pipe", "rm data/pipe"},
                                            {"ln -s .. data/sub/loop", "rm data/sub/loop"}}) {
        BOOST_TEST_CONTEXT(harm) {
            shell("cd a*/ && " + harm);
            const char* cause = contains(harm, "loop") ? "a folder that it lies in" : "cannot be read";
            CHECK_HAS(failure({"--reuse", extra[0], extra[1]}), cause);
            CHECK_HAS(failure({"--update", extra[0], extra[1]}), cause);
            CHECK_HAS(why_not_deployable(), "last rebuild failed");
            shell("cd a*/ && " + cure);
            BOOST_TEST(update(extra) == "reused");
        }
    }
}

BOOST_AUTO_TEST_CASE(nothing_is_published_if_an_ingredient_changes_during_the_build) {
    for (const char* file : {"data/a", "data/new", "extra", "parts/end", "recipe.ini"}) {
        remove_all(home);
        usual_recipe("", "[step.meddle]\nreads = all\nrun = sh, -c, echo >> '" + (home / file).string() + "'");
        CHECK_HAS(failure(), "during the build");
        BOOST_TEST(!exists(output));
    }
}

BOOST_AUTO_TEST_CASE(an_input_that_changes_and_changes_back_is_noticed_too) {
    const std::string input = "'" + write_file(home / "in", "good\n").string() + "'";
    recipe("products = copy\n[input.in]\npath = in\n[step.spoil]\nstdout = 1\nrun = sh, -c, echo evil > " + input +
           "\n[step.copy]\nreads = 1, in\nstdout = copy\nrun = sh, -c, cat in && echo good > " + input);
    CHECK_HAS(failure(), "in: changed during the build");
}

BOOST_AUTO_TEST_CASE(a_failed_rebuild_keeps_the_last_output_but_not_for_deploying) {
    usual_recipe();
    build();
    const Snapshot good = snapshot(output);
    build({"--preset", "unknown"}, 2);
    BOOST_TEST(why_not_deployable().empty());

    write_file(home / "data/b", "poison");
    CHECK_HAS(failure({"--update"}), "upper[b]");
    BOOST_TEST((snapshot(output) == good));
    CHECK_HAS(why_not_deployable(), "last rebuild failed");

    write_file(home / "data/b", "berry\n");
    CHECK_HAS(build({"--reuse"}).err, "last rebuild failed");
    build();
    BOOST_TEST(why_not_deployable().empty());
}

BOOST_AUTO_TEST_CASE(a_failed_rebuild_leaves_no_output_if_the_recipe_says_so) {
    usual_recipe("on_failure = remove");
    fs::create_directory_symlink("outputs/out", folder / "link");
    output = folder / "link";
    build();
    BOOST_TEST(update() == "reused");
    write_file(home / "data/b", "poison");
    CHECK_HAS(failure({"--update"}), "upper[b]");
    BOOST_TEST(snapshot(outputs_folder).empty());
}

BOOST_AUTO_TEST_CASE(a_kill_at_any_point_leaves_the_old_output_or_the_new) {
    BOOST_TEST(kill_rebuilds("") == " old old(refused) new");
}

BOOST_AUTO_TEST_CASE(a_kill_at_any_point_leaves_none_if_the_recipe_says_so) {
    BOOST_TEST(kill_rebuilds("on_failure = remove") == " old none new");
}

BOOST_AUTO_TEST_CASE(where_names_cannot_be_swapped_the_next_build_brings_the_old_output_back) {
    BOOST_TEST(kill_rebuilds("", {{"KILL_NO_EXCHANGE", "1"}}) == " old old(refused) none new");
}

BOOST_AUTO_TEST_CASE(a_kill_while_the_cache_is_written_costs_only_time) {
    recipe("products = made\n[parameters]\nn = 0\n[step.s]\nrun = sh, -c, echo ${n}\nstdout = made");
    build();
    int call = 1;
    for (;
         run(command({"--parameter", "n=" + std::to_string(call)}), kill_at_call(call, cache)).status == killed_status;
         ++call) {
        remove_all(output);
        build({"--update", "--parameter", "n=" + std::to_string(call)});
        BOOST_TEST(product("made") == std::to_string(call) + '\n');
    }
    BOOST_TEST(call > 5);
}

BOOST_AUTO_TEST_CASE(two_builds_into_one_output_take_turns) {
    const std::string place = "'" + folder.path().string() + "'";
    usual_recipe("", "[step.wait]\nreads = all\nrun = sh, -c, \"cd " + place +
                         "; touch ${title}; until [ -e go ]; do sleep 0.01; done\"");
    Process first{command()};
    BOOST_TEST_REQUIRE(eventually([&] { return exists(folder / "plain"); }));
    fs::create_directory_symlink(outputs_folder, folder / "alias");
    output = folder / "alias/out/";
    Process second{command({"--preset", "fancy"})};
    BOOST_TEST(eventually([&] { return contains(second.err_so_far(), "waiting") || exists(folder / "fancy"); }));
    BOOST_TEST(!exists(folder / "fancy"));
    write_file(folder / "go", "");
    BOOST_TEST(first.wait().status == 0);
    BOOST_TEST(second.wait().status == 0);
    build({"--reuse", "--preset", "fancy"});
}

BOOST_AUTO_TEST_CASE(a_folder_with_no_stamp_is_neither_adopted_nor_lost) {
    usual_recipe();
    write_file(output / "all", "made by hand");
    CHECK_HAS(failure({"--reuse"}), "has no stamp");
    write_file(output / "photos/holiday", "precious");
    const Snapshot before = snapshot(outputs_folder);
    CHECK_HAS(failure(), "holds photos/holiday");
    CHECK_HAS(failure({"--update"}), "holds photos/holiday");
    BOOST_TEST((snapshot(outputs_folder) == before));

    remove_all(output / "photos");
    CHECK_HAS(failure({"--update"}), "holds all");
    BOOST_TEST(product("all") == "made by hand");

    remove(output / "all");
    write_file(output / "upper/mine", "precious");
    CHECK_HAS(failure({"--update"}), "holds upper/mine");
    BOOST_TEST(product("upper/mine") == "precious");

    remove(output / "upper/mine");
    BOOST_TEST(update() == all_cached);
    BOOST_TEST(product("all").starts_with("plain"));

    output = write_file(outputs_folder / "file", "precious");
    CHECK_HAS(failure(), "is not a folder");
}

BOOST_AUTO_TEST_CASE(files_that_only_look_like_the_games_are_not_lost) {
    usual_recipe("run_time_files = *.log\n");
    write_file(output / "flight.log", "precious");
    CHECK_HAS(failure({"--update"}), "holds flight.log");
    BOOST_TEST(product("flight.log") == "precious");

    write_file(output / "all", "from a build whose stamp is gone");
    CHECK_HAS(failure({"--update"}), "holds flight.log");
}

BOOST_AUTO_TEST_CASE(what_was_added_to_a_stamped_output_is_not_lost) {
    for (const char* head : {"", "on_failure = remove"}) {
        usual_recipe(head);
        build();
        for (const auto& [make, path] : std::map<std::string, std::string>{
                 {"touch", "empty/.hidden"}, {"mkfifo", "pipe"}, {"ln -s ..", "upper/link"}}) {
            shell((make + " outputs/out/").append(path));
            CHECK_HAS(failure({"--reuse"}), path + " is extra");
            CHECK_HAS(failure({"--update"}), "holds " + path);
            CHECK_HAS(failure(), "holds " + path);
            BOOST_TEST(remove(output / path));
            BOOST_TEST(why_not_deployable().empty());
        }
    }
}

BOOST_AUTO_TEST_CASE(neither_a_damaged_stamp_nor_a_failed_build_costs_a_file) {
    usual_recipe("on_failure = remove");
    build();
    write_file(output / "preheat-stamp.json", "");
    write_file(output / "upper/mine", "precious");
    CHECK_HAS(failure(), "holds upper/mine");
    write_file(home / "data/b", "poison");
    CHECK_HAS(failure(), "upper[b]");
    BOOST_TEST(product("upper/mine") == "precious");
}

BOOST_AUTO_TEST_CASE(a_file_that_is_added_during_the_build_is_not_lost) {
    usual_recipe();
    build();
    usual_recipe("", "[step.meddle]\nrun = sh, -c, echo precious > '" + (output / "late").string() + "'");
    CHECK_HAS(failure(), "holds late");
    BOOST_TEST(product("late") == "precious\n");
}

BOOST_AUTO_TEST_CASE(an_edited_product_is_made_again_and_the_edit_is_kept_beside_the_output) {
    for (int number = 0; const char* head : {"", "on_failure = remove"}) {
        usual_recipe(head);
        build();
        write_file(output / "upper/a", "edited");
        const std::string kept = ".out.preheat-edited-" + std::to_string(++number);
        CHECK_HAS(build({"--update"}).err, kept);
        BOOST_TEST(product("upper/a") == "APPLE\n");
        BOOST_TEST(read_file(outputs_folder / kept / "upper/a") == "edited");
        BOOST_TEST(!exists(outputs_folder / kept / "upper/b"));
    }
}

BOOST_AUTO_TEST_CASE(an_output_may_not_overlap_what_the_build_needs) {
    usual_recipe();
    build();
    CHECK_HAS(build({"--input", "extra=" + (output / "all").string()}, 2).err, "overlaps");
    for (const fs::path& place : {home, home / "data", home / "parts/out", folder.path(), cache}) {
        output = place;
        CHECK_HAS(build({}, 2).err, "cannot be the output");
    }
}

BOOST_AUTO_TEST_CASE(the_output_of_a_newer_preheat_is_left_untouched) {
    usual_recipe("on_failure = remove");
    build();
    shell("sed -i 's/\"format\": 1/\"format\": 2/' outputs/out/preheat-stamp.json");
    const Snapshot before = snapshot(outputs_folder);
    for (const Command& flags : {Command{}, Command{"--update"}, Command{"--reuse"}}) {
        CHECK_HAS(build(flags, 2).err, "Update Preheat");
    }
    BOOST_TEST((snapshot(outputs_folder) == before));
}

BOOST_AUTO_TEST_CASE(what_the_game_makes_is_never_extra_and_every_update_clears_it) {
    usual_recipe("run_time_files = **/*.log, upper/*, saved/cache");
    build();
    const Snapshot clean = snapshot(output);
    for (const char* file : {"a.log", "empty/deep/b.log", "upper/c", "saved/cache/x/y"}) {
        write_file(output / file, "made at run time");
    }
    build({"--reuse"});
    BOOST_TEST(why_not_deployable().empty());
    BOOST_TEST(exists(output / "a.log"));
    BOOST_TEST(update() == "reused");
    BOOST_TEST((snapshot(output) == clean));

    write_file(output / "saved/cache", "");
    write_file(output / "saved/other", "");
    CHECK_HAS(failure({"--reuse"}), "saved/other is extra");
    write_file(output / "upper/a", "a product, though it fits a pattern");
    CHECK_HAS(failure({"--reuse"}), "upper/a has changed");
}

BOOST_AUTO_TEST_CASE(an_update_rebuilds_if_it_cannot_clear_what_the_game_made) {
    usual_recipe("run_time_files = upper/*.log");
    build();
    const Snapshot clean = snapshot(outputs_folder);
    write_file(output / "upper/stuck.log", "");
    fs::permissions(output / "upper", fs::perms::owner_read | fs::perms::owner_exec);
    CHECK_HAS(build({"--update"}).text("reason"), "what the game made cannot be cleared");
    BOOST_TEST((snapshot(outputs_folder) == clean));
}

BOOST_AUTO_TEST_CASE(the_force_variable_runs_every_step_unless_it_means_off) {
    usual_recipe();
    build();
    for (const char* off : {"", " ", "0", "false", " FALSE\t", "Off", "nO\r\n"}) {
        variables["PREHEAT_FORCE_BUILD"] = off;
        BOOST_TEST(update() == "reused", off);
    }
    for (const char* on : {"1", " True ", "00", "nope"}) {
        variables["PREHEAT_FORCE_BUILD"] = on;
        BOOST_TEST(update() == "steps_run 3, steps_cached 0", on);
    }
    CHECK_HAS(build({"--update"}).err, "PREHEAT_FORCE_BUILD");
    BOOST_TEST(build({"--reuse"}).number("steps_run") == 0);
}

BOOST_AUTO_TEST_CASE(a_cached_file_is_used_only_whole_and_with_its_hash) {
    recipe("products = made\n[step.s]\nrun = sh, -c, seq 500000 > made && chmod +x made\nwrites = made");
    build();
    const Snapshot good = snapshot(output);
    const auto rebuilt = [&] {
        remove_all(output);
        std::string counts = update();
        BOOST_TEST((snapshot(output) == good));
        return counts;
    };
    BOOST_TEST(rebuilt() == "steps_run 0, steps_cached 1");
    BOOST_TEST(access((output / "made").c_str(), X_OK) == 0);

    edit_cache([](preheat::store::Store& store) {
        const auto pieces = store.keys(tables::step_files);
        BOOST_TEST(pieces.size() > 1);
        const preheat::store::Key key{tables::step_files, pieces.at(0)};
        store.put(key, store.get(key).value().replace(0, 1, "x"));
    });
    BOOST_TEST(rebuilt() == "steps_run 1, steps_cached 0");
    BOOST_TEST(rebuilt() == "steps_run 0, steps_cached 1");

    const auto lose_a_piece = [](preheat::store::Store& store) {
        store.erase({tables::step_files, store.keys(tables::step_files).at(0)});
    };
    edit_cache(lose_a_piece);
    BOOST_TEST(rebuilt() == "steps_run 1, steps_cached 0");
    BOOST_TEST(cache_command({"verify"}).number("damaged") == 0);
    edit_cache(lose_a_piece);
    BOOST_TEST(cache_command({"verify"}).number("damaged") == 1);
    BOOST_TEST(cache_command({"prune"}).number("erased") == 3);
}

BOOST_AUTO_TEST_CASE(the_logs_are_removed_with_the_cache) {
    usual_recipe();
    BOOST_TEST(!fs::is_empty(build().text("logs")));
    BOOST_TEST(cache_command({"remove"}).number("bytes_removed") > 0);
    BOOST_TEST(fs::is_empty(cache));
}

BOOST_AUTO_TEST_CASE(a_build_removes_the_oldest_logs_that_are_past_their_limit) {
    usual_recipe();
    const fs::path logs = build().text("logs");
    const fs::path old = write_file(logs / "../gone-0123abcd/old.log", "");
    const fs::path foreign = write_file(logs / "../nightly/old.log", "");
    const fs::path recent = write_file(logs / "renamed.log", "");
    resize_file(old, 70 << 20);
    resize_file(recent, 70 << 20);
    fs::last_write_time(old, fs::last_write_time(recent) - std::chrono::hours{1});
    fs::last_write_time(foreign, fs::last_write_time(old) - std::chrono::hours{1});
    build();
    BOOST_TEST(exists(foreign));
    BOOST_TEST(!exists(old));
    BOOST_TEST(exists(recent));
    BOOST_TEST(exists(logs / "join.log"));
}

BOOST_AUTO_TEST_CASE(the_cache_keeps_to_its_limit_by_dropping_the_steps_used_longest_ago) {
    recipe("products = made\n[parameters]\nn = 0\n[step.s]\nstdout = made\n"
           "run = sh, -c, head -c 1500000 /dev/urandom, ${n}");
    const auto with = [&](const char* n, const char* limit_mib) {
        return update({"--parameter", std::string{"n="} + n, "--set", std::string{"cache.limit_mib="} + limit_mib});
    };
    for (const char* n : {"1", "2", "1"}) {
        BOOST_TEST(with(n, "0") != "reused");
    }
    BOOST_TEST(cache_command({"prune"}).number("erased") == 0);
    BOOST_TEST(with("3", "4") == "steps_run 1, steps_cached 0");
    BOOST_TEST(with("1", "0") == "steps_run 0, steps_cached 1");
    BOOST_TEST(with("2", "0") == "steps_run 1, steps_cached 0");
}

BOOST_AUTO_TEST_SUITE_END()
