#include "host/core/base/packing.hpp"
#include "host/core/store/envelope.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/game.hpp"
#include "host/vulkan/create_info/recorder.hpp"
#include "tests/host/vulkan/plain_state.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/test/unit_test.hpp>
#include <zlib.h>

#include <random>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::vulkan;
using boost::replace_all_copy;

namespace {

const Bytes signature{"\x81"
                      "FOSSILIZEDB\0\0\0\6",
                      16};

Bytes entry(int tag, uint64_t key, const Bytes& body, bool deflate = true) {
    Bytes stored = body;
    if (deflate) {
        uLongf size = compressBound(body.size());
        stored.resize(size);
        compress(reinterpret_cast<Bytef*>(stored.data()), &size, reinterpret_cast<const Bytef*>(body.data()),
                 body.size());
        stored.resize(size);
    }
    const uLong checksum = deflate ? crc32_z(0, reinterpret_cast<const Bytef*>(stored.data()), stored.size()) : 0;
    const std::array numbers{static_cast<uint32_t>(stored.size()), deflate ? 2U : 1U, static_cast<uint32_t>(checksum),
                             static_cast<uint32_t>(body.size())};
    return format("{:024x}{:016x}", tag, key) + Bytes{reinterpret_cast<const char*>(numbers.data()), 16} + stored;
}

// In `json`, #N is the key N.
Bytes body(const char* section, uint64_t key, const std::string& json) {
    std::string text = replace_all_copy(format(R"({{"version":6,"{}":{{"#{}":{}}}}})", section, key, json), "\n", "");
    for (size_t at = text.find('#'), digits = 0; at != std::string::npos; at = text.find('#')) {
        const std::string name = format("{:016x}", std::stoul(text.substr(at + 1), &digits));
        text.replace(at, digits + 1, name);
    }
    return text;
}

Bytes module_entry(uint64_t key, const Bytes& code) {
    Packer words;
    for (const uint32_t word : std::span{module_info(code).pCode, code.size() / 4}) {
        words.number(word);
    }
    const Bytes varints = words.take();
    const std::string json =
        format(R"({{"flags":0,"codeSize":{},"varintOffset":0,"varintSize":{}}})", code.size(), varints.size());
    return entry(4, key, body("shaderModules", key, json) + '\0' + varints);
}

std::string compute_json(uint64_t module, const std::string& more = "") {
    return format(R"({{"flags":0,"layout":"#3","basePipelineHandle":"#0","basePipelineIndex":-1,
        "stage":{{"flags":0,"stage":32,"module":"#{}","name":"main"{}}}}})",
                  module, more);
}

Bytes compute_entry(uint64_t key, uint64_t module, bool deflate = true) {
    return entry(7, key, body("computePipelines", key, compute_json(module)), deflate);
}

Bytes compute_code(uint64_t number) {
    return spirv_of(PREHEAT_STAGE_COMPUTE, "", format("int variable_{} = 1;", number));
}

const Bytes empty_layout = entry(3, 3, body("pipelineLayouts", 3, R"({"flags":0})"));

// What PlainState has.
std::string graphics_json(uint32_t flags, const std::string& stages, const std::string& rest) {
    return R"({"layout":"#3","subpass":0,"basePipelineHandle":"#0","basePipelineIndex":-1,
        "vertexInputState":{"flags":0,"bindings":[],"attributes":[]},
        "inputAssemblyState":{"flags":0,"topology":3,"primitiveRestartEnable":0},
        "viewportState":{"flags":0,"viewportCount":1,"scissorCount":1,"scissors":[{"x":1,"y":2,"width":3,"height":4}],
            "viewports":[{"x":0,"y":0.0,"width":8,"height":8.0,"minDepth":0,"maxDepth":1}]},
        "rasterizationState":{"flags":0,"depthClampEnable":0,"rasterizerDiscardEnable":0,"polygonMode":0,"cullMode":0,
            "frontFace":0,"depthBiasEnable":0,"depthBiasConstantFactor":0,"depthBiasClamp":0,"depthBiasSlopeFactor":0,
            "lineWidth":1},
        "multisampleState":{"flags":0,"rasterizationSamples":1,"sampleShadingEnable":0,"minSampleShading":0,
            "alphaToCoverageEnable":0,"alphaToOneEnable":0},
        "colorBlendState":{"flags":0,"logicOpEnable":0,"logicOp":0,"blendConstants":[0,0,0,0],"attachments":[{
            "blendEnable":0,"srcColorBlendFactor":0,"dstColorBlendFactor":0,"colorBlendOp":0,"srcAlphaBlendFactor":0,
            "dstAlphaBlendFactor":0,"alphaBlendOp":0,"colorWriteMask":15}]},)" +
           format(R"("renderPass":"#5","flags":{},"stages":[{}]{}}})", flags, stages, rest);
}

