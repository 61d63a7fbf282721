#include "host/vulkan/create_info/recorder.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/pipelines/replay.hpp"
#include "tests/host/vulkan/plain_state.hpp"

#include <boost/test/unit_test.hpp>

#include <thread>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::vulkan;
using Cause = Unrecorded::Cause;

namespace {

// Becomes a pointer or handle of any type that crashes whoever follows it.
constexpr struct {
    template <class T> operator T*() const { return reinterpret_cast<T*>(uintptr_t{0xdead0}); }
} poison;

constexpr auto unknown_type = static_cast<VkStructureType>(1999999000);

// The recorder never reads code, so any bytes will do.
const Bytes vertex_code(400, 'v');
const Bytes fragment_code(400, 'f');

struct Game : PlainState {
    explicit Game(uint64_t first_handle = 1) : m_next_handle(first_handle) {
        stages[0].module = create<VkShaderModule>(module_info(vertex_code));
        stages[1].module = create<VkShaderModule>(module_info(fragment_code));
        info.layout = create<VkPipelineLayout>(layout);
    }

    template <class Handle, class Info> Handle create(const Info& created) {
        recorder.created(m_next_handle, &created);
        return to_handle<Handle>(m_next_handle++);
    }
    VkPipeline create_library(const VkGraphicsPipelineCreateInfo& created) {
        recorder.created(to_handle<VkPipeline>(m_next_handle), recorder.describe(created));
        return to_handle<VkPipeline>(m_next_handle++);
    }

    Recording record(const VkGraphicsPipelineCreateInfo& which) const {
        return std::get<Recording>(recorder.describe(which));
    }
    std::string hash(const VkGraphicsPipelineCreateInfo& which) const {
        return hash_bytes(record(which).unit.description).hex();
    }
    std::string hash() const { return hash(info); }
    bool refused(Cause cause, uint32_t value = 0) const {
        const auto why = std::get<Unrecorded>(recorder.describe(info));
        return why.cause == cause && why.value == value;
    }

    PipelineRecorder recorder;
    VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};

private:
    uint64_t m_next_handle;
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_pipeline_has_the_same_hash_in_every_run_and_with_any_headers, Game) {
    BOOST_TEST(hash() == "f3ca72c06c0653f0b51a26b5a7167560");
    BOOST_TEST(Game{900}.hash() == hash());

    const std::string plain = hash();
    VkPipelineCreationFeedbackCreateInfo feedback{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, &rendering,
                                                  poison, 2, poison};
    info.pNext = &feedback;
    info.flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT |
                 VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                 VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    info.basePipelineHandle = poison;
    info.basePipelineIndex = 7;
    std::swap(stages[0], stages[1]);
    BOOST_TEST(hash() == plain);

    info.flags |= VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    const std::string with_buffers = hash();
    uint32_t value = 1;
    const VkSpecializationMapEntry entry{0, 0, sizeof value};
    const VkSpecializationInfo constants{1, &entry, sizeof value, &value};
    stages[0].pSpecializationInfo = &constants;
    const std::string specialised = hash();
    value = 2;
    BOOST_TEST((std::set{plain, with_buffers, specialised, hash()}.size()) == 4U);
}

BOOST_FIXTURE_TEST_CASE(code_given_inline_or_by_identifier_is_the_same_pipeline_and_never_in_its_description, Game) {
    const Recording by_module = record(info);
    const VkShaderModuleCreateInfo code = module_info(vertex_code);
    VkShaderModule module = std::exchange(stages[0].module, VK_NULL_HANDLE);
    stages[0].pNext = &code;
    BOOST_TEST(record(info).unit.description == by_module.unit.description);
    BOOST_TEST(record(info).code.at(0)->bytes == vertex_code);
    BOOST_TEST(!contains(by_module.unit.description, "vvvv"));

    VkShaderModuleIdentifierEXT identifier{.identifierSize = 3, .identifier = {1, 2, 3}};
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT named{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr, 3, identifier.identifier};
    stages[0].pNext = &named;
    BOOST_TEST(refused(Cause::unmapped_identifier));
    recorder.identified(identifier, module);
    recorder.destroyed(VK_OBJECT_TYPE_SHADER_MODULE, to_number(module));
    BOOST_TEST(record(info).unit.description == by_module.unit.description);
    identifier.identifier[0] = 9;
    recorder.identified(identifier, code);
    BOOST_TEST(record(info).code.at(0)->bytes == vertex_code);
}

