#include "host/vulkan/pipelines/library_split.hpp"

#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/layouts.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <utility>

namespace preheat::vulkan {
namespace {

constexpr VkShaderStageFlags fragment_stage = VK_SHADER_STAGE_FRAGMENT_BIT;

struct KnownState {
    VkDynamicState state;
    VkGraphicsPipelineLibraryFlagBitsEXT subset;
    bool lifted = false;
};

constexpr KnownState known_states[] = {
    {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, vertex_input},
    {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, vertex_input},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, vertex_input},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, vertex_input},
    {VK_DYNAMIC_STATE_VIEWPORT, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_SCISSOR, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_LINE_WIDTH, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_CULL_MODE, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_FRONT_FACE, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, pre_raster_shaders, true},
    {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, pre_raster_shaders},
    {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, pre_raster_shaders},
    {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, pre_raster_shaders},
    {VK_DYNAMIC_STATE_LINE_STIPPLE, pre_raster_shaders},
    {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, fragment_shader, true},
    {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, fragment_shader, true},
    {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, fragment_shader, true},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, fragment_shader, true},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS, fragment_shader, true},
    {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, fragment_shader, true},
    {VK_DYNAMIC_STATE_STENCIL_OP, fragment_shader, true},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, fragment_shader, true},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, fragment_shader, true},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, fragment_shader, true},
    {VK_DYNAMIC_STATE_BLEND_CONSTANTS, fragment_output},
    {VK_DYNAMIC_STATE_LOGIC_OP_EXT, fragment_output},
    {VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT, fragment_output},
};

std::span<const VkDynamicState> dynamic_states(const VkGraphicsPipelineCreateInfo& info) {
    const auto* dynamic = info.pDynamicState;
    return dynamic != nullptr ? span_of(dynamic->pDynamicStates, dynamic->dynamicStateCount)
                              : std::span<const VkDynamicState>{};
}

bool is_lifted(const VkGraphicsPipelineCreateInfo& whole, const KnownState& known) {
    const bool has_dynamic_count =
        (known.state == VK_DYNAMIC_STATE_VIEWPORT && is_dynamic(whole, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) ||
        (known.state == VK_DYNAMIC_STATE_SCISSOR && is_dynamic(whole, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT));
    return known.lifted && !is_dynamic(whole, known.state) && !has_dynamic_count;
}

bool shades_samples(const ReflectedStage& shader) {
    return shader.info.stage == VK_SHADER_STAGE_FRAGMENT_BIT &&
           std::ranges::count(shader.reflection->capabilities, uint32_t{SpvCapabilitySampleRateShading}) != 0;
}

// The create info of one library, and the structs that it points to.
class Library {
public:
    Library(VkGraphicsPipelineLibraryFlagBitsEXT subset, const VkGraphicsPipelineCreateInfo& whole,
            std::span<const ReflectedStage> shaders, ByteView layout, StaticState state)
        : m_whole(whole), m_lifts(state == StaticState::lifted) {
        m_subset.flags = subset;
        for (const KnownState& known : known_states) {
            if (known.subset == subset && ((m_lifts && is_lifted(whole, known)) || is_dynamic(whole, known.state))) {
                m_states.push_back(known.state);
            }
        }
        m_dynamic.dynamicStateCount = static_cast<uint32_t>(m_states.size());
        m_dynamic.pDynamicStates = m_states.data();
        // It applies only to the subset that it is created with, so every library needs it.
        if (const auto* robustness = find_chained<VkPipelineRobustnessCreateInfo>(whole.pNext, m_robustness.sType)) {
            m_robustness = *robustness;
            m_robustness.pNext = std::exchange(m_info.pNext, &m_robustness);
        }
        if (subset == vertex_input) {
            m_info.pVertexInputState = whole.pVertexInputState;
            m_info.pInputAssemblyState = whole.pInputAssemblyState;
            return;
        }
        take_attachments(subset == fragment_output);
        if (subset == fragment_output) {
            m_info.pMultisampleState = whole.pMultisampleState;
            m_info.pColorBlendState = whole.pColorBlendState;
        } else if (subset == fragment_shader) {
            // It may have no stage. Khronos means valid usage 06644 only for pre-rasterisation.
            take_stages(fragment_stage, shaders, layout);
            take_fragment_state(shaders);
        } else {
            take_stages(~fragment_stage, shaders, layout);
            take_pre_raster_state();
        }
    }

    [[nodiscard]] BuildUnit unit() const { return {PlaceholderHandles::describe(&m_info), m_modules}; }

private:
    void take_attachments(bool with_formats) {
        m_info.renderPass = m_whole.renderPass;
        m_info.subpass = m_whole.subpass;
        if (m_whole.renderPass == VK_NULL_HANDLE) {
            if (const auto* rendering = find_chained<VkPipelineRenderingCreateInfo>(m_whole.pNext, m_rendering.sType)) {
                m_rendering = with_formats ? *rendering : m_rendering;
                m_rendering.pNext = nullptr;
                m_rendering.viewMask = rendering->viewMask;
            }
            m_subset.pNext = &m_rendering;
        }
    }

    void take_stages(VkShaderStageFlags stages, std::span<const ReflectedStage> shaders, ByteView layout) {
        for (const ReflectedStage& shader : shaders) {
            if ((shader.info.stage & stages) != 0) {
                m_stages.push_back(shader.info);
                m_modules.push_back(shader.module);
            }
        }
        m_info.stageCount = static_cast<uint32_t>(m_stages.size());
        m_info.pStages = m_stages.data();
        m_info.layout = m_placeholders.add<VkPipelineLayout>(library_layout(layout, stages));
    }

    void take_pre_raster_state() {
        m_viewport = *m_whole.pViewportState;
        m_raster = *m_whole.pRasterizationState;
        if (m_lifts) {
            m_viewport.pViewports = nullptr;
            m_viewport.pScissors = nullptr;
            m_raster = {.sType = m_raster.sType,
                        .pNext = m_raster.pNext,
                        .depthClampEnable = m_raster.depthClampEnable,
                        .polygonMode = m_raster.polygonMode,
                        .lineWidth = 1};
        }
        m_info.pViewportState = &m_viewport;
        m_info.pRasterizationState = &m_raster;
        m_info.pTessellationState = m_whole.pTessellationState;
    }

    void take_fragment_state(std::span<const ReflectedStage> shaders) {
        if (const auto* depth = m_whole.pDepthStencilState) {
            m_depth = m_lifts ? VkPipelineDepthStencilStateCreateInfo{m_depth.sType, nullptr, depth->flags} : *depth;
        }
        m_info.pDepthStencilState = &m_depth;
        if (!m_lifts || m_whole.renderPass != VK_NULL_HANDLE ||
            m_whole.pMultisampleState->sampleShadingEnable != VK_FALSE ||
            std::ranges::any_of(shaders, shades_samples)) {
            m_info.pMultisampleState = m_whole.pMultisampleState;
        }
    }

    const VkGraphicsPipelineCreateInfo& m_whole;
    const bool m_lifts;
    PlaceholderHandles m_placeholders;
    std::vector<Hash> m_modules;
    std::vector<VkPipelineShaderStageCreateInfo> m_stages;
    std::vector<VkDynamicState> m_states;
    VkPipelineDynamicStateCreateInfo m_dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO};
    VkPipelineRenderingCreateInfo m_rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
    VkPipelineRobustnessCreateInfo m_robustness{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO};
    VkPipelineViewportStateCreateInfo m_viewport{};
    VkPipelineRasterizationStateCreateInfo m_raster{};
    VkPipelineDepthStencilStateCreateInfo m_depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkGraphicsPipelineLibraryCreateInfoEXT m_subset{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT};
    VkGraphicsPipelineCreateInfo m_info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                        .pNext = &m_subset,
                                        .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
                                                 VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT,
                                        .pDynamicState = &m_dynamic};
};

} // namespace

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
    return std::ranges::count(dynamic_states(info), state) != 0;
}

