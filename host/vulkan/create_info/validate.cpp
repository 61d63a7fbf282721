#include "host/vulkan/create_info/validate.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/object_tracker.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// The deepest library may still name a layout, a set layout, a sampler and its conversion.
constexpr int max_object_depth = max_library_depth + 4;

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

void require_object(VkObjectType type, ByteView description, int depth) try {
    if (depth > (type == VK_OBJECT_TYPE_PIPELINE ? max_library_depth : max_object_depth)) {
        fail("its libraries nest more than {} deep, or its objects more than {}", max_library_depth, max_object_depth);
    }
    const CreateInfo read{description, [&](VkObjectType inner, ByteView name) {
                              if (inner == VK_OBJECT_TYPE_SHADER_MODULE) {
                                  unpack<Hash>(name);
                              } else {
                                  require_object(inner, name, depth + 1);
                              }
                              return 1;
                          }};
    if (object_type_of(&read.as<char>()) != type) {
        fail("its description has one kind of object in the place of another");
    }
    require_contents(read);
} catch (const Indescribable&) {
    // It may come from a build with newer Vulkan headers. This build refuses it wherever it is read.
}

} // namespace

void require_well_formed(ByteView description) {
    if (description.size() > max_description_bytes) {
        fail("its description has more than {} MiB", max_description_bytes >> 20);
    }
    require_object(VK_OBJECT_TYPE_PIPELINE, description, 0);
}

} // namespace preheat::vulkan
