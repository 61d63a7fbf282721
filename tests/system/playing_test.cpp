// The sample game under each scheduler and draw policy, and dying under them.
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>
#include <random>
#include <thread>

using namespace preheat::test;

namespace {

struct Playing : Sandbox {
    void write(const char* materials) const { run_program("preheat-demo", {"write", game, "--materials", materials}); }

    [[nodiscard]] Command words(const std::string& scheduler, Command flags) const {
        flags.insert(flags.begin(), {"play", game, "--size", "160x90", "--set", "shaders.compile=" + scheduler});
        return flags;
    }
    Result play(const std::string& scheduler, const Command& flags = {}, int status = 0) const {
        return run_program("preheat-demo", words(scheduler, flags), status);
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(playing, Playing)

BOOST_AUTO_TEST_CASE(all_nine_pairs_end_in_the_same_picture_from_an_empty_cache) {
    write("8");
    const std::string picture = play("most", {"--plain"}).text("image_sha256");
    for (const std::string scheduler : {"all", "most", "later"}) {
        for (const std::string policy : {"wait", "wait_briefly", "skip"}) {
            BOOST_TEST_CONTEXT(scheduler << " and " << policy) {
                remove_all(cache);
                const Result played = play(scheduler, {"--set", "shaders.when_not_ready=" + policy});
                BOOST_TEST(played.text("image_sha256") == picture);
                BOOST_TEST((played.text("scheduler") == scheduler && played.text("draw_policy") == policy));
                BOOST_TEST(played.err == "");
                BOOST_TEST((played.number("compiled_live") == 0) == (scheduler == "all"));
                BOOST_TEST((played.number("translated_live") == 0) == (scheduler != "later"));
                if (policy == "wait" || scheduler == "all") {
                    BOOST_TEST(played.number("draws_skipped") == 0);
                }
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(an_empty_cache_the_games_files_and_a_list_play_with_no_live_build) {
    write("8");
    // Stages that are built alone do not fit the game's own layouts, so only the list can help.
    const Command own{"--own-layouts"};
    BOOST_TEST(play("most", own).number("compiled_live") == 13);
    preheat({"cache", "export", folder / "garden.list"});
    remove_all(cache);
    preheat({"cache", "import", folder / "garden.list"});
    BOOST_TEST(play("most", own).counts({"compiled_live", "translated_live", "draws_skipped"}) ==
               "compiled_live 0, translated_live 0, draws_skipped 0");
}

BOOST_AUTO_TEST_CASE(the_pipelines_of_a_strangers_list_are_compiled_ahead_only_by_workers) {
    write("8");
    const Command own{"--own-layouts"};
    play("most", own);
    preheat({"cache", "export", folder / "garden.list", "--with-code"});
    const auto start_anew = [&] {
        remove_all(cache);
        preheat({"cache", "import", folder / "garden.list"});
    };
    start_anew();
    BOOST_TEST(play("all", own).number("compiled_live") == 13);
    start_anew();
    BOOST_TEST(precompile().number("percent") == 100);
    BOOST_TEST(play("most", own).counts({"compiled_live", "translated_live"}) == "compiled_live 0, translated_live 0");
}

BOOST_AUTO_TEST_CASE(an_item_that_the_game_died_in_twice_is_no_longer_built_ahead_but_a_frame_still_builds_it) {
    write("2");
    const Command briefly{"--frames", "2"};
    const std::string picture = play("most", {"--frames", "2", "--plain"}).text("image_sha256");
    write_file(game / "shaders/bake.comp", read_file(game / "shaders/bake.comp") + "\nint test_layer_crash;\n");
    shader("unused.comp", "test_layer_crash");
    variables["TEST_LAYER_FAULTS"] = "1";
    // Two items, which may have shared their first death. After that only the frame's own build is left to crash.
    int deaths = -1;
    for (std::string log; deaths != 9 && !(contains(log, "bake.comp: not precompiled: the game has died twice") &&
                                           contains(log, "unused.comp: not precompiled: the game has died twice"));
         ++deaths) {
        log += run(command("preheat-demo", words("all", briefly)), variables).err;
    }
    BOOST_TEST((deaths == 3 || deaths == 4), deaths);

    variables.erase("TEST_LAYER_FAULTS");
    const Result played = play("all", briefly);
    BOOST_TEST(played.text("image_sha256") == picture);
    BOOST_TEST((played.number("compiled_live") == 1 && played.number("percent") < 100));
    BOOST_TEST(preheat({"status"}).counts({"failed", "prepared"}) == "failed 1, prepared false");
    BOOST_TEST(precompile({"--retry-failed"}).counts({"built", "prepared"}) == "built 1, prepared true");
}

BOOST_AUTO_TEST_CASE(killed_at_random_moments_the_next_start_goes_on_and_claims_no_more_than_it_has) {
    write("24");
    std::mt19937 random{4};
    double percent = 0;
    int kills = 0;
    for (; percent < 50 && kills != 40; ++kills) {
        remove(layer_log);
        Process playing{command("preheat-demo", words(kills % 2 == 0 ? "all" : "most", {})), variables};
        const int compiles = 1 + static_cast<int>(random() % 16);
        BOOST_TEST_REQUIRE(eventually([&] { return events("compile") >= compiles; }));
        std::this_thread::sleep_for(std::chrono::microseconds{random() % 100'000});
        kill(playing.id(), SIGKILL);
        playing.wait();

        const Result status = preheat({"status"});
        BOOST_TEST(status.number("percent") >= percent - 1);
        BOOST_TEST((status.text("prepared") == "false" || status.number("left") == 0));
        percent = status.number("percent");
    }
    BOOST_TEST(percent >= 50);
    const Result rest = precompile({"--retry-failed"});
    BOOST_TEST(rest.number("built") <= rest.number("programs") * (101 - percent) / 100 + 1);
    BOOST_TEST(preheat({"cache", "verify"}).number("damaged") == 0);
    BOOST_TEST(play("later", {"--frames", "26", "--set", "shaders.when_not_ready=wait"}).number("percent") == 100);
    BOOST_TEST(events("compile") == 0);
}

BOOST_AUTO_TEST_SUITE_END()
