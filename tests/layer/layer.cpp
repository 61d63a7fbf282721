// VK_LAYER_PREHEAT_test shows what lavapipe cannot: a VkPipelineCache that works, another GPU, a driver that fails.
// Cache data is Vulkan's 32-byte header, then keys of 8 bytes. A stage counts as compiled unless its key is in the
// cache passed to that call. Loader 1.3.239 stacks layers in the order in which it finds them, so to be below the
// validation layer, this one's folder must come after the system's in VK_LAYER_PATH. A module's identifier is its
// handle, and serves a compute pipeline while the module lives.
//
// TEST_LAYER_LOG=FILE           Appends a line for each event, ending in a space and the process id:
//                                 compile STAGE, hit STAGE   STAGE is vertex, fragment, compute and so on
//                                 link                       a fast link
//                                 optimise, hit optimised    an optimised link
//                                 unlink                     a fast link is destroyed
//                                 bind link, bind optimised  a link is bound, if TEST_LAYER_BINDS=1
//                                 gate NAME NICE, load NAME  with compile or hit, for a module that has a gate
//                                 module NAME                such a module is created
//                                 name NAME                  a pipeline gets a debug name
//                                 crash, hang, fail, grow    just before that fault
// TEST_LAYER_GPU=NUMBER         Is another GPU, with its own deviceID, name and UUIDs. Others' cache data is ignored.
// TEST_LAYER_DRIVER=TEXT        Is another driver, with this driverInfo and the same UUIDs. Others' keys miss.
// TEST_LAYER_NO_FAST_LINKING=1  Says that linking is slow; with "interpolation", that stages must agree on that.
// TEST_LAYER_NO_LIBRARIES=1     Offers pipeline libraries, and fails to create a device that has them.
// TEST_LAYER_GATES=FOLDER       A module that holds test_layer_gate_NAME compiles for as long as FOLDER/NAME exists.
//                               Off the main thread, it loads for as long as FOLDER/NAME.load does.
//                               If there is a FOLDER/NAME.quit, one compile of it gets SIGQUIT.
// TEST_LAYER_FAULTS=1           Compiling a module that holds one of these strings, say as a variable's name:
//                                 test_layer_crash   aborts
//                                 test_layer_hang    never returns
//                                 test_layer_fail    gives VK_ERROR_UNKNOWN
//                                 test_layer_flaky   gives that the first time
//                                 test_layer_grow    touches 256 MiB and keeps them
// TEST_LAYER_LOST=1             Those failures are VK_ERROR_DEVICE_LOST instead.
#include "keys.hpp"

#include <vulkan/vk_layer.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <list>
#include <mutex>
#include <set>

