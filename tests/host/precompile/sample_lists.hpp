// Entries for the lists of tests, fuzz targets and benchmarks.
#pragma once
#include "host/core/base/packing.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/device_configuration.hpp"

namespace preheat::test {

inline Bytes sample_code(uint32_t number) {
    return format("code{:08}", number);
}

inline precompile::ListEntry module_entry(uint32_t number) {
    return {precompile::EntryKind::module, hash_bytes(sample_code(number)),
            spirv_codec::encode_alone(sample_code(number))};
}

// A graphics pipeline whose fragment stage has sample_code(number). Eight in a row share their vertex stage.
inline precompile::ListEntry pipeline_entry(uint32_t number, precompile::EntryUsage usage = {}) {
    vulkan::PlaceholderHandles handles;
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (uint32_t binding = 0; binding != 8 + number % 16; ++binding) {
        bindings.push_back({binding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                              static_cast<uint32_t>(bindings.size()), bindings.data()};
    auto* const set_handle = handles.add<VkDescriptorSetLayout>(vulkan::PlaceholderHandles::describe(&set));
    const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_handle};
    const auto stage = [&](VkShaderStageFlagBits kind, uint32_t code) {
        return VkPipelineShaderStageCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = kind,
                                               .module =
                                                   handles.add<VkShaderModule>(hash_bytes(sample_code(code)).view()),
                                               .pName = "main"};
    };
    const std::array stages{stage(VK_SHADER_STAGE_VERTEX_BIT, 10'000'000 + number / 8),
                            stage(VK_SHADER_STAGE_FRAGMENT_BIT, number)};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .cullMode = number % 3, .lineWidth = 1};
    const VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = stages.size(),
        .pStages = stages.data(),
        .pRasterizationState = &raster,
        .layout = handles.add<VkPipelineLayout>(vulkan::PlaceholderHandles::describe(&layout)),
        .basePipelineIndex = vulkan::recorded_mark};
    Bytes description = vulkan::PlaceholderHandles::describe(&info);
    const Hash hash = hash_bytes(description);
    return {precompile::EntryKind::pipeline, hash, std::move(description), std::move(usage)};
}

inline vulkan::DeviceConfiguration sample_configuration(uint32_t vendor, uint32_t device) {
    return {.choice = {.application = "tanks",
                       .engine = "an engine",
                       .vendor_id = vendor,
                       .device_id = device,
                       .enabled = {"VK_KHR_swapchain", "robustBufferAccess"},
                       .unmodified = true},
            .executable = "tanks"};
}

inline precompile::ListEntry configuration_entry(const vulkan::DeviceConfiguration& configuration,
                                                 precompile::EntryUsage usage = {}) {
    return {precompile::EntryKind::configuration, hash_of(configuration), pack(configuration), std::move(usage)};
}

// What one player exports who has used these pipelines in this order.
inline precompile::List players_list(const std::vector<uint32_t>& pipelines, const precompile::ListOrigin& origin,
                                     const vulkan::DeviceConfiguration& device = sample_configuration(1, 1)) {
    precompile::List list;
    for (const uint32_t number : pipelines) {
        const auto place = static_cast<uint32_t>(list.entries.size());
        list.entries.push_back(pipeline_entry(number, {1, place, origin, {}, {hash_of(device)}}));
    }
    list.entries.push_back(configuration_entry(device, {1, 0, origin}));
    return list;
}

} // namespace preheat::test
