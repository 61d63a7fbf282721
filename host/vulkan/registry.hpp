// What vk.xml says, as tables. generate_registry.py writes them for the headers that we are built with.
#pragma once
#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <span>
#include <string_view>

namespace preheat::vulkan::registry {

struct Schema;

struct Field {
    enum Kind { number, handle, structure, text, chain } kind = number;
    uint32_t offset = 0;
    uint32_t size = 0; // Of one element.
    const Schema* schema = nullptr;
    VkObjectType object_type = VK_OBJECT_TYPE_UNKNOWN;
    // The elements lie in the struct and are `count`, or the field points to them and has a `length`.
    uint32_t count = 1;
    uint64_t (*length)(const void* owner) = nullptr;
};

struct Schema {
    VkStructureType type; // VK_STRUCTURE_TYPE_MAX_ENUM if it has no sType.
    uint32_t size;
    std::span<const Field> fields; // Without sType.
};

// The structs with an sType that a description can hold, and those that it leaves out as having no effect.
extern const std::span<const Schema* const> schemas;
extern const std::span<const VkStructureType> dropped_structs;

// An ability is the name of a version ("VK_VERSION_1_2"), an extension, a feature or a Property.
// Any one will do of those in an AnyOf, which has '|' between them.
using AnyOf = std::string_view;

struct Feature {
    std::string_view name;
    uint32_t offset;
};

struct FeatureStruct {
    VkStructureType type;
    uint32_t size;
    AnyOf sources;
    bool gathers; // One of VkPhysicalDeviceVulkan1NFeatures, which repeat the features of other structs.
    std::span<const Feature> features;
};

extern const FeatureStruct core_features;
extern const std::span<const FeatureStruct> feature_structs;

struct Property {
    std::string_view name;
    VkStructureType type;
    uint32_t offset;
    uint32_t mask;
};

extern const std::span<const Property> properties;

struct SpirvNeed {
    std::string_view name;
    uint32_t capability;
    AnyOf enablers;
};

extern const std::span<const SpirvNeed> spirv_capabilities;
extern const std::span<const SpirvNeed> spirv_extensions;

// Those that can be enabled on a Vulkan 1.1 instance with no extensions of its own.
extern const std::span<const std::string_view> headless_extensions;

} // namespace preheat::vulkan::registry
