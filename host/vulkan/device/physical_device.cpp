#include "host/vulkan/device/physical_device.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/driver_variables.hpp"
#include "host/vulkan/device/enable_features.hpp"
#include "host/vulkan/device/shader_extensions.hpp"
#include "host/vulkan/device/support.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// Shaders may need these features, besides those that enable a capability.
constexpr registry::AnyOf shader_features =
    "fragmentStoresAndAtomics|vertexPipelineStoresAndAtomics|shaderTessellationAndGeometryPointSize|meshShader|"
    "taskShader|scalarBlockLayout|uniformBufferStandardLayout|shaderSubgroupExtendedTypes|subgroupBroadcastDynamicId|"
    "shaderZeroInitializeWorkgroupMemory|maintenance4|shaderSubgroupClock|shaderDeviceClock|dynamicRendering|"
    "graphicsPipelineLibrary|shaderMaximalReconvergence|shaderSubgroupUniformControlFlow|shaderTerminateInvocation|"
    "shaderRelaxedExtendedInstruction|shaderEarlyAndLateFragmentTests|workgroupMemoryExplicitLayoutScalarBlockLayout";

// Features that no shader asks for, but with which drivers make other code.
constexpr registry::AnyOf code_changing_features =
    "robustBufferAccess|robustBufferAccess2|robustImageAccess|robustImageAccess2|nullDescriptor|pipelineRobustness|"
    "descriptorBuffer|image2DViewOf3D|sampler2DViewOf3D|primitivesGeneratedQuery|meshShaderQueries|"
    "nonSeamlessCubeMap|protectedMemory|shaderObject";

// These change code too. But a pipeline may need them, and a Fossilize archive does not say whether they were on.
constexpr registry::AnyOf other_key_features = "smoothLines|descriptorHeap|maintenance8";

// The largest feature struct so far has 55 members.
constexpr size_t max_flags_of_a_struct = 1024;

// all_but_code_changing() leaves out names that contain one of these. They exclude something more common, need a
// code-changing feature, or are for tools.
constexpr std::array unusual_names{"VK_EXT_buffer_device_address",
                                   "VK_EXT_fragment_density_map",
                                   "VK_AMD_shader_fragment_mask",
                                   "VK_KHR_pipeline_binary",
                                   "VK_KHR_video",
                                   "VK_EXT_debug",
                                   "CaptureReplay",
                                   "descriptorBuffer",
                                   "primitivesGeneratedQuery"};

bool is_usual(std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    const bool of_one_vendor = has("VK_") && !has("_KHR_") && !has("_EXT_") && !has("_GOOGLE_") && !has("_VERSION_");
    return (!of_one_vendor || has("_shader_")) && std::ranges::none_of(unusual_names, has);
}

bool is_shader_feature(const std::string& name) {
    const FeatureSet only{name};
    const bool is_for_atomics = name.starts_with("shader") && name.find("Atomic") != std::string::npos;
    return !name.starts_with("VK_") && (is_for_atomics || has_any(only, shader_features) ||
                                        std::ranges::any_of(registry::spirv_capabilities, [&](const auto& need) {
                                            return has_any(only, need.enablers);
                                        }));
}

// Returns what gets enabled for `wanted` on an instance with no window. A feature is left off without its extension.
FeatureSet enabled_by(const FeatureSet& wanted) {
    DeviceInfoEditor editor{VkDeviceCreateInfo{}};
    editor.add_all(wanted);
    FeatureSet enabled;
    add_enabled(enabled, editor.info());
    return enabled;
}

} // namespace

FeatureSet features_in_key(const FeatureSet& enabled) {
    FeatureSet features = enabled_by(enabled);
    std::erase_if(features, [](const std::string& name) {
        return !is_shader_feature(name) && !has_any({name}, code_changing_features) &&
               !has_any({name}, other_key_features);
    });
    return features;
}

template <class Function> Function PhysicalDevice::load(const char* name) const {
    const PFN_vkVoidFunction function = m_get_proc_addr(m_instance, name);
    if (function == nullptr) {
        fail("the Vulkan instance has no {}", name);
    }
    return reinterpret_cast<Function>(function);
}

#define LOAD(name) load<PFN_##name>(#name)

template <class Properties> Properties PhysicalDevice::query(VkStructureType type) const {
    Properties wanted{.sType = type};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &wanted};
    (m_minor_version != 0 ? LOAD(vkGetPhysicalDeviceProperties2) : LOAD(vkGetPhysicalDeviceProperties2KHR))(m_device,
                                                                                                            &all);
    return wanted;
}

