// Work for an unmodified game stops where play shows that it does not pay.
#include "tests/host/frontends/layer/many_modules.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/game.h>

using namespace preheat::test;

namespace {

struct Paying : ManyModules {
    Paying() { install(folder / "elsewhere/hill"); }

    Result precompile_files() const { return ask({"precompile", game, "--set", "log.level=info"}); }
    void play_with(const std::string& call) const { play({"device", call, "end"}); }
    void update_executable() const { last_write_time(program, last_write_time(program) + std::chrono::hours{1}); }

    double predicted(int limit) const {
        return ask({"precompile", game, "--set", "predict.limit=" + std::to_string(limit)}).number("predicted");
    }
    void play_until_guesses_stop() const {
        const std::string shipped = modules(game, 0, 10);
        modules(game, 10, 110);
        play_with(shipped);
        BOOST_TEST(predicted(100) == 100);
        BOOST_TEST(predicted(101) == 1);
        play_with(made_at_run_time(200, 20));
        play_with(shipped);
        BOOST_TEST(predicted(102) == 1);
        play_with(shipped);
        BOOST_TEST(predicted(104) == 0);
        BOOST_TEST(contains(ask({"status"}).text("skipped_work"), "play has used 0 of 102"));
    }
};

const std::initializer_list<const char*> programs_and_guesses{"programs", "skipped", "translated", "predicted"};

} // namespace

BOOST_FIXTURE_TEST_SUITE(payoff, Paying)

BOOST_AUTO_TEST_CASE(before_any_play_everything_is_built) {
    modules(game, 0, 3);
    shader("a.comp", "a");
    const Result result = precompile_files();
    BOOST_TEST(result.counts({"skipped", "translated", "built"}) == "skipped 0, translated 4, built 4");
    BOOST_TEST(result.number("skipped_work") == 0);
}

BOOST_AUTO_TEST_CASE(a_game_that_uses_its_files_gets_guesses_but_no_translations_or_reflected_layouts) {
    modules(game, 4, 3);
    shader("a.comp", "a");
    play_with(modules(game, 0, 4));
    const Result result = precompile_files();
    BOOST_TEST(result.counts(programs_and_guesses) == "programs 8, skipped 1, translated 7, predicted 3");
    BOOST_TEST(result.counts({"built", "modules_played", "modules_in_files", "percent"}) ==
               "built 7, modules_played 4, modules_in_files 4, percent 100");
    BOOST_TEST(contains(result.text("skipped_work"), "Shader sources are not translated"));
    BOOST_TEST(contains(result.text("skipped_work"), "layout from reflection"));
}

BOOST_AUTO_TEST_CASE(files_whose_modules_play_does_not_use_are_left_alone_until_it_does) {
    modules(game, 0, 5);
    play_with(made_at_run_time(100, 4));
    const Result result = precompile_files();
    BOOST_TEST(result.counts(programs_and_guesses) == "programs 5, skipped 5, translated 0, predicted 0");
    BOOST_TEST(result.counts({"built", "percent", "prepared"}) == "built 4, percent 100, prepared true");
    const std::string why = "it has 0 of the 4 modules that play has used";
    BOOST_TEST((contains(result.text("skipped_work"), why) && contains(result.err, why)), result.err);
    for (const char* command : {"status", "precompile"}) {
        const Outcome text =
            run({build_folder() / "bin/preheat", command, "--game=hill", "--cache-dir", cache}, variables);
        BOOST_TEST((contains(text.out, why) && contains(text.out, "5 skipped")), text.out);
    }

    play_with(modules(game, 0, 1));
    BOOST_TEST(precompile_files().counts(programs_and_guesses) == "programs 5, skipped 0, translated 5, predicted 4");
}

BOOST_AUTO_TEST_CASE(modules_that_were_stored_before_the_first_play_are_not_guessed_from_either) {
    modules(game, 0, 3);
    precompile_files();
    play_with(made_at_run_time(100, 4));
    BOOST_TEST(precompile_files().number("predicted") == 0);
    update_executable();
    BOOST_TEST(precompile_files().number("predicted") == 3);
}

BOOST_AUTO_TEST_CASE(an_update_of_the_shaders_gets_another_chance_but_a_saved_game_does_not) {
    modules(game, 0, 2);
    play_with(made_at_run_time(100, 4));
    BOOST_TEST(precompile_files().number("skipped") == 2);
    write_file(game / "saved game", "level 2");
    BOOST_TEST(precompile_files().number("skipped") == 2);

    modules(game, 2, 1);
    BOOST_TEST(precompile_files().counts(programs_and_guesses) == "programs 3, skipped 0, translated 3, predicted 3");
    play_with(made_at_run_time(200, 4));
    BOOST_TEST(precompile_files().number("skipped") == 3);
}

BOOST_AUTO_TEST_CASE(an_imported_list_still_gets_its_code_from_the_files) {
    modules(game, 1, 2);
    play_with(modules(game, 0, 1));
    ask({"cache", "export", folder / "played.list"});
    ask({"cache", "remove"});
    play_with(made_at_run_time(100, 4));
    ask({"cache", "import", folder / "played.list"});
    BOOST_TEST(precompile_files().counts({"skipped", "built"}) == "skipped 2, built 5");
}

BOOST_AUTO_TEST_CASE(guesses_stop_after_three_plays_have_used_none_and_start_again_after_an_update) {
    play_until_guesses_stop();
    update_executable();
    BOOST_TEST(predicted(104) == 2);
}

BOOST_AUTO_TEST_CASE(guesses_start_again_with_a_new_driver) {
    play_until_guesses_stop();
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(predicted(104) == 104);
}

BOOST_AUTO_TEST_CASE(a_game_that_has_opened_preheat_is_not_unmodified) {
    shader("a.comp", "a");
    play_with(modules(game, 0, 1));
    BOOST_TEST(precompile_files().number("skipped") == 1);

    const std::string cache_dir = cache.string();
    preheat_options options{};
    options.struct_size = sizeof options;
    options.game = "hill";
    options.cache_dir = cache_dir.c_str();
    preheat_game* opened = nullptr;
    BOOST_TEST_REQUIRE(preheat_open(&options, &opened) == PREHEAT_OK);
    BOOST_TEST(preheat_close(opened) == PREHEAT_OK);
    BOOST_TEST(precompile_files().number("skipped") == 0);
}

BOOST_AUTO_TEST_SUITE_END()