BOOST_FIXTURE_TEST_CASE(code_is_let_go_with_its_module_or_once_its_identifier_is_old, Game) {
    const std::weak_ptr vertex = record(info).code.at(0);
    const std::weak_ptr fragment = record(info).code.at(1);
    create_library(library(pre_raster));
    recorder.identified({.identifierSize = 1}, stages[1].module);
    // A driver may give two equal objects one handle.
    const VkShaderModuleCreateInfo again = module_info(vertex_code);
    recorder.created(to_number(stages[0].module), &again);
    recorder.destroyed(VK_OBJECT_TYPE_SHADER_MODULE, to_number(stages[0].module));
    const std::weak_ptr second_vertex = record(info).code.at(0);
    for (const auto& stage : stages) {
        recorder.destroyed(VK_OBJECT_TYPE_SHADER_MODULE, to_number(stage.module));
    }
    BOOST_TEST(refused(Cause::unknown_object, VK_OBJECT_TYPE_SHADER_MODULE));
    BOOST_TEST((vertex.expired() && second_vertex.expired() && !fragment.expired()));

    const Bytes large(PipelineRecorder::max_identified_bytes / 4, 'x');
    for (uint8_t number = 1; number != 5; ++number) {
        recorder.identified({.identifierSize = 1, .identifier = {number}}, module_info(large));
    }
    BOOST_TEST(fragment.expired());
}

BOOST_FIXTURE_TEST_CASE(what_cannot_be_described_is_named_and_never_dropped, Game) {
    const VkBaseInStructure unknown{unknown_type};
    raster.pNext = &unknown;
    BOOST_TEST(refused(Cause::unknown_struct, unknown_type));
    raster.pNext = nullptr;

    const VkPipelineBinaryInfoKHR binaries{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR};
    rendering.pNext = &binaries;
    BOOST_TEST(refused(Cause::binaries));
    rendering.pNext = nullptr;

    make_dynamic({static_cast<VkDynamicState>(1000999000)});
    BOOST_TEST(refused(Cause::unknown_state, 1000999000));
    make_dynamic({});

    auto* const sampler = create<VkSampler>(VkSamplerCreateInfo{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, &unknown});
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, 1, &sampler};
    auto* const set = create<VkDescriptorSetLayout>(
        VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    info.layout = create<VkPipelineLayout>(VkPipelineLayoutCreateInfo{layout.sType, nullptr, 0, 1, &set});
    BOOST_TEST(refused(Cause::unknown_struct, unknown_type));

    const std::array libraries{create_library(library(pre_raster))};
    info.layout = create<VkPipelineLayout>(layout);
    info = link(libraries, 0);
    BOOST_TEST(refused(Cause::unknown_object, VK_OBJECT_TYPE_PIPELINE));
}

BOOST_FIXTURE_TEST_CASE(the_64_bit_flags_replace_the_others_and_hints_alone_are_no_flags, Game) {
    const std::string plain = hash();
    VkPipelineCreateFlags2CreateInfo flags_2{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO};
    rendering.pNext = &flags_2;
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    flags_2.flags = VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    BOOST_TEST(hash() == plain);
    BOOST_TEST(!record(info).library);
    flags_2.flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT;
    BOOST_TEST(hash() != plain);
    flags_2.flags = VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR;
    BOOST_TEST(refused(Cause::binaries));
}

BOOST_FIXTURE_TEST_CASE(every_dynamic_state_of_the_registry_is_recorded, Game) {
    std::set<std::string> names;
    for (const registry::Enumerant& state : registry::dynamic_states.values) {
        make_dynamic({static_cast<VkDynamicState>(state.value)});
        names.insert(hash());
    }
    BOOST_TEST(registry::dynamic_states.find(VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT) != nullptr);
    BOOST_TEST(names.size() >= 73U);
}

