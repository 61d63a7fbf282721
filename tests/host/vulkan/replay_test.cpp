// This process is the game. It records its own calls, and the built command replays them.
#include "host/core/base/packing.hpp"
#include "host/precompile/usage/recordings.hpp"
#include "host/runtime/device/library_cache.hpp"
#include "host/runtime/game.hpp"
#include "host/vulkan/create_info/recorder.hpp"
#include "host/vulkan/device/enable_features.hpp"
#include "host/vulkan/device/physical_device.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"
#include "tests/host/vulkan/plain_state.hpp"
#include "tests/host/vulkan/too_deep.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::vulkan;

namespace {

#define CREATE(Name, info) create<Vk##Name>(vkCreate##Name, vkDestroy##Name, info)

const FeatureSet modern{"dynamicRendering", "VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library",
                        "graphicsPipelineLibrary"};

class Game : public Sandbox, public PlainState {
public:
    // Enables those of `wanted` that the device has.
    Game(uint32_t version, const FeatureSet& wanted) {
        for (const auto& [name, value] : variables) {
            setenv(name.c_str(), value.c_str(), 1);
        }
        setenv("VK_INSTANCE_LAYERS", "VK_LAYER_PREHEAT_test", 1);
        const VkApplicationInfo application{
            .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "a game", .apiVersion = version};
        const char* surface = "VK_KHR_surface";
        const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                 .pApplicationInfo = &application,
                                                 .enabledExtensionCount = 1,
                                                 .ppEnabledExtensionNames = &surface};
        check(vkCreateInstance(&instance_info, nullptr, &m_instance), "vkCreateInstance");
        uint32_t count = 1;
        VkPhysicalDevice physical = VK_NULL_HANDLE;
        check(vkEnumeratePhysicalDevices(m_instance, &count, &physical), "vkEnumeratePhysicalDevices");
        const PhysicalDevice gpu{vkGetInstanceProcAddr, m_instance, application, physical};

        FeatureSet enabled = version == VK_API_VERSION_1_0 ? wanted : gpu.supported();
        std::erase_if(enabled,
                      [&](const auto& one) { return !wanted.contains(one) && !one.starts_with("VK_VERSION"); });
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        // With the second, a worker enables a feature that this device does not.
        const std::array extensions{"VK_KHR_swapchain", "VK_KHR_shader_draw_parameters"};
        VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = 2,
                                       .ppEnabledExtensionNames = extensions.data()};
        DeviceInfoEditor editor{device_info};
        editor.add_all(enabled);
        device_info = editor.info();
        check(vkCreateDevice(physical, &device_info, nullptr, &m_device), "vkCreateDevice");
        profile = gpu.profile(device_info, {.libraries = false});
        m_game.remember(gpu.unmodified_choice(device_info));

        stages[0].module = module(spirv_of(PREHEAT_STAGE_VERTEX, "", "gl_Position = vec4(0);"));
        stages[1].module = module(spirv_of(PREHEAT_STAGE_FRAGMENT, "layout(location = 0) out vec4 c;", "c = vec4(1);"));
        info.layout = CREATE(PipelineLayout, VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
    }

    ~Game() {
        std::for_each(m_endings.rbegin(), m_endings.rend(), [](const auto& end) { end(); });
        vkDestroyDevice(m_device, nullptr);
        vkDestroyInstance(m_instance, nullptr);
    }

    template <class Handle, class Info> Handle create(const auto& make, const auto& destroy, const Info& created) {
        Handle handle = VK_NULL_HANDLE;
        check(make(m_device, &created, nullptr, &handle), "creating an object");
        m_endings.emplace_back([=, this] { destroy(m_device, handle, nullptr); });
        if (object_type_of(&created) != VK_OBJECT_TYPE_UNKNOWN) {
            recorder.created(to_number(handle), &created);
        }
        return handle;
    }
    VkShaderModule module(Bytes code) {
        code[5] = 0; // It uses nothing beyond SPIR-V 1.0, and now says so.
        return CREATE(ShaderModule, module_info(code));
    }

