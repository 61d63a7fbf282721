#include "host/vulkan/create_info/object_tracker.hpp"
#include "host/vulkan/pipelines/generic_form.hpp"
#include "host/vulkan/pipelines/plan.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"
#include "tests/host/vulkan/reflected.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::vulkan;

namespace {

constexpr auto vertex = PREHEAT_STAGE_VERTEX;
constexpr auto fragment = PREHEAT_STAGE_FRAGMENT;
constexpr auto compute = PREHEAT_STAGE_COMPUTE;

const std::string frame_set = "layout(set = 0, binding = 0) uniform Frame { vec4 sun; };";
const std::string texture_set = "layout(set = 1, binding = 0) uniform sampler2D albedo;";

struct Planning {
    DeviceProfile device{.enabled = {"VK_VERSION_1_0", "VK_VERSION_1_1", "tessellationShader"},
                         .limits = {4, 256, 16, 12, 4, 16, 4, 16, 16, 16, 4, {{128, 128, 64}, 128, 1024}},
                         .libraries = true,
                         .shared_sets = 1};
    std::map<Hash, ShaderReflection> interfaces;
    Checks checks = Checks::all;

    VkPipelineViewportStateCreateInfo viewport{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, nullptr, 1};
    VkPipelineRasterizationStateCreateInfo raster{VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO};
    VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO};
    VkPipelineDepthStencilStateCreateInfo depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkPipelineRenderingCreateInfo targets{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .depthAttachmentFormat = VK_FORMAT_D16_UNORM};

    Hash module(preheat_stage_kind stage, const std::string& declarations, const std::string& body = "") {
        return interfaces.insert(reflected(stage, declarations, body)).first->first;
    }

    Bytes alone(const Hash& hash) {
        return plan_alone(hash, interfaces.at(hash), interfaces.at(hash).entry_points.at(0), device).description;
    }

