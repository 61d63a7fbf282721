// Compiling in parallel under the default draw policy. The game prints "early" if a creation call returns while a gate
// of the test layer is shut, and then how red each frame is that it looks at.
#include "tests/host/frontends/layer/drawing.hpp"

#include <boost/test/unit_test.hpp>

#include <sched.h>

using namespace preheat::test;

namespace {

struct ParallelCompile : Drawing {
    ParallelCompile() { variables.erase("PREHEAT_VULKAN_PARALLEL_COMPILE"); }

    void expect_created_in_call(const std::string& before) const {
        BOOST_TEST(draw_anew(before + " shut=f20 soon v1,f20 end") == "", before);
    }
    // On one core the pool has two threads.
    [[nodiscard]] Command on_one_core(const std::string& script) const {
        Command command = game_with(script_of(script));
        command.insert(command.begin(), {"taskset", "--cpu-list", std::to_string(sched_getcpu())});
        return command;
    }
};

const std::string steady = " device v1,f10 frames=2 ";
// The last pipeline comes from a thread that has by then been loading for a while.
const std::string loading = "[ v1,f11 pause v1,f12 shut=f20 v1,f20 ] ";

} // namespace

BOOST_FIXTURE_TEST_SUITE(parallel_compile, ParallelCompile)

BOOST_AUTO_TEST_CASE(pipelines_are_compiled_side_by_side_and_no_draw_is_left_out) {
    for (const char* libraries : {"on", "off"}) {
        variables["PREHEAT_VULKAN_LIBRARIES"] = libraries;
        const std::string both = "shut=f20 shut=f30 v1,f20 v1,f30 ";
        // Both compiles are at their gates at once. The game has destroyed all that they were made of.
        BOOST_TEST(draw_anew("+pass device " + both + "begun=f20 begun=f30 soon look older look end") ==
                   "early early 30 20 ");
        BOOST_TEST(draw("+pass device " + both + "look open end") == "early early 30 ");
        BOOST_TEST(events("compile") == 0);
    }
}

BOOST_AUTO_TEST_CASE(so_are_compute_pipelines_and_batches) {
    BOOST_TEST(draw_anew("device +compute shut=c1 shut=c2 c1 c2 begun=c1 begun=c2 soon dispatch older dispatch end") ==
               "early early ");
    BOOST_TEST(events("compile compute") == 2);
    BOOST_TEST(draw_anew(steady + "+batch shut=f20 v1,f20 soon look end") == "early 20 ");
}

BOOST_AUTO_TEST_CASE(equal_pipelines_are_compiled_once) {
    variables["PREHEAT_VULKAN_LIBRARIES"] = "off";
    BOOST_TEST(draw_anew("device shut=f20 v1,f20 v1,f20 begun=f20 soon look older look v1,f20 look end") ==
               "early early 20 20 20 ");
    BOOST_TEST(events("compile fragment") == 1);
}

BOOST_AUTO_TEST_CASE(the_game_may_destroy_a_layout_with_immutable_samplers_at_once) {
    BOOST_TEST(draw_anew("+sampler device shut=f20 v1,f20 soon look end") == "early 20 ");
}

BOOST_AUTO_TEST_CASE(a_thread_that_has_created_no_pipeline_waits_for_the_pool) {
    BOOST_TEST(draw_anew("device shut=f20 v1,f20 soon [ look ] end") == "early 20 ");
}

BOOST_AUTO_TEST_CASE(off_the_main_thread_the_first_compile_is_within_its_call) {
    BOOST_TEST(draw_anew("[ device shut=f20 soon v1,f20 shut=f30 v1,f30 open look end ]") == "early 30 ");
}

BOOST_AUTO_TEST_CASE(a_setting_turns_it_off) {
    write_file(ini, "[vulkan]\nparallel_compile = off\n");
    expect_created_in_call(steady);
}

BOOST_AUTO_TEST_CASE(a_game_that_measures_its_call_or_forbids_compiling_is_answered_truthfully) {
    for (const char* manner : {"+feedback", "+base", "+stops_early"}) {
        expect_created_in_call("+cache_control" + steady + manner);
    }
    BOOST_TEST(draw_anew("+cache_control" + steady + "+at_once v1,f20 end") == "1000297000 ");
}

BOOST_AUTO_TEST_CASE(a_pipeline_in_the_games_cache_is_not_compiled_again) {
    const std::string with_cache = "device cache=" + (folder / "games_cache").string();
    run(game_with(script_of(with_cache + " v1,f20 end")), variables);
    BOOST_TEST(draw_anew(with_cache + " v1,f20 look end") == "20 ");
    BOOST_TEST(work() == "0 compiled, 2 hit");
}

