#pragma once
#include "host/runtime/frame/pipeline.hpp"

#include <unordered_set>

namespace preheat::frame {

// Keeps the slow frames and the late pipelines of one play. [any thread]
class WaitLog {
public:
    void add(const SlowFrame& frame);
    // It is held until it is ready and nothing else holds it. From then on only its record is kept.
    void add(std::shared_ptr<Pipeline> late);
    void add(LatePipeline settled);

    // Keeps only the records of these pipelines, which have settled or were never late. [as fill()]
    void let_go(const std::unordered_set<const Pipeline*>& released);

    // Sets the slow frames and the late pipelines of `play`. [one thread at a time]
    void fill(LastPlay& play);

private:
    std::mutex m_mutex; // It guards the next three, which a frame adds to.
    std::vector<SlowFrame> m_new_frames;
    std::vector<std::shared_ptr<Pipeline>> m_new_pipelines;
    std::vector<LatePipeline> m_new_settled;

    std::vector<SlowFrame> m_frames;
    std::vector<std::shared_ptr<Pipeline>> m_pipelines;
    std::vector<LatePipeline> m_worst_settled;
    decltype(LastPlay::late_by_cause) m_settled_by_cause{};
};

// Adds the pipelines of another device of the same play, and not its frames.
void add_pipelines(LastPlay& play, const LastPlay& other);

} // namespace preheat::frame
