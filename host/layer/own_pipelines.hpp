#pragma once
#include "host/layer/handle_map.hpp"
#include "host/layer/own_pipeline.hpp"

namespace preheat::layer {

// Chooses which of a game's pipelines the layer makes itself, and knows them by the handles that the game has. A link
// has the driver's handle. One whose creation returns early has a random number, which no lower layer may see.
// [any thread]
class OwnPipelines {
public:
    // The references outlive this object.
    OwnPipelines(const game::Setup& setup, vulkan::Driver& driver, Keeper& keeper, ReadyMade& ready_made, Play& play);

    [[nodiscard]] Loans& loans() { return m_loans; }

    struct Call {
        VkPipelineLayout layout = VK_NULL_HANDLE;
        bool may_compile = false;
        bool may_return_early = false;
        // The game's own creation, if the driver can do it without compiling. Else null.
        std::function<VkPipeline()> from_drivers_cache;
    };
    struct Taken {
        VkPipeline handle = VK_NULL_HANDLE; // Null if it is to be created as the game asked.
        std::optional<frame::Cause> cause;  // None if it is not built yet.
    };
    [[nodiscard]] Taken take(const vulkan::Recording& recording, const Call& call);

    // These give null for a pipeline of the driver's, and take no lock.
    [[nodiscard]] OwnPipeline* find(VkPipeline handle) const { return m_pipelines.find(handle); }
    [[nodiscard]] std::shared_ptr<OwnPipeline> share(VkPipeline handle) const { return m_pipelines.share(handle); }
    // Turns a handle of the game's into the one that the driver knows, which may take a build. False if that fails.
    [[nodiscard]] bool unwrap(VkPipeline& handle);

    void destroy(VkPipeline handle);
    // Once no thread of `play` is left.
    void destroy_all();

private:
    [[nodiscard]] Taken give(const std::shared_ptr<OwnPipeline>& pipeline, frame::Cause cause);
    [[nodiscard]] Taken give_early(const std::shared_ptr<OwnPipeline>& pipeline);
    void add(VkPipeline handle, const std::shared_ptr<OwnPipeline>& pipeline);

    Loans m_loans;
    Parts m_parts;
    const OwnPipeline::Means m_means;
    const bool m_optimises;
    std::atomic<uint64_t> m_early_handles = 0;
    HandleMap<VkPipeline, OwnPipeline> m_pipelines;
};

} // namespace preheat::layer
