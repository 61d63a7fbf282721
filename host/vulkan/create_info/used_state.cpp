#include "host/vulkan/create_info/used_state.hpp"

#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/pipelines/library_split.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

constexpr VkPipelineCreateFlags hints = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                                        VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                                        VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;

// No device has nearly so many.
constexpr uint32_t max_colour_targets = 256;

template <class Struct> Struct& as(VkBaseInStructure& copy) {
    return reinterpret_cast<Struct&>(copy);
}

template <class... Value> void keep_if(bool used, Value&... values) {
    if (!used) {
        ((values = {}), ...);
    }
}

template <class Info> void drop_hints(Info& info) {
    info.flags = flags_2_of(info) != nullptr ? 0 : info.flags & ~hints;
    info.basePipelineHandle = VK_NULL_HANDLE;
}

SubpassAttachments attachments_without_pass(const void* chain) {
    const auto* info =
        find_chained<VkPipelineRenderingCreateInfo>(chain, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (info == nullptr) {
        return {};
    }
    const auto used = [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; };
    return {info->colorAttachmentCount,
            std::ranges::any_of(span_of(info->pColorAttachmentFormats, info->colorAttachmentCount), used),
            used(info->depthAttachmentFormat) || used(info->stencilAttachmentFormat)};
}

bool has_constant_factor(const VkPipelineColorBlendAttachmentState& target) {
    return std::ranges::any_of(std::array{target.srcColorBlendFactor, target.dstColorBlendFactor,
                                          target.srcAlphaBlendFactor, target.dstAlphaBlendFactor},
                               [](VkBlendFactor factor) {
                                   return factor >= VK_BLEND_FACTOR_CONSTANT_COLOR &&
                                          factor <= VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA;
                               });
}

// A dynamic state that this build does not know may make any pointer garbage.
void require_known(const VkPipelineDynamicStateCreateInfo& dynamic) {
    for (const VkDynamicState state : span_of(dynamic.pDynamicStates, dynamic.dynamicStateCount)) {
        if (registry::dynamic_states.find(state) == nullptr) {
            const auto number = static_cast<uint32_t>(state);
            throw Indescribable{{Unrecorded::Cause::unknown_state, number,
                                 format("this build of Preheat does not know the dynamic state {}", number)}};
        }
    }
}

} // namespace

