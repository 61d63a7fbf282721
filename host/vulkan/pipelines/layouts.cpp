#include "host/vulkan/pipelines/layouts.hpp"

#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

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
            throw NeedsPipeline{format("set {}, binding {} is declared as two kinds of resource. {}", declared.set,
                                       declared.binding, colliding_bindings_advice)};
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

// Task and mesh stages are named only in a pipeline that has one, since they need an extension.
VkShaderStageFlags stages_beside(VkShaderStageFlagBits stage) {
    constexpr VkShaderStageFlags mesh_stages = VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    const PipelineTraits* kind = find_pipeline_kind(stage);
    if (kind == nullptr || kind->kind == PipelineKind::ray_tracing) {
        throw NeedsPipeline{"only a graphics or compute stage gets a layout from Preheat"};
    }
    return (stage & mesh_stages) != 0 ? kind->stages : kind->stages & ~mesh_stages;
}

// What the stages of one pipeline declare.
struct Declared {
    VkShaderStageFlags stages = 0;
    uint32_t push_constant_bytes = 0;
    std::vector<SetBindings> sets;
};

Declared declared_by(std::span<const ReflectedStage> shaders, const DeviceProfile& device, uint32_t shared_sets) {
    Declared declared;
    for (const ReflectedStage& shader : shaders) {
        declared.stages |= stages_beside(shader.info.stage);
        if (!shader.reflection->why_unreadable.empty()) {
            unsupported(shader.reflection->why_unreadable);
        }
        declared.push_constant_bytes = std::max(declared.push_constant_bytes, shader.entry->push_constant_bytes);
    }
    for (const ReflectedStage& shader : shaders) {
        require_room_for_resources(*shader.entry, device);
        for (const Binding& binding : shader.entry->bindings) {
            declared.sets.resize(std::max<size_t>(declared.sets.size(), binding.set + 1));
            add(declared.sets[binding.set], binding,
                binding.set < shared_sets ? declared.stages : VkShaderStageFlags{shader.info.stage});
        }
    }
    return declared;
}

Bytes describe_layout(VkPipelineLayoutCreateFlags flags, std::span<const VkDescriptorSetLayout> sets,
                      const VkPushConstantRange& range) {
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .flags = flags,
                                          .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                          .pSetLayouts = sets.data(),
                                          .pushConstantRangeCount = range.size != 0 ? 1U : 0U,
                                          .pPushConstantRanges = &range};
    return PlaceholderHandles::describe(&info);
}

// A game's struct is often padded to a whole vector, and its shader's block is not.
VkPushConstantRange generic_range(VkShaderStageFlags stages, uint32_t end) {
    return {stages, 0, (end + 15) / 16 * 16};
}

Bytes generic_set(ByteView set_layout, VkShaderStageFlags stages) {
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(set_layout);
    const auto& info = read.as<VkDescriptorSetLayoutCreateInfo>();
    if (info.flags != 0 || info.pNext != nullptr) {
        return Bytes{set_layout};
    }
    SetBindings set;
    for (VkDescriptorSetLayoutBinding binding : span_of(info.pBindings, info.bindingCount)) {
        binding.stageFlags =
            binding.descriptorType != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? stages : binding.stageFlags;
        set[binding.binding] = binding;
    }
    return describe_set(set);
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
    const Declared declared = declared_by(shaders, device, device.shared_sets);
    const bool independent = device.libraries && find_pipeline_kind(shaders.front().info.stage)->can_be_split;
    PlaceholderHandles placeholders;
    std::vector<VkDescriptorSetLayout> set_layouts;
    for (const SetBindings& set : declared.sets) {
        const bool left_open = alone && independent && set.empty() && set_layouts.size() >= device.shared_sets;
        set_layouts.push_back(left_open ? VK_NULL_HANDLE : placeholders.add<VkDescriptorSetLayout>(describe_set(set)));
    }
    const bool is_large = declared.push_constant_bytes > common_push_constant_bytes;
    return describe_layout(
        independent ? independent_sets : 0, set_layouts,
        {declared.stages, 0, is_large ? device.limits.push_constant_bytes : common_push_constant_bytes});
}

Bytes guessed_layout(std::span<const ReflectedStage> shaders, const DeviceProfile& device) {
    const Declared declared = declared_by(shaders, device, UINT32_MAX);
    PlaceholderHandles placeholders;
    std::vector<VkDescriptorSetLayout> set_layouts(declared.sets.size());
    std::ranges::transform(declared.sets, set_layouts.begin(), [&](const SetBindings& set) {
        return placeholders.add<VkDescriptorSetLayout>(describe_set(set));
    });
    VkPushConstantRange range = generic_range(declared.stages, declared.push_constant_bytes);
    range.size = std::min(range.size, device.limits.push_constant_bytes);
    return describe_layout(0, set_layouts, range);
}

Bytes generic_layout(ByteView layout, VkShaderStageFlagBits stage) {
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(layout);
    const auto& info = read.as<VkPipelineLayoutCreateInfo>();
    const auto given = span_of(info.pSetLayouts, info.setLayoutCount);
    if (info.flags != 0 || info.pNext != nullptr || std::ranges::count(given, VkDescriptorSetLayout{}) != 0) {
        return Bytes{layout};
    }
    const VkShaderStageFlags stages = stages_beside(stage);
    std::vector<VkDescriptorSetLayout> sets(given.size());
    std::ranges::transform(given, sets.begin(), [&](VkDescriptorSetLayout set) {
        return placeholders.add<VkDescriptorSetLayout>(generic_set(PlaceholderHandles::name_of(set), stages));
    });
    uint32_t end = 0;
    for (const VkPushConstantRange& range : span_of(info.pPushConstantRanges, info.pushConstantRangeCount)) {
        end = std::max(end, range.offset + range.size);
    }
    return describe_layout(0, sets, generic_range(stages, end));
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