    Plan together(std::initializer_list<Hash> modules) {
        PlaceholderHandles placeholders;
        std::vector<VkPipelineShaderStageCreateInfo> stages;
        for (const Hash& hash : modules) {
            stages.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                              stage_flag(interfaces.at(hash).entry_points.at(0).stage),
                              placeholders.add<VkShaderModule>(hash.view()), "main"});
        }
        const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                .pNext = &targets,
                                                .pViewportState = &viewport,
                                                .pRasterizationState = &raster,
                                                .pMultisampleState = &samples,
                                                .pDepthStencilState = &depth};
        return plan_pipeline(
            ObjectTracker{}.describe(info, stages),
            [&](const Hash& hash) -> const ShaderReflection& { return interfaces.at(hash); }, device, checks);
    }

    bool built_ahead(const Hash& first, const Hash& second) {
        const Plan plan = together({first, second});
        return plan.units.at(1).description == alone(first) && plan.units.at(2).description == alone(second);
    }

    std::string obstacle(preheat_stage_kind stage, const std::string& declarations, const std::string& body = "") {
        const Hash hash = module(stage, declarations, body);
        try {
            alone(hash);
            return "none";
        } catch (const NeedsPipeline& error) {
            return std::string{"needs_pipeline: "} + error.what();
        } catch (const Error& error) {
            return (error.code() == PREHEAT_UNSUPPORTED ? "unsupported: " : "failed: ") + std::string{error.what()};
        }
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(planning, Planning)

BOOST_AUTO_TEST_CASE(a_stage_built_alone_is_the_library_that_its_pipelines_ask_for) {
    const Hash first = module(vertex, frame_set + "layout(push_constant) uniform Draw { mat4 place; };");
    const Hash second = module(fragment, frame_set + texture_set);
    BOOST_TEST(built_ahead(first, second));
    BOOST_TEST(built_ahead(first, module(fragment, frame_set)));
    BOOST_TEST(built_ahead(module(vertex, ""), module(fragment, "")));

    raster.cullMode = VK_CULL_MODE_BACK_BIT;
    raster.depthBiasEnable = depth.depthTestEnable = depth.stencilTestEnable = VK_TRUE;
    samples.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
    targets.depthAttachmentFormat = VK_FORMAT_D32_SFLOAT;
    BOOST_TEST(built_ahead(first, second));

    raster.polygonMode = VK_POLYGON_MODE_LINE;
    BOOST_TEST(!built_ahead(first, second));
}

BOOST_AUTO_TEST_CASE(stages_with_sets_of_their_own_fit_once_no_set_is_shared) {
    const Hash first = module(vertex, frame_set);
    const Hash second = module(fragment, texture_set);
    BOOST_TEST(!built_ahead(first, second));
    device.shared_sets = 0;
    BOOST_TEST(built_ahead(first, second));
}

BOOST_AUTO_TEST_CASE(a_pair_is_built_as_the_generic_form_of_what_its_pipelines_ask_for) {
    const std::array modules{module(vertex, frame_set),
                             module(fragment, "layout(binding = 1) uniform sampler s;" + texture_set)};
    const auto loose = [&](const Hash& hash) {
        return LooseStage{hash, &interfaces.at(hash), &interfaces.at(hash).entry_points.at(0)};
    };
    const auto pair = plan_pair(loose(modules[0]), loose(modules[1]), {}, device);
    for (const VkPolygonMode mode : {VK_POLYGON_MODE_FILL, VK_POLYGON_MODE_LINE}) {
        raster.polygonMode = mode;
        const Plan plan = together({modules[0], modules[1]});
        BOOST_TEST((plan.units.at(1).description == pair[0].description) == (mode == VK_POLYGON_MODE_FILL));
        BOOST_TEST((generic_form(plan.units.at(1)) == pair[0].description));
        BOOST_TEST((generic_form(plan.units.at(2)) == pair[1].description));
    }
    device.conventions = {.own_layouts = true, .render_passes = true};
    for (const BuildUnit& guess : plan_pair(loose(modules[0]), loose(modules[1]), {}, device)) {
        BOOST_TEST((generic_form(guess) == guess.description));
    }
}

BOOST_AUTO_TEST_CASE(a_pipeline_is_built_whole_without_libraries_or_a_rasteriser) {
    const Hash only = module(vertex, "");
    BOOST_TEST(together({only}).units.size() == 4U);
    raster.rasterizerDiscardEnable = VK_TRUE;
    BOOST_TEST(together({only}).units.size() == 1U);
    raster.rasterizerDiscardEnable = VK_FALSE;
    device.libraries = false;
    BOOST_TEST(together({only}).units.size() == 1U);
    BOOST_TEST(obstacle(vertex, "").starts_with("needs_pipeline"));
    BOOST_TEST(obstacle(compute, "") == "none");
}

BOOST_AUTO_TEST_CASE(newer_state_is_split_only_where_the_libraries_keep_its_meaning) {
    const Hash first = module(vertex, frame_set);
    VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO};
    targets.pNext = &flags;
    BOOST_TEST(built_ahead(first, module(fragment, frame_set)));
    flags.flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_BUFFER_BIT_EXT;
    BOOST_TEST((!together({first}).links() && !together({first}).layout.empty()));

    flags.flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT;
    const Plan with_heaps = together({first});
    BOOST_TEST((!with_heaps.links() && with_heaps.layout.empty()));
    PlaceholderHandles placeholders;
    BOOST_TEST(placeholders.read(with_heaps.units.at(0).description).as<VkGraphicsPipelineCreateInfo>().layout ==
               VK_NULL_HANDLE);

    const VkRenderingAttachmentLocationInfo locations{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO};
    targets.pNext = &locations;
    BOOST_TEST(!together({first}).links());
    targets.pNext = nullptr;
    const std::string reads = "layout(input_attachment_index = 0, set = 1, binding = 0) uniform subpassInput s;";
    BOOST_TEST(!together({first, module(fragment, reads)}).links());
    const VkDepthBiasRepresentationInfoEXT units{VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT, nullptr,
                                                 VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT};
    raster.pNext = &units;
    raster.depthBiasEnable = VK_TRUE;
    BOOST_TEST(!together({first}).links());
}

BOOST_AUTO_TEST_CASE(every_library_has_the_pipelines_robustness_once) {
    const VkPipelineRobustnessCreateInfo robustness{.sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO,
                                                    .images = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED};
    targets.pNext = &robustness;
    device.enabled.insert("pipelineRobustness");
    const Plan plan = together({module(vertex, frame_set), module(fragment, frame_set)});
    BOOST_TEST_REQUIRE(plan.units.size() == 4);
    for (const BuildUnit& library : plan.units) {
        PlaceholderHandles placeholders;
        const CreateInfo info = placeholders.read(library.description);
        const auto* found =
            find_chained<VkPipelineRobustnessCreateInfo>(info.as<VkBaseInStructure>().pNext, robustness.sType);
        BOOST_TEST_REQUIRE(found != nullptr);
        BOOST_TEST(found->images == robustness.images);
        BOOST_TEST(find_chained<void>(found->pNext, robustness.sType) == nullptr);
    }
}

