#include "host/vulkan/create_info/object_tracker.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/layouts.hpp"
#include "host/vulkan/pipelines/library_split.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/replay.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

using registry::Field;
using registry::Schema;

// An unknown value that no extension could define is in a field that nothing reads.
using registry::first_extension_value;
constexpr uint64_t last_extension_value = first_extension_value + 1'000'000;

// Checks a description, and those within it, against what a device supports.
class StateChecker {
public:
    StateChecker(const DeviceProfile& device, const LookAtObject& look_at, int depth)
        : m_device(device), m_limits(device.limits), m_look_at(look_at), m_depth(depth) {}

    void object(VkObjectType type, ByteView description) {
        const CreateInfo info{description, [&](VkObjectType inner, ByteView name) {
                                  if (inner == VK_OBJECT_TYPE_PIPELINE && m_depth == max_library_depth) {
                                      fail("its libraries nest more than {} deep", max_library_depth);
                                  }
                                  if (inner == VK_OBJECT_TYPE_PIPELINE) {
                                      StateChecker{m_device, m_look_at, m_depth + 1}.object(inner, name);
                                  } else if (inner != VK_OBJECT_TYPE_SHADER_MODULE) {
                                      const auto look = [&] {
                                          StateChecker{m_device, m_look_at, m_depth}.object(inner, name);
                                      };
                                      if (m_look_at) {
                                          m_look_at(inner, name, std::ref(look));
                                      } else {
                                          look();
                                      }
                                  }
                                  return 1;
                              }};
        if (object_type_of(&info.as<char>()) != type) {
            fail("its description has one kind of object in the place of another");
        }
        if (info.type() == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
            m_graphics = info.as<VkGraphicsPipelineCreateInfo>();
        }
        fields(*registry::find_schema(info.type()), &info.as<char>());
    }

private:
    void need(bool used, std::string_view any_of, std::string_view what) const {
        if (used && !any_of.empty()) {
            require_feature(m_device, any_of, what);
        }
    }
    // Requires a feature for state that is ignored if it is dynamic.
    void need(bool used, VkDynamicState unless, std::string_view feature) const {
        need(used && !is_dynamic(m_graphics, unless), feature, "its state");
    }

    void need_format(uint32_t which, VkFormatFeatureFlags any_use, std::string_view as) const {
        const auto uses = m_device.formats.find(which);
        if (which != VK_FORMAT_UNDEFINED && (uses == m_device.formats.end() || (uses->second & any_use) == 0)) {
            unsupported(format("needs VkFormat {} as {}, which the device does not offer", which, as));
        }
    }

    void value(const registry::Enum& kind, uint64_t number) const {
        if (const registry::Enumerant* known = kind.find(number)) {
            need(true, known->sources, known->name);
            need(true, known->feature, known->name);
        } else if (kind.is_mask || (number >= first_extension_value && number <= last_extension_value)) {
            unsupported(format("{} {} is not one that this build knows", kind.name, number));
        }
    }

    void number(const Field& field, const char* place) const {
        uint64_t bits = 0;
        std::memcpy(&bits, place, field.size);
        // A mask may have a name as a whole, such as VK_SPIRV_RESOURCE_TYPE_ALL_EXT, with bits that have none.
        if (!field.values->is_mask || (bits != 0 && field.values->find(bits) != nullptr)) {
            return value(*field.values, bits);
        }
        for (; bits != 0; bits &= bits - 1) {
            value(*field.values, bits & -bits);
        }
    }

    void fields(const Schema& schema, const char* owner) const {
        need(true, schema.sources, schema.name);
        for (const Field& field : schema.fields) {
            if (!field.is_in_use(owner)) {
                continue;
            }
            const char* place = owner + field.offset;
            if (field.kind == Field::chain || field.length != nullptr) {
                std::memcpy(&place, owner + field.offset, sizeof place);
            }
            if (field.kind == Field::chain && place != nullptr) {
                fields(*registry::find_schema(reinterpret_cast<const VkBaseInStructure*>(place)->sType), place);
            }
            if (place == nullptr || (field.kind != Field::structure && field.values == nullptr)) {
                continue;
            }
            for (uint64_t left = field.length != nullptr ? field.length(owner) : field.count; left != 0; --left) {
                if (field.kind == Field::structure) {
                    fields(*field.schema, place);
                } else {
                    number(field, place);
                }
                place += field.size;
            }
        }
        rules(schema.type, owner);
    }

// Applies the rules of one struct that vk.xml does not have. Depth clipping and a range for depth clamping need only
// their extensions, and Dolphin leaves the feature of the second off.
#define RULES(TYPE, Struct)                                                                                            \
    case VK_STRUCTURE_TYPE_##TYPE:                                                                                     \
        return rules(*static_cast<const Struct*>(info))

