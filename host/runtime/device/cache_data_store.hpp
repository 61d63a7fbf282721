#pragma once
#include "host/core/store/lru_order.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

namespace preheat::runtime {

// Where a device's VkPipelineCache data comes from, and where new data goes. [any thread]
class CacheDataStore {
public:
    virtual ~CacheDataStore() = default;

    // A frame must not wait for the shared cache's server over data that it can do without, so it reads only locally.
    enum class Lookup { local, also_shared };
    [[nodiscard]] virtual std::optional<Bytes> load(const store::Key& key, Lookup lookup) = 0;

    virtual void note_preloaded_use(const vulkan::BuildUnit& unit) = 0;
    // `new_data` is none if the data that the driver was given had everything.
    virtual void note_build(const vulkan::BuildUnit& unit, bool had_data, std::optional<Bytes> new_data) = 0;
};

// Reads and writes a store that is open for as long as the device lives, as an embedding game's is.
class DirectCacheDataStore final : public CacheDataStore {
public:
    // The references outlive this object.
    DirectCacheDataStore(store::Store& store, store::LruOrder& usage, const vulkan::DeviceProfile& device)
        : m_store(store), m_usage(usage), m_device(device) {}

    std::optional<Bytes> load(const store::Key& key, Lookup lookup) override;
    void note_preloaded_use(const vulkan::BuildUnit& unit) override;
    void note_build(const vulkan::BuildUnit& unit, bool had_data, std::optional<Bytes> new_data) override;

private:
    store::Store& m_store;
    store::LruOrder& m_usage;
    const vulkan::DeviceProfile& m_device;
};

} // namespace preheat::runtime
