#pragma once
#include "files.hpp"
#include "layouts.hpp"

namespace demo {

// What becomes of the picture that a draw goes into.
enum class Target { made_once, new_in_this_frame, read_back, redrawn };

// It lasts until its Pipelines is detached.
struct Pipeline {
    // Gives the layout to bind sets with. Null if nothing is bound, and the draw must be left out.
    std::function<const Layout*(VkCommandBuffer, Target)> bind;
    std::function<void()> hurry = [] {};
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
