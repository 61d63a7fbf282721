#pragma once
#include "host/vulkan/create_info/handles.hpp"
#include "host/vulkan/device/builder.hpp"
#include "host/vulkan/device/dispatch_table.hpp"

#include <mutex>
#include <unordered_map>

namespace preheat::vulkan {

// Creates objects from their descriptions, on a device that outlives it. [any thread]
class ObjectFactory : public PipelineBuilder {
public:
    // Destroyed with its last copy, which must end before the ObjectFactory does.
    using Object = SharedHandle;

    // When a build may compile. The driver is asked by a creation with FAIL_ON_PIPELINE_COMPILE_REQUIRED. On a device
    // where it cannot be asked, all three compile what they must.
    enum class Compile { without_asking, after_a_miss, never };

    struct Built {
        Object pipeline;               // Null after a miss with Compile::never.
        std::optional<Bytes> new_data; // None if the data that was given had it all.
        bool compiled = false;         // False after a hit in that data, or in the driver's own cache.
    };

    ObjectFactory(PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice device, DeviceProfile profile);

    [[nodiscard]] const DeviceProfile& profile() const override { return m_profile; }
    [[nodiscard]] const DispatchTable& functions() const { return m_vk; }

    [[nodiscard]] bool can_be_asked_for_hits() const { return m_can_be_asked; }

    // Returns a sampler, layout or render pass. Equal descriptions give one handle, which lasts as long as the
    // ObjectFactory.
    [[nodiscard]] uint64_t shared_object(ByteView description);

    // Creates one of those, or a pipeline without a cache, from a create info as it stands.
    [[nodiscard]] Object create_object(const void* info);
    [[nodiscard]] Object create_module(const Hash& hash, std::span<const ModuleCode> modules);

    // Call it if the device is destroyed first, once no pipeline that was built here is left.
    void destroy_shared_objects();

    // `data` is empty, or exactly what an earlier build gave. A `layout` takes the place of the described one, and
    // is held as long as the pipeline.
    [[nodiscard]] Built build(ByteView description, std::span<const ModuleCode> modules, ByteView data,
                              Compile compile = Compile::after_a_miss, Libraries libraries = {},
                              const Object& layout = {});
    [[nodiscard]] Bytes build_ahead(ByteView description, std::span<const ModuleCode> modules,
                                    Libraries libraries) override;
    [[nodiscard]] Object link(std::span<const VkPipeline> libraries, VkPipelineLayout layout);
    [[nodiscard]] Built link_optimised(std::span<const VkPipeline> libraries, VkPipelineLayout layout, ByteView data,
                                       Compile compile);

private:
    template <class Info, class Handle>
    Object create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
                  const char* what);
    // Throws unless `result` is a success.
    Object own_pipeline(VkResult result, VkPipeline pipeline);
    Object create_pipeline(const void* info);
    template <class Info> Built create_with_data(const Info& info, ByteView data, Compile compile);

    DispatchTable m_vk;
    DeviceProfile m_profile;
    bool m_can_be_asked;
    std::mutex m_mutex;
    std::unordered_map<Hash, Object> m_shared;
};

} // namespace preheat::vulkan
