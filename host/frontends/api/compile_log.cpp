#include "host/frontends/api/compile_log.hpp"

#include <algorithm>
#include <utility>

namespace preheat::api {

void CompileLog::add(const std::string& pipeline, std::span<const Condition> missed) {
    for (const Condition condition : missed) {
        frame::MissedCondition described = describe(condition);
        m_log.info("{}: it had to be compiled, because {}. {}", pipeline, described.reason, described.remedy);
        described.example = pipeline;
        const std::lock_guard lock{m_mutex};
        ++m_missed.try_emplace(condition, std::move(described)).first->second.pipelines;
        m_is_saved = false;
    }
}

void CompileLog::save(store::Store& store) {
    std::unique_lock lock{m_mutex};
    if (std::exchange(m_is_saved, true)) {
        return;
    }
    std::vector<frame::MissedCondition> conditions(m_missed.size());
    std::ranges::transform(m_missed, conditions.begin(), [](const auto& entry) { return entry.second; });
    lock.unlock();
    std::ranges::stable_sort(conditions, std::greater{}, &frame::MissedCondition::pipelines);
    frame::store_missed_conditions(store, conditions);
}

} // namespace preheat::api
