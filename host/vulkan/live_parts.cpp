#include "host/vulkan/live_parts.hpp"

#include "host/base/packing.hpp"

#include <deque>

namespace preheat::vulkan {
namespace {

// On NVIDIA's driver a live library takes about this many times the bytes of its stored data.
constexpr uint64_t live_bytes_per_stored_byte = 6;

} // namespace

LiveParts::LiveParts(Driver& driver, store::Store& store, store::Usage& usage, const Log& log, LoadSpirv load_spirv,
                     uint64_t preload_bytes)
    : m_driver(driver), m_store(store), m_usage(usage), m_log(log), m_load_spirv(std::move(load_spirv)),
      m_preload_bytes(preload_bytes) {}

LiveParts::~LiveParts() {
    m_closing = true;
}

LiveParts::Got LiveParts::get(const Part& part, std::span<const Module> modules, bool keep_data) {
    if (keep_data && !modules.empty()) {
        m_usage.note(driver_data_key(m_driver.profile(), part).hash);
    }
    return get(part, modules, keep_data, std::nullopt);
}

LiveParts::Got LiveParts::get(const Part& part, std::span<const Module> modules, bool keep_data,
                              std::optional<Bytes> data) {
    const store::Key key = driver_data_key(m_driver.profile(), part);
    std::unique_lock map{m_mutex};
    Entry& entry = m_entries[key.hash];
    map.unlock();

    const std::lock_guard lock{entry.building};
    bool compiled = false;
    if (!entry.object) {
        if (!data && !modules.empty()) {
            data = m_store.get(key);
        }
        auto [object, new_data] = m_driver.build(part.description, modules, data ? *data : ByteView{});
        entry.object = std::move(object);
        compiled = new_data.has_value();
        if (keep_data && new_data) {
            keep_driver_data(m_store, m_driver.profile(), part, false, std::move(*new_data));
        }
    }
    return {static_cast<VkPipeline>(entry.object.get()), compiled};
}

void LiveParts::preload(bool also_stages_built_alone) {
    const std::lock_guard lock{m_mutex};
    if (!m_preloader && m_preload_bytes != 0) {
        m_preloader.emplace([this, also_stages_built_alone] {
            try {
                preload_all(also_stages_built_alone);
            } catch (const std::exception& error) {
                m_log.info("preloading has stopped: {}", error.what());
            }
        });
    }
}

void LiveParts::preload_all(bool also_stages_built_alone) {
    const std::vector<Hash> keys = m_store.keys(store::tables::parts);
    uint64_t bytes = 0;
    size_t count = 0;
    for (auto key = keys.begin(); key != keys.end() && bytes < m_preload_bytes && !m_closing; ++key) {
        if (const auto value = m_store.get({store::tables::parts, *key})) {
            const auto stored = unpack<StoredPart>(*value);
            const DeviceProfile& device = m_driver.profile();
            // A game's own state may need a feature that only an earlier run had enabled.
            const bool fits = stored.alone ? also_stages_built_alone : stored.enabled == device.enabled_hash;
            if (stored.device == device.key && fits && !stored.part.modules.empty()) {
                const uint64_t taken = preload_one(stored.part);
                bytes += taken;
                count += taken != 0 ? 1 : 0;
            }
        }
    }
    m_log.debug("preloaded {} libraries and pipelines", count);
}

uint64_t LiveParts::preload_one(const Part& part) {
    auto data = m_store.get(driver_data_key(m_driver.profile(), part));
    // A driver that saves no more than the header would compile all over again.
    if (!data || data->size() <= sizeof(VkPipelineCacheHeaderVersionOne)) {
        return 0;
    }
    std::deque<Bytes> code;
    std::vector<Module> modules;
    for (const Hash& module : part.modules) {
        auto spirv = m_load_spirv(module);
        if (!spirv) {
            return 0;
        }
        modules.push_back({module, code.emplace_back(std::move(*spirv))});
    }
    const uint64_t bytes = data->size() * live_bytes_per_stored_byte;
    get(part, modules, true, std::move(data));
    return bytes;
}

} // namespace preheat::vulkan
