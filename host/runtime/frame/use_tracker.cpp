#include "host/runtime/frame/use_tracker.hpp"

#include <algorithm>

namespace preheat::frame {

void UseTracker::push(Pipeline& pipeline, uint32_t visit) noexcept {
    pipeline.m_noted_in_visit.store(visit, std::memory_order_relaxed);
    if (!pipeline.m_is_noted.exchange(true)) {
        pipeline.m_next_noted = m_last_noted;
        while (!m_last_noted.compare_exchange_weak(pipeline.m_next_noted, &pipeline)) {
        }
    }
}

void UseTracker::gather() {
    const auto first = std::ssize(m_gathered);
    for (Pipeline* next = m_last_noted.exchange(nullptr); next != nullptr;) {
        Pipeline* pipeline = next;
        next = pipeline->m_next_noted;
        pipeline->m_is_noted = false;
        m_gathered.push_back({pipeline, m_area});
    }
    std::reverse(m_gathered.begin() + first, m_gathered.end());
}

void UseTracker::enter(std::string area) {
    const std::lock_guard lock{m_mutex};
    if (area != m_area) {
        gather();
        m_area = std::move(area);
        ++m_visit;
    }
}

std::string UseTracker::area() const {
    const std::lock_guard lock{m_mutex};
    return m_area;
}

bool UseTracker::holds(const Pipeline& pipeline) const {
    const std::lock_guard lock{m_mutex};
    return std::ranges::count(m_gathered, &pipeline, &Use::pipeline) != 0;
}

std::vector<UseTracker::Use> UseTracker::take(bool last) {
    const std::lock_guard lock{m_mutex};
    gather();
    std::vector<Use> taken;
    std::vector<Use> kept;
    for (Use& use : m_gathered) {
        (last || use.pipeline->settled() ? taken : kept).push_back(std::move(use));
    }
    m_gathered = std::move(kept);
    return taken;
}

} // namespace preheat::frame
