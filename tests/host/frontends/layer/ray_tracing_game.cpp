// Creates ray tracing pipelines. Each has a ray generation shader that runs its callable shaders, which add a digit
// each to a number.
// Usage: ray_tracing_game FOLDER WORD...   The folder has rgen.spv, rmiss.spv, rchit.spv and rcall.spv.
//   whole=N       one pipeline, with the digit N
//   batch=N       two in one call, with the digits N and N + 1
//   linked=N      as vkd3d-proton makes a state object: two collections as libraries, a library with stages of its
//                 own that links them, and a pipeline that links only that. It has the digits N and N + 1.
//   nested=N      a pipeline at the end of a chain of N libraries, with the digit 1
// These change the words that follow:
//   joined        creations are deferred, and two threads join each
//   polled        creations are deferred, and the game goes on as soon as their result is there
//   own_cache     creations get a VkPipelineCache
//   replayable    shader group handles are for a capture tool
//   misses        miss shaders take the place of the callable ones, so the pipelines cannot be run
//   recursion=N   the pipelines' recursion depth
//   trace         each pipeline is run, and its number is printed
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <thread>
#include <vector>

#define CALL(name, ...) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(m_device, #name))(__VA_ARGS__)

namespace {

void check(VkResult result) {
    if (result != VK_SUCCESS) {
        throw std::runtime_error{"Vulkan returned " + std::to_string(result)};
    }
}

// One create info, with all that it points to.
struct Parts {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
    std::vector<VkPipeline> libraries;
    bool is_library = false;
    VkPipelineLibraryCreateInfoKHR linking{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR};
};

class Game {
public:
    explicit Game(std::string folder) : m_folder(std::move(folder)) {
        create_device();
        const VkDescriptorSetLayoutBinding scene{0, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1,
                                                 VK_SHADER_STAGE_RAYGEN_BIT_KHR};
        const VkDescriptorSetLayoutCreateInfo set{
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &scene};
        check(vkCreateDescriptorSetLayout(m_device, &set, nullptr, &m_set_layout));
        const VkPushConstantRange range{VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, sizeof(Constants)};
        const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                .setLayoutCount = 1,
                                                .pSetLayouts = &m_set_layout,
                                                .pushConstantRangeCount = 1,
                                                .pPushConstantRanges = &range};
        check(vkCreatePipelineLayout(m_device, &layout, nullptr, &m_layout));
    }

    void obey(const std::string& word) {
        const std::string name = word.substr(0, word.find('='));
        const auto number = static_cast<uint32_t>(name != word ? std::stoul(word.substr(name.size() + 1)) : 0);
        if (name == "whole") {
            use(create({with_callable(fixed_stages(), number)}).front(), 1);
        } else if (name == "batch") {
            for (VkPipeline one :
                 create({with_callable(fixed_stages(), number), with_callable(fixed_stages(), number + 1)})) {
                use(one, 1);
            }
        } else if (name == "linked") {
            Parts state = fixed_stages();
            state.libraries = {library(with_callable({}, number)), library(with_callable({}, number + 1))};
            use(create({{.libraries = {library(state)}}}).front(), 2);
        } else if (name == "nested") {
            Parts outer = with_callable(fixed_stages(), 1);
            for (uint32_t depth = 0; depth != number; ++depth) {
                outer = {.libraries = {library(outer)}};
            }
            use(create({outer}).front(), 1);
        } else if (name == "joined" || name == "polled") {
            m_deferral = name;
        } else if (name == "own_cache") {
            const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
            check(vkCreatePipelineCache(m_device, &info, nullptr, &m_cache));
        } else if (name == "replayable") {
            m_flags = VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
        } else if (name == "recursion") {
            m_recursion = number;
        } else if (name == "misses") {
            m_has_callables = false;
        } else if (name == "trace") {
            m_traces = true;
        } else {
            throw std::runtime_error{"unknown word " + word};
        }
    }

