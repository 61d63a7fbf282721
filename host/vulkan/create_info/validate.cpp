#include "host/vulkan/create_info/validate.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/object_tracker.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

constexpr VkStructureType ray_tracing = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;

void require_array(const void* first, uint32_t count, const char* what) {
    if (first == nullptr && count != 0) {
        fail("its description counts {} {}, and has none", count, what);
    }
}

void require_contents(const CreateInfo& read) {
    const auto lacks_code = [](const VkPipelineShaderStageCreateInfo& stage) { return stage.module == VK_NULL_HANDLE; };
    if (find_pipeline_kind(read.type()) != nullptr && std::ranges::any_of(stages_of(read), lacks_code)) {
        fail("its description has a stage without code");
    }
    if (read.type() == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        const auto& info = read.as<VkGraphicsPipelineCreateInfo>();
        require_array(info.pStages, info.stageCount, "stages");
        if (info.pDynamicState != nullptr) {
            require_array(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount, "dynamic states");
        }
    } else if (read.type() == VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO) {
        const auto& info = read.as<VkPipelineLayoutCreateInfo>();
        require_array(info.pSetLayouts, info.setLayoutCount, "set layouts");
    } else if (read.type() == VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO) {
        const auto& info = read.as<VkDescriptorSetLayoutCreateInfo>();
        require_array(info.pBindings, info.bindingCount, "bindings");
    }
}

// Returns how many stages the pipeline has with those of its libraries. A driver uses a group's indices unchecked.
uint64_t require_ray_tracing(const VkRayTracingPipelineCreateInfoKHR& info, uint64_t linked_stages) {
    require_array(info.pStages, info.stageCount, "stages");
    require_array(info.pGroups, info.groupCount, "shader groups");
    if (info.pLibraryInfo != nullptr) {
        require_array(info.pLibraryInfo->pLibraries, info.pLibraryInfo->libraryCount, "libraries");
    }
    if (info.pDynamicState != nullptr) {
        require_array(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount, "dynamic states");
    }
    if (std::ranges::any_of(libraries_of(info), [](VkPipeline library) { return library == VK_NULL_HANDLE; })) {
        fail("its description links a null library");
    }
    for (const VkPipelineShaderStageCreateInfo& stage : stages_of(info)) {
        if (find_pipeline_kind(stage.stage) != find_pipeline_kind(info.sType)) {
            fail("its description has a stage that is not for ray tracing");
        }
    }
    const uint64_t stages = info.stageCount + linked_stages;
    for (const VkRayTracingShaderGroupCreateInfoKHR& group : span_of(info.pGroups, info.groupCount)) {
        const auto is_absent = [&](uint32_t stage) { return stage != VK_SHADER_UNUSED_KHR && stage >= stages; };
        const std::array of_hit{group.closestHitShader, group.anyHitShader, group.intersectionShader};
        if (group.type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR ? group.generalShader >= stages
                                                                       : std::ranges::any_of(of_hit, is_absent)) {
            fail("its description has a shader group with a stage that the pipeline lacks");
        }
    }
    return stages;
}

// Returns the number of stages of a ray tracing pipeline, and 0 for any other object. `owner` is the sType of the
// description that names this one, if there is one.
uint64_t require_object(VkObjectType type, ByteView description, std::optional<VkStructureType> owner, int depth) try {
    if (depth > (type == VK_OBJECT_TYPE_PIPELINE ? max_library_depth : max_object_depth)) {
        fail("its libraries nest more than {} deep, or its objects more than {}", max_library_depth, max_object_depth);
    }
    const VkStructureType own = type_of_description(description);
    uint64_t linked_stages = 0;
    const CreateInfo read{description, [&](VkObjectType inner, ByteView name) {
                              if (inner == VK_OBJECT_TYPE_SHADER_MODULE) {
                                  unpack<Hash>(name);
                              } else {
                                  linked_stages += require_object(inner, name, own, depth + 1);
                              }
                              return 1;
                          }};
    const bool is_foreign_library =
        type == VK_OBJECT_TYPE_PIPELINE && owner && (*owner == ray_tracing) != (own == ray_tracing);
    if (object_type_of(&read.as<char>()) != type || is_foreign_library) {
        fail("its description has one kind of object in the place of another");
    }
    require_contents(read);
    return own == ray_tracing ? require_ray_tracing(read.as<VkRayTracingPipelineCreateInfoKHR>(), linked_stages) : 0;
} catch (const Indescribable&) {
    // It may come from a build with newer Vulkan headers. This build refuses it wherever it is read, so any index into
    // its stages may pass.
    return type == VK_OBJECT_TYPE_PIPELINE ? UINT32_MAX : 0;
}

} // namespace

void require_well_formed(ByteView description) {
    if (description.size() > max_description_bytes) {
        fail("its description has more than {} MiB", max_description_bytes >> 20);
    }
    require_object(VK_OBJECT_TYPE_PIPELINE, description, std::nullopt, 0);
}

} // namespace preheat::vulkan