struct Importing : Sandbox {
    Importing() { variables.insert({{"HOME", folder / "home"}, {"XDG_DATA_HOME", ""}}); }

    Word archive(const std::string& name, const Bytes& entries) const {
        return write_file(game / name, signature + entries);
    }
    Result import(const Word& path, int status = 0) const {
        return preheat({"cache", "import", path, "--game", "imported"}, status);
    }
    Result replay() const { return preheat({"precompile", "--game", "imported"}); }

    template <class Look> auto in_cache(const Look& look) const {
        const runtime::Setup setup{
            {.flags = {.game = "imported", .cache_dir = cache}, .plugin_folders = {build_folder() / "lib/preheat"}}};
        runtime::Game opened{setup, runtime::open_local_cache(setup)};
        return look(opened);
    }
    // Writes what was imported as an archive, and imports that into an empty cache.
    void export_and_import_again() const {
        const std::filesystem::path file = folder / "again.FOZ";
        const std::vector<std::string> before = listed();
        BOOST_TEST(contains(preheat({"cache", "export", file, "--game", "imported"}, 2).out, "Give --with-code"));
        BOOST_TEST(!exists(file));
        BOOST_TEST(preheat({"cache", "export", file, "--with-code", "--game", "imported"}).number("left_out") == 0);
        preheat({"cache", "remove", "--game", "imported"});
        BOOST_TEST(import(file).counts({"left_out", "problems"}) == "left_out 0, problems []");
        BOOST_TEST(listed() == before, boost::test_tools::per_element());
    }
    std::vector<std::string> listed() const {
        std::vector<std::string> names;
        for (const auto& [name, uses] : in_cache([](runtime::Game& opened) { return opened.history().all(); })) {
            names.push_back(uses.listed && !uses.seen_in_play ? name.hex() : "");
        }
        return names;
    }

    // The recorder's side.
    template <class Handle, class Info> Handle create(const Info& info) {
        recorder.created(++handles, &info);
        return to_handle<Handle>(handles);
    }
    template <class Info> VkPipeline record(const Info& info) {
        const Described described = recorder.describe(info);
        recorded.push_back(hash_bytes(std::get<Recording>(described).unit.description).hex());
        recorder.created(to_handle<VkPipeline>(++handles), described);
        return to_handle<VkPipeline>(handles);
    }

    PipelineRecorder recorder;
    uint64_t handles = 100;
    std::vector<std::string> recorded;
};

} // namespace

