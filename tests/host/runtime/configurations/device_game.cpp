// A Vulkan program that creates its devices in several ways. It does what its arguments say, in order:
//
//   robust, shader_objects   the next device has that feature
//   int64                    it has shaderInt64
//   future                   it has Vulkan 1.4, extensions for a window, and the extension of future.hpp
//   device                   creates an instance and a device; "end" destroys them
//   cache                    from now on passes a VkPipelineCache of its own
//   constants                from now on its layout has push constants
//   ready                    the next call has FAIL_ON_PIPELINE_COMPILE_REQUIRED
//   modules                  the next call creates only the modules
//   A.spv,B.spv              creates these compute pipelines in one call, and prints y or n for each, and a space
//   await=FILE               waits until that file exists
#include "future.hpp"

#include <unistd.h>

#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
#include <vector>

namespace {

using namespace preheat::test;
using Manner = std::set<std::string>;

VkInstance instance = VK_NULL_HANDLE;
VkDevice device = VK_NULL_HANDLE;
VkPipelineCache cache = VK_NULL_HANDLE;

void create_device(const Manner& manner) {
    const bool has_future = manner.contains("future");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = has_future ? VK_API_VERSION_1_4 : VK_API_VERSION_1_3};
    const char* of_instance[] = {"VK_KHR_surface", "VK_EXT_headless_surface"};
    const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                             .pApplicationInfo = &application,
                                             .enabledExtensionCount = has_future ? 2U : 0U,
                                             .ppEnabledExtensionNames = of_instance};
    vkCreateInstance(&instance_info, nullptr, &instance);
    uint32_t count = 1;
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    vkEnumeratePhysicalDevices(instance, &count, &gpu);

    FutureFeatures future{.flags = {VK_TRUE, VK_FALSE, VK_TRUE}};
    VkPhysicalDeviceVulkan14Features newest{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES,
                                            .pNext = &future,
                                            .indexTypeUint8 = VK_TRUE,
                                            .pushDescriptor = VK_TRUE};
    VkPhysicalDeviceShaderObjectFeaturesEXT objects{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                    nullptr, VK_TRUE};
    VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                              .pipelineCreationCacheControl = VK_TRUE};
    std::vector<const char*> extensions;
    if (has_future) {
        features.pNext = &newest;
        extensions = {future_extension, "VK_KHR_swapchain", "VK_KHR_swapchain_mutable_format"};
    } else if (manner.contains("shader_objects")) {
        features.pNext = &objects;
        extensions = {"VK_EXT_shader_object"};
    }
    const VkPhysicalDeviceFeatures core{.robustBufferAccess = manner.contains("robust") ? VK_TRUE : VK_FALSE,
                                        .shaderInt64 = manner.contains("int64") ? VK_TRUE : VK_FALSE};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data(),
                                  .pEnabledFeatures = &core};
    vkCreateDevice(gpu, &info, nullptr, &device);
}

void create_pipelines(const std::string& files, const Manner& manner) {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 4};
    const VkPipelineLayoutCreateInfo layout_info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                 .pushConstantRangeCount = manner.contains("constants") ? 1U : 0U,
                                                 .pPushConstantRanges = &range};
    VkPipelineLayout layout = VK_NULL_HANDLE;
    vkCreatePipelineLayout(device, &layout_info, nullptr, &layout);
    std::vector<VkComputePipelineCreateInfo> infos;
    std::istringstream names{files};
    for (std::string name; std::getline(names, name, ',');) {
        const std::string code{std::istreambuf_iterator<char>{std::ifstream{name}.rdbuf()}, {}};
        const VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                              reinterpret_cast<const uint32_t*>(code.data())};
        VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   .pName = "main"},
                                         .layout = layout};
        info.flags = manner.contains("ready") ? VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT : 0;
        vkCreateShaderModule(device, &module, nullptr, &info.stage.module);
        infos.push_back(info);
    }
    if (manner.contains("modules")) {
        for (const VkComputePipelineCreateInfo& info : infos) {
            vkDestroyShaderModule(device, info.stage.module, nullptr);
        }
        return vkDestroyPipelineLayout(device, layout, nullptr);
    }
    std::vector<VkPipeline> pipelines(infos.size());
    vkCreateComputePipelines(device, cache, static_cast<uint32_t>(infos.size()), infos.data(), nullptr,
                             pipelines.data());
    for (size_t i = 0; i != infos.size(); ++i) {
        std::cout << (pipelines[i] != VK_NULL_HANDLE ? 'y' : 'n');
        vkDestroyPipeline(device, pipelines[i], nullptr);
        vkDestroyShaderModule(device, infos[i].stage.module, nullptr);
    }
    std::cout << ' ' << std::flush;
    vkDestroyPipelineLayout(device, layout, nullptr);
}

} // namespace

int main(int argc, char** argv) {
    Manner manner;
    for (const std::string& word : std::vector<std::string>{argv + 1, argv + argc}) {
        if (word == "device") {
            create_device(manner);
        } else if (word == "end") {
            vkDestroyPipelineCache(device, cache, nullptr);
            vkDestroyDevice(device, nullptr);
            vkDestroyInstance(instance, nullptr);
            cache = VK_NULL_HANDLE;
            manner.clear();
        } else if (word == "cache") {
            const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
            vkCreatePipelineCache(device, &info, nullptr, &cache);
        } else if (word.ends_with(".spv")) {
            create_pipelines(word, manner);
            manner.erase("modules");
        } else if (word.starts_with("await=")) {
            while (access(word.substr(6).c_str(), F_OK) != 0) {
                usleep(1000);
            }
        } else {
            manner.insert(word);
        }
    }
}
