#include "host/vulkan/pipelines/layouts.hpp"

#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// Every device offers this much. Linked libraries must have equal ranges, so a smaller block gets it all too.
constexpr uint32_t common_push_constant_bytes = 128;
constexpr VkPipelineLayoutCreateFlags independent_sets = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;

bool is_part_of_combined(uint32_t type) {
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

void add(SetBindings& set, const Binding& declared, VkShaderStageFlags stages) {
    if (declared.count == 0) {
        throw NeedsPipeline{format("only the game's own layout says how long the array at set {}, binding {} is",
                                   declared.set, declared.binding)};
    }
    const auto type = static_cast<VkDescriptorType>(declared.type);
    auto& binding =
        set.try_emplace(declared.binding, VkDescriptorSetLayoutBinding{declared.binding, type}).first->second;
    if (binding.descriptorType != type) {
        if (!is_part_of_combined(type) || !is_part_of_combined(binding.descriptorType)) {
            throw NeedsPipeline{
                format("set {}, binding {} is declared as two kinds of resource", declared.set, declared.binding)};
        }
        binding.descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
    binding.descriptorCount = std::max(binding.descriptorCount, declared.count);
    // No other stage may have an input attachment.
    binding.stageFlags |=
        type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? VkShaderStageFlags{VK_SHADER_STAGE_FRAGMENT_BIT} : stages;
}

// A library may leave out a set that is only for the other library's stages.
bool is_for_others_only(ByteView set_layout, VkShaderStageFlags stages) {
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(set_layout);
    const auto& info = read.as<VkDescriptorSetLayoutCreateInfo>();
    return info.bindingCount != 0 && std::none_of(info.pBindings, info.pBindings + info.bindingCount,
                                                  [&](const auto& binding) { return binding.stageFlags & stages; });
}

} // namespace

Bytes describe_set(const SetBindings& set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const auto& [number, binding] : set) {
        bindings.push_back(binding);
    }
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    return PlaceholderHandles::describe(&info);
}

bool descriptor_serves(uint32_t offered, uint32_t declared) {
    switch (declared) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
        return offered == declared || offered == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
               offered == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
        return offered == declared || offered == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        return offered == declared || offered == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return false; // It must fit the subpass too, which reflection does not tell.
    default:
        return offered == declared;
    }
}

Bytes reflected_layout(std::span<const ReflectedStage> shaders, const DeviceProfile& device, bool alone) {
    const PipelineTraits* kind = find_pipeline_kind(shaders.front().info.stage);
    if (kind == nullptr) {
        throw NeedsPipeline{"only a graphics or compute stage gets a layout from Preheat"};
    }
    // Task and mesh stages are named only in a pipeline that has one, since they need an extension.
    constexpr VkShaderStageFlags mesh_stages = VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    VkPushConstantRange range{kind->stages & ~mesh_stages, 0, common_push_constant_bytes};
    for (const ReflectedStage& shader : shaders) {
        if (!shader.reflection->why_unreadable.empty()) {
            unsupported(shader.reflection->why_unreadable);
        }
        range.stageFlags |= (shader.info.stage & mesh_stages) != 0 ? mesh_stages : 0;
        if (shader.entry->push_constant_bytes > common_push_constant_bytes) {
            range.size = device.limits.push_constant_bytes;
        }
    }

    std::vector<SetBindings> sets;
    for (const ReflectedStage& shader : shaders) {
        require_room_for_resources(*shader.entry, device);
        for (const Binding& binding : shader.entry->bindings) {
            sets.resize(std::max<size_t>(sets.size(), binding.set + 1));
            add(sets[binding.set], binding,
                binding.set < device.shared_sets ? range.stageFlags : VkShaderStageFlags{shader.info.stage});
        }
    }

    const bool independent = device.libraries && kind->can_be_split;
    PlaceholderHandles placeholders;
    std::vector<VkDescriptorSetLayout> set_layouts;
    for (const SetBindings& set : sets) {
        const bool left_open = alone && independent && set.empty() && set_layouts.size() >= device.shared_sets;
        set_layouts.push_back(left_open ? VK_NULL_HANDLE : placeholders.add<VkDescriptorSetLayout>(describe_set(set)));
    }
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .flags = independent ? independent_sets : 0,
                                          .setLayoutCount = static_cast<uint32_t>(set_layouts.size()),
                                          .pSetLayouts = set_layouts.data(),
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &range};
    return PlaceholderHandles::describe(&info);
}

Bytes library_layout(ByteView layout, VkShaderStageFlags stages) {
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(layout);
    VkPipelineLayoutCreateInfo info = read.as<VkPipelineLayoutCreateInfo>();
    if ((info.flags & independent_sets) == 0) {
        return Bytes{layout};
    }
    std::vector<VkDescriptorSetLayout> sets(info.pSetLayouts, info.pSetLayouts + info.setLayoutCount);
    for (VkDescriptorSetLayout& set : sets) {
        if (set != VK_NULL_HANDLE && is_for_others_only(PlaceholderHandles::name_of(set), stages)) {
            set = VK_NULL_HANDLE;
        }
    }
    while (!sets.empty() && sets.back() == VK_NULL_HANDLE) {
        sets.pop_back();
    }
    info.setLayoutCount = static_cast<uint32_t>(sets.size());
    info.pSetLayouts = sets.data();
    return PlaceholderHandles::describe(&info);
}

} // namespace preheat::vulkan