std::span<const VkPipeline> libraries_of(const VkGraphicsPipelineCreateInfo& info) {
    const auto* linked =
        find_chained<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return linked != nullptr ? span_of(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>{};
}

std::span<const VkPipeline> libraries_of(const VkRayTracingPipelineCreateInfoKHR& info) {
    const VkPipelineLibraryCreateInfoKHR* linked = info.pLibraryInfo;
    return linked != nullptr ? span_of(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>{};
}

bool has_replayable_group_handles(const VkRayTracingPipelineCreateInfoKHR& info) {
    return (flags_of(info) & VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR) != 0;
}

VkGraphicsPipelineLibraryFlagsEXT subsets_of(const VkGraphicsPipelineCreateInfo& info) {
    if (const auto* own = find_chained<VkGraphicsPipelineLibraryCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
        return own->flags;
    }
    const bool is_library = (flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
    return is_library || !libraries_of(info).empty()
               ? 0
               : vertex_input | pre_raster_shaders | fragment_shader | fragment_output;
}

bool compiles(const VkGraphicsPipelineCreateInfo& info) {
    return info.stageCount != 0 || (flags_of(info) & VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT) != 0;
}

bool needs_layout(const VkGraphicsPipelineCreateInfo& info) {
    return (subsets_of(info) & (pre_raster_shaders | fragment_shader)) != 0 || !libraries_of(info).empty();
}

bool needs_render_pass(const VkGraphicsPipelineCreateInfo& info) {
    return (subsets_of(info) & ~vertex_input) != 0;
}

VkSamplerCreateInfo without_ignored_numbers(VkSamplerCreateInfo sampler) {
    const std::array modes{sampler.addressModeU, sampler.addressModeV, sampler.addressModeW};
    keep_if(sampler.anisotropyEnable != VK_FALSE, sampler.maxAnisotropy);
    keep_if(sampler.compareEnable != VK_FALSE, sampler.compareOp);
    keep_if(std::ranges::count(modes, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER) != 0, sampler.borderColor);
    return sampler;
}

bool WithoutHints::keeps(const VkBaseInStructure& chained) const {
    // DXVK and vkd3d-proton chain the 64-bit flags only while one is set, and that may be a hint.
    if (chained.sType == VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO) {
        return (reinterpret_cast<const VkPipelineCreateFlags2CreateInfo&>(chained).flags & ~VkFlags64{hints}) != 0;
    }
    return chained.sType != VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO &&
           chained.sType != VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT;
}

void WithoutHints::edit(VkBaseInStructure& copy) const {
    if (copy.sType == VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO) {
        as<VkPipelineCreateFlags2CreateInfo>(copy).flags &= ~VkFlags64{hints};
    } else if (find_pipeline_kind(copy.sType) != nullptr) {
        visit_pipeline(&copy, [&]<class Info>(const Info&) { drop_hints(as<Info>(copy)); });
    }
}

UsedState::UsedState(const VkGraphicsPipelineCreateInfo& info, std::optional<PreRaster> linked,
                     const FindAttachments& find)
    : m_info(info), m_pre_raster(linked) {
    if (info.pDynamicState != nullptr) {
        require_known(*info.pDynamicState);
    }
    const auto has = [&](VkShaderStageFlagBits stage) {
        return std::ranges::count(span_of(info.pStages, info.stageCount), stage,
                                  &VkPipelineShaderStageCreateInfo::stage) != 0;
    };
    const VkFlags subsets = subsets_of(info);
    m_has_pre_raster = (subsets & pre_raster_shaders) != 0;
    if (m_has_pre_raster) {
        m_tessellates = has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
        m_pre_raster = {has(VK_SHADER_STAGE_VERTEX_BIT),
                        info.pRasterizationState == nullptr ||
                            info.pRasterizationState->rasterizerDiscardEnable == VK_FALSE ||
                            dynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)};
    }
    const PreRaster before = m_pre_raster.value_or(PreRaster{true, true});
    m_has_vertex_input = (subsets & vertex_input) != 0 && before.has_vertex_stage;
    m_has_fragment = (subsets & fragment_shader) != 0 && before.rasterises;
    m_has_output = (subsets & fragment_output) != 0 && before.rasterises;
    m_has_pass = info.renderPass != VK_NULL_HANDLE;

    if (m_has_pass && needs_render_pass(info)) {
        m_attachments = find(info.renderPass, info.subpass);
    } else {
        // The formats belong to the output state. Without them, any pipeline may come to have depth.
        m_attachments = m_has_output ? attachments_without_pass(info.pNext) : SubpassAttachments{.depth = true};
    }
    if (m_attachments.colour_count > max_colour_targets) {
        refuse("a pipeline has more than {} colour attachments", max_colour_targets);
    }
    m_no_blending.resize(m_attachments.colour_count);
    m_unused_blend.attachmentCount = m_attachments.colour_count;
    m_unused_blend.pAttachments = m_no_blending.data();
}

bool UsedState::dynamic(VkDynamicState state) const {
    return is_dynamic(m_info, state);
}

bool UsedState::reads(VkBool32 enable, VkDynamicState of_enable, VkDynamicState of_values) const {
    return (enable != VK_FALSE || dynamic(of_enable)) && !dynamic(of_values);
}

bool UsedState::keeps(const VkBaseInStructure& chained) const {
    switch (chained.sType) {
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO:
        return !m_has_pass;
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT:
        return m_has_pre_raster;
    case VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR:
    case VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV:
        return m_has_pre_raster || m_has_fragment;
    case VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR:
        return !libraries_of(m_info).empty();
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO:
        return !m_has_pass && m_has_fragment;
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO:
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD:
        return !m_has_pass && m_has_output;
    default:
        return WithoutHints::keeps(chained);
    }
}

void UsedState::edit_pipeline(VkGraphicsPipelineCreateInfo& info) const {
    keep_if(m_has_vertex_input && !dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT), info.pVertexInputState);
    keep_if(m_has_vertex_input, info.pInputAssemblyState);
    keep_if(m_tessellates, info.pTessellationState);
    keep_if(m_has_pre_raster && m_pre_raster->rasterises, info.pViewportState);
    keep_if(m_has_pre_raster, info.pRasterizationState);
    keep_if(m_has_fragment || m_has_output, info.pMultisampleState);
    keep_if(m_has_fragment && m_attachments.depth, info.pDepthStencilState);
    keep_if(m_has_output && m_attachments.colour, info.pColorBlendState);
    // Early versions of Vulkan ask for one even if no format is defined, and later ones let it be garbage.
    if (m_has_output && !m_has_pass && !m_attachments.colour && m_attachments.colour_count != 0) {
        info.pColorBlendState = &m_unused_blend;
    }
    keep_if(m_has_pass, info.subpass);
}

void UsedState::edit(VkBaseInStructure& copy) const {
    WithoutHints::edit(copy);
    switch (copy.sType) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return edit_pipeline(as<VkGraphicsPipelineCreateInfo>(copy));
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO:
        if (auto& rendering = as<VkPipelineRenderingCreateInfo>(copy); !m_has_output) {
            rendering = {rendering.sType, rendering.pNext, rendering.viewMask};
        }
        return;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO: {
        auto& viewport = as<VkPipelineViewportStateCreateInfo>(copy);
        keep_if(!dynamic(VK_DYNAMIC_STATE_VIEWPORT) && !dynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT),
                viewport.pViewports);
        return keep_if(!dynamic(VK_DYNAMIC_STATE_SCISSOR) && !dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT),
                       viewport.pScissors);
    }
    case VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO:
        return keep_if(!dynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT),
                       as<VkPipelineMultisampleStateCreateInfo>(copy).pSampleMask);
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO: {
        auto& raster = as<VkPipelineRasterizationStateCreateInfo>(copy);
        raster.lineWidth = dynamic(VK_DYNAMIC_STATE_LINE_WIDTH) ? 1 : raster.lineWidth;
        return keep_if(reads(raster.depthBiasEnable, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, VK_DYNAMIC_STATE_DEPTH_BIAS),
                       raster.depthBiasConstantFactor, raster.depthBiasClamp, raster.depthBiasSlopeFactor);
    }
    case VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO:
        return edit_depth(as<VkPipelineDepthStencilStateCreateInfo>(copy));
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO:
        return edit_blend(as<VkPipelineColorBlendStateCreateInfo>(copy));
    default:
        return edit_extension(copy);
    }
}

