#pragma once
#include <vulkan/vulkan_core.h>

#include <map>
#include <string>
#include <vector>

namespace preheat::test {

using Key = uint64_t;

template <class Struct> const Struct* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type) {
        link = link->pNext;
    }
    return reinterpret_cast<const Struct*>(link);
}

enum class Fault { none, crash, hang, fail, flaky, grow };

struct StageWork {
    std::string name;
    Key key = 0;
    Fault fault = Fault::none;
    std::string gate;
};

// What one creation asks of a driver.
struct Work {
    Key key = 0;
    std::vector<StageWork> stages;
    bool links = false;
    bool optimises = false;
};

// The keys under which a driver such as RADV would cache. They hold objects' content, never their handles.
class Keys {
public:
    Keys(const VkDeviceCreateInfo& device, std::string_view driver);

    void add(VkShaderModule handle, const VkShaderModuleCreateInfo& info);
    void add(VkSampler handle, const VkSamplerCreateInfo& info);
    void add(VkDescriptorSetLayout handle, const VkDescriptorSetLayoutCreateInfo& info);
    void add(VkPipelineLayout handle, const VkPipelineLayoutCreateInfo& info);
    void add(VkRenderPass handle, const VkRenderPassCreateInfo& info);
    void add(VkRenderPass handle, const VkRenderPassCreateInfo2& info);
    void add(VkPipeline handle, const Work& work) { m_content[handle] = work.key; }

    const std::string& gate_of(VkShaderModule module) { return m_modules[module].gate; }
    Work work_of(const VkGraphicsPipelineCreateInfo& info);
    Work work_of(const VkComputePipelineCreateInfo& info);

private:
    StageWork stage_work(const VkPipelineShaderStageCreateInfo& stage);

    Key m_device = 0;
    std::map<const void*, Key> m_content; // lavapipe's handles are addresses, so types cannot collide.
    std::map<VkShaderModule, StageWork> m_modules;
};

} // namespace preheat::test
