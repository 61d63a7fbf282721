#include "host/frontends/layer/creation_pattern.hpp"

#include <utility>

namespace preheat::layer {

using namespace std::chrono_literals;

// A game that waits for a background compile binds the result within a few frames.
constexpr auto unbound_time_of_loading = 250ms;
constexpr auto longest_pause_in_series = 1s;
// A wait at the end of a longer series is the end of a loading screen, which is much shorter in return.
constexpr size_t shortest_loading_series = 16;
// The end of a loading screen delays a frame or two.
constexpr unsigned frames_that_show_stutter = 3;
// Fewer may be a game's main thread and one loading thread.
constexpr unsigned overlaps_of_a_pool = 3;
constexpr uint64_t frames_until_sole_renderer = 5;

static thread_local constinit bool has_compiled = false;

bool CreationPattern::caller_has_compiled() {
    return has_compiled;
}

// A game may render with compute shaders alone.
void CreationPattern::note_present() {
    std::thread::id none;
    m_rendering_thread.compare_exchange_strong(none, std::this_thread::get_id());
}

void CreationPattern::note_render_pass(uint64_t frame) {
    const std::thread::id caller = std::this_thread::get_id();
    if (m_rendering_thread != caller && m_rendering_thread.exchange(caller) != std::thread::id{}) {
        m_last_frame_of_two_renderers = frame;
    }
}

void CreationPattern::note_first_use(bool must_wait, uint64_t frame) {
    m_series_has_ended = true;
    if (!must_wait) {
        return;
    }
    const bool stutters =
        m_last_frame_with_wait.exchange(frame) != frame && ++m_frames_with_wait >= frames_that_show_stutter;
    // Only the first wait for a series says how long that was.
    if (const size_t early = m_early_in_series.exchange(0);
        stutters || (early != 0 && early < shortest_loading_series)) {
        note_game_schedules_compiles();
    }
}

CreationMethod CreationPattern::begin_call(const Call& call) {
    const std::thread::id caller = std::this_thread::get_id();
    has_compiled = true;
    const std::lock_guard lock{m_mutex};
    const bool others_compile = m_calls_under_way++ != 0 || call.pool_is_busy;
    // Where several threads render, they may be a job system, which also runs background compiles.
    const uint64_t shared_frame = m_last_frame_of_two_renderers;
    if (m_rendering_thread == caller && (shared_frame == 0 || shared_frame + frames_until_sole_renderer < call.frame)) {
        return CreationMethod::early;
    }
    const bool is_another_thread = std::exchange(m_series_thread, caller) != caller;
    if (is_another_thread && others_compile && ++m_overlaps >= overlaps_of_a_pool) {
        note_game_schedules_compiles();
    }
    if (is_another_thread || m_series_has_ended || call.time - m_last_return > longest_pause_in_series) {
        begin_series();
    }
    if (m_game_schedules_compiles) {
        return CreationMethod::serial;
    }
    if (m_rendering_thread == std::thread::id{}) {
        // There are no frames yet that could stutter.
        return CreationMethod::early;
    }
    if (m_first_return && call.time - *m_first_return >= unbound_time_of_loading) {
        m_early_in_series += call.compiles;
        return CreationMethod::early_low_priority;
    }
    return call.compiles > 1 ? CreationMethod::parallel : CreationMethod::serial;
}

void CreationPattern::end_call(Clock::time_point time, VkPipeline created) {
    const std::lock_guard lock{m_mutex};
    --m_calls_under_way;
    if (m_series_thread != std::this_thread::get_id()) {
        return;
    }
    m_last_return = time;
    m_first_return = m_first_return.value_or(time);
    if (m_calls_in_series < m_first_of_series.size()) {
        m_first_of_series[m_calls_in_series++] = created;
    }
}

void CreationPattern::begin_series() {
    for (std::atomic<VkPipeline>& watched : m_first_of_series) {
        watched = VK_NULL_HANDLE;
    }
    m_series_has_ended = false;
    m_early_in_series = 0;
    m_first_return.reset();
    m_calls_in_series = 0;
}

} // namespace preheat::layer
