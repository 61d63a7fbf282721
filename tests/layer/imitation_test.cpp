#include "tests/support/files.hpp"

#include <boost/test/unit_test.hpp>
#include <vulkan/vulkan_core.h>

#include <sstream>
#include <vector>

using namespace preheat::test;

namespace {

// An empty compute shader whose entry point is "main" and has the debug name `name`.
std::vector<uint32_t> empty_shader(std::string_view name) {
    constexpr uint32_t main = 0x6e69616d;
    std::vector<uint32_t> code;
    const auto add = [&](uint32_t opcode, const std::vector<uint32_t>& operands) {
        code.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | opcode);
        code.insert(code.end(), operands.begin(), operands.end());
    };
    std::vector<uint32_t> named(2 + name.size() / 4);
    named[0] = 1;
    name.copy(reinterpret_cast<char*>(&named[1]), name.size());

    code = {0x07230203, 0x10000, 0, 5, 0};
    add(17, {1});              // OpCapability Shader
    add(14, {0, 1});           // OpMemoryModel Logical GLSL450
    add(15, {5, 1, main, 0});  // OpEntryPoint GLCompute
    add(16, {1, 17, 1, 1, 1}); // OpExecutionMode LocalSize
    add(5, named);             // OpName
    add(19, {2});              // OpTypeVoid
    add(33, {3, 2});           // OpTypeFunction
    add(54, {2, 1, 0, 3});     // OpFunction
    add(248, {4});             // OpLabel
    add(253, {});              // OpReturn
    add(56, {});               // OpFunctionEnd
    return code;
}

struct Request {
    std::string cache_data;
    std::string name = "plain";
    uint32_t push_bytes = 4;
    const char* variable = "TEST_LAYER_NOTHING"; // Is 1 during the build.
};

struct Built {
    VkResult result = VK_SUCCESS;
    std::string cache_data;
    std::string events; // Without process ids.
};

// Each build has an instance of its own, so only cache data passes from one to the next.
Built build(const Request& request) {
    const TempFolder folder;
    setenv("VK_ADD_LAYER_PATH", (build_folder() / "tests/lib/layers").c_str(), 1);
    setenv("TEST_LAYER_LOG", (folder / "log").c_str(), 1);
    setenv(request.variable, "1", 1);

    const char* layer = "VK_LAYER_PREHEAT_test";
    const VkInstanceCreateInfo instance_info{
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledLayerCount = 1, .ppEnabledLayerNames = &layer};
    VkInstance instance = nullptr;
    BOOST_TEST_REQUIRE(vkCreateInstance(&instance_info, nullptr, &instance) == VK_SUCCESS);
    uint32_t count = 1;
    VkPhysicalDevice gpu = nullptr;
    BOOST_TEST_REQUIRE(vkEnumeratePhysicalDevices(instance, &count, &gpu) >= VK_SUCCESS);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo device_info{
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkDevice device = nullptr;
    BOOST_TEST_REQUIRE(vkCreateDevice(gpu, &device_info, nullptr, &device) == VK_SUCCESS);

    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .pName = "main"}};
    const std::vector<uint32_t> code = empty_shader(request.name);
    const VkShaderModuleCreateInfo module_info{
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size() * 4, .pCode = code.data()};
    BOOST_TEST_REQUIRE(vkCreateShaderModule(device, &module_info, nullptr, &info.stage.module) == VK_SUCCESS);
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, request.push_bytes};
    const VkPipelineLayoutCreateInfo layout_info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                 .pushConstantRangeCount = 1,
                                                 .pPushConstantRanges = &range};
    BOOST_TEST_REQUIRE(vkCreatePipelineLayout(device, &layout_info, nullptr, &info.layout) == VK_SUCCESS);
    const VkPipelineCacheCreateInfo cache_info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                               .initialDataSize = request.cache_data.size(),
                                               .pInitialData = request.cache_data.data()};
    VkPipelineCache cache = nullptr;
    BOOST_TEST_REQUIRE(vkCreatePipelineCache(device, &cache_info, nullptr, &cache) == VK_SUCCESS);

    VkPipeline pipeline = nullptr;
    Built built{.result = vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline)};
    size_t size = 0;
    vkGetPipelineCacheData(device, cache, &size, nullptr);
    built.cache_data.resize(size);
    BOOST_TEST(vkGetPipelineCacheData(device, cache, &size, built.cache_data.data()) == VK_SUCCESS);

    vkDestroyPipeline(device, pipeline, nullptr);
    vkDestroyPipelineCache(device, cache, nullptr);
    vkDestroyPipelineLayout(device, info.layout, nullptr);
    vkDestroyShaderModule(device, info.stage.module, nullptr);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
    unsetenv(request.variable);

    std::istringstream lines{read_file(folder / "log")};
    for (std::string line; std::getline(lines, line);) {
        built.events += line.substr(0, line.rfind(' ')) + ";";
    }
    return built;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_stage_is_compiled_unless_the_cache_data_has_it) {
    const Built first = build({});
    BOOST_TEST(first.events == "compile compute;");
    BOOST_TEST(build({.cache_data = first.cache_data}).events == "hit compute;");
    BOOST_TEST(build({}).events == "compile compute;");
}

BOOST_AUTO_TEST_CASE(other_code_another_layout_gpu_or_driver_is_a_miss) {
    const std::string data = build({}).cache_data;
    BOOST_TEST(build({.cache_data = data, .name = "other"}).events == "compile compute;");
    BOOST_TEST(build({.cache_data = data, .push_bytes = 8}).events == "compile compute;");
    BOOST_TEST(build({.cache_data = data, .variable = "TEST_LAYER_GPU"}).events == "compile compute;");
    BOOST_TEST(build({.cache_data = data, .variable = "TEST_LAYER_DRIVER"}).events == "compile compute;");
}

BOOST_AUTO_TEST_CASE(a_marked_module_fails_only_while_faults_are_on) {
    BOOST_TEST(build({.name = "test_layer_fail"}).result == VK_SUCCESS);
    const Built failed = build({.name = "test_layer_fail", .variable = "TEST_LAYER_FAULTS"});
    BOOST_TEST(failed.result == VK_ERROR_UNKNOWN);
    BOOST_TEST(failed.events == "compile compute;fail;");
}
