// What an ordinary engine needs: stages that fit without a recording, reasons for those that do not, and raw handles.
#include "tests/system/engine.hpp"

using namespace preheat::test;

BOOST_FIXTURE_TEST_CASE(stages_that_declare_different_parts_of_a_set_are_precompiled_as_a_pair, Engine) {
    // Its interface fits too, but its name does not.
    write_file(game / "sky.vert", "#version 450\nlayout(binding = 2) uniform Sky { vec4 sun; };"
                                  "layout(location = 0) out vec2 uv; void main() { uv = sun.xy; }");
    shader("sky.frag", "sky", "layout(binding = 2) uniform Sky { vec4 sun; };");
    install();
    BOOST_TEST(precompiled.counts({"built", "predicted"}) == "built 6, predicted 2");
    (void)water();
    BOOST_TEST(events("compile") == 0);
    BOOST_TEST(missed_conditions() == "");
    BOOST_TEST(precompile().number("predicted") == 0);
}

BOOST_FIXTURE_TEST_CASE(a_game_builds_the_pairs_itself_and_says_when_its_work_has_finished, Engine) {
    restart({"log.level=info"});
    start();
    BOOST_TEST_REQUIRE(eventually([&] { return contains(log(), "work behind play has finished, and 100% is"); }));
    BOOST_TEST(events("compile") == 4);
    (void)water();
    BOOST_TEST(events("compile") == 4);
}

BOOST_FIXTURE_TEST_CASE(the_commands_advise_the_settings_that_play_has_shown_to_be_missing, Engine) {
    const auto advised = [&](const Command& words) { return preheat(words).text("advised_settings/0"); };
    install();
    (void)water();
    quit();
    BOOST_TEST(preheat({"status"}).number("advised_settings") == 0);

    install();
    own_water();
    quit();
    BOOST_TEST(preheat({"precompile"}).counts({"percent", "advised_settings/0", "advised_settings/1"}) ==
               "percent 100, advised_settings/0 vulkan.own_layouts, advised_settings/1 vulkan.render_passes");
    BOOST_TEST(contains(preheat({"doctor"}).out, "`preheat config set vulkan.render_passes on --game "));
    BOOST_TEST(eventually(
        [&] { return contains(preheat({"games"}).out, "preheat config set vulkan.own_layouts on --game "); }));
    BOOST_TEST(advised({"status", "--set", "vulkan.own_layouts=on"}) == "vulkan.render_passes");

    // This play uses only the pipeline that is known now, and so misses nothing.
    restart();
    own_water();
    BOOST_TEST(missed_conditions() == "");
    BOOST_TEST(advised({"status"}) == "vulkan.own_layouts");
}

BOOST_FIXTURE_TEST_CASE(the_log_and_the_report_name_the_condition_that_a_compiled_pipeline_missed, Engine) {
    install({"predict.limit=0"});
    (void)water();
    BOOST_TEST(contains(log(), "water: it had to be compiled, because its stages declare different parts"));
    BOOST_TEST(missed_conditions() == "pair_not_guessed ");
    BOOST_TEST(contains(read_file(folder / "report.html"), "Name their files alike"));

    // The next play compiles nothing, and its report says so.
    restart();
    (void)water();
    BOOST_TEST(missed_conditions() == "");

    variables["TEST_LAYER_DRIVER"] = "newer";
    restart();
    (void)water();
    BOOST_TEST(missed_conditions() == "known_not_built ");

    remove_all(cache);
    restart();
    (void)water();
    BOOST_TEST(missed_conditions() == "not_precompiled ");

    install();
    own_water();
    BOOST_TEST(missed_conditions() == "own_layout render_pass ");
    install(own_objects);
    own_water(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC);
    BOOST_TEST(missed_conditions() == "layout_not_guessed ");
    // The test layer's cache key has the whole layout.
    install(own_objects);
    own_water();
    BOOST_TEST(missed_conditions() == "similar_refused ");
}

BOOST_FIXTURE_TEST_CASE(a_driver_that_keeps_no_code_is_named_and_what_was_precompiled_is_not_counted, Engine) {
    variables["VK_INSTANCE_LAYERS"] = "";
    install();
    (void)water();
    BOOST_TEST(figures().compiled_live == 0U);
    BOOST_TEST(contains(log(), "water: it had to be compiled, because this driver keeps no compiled code"));
    BOOST_TEST(missed_conditions() == "driver_keeps_nothing ");

    // Only the vertex stage lacks the layout of the pair.
    write_file(game / "water.frag", "#version 450\nlayout(binding = 0) uniform Camera { mat4 view; };"
                                    "layout(binding = 1) uniform sampler2D waves; layout(location = 0) out vec4 colour;"
                                    "void main() { colour = texture(waves, view[0].xy); }");
    install({"predict.limit=0"});
    (void)water();
    BOOST_TEST(figures().compiled_live == 1U);
    BOOST_TEST(missed_conditions() == "pair_not_guessed ");
}