    void end() {
        check(vkDeviceWaitIdle(m_device));
        m_joiners.clear();
        for (VkDeferredOperationKHR operation : m_operations) {
            CALL(vkDestroyDeferredOperationKHR, m_device, operation, nullptr);
        }
        std::for_each(m_pipelines.rbegin(), m_pipelines.rend(),
                      [&](VkPipeline pipeline) { vkDestroyPipeline(m_device, pipeline, nullptr); });
        for (VkShaderModule module : m_modules) {
            vkDestroyShaderModule(m_device, module, nullptr);
        }
        vkDestroyPipelineCache(m_device, m_cache, nullptr);
        vkDestroyPipelineLayout(m_device, m_layout, nullptr);
        vkDestroyDescriptorSetLayout(m_device, m_set_layout, nullptr);
        vkDestroyDevice(m_device, nullptr);
        vkDestroyInstance(m_instance, nullptr);
    }

private:
    struct Constants {
        VkDeviceAddress result;
        uint64_t callables;
    };
    static constexpr uint32_t fixed_groups = 3;

    void create_device() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
        check(vkCreateInstance(&instance, nullptr, &m_instance));
        uint32_t count = 1;
        vkEnumeratePhysicalDevices(m_instance, &count, &m_gpu);
        VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &m_sizes};
        vkGetPhysicalDeviceProperties2(m_gpu, &properties);

        VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR};
        VkPhysicalDeviceFeatures2 offered{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &rays};
        vkGetPhysicalDeviceFeatures2(m_gpu, &offered);
        VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &rays, VK_TRUE};
        const VkPhysicalDeviceVulkan12Features addresses{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                         .pNext = &structures,
                                                         .bufferDeviceAddress = VK_TRUE};
        const std::array extensions{"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure",
                                    "VK_KHR_deferred_host_operations", "VK_KHR_pipeline_library"};
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .pNext = &addresses,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue,
                                        .enabledExtensionCount = extensions.size(),
                                        .ppEnabledExtensionNames = extensions.data()};
        check(vkCreateDevice(m_gpu, &device, nullptr, &m_device));
    }

    void add_stage(Parts& parts, VkShaderStageFlagBits stage, const std::string& name) {
        std::ifstream file{m_folder + '/' + name + ".spv", std::ios::binary};
        const std::vector<char> code{std::istreambuf_iterator<char>{file}, {}};
        const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                              .codeSize = code.size(),
                                              .pCode = reinterpret_cast<const uint32_t*>(code.data())};
        check(vkCreateShaderModule(m_device, &module, nullptr, &m_modules.emplace_back()));
        const auto index = static_cast<uint32_t>(parts.stages.size());
        const bool is_hit = stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        parts.stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                .stage = stage,
                                .module = m_modules.back(),
                                .pName = "main"});
        parts.groups.push_back({.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                .type = is_hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                               : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                                .generalShader = is_hit ? VK_SHADER_UNUSED_KHR : index,
                                .closestHitShader = is_hit ? index : VK_SHADER_UNUSED_KHR,
                                .anyHitShader = VK_SHADER_UNUSED_KHR,
                                .intersectionShader = VK_SHADER_UNUSED_KHR});
    }

    Parts fixed_stages() {
        Parts parts;
        add_stage(parts, VK_SHADER_STAGE_RAYGEN_BIT_KHR, "rgen");
        add_stage(parts, VK_SHADER_STAGE_MISS_BIT_KHR, "rmiss");
        add_stage(parts, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "rchit");
        return parts;
    }

    Parts with_callable(Parts parts, uint32_t digit) {
        static constexpr VkSpecializationMapEntry constant{0, 0, sizeof digit};
        add_stage(parts, m_has_callables ? VK_SHADER_STAGE_CALLABLE_BIT_KHR : VK_SHADER_STAGE_MISS_BIT_KHR,
                  m_has_callables ? "rcall" : "rmiss");
        parts.stages.back().pSpecializationInfo = &m_specialisations.emplace_back(
            VkSpecializationInfo{1, &constant, sizeof digit, &m_digits.emplace_back(digit)});
        return parts;
    }

    VkPipeline library(Parts parts) {
        parts.is_library = true;
        return create({parts}).front();
    }

    std::vector<VkPipeline> create(std::vector<Parts> batch) {
        static constexpr VkRayTracingPipelineInterfaceCreateInfoKHR interface_sizes{
            VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, nullptr, 16, 8};
        static constexpr VkDynamicState stack_size = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
        static constexpr VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                                  nullptr, 0, 1, &stack_size};
        std::vector<VkRayTracingPipelineCreateInfoKHR> infos;
        for (Parts& parts : batch) {
            parts.linking.libraryCount = static_cast<uint32_t>(parts.libraries.size());
            parts.linking.pLibraries = parts.libraries.data();
            const bool is_whole = !parts.is_library && parts.libraries.empty();
            infos.push_back({.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                             .flags = m_flags | (parts.is_library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0),
                             .stageCount = static_cast<uint32_t>(parts.stages.size()),
                             .pStages = parts.stages.data(),
                             .groupCount = static_cast<uint32_t>(parts.groups.size()),
                             .pGroups = parts.groups.data(),
                             .maxPipelineRayRecursionDepth = m_recursion,
                             .pLibraryInfo = is_whole ? nullptr : &parts.linking,
                             .pLibraryInterface = is_whole ? nullptr : &interface_sizes,
                             .pDynamicState = &dynamic,
                             .layout = m_layout,
                             .basePipelineIndex = -1});
        }
        // An operation is used again, unless a thread may still be inside it.
        if (m_deferral == "polled" || (m_deferral == "joined" && m_operations.empty())) {
            check(CALL(vkCreateDeferredOperationKHR, m_device, nullptr, &m_operations.emplace_back()));
        }
        VkDeferredOperationKHR operation = m_deferral.empty() ? VK_NULL_HANDLE : m_operations.back();
        std::vector<VkPipeline> pipelines(infos.size());
        const VkResult result = CALL(vkCreateRayTracingPipelinesKHR, m_device, operation, m_cache,
                                     static_cast<uint32_t>(infos.size()), infos.data(), nullptr, pipelines.data());
        if (result != VK_OPERATION_NOT_DEFERRED_KHR) {
            check(result == VK_OPERATION_DEFERRED_KHR ? complete(operation) : result);
        }
        m_pipelines.insert(m_pipelines.end(), pipelines.begin(), pipelines.end());
        return pipelines;
    }

    VkResult complete(VkDeferredOperationKHR operation) {
        const auto join = [this, operation] {
            while (CALL(vkDeferredOperationJoinKHR, m_device, operation) == VK_THREAD_IDLE_KHR) {
                std::this_thread::yield();
            }
        };
        if (m_deferral == "joined") {
            const std::jthread other{join};
            join();
        } else {
            m_joiners.emplace_back(join);
        }
        VkResult result = VK_NOT_READY;
        while ((result = CALL(vkGetDeferredOperationResultKHR, m_device, operation)) == VK_NOT_READY) {
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
        }
        return result;
    }

    // The callable shaders' groups come after the fixed ones, whether they are the pipeline's own or a library's.
    void use(VkPipeline pipeline, uint32_t callables) {
        const uint32_t groups = fixed_groups + callables;
        std::vector<char> handles(size_t{groups} * m_sizes.shaderGroupHandleSize);
        check(
            CALL(vkGetRayTracingShaderGroupHandlesKHR, m_device, pipeline, 0, groups, handles.size(), handles.data()));
        VkDeviceSize stack_bytes = 0;
        for (uint32_t group = 0; group != groups; ++group) {
            stack_bytes +=
                CALL(vkGetRayTracingShaderGroupStackSizeKHR, m_device, pipeline, group,
                     group == 2 ? VK_SHADER_GROUP_SHADER_CLOSEST_HIT_KHR : VK_SHADER_GROUP_SHADER_GENERAL_KHR);
        }
        if (m_traces) {
            std::cout << trace(pipeline, handles, callables, static_cast<uint32_t>(stack_bytes)) << ' ';
        }
    }

    // One buffer has a record for each group, and then the result. Its memory is of the first type, as on lavapipe.
    uint32_t trace(VkPipeline pipeline, std::span<const char> handles, uint32_t callables, uint32_t stack_bytes) {
        const VkDeviceSize stride = std::max(m_sizes.shaderGroupBaseAlignment, m_sizes.shaderGroupHandleSize);
        const VkDeviceSize result_offset = (fixed_groups + callables) * stride;
        const VkBufferCreateInfo table{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = result_offset + stride,
                                       .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                                VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
        VkBufferDeviceAddressInfo buffer{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
        check(vkCreateBuffer(m_device, &table, nullptr, &buffer.buffer));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(m_device, buffer.buffer, &needs);
        const VkMemoryAllocateFlagsInfo with_address{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                                     VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &with_address, needs.size};
        VkDeviceMemory memory = VK_NULL_HANDLE;
        check(vkAllocateMemory(m_device, &allocation, nullptr, &memory));
        check(vkBindBufferMemory(m_device, buffer.buffer, memory, 0));
        char* mapped = nullptr;
        check(vkMapMemory(m_device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&mapped)));
        std::memset(mapped, 0, table.size);
        for (size_t group = 0; group != fixed_groups + callables; ++group) {
            std::memcpy(mapped + group * stride, &handles[group * m_sizes.shaderGroupHandleSize],
                        m_sizes.shaderGroupHandleSize);
        }
        const VkDeviceAddress address = vkGetBufferDeviceAddress(m_device, &buffer);
        std::array<VkStridedDeviceAddressRegionKHR, fixed_groups + 1> regions{};
        for (size_t group = 0; group != regions.size(); ++group) {
            regions[group] = {address + group * stride, stride, group == fixed_groups ? callables * stride : stride};
        }
        const Constants constants{address + result_offset, callables};
        submit([&](VkCommandBuffer commands) {
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
            CALL(vkCmdSetRayTracingPipelineStackSizeKHR, commands, stack_bytes);
            vkCmdPushConstants(commands, m_layout, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, sizeof constants, &constants);
            CALL(vkCmdTraceRaysKHR, commands, regions.data(), &regions[1], &regions[2], &regions[3], 1, 1, 1);
        });
        uint32_t result = 0;
        std::memcpy(&result, mapped + result_offset, sizeof result);
        vkDestroyBuffer(m_device, buffer.buffer, nullptr);
        vkFreeMemory(m_device, memory, nullptr);
        return result;
    }

    template <class Record> void submit(const Record& record) {
        const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandBufferCount = 1};
        check(vkCreateCommandPool(m_device, &pool, nullptr, &allocation.commandPool));
        VkCommandBuffer commands = VK_NULL_HANDLE;
        check(vkAllocateCommandBuffers(m_device, &allocation, &commands));
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkBeginCommandBuffer(commands, &begin));
        record(commands);
        check(vkEndCommandBuffer(commands));
        VkQueue queue = VK_NULL_HANDLE;
        vkGetDeviceQueue(m_device, 0, 0, &queue);
        const VkSubmitInfo submission{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        check(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
        vkDestroyCommandPool(m_device, allocation.commandPool, nullptr);
    }

    std::string m_folder;
    VkInstance m_instance = VK_NULL_HANDLE;
    VkPhysicalDevice m_gpu = VK_NULL_HANDLE;
    VkDevice m_device = VK_NULL_HANDLE;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR m_sizes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
    VkDescriptorSetLayout m_set_layout = VK_NULL_HANDLE;
    VkPipelineLayout m_layout = VK_NULL_HANDLE;
    VkPipelineCache m_cache = VK_NULL_HANDLE;
    VkPipelineCreateFlags m_flags = 0;
    uint32_t m_recursion = 1;
    std::string m_deferral;
    bool m_has_callables = true;
    bool m_traces = false;
    std::vector<VkShaderModule> m_modules;
    std::vector<VkPipeline> m_pipelines;
    std::vector<VkDeferredOperationKHR> m_operations;
    std::vector<std::jthread> m_joiners;
    std::deque<uint32_t> m_digits;
    std::deque<VkSpecializationInfo> m_specialisations;
};

} // namespace

int main(int count, char** words) try {
    Game game{words[1]};
    for (const char* word : std::span{words + 2, words + count}) {
        game.obey(word);
    }
    game.end();
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
