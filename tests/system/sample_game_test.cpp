#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat::test;

namespace {

struct SampleGame : Sandbox {
    SampleGame() { demo("write"); }

    Result demo(const char* verb, Command flags = {}) const {
        flags.insert(flags.begin(), {verb, game});
        return run_program("preheat-demo", flags);
    }

    Result play(Command flags) const {
        flags.insert(flags.end(), {"--hash-frames", "--size", "160x90", "--set", "shaders.when_not_ready=wait"});
        Result played = demo("play", flags);
        BOOST_TEST(played.number("draws_skipped") == 0);
        return played;
    }

    // Every frame, as a game that has never heard of Preheat draws them.
    [[nodiscard]] const std::string& true_frames() const {
        static const std::string frames = play({"--plain"}).text("frames_sha256");
        return frames;
    }

    void check_cold(Command flags) const {
        flags.emplace_back("--cold");
        const Result cold = play(flags);
        BOOST_TEST(events("compile") > 48);
        BOOST_TEST(cold.number("translated_live") > 48);
        BOOST_TEST(cold.text("frames_sha256") == true_frames());
    }

    void check_preheated(const Command& flags, bool links) const {
        const Result preheated = play(flags);
        BOOST_TEST(preheated.number("compiled_live") == 0);
        BOOST_TEST(events("hit") > 48);
        BOOST_TEST((events("link") != 0) == links);
        BOOST_TEST(preheated.number("translated_live") == 0);
        BOOST_TEST(preheated.text("frames_sha256") == true_frames());
    }

    void check_declared_first(const Command& flags, bool links) const {
        check_cold(flags);
        BOOST_TEST(demo("precompile", flags).number("built") > 24);
        check_preheated(flags, links);
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(sample_game, SampleGame)

BOOST_AUTO_TEST_CASE(the_command_alone_preheats_a_game_that_has_never_run) {
    check_cold({});
    BOOST_TEST(precompile({"--strict"}).counts({"needs_pipeline", "unsupported"}) == "needs_pipeline 0, unsupported 0");
    check_preheated({}, true);
    BOOST_TEST(events("compile") == 0);
    const Result after_play = precompile();
    BOOST_TEST(after_play.counts({"translated", "built"}) == "translated 0, built 0");
    BOOST_TEST(after_play.number("pipelines") > 24);
}

BOOST_AUTO_TEST_CASE(optimised_links_are_stored_and_can_be_switched_off_as_can_all_of_preheat) {
    const auto play_with = [&](const char* setting) { return play({"--frames", "30", "--set", setting}); };
    const std::string frames = play_with("vulkan.optimised_link=off").text("frames_sha256");
    BOOST_TEST((events("link") != 0 && events("optimise") == 0));
    BOOST_TEST(contains(play_with("log.level=debug").err, "with 0 of 2 stages compiled"));
    BOOST_TEST(events("optimise") != 0);
    BOOST_TEST(play_with("vulkan.optimised_link=on").text("frames_sha256") == frames);
    BOOST_TEST(events("hit optimised") != 0);
    BOOST_TEST(play_with("preheat.enabled=off").text("frames_sha256") == frames);
    BOOST_TEST((events("compile") != 0 && events("link") + events("hit") == 0));
}

BOOST_AUTO_TEST_CASE(a_game_with_its_own_layouts_declares_its_pipelines_and_the_command_replays_them) {
    check_declared_first({"--own-layouts"}, true);
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(preheat({"precompile", "--strict"}).number("built") > 48);
    check_preheated({"--own-layouts"}, true);
}

BOOST_AUTO_TEST_CASE(the_command_compiles_with_the_driver_variables_that_the_game_had) {
    variables["RADV_PERFTEST"] = "cswave32";
    check_declared_first({"--own-layouts"}, true);
    variables["TEST_LAYER_DRIVER"] = "newer";
    variables.erase("RADV_PERFTEST");
    preheat({"precompile", "--strict"});
    variables["RADV_PERFTEST"] = "cswave32";
    check_preheated({"--own-layouts"}, true);
}

BOOST_AUTO_TEST_CASE(with_libraries_off_whole_pipelines_are_preheated) {
    check_declared_first({"--set", "vulkan.libraries=false"}, false);
}

BOOST_AUTO_TEST_CASE(a_device_made_without_advice_works_and_the_command_makes_its_own_alike) {
    BOOST_TEST(play({"--own-device-info"}).text("frames_sha256") == true_frames());
    check_preheated({"--own-device-info"}, false);
    variables["TEST_LAYER_DRIVER"] = "newer";
    preheat({"precompile", "--strict"});
    check_preheated({"--own-device-info"}, false);
}

BOOST_AUTO_TEST_CASE(the_game_runs_in_a_window_and_without_a_usable_cache) {
    write_file(cache, "a file where the folder should be");
    Command words = command("preheat-demo", {"play", game, "--window", "--frames", "3", "--size", "160x90"});
    words.insert(words.begin(), {"xvfb-run", "--auto-servernum"});
    const Result played{run(words, variables)};
    BOOST_TEST_REQUIRE(played.status == 0, played.err);
    BOOST_TEST(contains(played.out + played.err, "Going on without a cache"));
    BOOST_TEST(!contains(played.out + played.err, "Validation "), played.out);
}

BOOST_AUTO_TEST_SUITE_END()
