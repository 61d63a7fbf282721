#include "host/runtime/frame/wait_log.hpp"

#include <algorithm>
#include <utility>

namespace preheat::frame {
namespace {

constexpr size_t max_pipelines = 100;

template <class Record> void keep_worst(std::vector<Record>& records, size_t count) {
    std::ranges::stable_sort(records, std::greater{}, [](const Record& record) {
        return std::pair{record.waited_us, record.left_out};
    });
    records.resize(std::min(records.size(), count));
}

LatePipeline record_of(Pipeline& pipeline) {
    return pipeline.with_lateness([](const Pipeline::Lateness& late) { return late.record; });
}

} // namespace

void WaitLog::add(const SlowFrame& frame) {
    const std::lock_guard lock{m_mutex};
    m_new_frames.push_back(frame);
}

void WaitLog::add(std::shared_ptr<Pipeline> late) {
    const std::lock_guard lock{m_mutex};
    m_new_pipelines.push_back(std::move(late));
}

void WaitLog::add(LatePipeline settled) {
    const std::lock_guard lock{m_mutex};
    m_new_settled.push_back(std::move(settled));
}

void WaitLog::let_go(const std::unordered_set<const Pipeline*>& released) {
    std::unique_lock lock{m_mutex};
    auto pipelines = std::exchange(m_new_pipelines, {});
    lock.unlock();
    std::ranges::move(pipelines, std::back_inserter(m_pipelines));
    std::erase_if(m_pipelines, [&](const std::shared_ptr<Pipeline>& pipeline) {
        const bool is_released = released.contains(pipeline.get());
        if (is_released) {
            add(record_of(*pipeline));
        }
        return is_released;
    });
}

void WaitLog::fill(LastPlay& play) {
    std::unique_lock lock{m_mutex};
    const auto frames = std::exchange(m_new_frames, {});
    auto pipelines = std::exchange(m_new_pipelines, {});
    auto settled = std::exchange(m_new_settled, {});
    lock.unlock();
    m_frames.insert(m_frames.end(), frames.begin(), frames.end());
    std::ranges::move(pipelines, std::back_inserter(m_pipelines));
    std::erase_if(m_pipelines, [&](const std::shared_ptr<Pipeline>& pipeline) {
        const bool is_destroyed = pipeline.use_count() == 1 && pipeline->ready();
        if (is_destroyed) {
            settled.push_back(record_of(*pipeline));
        }
        return is_destroyed;
    });

    if (m_frames.size() > max_slow_frames) {
        keep_worst(m_frames, max_slow_frames);
        std::ranges::sort(m_frames, {}, &SlowFrame::number);
    }
    play.slow_frames = m_frames;

    for (const LatePipeline& record : settled) {
        ++m_settled_by_cause[static_cast<size_t>(record.cause)];
        m_worst_settled.push_back(record);
    }
    keep_worst(m_worst_settled, max_pipelines);
    play.late_by_cause = m_settled_by_cause;
    play.worst = m_worst_settled;
    for (const auto& pipeline : m_pipelines) {
        play.worst.push_back(record_of(*pipeline));
        LatePipeline& record = play.worst.back();
        if (!pipeline->settled()) {
            record.cause = pipeline->facts() == nullptr ? Cause::translated : std::max(record.cause, Cause::compiled);
        }
        ++play.late_by_cause[static_cast<size_t>(record.cause)];
    }
    keep_worst(play.worst, max_pipelines);
}

void add_pipelines(LastPlay& play, const LastPlay& other) {
    play.pipelines_used += other.pipelines_used;
    std::ranges::transform(play.late_by_cause, other.late_by_cause, play.late_by_cause.begin(), std::plus{});
    play.worst.insert(play.worst.end(), other.worst.begin(), other.worst.end());
    keep_worst(play.worst, max_pipelines);
}

} // namespace preheat::frame
