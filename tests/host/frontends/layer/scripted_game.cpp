// A Vulkan program that has never heard of Preheat. It does what its arguments say, in order, and ignores others:
//
//   device          creates an instance and a device; "end" destroys the latest
//   plain_device    the same, with no feature enabled
//   engine=NAME,N   later devices are those of this engine, in major version N
//   int64           later devices have shaderInt64
//   cache           from now on passes a VkPipelineCache of its own; "size" prints that one's size
//   cache=FILE      the same, read from that file and saved to it by "end"
//   A.spv,B.spv     creates these compute pipelines in one call, and prints the result and which of them came
//   early, ready, derived, unknown
//                   the next call has EARLY_RETURN_ON_FAILURE; FAIL_ON_PIPELINE_COMPILE_REQUIRED; pipelines that
//                   derive from its first; a struct that nobody knows
//   feedback        the next call asks for creation feedback. With "hits" in its place, a pipeline prints h if the
//                   driver found it in the cache, and c if not
//   identifiers     the next device has module identifiers; with "identified", the next call gives its code by them
//   sampler         from now on its layout has an immutable sampler, and is never destroyed
//   stray           the next call's pipelines derive from one far outside it
//   last            the words after this are done as it exits, by a handler that is older than any device
//   fork            a copy goes on with the next two words and exits, and then this process skips them
//   await=FILE      prints "waiting", and waits until that file exists
//   wine_thread     the next call is made on a thread that SIGQUIT ends
//   maps            prints the files that it has mapped
#include "ended_thread.hpp"

#include <vulkan/vulkan_core.h>

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <list>
#include <set>
#include <sstream>
#include <vector>

namespace {

struct Device {
    VkInstance instance = VK_NULL_HANDLE;
    VkDevice handle = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    VkPipelineCache cache = VK_NULL_HANDLE;
    std::string cache_file;
};

std::string text_of(const std::string& file) {
    return {std::istreambuf_iterator<char>{std::ifstream{file}.rdbuf()}, {}};
}

std::string engine_name;
uint32_t engine_major = 0;
VkPhysicalDeviceFeatures core_features{};

Device create_device(bool has_identifiers, bool has_features) {
    Device device;
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pEngineName = engine_name.empty() ? nullptr : engine_name.c_str(),
                                        .engineVersion = VK_MAKE_API_VERSION(0, engine_major, 0, 0),
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
    vkCreateInstance(&instance, nullptr, &device.instance);
    uint32_t count = 1;
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    vkEnumeratePhysicalDevices(device.instance, &count, &gpu);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                    .pipelineCreationCacheControl = VK_TRUE};
    const char* extension = VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME;
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  has_features ? &features : nullptr,
                                  0,
                                  1,
                                  &queue,
                                  0,
                                  nullptr,
                                  has_identifiers ? 1U : 0U,
                                  &extension,
                                  &core_features};
    vkCreateDevice(gpu, &info, nullptr, &device.handle);
    const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    vkCreatePipelineLayout(device.handle, &layout, nullptr, &device.layout);
    return device;
}

void destroy(const Device& device) {
    if (size_t size = 1 << 20; !device.cache_file.empty()) {
        std::string data(size, '\0');
        vkGetPipelineCacheData(device.handle, device.cache, &size, data.data());
        std::ofstream{device.cache_file} << data.substr(0, size);
    }
    vkDestroyPipelineCache(device.handle, device.cache, nullptr);
    vkDestroyPipelineLayout(device.handle, device.layout, nullptr);
    vkDestroyDevice(device.handle, nullptr);
    vkDestroyInstance(device.instance, nullptr);
}

VkPipelineLayout layout_with_immutable_sampler(VkDevice device) {
    const VkSamplerCreateInfo sampler_info{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    VkSampler sampler = VK_NULL_HANDLE;
    vkCreateSampler(device, &sampler_info, nullptr, &sampler);
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, &sampler};
    const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                                   &binding};
    VkDescriptorSetLayout set = VK_NULL_HANDLE;
    vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set);
    const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set};
    VkPipelineLayout layout = VK_NULL_HANDLE;
    vkCreatePipelineLayout(device, &info, nullptr, &layout);
    return layout;
}

// A stage that has its module's identifier in place of the module.
struct Identified {
    Identified(VkDevice device, VkPipelineShaderStageCreateInfo& stage) {
        reinterpret_cast<PFN_vkGetShaderModuleIdentifierEXT>(
            vkGetDeviceProcAddr(device, "vkGetShaderModuleIdentifierEXT"))(device, stage.module, &identifier);
        info.identifierSize = identifier.identifierSize;
        info.pIdentifier = identifier.identifier;
        stage.pNext = &info;
        stage.module = VK_NULL_HANDLE;
    }

    VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT info{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT};
};

