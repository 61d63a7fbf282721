// Libraries in place of an unmodified game's whole pipelines, and what is built for it before it asks.
#include "tests/host/frontends/layer/drawing.hpp"
#include "tests/host/shaders/scan/toy_pack.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat::test;

namespace {

struct Predicting : Drawing {
    [[nodiscard]] std::string built() const {
        return std::to_string(events("compile vertex")) + " vertex, " + std::to_string(events("compile fragment")) +
               " fragment, " + std::to_string(events("link")) + " linked";
    }
    void ship(const std::string& name) const { write_file(game / (name + ".spv"), read_file(shader_file(name))); }
    // Puts the stages into a pack, before the lines of `hints`, and returns how many guesses precompiling it makes.
    [[nodiscard]] double predicted_from_pack(const std::vector<std::string>& stages, const std::string& hints) const {
        std::string pack = "toy\n";
        for (const std::string& name : stages) {
            pack += toy_file(name, read_file(shader_file(name)));
        }
        write_file(game / "pack", pack + hints);
        return ask({"precompile", game.string(), "--strict", "--set",
                    "plugins.folders=" + toy_container_folder().string()})
            .number("predicted");
    }
    [[nodiscard]] std::string predictions(const std::string& name = "") const {
        return ask({"status"}, name).counts({"predictions", "predictions_used"});
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(prediction, Predicting)

BOOST_AUTO_TEST_CASE(a_new_pair_of_known_stages_or_another_blend_or_vertex_state_costs_only_a_link) {
    for (const std::string pass : {"", "+pass "}) {
        BOOST_TEST(draw_anew(pass + "device v1,f10 v2,f20 v1,f20 look +blended v1,f20 look +strip v2,f10 look end") ==
                   "20 10 5 ");
        BOOST_TEST(built() == "2 vertex, 2 fragment, 5 linked");
        BOOST_TEST(draw(pass + "+strip device v1,f10 look end") == "10 ");
        BOOST_TEST(built() == "0 vertex, 0 fragment, 1 linked");
    }
    // After an update, the libraries are built again too.
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(ask({"precompile", "--strict"}).counts({"built", "predicted"}) == "built 10, predicted 4");
    BOOST_TEST(draw("+pass device v2,f10 look v1,f10 look end") == "10 10 ");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 1 linked");
}

BOOST_AUTO_TEST_CASE(libraries_whose_immutable_samplers_are_other_objects_share_only_their_data) {
    draw("+sampler device v1,f10 v2,f20 end");
    BOOST_TEST(draw("+sampler device v1,f20 look v1,f10 look end") == "20 10 ");
    BOOST_TEST((built() == "0 vertex, 0 fragment, 2 linked" && events("load v1") == 2), built());
}

BOOST_AUTO_TEST_CASE(a_library_keeps_the_games_static_state) {
    for (const std::string pass : {"", "+pass "}) {
        BOOST_TEST(draw_anew(pass + "device v1,f10 look +culled v1,f10 look -culled +behind v1,f10 look end") ==
                   "10 0 0 ");
        BOOST_TEST(built() == "2 vertex, 2 fragment, 3 linked");
    }
}

BOOST_AUTO_TEST_CASE(tessellation_stages_are_one_library_with_their_vertex_stage) {
    BOOST_TEST(draw("device v1,f10,t1,e1 look v1,f20,t1,e1 look v1,f20 look end") == "10 20 20 ");
    BOOST_TEST((built() == "2 vertex, 2 fragment, 3 linked" && events("compile tess") == 2), built());
}

BOOST_AUTO_TEST_CASE(where_stages_must_agree_on_interpolation_none_is_built_alone) {
    ship("v1");
    variables["TEST_LAYER_NO_FAST_LINKING"] = "interpolation";
    BOOST_TEST(precompile().counts({"built", "needs_pipeline"}) == "built 0, needs_pipeline 1");
}

BOOST_AUTO_TEST_CASE(in_doubt_a_pipeline_is_built_whole_as_the_game_asked) {
    const auto expect_whole = [&](const std::string& manner) {
        BOOST_TEST(draw_anew("+cache_control " + manner + " device v1,f10 look end") == "10 ", manner);
        BOOST_TEST(events("link") == 0, manner);
    };
    for (const char* manner : {"+own_libraries", "+unoptimised", "+base", "+feedback", "+stops_early", "+batch"}) {
        expect_whole(manner);
    }
    const Variables usual = variables;
    for (const auto& [name, value] : {std::pair{"PREHEAT_VULKAN_LIBRARIES", "off"},
                                      {"TEST_LAYER_NO_FAST_LINKING", "1"},
                                      {"TEST_LAYER_NO_FAST_LINKING", "interpolation"},
                                      {"TEST_LAYER_NO_LIBRARIES", "1"}}) {
        variables = usual;
        variables[name] = value;
        BOOST_TEST_CONTEXT(name << '=' << value) {
            expect_whole("");
            BOOST_TEST(recorded() == 1);
        }
    }
}

BOOST_AUTO_TEST_CASE(where_a_library_fails_the_game_gets_the_result_of_its_own_call) {
    variables["TEST_LAYER_FAULTS"] = "1";
    BOOST_TEST(draw("device v1,f10_flaky look v1,f20_fail end") == "10 -13 ");
}

BOOST_AUTO_TEST_CASE(what_the_games_own_cache_has_whole_is_not_compiled_again_as_libraries) {
    const Command with_cache = script_of("device cache=" + (folder / "its.cache").string() + " v1,f10 look end");
    BOOST_TEST_REQUIRE(run(game_with(with_cache), variables).out == "10 ");
    BOOST_TEST(play(with_cache) == "10 ");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 0 linked");
}

BOOST_AUTO_TEST_CASE(shipped_modules_and_those_that_were_created_and_not_used_are_built_ahead) {
    ship("v2");
    ship("f20");
    ship("f40");
    draw("device v1,f10 f30 end");
    // The driver gets the bytes that were shipped, whatever the translator makes of them.
    const Command precompiling{"precompile", game.string(), "--strict", "--set", "translator.spirv.optimize=size"};
    BOOST_TEST(ask(precompiling).counts({"built", "predicted"}) == "built 5, predicted 4");
    BOOST_TEST(ask(precompiling).number("built") == 0);
    BOOST_TEST(predictions() == "predictions 4, predictions_used 0");

    BOOST_TEST(draw("device v2,f20 look v1,f30 look end") == "20 30 ");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 2 linked");
    BOOST_TEST(predictions() == "predictions 4, predictions_used 3");
    BOOST_TEST(ask({"report", "--output", (folder / "report.html").string()}).number("predictions_used") == 3);
    BOOST_TEST(contains(read_file(folder / "report.html"), "Predictions that play has used: 75.0%"));
}

BOOST_AUTO_TEST_CASE(a_guess_is_loaded_before_the_game_asks) {
    draw("device v1,f10 f20 f30 end");
    ask({"precompile"});
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    remove(layer_log);
    Process playing{
        game_with(script_of("device v1,f10 await=" + (folder / "loaded").string() + " v1,f20 look v1,f30 look end")),
        layer_alone()};
    const auto loads = [&] { return events("load f20") + events("load f30"); };
    BOOST_TEST_REQUIRE(eventually([&] { return loads() == 2; }));
    write_file(folder / "loaded", "");
    BOOST_TEST(playing.wait().out == "20 30 ");
    // The second may still have been on its way.
    BOOST_TEST((loads() < 4 && events("compile") == 0));
    BOOST_TEST(predictions() == "predictions 2, predictions_used 2");
}

BOOST_AUTO_TEST_CASE(guesses_are_loaded_in_the_order_of_their_likeliness) {
    for (const char* name : {"f20", "f40", "f50", "f60"}) {
        ship(name);
    }
    draw("device v1,f10 f30 end");
    BOOST_TEST(ask({"precompile", game.string()}).number("predicted") == 5);
    draw("device v1,f10 +behind v1,f50 end");
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    remove(layer_log);
    Process playing{game_with(script_of("device await_quietly=" + (folder / "loaded").string() + " end")),
                    layer_alone()};
    const auto has_loaded_all = [&] {
        return std::min({events("load f20"), events("load f40"), events("load f60")}) != 0;
    };
    BOOST_TEST_REQUIRE(eventually(has_loaded_all));
    // The game has used the first, and has created the module of the second.
    const std::string log = read_file(layer_log);
    BOOST_TEST(log.find("load f50") < log.find("load f30"), log);
    BOOST_TEST(log.find("load f30") < std::min({log.find("load f20"), log.find("load f40"), log.find("load f60")}),
               log);
    write_file(folder / "loaded", "");
}

BOOST_AUTO_TEST_CASE(settings_bound_the_predictions_and_the_scheduler_places_them) {
    ship("f20");
    ship("f40");
    draw("device v1,f10 +behind v1,f10 f30 end");
    const auto predicted = [&](Command flags) {
        flags.insert(flags.begin(), {"precompile", game.string()});
        return ask(flags).number("predicted");
    };
    BOOST_TEST(predicted({"--set", "predict.limit=0"}) == 0);
    BOOST_TEST(predicted({"--before-play", "--set", "shaders.compile=most"}) == 0);
    // A module that the game has created is the likeliest.
    BOOST_TEST(predicted({"--set", "predict.limit=1"}) == 1);
    BOOST_TEST(events("gate f30") == 1);
    BOOST_TEST(predicted({"--set", "predict.per_module=1"}) == 2);
    BOOST_TEST(predicted({"--before-play", "--set", "shaders.compile=all"}) == 3);
}

BOOST_AUTO_TEST_CASE(a_library_takes_the_data_of_a_similar_one_if_the_driver_accepts_it) {
    draw("device v1,f10 f20 end");
    ask({"precompile", "--strict"});
    // The test layer has push constant ranges in its keys, and no depth state.
    BOOST_TEST(draw("+constants device v1,f20 look end") == "20 ");
    BOOST_TEST(built() == "1 vertex, 1 fragment, 1 linked");
    BOOST_TEST(predictions() == "predictions 1, predictions_used 0");
    BOOST_TEST(draw("+behind device v1,f20 look end") == "0 ");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 1 linked");
    BOOST_TEST(predictions() == "predictions 1, predictions_used 1");
}

BOOST_AUTO_TEST_CASE(layouts_that_play_has_not_shown_are_derived_within_the_limit) {
    draw("device v1,f10 +clamped +texture v1,f20_texture f30_textures end");
    BOOST_TEST(ask({"precompile", "--strict", "--set", "predict.limit=6"}).number("predicted") == 3);
    // Each of the two stages gets either sampler at each of the two textures.
    BOOST_TEST(ask({"precompile", "--strict"}).number("predicted") == 5);
    draw("+textures device v1,f30_textures end");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 1 linked");
    BOOST_TEST(predictions() == "predictions 8, predictions_used 2");
}

BOOST_AUTO_TEST_CASE(no_layout_is_derived_for_a_game_that_has_only_one) {
    draw("+clamped +texture device v1,f20_texture f30_textures end");
    BOOST_TEST(ask({"precompile", "--strict"}).number("predicted") == 0);
}

BOOST_AUTO_TEST_CASE(a_layout_that_a_pack_gives_is_used_unless_it_is_invalid_or_does_not_fit) {
    draw("device v1,f10 end");
    const auto predicted = [&](const std::string& layout) {
        return predicted_from_pack({"v2", "f20_loads"}, "layout " + layout + "\npipeline v2 f20_loads\n");
    };
    // Both fit the recorded layout, which has no push constants.
    BOOST_TEST(predicted_from_pack({"v2", "f20_loads"}, "") == 2);
    for (const char* wrong :
         {"1 64 16", "1 64 16  0 0 7 1 1", "0 64 16  0 0 7 1 16", "99 64 16  0 0 7 1 16", "1 63 16  0 0 7 1 16",
          "1 64 0  0 0 7 1 16", "1 64 16  0 0 7 1 16  0 0 7 1 16", "1 64 16  0 0 7 1 16  0 1 99 1 16"}) {
        BOOST_TEST(predicted(wrong) == 0, wrong);
    }
    BOOST_TEST(predicted("1 64 16  0 0 7 1 16") == 2);
    draw("+constants device v2,f20_loads end");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 1 linked");
}

BOOST_AUTO_TEST_CASE(a_layout_is_derived_for_the_stages_that_a_pack_names_together) {
    draw("device v1,f10 +texture v1,f20_texture end");
    // Only the hint tells that these two belong together: the vertex stage has an output that the other does not read.
    BOOST_TEST(predicted_from_pack({"v2_output", "f30_textures"}, "pipeline v2_output f30_textures\n") > 0);
    draw("+textures device v2_output,f30_textures end");
    BOOST_TEST(built() == "0 vertex, 0 fragment, 1 linked");
}

BOOST_AUTO_TEST_CASE(a_guess_that_crashes_the_driver_is_no_failure_and_is_not_tried_again) {
    variables["TEST_LAYER_FAULTS"] = "1";
    draw("device v1,f10 f20_crash f30 end");
    BOOST_TEST(ask({"precompile", "--strict"}).counts({"percent", "predicted"}) == "percent 100, predicted 1");
    BOOST_TEST(events("crash") != 0);
    ask({"precompile", "--strict"});
    BOOST_TEST(events("crash") == 0);
}

BOOST_AUTO_TEST_CASE(on_the_very_first_play_run_predicts_from_what_that_play_has_shown) {
    ship("f20");
    ask({"precompile", game.string()});
    const Command script =
        script_of("device v1,f10 f30 await=" + (folder / "predicted").string() + " v1,f20 look v1,f30 look end");
    Process playing{under_run(game_with(script)), variables};
    BOOST_TEST_REQUIRE(eventually([&] {
        return contains(playing.err_so_far(), "waiting") && predictions() == "predictions 2, predictions_used 0";
    }));
    write_file(folder / "predicted", "");
    BOOST_TEST(playing.wait().out == "20 30 ");
    BOOST_TEST(predictions() == "predictions 2, predictions_used 2");
}

BOOST_AUTO_TEST_CASE(after_a_tenth_of_the_sample_game_the_rest_compiles_nothing_and_has_the_same_frames) {
    run_program("preheat-demo", {"write", game.string(), "--materials", "14"});
    const auto frames = [&](const char* count) {
        return run_program("preheat-demo",
                           {"play", game.string(), "--plain", "--frames", count, "--size", "160x90", "--hash-frames"})
            .text("frames_sha256");
    };
    const std::string without = frames("15");
    variables = layer_alone();
    frames("6");
    ask({"precompile", game.string(), "--strict"}, "preheat-demo");
    BOOST_TEST(frames("15") == without);
    BOOST_TEST(built() == "0 vertex, 0 fragment, 8 linked");
    BOOST_TEST(ask({"status"}, "preheat-demo").number("predictions_used") == 16);
}

BOOST_AUTO_TEST_CASE(a_games_own_library_is_created_before_it_asks) {
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    const std::string before = "+own_libraries device v1,f10 ";
    const std::string after = " +library v1,f20 destroy v1,f30 destroy end";
    draw(before + after);
    remove(layer_log);
    Process playing{game_with(script_of(before + "await=" + (folder / "go").string() + after)), layer_alone()};
    // The second library is begun only when the first is ready to be taken. Of the first one's two modules, one went
    // into the library and one is for the game.
    BOOST_TEST_REQUIRE(eventually([&] { return events("load f30") == 1; }));
    BOOST_TEST(events("module f20") == 2);
    write_file(folder / "go", "");
    const Outcome played = playing.wait();
    BOOST_TEST((played.status == 0 && played.out.empty()), played.out);
    BOOST_TEST((events("load f20") == 1 && events("compile") == 0), work());
}

BOOST_AUTO_TEST_SUITE_END()
