#include "keys.hpp"

#include <algorithm>
#include <span>

namespace preheat::test {
namespace {

constexpr VkFlags vertex_input = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr VkFlags before_raster = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr VkFlags fragment_shader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr VkFlags fragment_output = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
constexpr VkFlags all_parts = vertex_input | before_raster | fragment_shader | fragment_output;
constexpr VkFlags keyed_flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                                VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT |
                                VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;

// Takes only values without padding or pointers.
class Hasher {
public:
    template <class... Value> Hasher& add(const Value&... values) {
        (m_bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
        return *this;
    }
    template <class Value> Hasher& add_list(const Value* values, size_t count) {
        add(count);
        if (values != nullptr) {
            m_bytes.append(reinterpret_cast<const char*>(values), count * sizeof(Value));
        }
        return *this;
    }
    Hasher& add_text(std::string_view text) { return add_list(text.data(), text.size()); }
    [[nodiscard]] Key key() const { return std::hash<std::string>{}(m_bytes); }

private:
    std::string m_bytes;
};

StageWork module_work(const VkShaderModuleCreateInfo& info) {
    const std::string_view code{reinterpret_cast<const char*>(info.pCode), info.codeSize};
    StageWork work{.key = Hasher{}.add_text(code).key()};
    for (const auto& [marker, fault] : {std::pair{"test_layer_crash", Fault::crash},
                                        {"test_layer_hang", Fault::hang},
                                        {"test_layer_fail", Fault::fail},
                                        {"test_layer_flaky", Fault::flaky},
                                        {"test_layer_grow", Fault::grow}}) {
        if (code.find(marker) != std::string_view::npos) {
            work.fault = fault;
        }
    }
    constexpr std::string_view gate_marker = "test_layer_gate_";
    if (const size_t at = code.find(gate_marker); at != std::string_view::npos) {
        work.gate = code.substr(at + gate_marker.size(), code.find('\0', at) - at - gate_marker.size());
    }
    return work;
}

const char* stage_name(VkShaderStageFlagBits stage) {
    switch (stage) {
    case VK_SHADER_STAGE_VERTEX_BIT:
        return "vertex";
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT:
        return "tess_control";
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT:
        return "tess_evaluation";
    case VK_SHADER_STAGE_GEOMETRY_BIT:
        return "geometry";
    case VK_SHADER_STAGE_FRAGMENT_BIT:
        return "fragment";
    case VK_SHADER_STAGE_COMPUTE_BIT:
        return "compute";
    default:
        return "other";
    }
}

void add_robustness(Hasher& hasher, const void* chain) {
    if (const auto* robust = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(
            chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT)) {
        hasher.add(robust->storageBuffers, robust->uniformBuffers, robust->vertexInputs, robust->images);
    }
}

void add_vertex_input(Hasher& hasher, const VkGraphicsPipelineCreateInfo& info) {
    if (const auto* input = info.pVertexInputState) {
        hasher.add_list(input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount);
        hasher.add_list(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount);
    }
    if (info.pInputAssemblyState != nullptr) {
        hasher.add(info.pInputAssemblyState->topology);
    }
}

void add_output(Hasher& hasher, const VkGraphicsPipelineCreateInfo& info,
                const VkPipelineRenderingCreateInfo* formats) {
    if (formats != nullptr) {
        hasher.add_list(formats->pColorAttachmentFormats, formats->colorAttachmentCount);
        hasher.add(formats->depthAttachmentFormat, formats->stencilAttachmentFormat);
    }
    const auto dynamic = [list = info.pDynamicState](VkDynamicState state) {
        return list != nullptr &&
               std::count(list->pDynamicStates, list->pDynamicStates + list->dynamicStateCount, state) != 0;
    };
    const bool ignored = dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
                         dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
                         dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    if (const auto* blend = info.pColorBlendState; blend != nullptr && !ignored) {
        hasher.add_list(blend->pAttachments, blend->attachmentCount);
    }
    if (const auto* samples = info.pMultisampleState) {
        hasher.add(samples->rasterizationSamples, samples->alphaToCoverageEnable);
    }
}

template <class Info> Key render_pass_key(const Info& info) {
    Hasher hasher;
    for (const auto& attachment : std::span{info.pAttachments, info.attachmentCount}) {
        hasher.add(attachment.format, attachment.samples);
    }
    return hasher.key();
}

// Stages that are compiled together are cached together.
Work joined(Hasher hasher, Work work) {
    std::sort(work.stages.begin(), work.stages.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
    for (const StageWork& stage : work.stages) {
        hasher.add(stage.key);
    }
    work.key = hasher.key();
    for (StageWork& stage : work.stages) {
        stage.key = Hasher{}.add(work.key, stage.key).key();
    }
    return work;
}

} // namespace

Keys::Keys(const VkDeviceCreateInfo& device, std::string_view driver) {
    const void* chain = device.pNext;
    const auto* all = find_in_chain<VkPhysicalDeviceFeatures2>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const auto* core = all != nullptr ? &all->features : device.pEnabledFeatures;
    const auto* second = find_in_chain<VkPhysicalDeviceRobustness2FeaturesEXT>(
        chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
    m_device = Hasher{}
                   .add(core != nullptr && core->robustBufferAccess != VK_FALSE,
                        second != nullptr && second->robustBufferAccess2 != VK_FALSE,
                        second != nullptr && second->robustImageAccess2 != VK_FALSE)
                   .add_text(driver)
                   .key();
}

void Keys::add(VkShaderModule handle, const VkShaderModuleCreateInfo& info) {
    m_modules[handle] = module_work(info);
}

void Keys::add(VkSampler handle, const VkSamplerCreateInfo& info) {
    m_content[handle] = Hasher{}
                            .add(info.magFilter, info.minFilter, info.mipmapMode, info.addressModeU, info.addressModeV,
                                 info.addressModeW, info.compareEnable, info.unnormalizedCoordinates)
                            .key();
}

void Keys::add(VkDescriptorSetLayout handle, const VkDescriptorSetLayoutCreateInfo& info) {
    std::vector<VkDescriptorSetLayoutBinding> bindings{info.pBindings, info.pBindings + info.bindingCount};
    std::sort(bindings.begin(), bindings.end(), [](const auto& a, const auto& b) { return a.binding < b.binding; });
    Hasher hasher;
    hasher.add(info.flags);
    for (const auto& binding : bindings) {
        hasher.add(binding.binding, binding.descriptorType, binding.descriptorCount, binding.stageFlags);
        const bool has_samplers = binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                                  binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        if (has_samplers && binding.pImmutableSamplers != nullptr) {
            for (VkSampler sampler : std::span{binding.pImmutableSamplers, binding.descriptorCount}) {
                hasher.add(m_content[sampler]);
            }
        }
    }
    m_content[handle] = hasher.key();
}

void Keys::add(VkPipelineLayout handle, const VkPipelineLayoutCreateInfo& info) {
    Hasher hasher;
    hasher.add(info.flags).add_list(info.pPushConstantRanges, info.pushConstantRangeCount);
    for (VkDescriptorSetLayout set : std::span{info.pSetLayouts, info.setLayoutCount}) {
        hasher.add(m_content[set]);
    }
    m_content[handle] = hasher.key();
}

void Keys::add(VkRenderPass handle, const VkRenderPassCreateInfo& info) {
    m_content[handle] = render_pass_key(info);
}

void Keys::add(VkRenderPass handle, const VkRenderPassCreateInfo2& info) {
    m_content[handle] = render_pass_key(info);
}

StageWork Keys::stage_work(const VkPipelineShaderStageCreateInfo& stage) {
    const auto* code =
        find_in_chain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const StageWork source = code != nullptr ? module_work(*code) : m_modules[stage.module];
    Hasher hasher;
    hasher.add(source.key, stage.stage, stage.flags).add_text(stage.pName);
    if (const auto* values = stage.pSpecializationInfo) {
        for (const auto& entry : std::span{values->pMapEntries, values->mapEntryCount}) {
            hasher.add(entry.constantID).add_list(static_cast<const char*>(values->pData) + entry.offset, entry.size);
        }
    }
    add_robustness(hasher, stage.pNext);
    return {stage_name(stage.stage), hasher.key(), source.fault, source.gate};
}

Work Keys::work_of(const VkGraphicsPipelineCreateInfo& info) {
    const auto* library = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const auto* linked =
        find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const auto* formats =
        find_in_chain<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);

    Work work{.links = linked != nullptr && linked->libraryCount > 0};
    work.optimises = work.links && (info.flags & VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT) != 0;
    const bool whole = !work.links && (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0;
    const VkFlags unsaid_parts = whole ? all_parts : 0;
    const VkFlags parts = library != nullptr ? library->flags : unsaid_parts;

    Hasher hasher;
    hasher.add(m_device, info.flags & keyed_flags, parts, m_content[info.layout]);
    hasher.add(formats != nullptr ? formats->viewMask : 0);
    add_robustness(hasher, info.pNext);
    if ((parts & vertex_input) != 0) {
        add_vertex_input(hasher, info);
    }
    if ((parts & fragment_output) != 0) {
        add_output(hasher.add(m_content[info.renderPass], info.subpass), info, formats);
    }
    for (uint32_t i = 0; work.links && i < linked->libraryCount; ++i) {
        hasher.add(m_content[linked->pLibraries[i]]);
    }
    for (uint32_t i = 0; (parts & (before_raster | fragment_shader)) != 0 && i < info.stageCount; ++i) {
        work.stages.push_back(stage_work(info.pStages[i]));
    }
    return joined(hasher, work);
}

Work Keys::work_of(const VkComputePipelineCreateInfo& info) {
    Hasher hasher;
    hasher.add(m_device, info.flags & keyed_flags, m_content[info.layout]);
    add_robustness(hasher, info.pNext);
    return joined(hasher, {.stages = {stage_work(info.stage)}});
}

} // namespace preheat::test