PhysicalDevice::PhysicalDevice(PFN_vkGetInstanceProcAddr get_proc_addr, VkInstance instance,
                               const VkApplicationInfo& application, VkPhysicalDevice device,
                               FeatureSet instance_extensions)
    : m_get_proc_addr(get_proc_addr), m_instance(instance), m_device(device),
      m_instance_extensions(std::move(instance_extensions)), m_variables(own_driver_variables()) {
    LOAD(vkGetPhysicalDeviceProperties)(m_device, &m_properties);
    m_application = {text_of(application.pApplicationName),
                     text_of(application.pEngineName),
                     application.applicationVersion,
                     application.engineVersion,
                     application.apiVersion,
                     m_properties.vendorID,
                     m_properties.deviceID};
    m_minor_version = VK_API_VERSION_MINOR(std::min(application.apiVersion, m_properties.apiVersion));

    for (const VkExtensionProperties& extension : list_of<VkExtensionProperties>(
             "vkEnumerateDeviceExtensionProperties", LOAD(vkEnumerateDeviceExtensionProperties), m_device, nullptr)) {
        m_extensions.emplace(extension.extensionName);
    }
}

void PhysicalDevice::require_version_1_1() const {
    if (m_minor_version == 0) {
        unsupported(format("Preheat needs Vulkan 1.1, but {} is used with 1.0", m_properties.deviceName));
    }
}

PFN_vkGetDeviceProcAddr PhysicalDevice::get_device_proc_addr() const {
    return LOAD(vkGetDeviceProcAddr);
}

// A game on Vulkan 1.0 may be unable to query these. Neither does its worker then, so that both get the same key.
std::optional<VkPhysicalDeviceDriverProperties> PhysicalDevice::driver_properties() const {
    if (m_minor_version >= 2 || (m_minor_version == 1 && m_extensions.contains("VK_KHR_driver_properties"))) {
        return query<VkPhysicalDeviceDriverProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    }
    return std::nullopt;
}

uint32_t PhysicalDevice::driver_id() const {
    const auto driver = driver_properties();
    return driver ? static_cast<uint32_t>(driver->driverID) : 0;
}

VkPhysicalDeviceFeatures PhysicalDevice::query_features(const void* chain) const {
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(chain)};
    (m_minor_version != 0 ? LOAD(vkGetPhysicalDeviceFeatures2) : LOAD(vkGetPhysicalDeviceFeatures2KHR))(m_device, &all);
    return all.features;
}

// The driver writes each member of a struct that it knows, and nothing behind them.
std::vector<VkBool32> PhysicalDevice::supported_flags(uint32_t type) const {
    constexpr VkBool32 unwritten = UINT32_MAX;
    DeviceInfoEditor editor{VkDeviceCreateInfo{}};
    editor.add_feature_struct(type, std::vector<VkBool32>(max_flags_of_a_struct, unwritten));
    (void)query_features(editor.info().pNext);
    std::vector<VkBool32> flags = flags_in(editor.info().pNext, max_flags_of_a_struct);
    flags.erase(std::ranges::find(flags, unwritten), flags.end());
    return flags;
}

FeatureFlags PhysicalDevice::feature_flags(const VkDeviceCreateInfo& info) const {
    constexpr VkStructureType core_type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    const auto* chained = find_chained<VkPhysicalDeviceFeatures2>(info.pNext, core_type);
    VkPhysicalDeviceFeatures2 core = chained != nullptr ? *chained : VkPhysicalDeviceFeatures2{};
    if (info.pEnabledFeatures != nullptr) {
        core.features = *info.pEnabledFeatures;
    }
    FeatureFlags flags{{core_type, flags_in(&core, registry::core_features.features.size())}};

    const bool can_ask =
        m_minor_version != 0 || m_instance_extensions.contains("VK_KHR_get_physical_device_properties2");
    for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr; link = link->pNext) {
        size_t count = 0;
        if (const registry::FeatureStruct* known = find_feature_struct(link->sType)) {
            count = known->features.size();
        } else if (can_ask && size_of_chained(link->sType) == 0) {
            count = supported_flags(link->sType).size();
        }
        if (count != 0) {
            flags.emplace(link->sType, flags_in(link, count));
        }
    }
    return flags;
}

FeatureSet PhysicalDevice::versions() const {
    FeatureSet versions;
    for (uint32_t minor = 0; minor <= m_minor_version; ++minor) {
        versions.insert(format("VK_VERSION_1_{}", minor));
    }
    return versions;
}

FeatureSet PhysicalDevice::supported() const {
    FeatureSet supported = versions();
    supported.insert(m_extensions.begin(), m_extensions.end());
    ChainCopy structs;
    const void* chain = nullptr;
    for (const registry::FeatureStruct& layout : registry::feature_structs) {
        if (has_any(supported, layout.sources)) {
            structs.add(layout.type, layout.size, chain);
        }
    }
    const VkPhysicalDeviceFeatures core = query_features(chain);
    add_enabled(supported, {.pNext = chain, .pEnabledFeatures = &core});
    return supported;
}