BOOST_FIXTURE_TEST_CASE(imported_pipelines_are_those_that_play_records_in_order_and_replay_cleanly, Importing) {
    const Bytes vertex = spirv_of(PREHEAT_STAGE_VERTEX, "", "gl_Position = vec4(0);");
    const Bytes fragment = spirv_of(PREHEAT_STAGE_FRAGMENT, "layout(location = 0) out vec4 c;", "c = vec4(1);");
    PlainState state;
    state.info.pNext = nullptr;
    state.stages[0].module = create<VkShaderModule>(module_info(vertex));
    state.stages[1].module = create<VkShaderModule>(module_info(fragment));
    state.info.renderPass = create<VkRenderPass>(PlainPass{}.info);
    state.info.layout =
        create<VkPipelineLayout>(VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
    const std::array libraries{record(state.library(vertex_input | pre_raster)),
                               record(state.library(fragment_shader | fragment_output))};
    record(state.link(libraries, VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT));
    state.make_dynamic({VK_DYNAMIC_STATE_LINE_WIDTH, VK_DYNAMIC_STATE_DEPTH_BIAS});
    const std::array<char, 5> constants{1, 0, 0, 0, 2};
    const VkSpecializationMapEntry constant{7, 0, 4};
    const VkSpecializationInfo specialised{1, &constant, constants.size(), constants.data()};
    state.stages[1].pSpecializationInfo = &specialised;
    record(state.info);

    const std::string first = R"({"flags":0,"stage":1,"module":"#1","name":"main"})";
    const std::string second = R"({"flags":0,"stage":16,"module":"#2","name":"main")";
    const auto graphics = [](uint64_t key, const std::string& json) {
        return entry(6, key, body("graphicsPipelines", key, json));
    };
    const uint32_t library_flags = state.library(0).flags;
    // Neither file is complete, and the link comes before its libraries.
    archive("a.1.foz",
            graphics(30, R"({"flags":1024,"layout":"#3","renderPass":"#0","subpass":0,"basePipelineHandle":"#0",
                "basePipelineIndex":-1,"pNext":[{"sType":1000290000,"libraries":["#21","#20"]}]})") +
                module_entry(1, vertex) + entry(9, 1, "{}") + entry(77, 1, "of a later Fossilize") +
                entry(0, 8, R"({"version":6,"applicationInfo":{"applicationName":"a game","apiVersion":4198400,
                    "applicationVersion":3,"engineVersion":0},"physicalDeviceFeatures":{"robustBufferAccess":1,
                    "pNext":[{"sType":1000286000,"robustBufferAccess2":1,"robustImageAccess2":0,"nullDescriptor":0}]}})"));
    archive("a.0.whitelist.foz", entry(4, 1, "", false) + entry(4, 2, "an identifier", false));
    archive("bucket/b.foz",
            graphics(20, graphics_json(library_flags, second + "}", R"(,"pNext":[{"sType":1000320002,"flags":12}])")) +
                graphics(21, graphics_json(library_flags, first, R"(,"pNext":[{"sType":1000320002,"flags":3}])")) +
                graphics(10, graphics_json(2, first + "," + second + R"(,"specializationInfo":{"dataSize":5,
                    "data":"AQAAAAI=","mapEntries":[{"constantID":7,"offset":0,"size":4}]}})",
                                           R"(,"dynamicState":{"flags":0,"dynamicState":[2,3]})")) +
                module_entry(2, fragment) + empty_layout +
                entry(5, 5, body("renderPasses", 5, R"({"flags":0,"attachments":[{"flags":0,"format":44,"samples":1,
                    "loadOp":1,"storeOp":0,"stencilLoadOp":0,"stencilStoreOp":0,"initialLayout":0,
                    "finalLayout":1000001002}],"subpasses":[{"flags":0,"pipelineBindPoint":0,
                    "colorAttachments":[{"attachment":0,"layout":2}]}]})")));
    BOOST_TEST(import(game).counts({"pipelines", "added", "left_out", "ray_tracing", "problems"}) ==
               "pipelines 4, added 4, left_out 0, ray_tracing 1, problems []");
    BOOST_TEST(listed() == recorded, boost::test_tools::per_element());
    BOOST_TEST(in_cache([](runtime::Game& opened) {
        return precompile::is_strangers_pipeline(opened.store(), opened.history().subjects().at(0));
    }));
    BOOST_TEST(replay().counts({"built", "percent", "remarks"}) == "built 4, percent 100, remarks []");

    const auto choice = [&] { return in_cache([](runtime::Game& opened) { return opened.device_choice().value(); }); };
    BOOST_TEST((choice().application == "a game" && choice().api_version == VK_API_VERSION_1_1 &&
                choice().enabled == FeatureSet{"robustBufferAccess", "robustBufferAccess2"}));
    BOOST_TEST(import(game / "bucket").counts({"added", "left_out"}) == "added 0, left_out 2");
    BOOST_TEST(choice().application == "a game");

    preheat({"cache", "export", game / "played.list", "--game", "imported"});
    BOOST_TEST(preheat({"cache", "import", game / "played.list", "--game", "other"}).number("added") == 4);
    export_and_import_again();
    BOOST_TEST((choice().application == "a game" &&
                choice().enabled == FeatureSet{"robustBufferAccess", "robustBufferAccess2"}));
}

