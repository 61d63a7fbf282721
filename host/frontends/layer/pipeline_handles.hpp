#pragma once
#include "host/frontends/layer/deferred_destroy.hpp"
#include "host/frontends/layer/wrapped_pipeline.hpp"
#include "host/runtime/device/handle_map.hpp"
#include "host/vulkan/create_info/recording.hpp"
#include "host/vulkan/pipelines/recorded_split.hpp"

namespace preheat::layer {

// Chooses which of a game's pipelines the layer makes itself, and knows them by the handles that the game has. A link
// has the driver's handle. One whose creation returns early has a random number, which no lower layer may see.
// [any thread]
class PipelineHandles {
public:
    // The references outlive this object.
    PipelineHandles(const runtime::Setup& setup, vulkan::ObjectFactory& driver, runtime::CacheDataStore& cache_data,
                    runtime::LibraryCache& libraries, DeferredDestroy& deferred_destroy, LayerSession& session);

    [[nodiscard]] DeferredDestroy& deferred_destroy() { return m_deferred_destroy; }

    struct Call {
        VkPipelineLayout layout = VK_NULL_HANDLE;
        // If not, it is taken only where it must give the same fragments as an earlier link.
        bool is_plain = false;
        bool is_in_batch = false;
        bool forbids_compiling = false;
        bool can_be_split = false;
        CreationMethod method = CreationMethod::serial;
        // Makes the game's own call if the driver needs no compile for it, and otherwise returns null.
        std::function<VkPipeline()> from_drivers_cache;

        [[nodiscard]] bool leaves_it_to_pool() const { return is_plain && method != CreationMethod::serial; }
    };
    struct Taken {
        VkPipeline handle = VK_NULL_HANDLE; // Null if it is to be created as the game asked.
        std::optional<frame::Cause> cause;  // None if it is not built yet.
        bool is_refused = false;            // It must be a link, and a library would have to be compiled.
    };
    [[nodiscard]] Taken take(const vulkan::Recording& recording, const Call& call);

    // These return null for a pipeline of the driver's, and take no lock.
    [[nodiscard]] WrappedPipeline* find(VkPipeline handle) const { return m_pipelines.find(handle); }
    [[nodiscard]] std::shared_ptr<WrappedPipeline> share(VkPipeline handle) const { return m_pipelines.share(handle); }
    // Turns a handle of the game's into the one that the driver knows, which may take a build. Returns false if that
    // fails.
    [[nodiscard]] bool unwrap(VkPipeline& handle);

    void destroy(VkPipeline handle);
    // Call it once the session's threads have ended.
    void destroy_all();

private:
    // These two return null if it cannot be made without the game's objects.
    [[nodiscard]] std::shared_ptr<WrappedPipeline> prepare(const vulkan::Recording& recording, const Call& call,
                                                           vulkan::Plan split, vulkan::ObjectDependencies dependencies);
    [[nodiscard]] std::shared_ptr<WrappedPipeline> prepare_link(const vulkan::Recording& recording, const Call& call);
    // Handles a link whose libraries are not all ready.
    [[nodiscard]] Taken take_link(const std::shared_ptr<WrappedPipeline>& pipeline, const Call& call);
    [[nodiscard]] Taken take_whole(const vulkan::Recording& recording, const Call& call);
    [[nodiscard]] Taken give(const std::shared_ptr<WrappedPipeline>& pipeline, frame::Cause cause);
    [[nodiscard]] Taken give_early(const std::shared_ptr<WrappedPipeline>& pipeline);
    void add(VkPipeline handle, const std::shared_ptr<WrappedPipeline>& pipeline);

    DeferredDestroy& m_deferred_destroy;
    runtime::BuildMethods m_methods;
    MemoryWritesCache m_memory_writes;
    const WrappedPipeline::Context m_context;
    std::atomic<uint64_t> m_early_handles = 0;
    runtime::HandleMap<VkPipeline, WrappedPipeline> m_pipelines;
};

} // namespace preheat::layer
