#include "host/frontends/layer/creation_pattern.hpp"
#include "host/vulkan/create_info/handles.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace std::chrono_literals;
using enum layer::CreationMethod;

BOOST_TEST_DONT_PRINT_LOG_VALUE(layer::CreationMethod)

namespace {

// The test's own thread is the one that creates, unless a step runs elsewhere.
struct Game {
    layer::CreationPattern pattern;
    layer::CreationPattern::Call call{.time = layer::CreationPattern::Clock::now()};
    uint64_t created = 0;

    // A call that takes 100 ms.
    layer::CreationMethod create() {
        const layer::CreationMethod method = pattern.begin_call(call);
        pattern.end_call(call.time += 100ms, vulkan::to_handle<VkPipeline>(++created));
        return method;
    }
    void bind(uint64_t number) { pattern.note_bind(vulkan::to_handle<VkPipeline>(number)); }
    void render_elsewhere() {
        std::thread{[&] { pattern.note_render_pass(call.frame); }}.join();
    }
    void load_until_early() {
        render_elsewhere();
        for (int i = 0; i != 4; ++i) {
            BOOST_TEST_REQUIRE(create() == serial);
        }
        BOOST_TEST_REQUIRE(create() == early_low_priority);
    }
    void take_turns_with_another_thread() {
        create();
        std::thread{[&] { create(); }}.join();
        create();
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(creation_pattern, Game)

BOOST_AUTO_TEST_CASE(the_only_thread_that_renders_always_returns_early) {
    pattern.note_render_pass(1);
    pattern.note_game_schedules_compiles();
    BOOST_TEST(create() == early);
}

BOOST_AUTO_TEST_CASE(one_of_several_threads_that_render_does_not) {
    render_elsewhere();
    pattern.note_render_pass(call.frame = 10);
    BOOST_TEST(create() == serial);
    call.frame = 16;
    BOOST_TEST(create() == early);
}

BOOST_AUTO_TEST_CASE(any_thread_returns_early_before_the_first_render_pass) {
    BOOST_TEST(create() == early);
    render_elsewhere();
    BOOST_TEST(create() == serial);
}

BOOST_AUTO_TEST_CASE(a_thread_whose_pipelines_are_bound_as_they_come_never_returns_early) {
    render_elsewhere();
    for (int i = 0; i != 50; ++i) {
        BOOST_TEST(create() == serial);
        bind(created);
    }
    call.compiles = 2;
    BOOST_TEST(create() == parallel);
}

BOOST_AUTO_TEST_CASE(a_bind_or_a_pause_ends_a_loading_series) {
    load_until_early();
    bind(1000);
    BOOST_TEST(create() == early_low_priority);
    bind(2);
    load_until_early();
    call.time += 2s;
    load_until_early();
}

BOOST_AUTO_TEST_CASE(a_wait_counts_against_a_short_series_and_not_against_a_long_one) {
    load_until_early();
    for (int i = 0; i != 20; ++i) {
        create();
    }
    pattern.note_first_use(true, 1);
    BOOST_TEST(!pattern.game_schedules_compiles());
    load_until_early();
    pattern.note_first_use(true, 1);
    BOOST_TEST(pattern.game_schedules_compiles());
    for (int i = 0; i != 20; ++i) {
        BOOST_TEST(create() == serial);
    }
}

BOOST_AUTO_TEST_CASE(waits_in_three_frames_count_against_a_long_series_too) {
    load_until_early();
    for (int i = 0; i != 20; ++i) {
        create();
    }
    pattern.note_first_use(false, 1);
    for (const uint64_t frame : {2, 2, 3}) {
        pattern.note_first_use(true, frame);
    }
    BOOST_TEST(create() == serial);
    BOOST_TEST(!pattern.game_schedules_compiles());
    pattern.note_first_use(true, 4);
    BOOST_TEST(pattern.game_schedules_compiles());
}

BOOST_AUTO_TEST_CASE(without_render_passes_the_thread_that_presents_is_the_render_thread) {
    std::thread{[&] { pattern.note_present(); }}.join();
    pattern.note_present();
    BOOST_TEST(create() == serial);
}

BOOST_AUTO_TEST_CASE(threads_are_the_games_own_pool_only_if_their_compiles_overlap) {
    take_turns_with_another_thread();
    take_turns_with_another_thread();
    BOOST_TEST(create() == early);
    call.pool_is_busy = true;
    take_turns_with_another_thread();
    BOOST_TEST(create() == early);
    take_turns_with_another_thread();
    BOOST_TEST(create() == serial);
}

BOOST_AUTO_TEST_SUITE_END()
