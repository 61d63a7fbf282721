#include "host/vulkan/pipelines/cache_data.hpp"

#include "host/core/base/packing.hpp"

#include <vulkan/vulkan_core.h>

namespace preheat::vulkan {

bool is_empty_cache_data(ByteView data) {
    return data.find_first_not_of('\0', sizeof(VkPipelineCacheHeaderVersionOne)) == ByteView::npos;
}

store::Key driver_data_key(const DeviceProfile& device, const BuildUnit& unit) {
    return driver_data_key_of_hash(device, hash_bytes(unit.description));
}

store::Key driver_data_key_of_hash(const DeviceProfile& device, const Hash& description) {
    return {store::tables::driver_data, hash_of(device.key, description)};
}

void keep_driver_data(store::Store& store, const DeviceProfile& device, const BuildUnit& unit, Basis basis,
                      Bytes data) {
    const store::Key key = driver_data_key(device, unit);
    const StoredBuildUnit stored{device.key, device.enabled_hash, basis == Basis::recording ? BuildUnit{} : unit,
                                 basis == Basis::stage_alone};
    store.put({store::tables::parts, key.hash}, pack(stored));
    store.put(key, std::move(data));
}

std::optional<Bytes> sample_driver_data(store::Store& store, const DeviceProfile& device) {
    constexpr size_t entries_sampled = 64;
    // The default cache lists them in the order in which they were written, so the present driver's are the last.
    const std::vector<Hash> keys = store.keys(store::tables::parts);
    std::optional<Bytes> sample;
    for (const Hash& key : std::span{keys}.last(std::min(keys.size(), entries_sampled))) {
        const auto unit = store.get({store::tables::parts, key});
        if (!unit || unpack<StoredBuildUnit>(*unit).device != device.key) {
            continue;
        }
        if (auto data = store.get({store::tables::driver_data, key})) {
            if (!is_empty_cache_data(*data)) {
                return data;
            }
            sample = std::move(data);
        }
    }
    return sample;
}

// On NVIDIA's driver a live library takes about six times the bytes of its stored data. A driver that stores nothing
// still keeps the SPIR-V in memory.
uint64_t live_bytes(ByteView data, std::span<const ModuleCode> modules) {
    uint64_t code_bytes = 0;
    for (const ModuleCode& module : modules) {
        code_bytes += module.spirv.size();
    }
    return std::max<uint64_t>(6 * data.size(), code_bytes);
}

} // namespace preheat::vulkan
