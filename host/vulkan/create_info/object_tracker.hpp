#pragma once
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/create_info/recording.hpp"
#include "host/vulkan/create_info/used_state.hpp"

#include <mutex>
#include <unordered_map>

namespace preheat::vulkan {

struct TrackedObject {
    Bytes name;                                // The string that stands for its handle in a description.
    std::optional<Unrecorded> failure;         // If this is set, the other members are empty.
    std::shared_ptr<const Spirv> code;         // The code of a shader module.
    std::vector<SubpassAttachments> subpasses; // The subpasses of a render pass.
    std::optional<PreRaster> pre_raster;       // This and `modules` describe a library and those that it links.
    std::vector<Hash> modules;
    int library_depth = 0; // How deep the libraries within a ray tracing library nest.
};

// Remembers the description of each of a game's objects, and describes the create infos that name them. State that
// Vulkan ignores may be garbage, so it is never read, and equal objects get equal descriptions. [any thread]
class ObjectTracker {
public:
    // `info` creates a sampler, a YCbCr conversion, a descriptor set layout, a pipeline layout or a render pass.
    void add(uint64_t handle, const void* info);
    void add(VkObjectType type, uint64_t handle, Bytes description);
    // A driver may give equal objects one handle, so an entry stays until it was removed as often as it was added.
    void add(VkObjectType type, uint64_t handle, std::shared_ptr<const TrackedObject> object);
    void remove(VkObjectType type, uint64_t handle);
    // Throws Indescribable if the object is unknown or could not be described.
    [[nodiscard]] std::shared_ptr<const TrackedObject> find(VkObjectType type, uint64_t handle) const;

    // These describe a whole pipeline that an embedding game declares. Each stage is complete, and its module is a
    // PlaceholderHandles handle for the module's hash.
    [[nodiscard]] Bytes describe(VkGraphicsPipelineCreateInfo info,
                                 std::span<const VkPipelineShaderStageCreateInfo> stages) const;
    [[nodiscard]] Bytes describe(VkComputePipelineCreateInfo info) const;

    // These also accept a library or a link, and keep basePipelineIndex. `info` has only the stages that Vulkan reads.
    // `pre_raster` holds the state of the linked libraries on entry, and that of this pipeline on return.
    [[nodiscard]] Bytes describe_any(VkGraphicsPipelineCreateInfo info, std::optional<PreRaster>& pre_raster) const;
    [[nodiscard]] Bytes describe_any(const VkComputePipelineCreateInfo& info) const;
    [[nodiscard]] Bytes describe_any(const VkRayTracingPipelineCreateInfoKHR& info) const;

private:
    struct Entry {
        std::shared_ptr<const TrackedObject> object;
        uint64_t times_added = 0;
    };
    using Key = std::pair<VkObjectType, uint64_t>;
    struct KeyHash {
        size_t operator()(const Key& key) const { return key.second * 31 + key.first; }
    };

    [[nodiscard]] std::shared_ptr<const TrackedObject> look_up(VkObjectType type, uint64_t handle) const;
    [[nodiscard]] Bytes describe_with(const void* info, const Normalizer* normalizer) const;
    [[nodiscard]] Bytes describe_set_layout(VkDescriptorSetLayoutCreateInfo info) const;

    mutable std::mutex m_mutex;
    std::unordered_map<Key, Entry, KeyHash> m_entries;
};

// Returns the type of object that `info` creates, or VK_OBJECT_TYPE_UNKNOWN if a pipeline cannot name such an object.
VkObjectType object_type_of(const void* info);
// Returns an empty span for a descriptor type that has no samplers, whatever the pointer is.
std::span<const VkSampler> immutable_samplers_of(const VkDescriptorSetLayoutBinding& binding);

} // namespace preheat::vulkan
