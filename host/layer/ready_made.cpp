#include "host/layer/ready_made.hpp"

#include "host/vulkan/description.hpp"
#include "host/vulkan/used_state.hpp"

namespace preheat::layer {

ReadyMade::ReadyMade(PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice device, const vulkan::DeviceProfile& profile)
    : m_driver(std::in_place, get_proc_addr, device, profile) {}

bool ReadyMade::can_stand_for(ByteView description) {
    bool can = true;
    const vulkan::CreateInfo info{description, [&](VkObjectType type, ByteView name) {
                                      can = can && type != VK_OBJECT_TYPE_SAMPLER && type != VK_OBJECT_TYPE_PIPELINE &&
                                            (type == VK_OBJECT_TYPE_SHADER_MODULE || can_stand_for(name));
                                      return 0;
                                  }};
    if (info.type() != VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        return can;
    }
    const auto& graphics = info.as<VkGraphicsPipelineCreateInfo>();
    return can && (vulkan::flags_of(graphics.pNext, graphics.flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0;
}

VkPipeline ReadyMade::make(const vulkan::Part& part, std::span<const vulkan::Module> modules, ByteView data) {
    const std::lock_guard making{m_making};
    if (!m_driver) {
        fail("the device has ended");
    }
    const vulkan::Driver::Object pipeline = m_driver->build(part.description, modules, data).pipeline;
    const std::lock_guard lock{m_mutex};
    return m_made.emplace(static_cast<VkPipeline>(pipeline.get()), pipeline)->first;
}

bool ReadyMade::destroy(VkPipeline pipeline) {
    const std::lock_guard lock{m_mutex};
    return !m_made.extract(pipeline).empty();
}

void ReadyMade::destroy_all() {
    const std::scoped_lock locks{m_making, m_mutex};
    m_made.clear();
    m_driver.reset();
}

} // namespace preheat::layer
