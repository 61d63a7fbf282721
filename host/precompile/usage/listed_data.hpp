// Driver data that was compiled for a list's device configuration, before the game's own was known. On this GPU the
// game may enable other features, and so have another device key. Only the driver can tell whether the data fits.
#pragma once
#include "host/vulkan/pipelines/cache_data.hpp"

namespace preheat::precompile {

// Does nothing unless `configuration`, for which a worker has opened `device`, came from a list.
void note_if_listed(store::Store& store, const Hash& configuration, const vulkan::DeviceProfile& device);

// What there is of that data for one GPU and driver. [any thread]
class ListedData {
public:
    ListedData(store::Store& store, const vulkan::DeviceProfile& device); // `store` outlives this object.

    // Returns whether workers have compiled for a list on this GPU and driver, with whatever device key.
    [[nodiscard]] bool exists() const { return m_exists; }
    // It looks only under other keys than the device's own.
    [[nodiscard]] std::optional<Bytes> find(const vulkan::BuildUnit& unit) const;

private:
    store::Store& m_store;
    std::vector<Hash> m_device_keys;
    bool m_exists;
};

} // namespace preheat::precompile
