// The layer inside a game.
#include "tests/host/frontends/layer/layered.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>
#include <sstream>

using namespace preheat::test;

namespace {

std::string hundred_shaders_with_two_faults(const Layered& test) {
    std::string files;
    for (char number = 0; number != 100; ++number) {
        std::string code = read_file(test.spirv(number == 40   ? "test_layer_crash"
                                                : number == 90 ? "test_layer_fail"
                                                               : "a"));
        code[8] = number; // In the generator's word.
        files +=
            (files.empty() ? "" : ",") + write_file(test.folder / (std::to_string(number) + ".spv"), code).string();
    }
    return files;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(layer, Layered)

BOOST_AUTO_TEST_CASE(a_pipeline_that_we_hold_is_created_with_our_data_and_any_other_with_the_games_cache) {
    // The game's cache has a header of 32 bytes, and 8 for each pipeline.
    BOOST_TEST(play({"device", "cache", spirv("a"), "size", "end"}) == "0:y 40 ");
    BOOST_TEST(ask({"precompile"}).counts({"pipelines", "built"}) == "pipelines 1, built 1");
    BOOST_TEST(play({"device", "cache", spirv("a"), "size", spirv("b"), "size", "end"}) == "0:y 32 0:y 40 ");
    BOOST_TEST(work() == "1 compiled, 1 hit");
    BOOST_TEST(ask({"precompile"}).counts({"pipelines", "built"}) == "pipelines 2, built 1");
}

BOOST_AUTO_TEST_CASE(a_game_without_a_cache_needs_no_precompile_until_the_driver_changes) {
    const Command script{"device", spirv("a"), "end"};
    play(script);
    play(script);
    BOOST_TEST(work() == "0 compiled, 1 hit");
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(ask({"precompile"}).number("built") == 1);
    play(script);
    BOOST_TEST(work() == "0 compiled, 1 hit");
    BOOST_TEST(ask({"report", "--output", folder / "report.html"}).counts({"pipelines_used", "pipelines_late"}) ==
               "pipelines_used 1, pipelines_late 0");
}

BOOST_AUTO_TEST_CASE(a_pipeline_is_created_before_the_game_asks_unless_it_could_tell) {
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    const auto hits_once_two_are_made = [&](Command script) {
        remove(layer_log);
        remove(folder / "go");
        script.insert(script.begin(), {"device", "await=" + (folder / "go").string()});
        script.emplace_back("end");
        Process playing{game_with(script), layer_alone()};
        BOOST_TEST_REQUIRE(eventually([&] { return events("load b") == 1; }));
        write_file(folder / "go", "");
        const Outcome played = playing.wait();
        BOOST_TEST((played.status == 0 && played.out.starts_with("0:y") && !contains(played.out, "Validation")),
                   played.out);
        return events("load a");
    };
    play({"device", "sampler", spirv("first")});
    play({"device", "cache", spirv("a,b"), "end"});
    ask({"precompile"});
    BOOST_TEST(hits_once_two_are_made({spirv("a")}) == 1);
    // One module went into that pipeline, and one was made for the game, which then created none.
    BOOST_TEST(events("module a") == 2);
    BOOST_TEST(hits_once_two_are_made({spirv("a"), spirv("a")}) == 2);
    BOOST_TEST(events("module a") == 3);
    BOOST_TEST(hits_once_two_are_made({"derived", spirv("a,b")}) == 2);
    BOOST_TEST(hits_once_two_are_made({"feedback", spirv("a")}) == 2);
    BOOST_TEST((events("compile") == 0 && events("load first") == 0));
}

BOOST_AUTO_TEST_CASE(among_pipelines_that_are_replayed_together_a_crash_or_an_error_costs_only_its_own) {
    const std::string files = hundred_shaders_with_two_faults(*this);
    play({"device", "cache", files, "end"});
    variables["TEST_LAYER_FAULTS"] = "1";
    const Result first = ask({"precompile", "--jobs", "1"});
    BOOST_TEST(first.counts({"pipelines", "pipelines_failed", "built"}) ==
               "pipelines 100, pipelines_failed 2, built 100");
    BOOST_TEST((contains(first.err, "the driver crashed") && contains(first.err, "VkResult -13")), first.err);
    BOOST_TEST(ask({"precompile"}).counts({"pipelines_failed", "built"}) == "pipelines_failed 2, built 0");
    variables.erase("TEST_LAYER_FAULTS");
    play({"device", files, "end"});
    BOOST_TEST(work() == "2 compiled, 98 hit");
}

BOOST_AUTO_TEST_CASE(a_crash_or_an_error_in_a_batch_that_run_builds_costs_only_its_own_pipeline_too) {
    play({"device", "cache", hundred_shaders_with_two_faults(*this), "end"});
    variables["TEST_LAYER_FAULTS"] = "1";
    BOOST_TEST(run(under_run(game_with({})), variables).status == 0);
    BOOST_TEST(ask({"precompile"}).counts({"pipelines", "pipelines_failed", "built"}) ==
               "pipelines 100, pipelines_failed 2, built 0");
}

BOOST_AUTO_TEST_CASE(a_batch_that_is_taken_apart_keeps_its_rules) {
    play({"device", spirv("a"), spirv("c"), "end"});
    const std::string not_ready = "1000297000";
    BOOST_TEST(play({"device", "ready", spirv("a,b,c"), "ready", "early", spirv("a,b,c"), "end"}) ==
               not_ready + ":yny " + not_ready + ":ynn ");
    BOOST_TEST(recorded() == 2);
    BOOST_TEST(play({"device", "cache", "derived", spirv("b,a,d"), "size", "end"}) == "0:yyy 48 ");
    BOOST_TEST(work() == "2 compiled, 1 hit");
    BOOST_TEST(play({"device", "derived", "ready", spirv("e,a"), "end"}) == not_ready + ":ny ");
    BOOST_TEST(recorded() == 4);
}

BOOST_AUTO_TEST_CASE(code_that_is_given_by_its_identifier_finds_the_data_that_its_module_left) {
    // Only the test layer has identifiers.
    variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_PREHEAT_test";
    const Command script{"identifiers", "device", "identified", "ready", spirv("a"), spirv("a"), "end"};
    BOOST_TEST(play(script) == "1000297000:n 0:y ");
    BOOST_TEST(play(script) == "0:y 0:y ");
    BOOST_TEST((work() == "0 compiled, 2 hit" && recorded() == 1), work());
}

BOOST_AUTO_TEST_CASE(an_unknown_struct_passes_through_and_is_counted) {
    variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_PREHEAT_test";
    BOOST_TEST(play({"device", "unknown", spirv("a,b"), spirv("c"), "end"}) == "0:yy 0:y ");
    const Result status = ask({"status"});
    BOOST_TEST(status.number("pipelines") == 1);
    BOOST_TEST((contains(status.text("not_recorded"), "1000999999") && contains(status.text("not_recorded"), ":2}")),
               status.text("not_recorded"));
    BOOST_TEST(contains(ask({"doctor"}, "", 1).out, "2 were not recorded"));
}

BOOST_AUTO_TEST_CASE(a_game_may_have_several_devices_and_exit_without_destroying_them) {
    BOOST_TEST(play({"device", "end"}) == "");
    // Nor does asking about it make a cache.
    BOOST_TEST(recorded() == 0);
    BOOST_TEST(!exists(cache));
    BOOST_TEST(play({"device", spirv("a"), "device", spirv("b"), "end", spirv("c"), "device", spirv("d")}) ==
               "0:y 0:y 0:y 0:y ");
    BOOST_TEST(recorded() == 4);
    BOOST_TEST(ask({"cache", "verify"}).number("damaged") == 0);
}

BOOST_AUTO_TEST_CASE(a_game_may_fork) {
    // A copy that is made while a device lives is left alone. One that is made afterwards is a game like any other.
    BOOST_TEST(play({"device", "fork", "nothing", spirv("e"), spirv("f"), "end", "fork", "device", spirv("g")}) ==
               "0:y child 0 0:y 0:y child 0 ");
    BOOST_TEST(recorded() == 2);
    BOOST_TEST(ask({"cache", "verify"}).number("damaged") == 0);
}

BOOST_AUTO_TEST_CASE(a_base_index_that_the_driver_forgives_is_not_followed) {
    variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_PREHEAT_test";
    BOOST_TEST(play({"device", "stray", spirv("a"), "end", "device", "stray", spirv("a,b"), "end"}) == "0:y 0:yy ");
    BOOST_TEST(work() == "2 compiled, 1 hit");
}

BOOST_AUTO_TEST_CASE(a_game_may_use_vulkan_after_we_have_saved_at_its_exit) {
    variables["VK_INSTANCE_LAYERS"] = "";
    BOOST_TEST(play({"device", spirv("a"), "last", spirv("b"), "end", "device", "end"}) == "0:y 0:y ");
    BOOST_TEST(recorded() == 1);
}

BOOST_AUTO_TEST_CASE(a_cache_that_another_process_holds_does_not_keep_the_game_from_ending) {
    play({"device", spirv("a"), "end"});
    const char* hold = "import signal, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('BEGIN IMMEDIATE');"
                       "print('held', file=sys.stderr, flush=True); signal.pause()";
    const Process holder{{"python3", "-c", hold, cache / "scripted_game/cache.sqlite"}};
    BOOST_TEST_REQUIRE(eventually([&] { return contains(holder.err_so_far(), "held"); }));
    variables["PREHEAT_CACHE_SQLITE_LOCK_WAIT_MS"] = "60000";
    variables["PREHEAT_LOG_FILE"] = folder / "log";
    BOOST_TEST(play({"device", spirv("a,b"), "end"}) == "0:yy ");
    BOOST_TEST(contains(read_file(folder / "log"), "the game is not held up"));
}

BOOST_AUTO_TEST_CASE(what_a_running_game_has_created_is_written_without_its_help) {
    Process playing{game_with({"device", spirv("a,b"), "await=" + (folder / "never").string()}), layer_alone()};
    BOOST_TEST_REQUIRE(eventually([&] { return contains(playing.err_so_far(), "waiting") && exists(cache); }));
    BOOST_TEST(eventually([&] { return recorded() == 2; }));
    kill(playing.id(), SIGKILL);
    playing.wait();
    BOOST_TEST(ask({"precompile", "--strict"}).number("built") == 2);
}

BOOST_AUTO_TEST_CASE(it_is_active_only_when_asked_and_a_games_section_can_turn_it_off) {
    const auto records = [&](const std::string& variable, const Word& value) {
        remove_all(cache);
        Variables all = layer_alone();
        all[variable] = value;
        BOOST_TEST(run(game_with({"device", spirv("a"), "end"}), all).out == "0:y ");
        return exists(cache);
    };
    BOOST_TEST(records("PREHEAT", "1"));
    BOOST_TEST(!records("PREHEAT", "0"));
    BOOST_TEST(!records("PREHEAT_DISABLE", "1"));
    BOOST_TEST(records("PREHEAT_CONFIG", write_file(ini, "[game.other]\npreheat.enabled = off\n")));
    BOOST_TEST(!records("PREHEAT_CONFIG", write_file(ini, "[game.Scripted_Game]\npreheat.enabled = off\n")));
}

BOOST_AUTO_TEST_CASE(whatever_is_broken_the_game_runs_as_it_would_without_us) {
    const Command script{"device", spirv("a"), spirv("a,b"), "end"};
    const std::string alone = run(game_with(script), variables).out;
    const auto check = [&](const char* fault, const Command& prefix = {}) {
        BOOST_TEST_CONTEXT(fault) {
            Command layered = game_with(script);
            layered.insert(layered.begin(), prefix.begin(), prefix.end());
            const Outcome played = run(layered, layer_alone());
            BOOST_TEST((played.status == 0 && played.out == alone && played.err.empty()), played.out << played.err);
            const Outcome started = run(under_run(layered), variables);
            BOOST_TEST((started.status == 0 && started.out == alone), started.out << started.err);
        }
    };
    write_file(ini, std::string{"[cache\nbackend = nothing\n\0\1", 27});
    check("a bad INI");
    write_file(ini, "[cache]\nbackend = nothing\n[plugins]\nfolders = missing\nset = missing\n");
    check("a missing plugin");
    remove(ini);
    const std::filesystem::path file = cache / "scripted_game/cache.sqlite";
    std::string bytes = read_file(file);
    write_file(file, bytes.replace(4096, bytes.size() - 4096, bytes.size() - 4096, 'x'));
    check("damaged pages");
    write_file(file, "no database");
    check("a damaged header");
    remove_all(cache);
    // Its output goes through a pipe, which has no size. SIGXFSZ would end it, if a thread of ours took signals.
    variables["TEST_LAYER_LOG"] = "";
    check("a full disk", {"bash", "-c", R"(set -o pipefail; (ulimit -f 1; exec "$@") | cat)", "bash"});
    remove_all(cache);
    write_file(cache, "a file where the folder should be");
    check("no place for the cache");
}

BOOST_AUTO_TEST_CASE(it_works_with_no_other_layer) {
    variables["VK_INSTANCE_LAYERS"] = "";
    BOOST_TEST(play({"device", spirv("a"), "end", "device", "cache", spirv("a,b"), "end"}) == "0:y 0:yy ");
    BOOST_TEST(ask({"precompile", "--strict"}).counts({"pipelines", "built"}) == "pipelines 2, built 2");
    BOOST_TEST(!contains(ask({"doctor"}).out, "another GPU"));
}

BOOST_AUTO_TEST_CASE(it_works_below_another_layer_too) {
    play({"device", "cache", spirv("a"), "end"});
    ask({"precompile"});
    // As an explicit layer it goes where it is put: here between validation and the test layer.
    std::string manifest = read_file(build_folder() / "share/vulkan/implicit_layer.d/preheat.json");
    manifest.replace(manifest.find("../../.."), 8, build_folder().string());
    write_file(folder / "explicit/preheat.json", manifest);
    std::string& path = variables["VK_LAYER_PATH"];
    path.insert(path.find(':'), ':' + (folder / "explicit").string());
    variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation:VK_LAYER_PREHEAT_pipelines:VK_LAYER_PREHEAT_test";
    variables["XDG_DATA_DIRS"] = folder / "nothing";
    BOOST_TEST(play({"device", "cache", "derived", spirv("a,b"), "end"}) == "0:yy ");
    BOOST_TEST(work() == "1 compiled, 1 hit");
}

BOOST_AUTO_TEST_CASE(it_exports_one_function_and_brings_no_library_into_the_game) {
    const std::filesystem::path layer = build_folder() / "lib/libVkLayer_preheat.so";
    BOOST_TEST(run({"nm", "--dynamic", "--defined-only", "--format=just-symbols", layer}).out ==
               "vkNegotiateLoaderLayerInterfaceVersion\n");
    const Command script{"device", spirv("a"), "maps", "end"};
    const std::string without = run(game_with(script), variables).out;
    std::istringstream with{play(script)};
    int ours = 0;
    for (std::string word; with >> word;) {
        if (contains(word, ".so") && !contains(without, word)) {
            BOOST_TEST((equivalent(layer, word) || contains(word, "/lib/preheat/cache_") || contains(word, "memfd:")),
                       word);
            ++ours;
        }
    }
    BOOST_TEST(ours > 0);
}

BOOST_AUTO_TEST_CASE(it_finds_its_plugins_when_a_container_reaches_it_through_a_link) {
    // Steam's container mounts the host's /usr elsewhere, links the layer, and writes a manifest of its own.
    const std::filesystem::path link = folder / "overrides/lib/vulkan_imp_layer/0/libVkLayer_preheat.so";
    create_directories(link.parent_path());
    create_symlink(build_folder() / "lib/libVkLayer_preheat.so", link);
    std::string manifest = read_file(build_folder() / "share/vulkan/implicit_layer.d/preheat.json");
    manifest.replace(manifest.find("../../../lib"), 12, link.parent_path().string());
    write_file(folder / "overrides/share/vulkan/implicit_layer.d/0.json", manifest);
    variables["XDG_DATA_DIRS"] = folder / "overrides/share";
    play({"device", spirv("a"), "end"});
    BOOST_TEST(recorded() == 1);
}

BOOST_AUTO_TEST_CASE(the_sample_game_draws_the_same_frames_and_one_that_embeds_preheat_is_left_alone) {
    run_program("preheat-demo", {"write", game, "--materials", "8"});
    const Command playing{"play", game, "--frames", "9", "--size", "160x90", "--hash-frames"};
    Command plain = playing;
    plain.emplace_back("--plain");
    const std::string frames = run_program("preheat-demo", plain).text("frames_sha256");
    variables = layer_alone();
    run_program("preheat-demo", playing);
    BOOST_TEST(!exists(cache / "preheat-demo"));

    BOOST_TEST(run_program("preheat-demo", plain).text("frames_sha256") == frames);
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(ask({"precompile", "--strict"}, "preheat-demo").counts({"pipelines", "built", "predicted"}) ==
               "pipelines 13, built 36, predicted 23");
    BOOST_TEST(!exists(cache / "preheat"));
    BOOST_TEST(run_program("preheat-demo", plain).text("frames_sha256") == frames);
    BOOST_TEST(work() == "0 compiled, 24 hit");
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    BOOST_TEST(run_program("preheat-demo", plain).text("frames_sha256") == frames);
    BOOST_TEST(events("compile") == 0);
    BOOST_TEST(ask({"report", "--output", folder / "report.html"}, "preheat-demo").number("frames") >= 9);
}

BOOST_AUTO_TEST_SUITE_END()