void create_pipelines(const Device& device, const std::string& files, const std::set<std::string>& manner) {
    const VkBaseInStructure unknown{static_cast<VkStructureType>(1000999999)};
    VkPipelineCreationFeedback feedback{};
    VkPipelineCreationFeedback of_stage{};
    const VkPipelineCreationFeedbackCreateInfo asking{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                      &feedback, 1, &of_stage};
    std::vector<VkComputePipelineCreateInfo> infos;
    std::vector<VkShaderModule> modules;
    std::list<Identified> identified;
    std::istringstream names{files};
    for (std::string name; std::getline(names, name, ',');) {
        const std::string code = text_of(name);
        const VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                              reinterpret_cast<const uint32_t*>(code.data())};
        VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .pNext = manner.contains("unknown") ? &unknown : nullptr,
                                         .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   .pName = "main"},
                                         .layout = device.layout};
        info.flags |= manner.contains("early") ? VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT : 0;
        info.flags |= manner.contains("ready") ? VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT : 0;
        if (manner.contains("derived")) {
            info.flags |= infos.empty() ? VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT : VK_PIPELINE_CREATE_DERIVATIVE_BIT;
        }
        if (manner.contains("feedback") || manner.contains("hits")) {
            info.pNext = &asking;
        }
        if (manner.contains("stray")) {
            info.flags |= VK_PIPELINE_CREATE_DERIVATIVE_BIT;
            info.basePipelineIndex = infos.empty() ? INT32_MIN : INT32_MAX;
        }
        vkCreateShaderModule(device.handle, &module, nullptr, &info.stage.module);
        modules.push_back(info.stage.module);
        if (manner.contains("identified")) {
            identified.emplace_back(device.handle, info.stage);
        }
        infos.push_back(info);
    }
    std::vector<VkPipeline> pipelines(infos.size());
    std::cout << vkCreateComputePipelines(device.handle, device.cache, static_cast<uint32_t>(infos.size()),
                                          infos.data(), nullptr, pipelines.data())
              << ':';
    for (size_t i = 0; i != infos.size(); ++i) {
        const bool hit = (feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT) != 0;
        std::cout << (pipelines[i] == VK_NULL_HANDLE ? 'n' : !manner.contains("hits") ? 'y' : hit ? 'h' : 'c');
        vkDestroyPipeline(device.handle, pipelines[i], nullptr);
        vkDestroyShaderModule(device.handle, modules[i], nullptr);
    }
    std::cout << ' ' << std::flush;
}

std::vector<Device> devices;
std::vector<std::string> words;
size_t next = 0;

void follow_script() {
    std::set<std::string> manner;
    while (next < words.size() && words[next++] != "last") {
        const std::string word = words[next - 1];
        if (word == "device" || word == "plain_device") {
            devices.push_back(create_device(manner.contains("identifiers"), word == "device"));
        } else if (word.starts_with("engine=")) {
            engine_name = word.substr(7, word.find(',') - 7);
            engine_major = static_cast<uint32_t>(std::stoul(word.substr(word.find(',') + 1)));
        } else if (word == "int64") {
            core_features.shaderInt64 = VK_TRUE;
        } else if (word == "end") {
            destroy(devices.back());
            devices.pop_back();
        } else if (word == "sampler") {
            devices.back().layout = layout_with_immutable_sampler(devices.back().handle);
        } else if (word == "cache" || word.starts_with("cache=")) {
            devices.back().cache_file = word.substr(std::min<size_t>(word.size(), 6));
            const std::string data = text_of(devices.back().cache_file);
            const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, data.size(),
                                                 data.data()};
            vkCreatePipelineCache(devices.back().handle, &info, nullptr, &devices.back().cache);
        } else if (size_t size = 0; word == "size") {
            vkGetPipelineCacheData(devices.back().handle, devices.back().cache, &size, nullptr);
            std::cout << size << ' ' << std::flush;
        } else if (word.ends_with(".spv")) {
            const auto create = [&] { create_pipelines(devices.back(), word, manner); };
            if (manner.contains("wine_thread")) {
                run_on_wine_thread(create);
            } else {
                create();
            }
            manner.clear();
        } else if (int status = 0; word == "fork" && fork() != 0) {
            wait(&status);
            std::cout << "child " << status << ' ' << std::flush;
            next += 2;
        } else if (word == "fork") {
            words.resize(next + 2);
        } else if (word.starts_with("await=")) {
            std::cerr << "waiting" << std::endl;
            while (access(word.substr(6).c_str(), F_OK) != 0) {
                usleep(1000);
            }
        } else if (word == "maps") {
            std::cout << std::ifstream{"/proc/self/maps"}.rdbuf();
        } else {
            manner.insert(word);
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    words.assign(argv + 1, argv + argc);
    std::atexit(follow_script);
    follow_script();
}
