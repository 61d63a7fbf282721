#include "host/vulkan/pipelines/plan.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/base/program.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/generic_form.hpp"
#include "host/vulkan/pipelines/layouts.hpp"
#include "host/vulkan/pipelines/library_split.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/replay.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

bool has_input_attachment(const EntryPoint& entry) {
    return std::ranges::count(entry.bindings, uint32_t{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT}, &Binding::type) != 0;
}

void require_declared_support(const ReflectedStage& shader, const DeviceProfile& device, Checks checks) {
    if (shader.info.pSpecializationInfo == nullptr) {
        return require_support(*shader.reflection, *shader.entry, device, checks);
    }
    // Reflection has these sizes only for the constants' defaults.
    EntryPoint specialised = *shader.entry;
    specialised.group_size = {};
    specialised.shared_bytes = 0;
    require_support(*shader.reflection, specialised, device, checks);
}

std::vector<ReflectedStage> shaders_of(std::span<const VkPipelineShaderStageCreateInfo> stages,
                                       const FindReflection& find_reflection, const DeviceProfile& device,
                                       Checks checks) {
    if (stages.empty() || std::ranges::any_of(stages, [](const auto& info) { return info.module == VK_NULL_HANDLE; })) {
        refuse("a pipeline needs at least one stage, and each needs its code");
    }
    std::vector<ReflectedStage> shaders;
    for (const VkPipelineShaderStageCreateInfo& info : stages) {
        const auto module = unpack<Hash>(PlaceholderHandles::name_of(info.module));
        const ShaderReflection& reflection = find_reflection(module);
        shaders.push_back({info, module, &reflection, &entry_point_of(reflection, info)});
        require_declared_support(shaders.back(), device, checks);
    }
    return shaders;
}

template <class Info>
Bytes layout_of(const Info& info, std::span<const ReflectedStage> shaders, const DeviceProfile& device) {
    if (takes_reflected_layout(info)) {
        return reflected_layout(shaders, device, false);
    }
    return info.layout != VK_NULL_HANDLE ? PlaceholderHandles::name_of(info.layout) : Bytes{};
}

template <class Info> BuildUnit whole_unit(Info info, std::span<const ReflectedStage> shaders, ByteView layout) {
    PlaceholderHandles placeholders;
    info.layout = placeholders.add<VkPipelineLayout>(layout);
    BuildUnit unit{PlaceholderHandles::describe(&info), {}};
    for (const ReflectedStage& shader : shaders) {
        unit.modules.push_back(shader.module);
    }
    return unit;
}

// With dynamic rendering, which attachment an input attachment is depends on how many colour attachments there are.
// A fragment library does not know that.
bool may_read_attachments(const ReflectedStage& shader) {
    return shader.info.stage == VK_SHADER_STAGE_FRAGMENT_BIT &&
           (!shader.reflection->why_unreadable.empty() || has_input_attachment(*shader.entry));
}

Plan plan_with(const VkGraphicsPipelineCreateInfo& info, std::span<const ReflectedStage> shaders,
               const DeviceProfile& device) {
    Plan plan{layout_of(info, shaders, device), {}};
    const bool splits = device.libraries && can_split(info) &&
                        (info.renderPass != VK_NULL_HANDLE || std::ranges::none_of(shaders, may_read_attachments));
    plan.units = splits ? split_into_libraries(info, shaders, plan.layout, StaticState::lifted)
                        : std::vector{whole_unit(info, shaders, plan.layout)};
    return plan;
}

Plan plan_with(const VkComputePipelineCreateInfo& info, std::span<const ReflectedStage> shaders,
               const DeviceProfile& device) {
    const Bytes layout = layout_of(info, shaders, device);
    return {layout, {whole_unit(info, shaders, layout)}};
}

void require_can_stand_alone(const EntryPoint& entry, const DeviceProfile& device) {
    if (entry.stage == PREHEAT_STAGE_COMPUTE) {
        return;
    }
    if (entry.stage != PREHEAT_STAGE_VERTEX && entry.stage != PREHEAT_STAGE_FRAGMENT &&
        entry.stage != PREHEAT_STAGE_MESH) {
        throw NeedsPipeline{format("a {} stage is only built with its neighbours", stage_name(entry.stage))};
    }
    if (!device.libraries) {
        throw NeedsPipeline{"without pipeline libraries, a graphics stage is only built in a whole pipeline"};
    }
    if (entry.reads_task_payload) {
        throw NeedsPipeline{"a mesh stage that reads a payload is only built with its task stage"};
    }
    if (has_input_attachment(entry)) {
        throw NeedsPipeline{"a stage that reads an input attachment is only built with its render pass"};
    }
}