namespace preheat::test {
namespace {

struct Instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next;
    PFN_vkGetPhysicalDeviceProperties properties;
    PFN_vkGetPhysicalDeviceProperties2 properties2;
};

struct Device {
    PFN_vkGetDeviceProcAddr next;
    PFN_vkCmdBindPipeline bind;
    VkPipelineCacheHeaderVersionOne header;
    Keys keys;
    std::map<VkPipelineCache, std::set<Key>> caches;
    std::map<VkPipeline, bool> links; // True if it is optimised.
    // Those of `called_onwards`. A new loader answers vkGetDeviceProcAddr under a lock that vkDestroyDevice holds.
    std::map<std::string_view, PFN_vkVoidFunction> functions;
};

constexpr std::array called_onwards{
    "vkCreateShaderModule",     "vkCreateSampler",     "vkCreateDescriptorSetLayout", "vkCreatePipelineLayout",
    "vkCreateRenderPass",       "vkCreateRenderPass2", "vkCreatePipelineCache",       "vkCreateGraphicsPipelines",
    "vkCreateComputePipelines", "vkDestroyPipeline",   "vkSetDebugUtilsObjectNameEXT"};

// Guards everything below, and is never held while the driver compiles. A reused handle replaces its old entry.
std::mutex mutex;
std::map<void*, Instance> instances;
std::map<void*, Device> devices;
std::list<std::string> ballast;

// The loader's table, which an instance shares with its physical devices.
void* table_of(void* handle) {
    return *static_cast<void**>(handle);
}

Instance instance_of(void* handle) {
    const std::lock_guard lock{mutex};
    return instances.at(table_of(handle));
}

Device& device_of(VkDevice handle) {
    const std::lock_guard lock{mutex};
    return devices.at(table_of(handle));
}

#define NEXT(device, function) reinterpret_cast<PFN_##function>(device_of(device).functions.at(#function))

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

void log_event(const std::string& event) {
    if (const std::string path = variable("TEST_LAYER_LOG"); !path.empty()) {
        // Under Wine, two threads that append at once may write to the same place.
        static std::mutex appending;
        const std::lock_guard lock{appending};
        const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        // A lost line would pass for a stage that was not compiled.
        if (file < 0 || dprintf(file, "%s %d\n", event.c_str(), getpid()) < 0) {
            std::perror(path.c_str());
            std::abort();
        }
        close(file);
    }
}

void disguise_uuid(uint8_t (&uuid)[VK_UUID_SIZE]) {
    if (const std::string gpu = variable("TEST_LAYER_GPU"); !gpu.empty()) {
        std::memset(uuid, 0, VK_UUID_SIZE);
        ("test gpu " + gpu).copy(reinterpret_cast<char*>(uuid), VK_UUID_SIZE);
    }
}

void disguise(VkPhysicalDeviceProperties& properties) {
    if (const std::string gpu = variable("TEST_LAYER_GPU"); !gpu.empty()) {
        properties.deviceID = static_cast<uint32_t>(std::strtoul(gpu.c_str(), nullptr, 10));
        std::snprintf(properties.deviceName, sizeof properties.deviceName, "Test GPU %s", gpu.c_str());
    }
    disguise_uuid(properties.pipelineCacheUUID);
}

void disguise_driver(char (&info)[VK_MAX_DRIVER_INFO_SIZE]) {
    if (const std::string driver = variable("TEST_LAYER_DRIVER"); !driver.empty()) {
        std::snprintf(info, sizeof info, "%s", driver.c_str());
    }
}

void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
    instance_of(gpu).properties(gpu, properties);
    disguise(*properties);
}

void get_properties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* properties) {
    instance_of(gpu).properties2(gpu, properties);
    disguise(properties->properties);
    for (auto* link = static_cast<VkBaseOutStructure*>(properties->pNext); link != nullptr; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES) {
            disguise_uuid(reinterpret_cast<VkPhysicalDeviceIDProperties*>(link)->deviceUUID);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) {
            disguise_uuid(reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(link)->deviceUUID);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) {
            disguise_driver(reinterpret_cast<VkPhysicalDeviceDriverProperties*>(link)->driverInfo);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) {
            disguise_driver(reinterpret_cast<VkPhysicalDeviceVulkan12Properties*>(link)->driverInfo);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT) {
            auto* libraries = reinterpret_cast<VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT*>(link);
            const std::string lack = variable("TEST_LAYER_NO_FAST_LINKING");
            libraries->graphicsPipelineLibraryFastLinking = lack != "1" ? VK_TRUE : VK_FALSE;
            libraries->graphicsPipelineLibraryIndependentInterpolationDecoration =
                lack != "interpolation" ? VK_TRUE : VK_FALSE;
        }
    }
}

