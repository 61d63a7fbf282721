// A device as values, so that a process that never loads the driver can plan for it.
#pragma once
#include "host/core/base/hash.hpp"

#include <map>
#include <set>

namespace preheat::vulkan {

// Versions, extensions, features and properties by name, as registry.hpp has them.
using FeatureSet = std::set<std::string, std::less<>>;

struct WorkGroupLimits {
    std::array<uint32_t, 3> size{};
    uint32_t invocations = 0;
    uint32_t shared_bytes = 0;
};

struct Limits {
    uint32_t sets = 0;
    uint32_t push_constant_bytes = 0;
    uint32_t samplers = 0; // This and the next four are for one stage.
    uint32_t uniform_buffers = 0;
    uint32_t storage_buffers = 0;
    uint32_t sampled_images = 0;
    uint32_t storage_images = 0;
    uint32_t vertex_inputs = 0; // This and the next three are locations.
    uint32_t vertex_outputs = 0;
    uint32_t fragment_inputs = 0;
    uint32_t fragment_outputs = 0;
    WorkGroupLimits compute;
    WorkGroupLimits task;
    WorkGroupLimits mesh;
    uint32_t mesh_vertices = 0;
    uint32_t mesh_primitives = 0;
    uint32_t vertex_bindings = 0;
    uint32_t colour_targets = 0;
    uint32_t sample_counts = 0; // A mask.
    uint32_t least_subgroup = 0;
    uint32_t most_subgroup = 0;
    uint32_t acceleration_structures = 0; // For one stage.
    uint32_t ray_recursion_depth = 0;
    uint32_t ray_hit_attribute_bytes = 0;
};

// How an embedding game makes its pipelines. Stages that are built before its pipelines are known follow this.
struct Conventions {
    bool own_layouts = false;   // The setting vulkan.own_layouts.
    bool render_passes = false; // The setting vulkan.render_passes.
};

struct DeviceProfile {
    std::string name;
    std::string driver;
    // A hash of the device, the driver, and the features and variables that reach its compiler. Driver data is stored
    // under it.
    Hash key;
    Hash model; // The same without the driver.
    FeatureSet enabled;
    Hash enabled_hash; // Of the Vulkan version, the extensions and the features, without those for a window.
    Limits limits;
    bool libraries = false;               // Stages are built alone and linked fast.
    bool splits = false;                  // The layer does the same with an unmodified game's whole pipelines.
    bool is_games_device = false;         // A worker has the GPU, the driver and the features of its configuration.
    uint32_t shared_sets = 0;             // The setting vulkan.shared_sets.
    std::map<uint32_t, uint32_t> formats; // What each VkFormat can be used for, in an image or as a vertex attribute.
    Conventions conventions;
    uint32_t pointer_bits = 8 * sizeof(void*); // Of the process that has opened the device.
};

// How a game creates its device. Stored, so that `precompile` can do the same.
struct DeviceChoice {
    std::string application;
    std::string engine;
    uint32_t application_version = 0;
    uint32_t engine_version = 0;
    uint32_t api_version = 0;
    uint32_t vendor_id = 0;
    uint32_t device_id = 0;
    FeatureSet enabled;
    bool takes_advice = false; // It enables all that Preheat asks for.
    bool unmodified = false;   // It never calls Preheat, so it has no use for Preheat's libraries.
    bool partial = false;      // `enabled` has only features that change compiled code. All else may be in use.
    bool splits = false;       // The layer has enabled pipeline libraries, for its own use.
};

// The [vulkan] section.
struct Options {
    bool libraries = true;
    uint32_t shared_sets = 1;
    Conventions conventions;
};

} // namespace preheat::vulkan