void UsedState::edit_depth(VkPipelineDepthStencilStateCreateInfo& depth) const {
    keep_if(
        reads(depth.depthBoundsTestEnable, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_BOUNDS),
        depth.minDepthBounds, depth.maxDepthBounds);
    const auto uses = [&](VkDynamicState numbers) {
        return reads(depth.stencilTestEnable, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, numbers);
    };
    keep_if(uses(VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK), depth.front.compareMask, depth.back.compareMask);
    keep_if(uses(VK_DYNAMIC_STATE_STENCIL_WRITE_MASK), depth.front.writeMask, depth.back.writeMask);
    keep_if(uses(VK_DYNAMIC_STATE_STENCIL_REFERENCE), depth.front.reference, depth.back.reference);
}

void UsedState::edit_blend(VkPipelineColorBlendStateCreateInfo& blend) const {
    // Zeros are valid whether or not the device has advanced blending, which decides if null is.
    if (dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) && dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT) &&
        dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT)) {
        blend.attachmentCount = m_unused_blend.attachmentCount;
        blend.pAttachments = m_unused_blend.pAttachments;
    }
    keep_if(reads(blend.logicOpEnable, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT, VK_DYNAMIC_STATE_LOGIC_OP_EXT),
            blend.logicOp);
    const bool has_factor =
        std::ranges::any_of(span_of(blend.pAttachments, blend.attachmentCount), has_constant_factor);
    if (!reads(has_factor ? VK_TRUE : VK_FALSE, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
               VK_DYNAMIC_STATE_BLEND_CONSTANTS)) {
        std::ranges::fill(blend.blendConstants, 0.0F);
    }
}

