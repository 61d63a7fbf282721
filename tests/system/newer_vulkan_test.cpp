// An embedding game that uses more of Vulkan than Preheat knows.
#include "tests/host/vulkan/too_deep.hpp"
#include "tests/system/embedded.hpp"

#include <atomic>
#include <string_view>

using namespace preheat::test;

namespace {

// No extension has a number this high.
constexpr auto future_type = static_cast<VkStructureType>(1'999'000'000);
constexpr auto future_state = static_cast<VkDynamicState>(1'999'000'000);
constexpr VkBaseInStructure future_struct{future_type};

// It stands between Preheat and the real driver, and takes those two as a driver of the future would.
namespace future_driver {

std::atomic<int> taken = 0;

template <class Info> Info take_struct(const Info* given) {
    Info info = *given;
    if (info.pNext != nullptr && static_cast<const VkBaseInStructure*>(info.pNext)->sType == future_type) {
        info.pNext = nullptr;
        ++taken;
    }
    return info;
}

VkResult create_graphics(VkDevice device, VkPipelineCache cache, uint32_t, const VkGraphicsPipelineCreateInfo* given,
                         const VkAllocationCallbacks*, VkPipeline* pipeline) {
    VkGraphicsPipelineCreateInfo info = take_struct(given);
    if (info.pDynamicState != nullptr && info.pDynamicState->dynamicStateCount == 1 &&
        info.pDynamicState->pDynamicStates[0] == future_state) {
        info.pDynamicState = nullptr;
        ++taken;
    }
    return vkCreateGraphicsPipelines(device, cache, 1, &info, nullptr, pipeline);
}

VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t, const VkComputePipelineCreateInfo* given,
                        const VkAllocationCallbacks*, VkPipeline* pipeline) {
    VkComputePipelineCreateInfo info = *given;
    info.stage = take_struct(&given->stage);
    return vkCreateComputePipelines(device, cache, 1, &info, nullptr, pipeline);
}

VkResult create_sampler(VkDevice device, const VkSamplerCreateInfo* given, const VkAllocationCallbacks*,
                        VkSampler* sampler) {
    const VkSamplerCreateInfo info = take_struct(given);
    return vkCreateSampler(device, &info, nullptr, sampler);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
    const std::map<std::string_view, PFN_vkVoidFunction> own{
        {"vkCreateGraphicsPipelines", reinterpret_cast<PFN_vkVoidFunction>(create_graphics)},
        {"vkCreateComputePipelines", reinterpret_cast<PFN_vkVoidFunction>(create_compute)},
        {"vkCreateSampler", reinterpret_cast<PFN_vkVoidFunction>(create_sampler)}};
    return own.contains(name) ? own.at(name) : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
    return name == std::string_view{"vkGetDeviceProcAddr"} ? reinterpret_cast<PFN_vkVoidFunction>(device_function)
                                                           : vkGetInstanceProcAddr(instance, name);
}

} // namespace future_driver

struct NewerGame : Attached {
    NewerGame() {
        future_driver::taken = 0;
        gpu.get_proc_addr = future_driver::instance_function;
        restart();
    }

    template <class Handle> void describe(Handle object, const void* create_info) const {
        REQUIRE_OK(preheat_describe(device, reinterpret_cast<uint64_t>(object), create_info));
    }

    [[nodiscard]] VkPipelineLayout create_layout() const {
        VkPipelineLayout layout = VK_NULL_HANDLE;
        vkCreatePipelineLayout(vulkan, &empty_layout, nullptr, &layout);
        return layout;
    }

    const VkPipelineLayoutCreateInfo empty_layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(an_unknown_struct_or_dynamic_state_reaches_the_driver_and_is_not_cached, NewerGame) {
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1,
                                                   &future_state};
    for (const char* setting : {"preheat.enabled=on", "preheat.enabled=on", "preheat.enabled=off"}) {
        restart({setting});
        future_driver::taken = 0;
        info.pNext = &future_struct;
        info.pDynamicState = nullptr;
        preheat_pipeline* chained = graphics(empty_main);
        info.pNext = nullptr;
        info.pDynamicState = &dynamic;
        preheat_pipeline* with_state = graphics(empty_main);
        const VkComputePipelineCreateInfo compute_info{.stage = {.pNext = &future_struct}};
        preheat_pipeline* dispatched = nullptr;
        REQUIRE_OK(preheat_declare_compute(device, request(PREHEAT_STAGE_COMPUTE, empty_main).get(), &compute_info,
                                           &dispatched));

        BOOST_TEST(future_driver::taken == 3);
        BOOST_TEST(events("compile") == 5);
        for (preheat_pipeline* pipeline : {chained, with_state, dispatched}) {
            BOOST_TEST(preheat_pipeline_layout(pipeline) != VK_NULL_HANDLE);
            BOOST_TEST(preheat_bind_draw(pipeline, commands, skippable, nullptr) == PREHEAT_BOUND);
        }
        end_frame();
    }
    quit();
    BOOST_TEST(preheat({"precompile"}).number("pipelines") == 0);
    const Result status = preheat({"status"});
    BOOST_TEST(status.number("last_play/pipelines_compiled") == 3);
    BOOST_TEST(status.number("last_play/pipelines_not_recorded") == 3);
}

BOOST_FIXTURE_TEST_CASE(an_object_with_an_unknown_struct_is_described_and_may_then_be_destroyed, NewerGame) {
    const VkSamplerCreateInfo sampler_info{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, &future_struct};
    VkSampler sampler = VK_NULL_HANDLE;
    future_driver::create_sampler(vulkan, &sampler_info, nullptr, &sampler);
    describe(sampler, &sampler_info);
    BOOST_TEST(future_driver::taken == 2);

    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_ALL, &sampler};
    const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                                   &binding};
    VkDescriptorSetLayout set = VK_NULL_HANDLE;
    vkCreateDescriptorSetLayout(vulkan, &set_info, nullptr, &set);
    describe(set, &set_info);
    const VkPipelineLayoutCreateInfo layout_info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set};
    vkCreatePipelineLayout(vulkan, &layout_info, nullptr, &info.layout);
    describe(info.layout, &layout_info);
    vkDestroyPipelineLayout(vulkan, info.layout, nullptr);
    vkDestroyDescriptorSetLayout(vulkan, set, nullptr);
    vkDestroySampler(vulkan, sampler, nullptr);

    preheat_pipeline* pipeline = graphics(empty_main);
    REQUIRE_OK(preheat_bind(pipeline, commands));
    BOOST_TEST(preheat_pipeline_set_layout(pipeline, 0) != VK_NULL_HANDLE);
    BOOST_TEST(events("link") == 0);

    // A driver may give the handle to another object, and that one is cached as usual.
    describe(info.layout, &empty_layout);
    REQUIRE_OK(preheat_wait(graphics(empty_main)));
    BOOST_TEST(events("link") == 1);
}