ReflectedStage with_create_info(const LooseStage& stage, PlaceholderHandles& placeholders) {
    const VkPipelineShaderStageCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = stage_flag(stage.entry->stage),
                                               .module = placeholders.add<VkShaderModule>(stage.module.view()),
                                               .pName = stage.entry->name.c_str()};
    return {info, stage.module, stage.reflection, stage.entry};
}

Bytes layout_ahead(std::span<const ReflectedStage> shaders, const DeviceProfile& device) {
    return device.conventions.own_layouts ? guessed_layout(shaders, device)
                                          : reflected_layout(shaders, device, shaders.size() == 1);
}

// `last` is the last stage that is known. One that passes nothing on probably draws only depth.
std::optional<uint32_t> colour_attachments_ahead(const EntryPoint& last, const DeviceProfile& device) {
    const uint32_t most = last.stage == PREHEAT_STAGE_FRAGMENT ? device.limits.colour_targets : 1;
    return device.conventions.render_passes ? std::optional{std::min(last.output_locations, most)} : std::nullopt;
}

} // namespace

Plan plan_pipeline(ByteView description, const FindReflection& find_reflection, const DeviceProfile& device,
                   Checks checks) {
    if (is_recorded(description)) {
        refuse("a recorded pipeline is replayed as it stands, and not planned");
    }
    PlaceholderHandles placeholders;
    return visit_declared_pipeline(placeholders.read(description), [&](const auto& info) {
        return plan_with(info, shaders_of(stages_of(info), find_reflection, device, checks), device);
    });
}

BuildUnit plan_alone(const Hash& module, const ShaderReflection& reflection, const EntryPoint& entry,
                     const DeviceProfile& device) {
    require_support(reflection, entry, device);
    require_can_stand_alone(entry, device);

    PlaceholderHandles placeholders;
    const std::array shaders{with_create_info({module, &reflection, &entry}, placeholders)};
    const Bytes layout = layout_ahead(shaders, device);
    if (entry.stage == PREHEAT_STAGE_COMPUTE) {
        return whole_unit(VkComputePipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                      .stage = shaders.front().info},
                          shaders, layout);
    }
    return generic_library(shaders.front(), layout, colour_attachments_ahead(entry, device));
}

std::array<BuildUnit, 2> plan_pair(const LooseStage& vertex, const LooseStage& fragment,
                                   std::span<const LooseStage> sharers, const DeviceProfile& device) {
    PlaceholderHandles placeholders;
    std::vector<ReflectedStage> shaders;
    for (const LooseStage& stage : {vertex, fragment}) {
        require_support(*stage.reflection, *stage.entry, device);
        require_can_stand_alone(*stage.entry, device);
        shaders.push_back(with_create_info(stage, placeholders));
    }
    for (const LooseStage& stage : sharers) {
        shaders.push_back(with_create_info(stage, placeholders));
    }
    const Bytes layout = layout_ahead(shaders, device);
    const std::optional<uint32_t> colours = colour_attachments_ahead(*fragment.entry, device);
    return {generic_library(shaders[0], layout, colours), generic_library(shaders[1], layout, colours)};
}

bool is_always_built_whole(ByteView description) {
    const auto type = static_cast<VkStructureType>(Unpacker{description}.number() & VK_STRUCTURE_TYPE_MAX_ENUM);
    return !pipeline_kind_of(type).can_be_split;
}

std::vector<Hash> modules_of(ByteView description) {
    std::vector<Hash> modules;
    for (std::vector<ByteView> pipelines{description}; !pipelines.empty();) {
        const ByteView next = pipelines.back();
        pipelines.pop_back();
        const CreateInfo read{next, [&](VkObjectType type, ByteView name) {
                                  if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
                                      modules.push_back(unpack<Hash>(name));
                                  } else if (type == VK_OBJECT_TYPE_PIPELINE) {
                                      pipelines.push_back(name);
                                  }
                                  return 0;
                              }};
    }
    return modules;
}

std::vector<Hash> modules_if_readable(ByteView description) try {
    return modules_of(description);
} catch (const Error&) {
    return {};
}

} // namespace preheat::vulkan
