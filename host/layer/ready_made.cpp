#include "host/layer/ready_made.hpp"

namespace preheat::layer {

VkPipeline ReadyMade::make(const vulkan::Part& part, std::span<const vulkan::Module> modules, ByteView data) {
    const std::lock_guard making{m_making};
    if (m_driver == nullptr) {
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
    m_driver = nullptr;
}

} // namespace preheat::layer