BOOST_FIXTURE_TEST_CASE(a_shader_that_reflection_cannot_read_needs_only_a_layout_of_the_games, NewerGame) {
    const std::string code = too_deep_to_reflect() + "void main() { deep = deep; }";
    preheat_pipeline* pipeline = nullptr;
    BOOST_TEST(preheat_declare_compute(device, stage(PREHEAT_STAGE_COMPUTE, code).get(), nullptr, &pipeline) ==
               PREHEAT_UNSUPPORTED);
    for (const char* event : {"compile", "hit"}) {
        restart();
        const VkComputePipelineCreateInfo own{.layout = create_layout()};
        describe(own.layout, &empty_layout);
        REQUIRE_OK(preheat_declare_compute(device, request(PREHEAT_STAGE_COMPUTE, code).get(), &own, &pipeline));
        vkDestroyPipelineLayout(vulkan, own.layout, nullptr);
        REQUIRE_OK(preheat_wait(pipeline));
        BOOST_TEST(events(event) != 0);
    }
}

BOOST_FIXTURE_TEST_CASE(switched_off_preheat_leaves_it_to_the_driver_what_to_refuse, NewerGame) {
    for (const bool is_on : {true, false}) {
        restart({is_on ? "preheat.enabled=on" : "preheat.enabled=off"});
        preheat_pipeline* pipeline = nullptr;
        const Stage huge = stage(PREHEAT_STAGE_COMPUTE, "shared vec4 tile[1 << 20]; void main() { tile[0].x = 1; }");
        BOOST_TEST(preheat_declare_compute(device, huge.get(), nullptr, &pipeline) ==
                   (is_on ? PREHEAT_UNSUPPORTED : PREHEAT_OK));

        const VkComputePipelineCreateInfo undescribed{.layout = create_layout()};
        BOOST_TEST(preheat_declare_compute(device, stage(PREHEAT_STAGE_COMPUTE, empty_main).get(), &undescribed,
                                           &pipeline) == (is_on ? PREHEAT_INVALID : PREHEAT_OK));
        BOOST_TEST(preheat_pipeline_layout(pipeline) == (is_on ? VK_NULL_HANDLE : undescribed.layout));
        vkDestroyPipelineLayout(vulkan, undescribed.layout, nullptr);
    }
}