void UsedState::edit_extension(VkBaseInStructure& copy) const {
    switch (copy.sType) {
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO: {
        auto& line = as<VkPipelineRasterizationLineStateCreateInfo>(copy);
        keep_if(reads(line.stippledLineEnable, VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT, VK_DYNAMIC_STATE_LINE_STIPPLE),
                line.lineStippleFactor, line.lineStipplePattern);
        // The validation layer wants a factor from 1 even where it is dynamic.
        if (line.stippledLineEnable != VK_FALSE && dynamic(VK_DYNAMIC_STATE_LINE_STIPPLE)) {
            line.lineStippleFactor = 1;
        }
        return;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT:
        return keep_if(!dynamic(VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT),
                       as<VkPipelineDiscardRectangleStateCreateInfoEXT>(copy).pDiscardRectangles);
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT:
        if (auto& write = as<VkPipelineColorWriteCreateInfoEXT>(copy);
            dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT)) {
            // Its count must match the blend state's, and then the pointer must not be null.
            static constexpr std::array<VkBool32, max_colour_targets> zeros{};
            write.attachmentCount = m_attachments.colour_count;
            write.pColorWriteEnables = zeros.data();
        }
        return;
    case VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT:
        if (auto& samples = as<VkPipelineSampleLocationsStateCreateInfoEXT>(copy);
            !reads(samples.sampleLocationsEnable, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT,
                   VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT)) {
            samples.sampleLocationsInfo = {VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT};
        }
        return;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_W_SCALING_STATE_CREATE_INFO_NV: {
        auto& scaling = as<VkPipelineViewportWScalingStateCreateInfoNV>(copy);
        return keep_if(reads(scaling.viewportWScalingEnable, VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_ENABLE_NV,
                             VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV),
                       scaling.pViewportWScalings);
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV:
        return keep_if(!dynamic(VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV),
                       as<VkPipelineViewportSwizzleStateCreateInfoNV>(copy).pViewportSwizzles);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV:
        return keep_if(!dynamic(VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV),
                       as<VkPipelineViewportExclusiveScissorStateCreateInfoNV>(copy).pExclusiveScissors);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV:
        return keep_if(!dynamic(VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV),
                       as<VkPipelineViewportShadingRateImageStateCreateInfoNV>(copy).pShadingRatePalettes);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_COARSE_SAMPLE_ORDER_STATE_CREATE_INFO_NV:
        if (auto& order = as<VkPipelineViewportCoarseSampleOrderStateCreateInfoNV>(copy);
            dynamic(VK_DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV)) {
            order = {order.sType, order.pNext};
        }
        return;
    case VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_MODULATION_STATE_CREATE_INFO_NV: {
        auto& coverage = as<VkPipelineCoverageModulationStateCreateInfoNV>(copy);
        return keep_if(reads(coverage.coverageModulationTableEnable,
                             VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_ENABLE_NV,
                             VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV),
                       coverage.pCoverageModulationTable);
    }
    case VK_STRUCTURE_TYPE_CUSTOM_RESOLVE_CREATE_INFO_EXT:
        if (auto& resolve = as<VkCustomResolveCreateInfoEXT>(copy); m_has_pass || !m_has_output) {
            resolve = {resolve.sType, resolve.pNext, resolve.customResolve};
        }
        return;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT:
        if (auto& clamp = as<VkPipelineViewportDepthClampControlCreateInfoEXT>(copy);
            dynamic(VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT) ||
            clamp.depthClampMode != VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT) {
            clamp = {clamp.sType, clamp.pNext};
        }
        return;
    default:
        return;
    }
}

} // namespace preheat::vulkan