BOOST_FIXTURE_TEST_CASE(a_library_is_read_only_for_the_state_of_its_subset, Game) {
    for (const VkFlags own : {vertex_input, pre_raster, fragment_shader, fragment_output}) {
        rendering.pColorAttachmentFormats = &format;
        VkGraphicsPipelineCreateInfo part = library(own);
        part.layout = own == pre_raster || own == fragment_shader ? part.layout : VK_NULL_HANDLE;
        const std::string clean = hash(part);
        const auto poison_unless = [&](VkFlags users, auto& pointer) {
            if ((own & users) == 0) {
                pointer = poison;
            }
        };
        poison_unless(vertex_input, part.pVertexInputState);
        poison_unless(vertex_input, part.pInputAssemblyState);
        poison_unless(0, part.pTessellationState);
        poison_unless(pre_raster, part.pViewportState);
        poison_unless(pre_raster, part.pRasterizationState);
        poison_unless(fragment_shader, part.pDepthStencilState);
        poison_unless(fragment_shader | fragment_output, part.pMultisampleState);
        poison_unless(fragment_output, part.pColorBlendState);
        poison_unless(fragment_output, rendering.pColorAttachmentFormats);
        poison_unless(pre_raster | fragment_shader, part.pStages);
        poison_unless(pre_raster | fragment_shader, part.layout);
        poison_unless(~vertex_input, part.renderPass);
        part.stageCount = 1;
        BOOST_TEST(hash(part) == clean);
        BOOST_TEST(record(part).compiles() == (own == pre_raster || own == fragment_shader));
    }
}

BOOST_FIXTURE_TEST_CASE(a_link_holds_its_libraries_and_compiles_only_if_it_is_optimised, Game) {
    const std::array libraries{create_library(library(vertex_input)), create_library(library(pre_raster)),
                               create_library(library(fragment_shader)), create_library(library(fragment_output))};
    VkGraphicsPipelineCreateInfo fast = link(libraries, 0);
    fast.pRasterizationState = poison;
    fast.pColorBlendState = poison;
    fast.renderPass = poison;
    BOOST_TEST(!record(fast).compiles());
    BOOST_TEST(plan_replay(record(fast).unit.description).size() == 2U);

    const Recording optimised = record(link(libraries, VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT));
    const auto steps = plan_replay(optimised.unit.description);
    BOOST_TEST_REQUIRE(steps.size() == 3U);
    BOOST_TEST(steps[0].unit.description == record(library(pre_raster)).unit.description);
    BOOST_TEST((steps[2].unit.modules == optimised.unit.modules && optimised.unit.modules.size() == 2));

    // A library that discards all leaves the fragment state of what links it unread.
    raster.rasterizerDiscardEnable = VK_TRUE;
    const std::array discarding{create_library(library(pre_raster))};
    rendering.pNext = link(discarding, 0).pNext;
    VkGraphicsPipelineCreateInfo rest = library(vertex_input | fragment_output);
    const std::string clean = hash(rest);
    rest.pMultisampleState = poison;
    rest.pColorBlendState = poison;
    BOOST_TEST(hash(rest) == clean);
}

