// A game that only creates pipelines, to be recorded: the sample game's materials in turn, each time with another
// specialisation constant.
//
//   bench_many_pipelines GAME COUNT
#include "archive.hpp"
#include "pipeline_state.hpp"
#include "plain_pipelines.hpp"

#include <iostream>

using namespace demo;

int main(int argc, char** argv) try {
    const std::vector<std::string> words{argv + 1, argv + argc};
    if (words.size() != 2) {
        throw WrongCall{"usage: bench_many_pipelines GAME COUNT"};
    }
    PlainPipelines unused;
    const Gpu gpu{unused, {}};
    OwnLayouts layouts{gpu.device, [](uint64_t, const void*) {}};
    Cleanup cleanup;
    const auto module_of = [&](const PackedShader& shader) {
        const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = shader.spirv.size(),
                                            .pCode = reinterpret_cast<const uint32_t*>(shader.spirv.data())};
        return cleanup.make(gpu.device, vkCreateShaderModule, vkDestroyShaderModule, code);
    };
    ArchiveReader archive{std::filesystem::path{words[0]} / archive_name};
    std::vector<std::array<VkShaderModule, 2>> materials(read_material_count(words[0]));
    for (auto& modules : materials) {
        const MaterialShaders shaders = archive.next();
        modules = {module_of(shaders.vertex), module_of(shaders.fragment)};
    }

    const auto count = static_cast<uint32_t>(std::stoul(words[1]));
    for (uint32_t number = 0; number != count; ++number) {
        const auto material = static_cast<uint32_t>(number % materials.size());
        const VkSpecializationMapEntry entry{.size = sizeof number};
        const VkSpecializationInfo constants{1, &entry, sizeof number, &number};
        const auto stage = [&](VkShaderStageFlagBits kind, VkShaderModule module) {
            return VkPipelineShaderStageCreateInfo{
                VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, module, "main", &constants};
        };
        const std::array stages{stage(VK_SHADER_STAGE_VERTEX_BIT, materials[material][0]),
                                stage(VK_SHADER_STAGE_FRAGMENT_BIT, materials[material][1])};
        PipelineState state{look_of_material(material)};
        state.info.stageCount = stages.size();
        state.info.pStages = stages.data();
        state.info.layout = layouts.of(look_of_material(material)).handle;
        VkPipeline pipeline = VK_NULL_HANDLE;
        check(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &state.info, nullptr, &pipeline),
              "building a pipeline");
        vkDestroyPipeline(gpu.device, pipeline, nullptr);
    }
    std::cout << "{}\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
