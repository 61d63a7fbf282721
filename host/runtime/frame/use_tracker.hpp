#pragma once
#include "host/runtime/frame/pipeline.hpp"

namespace preheat::frame {

// Gathers which pipelines the game asks for, once for each visit to an area. [any thread]
class UseTracker {
public:
    struct Use {
        Pipeline* pipeline = nullptr;
        std::string area;
    };

    // It takes no lock, and makes no allocation or system call.
    void note(Pipeline& pipeline) noexcept {
        const uint32_t visit = m_visit.load(std::memory_order_relaxed);
        if (pipeline.m_noted_in_visit.load(std::memory_order_relaxed) != visit) {
            push(pipeline, visit);
        }
    }

    void enter(std::string area);
    [[nodiscard]] std::string area() const;
    // Returns the uses in order. That of a pipeline which has not settled is kept for a later call, except in the
    // `last`.
    [[nodiscard]] std::vector<Use> take(bool last);
    // Returns whether take() has kept a use of the pipeline for later.
    [[nodiscard]] bool holds(const Pipeline& pipeline) const;

private:
    void push(Pipeline& pipeline, uint32_t visit) noexcept;
    void gather();

    std::atomic<uint32_t> m_visit = 1;
    std::atomic<Pipeline*> m_last_noted = nullptr;

    mutable std::mutex m_mutex;
    std::string m_area;
    std::vector<Use> m_gathered;
};

} // namespace preheat::frame