BOOST_FIXTURE_TEST_CASE(the_advice_to_set_own_layouts_works_after_a_play_without_it, Engine) {
    own_water();
    quit();
    shader("new.comp", "new");
    precompile();
    // Each of the three stages alone, and the pair.
    BOOST_TEST(precompile({"--set", own_objects[0]}).counts({"built", "predicted"}) == "built 5, predicted 2");
}

BOOST_FIXTURE_TEST_CASE(the_counter_starts_where_the_last_play_left_it, Attached) {
    // With `later`, preheat_start returns before anything is counted.
    const Overrides later{"shaders.compile=later"};
    shader("a.comp", "a");
    precompile();
    write_file(game / "b.comp", "#version 450\n" + gated("b"));
    shut("b");
    restart(later);
    start();
    const uint32_t first = figures().percent;
    BOOST_TEST((first == 99 || first == 50), first);
    BOOST_TEST(eventually([&] { return figures().percent == 50; }));
    release("b");
}

BOOST_FIXTURE_TEST_CASE(a_pipeline_is_destroyed_after_its_last_release_and_comes_back_without_a_compile, Engine) {
    restart({"vulkan.optimised_link=off"});
    preheat_pipeline* first = water();
    BOOST_TEST_REQUIRE(water() == first);
    VkPipeline raw = VK_NULL_HANDLE;
    BOOST_TEST(preheat_find_pipeline(device, raw) == nullptr);
    REQUIRE_OK(preheat_get_pipeline(first, &raw));

    preheat_release_pipeline(first);
    BOOST_TEST_REQUIRE(preheat_find_pipeline(device, raw) == first);
    REQUIRE_OK(preheat_bind(first, commands));
    end_frame();
    BOOST_TEST(events("unlink") == 0);
    preheat_release_pipeline(first);
    BOOST_TEST(preheat_find_pipeline(device, raw) == nullptr);
    BOOST_TEST_REQUIRE(eventually([&] { return events("unlink") == 1; }));

    (void)water();
    BOOST_TEST((events("link") == 2 && events("compile") == 2));
    preheat_release_pipeline(nullptr);
}

BOOST_FIXTURE_TEST_CASE(a_raw_handle_draws_validly_only_with_its_state, Attached) {
    preheat_pipeline* pipeline = graphics(empty_main);
    VkPipeline raw = VK_NULL_HANDLE;
    REQUIRE_OK(preheat_get_pipeline(pipeline, &raw));
    for (const bool sets_state : {true, false}) {
        VkCommandBuffer buffer = begin_commands();
        const VkRenderingInfo rendering{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, scissor, 1};
        vkCmdBeginRendering(buffer, &rendering);
        vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, raw);
        if (sets_state) {
            preheat_set_pipeline_state(pipeline, buffer);
        }
        vkCmdDraw(buffer, 3, 1, 0, 0);
        vkCmdEndRendering(buffer);
        BOOST_TEST(std::exchange(validation, "").empty() == sets_state);
    }
    BOOST_TEST(preheat_get_pipeline(graphics("nonsense"), &raw) == PREHEAT_FAILED);
    BOOST_TEST(raw == VK_NULL_HANDLE);
}

BOOST_FIXTURE_TEST_CASE(requested_declarations_that_share_a_raw_handle_each_need_their_release, Attached) {
    restart({"vulkan.optimised_link=off"});
    const std::array pipelines{graphics(empty_main), graphics(empty_main)};
    std::array<VkPipeline, 2> raw{};
    REQUIRE_OK(preheat_get_pipeline(pipelines[0], raw.data()));
    REQUIRE_OK(preheat_get_pipeline(pipelines[1], &raw[1]));
    BOOST_TEST_REQUIRE((pipelines[0] != pipelines[1] && raw[0] == raw[1]));
    for (VkPipeline one : raw) {
        BOOST_TEST_REQUIRE(preheat_find_pipeline(device, one) != nullptr);
        preheat_release_pipeline(preheat_find_pipeline(device, one));
    }
    BOOST_TEST(preheat_find_pipeline(device, raw[0]) == nullptr);
    BOOST_TEST(eventually([&] { return events("unlink") == 1; }));
}

BOOST_FIXTURE_TEST_CASE(a_pipeline_may_be_released_while_a_worker_builds_it_or_before, Attached) {
    restart({"vulkan.optimised_link=off"});
    start();
    shut("slow");
    preheat_pipeline* late = graphics(gated("slow"));
    preheat_hurry(late);
    BOOST_TEST_REQUIRE(eventually([&] { return names_in("gate") == "slow "; }));
    preheat_release_pipeline(late);
    // No queued job starts while a frame's worker is busy.
    preheat_release_pipeline(graphics(gated("never")));
    release("slow");
    BOOST_TEST_REQUIRE(eventually([&] { return events("unlink") == 1; }));
    quit();
    BOOST_TEST(names_in("gate") == "slow ");
    BOOST_TEST(preheat({"report", "--output", folder / "report.html"}).number("pipelines_late") == 1);
}