    // What the game's own driver never sees may be what it lacks.
    template <class Handle, class Info> Handle pretend(const Info& created) {
        recorder.created(++m_pretended, &created);
        return to_handle<Handle>(m_pretended);
    }
    VkComputePipelineCreateInfo compute(const Bytes& code) {
        return {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                .stage = {stages[0].sType, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                          pretend<VkShaderModule>(module_info(code)), "main"},
                .layout = info.layout};
    }

    template <class Info> Recording record(const Info& which) {
        auto recording = std::get<Recording>(recorder.describe(which));
        const auto name = precompile::keep_recording(recording, m_game.store(), m_game.translations().stages());
        m_game.history().record(name.value(), true, "");
        return recording;
    }

    // Records it, and creates it with the driver's stored data if there is any.
    VkPipeline play(const VkGraphicsPipelineCreateInfo& which) {
        const Recording recording = record(which);
        const Bytes data = m_game.store().get(driver_data_key(profile, recording.unit)).value_or("");
        const VkPipelineCacheCreateInfo cache_info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0,
                                                   data.size(), data.data()};
        VkPipeline pipeline = VK_NULL_HANDLE;
        check(vkCreateGraphicsPipelines(m_device, CREATE(PipelineCache, cache_info), 1, &which, nullptr, &pipeline),
              "vkCreateGraphicsPipelines");
        m_endings.emplace_back([=, this] { vkDestroyPipeline(m_device, pipeline, nullptr); });
        recorder.created(pipeline, recording);
        return pipeline;
    }

    Result replay(const std::string& jobs = "2") {
        m_game.store().flush();
        return preheat({"precompile", "--game", "played", "--jobs", jobs});
    }
    void replay_on_own_device() {
        m_game.store().flush();
        ObjectFactory driver{vkGetDeviceProcAddr, m_device, profile};
        runtime::DirectCacheDataStore data{m_game.store(), m_game.usage(), profile};
        runtime::PreloadedPipelines preloaded{0};
        runtime::LibraryCache libraries{driver, data, preloaded, m_setup.log()};
        precompile::LocalExecutor executor{m_setup.translators(), [&]() -> PipelineBuilder& { return libraries; }};
        remove(layer_log);
        m_game.precompile({.jobs = 2}, std::array{m_game.context(executor)});
    }
    // Since the last call, or since replay began.
    std::string driver_work() const {
        std::string work =
            preheat::format("{} compiled, {} optimised, {} hit", events("compile"), events("optimise"), events("hit"));
        remove(layer_log);
        return work;
    }
    store::Store& store() { return m_game.store(); }
    const translate::Stages& stored_stages() const { return m_game.translations().stages(); }

    PipelineRecorder recorder;
    DeviceProfile profile;

private:
    runtime::Setup m_setup{
        {.flags = {.game = "played", .cache_dir = cache}, .plugin_folders = {build_folder() / "lib/preheat"}}};
    runtime::Game m_game{m_setup, runtime::open_local_cache(m_setup)};
    VkInstance m_instance = VK_NULL_HANDLE;
    VkDevice m_device = VK_NULL_HANDLE;
    std::vector<std::function<void()>> m_endings;
    uint64_t m_pretended = 0;
};

} // namespace

BOOST_AUTO_TEST_CASE(a_game_on_any_version_that_draws_to_a_window_finds_what_replay_built) {
    for (const uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_1, VK_API_VERSION_1_3}) {
        Game game{version, {"robustBufferAccess"}};
        game.info.pNext = nullptr;
        game.info.renderPass = game.CREATE(RenderPass, PlainPass{}.info);
        game.play(game.info);
        BOOST_TEST(game.driver_work() == "2 compiled, 0 optimised, 0 hit");
        BOOST_TEST(game.replay().counts({"pipelines", "built", "remarks"}) == "pipelines 1, built 1, remarks []");
        BOOST_TEST(game.driver_work() == "2 compiled, 0 optimised, 0 hit");
        game.play(game.info);
        BOOST_TEST(game.driver_work() == "0 compiled, 0 optimised, 2 hit");
        BOOST_TEST(game.replay().number("built") == 0);
        // Without this, nothing would be created ahead.
        const auto part = game.store().get({store::tables::parts, game.store().keys(store::tables::parts).at(0)});
        BOOST_TEST((unpack<StoredBuildUnit>(part.value()).enabled == game.profile.enabled_hash));
    }
}

