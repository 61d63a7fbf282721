#include "host/vulkan/pipelines/similar_data.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/generic_form.hpp"

namespace preheat::vulkan {
namespace {

// The entry is a StoredBuildUnit without modules, which has the hash of the offered library's description.
store::Key reference_key(const DeviceProfile& device, const BuildUnit& library) {
    return {store::tables::parts, hash_of(device.key, similarity_key(library.description), ByteView{"similar"})};
}

} // namespace

Hash similarity_key(ByteView description) {
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(description);
    if (read.type() != VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        return hash_bytes(description);
    }
    auto& info = read.as<VkGraphicsPipelineCreateInfo>();
    const uint32_t colours = info.renderPass != VK_NULL_HANDLE ? colour_attachments_of(info) : 0;
    info.renderPass = VK_NULL_HANDLE;
    info.subpass = 0;
    info.pViewportState = nullptr;
    info.pDepthStencilState = nullptr;
    VkPipelineRasterizationStateCreateInfo raster{};
    if (const auto* given = info.pRasterizationState) {
        raster = {given->sType, given->pNext,       given->flags,    given->depthClampEnable,
                  VK_FALSE,     given->polygonMode, given->cullMode, given->frontFace};
        info.pRasterizationState = &raster;
    }
    if (info.layout != VK_NULL_HANDLE) {
        const CreateInfo read_layout = placeholders.read(PlaceholderHandles::name_of(info.layout));
        auto& layout = read_layout.as<VkPipelineLayoutCreateInfo>();
        layout.pushConstantRangeCount = 0;
        info.layout = placeholders.add<VkPipelineLayout>(PlaceholderHandles::describe(&layout));
    }
    return hash_of(PlaceholderHandles::describe(&info), colours);
}

void offer_to_similar_libraries(store::Store& store, const DeviceProfile& device, const BuildUnit& library) {
    const auto offered = similar_data_key([&](const store::Key& key) { return store.get(key); }, device, library);
    if (!offered || !store.holds(*offered)) {
        const BuildUnit reference{Bytes{hash_bytes(library.description).view()}, {}};
        store.put(reference_key(device, library), pack(StoredBuildUnit{device.key, device.enabled_hash, reference}));
    }
}

std::optional<store::Key> similar_data_key(const ReadEntry& read, const DeviceProfile& device,
                                           const BuildUnit& library) {
    const std::optional<Bytes> stored = read(reference_key(device, library));
    if (!stored) {
        return std::nullopt;
    }
    return driver_data_key_of_hash(device, unpack<Hash>(unpack<StoredBuildUnit>(*stored).unit.description));
}

} // namespace preheat::vulkan