BOOST_FIXTURE_TEST_CASE(state_that_is_dynamic_is_not_read, Game) {
    VkPipelineDiscardRectangleStateCreateInfoEXT discards{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT, .discardRectangleCount = 1};
    VkPipelineColorWriteCreateInfoEXT writes{VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, nullptr, 1};
    VkPipelineSampleLocationsStateCreateInfoEXT locations{
        VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT, nullptr, VK_TRUE};
    VkPipelineViewportWScalingStateCreateInfoNV scaling{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_W_SCALING_STATE_CREATE_INFO_NV, nullptr, VK_TRUE, 1};
    VkPipelineViewportExclusiveScissorStateCreateInfoNV exclusive{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV, &scaling, 1};
    VkPipelineRasterizationLineStateCreateInfoEXT line{
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
    raster.pNext = &line;
    rendering.pNext = &discards;
    blend.pNext = &writes;
    samples.pNext = &locations;
    viewport.pNext = &exclusive;
    make_dynamic({VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
                  VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
                  VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
                  VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT,
                  VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT, VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV,
                  VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV, VK_DYNAMIC_STATE_LINE_WIDTH});
    const std::string clean = hash();
    info.pVertexInputState = poison;
    viewport.pViewports = poison;
    viewport.pScissors = poison;
    samples.pSampleMask = poison;
    blend.pAttachments = poison;
    blend.attachmentCount = 77;
    discards.pDiscardRectangles = poison;
    writes.pColorWriteEnables = poison;
    locations.sampleLocationsInfo = {.pNext = poison, .sampleLocationsCount = 4, .pSampleLocations = poison};
    scaling.pViewportWScalings = poison;
    exclusive.pExclusiveScissors = poison;
    raster.lineWidth = 77;
    line.lineStippleFactor = line.lineStipplePattern = 77;
    BOOST_TEST(hash() == clean);
}

BOOST_FIXTURE_TEST_CASE(a_number_counts_only_while_its_state_may_be_on_and_is_not_dynamic, Game) {
    rendering.depthAttachmentFormat = VK_FORMAT_D32_SFLOAT_S8_UINT;
    const auto check = [&](auto& number, auto& enable, auto on, VkDynamicState of_enable, VkDynamicState of_number) {
        const auto counts = [&](bool is_on, std::vector<VkDynamicState> dynamic_states) {
            make_dynamic(std::move(dynamic_states));
            enable = is_on ? on : decltype(on){};
            number = {};
            const std::string before = hash();
            number = static_cast<std::remove_reference_t<decltype(number)>>(7);
            return hash() != before;
        };
        BOOST_TEST((counts(true, {}) && counts(false, {of_enable})), of_number);
        BOOST_TEST((!counts(false, {}) && !counts(true, {of_number})), of_number);
    };
    check(raster.depthBiasClamp, raster.depthBiasEnable, VK_TRUE, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
          VK_DYNAMIC_STATE_DEPTH_BIAS);
    check(depth.maxDepthBounds, depth.depthBoundsTestEnable, VK_TRUE, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
          VK_DYNAMIC_STATE_DEPTH_BOUNDS);
    for (const auto& [number, state] : {std::pair{&depth.front.compareMask, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK},
                                        {&depth.back.writeMask, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK},
                                        {&depth.back.reference, VK_DYNAMIC_STATE_STENCIL_REFERENCE}}) {
        check(*number, depth.stencilTestEnable, VK_TRUE, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, state);
    }
    check(blend.logicOp, blend.logicOpEnable, VK_TRUE, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT,
          VK_DYNAMIC_STATE_LOGIC_OP_EXT);
    check(blend.blendConstants[3], target.dstAlphaBlendFactor, VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA,
          VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, VK_DYNAMIC_STATE_BLEND_CONSTANTS);
}

BOOST_AUTO_TEST_CASE(a_samplers_numbers_count_only_where_it_uses_them) {
    const auto name_of = [](VkSamplerCreateInfo info) {
        ObjectTracker objects;
        info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
        objects.add(1, &info);
        return objects.find(VK_OBJECT_TYPE_SAMPLER, 1)->name;
    };
    constexpr auto less = VK_COMPARE_OP_LESS;
    constexpr auto white = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
    constexpr auto border = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    BOOST_TEST(name_of({.maxAnisotropy = 4, .compareOp = less, .borderColor = white}) == name_of({}));
    BOOST_TEST(name_of({.anisotropyEnable = VK_TRUE, .maxAnisotropy = 4}) != name_of({.anisotropyEnable = VK_TRUE}));
    BOOST_TEST(name_of({.compareEnable = VK_TRUE, .compareOp = less}) != name_of({.compareEnable = VK_TRUE}));
    BOOST_TEST(name_of({.addressModeW = border, .borderColor = white}) != name_of({.addressModeW = border}));
}

BOOST_FIXTURE_TEST_CASE(state_that_the_stages_and_targets_leave_unused_is_not_read, Game) {
    stages[0].stage = VK_SHADER_STAGE_MESH_BIT_EXT;
    format = VK_FORMAT_UNDEFINED;
    std::string clean = hash();
    info.pVertexInputState = poison;
    info.pInputAssemblyState = poison;
    info.pDepthStencilState = poison;
    info.pColorBlendState = poison;
    info.subpass = 9;
    BOOST_TEST(hash() == clean);

    info.renderPass = create<VkRenderPass>(PlainPass{}.info);
    info.subpass = 0;
    info.pColorBlendState = &blend;
    clean = hash();
    rendering.pColorAttachmentFormats = poison;
    BOOST_TEST(hash() == clean);
    target.colorWriteMask = 1;
    BOOST_TEST(hash() != clean);
}

BOOST_FIXTURE_TEST_CASE(threads_create_describe_and_destroy_at_once, Game) {
    const std::string expected = hash();
    std::atomic<int> equal = 0;
    {
        std::array<std::jthread, 4> threads;
        uint64_t next_handle = 100;
        for (std::jthread& thread : threads) {
            thread = std::jthread{[&, handle = next_handle++] {
                VkGraphicsPipelineCreateInfo own = info;
                own.layout = to_handle<VkPipelineLayout>(handle);
                for (int round = 0; round != 500; ++round) {
                    recorder.created(handle, &layout);
                    equal += hash(own) == expected ? 1 : 0;
                    recorder.destroyed(VK_OBJECT_TYPE_PIPELINE_LAYOUT, handle);
                }
            }};
        }
    }
    BOOST_TEST(equal == 2000);
}

BOOST_AUTO_TEST_CASE(state_that_a_device_lacks_is_named) {
    const DeviceProfile device{
        .enabled = {"VK_VERSION_1_0", "VK_VERSION_1_3", "dynamicRendering", "VK_EXT_extended_dynamic_state3",
                    "VK_VERSION_1_4", "VK_EXT_depth_bias_control"},
        .limits = {.sets = 4, .push_constant_bytes = 128, .colour_targets = 4, .sample_counts = 1},
        .formats = {{VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT}}};
    const auto obstacle = [&](const std::function<void(Game&)>& change) -> std::string {
        Game game;
        change(game);
        try {
            require_state_support(game.record(game.info).unit.description, device);
            return "none";
        } catch (const Error& error) {
            return error.code() == PREHEAT_UNSUPPORTED ? error.what() : "";
        }
    };
    const VkPipelineRasterizationDepthClipStateCreateInfoEXT clip{
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT};
    const VkPushConstantRange range{1, 64, 128};
    const VkPipelineCreateFlags2CreateInfo heaps{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                 VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
    const VkDepthBiasRepresentationInfoEXT units{VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT, nullptr,
                                                 VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT};
    const VkPipelineRasterizationLineStateCreateInfo lines{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO, .stippledLineEnable = VK_TRUE};
    const uint32_t location = 1;
    const VkRenderingAttachmentLocationInfo remapped{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, nullptr, 1,
                                                     &location};
    const std::map<std::string, std::function<void(Game&)>> changes{
        {"none",
         [](Game& game) {
             game.raster.lineWidth = 2;
             game.make_dynamic({VK_DYNAMIC_STATE_LINE_WIDTH});
         }},
        {"wideLines", [](Game& game) { game.raster.lineWidth = 2; }},
        {"dualSrcBlend", [](Game& game) { game.target.dstAlphaBlendFactor = VK_BLEND_FACTOR_SRC1_ALPHA; }},
        {"VK_EXT_depth_clip_enable", [&](Game& game) { game.raster.pNext = &clip; }},
        {"VK_EXT_descriptor_heap", [&](Game& game) { game.rendering.pNext = &heaps; }},
        {"floatRepresentation",
         [&](Game& game) {
             game.raster.depthBiasEnable = VK_TRUE;
             game.raster.pNext = &units;
         }},
        {"stippledRectangularLines", [&](Game& game) { game.raster.pNext = &lines; }},
        {"dynamicRenderingLocalRead", [&](Game& game) { game.rendering.pNext = &remapped; }},
        {"VK_EXT_descriptor_buffer",
         [](Game& game) { game.info.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT; }},
        {"extendedDynamicState3PolygonMode",
         [](Game& game) { game.make_dynamic({VK_DYNAMIC_STATE_POLYGON_MODE_EXT}); }},
        {"VkFormat 37 as a colour attachment", [](Game& game) { game.format = VK_FORMAT_R8G8B8A8_UNORM; }},
        {"8 samples", [](Game& game) { game.samples.rasterizationSamples = VK_SAMPLE_COUNT_8_BIT; }},
        {"VK_KHR_swapchain", [](Game& game) { game.info.renderPass = game.create<VkRenderPass>(PlainPass{}.info); }},
        {"3 uniform buffers",
         [](Game& game) {
             const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 3, 1};
             auto* const set = game.create<VkDescriptorSetLayout>(VkDescriptorSetLayoutCreateInfo{
                 VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
             game.info.layout =
                 game.create<VkPipelineLayout>(VkPipelineLayoutCreateInfo{game.layout.sType, nullptr, 0, 1, &set});
         }},
        {"192 bytes of push constants", [&](Game& game) {
             game.layout.pushConstantRangeCount = 1;
             game.layout.pPushConstantRanges = &range;
             game.info.layout = game.create<VkPipelineLayout>(game.layout);
         }}};
    for (const auto& [named, change] : changes) {
        BOOST_TEST(contains(obstacle(change), named), named << ": " << obstacle(change));
    }
}

BOOST_FIXTURE_TEST_CASE(depth_clipping_and_a_range_for_depth_clamping_need_only_their_extensions, Game) {
    DeviceProfile device{.enabled = {"VK_VERSION_1_0", "VK_VERSION_1_2", "VK_VERSION_1_3", "dynamicRendering",
                                     "depthClamp", "VK_EXT_depth_clip_enable", "VK_EXT_depth_clamp_control"},
                         .limits = {.sets = 4, .push_constant_bytes = 128, .colour_targets = 4, .sample_counts = 1},
                         .formats = {{VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT}}};
    const VkPipelineRasterizationDepthClipStateCreateInfoEXT clip{
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT, nullptr, 0, VK_TRUE};
    const VkDepthClampRangeEXT range{0, 0.5F};
    const VkPipelineViewportDepthClampControlCreateInfoEXT clamp{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT, nullptr,
        VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT, &range};
    VkPipelineViewportStateCreateInfo clamped = *info.pViewportState;
    clamped.pNext = &clamp;
    info.pViewportState = &clamped;
    raster.depthClampEnable = VK_TRUE;
    raster.pNext = &clip;
    const Bytes description = record(info).unit.description;
    BOOST_CHECK_NO_THROW(require_state_support(description, device));
    device.enabled.erase("VK_EXT_depth_clamp_control");
    BOOST_CHECK_THROW(require_state_support(description, device), Error);
}

BOOST_FIXTURE_TEST_CASE(a_mapping_for_all_types_of_resource_needs_only_descriptor_heaps, Game) {
    const DeviceProfile device{
        .enabled = {"VK_VERSION_1_0", "VK_VERSION_1_4", "VK_EXT_descriptor_heap", "descriptorHeap"}};
    VkDescriptorSetAndBindingMappingEXT mapping{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
                                                .resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT};
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mappings{
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, 1, &mapping};
    const VkPipelineCreateFlags2CreateInfo heaps{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                 VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
    VkComputePipelineCreateInfo compute{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, &heaps, 0, stages[0]};
    compute.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    compute.stage.pNext = &mappings;
    const auto check = [&] {
        require_state_support(std::get<Recording>(recorder.describe(compute)).unit.description, device);
    };
    BOOST_CHECK_NO_THROW(check());
    compute.pNext = nullptr;
    BOOST_CHECK_THROW(check(), Error);
    compute.pNext = &heaps;
    mapping.resourceMask = 1U << 30;
    BOOST_CHECK_THROW(check(), Error);
}