BOOST_AUTO_TEST_CASE(what_was_built_for_another_version_of_vulkan_is_not_taken_to_fit) {
    const Hash older = Game{VK_API_VERSION_1_1, {}}.profile.enabled_hash;
    BOOST_TEST((Game{VK_API_VERSION_1_1, {}}.profile.enabled_hash == older));
    BOOST_TEST((Game{VK_API_VERSION_1_2, {}}.profile.enabled_hash != older));
}

BOOST_AUTO_TEST_CASE(a_whole_pipeline_stays_whole_and_a_link_is_built_from_its_libraries_data) {
    Game game{VK_API_VERSION_1_3, modern};
    const auto play = [&] {
        const std::array libraries{game.play(game.library(vertex_input)), game.play(game.library(pre_raster)),
                                   game.play(game.library(fragment_shader)), game.play(game.library(fragment_output))};
        game.play(game.link(libraries, 0));
        game.play(game.link(libraries, VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT));
        game.play(game.info);
    };
    play();
    BOOST_TEST(game.replay().counts({"pipelines", "built", "percent"}) == "pipelines 7, built 4, percent 100");
    BOOST_TEST(game.driver_work() == "4 compiled, 1 optimised, 2 hit");
    play();
    BOOST_TEST(game.driver_work() == "0 compiled, 0 optimised, 5 hit");

    for (const Hash& key : game.store().keys(store::tables::driver_data)) {
        game.store().erase({store::tables::driver_data, key});
    }
    game.replay_on_own_device();
    BOOST_TEST(game.driver_work() == "4 compiled, 1 optimised, 2 hit");
    play();
    BOOST_TEST(game.driver_work() == "0 compiled, 0 optimised, 5 hit");
}

BOOST_AUTO_TEST_CASE(a_link_is_not_stored_without_the_code_of_its_libraries) {
    Game game{VK_API_VERSION_1_3, modern};
    const std::array libraries{to_handle<VkPipeline>(1)};
    game.recorder.created(libraries[0], game.recorder.describe(game.library(pre_raster)));
    const auto link = std::get<Recording>(game.recorder.describe(game.link(libraries, 0)));
    BOOST_TEST(!precompile::keep_recording(link, game.store(), game.stored_stages()).has_value());
    game.record(game.library(pre_raster));
    BOOST_TEST(precompile::keep_recording(link, game.store(), game.stored_stages()).has_value());
}

BOOST_AUTO_TEST_CASE(pipelines_are_replayed_in_order_of_first_use) {
    Game game{VK_API_VERSION_1_1, {}};
    const std::string order = "fbdaec";
    for (const char letter : order) {
        game.record(game.compute(spirv_of(PREHEAT_STAGE_COMPUTE, "", format("int test_layer_gate_{} = 1;", letter))));
    }
    game.replay("1");
    std::string built;
    std::istringstream log{read_file(game.layer_log)};
    for (std::string line; std::getline(log, line);) {
        built += line.starts_with("gate ") ? line.substr(5, 1) : "";
    }
    BOOST_TEST(built == order);
}

BOOST_AUTO_TEST_CASE(what_the_device_lacks_is_named_and_kept_from_the_driver) {
    Game game{VK_API_VERSION_1_3, {"dynamicRendering"}};
    game.record(game.compute(spirv_of(PREHEAT_STAGE_COMPUTE, "", "double d = 1;")));
    game.record(game.compute(spirv_of(PREHEAT_STAGE_COMPUTE, "shared vec4 all[60000];", "all[0] = vec4(0);")));
    game.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK;
    game.record(game.info);
    game.format = VK_FORMAT_B8G8R8A8_UNORM;
    game.record(game.library(pre_raster));
    const Result result = game.replay();
    BOOST_TEST(result.counts({"built", "pipelines_failed"}) == "built 0, pipelines_failed 0");
    BOOST_TEST(game.events("compile") == 0);
    for (const char* named : {"shaderFloat64", "shared memory", "VkFormat 131", "pipeline_library"}) {
        BOOST_TEST(contains(result.text("remarks"), named), named << " in " << result.text("remarks"));
    }
}

