#pragma once
#include "host/vulkan/create_info/object_tracker.hpp"

#include <variant>

namespace preheat::vulkan {

using Described = std::variant<Recording, Unrecorded>;

// Turns the calls on one device of an unmodified game into descriptions. It touches no file and throws only
// std::bad_alloc. It remembers the objects that the game has not destroyed, and the code of the latest module
// identifiers. [any thread]
//
// A recording's driver data is stored under driver_data_key() for the PhysicalDevice::profile with Options::libraries
// off. The matching DeviceChoice is PhysicalDevice::unmodified_choice.
class PipelineRecorder {
public:
    static constexpr size_t max_identified_bytes = 64 << 20;

    // Call these after the driver has created an object. `info` is the create info of a shader module, sampler, YCbCr
    // conversion, descriptor set layout, pipeline layout or render pass (1 or 2), and `handle` comes from to_number.
    void created(uint64_t handle, const void* info);
    void created(VkShaderModule module, std::shared_ptr<const Spirv> code);
    // This one ignores a pipeline that is not a library.
    void created(VkPipeline pipeline, const Described& described);
    // Call this before the driver destroys an object. Any pipeline may be passed.
    void destroyed(VkObjectType type, uint64_t handle);

    // Throws Indescribable for a module that was not recorded.
    [[nodiscard]] std::shared_ptr<const Spirv> code_of(VkShaderModule module) const;

    // Call these after vkGetShaderModuleIdentifierEXT and vkGetShaderModuleCreateInfoIdentifierEXT.
    void identified(const VkShaderModuleIdentifierEXT& identifier, VkShaderModule module);
    void identified(const VkShaderModuleIdentifierEXT& identifier, const VkShaderModuleCreateInfo& info);

    // Call these within the game's creation call, before or after the driver's.
    [[nodiscard]] Described describe(const VkGraphicsPipelineCreateInfo& info) const;
    [[nodiscard]] Described describe(const VkComputePipelineCreateInfo& info) const;
    [[nodiscard]] Described describe(const VkRayTracingPipelineCreateInfoKHR& info) const;

private:
    // Adds the stage's code to `recording`, and returns the stage with a placeholder for the hash of its module.
    VkPipelineShaderStageCreateInfo add_stage(VkPipelineShaderStageCreateInfo stage, Recording& recording,
                                              PlaceholderHandles& placeholders) const;
    void identify(const VkShaderModuleIdentifierEXT& identifier, const std::shared_ptr<const Spirv>& code);
    [[nodiscard]] std::shared_ptr<const Spirv> code_of(const VkPipelineShaderStageCreateInfo& stage) const;

    ObjectTracker m_objects;

    mutable std::mutex m_mutex;
    std::unordered_map<Bytes, std::shared_ptr<const Spirv>> m_identified;
    std::deque<Bytes> m_identifiers; // The oldest comes first.
    size_t m_identified_bytes = 0;
};

} // namespace preheat::vulkan