BOOST_FIXTURE_TEST_CASE(the_structs_that_fossilize_writes_in_its_own_way_are_read, Importing) {
    const VkSamplerYcbcrConversionInfo converted{VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
                                                 create<VkSamplerYcbcrConversion>(VkSamplerYcbcrConversionCreateInfo{
                                                     .sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
                                                     .format = VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM,
                                                     .components = {.g = VK_COMPONENT_SWIZZLE_G}})};
    const VkSamplerCustomBorderColorCreateInfoEXT border{
        VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT, &converted, {.uint32 = {1, 2, 3, 4}}};
    auto* const sampler = create<VkSampler>(
        VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .pNext = &border, .maxLod = 0.1F});
    const std::array types{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
    const VkMutableDescriptorTypeListEXT list{2, types.data()};
    const VkMutableDescriptorTypeCreateInfoEXT lists{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr,
                                                     1, &list};
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, 32, &sampler};
    const std::array sets{VkDescriptorSetLayout{},
                          create<VkDescriptorSetLayout>(VkDescriptorSetLayoutCreateInfo{
                              VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &lists, 0, 1, &binding})};
    record(VkComputePipelineCreateInfo{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                  create<VkShaderModule>(module_info("word")), "main"},
        .layout = create<VkPipelineLayout>(
            VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, sets.data()})});

    import(archive(
        "no extension",
        entry(1, 1, body("samplers", 1, R"({"flags":0,"magFilter":0,"minFilter":0,"mipmapMode":0,"addressModeU":0,
            "addressModeV":0,"addressModeW":0,"mipLodBias":0,"anisotropyEnable":0,"maxAnisotropy":0,"compareEnable":0,
            "compareOp":0,"minLod":0,"maxLod":0.10000000149011612,"borderColor":0,"unnormalizedCoordinates":0,
            "pNext":[{"sType":1000156000,"format":1000156006,"components":[0,4,0,0]},
                     {"sType":1000287000,"customBorderColor":[1,2,3,4],"format":0}]})")) +
            entry(2, 2, body("setLayouts", 2, R"({"flags":0,"bindings":[{"binding":0,"descriptorType":0,
                "descriptorCount":1,"stageFlags":32,"immutableSamplers":["#1"]}],
                "pNext":[{"sType":1000351002,"mutableDescriptorTypeLists":[[2,3]]}]})")) +
            entry(3, 3, body("pipelineLayouts", 3, R"({"flags":0,"setLayouts":["#0","#2"]})")) +
            entry(4, 4, body("shaderModules", 4, R"({"flags":0,"codeSize":4,"code":"d29yZA=="})")) +
            compute_entry(1, 4)));
    BOOST_TEST(listed() == recorded, boost::test_tools::per_element());
    export_and_import_again();
}