// Vulkan 1.3 has the dynamic state and dynamic rendering that let one library serve many pipelines.
bool PhysicalDevice::can_share_libraries() const {
    return m_minor_version >= 3 && can_split_any();
}

bool PhysicalDevice::can_split_any() const {
    if (!supported().contains("graphicsPipelineLibrary")) {
        return false;
    }
    const auto libraries = query<VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT);
    // In a whole pipeline, only the fragment stage need say how its inputs are interpolated.
    return libraries.graphicsPipelineLibraryFastLinking != VK_FALSE &&
           libraries.graphicsPipelineLibraryIndependentInterpolationDecoration != VK_FALSE;
}

FeatureSet PhysicalDevice::advice(const Options& options) const {
    FeatureSet extensions = shader_extensions(m_minor_version, m_extensions);
    if (options.libraries && can_share_libraries()) {
        extensions.insert({"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"});
    }
    // With this the driver can be asked whether stored data hits.
    extensions.insert("pipelineCreationCacheControl");
    if (m_minor_version < 3) {
        extensions.insert(VK_EXT_PIPELINE_CREATION_CACHE_CONTROL_EXTENSION_NAME);
    }
    FeatureSet wanted = supported();
    std::erase_if(wanted, [&](const std::string& name) {
        return !name.starts_with("VK_VERSION_") && !extensions.contains(name) && !is_shader_feature(name);
    });
    FeatureSet advice = versions();
    advice.merge(enabled_by(wanted));
    return advice;
}

FeatureSet PhysicalDevice::all_but_code_changing() const {
    FeatureSet all = supported();
    for (const registry::Extension& extension : registry::headless_extensions) {
        if (!all.contains(extension.least_version)) {
            all.erase(std::string{extension.name});
        }
    }
    std::erase_if(all, [](const std::string& one) { return !is_usual(one) || has_any({one}, code_changing_features); });
    return all;
}

std::map<uint32_t, uint32_t> PhysicalDevice::formats(const FeatureSet& enabled) const {
    const auto ask = LOAD(vkGetPhysicalDeviceFormatProperties);
    std::map<uint32_t, uint32_t> formats;
    for (const registry::Enumerant& known : registry::formats.values) {
        if (known.sources.empty() || has_any(enabled, known.sources)) {
            VkFormatProperties uses{};
            ask(m_device, static_cast<VkFormat>(known.value), &uses);
            formats[static_cast<uint32_t>(known.value)] =
                uses.optimalTilingFeatures | uses.linearTilingFeatures | uses.bufferFeatures;
        }
    }
    return formats;
}