// Takes this layer's link off the loader's list.
template <class Info> auto take_link(const void* chain, VkStructureType type) {
    const auto* info = find_in_chain<Info>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO) {
        info = find_in_chain<Info>(info->pNext, type);
    }
    const auto link = *info->u.pLayerInfo;
    const_cast<Info*>(info)->u.pLayerInfo = link.pNext;
    return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle) {
    const auto next = take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          .pfnNextGetInstanceProcAddr;
    const VkResult result =
        reinterpret_cast<PFN_vkCreateInstance>(next(nullptr, "vkCreateInstance"))(info, allocator, handle);
    if (result == VK_SUCCESS) {
        const std::lock_guard lock{mutex};
        instances[table_of(*handle)] = {
            *handle, next,
            reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(next(*handle, "vkGetPhysicalDeviceProperties")),
            reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(next(*handle, "vkGetPhysicalDeviceProperties2"))};
    }
    return result;
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* handle) {
    const auto link = take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    if (variable("TEST_LAYER_NO_LIBRARIES") == "1" &&
        std::count(info->ppEnabledExtensionNames, info->ppEnabledExtensionNames + info->enabledExtensionCount,
                   std::string_view{VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME}) != 0) {
        *handle = VK_NULL_HANDLE;
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    const auto create = link.pfnNextGetInstanceProcAddr(instance_of(gpu).handle, "vkCreateDevice");
    const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(create)(gpu, info, allocator, handle);
    if (result == VK_SUCCESS) {
        VkPhysicalDeviceProperties properties;
        get_properties(gpu, &properties);
        VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, properties.vendorID,
                                               properties.deviceID};
        std::memcpy(header.pipelineCacheUUID, properties.pipelineCacheUUID, VK_UUID_SIZE);
        const auto bind =
            reinterpret_cast<PFN_vkCmdBindPipeline>(link.pfnNextGetDeviceProcAddr(*handle, "vkCmdBindPipeline"));
        Device device{link.pfnNextGetDeviceProcAddr, bind, header, {*info, variable("TEST_LAYER_DRIVER")}};
        for (const char* name : called_onwards) {
            device.functions[name] = device.next(*handle, name);
        }
        const std::lock_guard lock{mutex};
        devices.insert_or_assign(table_of(*handle), std::move(device));
    }
    return result;
}

template <const char* Name, class Info, class Handle>
VkResult create_object(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator, Handle* object) {
    Device& device = device_of(handle);
    const auto create = reinterpret_cast<decltype(&create_object<Name, Info, Handle>)>(device.functions.at(Name));
    const VkResult result = create(handle, info, allocator, object);
    if (result == VK_SUCCESS) {
        const std::lock_guard lock{mutex};
        device.keys.add(*object, *info);
        if constexpr (std::is_same_v<Handle, VkShaderModule>) {
            if (const std::string& gate = device.keys.gate_of(*object); !gate.empty()) {
                log_event("module " + gate);
            }
        }
    }
    return result;
}

VkResult create_cache(VkDevice handle, const VkPipelineCacheCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkPipelineCache* cache) {
    const VkPipelineCacheCreateInfo empty{.sType = info->sType, .flags = info->flags};
    const VkResult result = NEXT(handle, vkCreatePipelineCache)(handle, &empty, allocator, cache);
    if (result != VK_SUCCESS) {
        return result;
    }
    Device& device = device_of(handle);
    std::vector<Key> keys;
    constexpr size_t header_size = sizeof device.header;
    if (info->initialDataSize >= header_size + sizeof(Key) &&
        std::memcmp(info->pInitialData, &device.header, header_size) == 0) {
        keys.resize((info->initialDataSize - header_size) / sizeof(Key));
        std::memcpy(keys.data(), static_cast<const char*>(info->pInitialData) + header_size, keys.size() * sizeof(Key));
    }
    const std::lock_guard lock{mutex};
    device.caches[*cache] = {keys.begin(), keys.end()};
    return VK_SUCCESS;
}

VkResult get_cache_data(VkDevice handle, VkPipelineCache cache, size_t* size, void* data) {
    Device& device = device_of(handle);
    const std::lock_guard lock{mutex};
    std::string bytes{reinterpret_cast<const char*>(&device.header), sizeof device.header};
    for (const Key& key : device.caches.at(cache)) {
        bytes.append(reinterpret_cast<const char*>(&key), sizeof key);
    }
    if (data == nullptr) {
        *size = bytes.size();
        return VK_SUCCESS;
    }
    *size = *size < sizeof device.header ? 0 : bytes.copy(static_cast<char*>(data), *size - *size % sizeof(Key));
    return *size == bytes.size() ? VK_SUCCESS : VK_INCOMPLETE;
}

VkResult merge_caches(VkDevice handle, VkPipelineCache target, uint32_t count, const VkPipelineCache* sources) {
    Device& device = device_of(handle);
    const std::lock_guard lock{mutex};
    for (uint32_t i = 0; i < count; ++i) {
        const std::set<Key>& keys = device.caches.at(sources[i]);
        device.caches.at(target).insert(keys.begin(), keys.end());
    }
    return VK_SUCCESS;
}

