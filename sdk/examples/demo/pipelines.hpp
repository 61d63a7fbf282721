#pragma once
#include "files.hpp"
#include "layouts.hpp"

namespace demo {

// It lasts until its Pipelines is detached.
struct Pipeline {
    Layout layout;
    // If this gives false, nothing is bound and the draw must be left out.
    std::function<bool(VkCommandBuffer)> bind;
};

// Where the game gets its pipelines: from Preheat, or straight from the driver.
class Pipelines {
public:
    virtual ~Pipelines() = default;

    // Gpu calls these: before vkCreateDevice, after it, and before vkDestroyDevice.
    virtual void complete_device_info(const Gpu& gpu, VkDeviceCreateInfo& info) = 0;
    virtual void attach(const Gpu& gpu, const VkDeviceCreateInfo& info) = 0;
    virtual void detach() = 0;

    virtual Pipeline from_files(const FixedPipeline& fixed, const std::filesystem::path& folder) = 0;
    virtual Pipeline from_memory(const Look& look, const MaterialShaders& shaders, const Files& includes) = 0;
};

} // namespace demo