BOOST_FIXTURE_TEST_CASE(descriptor_heaps_and_the_state_of_vulkan_1_4_are_imported, Importing) {
    const VkSamplerReductionModeCreateInfo reduction{VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO, nullptr,
                                                     VK_SAMPLER_REDUCTION_MODE_MAX};
    const VkSamplerCreateInfo sampler{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                      .pNext = &reduction,
                                      .magFilter = VK_FILTER_LINEAR,
                                      .maxLod = 2.5F};
    std::array<VkDescriptorSetAndBindingMappingEXT, 3> mappings{};
    mappings.fill({VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT, nullptr, 1, 2, 3, 4});
    mappings[0].source = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT;
    mappings[0].sourceData.pushIndex = {
        .heapOffset = 64, .pushOffset = 8, .heapIndexStride = 32, .pEmbeddedSampler = &sampler};
    mappings[1].source = VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT;
    mappings[1].sourceData.pushAddressOffset = 16;
    mappings[2].source = VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT;
    mappings[2].sourceData.indirectAddress = {24, 128};
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mapped{
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, 3, mappings.data()};
    const uint32_t index = 1;
    const VkRenderingInputAttachmentIndexInfo inputs{VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO, nullptr,
                                                     1, nullptr, &index};
    const VkRenderingAttachmentLocationInfo locations{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, &inputs, 1,
                                                      &index};
    const VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, &locations,
                                                 VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
    const VkDepthBiasRepresentationInfoEXT units{VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT, nullptr,
                                                 VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT, VK_TRUE};
    const VkDepthClampRangeEXT range{0.25F, 0.5F};
    const VkPipelineViewportDepthClampControlCreateInfoEXT clamp{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT, nullptr,
        VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT, &range};
    const Bytes vertex = spirv_of(PREHEAT_STAGE_VERTEX, "");
    PlainState state;
    state.info.stageCount = 1;
    state.stages[0].module = create<VkShaderModule>(module_info(vertex));
    state.stages[0].pNext = &mapped;
    state.rendering.pNext = &flags;
    state.raster.pNext = &units;
    state.raster.depthBiasEnable = VK_TRUE;
    state.viewport.pNext = &clamp;
    record(state.info);

    const std::string place = R"({"descriptorSet":1,"firstBinding":2,"bindingCount":3,"resourceMask":4,)";
    const std::string stage =
        R"({"flags":0,"stage":1,"module":"#1","name":"main","pNext":[{"sType":1000135006,"mappings":[)" + place +
        R"("source":1,"sourceData":{"pushIndex":{"heapOffset":64,"pushOffset":8,"heapIndexStride":32,"heapArrayStride":0,
            "embeddedSampler":{"magFilter":1,"maxLod":2.5,"pNext":[{"sType":1000130001,"reductionMode":2}]}}}},)" +
        place + R"("source":6,"sourceData":{"pushAddressOffset":16}},)" + place +
        R"("source":7,"sourceData":{"indirectAddress":{"pushOffset":24,"addressOffset":128}}}]}]})";
    std::string json = graphics_json(0, stage, R"(,"pNext":[{"sType":1000470005,"flags":68719476736},
        {"sType":1000044002,"viewMask":0,"colorAttachmentFormats":[44]},
        {"sType":1000232001,"colorAttachmentCount":1,"colorAttachmentLocations":[1]},
        {"sType":1000232002,"colorAttachmentCount":1,"depthInputAttachmentIndex":1}])");
    for (const auto& [plain, changed] : std::map<std::string, std::string>{
             {R"("layout":"#3")", R"("layout":"#0")"},
             {R"("renderPass":"#5")", R"("renderPass":"#0")"},
             {R"("depthBiasEnable":0)",
              R"("depthBiasEnable":1,"pNext":[{"sType":1000283002,"depthBiasRepresentation":2,"depthBiasExact":1}])"},
             {R"("scissorCount":1)", R"("scissorCount":1,"pNext":[{"sType":1000582001,"depthClampMode":1,
                 "depthClampRange":{"minDepthClamp":0.25,"maxDepthClamp":0.5}}])"}}) {
        boost::replace_first(json, plain, changed);
    }
    const auto graphics = [](uint64_t key, const std::string& text) {
        return entry(6, key, body("graphicsPipelines", key, text));
    };
    const Result result = import(
        archive("a.foz", module_entry(1, vertex) + graphics(1, json) +
                             graphics(2, replace_all_copy(json, "pushAddressOffset", "pushDataOffset")) +
                             graphics(3, replace_all_copy(json, R"("source":6)", R"("source":99)")) +
                             entry(0, 8, R"({"version":6,"applicationInfo":{"apiVersion":4210688,"applicationVersion":0,
                         "engineVersion":0},"physicalDeviceFeatures":{"robustBufferAccess":0,"pNext":[
                         {"sType":1000068001,"pipelineRobustness":1},{"sType":1000574000,"maintenance8":1}]}})")));
    BOOST_TEST(listed() == recorded, boost::test_tools::per_element());
    BOOST_TEST(result.number("left_out") == 2);
    BOOST_TEST(contains(result.text("problems"), "pushAddressOffset"), result.text("problems"));
    const DeviceChoice choice = in_cache([](runtime::Game& opened) { return opened.device_choice().value(); });
    BOOST_TEST((choice.api_version == VK_API_VERSION_1_4 &&
                choice.enabled == FeatureSet{"maintenance8", "pipelineRobustness"}));
    export_and_import_again();
}