void wait_at_gate(const std::string& name) {
    for (const std::string file = variable("TEST_LAYER_GATES") + '/' + name; access(file.c_str(), F_OK) == 0;) {
        usleep(1000);
    }
}

VkResult compile(const StageWork& stage) {
    log_event("compile " + stage.name);
    if (!stage.gate.empty()) {
        log_event("gate " + stage.gate + ' ' + std::to_string(nice(0)));
        wait_at_gate(stage.gate);
#ifndef _WIN32
        // Through a pointer, since C++ cannot unwind from a call that it knows not to throw.
        int (*volatile send)(int) = raise;
        if (unlink((variable("TEST_LAYER_GATES") + '/' + stage.gate + ".quit").c_str()) == 0) {
            send(SIGQUIT);
        }
#endif
    }
    switch (variable("TEST_LAYER_FAULTS") == "1" ? stage.fault : Fault::none) {
    case Fault::crash:
        log_event("crash");
        std::abort();
    case Fault::hang:
        log_event("hang");
        for (;;) {
            pause();
        }
    case Fault::flaky:
        if (static std::atomic<bool> has_failed; has_failed.exchange(true)) {
            return VK_SUCCESS;
        }
        [[fallthrough]];
    case Fault::fail:
        log_event("fail");
        return variable("TEST_LAYER_LOST") == "1" ? VK_ERROR_DEVICE_LOST : VK_ERROR_UNKNOWN;
    case Fault::grow: {
        log_event("grow");
        const std::lock_guard lock{mutex};
        ballast.emplace_back(size_t{256} << 20, 'x');
        return VK_SUCCESS;
    }
    default:
        return VK_SUCCESS;
    }
}

void identify_module(VkDevice, VkShaderModule module, VkShaderModuleIdentifierEXT* identifier) {
    identifier->identifierSize = sizeof(uint64_t);
    std::memcpy(identifier->identifier, &module, sizeof(uint64_t));
}

void find_identified_module(VkPipelineShaderStageCreateInfo& stage) {
    if (const auto* named = find_in_chain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
            stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT)) {
        std::memcpy(&stage.module, named->pIdentifier, sizeof(uint64_t));
        stage.pNext = nullptr;
    }
}

template <class Info, class Create>
VkResult create_pipeline(Device& device, VkPipelineCache cache, Info info, const Create& create, VkPipeline& pipeline) {
    if constexpr (requires { info.stage; }) {
        find_identified_module(info.stage);
    }
    std::unique_lock lock{mutex};
    const Work work = device.keys.work_of(info);
    const auto cached = [&](Key key) { return cache != VK_NULL_HANDLE && device.caches.at(cache).contains(key); };
    const bool hit = (!work.optimises || cached(work.key)) &&
                     std::all_of(work.stages.begin(), work.stages.end(), [&](auto& one) { return cached(one.key); });
    lock.unlock();

    if (!hit && (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0) {
        return VK_PIPELINE_COMPILE_REQUIRED;
    }
    for (const StageWork& stage : work.stages) {
        if (hit) {
            log_event("hit " + stage.name);
            if (!stage.gate.empty()) {
                log_event("load " + stage.gate);
                if (gettid() != getpid()) {
                    wait_at_gate(stage.gate + ".load");
                }
            }
        } else if (const VkResult result = compile(stage); result != VK_SUCCESS) {
            return result;
        }
    }
    if (work.optimises) {
        log_event(hit ? "hit optimised" : "optimise");
    } else if (work.links) {
        log_event("link");
    }
    info.flags &= ~VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    if (const VkResult result = create(info, pipeline); result != VK_SUCCESS) {
        return result;
    }

    lock.lock();
    device.keys.add(pipeline, work);
    if (work.links) {
        device.links[pipeline] = work.optimises;
    }
    if (cache != VK_NULL_HANDLE) {
        for (const StageWork& stage : work.stages) {
            device.caches.at(cache).insert(stage.key);
        }
        if (work.optimises) {
            device.caches.at(cache).insert(work.key);
        }
    }
    return VK_SUCCESS;
}

template <const char* Name, class Info>
VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    Device& device = device_of(handle);
    const auto next = reinterpret_cast<decltype(&create_pipelines<Name, Info>)>(device.functions.at(Name));
    const auto create = [&](const Info& info, VkPipeline& made) {
        return next(handle, cache, 1, &info, allocator, &made);
    };
    std::fill_n(pipelines, count, VK_NULL_HANDLE);
    VkResult worst = VK_SUCCESS;
    for (uint32_t i = 0; i < count; ++i) {
        if (const VkResult result = create_pipeline(device, cache, infos[i], create, pipelines[i])) {
            worst = worst < 0 ? worst : result;
            if ((infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) {
                break;
            }
        }
    }
    return worst;
}

void destroy_pipeline(VkDevice handle, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
    Device& device = device_of(handle);
    std::unique_lock lock{mutex};
    if (const auto link = device.links.extract(pipeline); link && !link.mapped()) {
        log_event("unlink");
    }
    lock.unlock();
    NEXT(handle, vkDestroyPipeline)(handle, pipeline, allocator);
}

void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    std::unique_lock lock{mutex};
    const Device& device = devices.at(table_of(commands));
    if (const auto link = device.links.find(pipeline); link != device.links.end()) {
        log_event(link->second ? "bind optimised" : "bind link");
    }
    lock.unlock();
    device.bind(commands, point, pipeline);
}