    void rules(VkStructureType type, const void* info) const {
        switch (type) {
            RULES(RENDERING_ATTACHMENT_LOCATION_INFO, VkRenderingAttachmentLocationInfo);
            RULES(RENDERING_INPUT_ATTACHMENT_INDEX_INFO, VkRenderingInputAttachmentIndexInfo);
            RULES(CUSTOM_RESOLVE_CREATE_INFO_EXT, VkCustomResolveCreateInfoEXT);
            RULES(PIPELINE_RENDERING_CREATE_INFO, VkPipelineRenderingCreateInfo);
            RULES(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, VkPipelineVertexInputStateCreateInfo);
            RULES(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO, VkPipelineVertexInputDivisorStateCreateInfo);
            RULES(PIPELINE_VIEWPORT_STATE_CREATE_INFO, VkPipelineViewportStateCreateInfo);
            RULES(PIPELINE_RASTERIZATION_STATE_CREATE_INFO, VkPipelineRasterizationStateCreateInfo);
            RULES(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO, VkPipelineRasterizationLineStateCreateInfo);
            RULES(PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT, VkPipelineRasterizationStateStreamCreateInfoEXT);
            RULES(DEPTH_BIAS_REPRESENTATION_INFO_EXT, VkDepthBiasRepresentationInfoEXT);
            RULES(PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
                  VkPipelineViewportDepthClipControlCreateInfoEXT);
            RULES(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, VkPipelineMultisampleStateCreateInfo);
            RULES(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, VkPipelineDepthStencilStateCreateInfo);
            RULES(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, VkPipelineColorBlendStateCreateInfo);
            RULES(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo);
            RULES(PIPELINE_LAYOUT_CREATE_INFO, VkPipelineLayoutCreateInfo);
            RULES(DESCRIPTOR_SET_LAYOUT_CREATE_INFO, VkDescriptorSetLayoutCreateInfo);
            RULES(SAMPLER_CREATE_INFO, VkSamplerCreateInfo);
            RULES(SAMPLER_YCBCR_CONVERSION_CREATE_INFO, VkSamplerYcbcrConversionCreateInfo);
            RULES(RENDER_PASS_CREATE_INFO, VkRenderPassCreateInfo);
            RULES(RENDER_PASS_CREATE_INFO_2, VkRenderPassCreateInfo2);
        default:
            if (find_pipeline_kind(type) != nullptr) {
                visit_pipeline(info, [&](const auto& pipeline) { pipeline_rules(pipeline); });
            }
        }
    }

    template <class Info> void pipeline_rules(const Info& info) const {
        kind_rules(info);
        if (!stages_of(info).empty() && takes_reflected_layout(info)) {
            fail("it has neither a layout nor descriptor heaps");
        }
    }