BOOST_AUTO_TEST_CASE(a_games_own_device_is_not_refused_what_this_build_does_not_know) {
    const auto is_planned = [&](const Hash& hash, Checks how) {
        checks = how;
        try {
            return together({hash}).links();
        } catch (const Error& error) {
            BOOST_TEST(error.code() == PREHEAT_UNSUPPORTED);
            return false;
        }
    };
    const Hash plain = module(vertex, "");
    const ShaderReflection original = interfaces.at(plain);
    for (const auto change : {+[](ShaderReflection& one) { one.capabilities.push_back(60'000); },
                              +[](ShaderReflection& one) { one.extensions.emplace_back("SPV_KHR_of_the_future"); },
                              +[](ShaderReflection& one) { one.spirv_version = 0x10900; }}) {
        change(interfaces.at(plain) = original);
        BOOST_TEST((!is_planned(plain, Checks::all) && is_planned(plain, Checks::known)));
    }
    const Hash doubles = module(vertex, "double x;", "x = 1;");
    BOOST_TEST((!is_planned(doubles, Checks::known) && is_planned(doubles, Checks::none)));
}

BOOST_AUTO_TEST_CASE(a_default_size_does_not_count_against_a_pipeline_that_specialises_it) {
    const Hash hash = module(compute, "layout(local_size_x = 1024, local_size_x_id = 0) in;");
    const uint32_t size = 64;
    const VkSpecializationMapEntry entry{0, 0, sizeof size};
    const VkSpecializationInfo values{1, &entry, sizeof size, &size};
    PlaceholderHandles placeholders;
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                               VK_SHADER_STAGE_COMPUTE_BIT,
                                               placeholders.add<VkShaderModule>(hash.view()), "main"}};
    const auto plan = [&] {
        return plan_pipeline(
            ObjectTracker{}.describe(info), [&](const Hash&) -> const ShaderReflection& { return interfaces.at(hash); },
            device);
    };
    BOOST_CHECK_THROW(plan(), Error);
    info.stage.pSpecializationInfo = &values;
    BOOST_TEST(plan().units.size() == 1U);
}

BOOST_AUTO_TEST_CASE(what_a_device_cannot_take_is_named_before_the_driver_sees_it) {
    const std::string buffer = "layout(binding = 0) buffer Data { int count; };";
    const std::vector<std::pair<std::string, std::string>> cases{
        {obstacle(compute, "layout(local_size_x = 128) in; shared vec4 tile[64];", "tile[0] = vec4(0);"), "none"},
        {obstacle(compute, "layout(local_size_x = 16, local_size_y = 16) in;"),
         "unsupported: needs 256 invocations in"},
        {obstacle(compute, "layout(local_size_x = 129, local_size_x_id = 1) in;"),
         "unsupported: needs 129 invocations along"},
        {obstacle(compute, "shared vec4 tile[65];", "tile[0] = vec4(0);"), "unsupported: needs 1040 bytes of shared"},
        {obstacle(compute, "double x;", "x = 1;"), "unsupported: SPIR-V's Float64 needs shaderFloat64"},
        {obstacle(compute, "layout(push_constant) uniform P { vec4 v[17]; };"), "unsupported: needs 272 bytes of push"},
        {obstacle(compute, "layout(set = 4, binding = 0) uniform sampler s;"), "unsupported: needs 5 descriptor sets"},
        {obstacle(compute, "layout(binding = 0) uniform sampler2D s[17];"), "unsupported: needs 17 samplers"},
        {obstacle(vertex, "layout(location = 13) in mat4 m;"), "unsupported: needs 17 input locations"},
        {obstacle(fragment, "layout(location = 4) out vec4 c;"), "unsupported: needs 5 output locations"},
        {obstacle(fragment, buffer, "count = 1;"), "unsupported: writing to memory needs fragmentStoresAndAtomics"},
        {obstacle(fragment, "readonly " + buffer, "int x = count;"), "none"},
        {obstacle(PREHEAT_STAGE_TESS_CONTROL, "layout(vertices = 3) out;"), "needs_pipeline: a tess_control stage"},
        {obstacle(fragment, "layout(input_attachment_index = 0, binding = 0) uniform subpassInput s;"),
         "needs_pipeline: a stage that reads an input attachment"},
        {obstacle(fragment, "layout(constant_id = 0) const int n = 2; layout(binding = 3) uniform sampler s[n];"),
         "needs_pipeline: only the game's own layout says how long the array at set 0, binding 3"},
        {obstacle(compute, buffer + "layout(binding = 0) uniform sampler s;"), "needs_pipeline: set 0, binding 0 is"},
    };
    for (const auto& [found, expected] : cases) {
        BOOST_TEST(found.starts_with(expected), found << " is not " << expected);
    }
    device.enabled.insert("shaderFloat64");
    BOOST_TEST(obstacle(compute, "double x;", "x = 1;") == "none");
}

BOOST_AUTO_TEST_SUITE_END()
