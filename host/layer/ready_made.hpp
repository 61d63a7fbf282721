#pragma once
#include "host/vulkan/driver.hpp"
#include "host/vulkan/plan.hpp"

namespace preheat::layer {

// Even from its data, a driver takes half a millisecond over a pipeline. So one can be created before the game asks,
// with a layout and a render pass of ours that equal the game's, and given to the game as its own. [any thread]
class ReadyMade {
public:
    ReadyMade(PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice device, const vulkan::DeviceProfile& profile);

    // Not a library or a link, which name each other, nor one with immutable samplers, which are the game's objects.
    [[nodiscard]] static bool can_stand_for(ByteView description);
    [[nodiscard]] VkPipeline make(const vulkan::Part& part, std::span<const vulkan::Module> modules, ByteView data);

    // False if it was not made here.
    bool destroy(VkPipeline pipeline);
    // Before the device ends. From then on nothing is made.
    void destroy_all();

private:
    std::mutex m_making;
    std::optional<vulkan::Driver> m_driver;
    std::mutex m_mutex;
    std::unordered_multimap<VkPipeline, vulkan::Driver::Object> m_made;
};

} // namespace preheat::layer