    // For a graphics or compute pipeline.
    template <class Info> void kind_rules(const Info& info) const {
        need((flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0, "graphicsPipelineLibrary",
             "VK_PIPELINE_CREATE_LIBRARY_BIT_KHR");
        need(m_graphics.sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO &&
                 m_graphics.renderPass == VK_NULL_HANDLE && needs_render_pass(m_graphics),
             "dynamicRendering", "a pipeline without a render pass");
    }

    void kind_rules(const VkRayTracingPipelineCreateInfoKHR& info) const {
        need(true, "rayTracingPipeline", "a ray tracing pipeline");
        require_at_most(info.maxPipelineRayRecursionDepth, m_limits.ray_recursion_depth, "levels of ray recursion");
        if (const auto* sizes = info.pLibraryInterface) {
            need(true, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, "a library's interface");
            require_at_most(sizes->maxPipelineRayHitAttributeSize, m_limits.ray_hit_attribute_bytes,
                            "bytes of hit attributes");
        }
    }

    void rules(const VkRenderingAttachmentLocationInfo& info) const {
        const auto places = span_of(info.pColorAttachmentLocations, info.colorAttachmentCount);
        for (size_t attachment = 0; attachment != places.size(); ++attachment) {
            need(places[attachment] != attachment, "dynamicRenderingLocalRead", "remapping attachments");
        }
    }

    void rules(const VkRenderingInputAttachmentIndexInfo& info) const {
        const auto is_input = [](uint32_t index) { return index != VK_ATTACHMENT_UNUSED; };
        need(std::ranges::any_of(span_of(info.pColorAttachmentInputIndices, info.colorAttachmentCount), is_input) ||
                 std::ranges::any_of(span_of(info.pDepthInputAttachmentIndex, 1), is_input) ||
                 std::ranges::any_of(span_of(info.pStencilInputAttachmentIndex, 1), is_input),
             "dynamicRenderingLocalRead", "an input attachment without a render pass");
    }

    void rules(const VkCustomResolveCreateInfoEXT& info) const {
        need(info.customResolve != VK_FALSE, "customResolve", "its state");
    }

    void rules(const VkPipelineRenderingCreateInfo& info) const {
        need(info.viewMask != 0, "multiview", "a view mask");
        require_at_most(info.colorAttachmentCount, m_limits.colour_targets, "colour attachments");
        for (const VkFormat colour : span_of(info.pColorAttachmentFormats, info.colorAttachmentCount)) {
            need_format(colour, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, "a colour attachment");
        }
        for (const VkFormat depth : {info.depthAttachmentFormat, info.stencilAttachmentFormat}) {
            need_format(depth, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT, "a depth or stencil attachment");
        }
    }

    void rules(const VkPipelineVertexInputStateCreateInfo& info) const {
        for (const auto& attribute : span_of(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount)) {
            require_at_most(uint64_t{attribute.location} + 1, m_limits.vertex_inputs, "input locations");
            require_at_most(uint64_t{attribute.binding} + 1, m_limits.vertex_bindings, "vertex buffers");
            need_format(attribute.format, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT, "a vertex attribute");
        }
    }

    void rules(const VkPipelineVertexInputDivisorStateCreateInfo& info) const {
        for (const auto& binding : span_of(info.pVertexBindingDivisors, info.vertexBindingDivisorCount)) {
            need(binding.divisor != 1, "vertexAttributeInstanceRateDivisor", "a divisor");
            need(binding.divisor == 0, "vertexAttributeInstanceRateZeroDivisor", "a divisor of 0");
        }
    }

    void rules(const VkPipelineViewportStateCreateInfo& info) const {
        need(info.viewportCount > 1, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, "multiViewport");
    }

    void rules(const VkPipelineRasterizationStateCreateInfo& info) const {
        need(info.depthClampEnable != VK_FALSE, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT, "depthClamp");
        need(info.polygonMode == VK_POLYGON_MODE_LINE || info.polygonMode == VK_POLYGON_MODE_POINT,
             VK_DYNAMIC_STATE_POLYGON_MODE_EXT, "fillModeNonSolid");
        need(info.lineWidth > 1, VK_DYNAMIC_STATE_LINE_WIDTH, "wideLines");
        need(info.depthBiasEnable != VK_FALSE && info.depthBiasClamp != 0, VK_DYNAMIC_STATE_DEPTH_BIAS,
             "depthBiasClamp");
    }

    void rules(const VkPipelineRasterizationLineStateCreateInfo& info) const {
        if (info.stippledLineEnable == VK_FALSE ||
            is_dynamic(m_graphics, VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT)) {
            return;
        }
        std::string_view feature = "stippledRectangularLines";
        if (info.lineRasterizationMode == VK_LINE_RASTERIZATION_MODE_BRESENHAM) {
            feature = "stippledBresenhamLines";
        } else if (info.lineRasterizationMode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH) {
            feature = "stippledSmoothLines";
        }
        need(true, VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT, feature);
    }

    void rules(const VkPipelineRasterizationStateStreamCreateInfoEXT& info) const {
        need(info.rasterizationStream != 0, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT, "geometryStreams");
    }

    void rules(const VkDepthBiasRepresentationInfoEXT& info) const {
        need(info.depthBiasRepresentation == VK_DEPTH_BIAS_REPRESENTATION_LEAST_REPRESENTABLE_VALUE_FORCE_UNORM_EXT,
             "leastRepresentableValueForceUnormRepresentation", "its depth bias");
        need(info.depthBiasRepresentation == VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT, "floatRepresentation",
             "its depth bias");
        need(info.depthBiasExact != VK_FALSE, "depthBiasExact", "its depth bias");
    }

    void rules(const VkPipelineViewportDepthClipControlCreateInfoEXT& info) const {
        need(info.negativeOneToOne != VK_FALSE, VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT,
             "depthClipControl");
    }

    void need_samples(VkSampleCountFlagBits samples) const {
        if ((samples & ~m_limits.sample_counts) != 0) {
            unsupported(format("needs {} samples, which the device does not offer", static_cast<uint32_t>(samples)));
        }
    }

    void rules(const VkPipelineMultisampleStateCreateInfo& info) const {
        need(info.sampleShadingEnable != VK_FALSE, "sampleRateShading", "its state");
        need(info.alphaToOneEnable != VK_FALSE, VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT, "alphaToOne");
        if (!is_dynamic(m_graphics, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)) {
            need_samples(info.rasterizationSamples);
        }
    }

    void rules(const VkPipelineDepthStencilStateCreateInfo& info) const {
        need(info.depthBoundsTestEnable != VK_FALSE, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, "depthBounds");
    }

    void rules(const VkPipelineColorBlendStateCreateInfo& info) const {
        need(info.logicOpEnable != VK_FALSE, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT, "logicOp");
        for (const auto& attachment : span_of(info.pAttachments, info.attachmentCount)) {
            need(std::memcmp(&attachment, info.pAttachments, sizeof attachment) != 0, "independentBlend", "its state");
        }
    }

    void rules(const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo& info) const {
        need(true, "subgroupSizeControl", "a required subgroup size");
        if (info.requiredSubgroupSize < m_limits.least_subgroup || info.requiredSubgroupSize > m_limits.most_subgroup) {
            unsupported(format("needs subgroups of {}, and the device has {} to {}", info.requiredSubgroupSize,
                               m_limits.least_subgroup, m_limits.most_subgroup));
        }
    }

    void rules(const VkPipelineLayoutCreateInfo& info) const {
        require_at_most(info.setLayoutCount, m_limits.sets, "descriptor sets");
        for (const VkPushConstantRange& range : span_of(info.pPushConstantRanges, info.pushConstantRangeCount)) {
            require_at_most(uint64_t{range.offset} + range.size, m_limits.push_constant_bytes,
                            "bytes of push constants");
        }
    }

    void rules(const VkDescriptorSetLayoutCreateInfo& info) const {
        need((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT) != 0,
             "VK_KHR_push_descriptor|pushDescriptor", "a set of push descriptors");
        // Other kinds of set have limits of their own, which are far higher.
        if ((info.flags & ~VkFlags{VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT}) != 0) {
            return;
        }
        for (VkShaderStageFlags stage = 1; stage <= VK_SHADER_STAGE_CALLABLE_BIT_KHR; stage <<= 1) {
            EntryPoint visible;
            for (const VkDescriptorSetLayoutBinding& binding : span_of(info.pBindings, info.bindingCount)) {
                if ((binding.stageFlags & stage) != 0) {
                    visible.bindings.push_back(
                        {0, binding.binding, static_cast<uint32_t>(binding.descriptorType), binding.descriptorCount});
                }
            }
            require_room_for_resources(visible, m_device);
        }
    }

    void rules(const VkSamplerCreateInfo& info) const {
        need(info.anisotropyEnable != VK_FALSE, "samplerAnisotropy", "a sampler");
    }

    void rules(const VkSamplerYcbcrConversionCreateInfo& info) const {
        need(true, "samplerYcbcrConversion", "a sampler");
        need_format(info.format,
                    VK_FORMAT_FEATURE_MIDPOINT_CHROMA_SAMPLES_BIT | VK_FORMAT_FEATURE_COSITED_CHROMA_SAMPLES_BIT,
                    "a YCbCr image");
    }

    template <class RenderPassInfo> void rules(const RenderPassInfo& info) const {
        const auto attachments = span_of(info.pAttachments, info.attachmentCount);
        const auto need_use = [&](const auto* first, uint32_t count, VkFormatFeatureFlags use, std::string_view as) {
            for (const auto& reference : span_of(first, count)) {
                if (reference.attachment < attachments.size()) {
                    need_format(attachments[reference.attachment].format, use, as);
                    need_samples(attachments[reference.attachment].samples);
                }
            }
        };
        for (const auto& subpass : span_of(info.pSubpasses, info.subpassCount)) {
            require_at_most(subpass.colorAttachmentCount, m_limits.colour_targets, "colour attachments");
            need_use(subpass.pColorAttachments, subpass.colorAttachmentCount, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
                     "a colour attachment");
            need_use(subpass.pDepthStencilAttachment, 1, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
                     "a depth or stencil attachment");
        }
    }

    const DeviceProfile& m_device;
    const Limits& m_limits;
    const LookAtObject& m_look_at;
    int m_depth;
    VkGraphicsPipelineCreateInfo m_graphics{};
};

} // namespace

void require_state_support(ByteView description, const DeviceProfile& device, const LookAtObject& look_at) {
    StateChecker{device, look_at, 0}.object(VK_OBJECT_TYPE_PIPELINE, description);
}

} // namespace preheat::vulkan
