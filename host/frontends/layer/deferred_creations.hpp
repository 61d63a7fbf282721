// A creation with a VkDeferredOperationKHR returns before the driver has read its parameters or written its pipelines.
// The game's threads then do the work in vkDeferredOperationJoinKHR.
#pragma once
#include "host/runtime/frame/pipeline.hpp"

#include <vulkan/vulkan_core.h>

#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace preheat::layer {

class DeviceState;

// One such call. The driver gets the game's own operation, create infos and array of pipelines, so the game sees the
// driver's own results. Only the VkPipelineCache may be ours. [any thread]
class DeferredCreation {
public:
    // Call it before the driver. `device_state` outlives this object, and `pipelines` lasts until the game has learned
    // that the operation is complete.
    DeferredCreation(DeviceState& device_state, std::span<const VkRayTracingPipelineCreateInfoKHR> infos,
                     VkPipelineCache games_cache, const VkPipeline* pipelines);
    ~DeferredCreation();

    // Returns the cache for the driver's call. It lasts until finish().
    [[nodiscard]] VkPipelineCache cache() const { return m_cache; }
    // Adds the time that one of the game's calls has taken over it.
    void add_time(frame::Clock::duration time);

    // Records the pipelines and keeps the driver's data. Call it before telling the game that the operation is
    // complete. Later calls wait for the first one, and do nothing else.
    void finish();

private:
    struct Pending;

    VkPipelineCache m_cache;
    std::mutex m_mutex;
    std::unique_ptr<Pending> m_pending;
};

// The latest deferred creation of each of a device's operations. [any thread]
class DeferredCreations {
public:
    void add(VkDeferredOperationKHR operation, std::shared_ptr<DeferredCreation> creation);
    // Returns null if there is none.
    [[nodiscard]] std::shared_ptr<DeferredCreation> find(VkDeferredOperationKHR operation);
    // These drop a creation even if it is not finished, since the game's array of pipelines may be gone by now.
    void forget(VkDeferredOperationKHR operation);
    void forget_all();

private:
    std::mutex m_mutex;
    std::map<VkDeferredOperationKHR, std::shared_ptr<DeferredCreation>> m_creations;
};

} // namespace preheat::layer
