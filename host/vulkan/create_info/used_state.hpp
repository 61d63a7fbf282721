// Decides which members of a pipeline's create info Vulkan reads. The rest may be garbage, or only says how to create
// the pipeline. It gets one value here, or the same pipeline would have another description in every run. The rules
// are those of the specification's chapter "Pipelines", and of VkDynamicState.
#pragma once
#include "host/vulkan/create_info/create_flags.hpp"
#include "host/vulkan/create_info/description.hpp"

#include <optional>

namespace preheat::vulkan {

// The attachments that a subpass, or dynamic rendering, draws to.
struct SubpassAttachments {
    uint32_t colour_count = 0; // This includes unused attachments.
    bool colour = false;
    bool depth = false;
};

// What the pre-rasterization state decides for the other subsets, even when it comes from a library.
struct PreRaster {
    bool has_vertex_stage = false;
    bool rasterises = false;
};

std::span<const VkPipeline> libraries_of(const VkGraphicsPipelineCreateInfo& info);
std::span<const VkPipeline> libraries_of(const VkRayTracingPipelineCreateInfoKHR& info);
// Returns whether the pipeline's shader group handles must be the same in another run, as a capture tool asks.
bool has_replayable_group_handles(const VkRayTracingPipelineCreateInfoKHR& info);
// Returns the library subsets whose state `info` gives itself.
VkGraphicsPipelineLibraryFlagsEXT subsets_of(const VkGraphicsPipelineCreateInfo& info);
// Returns whether the pipeline has stages of its own, or is an optimised link.
bool compiles(const VkGraphicsPipelineCreateInfo& info);

// Where these are false, the handle may be garbage.
bool needs_layout(const VkGraphicsPipelineCreateInfo& info);
bool needs_render_pass(const VkGraphicsPipelineCreateInfo& info);

VkSamplerCreateInfo without_ignored_numbers(VkSamplerCreateInfo sampler);

// Leaves the creation hints and the stages' code out of any kind of pipeline.
class WithoutHints : public Normalizer {
public:
    [[nodiscard]] bool keeps(const VkBaseInStructure& chained) const override;
    void edit(VkBaseInStructure& copy) const override;
};

class UsedState : public WithoutHints {
public:
    using FindAttachments = std::function<SubpassAttachments(VkRenderPass, uint32_t subpass)>;

    // `info` has only its own stages and known handles, and outlives this object. `linked` is the state of the
    // libraries that it links.
    UsedState(const VkGraphicsPipelineCreateInfo& info, std::optional<PreRaster> linked, const FindAttachments& find);

    [[nodiscard]] std::optional<PreRaster> pre_raster() const { return m_pre_raster; }
    [[nodiscard]] bool keeps(const VkBaseInStructure& chained) const override;
    void edit(VkBaseInStructure& copy) const override;

private:
    [[nodiscard]] bool dynamic(VkDynamicState state) const;
    // Returns whether Vulkan reads the values that `enable` switches on. The others are the dynamic states of both.
    [[nodiscard]] bool reads(VkBool32 enable, VkDynamicState of_enable, VkDynamicState of_values) const;
    void edit_pipeline(VkGraphicsPipelineCreateInfo& info) const;
    void edit_depth(VkPipelineDepthStencilStateCreateInfo& depth) const;
    void edit_blend(VkPipelineColorBlendStateCreateInfo& blend) const;
    void edit_extension(VkBaseInStructure& copy) const;

    const VkGraphicsPipelineCreateInfo& m_info;
    std::optional<PreRaster> m_pre_raster;
    bool m_has_vertex_input = false;
    bool m_has_pre_raster = false;
    bool m_has_fragment = false;
    bool m_has_output = false;
    bool m_tessellates = false;
    bool m_has_pass = false;
    SubpassAttachments m_attachments;
    std::vector<VkPipelineColorBlendAttachmentState> m_no_blending;
    VkPipelineColorBlendStateCreateInfo m_unused_blend{VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO};
};

} // namespace preheat::vulkan
