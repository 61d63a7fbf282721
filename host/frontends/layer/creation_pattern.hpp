#pragma once
#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

namespace preheat::layer {

// How a creation call gets the pipelines that have to be compiled.
enum class CreationMethod {
    serial,             // The calling thread compiles them.
    parallel,           // A pool compiles them, and the call waits for that.
    early,              // A pool compiles them after the call has returned.
    early_low_priority, // The same, on threads that yield to the game's frames.
};

// Watches how a game creates and binds its pipelines, and chooses a method for each call.
//
// Returning early costs nothing if frames wait for the calling thread anyway. But many games compile on a background
// thread and draw with a fallback until the call returns. Returning early there would move the compile into a frame. So
// another thread's calls return early only while it behaves like a loading thread: it creates one pipeline after
// another, and the game binds none of them. [any thread]
class CreationPattern {
public:
    using Clock = std::chrono::steady_clock;

    // The first three are for the calls that record commands, and take no lock. Frames are counted from 1.
    void note_render_pass(uint64_t frame);
    void note_present();
    void note_bind(VkPipeline pipeline) {
        for (const std::atomic<VkPipeline>& watched : m_first_of_series) {
            if (watched.load(std::memory_order_relaxed) == pipeline && !m_series_has_ended) {
                m_series_has_ended = true;
            }
        }
    }
    // Call it at the first bind of a pipeline that was created with early_low_priority.
    void note_first_use(bool must_wait, uint64_t frame);
    // Returns whether the calling thread has made a call that may compile, and so has a stack that suffices for that.
    [[nodiscard]] static bool caller_has_compiled();

    // Once this is so, it stays so, and only the calls of the one thread that renders return early.
    [[nodiscard]] bool game_schedules_compiles() const { return m_game_schedules_compiles; }
    void note_game_schedules_compiles() { m_game_schedules_compiles = true; }

    struct Call {
        Clock::time_point time;
        uint64_t frame = 1;
        size_t compiles = 1;       // How many of its pipelines may have to be compiled.
        bool pool_is_busy = false; // Pipelines of earlier calls are still being compiled.
    };
    // Each call of the first needs one of the second, on the same thread. `created` is any one of its pipelines.
    [[nodiscard]] CreationMethod begin_call(const Call& call);
    void end_call(Clock::time_point time, VkPipeline created);

private:
    void begin_series();

    std::atomic<std::thread::id> m_rendering_thread;         // The last one that began a render pass.
    std::atomic<uint64_t> m_last_frame_of_two_renderers = 0; // Zero if only one thread has ever rendered.
    std::atomic<bool> m_game_schedules_compiles = false;

    // A series is a run of calls on one thread that does not render, with no long pause between them.
    std::array<std::atomic<VkPipeline>, 4> m_first_of_series{};
    std::atomic<bool> m_series_has_ended = false;
    std::atomic<size_t> m_early_in_series = 0;

    std::atomic<uint64_t> m_last_frame_with_wait = 0;
    std::atomic<unsigned> m_frames_with_wait = 0;

    std::mutex m_mutex;
    std::thread::id m_series_thread;
    std::optional<Clock::time_point> m_first_return;
    Clock::time_point m_last_return;
    size_t m_calls_in_series = 0;
    unsigned m_calls_under_way = 0;
    unsigned m_overlaps = 0; // How often a thread's call came while another thread's pipelines were compiling.
};

} // namespace preheat::layer
