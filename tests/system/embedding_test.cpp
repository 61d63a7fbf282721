// libpreheat in this process, for what the sample game does not do.
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/device.h>
#include <preheat/plugin.hpp>

#include <thread>

using namespace preheat::test;

namespace {

using Stage = std::unique_ptr<preheat_stage, decltype(&preheat_stage_release)>;

#define REQUIRE_OK(call) BOOST_TEST_REQUIRE((call) == PREHEAT_OK, preheat_last_error())

struct Opened : Sandbox {
    std::string log;
    preheat_game* handle = nullptr;

    preheat_status open(std::vector<const char*> overrides = {}, uint32_t strict = 0) {
        preheat_close(handle);
        overrides.push_back(nullptr);
        const preheat_options options{
            .struct_size = sizeof options,
            .strict = strict,
            .cache_dir = cache.c_str(),
            .overrides = overrides.data(),
            .log = [](void* lines, preheat_log_level, const char* line) { *static_cast<std::string*>(lines) += line; },
            .log_context = &log};
        return preheat_open(&options, &handle);
    }

    Opened() { REQUIRE_OK(open()); }
    ~Opened() { preheat_close(handle); }

    [[nodiscard]] Stage stage(preheat_stage_kind kind, const std::string& code,
                              const preheat_answerer* answerer = nullptr) const {
        const std::string source = "#version 450\n" + code;
        const preheat_program program{sizeof program, kind, "glsl", nullptr, preheat::bytes_of(source)};
        preheat_stage* resolved = nullptr;
        REQUIRE_OK(preheat_resolve(handle, &program, answerer, &resolved));
        return {resolved, preheat_stage_release};
    }

    [[nodiscard]] uint64_t translated_live() const {
        preheat_figures figures{sizeof figures};
        preheat_get_figures(handle, &figures);
        return figures.translated_live;
    }
};

struct Attached : Opened {
    std::string validation;
    VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    preheat_gpu gpu{sizeof gpu, vkGetInstanceProcAddr, &application};
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    VkDevice vulkan = VK_NULL_HANDLE;
    preheat_device* device = nullptr;