BOOST_AUTO_TEST_CASE(
    a_late_failure_is_the_error_of_the_command_buffer_and_no_command_reaches_the_driver_without_a_pipeline) {
    variables["TEST_LAYER_FAULTS"] = "1";
    BOOST_TEST(draw_anew(steady + "v1,f20_flaky look end") == "20 ");
    BOOST_TEST(draw_anew(steady + "v1,f20_fail look +capturing look -capturing older look end") == "-13 -13 10 ");
    BOOST_TEST(draw_anew(steady + "+compute c1_fail dispatch older look end") == "-13 10 ");
}

BOOST_AUTO_TEST_CASE(a_waiting_thread_builds_what_it_needs_before_all_that_is_queued) {
    variables["PREHEAT_VULKAN_LIBRARIES"] = "off";
    const Outcome outcome = run(
        on_one_core("device shut=f20 shut=f21 shut=f22 v1,f20 v1,f21 begun=f20 begun=f21 v1,f22 v1,f30 look open end"),
        layer_alone());
    BOOST_TEST(outcome.out == "early early early early 30 ");
}

BOOST_AUTO_TEST_CASE(a_thread_that_gets_far_ahead_of_the_pool_helps_it) {
    variables["PREHEAT_VULKAN_LIBRARIES"] = "off";
    // Four may wait for the two threads. With the fifth, the game's thread compiles the oldest.
    const std::string script =
        "device shut=f20 shut=f21 v1,f20 v1,f21 begun=f20 begun=f21 v1,f22 v1,f23 v1,f24 v1,f25 ";
    const auto compiled_while_the_pool_is_held = [&](const std::string& more) {
        remove_all(cache);
        remove(layer_log);
        remove(folder / "seen");
        Process playing{on_one_core(script + more + " await_quietly=" + (folder / "seen").string() + " open end"),
                        layer_alone()};
        BOOST_TEST_REQUIRE(eventually([&] { return contains(playing.err_so_far(), "waiting"); }));
        const int count = events("gate f22");
        write_file(folder / "seen", "");
        BOOST_TEST(playing.wait().status == 0);
        return count;
    };
    BOOST_TEST(compiled_while_the_pool_is_held("") == 0);
    BOOST_TEST(compiled_while_the_pool_is_held("v1,f26") == 1);
}

BOOST_AUTO_TEST_CASE(a_background_thread_keeps_its_compile_and_a_loading_thread_leaves_it_to_a_thread_of_low_priority) {
    BOOST_TEST(draw_anew(steady + "[ shut=f20 soon v1,f20 ] look end") == "20 ");
    BOOST_TEST(draw_anew(steady + loading + "begun=f20 open built look end") == "early 20 ");
    BOOST_TEST(events("gate f20 10") == 1);
}

BOOST_AUTO_TEST_CASE(a_background_threads_batch_is_compiled_side_by_side_within_its_call_and_fails_in_that_call) {
    variables["PREHEAT_VULKAN_LIBRARIES"] = "off";
    Process playing{game_with(script_of(steady + "+batch +unequal [ shut=f20 v1,f20 ] look end")), layer_alone()};
    BOOST_TEST(eventually([&] { return events("gate f20") == 2; }));
    remove(folder / "gates/f20");
    BOOST_TEST(playing.wait().out == "20 ");

    variables["TEST_LAYER_FAULTS"] = "1";
    BOOST_TEST(draw_anew(steady + "+batch [ v1,f20_fail ] end") == "-13 ");
}

BOOST_AUTO_TEST_CASE(once_a_frame_has_waited_for_another_threads_pipeline_later_plays_leave_that_thread_alone) {
    BOOST_TEST(draw_anew(steady + loading + "soon look end") == "early 20 ");
    BOOST_TEST(draw(steady + "[ v1,f13 pause v1,f14 shut=f30 soon v1,f30 ] look shut=f40 v1,f40 soon look end") ==
               "30 early 40 ");
}

BOOST_AUTO_TEST_CASE(a_game_may_exit_or_destroy_its_device_while_its_pipelines_are_compiled) {
    BOOST_TEST(draw_anew("device shut=f20 v1,f20 begun=f20 soon end") == "early ");
    variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_PREHEAT_test";
    BOOST_TEST(draw_anew("device shut=f20 v1,f20 v1,f21 v1,f22 begun=f20 soon") == "early early early ");
    BOOST_TEST(recorded() == 3);
}

BOOST_AUTO_TEST_SUITE_END()