VkResult name_object(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
    if (info->objectType == VK_OBJECT_TYPE_PIPELINE && info->pObjectName != nullptr) {
        log_event(std::string{"name "} + info->pObjectName);
    }
    return NEXT(handle, vkSetDebugUtilsObjectNameEXT)(handle, info);
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name);
PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name);

PFN_vkVoidFunction hook(std::string_view wanted) {
#define HOOK(function, ...)                                                                                            \
    if (static constexpr char name[] = #function; wanted == name) {                                                    \
        return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##function>(__VA_ARGS__));                         \
    }
    HOOK(vkGetInstanceProcAddr, get_instance_proc_addr)
    HOOK(vkGetDeviceProcAddr, get_device_proc_addr)
    HOOK(vkCreateInstance, create_instance)
    HOOK(vkCreateDevice, create_device)
    HOOK(vkGetPhysicalDeviceProperties, get_properties)
    HOOK(vkGetPhysicalDeviceProperties2, get_properties2)
    HOOK(vkGetPhysicalDeviceProperties2KHR, get_properties2)
    HOOK(vkCreateShaderModule, create_object<name>)
    HOOK(vkCreateSampler, create_object<name>)
    HOOK(vkCreateDescriptorSetLayout, create_object<name>)
    HOOK(vkCreatePipelineLayout, create_object<name>)
    HOOK(vkCreateRenderPass, create_object<name>)
    HOOK(vkCreateRenderPass2, create_object<name>)
    HOOK(vkCreatePipelineCache, create_cache)
    HOOK(vkGetPipelineCacheData, get_cache_data)
    HOOK(vkMergePipelineCaches, merge_caches)
    HOOK(vkCreateGraphicsPipelines, create_pipelines<name>)
    HOOK(vkCreateComputePipelines, create_pipelines<name>)
    HOOK(vkDestroyPipeline, destroy_pipeline)
    HOOK(vkGetShaderModuleIdentifierEXT, identify_module)
    HOOK(vkSetDebugUtilsObjectNameEXT, name_object)
    if (variable("TEST_LAYER_BINDS") == "1") {
        HOOK(vkCmdBindPipeline, bind_pipeline)
    }
    return nullptr;
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
    const PFN_vkVoidFunction own = hook(name);
    return own != nullptr || instance == nullptr ? own : instance_of(instance).next(instance, name);
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name) {
    const PFN_vkVoidFunction own = hook(name);
    const PFN_vkVoidFunction next = device_of(device).next(device, name);
    const bool is_offered = next != nullptr || name == std::string_view{"vkGetShaderModuleIdentifierEXT"};
    return own != nullptr && is_offered ? own : next;
}

} // namespace
} // namespace preheat::test

extern "C" VkResult test_layer_negotiate(VkNegotiateLayerInterface* loader) {
    loader->loaderLayerInterfaceVersion = 2;
    loader->pfnGetInstanceProcAddr = preheat::test::get_instance_proc_addr;
    loader->pfnGetDeviceProcAddr = preheat::test::get_device_proc_addr;
    return VK_SUCCESS;
}