BOOST_FIXTURE_TEST_CASE(a_damaged_entry_costs_only_what_needs_it, Importing) {
    Bytes flipped = module_entry(1, compute_code(1));
    flipped.back() ^= 1;
    Bytes too_long = module_entry(2, compute_code(2));
    too_long[40] = static_cast<char>(too_long[40] ^ 0x40);
    const auto compute = [](uint64_t key, const std::string& json) {
        return entry(7, key, body("computePipelines", key, json));
    };
    const Bytes last = compute_entry(9, 3);
    const std::string file = archive(
        "a.foz",
        empty_layout + flipped + too_long + module_entry(3, compute_code(3)) + compute_entry(1, 1) +
            compute_entry(2, 2) + compute_entry(3, 3) + compute(4, "{") +
            compute(5, compute_json(3, R"(,"pNext":[{"sType":1999999000}])")) +
            compute(6, replace_all_copy(compute_json(3), "32", "\"32\"")) +
            entry(6, 7, body("graphicsPipelines", 7, R"({"pNext":[{"sType":1000290000,"libraries":["#7"]}]})")) +
            last.substr(0, last.size() - 3));
    const Result result = import(file);
    BOOST_TEST(result.counts({"pipelines", "left_out"}) == "pipelines 1, left_out 6");
    for (const char* cause : {"a.foz: at byte ", "module 0000000000000001 is left out: its checksum is wrong",
                              "damaged or cut short", "module 0000000000000002, which none of the archives has",
                              "JSON cannot be read", "sType 1999999000", "is not an integer", "needs it in turn"}) {
        BOOST_TEST(contains(result.text("problems"), cause), cause << " in " << result.text("problems"));
    }

    archive("b.foz", module_entry(1, compute_code(1)) + Bytes(200, '\0'));
    write_file(game / "c.foz", "");
    BOOST_TEST(import(game).counts({"pipelines", "added"}) == "pipelines 2, added 1");
    BOOST_TEST(replay().number("built") == 2);
}

BOOST_FIXTURE_TEST_CASE(no_damage_to_an_unchecked_entry_crashes_the_import_or_loses_the_others, Importing) {
    std::mt19937 random{1};
    const Bytes whole =
        body("graphicsPipelines", 1, graphics_json(0, R"({"flags":0,"stage":1,"module":"#1","name":"m"})", ""));
    Bytes entries = empty_layout + module_entry(1, compute_code(1));
    for (uint64_t key = 2; key != 2000; ++key) {
        Bytes text = replace_all_copy(whole, "0000000000000005", "0000000000000000");
        text.replace(text.find("0000000000000001"), 16, format("{:016x}", key));
        const size_t from = text.find_first_of("0123456789[{", random() % (text.size() - 100));
        text.replace(from, random() % 2, std::array{"-", "99999999999", "[", "null", "{}", "7", "1e99"}[random() % 7]);
        entries += entry(6, key, text, false);
    }
    const Result result = import(archive("a.foz", entries + compute_entry(1, 1)));
    BOOST_TEST((result.number("left_out") > 500 && result.number("pipelines") > 20));
    BOOST_TEST(result.number("problems") == 100);
}

BOOST_FIXTURE_TEST_CASE(a_pipeline_that_no_game_could_have_given_is_left_out, Importing) {
    const auto graphics = [](uint64_t key, const std::string& rest) {
        return entry(6, key, body("graphicsPipelines", key, R"({"layout":"#3","renderPass":"#0","subpass":0,)" + rest));
    };
    Bytes entries = empty_layout + graphics(1, R"("flags":0,"dynamicState":{"flags":0,"dynamicStateCount":5}})") +
                    graphics(10, R"("flags":2048})");
    // Each library is there before the one that links it.
    for (uint64_t key = 11; key != 20; ++key) {
        entries +=
            graphics(key, format(R"("flags":2048,"pNext":[{{"sType":1000290000,"libraries":["#{}"]}}]}})", key - 1));
    }
    const Result result = import(archive("a.foz", entries));
    BOOST_TEST(result.counts({"pipelines", "left_out"}) == "pipelines 9, left_out 2");
    BOOST_TEST(contains(result.text("problems"), "counts 5 dynamic states, and has none"));
    BOOST_TEST(contains(result.text("problems"), "libraries nest more than 8 deep"));
}

BOOST_FIXTURE_TEST_CASE(a_list_with_a_pipeline_that_no_game_could_have_given_is_refused, Importing) {
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2};
    const Bytes description = PlaceholderHandles::describe(&info);
    const Bytes list = "preheat list\n" + store::seal({}, pack(1, hash_bytes(description), description, 0));
    BOOST_TEST(contains(import(write_file(game / "a.list", list), 1).out, "counts 2 stages, and has none"));
}

BOOST_FIXTURE_TEST_CASE(a_games_name_need_not_be_utf8, Importing) {
    const Bytes application = entry(0, 1,
                                    R"({"version":6,"applicationInfo":{"apiVersion":4198400,"applicationVersion":0,
        "engineVersion":0,"applicationName":")"
                                    "caf\xE9\"}}");
    import(archive("a.foz", application + empty_layout + module_entry(1, compute_code(1)) + compute_entry(1, 1)));
    BOOST_TEST(in_cache([](runtime::Game& opened) { return opened.device_choice().value().application; }) == "caf\xE9");
}

BOOST_FIXTURE_TEST_CASE(a_file_that_is_no_archive_or_past_a_limit_is_refused_and_nothing_is_stored, Importing) {
    const std::string good = archive("good.foz", empty_layout + module_entry(1, compute_code(1)) + compute_entry(1, 1));
    Bytes swollen = entry(4, 1, "x");
    swollen[55] = 3;
    const Bytes bomb = signature + swollen + swollen;
    for (const auto& [content, cause] :
         {std::pair{Bytes{"short"}, "not a Fossilize archive"}, std::pair{signature.substr(0, 15) + '\7', "format 7"},
          std::pair{bomb, "more than 100 times its size"}}) {
        const Result refused = preheat({"cache", "import", good, write_file(game / "bad.foz", content)}, 1);
        BOOST_TEST((contains(refused.out, "bad.foz") && contains(refused.out, cause)), refused.out);
    }
    BOOST_TEST(!exists(cache));

    swollen[55] = 5;
    BOOST_TEST(contains(import(archive("large.foz", empty_layout + swollen + compute_entry(1, 1))).out, "than 64 MiB"));
    BOOST_TEST(import(archive("empty.foz", "")).number("pipelines") == 0);
}

BOOST_FIXTURE_TEST_CASE(steams_archives_are_found_by_app_id_in_any_library, Importing) {
    BOOST_TEST(contains(import("steam:570", 1).out, "no Steam library"));
    const std::filesystem::path steam = folder / "home/.local/share/Steam";
    write_file(steam / "steamapps/libraryfolders.vdf",
               format("\xEF\xBB\xBF\"libraryfolders\"\r\n{{\r\n\t\"1\"\r\n\t{{\r\n\t\t\"path\"\t\t\"{}\"\r\n\t}}\r\n}}",
                      game.string()));
    write_file(steam / "steamapps/shadercache/570/fozpipelinesv6/steam_pipeline_cache.foz",
               signature + empty_layout + module_entry(1, compute_code(1)));
    archive("steamapps/shadercache/570/fozpipelinesv6/steamapprun_pipeline_cache.1f/a.1.foz", compute_entry(1, 1));

    BOOST_TEST(preheat({"cache", "import", "steam:570"}).counts({"game", "added"}) == "game 570, added 1");
    BOOST_TEST(preheat({"cache", "import", "steam", "--game", "570"}).counts({"pipelines", "added"}) ==
               "pipelines 1, added 0");
    BOOST_TEST(contains(import("steam:571", 1).out, "no archives for the app 571"));
    BOOST_TEST(contains(import("steam:../570", 2).out, "not a Steam app id"));
}