FeatureSet PhysicalDevice::properties() const {
    if (m_minor_version == 0) {
        return {};
    }
    VkPhysicalDeviceVulkan11Properties first{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    const auto subgroups =
        query<VkPhysicalDeviceSubgroupProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    first.subgroupSupportedOperations = subgroups.supportedOperations;
    VkPhysicalDeviceVulkan12Properties second{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    if (m_minor_version >= 2) {
        second = query<VkPhysicalDeviceVulkan12Properties>(second.sType);
    }
    FeatureSet found = subgroup_features(subgroups.supportedStages, subgroups.quadOperationsInAllStages != VK_FALSE);
    for (const registry::Property& property : registry::properties) {
        const void* owner = property.type == first.sType ? static_cast<const void*>(&first) : &second;
        uint32_t value = 0;
        std::memcpy(&value, static_cast<const char*>(owner) + property.offset, sizeof value);
        if ((value & property.mask) != 0) {
            found.emplace(property.name);
        }
    }
    return found;
}

Limits PhysicalDevice::limits(const FeatureSet& enabled) const {
    const VkPhysicalDeviceLimits& all = m_properties.limits;
    Limits limits{
        .sets = all.maxBoundDescriptorSets,
        .push_constant_bytes = all.maxPushConstantsSize,
        .samplers = all.maxPerStageDescriptorSamplers,
        .uniform_buffers = all.maxPerStageDescriptorUniformBuffers,
        .storage_buffers = all.maxPerStageDescriptorStorageBuffers,
        .sampled_images = all.maxPerStageDescriptorSampledImages,
        .storage_images = all.maxPerStageDescriptorStorageImages,
        .vertex_inputs = all.maxVertexInputAttributes,
        .vertex_outputs = all.maxVertexOutputComponents / 4,
        .fragment_inputs = all.maxFragmentInputComponents / 4,
        .fragment_outputs = all.maxFragmentOutputAttachments,
        .compute = {std::to_array(all.maxComputeWorkGroupSize), all.maxComputeWorkGroupInvocations,
                    all.maxComputeSharedMemorySize},
        .vertex_bindings = all.maxVertexInputBindings,
        .colour_targets = all.maxColorAttachments,
        .sample_counts = all.framebufferColorSampleCounts | all.framebufferDepthSampleCounts |
                         all.framebufferNoAttachmentsSampleCounts,
    };
    if (m_minor_version != 0 && has_any(enabled, "VK_VERSION_1_3|VK_EXT_subgroup_size_control")) {
        const auto subgroups = query<VkPhysicalDeviceSubgroupSizeControlProperties>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
        limits.least_subgroup = subgroups.minSubgroupSize;
        limits.most_subgroup = subgroups.maxSubgroupSize;
    }
    if (m_minor_version != 0 && enabled.contains("VK_EXT_mesh_shader")) {
        const auto mesh = query<VkPhysicalDeviceMeshShaderPropertiesEXT>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT);
        limits.task = {std::to_array(mesh.maxTaskWorkGroupSize), mesh.maxTaskWorkGroupInvocations,
                       mesh.maxTaskSharedMemorySize};
        limits.mesh = {std::to_array(mesh.maxMeshWorkGroupSize), mesh.maxMeshWorkGroupInvocations,
                       mesh.maxMeshSharedMemorySize};
        limits.mesh_vertices = mesh.maxMeshOutputVertices;
        limits.mesh_primitives = mesh.maxMeshOutputPrimitives;
    }
    if (m_minor_version != 0 && enabled.contains(VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME)) {
        const auto structures = query<VkPhysicalDeviceAccelerationStructurePropertiesKHR>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR);
        limits.acceleration_structures = structures.maxPerStageDescriptorAccelerationStructures;
    }
    if (m_minor_version != 0 && enabled.contains(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME)) {
        const auto rays = query<VkPhysicalDeviceRayTracingPipelinePropertiesKHR>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR);
        limits.ray_recursion_depth = rays.maxRayRecursionDepth;
        limits.ray_hit_attribute_bytes = rays.maxRayHitAttributeSize;
    }
    return limits;
}

DeviceProfile PhysicalDevice::profile(const VkDeviceCreateInfo& info, const Options& options) const {
    DeviceProfile profile{.name = m_properties.deviceName, .enabled = versions(), .shared_sets = options.shared_sets};
    profile.conventions = options.conventions;
    add_enabled(profile.enabled, info);
    if (const auto driver = driver_properties()) {
        profile.driver = format("{} {}", driver->driverName, driver->driverInfo);
    } else {
        profile.driver = format("driver {:#x}", m_properties.driverVersion);
    }
    // A worker enables a little more or less than it is asked for, and must come to the same key.
    profile.enabled_hash = hash_of(enabled_by(profile.enabled), m_minor_version);
    profile.model =
        hash_of(m_properties.vendorID, m_properties.deviceID, sizeof(void*), features_in_key(profile.enabled));
    // RADV hashes these into each entry's key, and leaves its pipelineCacheUUID as it is.
    if (!m_variables.empty()) {
        profile.model = hash_of(profile.model, m_variables);
    }
    profile.key = hash_of(profile.model, m_properties.driverVersion, profile.driver,
                          std::to_array(m_properties.pipelineCacheUUID));
    profile.formats = formats(profile.enabled);
    profile.enabled.merge(properties());
    profile.limits = limits(profile.enabled);
    profile.libraries = options.libraries && profile.enabled.contains("graphicsPipelineLibrary") &&
                        profile.enabled.contains("dynamicRendering") && can_share_libraries();
    return profile;
}

DeviceChoice PhysicalDevice::choice(const VkDeviceCreateInfo& info, const Options& options) const {
    DeviceChoice choice = unmodified_choice(info);
    choice.unmodified = false;
    choice.takes_advice = std::ranges::includes(choice.enabled, advice(options));
    return choice;
}

DeviceChoice PhysicalDevice::unmodified_choice(const VkDeviceCreateInfo& info) const {
    DeviceChoice choice = m_application;
    choice.enabled = versions();
    add_enabled(choice.enabled, info);
    choice.unmodified = true;
    return choice;
}

DeviceConfiguration PhysicalDevice::configuration(const VkDeviceCreateInfo& info, const std::string& executable) const {
    return {.choice = unmodified_choice(info),
            .executable = own_name_for_driver(executable),
            .variables = m_variables,
            .driver_id = driver_id(),
            .instance_extensions = m_instance_extensions,
            .features = feature_flags(info)};
}

} // namespace preheat::vulkan