BOOST_AUTO_TEST_CASE(a_module_that_reflection_cannot_read_is_still_replayed) {
    Game game{VK_API_VERSION_1_1, {}};
    const Bytes code = spirv_of(PREHEAT_STAGE_COMPUTE, too_deep_to_reflect(), "deep = deep;");
    BOOST_TEST(reflect(code).why_unreadable != "");
    game.record(game.compute(code));
    BOOST_TEST(game.replay().counts({"built", "remarks"}) == "built 1, remarks []");
}

BOOST_AUTO_TEST_CASE(newer_state_is_replayed_if_the_device_has_it_and_else_named) {
    Game game{VK_API_VERSION_1_3,
              {"dynamicRendering", "VK_EXT_mesh_shader", "meshShader", "taskShader", "maintenance4",
               "VK_EXT_descriptor_buffer", "descriptorBuffer", "samplerYcbcrConversion", "VK_KHR_maintenance5",
               "maintenance5"}};
    int expected = 0;
    const auto record = [&](const auto& info, const char* feature) {
        game.record(info);
        expected += game.profile.enabled.contains(feature) ? 1 : 0;
    };
    VkComputePipelineCreateInfo compute = game.compute(spirv_of(PREHEAT_STAGE_COMPUTE, ""));
    compute.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    record(compute, "descriptorBuffer");
    compute.flags = 0;
    const VkPipelineCreateFlags2CreateInfoKHR wide{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, nullptr,
                                                   VK_PIPELINE_CREATE_2_DISABLE_OPTIMIZATION_BIT_KHR};
    compute.pNext = &wide;
    record(compute, "maintenance5");

    const VkSamplerYcbcrConversionInfo converted{
        VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
        game.pretend<VkSamplerYcbcrConversion>(
            VkSamplerYcbcrConversionCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
                                               .format = VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM})};
    constexpr auto clamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    auto* const sampler = game.pretend<VkSampler>(VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                                                      .pNext = &converted,
                                                                      .addressModeU = clamp,
                                                                      .addressModeV = clamp,
                                                                      .addressModeW = clamp});
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                               VK_SHADER_STAGE_COMPUTE_BIT, &sampler};
    auto* const set = game.pretend<VkDescriptorSetLayout>(
        VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    compute.layout = game.pretend<VkPipelineLayout>(
        VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set});
    record(compute, "samplerYcbcrConversion");

    const std::string extension = "#extension GL_EXT_mesh_shader : require\n";
    const Bytes task = spirv_of(PREHEAT_STAGE_TASK, extension, "EmitMeshTasksEXT(1, 1, 1);");
    const Bytes mesh =
        spirv_of(PREHEAT_STAGE_MESH, extension + "layout(triangles, max_vertices = 3, max_primitives = 1) out;",
                 "SetMeshOutputsEXT(0, 0);");
    std::array stages{game.stages[0], game.stages[0], game.stages[1]};
    stages[0].stage = VK_SHADER_STAGE_TASK_BIT_EXT;
    stages[0].module = game.pretend<VkShaderModule>(module_info(task));
    stages[1].stage = VK_SHADER_STAGE_MESH_BIT_EXT;
    stages[1].module = game.pretend<VkShaderModule>(module_info(mesh));
    game.info.stageCount = 3;
    game.info.pStages = stages.data();
    record(game.info, "taskShader");

    const Result result = game.replay();
    BOOST_TEST_MESSAGE("the device has " << expected << " of these; " << result.text("remarks"));
    BOOST_TEST(result.number("built") == expected);
    BOOST_TEST(result.number("remarks") == result.number("pipelines") - expected);
}
