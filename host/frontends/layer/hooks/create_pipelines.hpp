#pragma once
#include "host/frontends/layer/hooks/create_device.hpp"

namespace preheat::layer {

// One call that creates pipelines of any kind, and has no deferred operation.
template <class Info> struct Creation {
    VkResult(VKAPI_PTR* next)(VkDevice, VkPipelineCache, uint32_t, const Info*, const VkAllocationCallbacks*,
                              VkPipeline*);
    VkDevice device;
    VkPipelineCache cache;
    std::span<const Info> infos;
    const VkAllocationCallbacks* allocator;
    VkPipeline* pipelines;

    [[nodiscard]] VkResult as_asked() const {
        return next(device, cache, static_cast<uint32_t>(infos.size()), infos.data(), allocator, pipelines);
    }
    // A pipeline whose driver data we hold is created with that, and with the game's cache if it misses. All are
    // recorded. The layer may make another one itself.
    [[nodiscard]] VkResult on(const Device& ours) const noexcept;
};

} // namespace preheat::layer
