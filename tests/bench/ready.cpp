// Times asking for ready pipelines against a hash map lookup. Recording a command is the driver's time and is left out
// on both sides: every vkCmd function does nothing.
//
// Usage: bench_ready CACHE_FOLDER
#include "embedding.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <unordered_map>

namespace {

constexpr uint32_t pipeline_count = 500;
constexpr size_t asks = 5000; // A busy frame.
constexpr size_t rounds = 201;

PFN_vkVoidFunction without_commands(VkDevice device, const char* name) {
    return std::string_view{name}.starts_with("vkCmd") ? +[] {} : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction get_proc_addr(VkInstance instance, const char* name) {
    return std::string_view{name} == "vkGetDeviceProcAddr" ? reinterpret_cast<PFN_vkVoidFunction>(without_commands)
                                                           : vkGetInstanceProcAddr(instance, name);
}

preheat_pipeline* ready_pipeline(preheat_game* game, preheat_device* device, uint32_t number) {
    std::array<preheat_stage*, 2> stages{};
    for (const bool fragment : {false, true}) {
        const std::string source = "#version 450\nint n" + std::to_string(fragment ? number : 0) + "; void main() {}";
        const preheat_program program{sizeof program,
                                      fragment ? PREHEAT_STAGE_FRAGMENT : PREHEAT_STAGE_VERTEX,
                                      "glsl",
                                      nullptr,
                                      {source.data(), source.size()}};
        require(preheat_resolve(game, &program, nullptr, &stages[fragment ? 1 : 0]) == PREHEAT_OK);
    }
    const std::array dynamic_states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo view{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2,
                                                   dynamic_states.data()};
    const VkGraphicsPipelineCreateInfo info{.pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &view,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pDynamicState = &dynamic};
    preheat_pipeline* pipeline = nullptr;
    require(preheat_declare_graphics(device, stages.data(), 2, &info, &pipeline) == PREHEAT_OK &&
            preheat_wait(pipeline) == PREHEAT_OK);
    std::ranges::for_each(stages, preheat_stage_release);
    return pipeline;
}

template <class Key, class Ask> double median_ns(const std::vector<Key>& keys, Ask ask) {
    std::array<double, rounds> times{};
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        const auto found = std::ranges::count_if(keys, ask);
        time = std::chrono::duration<double, std::nano>{std::chrono::steady_clock::now() - start}.count() / asks;
        require(found == std::ssize(keys));
    }
    std::ranges::sort(times);
    return times[rounds / 2];
}

} // namespace

int main(int argc, char** argv) {
    const std::array<const char*, 2> overrides{"vulkan.optimised_link=off"};
    const preheat_options options{
        .struct_size = sizeof options, .cache_dir = argc > 1 ? argv[1] : nullptr, .overrides = overrides.data()};
    preheat_game* game = nullptr;
    require(preheat_open(&options, &game) == PREHEAT_OK);
    preheat_device* device = attach(game, get_proc_addr);

    std::mt19937_64 random{1};
    std::vector<uint64_t> hashes(pipeline_count);
    std::unordered_map<uint64_t, preheat_pipeline*> map;
    for (uint32_t number = 0; number != pipeline_count; ++number) {
        map[hashes[number] = random()] = ready_pipeline(game, device, number);
    }
    std::vector<uint64_t> keys(asks);
    std::ranges::generate(keys, [&] { return hashes[random() % pipeline_count]; });
    std::vector<preheat_pipeline*> handles(asks);
    std::ranges::transform(keys, handles.begin(), [&](uint64_t key) { return map.at(key); });

    std::printf(R"({"lookup_ns": %g, "ask_ns": %g, "bind_ns": %g})",
                median_ns(keys, [&](uint64_t key) { return map.find(key)->second != nullptr; }),
                median_ns(handles, [](preheat_pipeline* pipeline) { return preheat_wait(pipeline) == PREHEAT_OK; }),
                median_ns(handles, [](preheat_pipeline* pipeline) {
                    return preheat_bind_draw(pipeline, VK_NULL_HANDLE, PREHEAT_DRAW_TARGET_REDRAWN, nullptr) ==
                           PREHEAT_BOUND;
                }));
    require(preheat_detach(device) == PREHEAT_OK && preheat_close(game) == PREHEAT_OK);
}