bool can_split(const VkGraphicsPipelineCreateInfo& whole) {
    bool plain_chain = true;
    for (const auto* link = static_cast<const VkBaseInStructure*>(whole.pNext); link != nullptr; link = link->pNext) {
        plain_chain = plain_chain && (link->sType == VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO ||
                                      link->sType == VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO);
    }
    const auto known = [](VkDynamicState state) {
        return std::ranges::count(known_states, state, &KnownState::state) != 0;
    };
    // vkCmdSetDepthBias would replace a depth bias representation with the default one.
    return whole.flags == 0 && plain_chain && std::ranges::all_of(dynamic_states(whole), known) &&
           whole.pRasterizationState != nullptr && whole.pRasterizationState->rasterizerDiscardEnable == VK_FALSE &&
           find_chained<void>(whole.pRasterizationState->pNext, VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT) ==
               nullptr &&
           whole.pViewportState != nullptr && whole.pMultisampleState != nullptr;
}

BuildUnit library_unit(VkGraphicsPipelineLibraryFlagBitsEXT subset, const VkGraphicsPipelineCreateInfo& whole,
                       std::span<const ReflectedStage> shaders, ByteView layout, StaticState state) {
    return Library{subset, whole, shaders, layout, state}.unit();
}

std::vector<BuildUnit> split_into_libraries(const VkGraphicsPipelineCreateInfo& whole,
                                            std::span<const ReflectedStage> shaders, ByteView layout,
                                            StaticState state) {
    const bool has_mesh = std::ranges::any_of(
        shaders, [](const ReflectedStage& one) { return one.info.stage == VK_SHADER_STAGE_MESH_BIT_EXT; });
    std::vector<BuildUnit> units;
    for (const auto subset : {vertex_input, pre_raster_shaders, fragment_shader, fragment_output}) {
        if (subset != vertex_input || !has_mesh) {
            units.push_back(library_unit(subset, whole, shaders, layout, state));
        }
    }
    return units;
}

std::vector<VkDynamicState> lifted_states(const VkGraphicsPipelineCreateInfo& whole) {
    std::vector<VkDynamicState> states;
    for (const KnownState& known : known_states) {
        if (is_lifted(whole, known)) {
            states.push_back(known.state);
        }
    }
    return states;
}

std::vector<VkDynamicState> lifted_states(VkGraphicsPipelineLibraryFlagsEXT subset) {
    std::vector<VkDynamicState> states;
    for (const KnownState& known : known_states) {
        if (known.lifted && (known.subset & subset) != 0) {
            states.push_back(known.state);
        }
    }
    return states;
}

} // namespace preheat::vulkan
