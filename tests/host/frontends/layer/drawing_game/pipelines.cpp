#include "canvas.hpp"

#include <array>
#include <sstream>

namespace drawing_game {
namespace {

VkPipelineLayout create_layout(VkDevice device, VkSampler& sampler) {
    const auto mode = has("clamped") ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE : VK_SAMPLER_ADDRESS_MODE_REPEAT;
    const VkSamplerCreateInfo sampler_info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                           .addressModeU = mode,
                                           .addressModeV = mode,
                                           .addressModeW = mode};
    vkCreateSampler(device, &sampler_info, nullptr, &sampler);
    const std::array<VkDescriptorSetLayoutBinding, 3> bindings{
        {{0, has("sampler") ? VK_DESCRIPTOR_TYPE_SAMPLER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
          VK_SHADER_STAGE_FRAGMENT_BIT, &sampler},
         {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, &sampler},
         {2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, &sampler}}};
    const uint32_t count = has("textures") ? 3 : has("texture") ? 2 : 1;
    const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                                   count, bindings.data()};
    VkDescriptorSetLayout set = VK_NULL_HANDLE;
    vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set);
    const VkPushConstantRange range{VK_SHADER_STAGE_FRAGMENT_BIT, 0, 64};
    const VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, has("constants") ? 1U : 0U, &range};
    VkPipelineLayout layout = VK_NULL_HANDLE;
    vkCreatePipelineLayout(device, &info, nullptr, &layout);
    vkDestroyDescriptorSetLayout(device, set, nullptr);
    return layout;
}

VkPipelineCreateFlags flags() {
    return (has("at_once") ? VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT : 0) |
           (has("stops_early") ? VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT : 0) |
           (has("base") ? VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT : 0) |
           (has("derived") ? VK_PIPELINE_CREATE_DERIVATIVE_BIT : 0) |
           (has("unoptimised") ? VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT : 0) |
           (has("library") ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0);
}

} // namespace

VkShaderModule create_module(VkDevice device, const std::string& file) {
    const std::string code = text_of(file);
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                        reinterpret_cast<const uint32_t*>(code.data())};
    VkShaderModule module = VK_NULL_HANDLE;
    vkCreateShaderModule(device, &info, nullptr, &module);
    return module;
}

VkResult create_compute_pipeline(VkDevice device, const std::string& file, VkPipeline& pipeline) {
    VkSampler sampler = VK_NULL_HANDLE;
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, create_module(device, file), "main"},
                                           .layout = create_layout(device, sampler)};
    const VkResult result = vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
    vkDestroyShaderModule(device, info.stage.module, nullptr);
    vkDestroyPipelineLayout(device, info.layout, nullptr);
    vkDestroySampler(device, sampler, nullptr);
    return result;
}

VkResult create_pipeline(const Canvas& canvas, const std::string& files, const Helps& helps, VkPipeline& pipeline) {
    constexpr std::array kinds{VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT,
                               VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT};
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    std::istringstream names{files};
    for (std::string file; std::getline(names, file, ',');) {
        stages.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kinds.at(stages.size()),
                          create_module(canvas.device, file), "main"});
    }
    const VkPipelineTessellationStateCreateInfo patches{VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                                                        nullptr, 0, 3};
    const VkPipelineVertexInputStateCreateInfo vertices{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0,
                                                          stages.size() > 2 ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                          : has("strip")    ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP
                                                                            : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport whole{0, 0, area.extent.width, area.extent.height, 0, 1};
    const VkPipelineViewportStateCreateInfo viewport{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &whole, 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = has("culled") ? VK_CULL_MODE_FRONT_AND_BACK : VK_CULL_MODE_NONE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, sample_count()};
    const VkPipelineDepthStencilStateCreateInfo depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                      nullptr,
                                                      0,
                                                      VK_TRUE,
                                                      VK_TRUE,
                                                      has("behind")  ? VK_COMPARE_OP_GREATER
                                                      : has("equal") ? VK_COMPARE_OP_EQUAL
                                                                     : VK_COMPARE_OP_LESS_OR_EQUAL};
    // The fragment's alpha is a half.
    const VkPipelineColorBlendAttachmentState blend{.blendEnable = has("blended"),
                                                    .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                                    .colorWriteMask = has("red_only") ? 0x1U : 0xfU};
    const VkPipelineColorBlendStateCreateInfo blends{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                     .attachmentCount = 1,
                                                     .pAttachments = &blend};
    const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1,
                                                   &scissor};

    VkSampler sampler = VK_NULL_HANDLE;
    std::array<VkPipelineCreationFeedback, 3> feedback{};
    const VkPipelineCreationFeedbackCreateInfo asking{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                      feedback.data(), 2, &feedback[1]};
    // All but the output.
    VkGraphicsPipelineLibraryCreateInfoEXT subsets{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
                                                   0x7};
    const VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                has("feedback")  ? static_cast<const void*>(&asking)
                                                : has("library") ? &subsets
                                                                 : nullptr,
                                                0,
                                                has("library") ? 0U : 1U,
                                                &colour_format,
                                                has("no_depth") ? VK_FORMAT_UNDEFINED : depth_format};
    VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                      has("pass") ? nullptr : &formats,
                                      flags(),
                                      static_cast<uint32_t>(stages.size()),
                                      stages.data(),
                                      &vertices,
                                      &assembly,
                                      &patches,
                                      &viewport,
                                      &raster,
                                      &samples,
                                      &depth,
                                      &blends,
                                      &dynamic,
                                      create_layout(canvas.device, sampler),
                                      has("pass") ? canvas.new_render_pass() : VK_NULL_HANDLE,
                                      has("two_subpasses") ? 1U : 0U,
                                      has("derived") ? helps.base : VK_NULL_HANDLE,
                                      -1};

    // Its own state is all but the output, which comes from a library.
    VkPipeline output = VK_NULL_HANDLE;
    const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, &formats, 1,
                                                &output};
    if (has("link")) {
        const VkGraphicsPipelineLibraryCreateInfoEXT last{subsets.sType,
                                                          const_cast<VkPipelineRenderingCreateInfo*>(&formats), 0x8};
        const VkGraphicsPipelineCreateInfo library{.sType = info.sType,
                                                   .pNext = &last,
                                                   .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                                   .pMultisampleState = &samples,
                                                   .pColorBlendState = &blends};
        vkCreateGraphicsPipelines(canvas.device, VK_NULL_HANDLE, 1, &library, nullptr, &output);
        subsets.pNext = const_cast<VkPipelineLibraryCreateInfoKHR*>(&linked);
        info.pNext = &subsets;
    }
    std::array batch{info, info};
    VkPipelineRasterizationStateCreateInfo other_raster = raster;
    other_raster.frontFace = VK_FRONT_FACE_CLOCKWISE;
    batch[1].pRasterizationState = has("unequal") ? &other_raster : &raster;
    std::array<VkPipeline, 2> made{};
    const VkResult result = vkCreateGraphicsPipelines(canvas.device, helps.cache, has("batch") ? 2 : 1, batch.data(),
                                                      allocator_for("allocator"), made.data());
    pipeline = made[0];
    vkDestroyPipeline(canvas.device, made[1], nullptr);
    vkDestroyRenderPass(canvas.device, info.renderPass, nullptr);
    vkDestroyPipelineLayout(canvas.device, info.layout, nullptr);
    vkDestroySampler(canvas.device, sampler, nullptr);
    for (const auto& one : stages) {
        vkDestroyShaderModule(canvas.device, one.module, nullptr);
    }
    return result;
}

} // namespace drawing_game
