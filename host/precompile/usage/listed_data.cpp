#include "host/precompile/usage/listed_data.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/usage/listed_configurations.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

// Each costs the game one more read for a pipeline that is new.
constexpr size_t max_device_keys = 8;

store::Key entry_of(const vulkan::DeviceProfile& device) {
    return {store::tables::prepared,
            hash_of(ByteView{"listed devices"}, device.name, device.driver, device.pointer_bits)};
}

// The latest comes first.
std::vector<Hash> device_keys_like(store::Store& store, const vulkan::DeviceProfile& device) {
    const auto stored = store.get(entry_of(device));
    return stored ? unpack<std::vector<Hash>>(*stored) : std::vector<Hash>{};
}

} // namespace

void note_if_listed(store::Store& store, const Hash& configuration, const vulkan::DeviceProfile& device) {
    const auto stored = store.get({store::tables::configurations, configuration});
    if (!stored || !is_listed(unpack<vulkan::DeviceConfiguration>(*stored))) {
        return;
    }
    if (std::vector<Hash> keys = device_keys_like(store, device); std::ranges::count(keys, device.key) == 0) {
        keys.insert(keys.begin(), device.key);
        keys.resize(std::min(keys.size(), max_device_keys));
        store.put(entry_of(device), pack(keys));
    }
}

ListedData::ListedData(store::Store& store, const vulkan::DeviceProfile& device)
    : m_store(store), m_device_keys(device_keys_like(store, device)), m_exists(!m_device_keys.empty()) {
    std::erase(m_device_keys, device.key);
}

std::optional<Bytes> ListedData::find(const vulkan::BuildUnit& unit) const {
    for (const Hash& device_key : m_device_keys) {
        auto data = m_store.get(vulkan::driver_data_key({.key = device_key}, unit));
        if (data && !vulkan::is_empty_cache_data(*data)) {
            return data;
        }
    }
    return std::nullopt;
}

} // namespace preheat::precompile
