#pragma once
#include "host/vulkan/builder.hpp"
#include "host/vulkan/functions.hpp"

#include <mutex>
#include <unordered_map>

namespace preheat::vulkan {

// Creates objects from their descriptions, on a device that outlives it. [any thread]
class Driver : public Builder {
public:
    // Destroyed with its last copy, which must end before the Driver does.
    using Object = std::shared_ptr<void>;

    struct Built {
        Object pipeline;
        std::optional<Bytes> new_data; // None if the data that was given had it all.
    };

    Driver(PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice device, DeviceProfile profile);

    [[nodiscard]] const DeviceProfile& profile() const override { return m_profile; }
    [[nodiscard]] const Functions& functions() const { return m_vk; }

    // A sampler, layout or render pass. Equal descriptions give one handle, which lasts as long as the Driver.
    [[nodiscard]] uint64_t shared_object(ByteView description);

    // For a device that ends first. No pipeline that was built here is left.
    void destroy_shared_objects();

    // Each build has a pipeline cache of its own, so none is ever read out while something builds into it.
    // `data` is empty, or exactly what an earlier build gave. A `layout` takes the place of the described one, and
    // is held as long as the pipeline.
    [[nodiscard]] Built build(ByteView description, std::span<const Module> modules, ByteView data,
                              Libraries libraries = {}, const Object& layout = {});
    [[nodiscard]] Bytes build_ahead(ByteView description, std::span<const Module> modules,
                                    Libraries libraries) override;
    [[nodiscard]] Object link(std::span<const VkPipeline> libraries, VkPipelineLayout layout);
    [[nodiscard]] Built link_optimised(std::span<const VkPipeline> libraries, VkPipelineLayout layout, ByteView data);
    // For a creation of the caller's own.
    [[nodiscard]] Built with_own_cache(ByteView data, const std::function<Object(VkPipelineCache)>& create_with);

private:
    template <class Info, class Handle>
    Object create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info, const char* what);
    template <class Info, class Make> Object create_pipeline(Make make, const Info& info, VkPipelineCache cache);
    Object create_link(std::span<const VkPipeline> libraries, VkPipelineLayout layout, VkPipelineCache cache);
    Object create_module(const Hash& hash, std::span<const Module> modules);
    Object create_shared(ByteView description);
    [[nodiscard]] std::optional<Bytes> data_if_grown(VkPipelineCache cache, size_t old_size) const;

    Functions m_vk;
    DeviceProfile m_profile;
    std::recursive_mutex m_mutex; // An object's parts are created on the way to it.
    std::unordered_map<Hash, Object> m_shared;
};

} // namespace preheat::vulkan