    const VkViewport viewport{0, 0, 8, 8, 0, 1};
    const VkRect2D scissor{{0, 0}, {8, 8}};
    VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly{.sType =
                                                        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    VkPipelineRasterizationStateCreateInfo raster{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                  .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                 .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkGraphicsPipelineCreateInfo info{.pVertexInputState = &input,
                                      .pInputAssemblyState = &assembly,
                                      .pViewportState = &view,
                                      .pRasterizationState = &raster,
                                      .pMultisampleState = &samples};

    template <class Function> Function load(const char* name) const {
        return reinterpret_cast<Function>(vkGetInstanceProcAddr(gpu.instance, name));
    }

    Attached() {
        variables["TEST_LAYER_FAULTS"] = "1";
        for (const auto& [name, value] : variables) {
            setenv(name.c_str(), value.c_str(), 1);
        }
        const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        const VkInstanceCreateInfo instance{
            VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
        BOOST_TEST_REQUIRE(vkCreateInstance(&instance, nullptr, &gpu.instance) == VK_SUCCESS);
        const VkDebugUtilsMessengerCreateInfoEXT listening{
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            .pfnUserCallback = [](auto, auto, const auto* data, void* lines) -> VkBool32 {
                *static_cast<std::string*>(lines) += data->pMessage;
                return VK_FALSE;
            },
            .pUserData = &validation};
        load<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT")(gpu.instance, &listening, nullptr,
                                                                                   &messenger);
        uint32_t count = 1;
        vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical_device);

        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        VkDeviceCreateInfo created{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
        REQUIRE_OK(preheat_complete_device_info(handle, &gpu, &created));
        BOOST_TEST_REQUIRE(vkCreateDevice(gpu.physical_device, &created, nullptr, &vulkan) == VK_SUCCESS);
        REQUIRE_OK(preheat_attach(handle, &gpu, &created, vulkan, &device));
    }

    ~Attached() {
        preheat_detach(device);
        vkDestroyDevice(vulkan, nullptr);
        load<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(gpu.instance, messenger, nullptr);
        vkDestroyInstance(gpu.instance, nullptr);
        BOOST_TEST(validation == "");
    }

    preheat_status declare(const Stage& first, const Stage& second, preheat_pipeline*& pipeline) const {
        return preheat_declare_graphics(device, std::array{first.get(), second.get()}.data(), 2, &info, &pipeline);
    }
};

const std::string empty_main = "void main() {}";

} // namespace

BOOST_FIXTURE_TEST_CASE(a_bad_setting_is_logged_and_passed_over_unless_the_game_is_strict, Opened) {
    BOOST_TEST(open({"cache.backend=sqlit"}, 1) == PREHEAT_INVALID);
    BOOST_TEST(contains(preheat_last_error(), "\"sqlite\""));
    for (const uint64_t expected : {1, 0}) {
        REQUIRE_OK(open({"cache.backend=sqlit"}));
        (void)stage(PREHEAT_STAGE_COMPUTE, empty_main);
        BOOST_TEST(translated_live() == expected);
    }
    BOOST_TEST(contains(log, "cache.backend"));
}

BOOST_FIXTURE_TEST_CASE(each_answer_of_the_game_gets_its_own_stage, Opened) {
    preheat_reply reply = PREHEAT_REPLY_GIVEN;
    const preheat_answerer answerer{&reply, [](void* context, const preheat_question*, const preheat_sink*) {
                                        return *static_cast<preheat_reply*>(context);
                                    }};
    const auto has_fog = [&](preheat_reply given) {
        reply = given;
        const Stage resolved = stage(PREHEAT_STAGE_FRAGMENT, "#ifdef FOG\nint fog;\n#endif\n" + empty_main, &answerer);
        return contains(preheat::view(preheat_stage_get(resolved.get()).spirv), "fog");
    };
    for (int round = 0; round != 2; ++round) {
        BOOST_TEST(has_fog(PREHEAT_REPLY_GIVEN));
        BOOST_TEST(!has_fog(PREHEAT_REPLY_NONE));
        BOOST_TEST(!has_fog(PREHEAT_REPLY_DEFAULT));
        BOOST_TEST(translated_live() == 2U);
    }
}

BOOST_FIXTURE_TEST_CASE(a_file_is_resolved_inside_an_archive_and_an_error_names_it, Opened) {
    preheat_stage* found = nullptr;
    REQUIRE_OK(
        preheat_resolve_file(handle, "/usr/share/games/warzone2100/base.wz/shaders/vk/rect.frag", nullptr, &found));
    BOOST_TEST(preheat_stage_get(found).spirv.size > 400U);
    preheat_stage_release(found);

    for (const auto& [path, cause] : {std::pair{write_file(game / "bad.frag", "#version 450\n\nnonsense here;"), "3"},
                                      std::pair{game / "missing.frag", "no such file"},
                                      std::pair{std::filesystem::path{"/usr/bin/vkcube"}, "several programs"}}) {
        BOOST_TEST(preheat_resolve_file(handle, path.c_str(), nullptr, &found) != PREHEAT_OK);
        const std::string message = preheat_last_error();
        BOOST_TEST((message.starts_with(path.string()) && contains(message.substr(path.string().size()), cause)),
                   message);
        BOOST_TEST(found == nullptr);
    }
}

BOOST_FIXTURE_TEST_CASE(a_game_precompiles_its_files_in_its_own_process, Attached) {
    shader("a.vert", "a");
    shader("b.comp", "b");
    write_file(game / "c.frag", "nonsense");
    const std::array<const char*, 2> paths{game.c_str()};
    const preheat_precompile_options options{.struct_size = sizeof options, .paths = paths.data()};
    preheat_counts counts{sizeof counts};
    REQUIRE_OK(preheat_precompile(handle, nullptr, &options, &counts));
    BOOST_TEST((counts.programs == 3 && counts.translated == 2 && counts.failed == 1 && counts.built == 0));
    BOOST_TEST(contains(log, "c.frag"));
    REQUIRE_OK(preheat_precompile(handle, device, nullptr, &counts));
    BOOST_TEST((counts.reused == 2 && counts.built == 2));
    BOOST_TEST(precompile().counts({"translated", "built"}) == "translated 0, built 0");
}

BOOST_FIXTURE_TEST_CASE(stored_stages_are_loaded_before_the_game_asks_and_only_once, Attached) {
    shader("a.comp", "a");
    shader("b.comp", "b");
    precompile();
    const auto use = [&](const char* name) {
        preheat_stage* code = nullptr;
        preheat_pipeline* pipeline = nullptr;
        REQUIRE_OK(preheat_resolve_file(handle, (game / name).c_str(), nullptr, &code));
        REQUIRE_OK(preheat_declare_compute(device, Stage{code, preheat_stage_release}.get(), nullptr, &pipeline));
        REQUIRE_OK(preheat_wait(pipeline));
    };
    use("a.comp");
    BOOST_TEST(eventually([&] { return events("hit") == 2; }));
    use("b.comp");
    BOOST_TEST(events("hit") == 2);
    BOOST_TEST(events("compile") == 2);
}

BOOST_FIXTURE_TEST_CASE(threads_that_ask_for_one_pipeline_build_it_once_and_a_specialised_one_is_another, Attached) {
    const Stage code = stage(PREHEAT_STAGE_COMPUTE, "layout(local_size_x_id = 0) in;" + empty_main);
    std::array<preheat_pipeline*, 4> pipelines{};
    {
        std::vector<std::jthread> threads;
        threads.reserve(pipelines.size());
        for (preheat_pipeline*& pipeline : pipelines) {
            threads.emplace_back([&] {
                preheat_declare_compute(device, code.get(), nullptr, &pipeline);
                preheat_wait(pipeline);
            });
        }
    }
    BOOST_TEST(std::ranges::count(pipelines, pipelines[0]) == 4);
    BOOST_TEST(events("compile") == 1);

    const uint32_t size = 8;
    const VkSpecializationMapEntry entry{0, 0, sizeof size};
    const VkSpecializationInfo values{1, &entry, sizeof size, &size};
    const VkComputePipelineCreateInfo specialised{.stage = {.pSpecializationInfo = &values}};
    REQUIRE_OK(preheat_declare_compute(device, code.get(), &specialised, &pipelines[1]));
    REQUIRE_OK(preheat_wait(pipelines[1]));
    BOOST_TEST(events("compile") == 2);
}

BOOST_FIXTURE_TEST_CASE(a_render_pass_of_the_games_is_described_and_may_then_be_destroyed, Attached) {
    const VkSubpassDescription subpass{};
    const VkRenderPassCreateInfo pass{
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1, .pSubpasses = &subpass};
    vkCreateRenderPass(vulkan, &pass, nullptr, &info.renderPass);
    const Stage vertex = stage(PREHEAT_STAGE_VERTEX, empty_main);
    const Stage fragment = stage(PREHEAT_STAGE_FRAGMENT, empty_main);
    preheat_pipeline* pipeline = nullptr;
    BOOST_TEST(declare(vertex, fragment, pipeline) == PREHEAT_INVALID);
    BOOST_TEST(contains(preheat_last_error(), "preheat_describe"));

    REQUIRE_OK(preheat_describe(device, reinterpret_cast<uint64_t>(info.renderPass), &pass));
    REQUIRE_OK(declare(vertex, fragment, pipeline));
    vkDestroyRenderPass(vulkan, info.renderPass, nullptr);
    REQUIRE_OK(preheat_wait(pipeline));
    BOOST_TEST(events("link") == 1);
    BOOST_TEST(eventually([&] { return events("optimise") == 1; }));
}

BOOST_FIXTURE_TEST_CASE(an_input_attachment_in_a_shared_set_gets_a_valid_layout, Attached) {
    preheat_pipeline* pipeline = nullptr;
    REQUIRE_OK(declare(stage(PREHEAT_STAGE_VERTEX, empty_main),
                       stage(PREHEAT_STAGE_FRAGMENT,
                             "layout(input_attachment_index = 0, binding = 0) uniform subpassInput s;" + empty_main),
                       pipeline));
    BOOST_TEST(preheat_pipeline_set_layout(pipeline, 0) != VK_NULL_HANDLE);
}

BOOST_FIXTURE_TEST_CASE(stages_link_whichever_sets_they_declare, Attached) {
    const auto declaring = [](unsigned sets, int binding) {
        std::string code;
        for (int set = 0; set != 3; ++set) {
            if ((sets >> set & 1) != 0) {
                std::string block = "layout(set = #, binding = " + std::to_string(binding);
                block += ") uniform B# { vec4 v#; }; vec4 use# = v#;";
                std::ranges::replace(block, '#', static_cast<char>('0' + set));
                code += block;
            }
        }
        return code + empty_main;
    };
    for (unsigned pair = 0; pair != 64; ++pair) {
        preheat_pipeline* pipeline = nullptr;
        REQUIRE_OK(declare(stage(PREHEAT_STAGE_VERTEX, declaring(pair % 8, 0)),
                           stage(PREHEAT_STAGE_FRAGMENT, declaring(pair / 8, 1)), pipeline));
        REQUIRE_OK(preheat_wait(pipeline));
        BOOST_TEST((preheat_pipeline_set_layout(pipeline, 2) != VK_NULL_HANDLE) == ((pair & 044) != 0));
        BOOST_TEST_REQUIRE(validation == "", pair << ": " << validation);
    }
}

BOOST_FIXTURE_TEST_CASE(wrong_calls_and_failed_builds_are_errors_and_no_crash, Attached) {
    const Stage vertex = stage(PREHEAT_STAGE_VERTEX, empty_main);
    preheat_pipeline* pipeline = nullptr;
    BOOST_TEST(declare(vertex, vertex, pipeline) == PREHEAT_INVALID);
    BOOST_TEST(declare(vertex, {nullptr, nullptr}, pipeline) == PREHEAT_INVALID);
    BOOST_TEST(preheat_declare_compute(device, vertex.get(), nullptr, &pipeline) == PREHEAT_INVALID);
    BOOST_TEST(preheat_describe(device, 1, &application) == PREHEAT_INVALID);
    BOOST_TEST(preheat_wait(nullptr) == PREHEAT_INVALID);

    const Stage huge = stage(PREHEAT_STAGE_COMPUTE, "shared vec4 tile[1 << 20]; void main() { tile[0].x = 1; }");
    BOOST_TEST(preheat_declare_compute(device, huge.get(), nullptr, &pipeline) == PREHEAT_UNSUPPORTED);

    REQUIRE_OK(declare(vertex, stage(PREHEAT_STAGE_FRAGMENT, "int test_layer_fail;" + empty_main), pipeline));
    BOOST_TEST(preheat_wait(pipeline) == PREHEAT_FAILED);
    BOOST_TEST(preheat_bind(pipeline, VK_NULL_HANDLE) == PREHEAT_FAILED);
    BOOST_TEST(events("fail") == 1);
}
