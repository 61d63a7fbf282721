#pragma once
#include "host/frontends/api/declared_pipeline.hpp"
#include "host/runtime/device/handle_map.hpp"

namespace preheat::api {

// Holds the pipelines that a game has declared and not released, and counts how often it has declared each.
// [any thread]
class Declarations {
public:
    using Pipelines = std::vector<std::shared_ptr<preheat_pipeline>>;

    // Returns the handle for the game. If `pipeline` has a target already, that may be an equal declaration's.
    preheat_pipeline* add(const std::shared_ptr<preheat_pipeline>& pipeline);
    // Returns the pipelines that the game has no more use for.
    [[nodiscard]] Pipelines release(preheat_pipeline& pipeline);

    // Returns the VkPipeline of a ready pipeline, which find() knows from then on.
    VkPipeline publish(preheat_pipeline& pipeline);
    // It takes no lock.
    [[nodiscard]] preheat_pipeline* find(VkPipeline handle) const { return m_by_handle.find(handle); }

private:
    // Declarations whose stages were only requested may turn out to have one VkPipeline. A game that keeps only that
    // cannot tell them apart, so they share a count and end together.
    struct Group {
        uint64_t count = 1;
        Pipelines members;
        std::vector<const SharedPipeline*> targets; // Its keys in m_by_target.
        VkPipeline handle = VK_NULL_HANDLE;         // Its key in m_by_handle.
    };

    std::shared_ptr<Group> group_of(const preheat_pipeline& pipeline) const;

    std::mutex m_mutex;
    std::unordered_map<const preheat_pipeline*, std::shared_ptr<Group>> m_groups;
    std::unordered_map<const SharedPipeline*, preheat_pipeline*> m_by_target;
    runtime::HandleMap<VkPipeline, preheat_pipeline> m_by_handle;
};

} // namespace preheat::api
