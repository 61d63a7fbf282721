#include "host/vulkan/split.hpp"

#include "host/base/packing.hpp"
#include "host/vulkan/libraries.hpp"
#include "host/vulkan/used_state.hpp"

namespace preheat::vulkan {

bool can_stand_for(ByteView description) {
    bool can = true;
    const CreateInfo info{description, [&](VkObjectType type, ByteView name) {
                              can = can && type != VK_OBJECT_TYPE_SAMPLER && type != VK_OBJECT_TYPE_PIPELINE &&
                                    (type == VK_OBJECT_TYPE_SHADER_MODULE || can_stand_for(name));
                              return 0;
                          }};
    if (info.type() != VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        return can;
    }
    const auto& graphics = info.as<VkGraphicsPipelineCreateInfo>();
    return can && (flags_of(graphics.pNext, graphics.flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0;
}

std::optional<Plan> split_recorded(ByteView description) {
    StandIns stand_ins;
    const CreateInfo read = stand_ins.read(description);
    if (read.type() != VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        return std::nullopt;
    }
    const auto& whole = read.as<VkGraphicsPipelineCreateInfo>();
    if (whole.layout == VK_NULL_HANDLE || !can_split(whole) || !can_stand_for(description)) {
        return std::nullopt;
    }
    std::vector<Shader> shaders;
    for (const VkPipelineShaderStageCreateInfo& stage : span_of(whole.pStages, whole.stageCount)) {
        shaders.push_back({stage, unpack<Hash>(StandIns::name_of(stage.module)), nullptr, nullptr});
    }
    const Bytes& layout = StandIns::name_of(whole.layout);
    return Plan{layout, library_parts(whole, shaders, layout, StaticState::kept)};
}

} // namespace preheat::vulkan
