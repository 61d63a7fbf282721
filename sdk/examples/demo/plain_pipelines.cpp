#include "plain_pipelines.hpp"

#include "pipeline_state.hpp"

namespace demo {

void PlainPipelines::attach(const Gpu& gpu, const VkDeviceCreateInfo&) {
    m_device = gpu.device;
    m_layouts.emplace(m_device, [](uint64_t, const void*) {});
}

void PlainPipelines::detach() {
    m_pipelines.run();
    m_layouts.reset();
}

Pipeline PlainPipelines::from_files(const FixedPipeline& fixed, const std::filesystem::path& folder) {
    const auto read = [&](const char* file) {
        return file != nullptr ? PackedShader{.path = file, .spirv = read_file(folder / file += ".spv")}
                               : PackedShader{};
    };
    return build(fixed.look, read(fixed.files[0]), read(fixed.files[1]));
}

Pipeline PlainPipelines::from_memory(const Look& look, const MaterialShaders& shaders, const Files&) {
    return build(look, shaders.vertex, shaders.fragment);
}

Pipeline PlainPipelines::build(const Look& look, const PackedShader& first, const PackedShader& second) {
    const Layout& layout = m_layouts->of(look);
    VkPipeline pipeline = create_pipeline(m_device, look, layout, first, second);
    m_pipelines.add([this, pipeline] { vkDestroyPipeline(m_device, pipeline, nullptr); });
    return {[compute = look.pass == Pass::bake, pipeline, &layout](VkCommandBuffer commands, Target) {
        vkCmdBindPipeline(commands, compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
                          pipeline);
        return &layout;
    }};
}

VkPipeline create_pipeline(VkDevice device, const Look& look, const Layout& layout, const PackedShader& first,
                           const PackedShader& second) {
    const bool compute = look.pass == Pass::bake;
    Cleanup modules;
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (const PackedShader& shader : {std::cref(first), std::cref(second)}) {
        if (shader.path.empty()) {
            continue;
        }
        if (!shader.spirv.starts_with("\x03\x02\x23\x07") || shader.spirv.size() % 4 != 0) {
            throw std::runtime_error(shader.path + ".spv: is not SPIR-V. Write the game again.");
        }
        const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = shader.spirv.size(),
                                            .pCode = reinterpret_cast<const uint32_t*>(shader.spirv.data())};
        stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                          .stage = compute          ? VK_SHADER_STAGE_COMPUTE_BIT
                                   : stages.empty() ? VK_SHADER_STAGE_VERTEX_BIT
                                                    : VK_SHADER_STAGE_FRAGMENT_BIT,
                          .module = modules.make(device, vkCreateShaderModule, vkDestroyShaderModule, code),
                          .pName = "main"});
    }

    VkPipeline pipeline = VK_NULL_HANDLE;
    if (compute) {
        const VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages[0], .layout = layout.handle};
        check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "building a pipeline");
    } else {
        PipelineState state{look};
        state.info.stageCount = static_cast<uint32_t>(stages.size());
        state.info.pStages = stages.data();
        state.info.layout = layout.handle;
        check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &state.info, nullptr, &pipeline),
              "building a pipeline");
    }
    return pipeline;
}

} // namespace demo
