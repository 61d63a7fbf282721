#include "host/layer/waits.hpp"

namespace preheat::layer {
namespace {

// What the report measures a wait against, since the game's cap is not known.
constexpr uint64_t frame_us = 16667;

uint64_t microseconds(frame::Clock::duration time) {
    return static_cast<uint64_t>(std::chrono::ceil<std::chrono::microseconds>(time).count());
}

} // namespace

void Waits::add(std::string pipeline, frame::Cause cause, frame::Clock::duration time) {
    const uint64_t us = microseconds(time);
    ++m_pipelines;
    m_total_us += us;
    m_frames_us += us;
    m_log.add(frame::LatePipeline{
        .name = std::move(pipeline), .cause = cause, .first_frame = m_frames + 1, .waited_us = us, .late_us = us});
}

void Waits::presented() {
    m_presents.store(true, std::memory_order_relaxed);
    end_frame();
}

void Waits::submitted_with_fence() {
    if (!m_presents.load(std::memory_order_relaxed)) {
        end_frame();
    }
}

void Waits::end_frame() {
    const uint64_t number = ++m_frames;
    if (const uint64_t us = m_frames_us.exchange(0); us != 0) {
        m_log.add(frame::SlowFrame{number, microseconds(frame::Clock::now() - m_start) / 1000, us, us});
    }
}

std::optional<frame::LastPlay> Waits::last_play() {
    if (m_pipelines == 0) {
        return std::nullopt;
    }
    frame::LastPlay play{.draw_policy = "wait", .frame_us = frame_us};
    m_log.fill(play);
    play.frames = m_frames;
    play.duration_ms = microseconds(frame::Clock::now() - m_start) / 1000;
    play.waited_us = m_total_us;
    play.pipelines_used = m_pipelines;
    return play;
}

} // namespace preheat::layer
