#include <preheat/cache.hpp>

#include <cstring>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace {

using preheat::Status;

// Forgets everything when it is destroyed, and shares nothing with other processes.
class MemoryCache {
public:
    Status open(const preheat_cache_place& /*place*/) { return {}; }

    Status get(std::span<const preheat_key> keys, const preheat_cache_reader& reader) {
        const std::shared_lock lock{m_mutex};
        for (uint32_t index = 0; index != keys.size(); ++index) {
            if (const auto entry = m_entries.find(key_from(keys[index])); entry != m_entries.end()) {
                reader.found(reader.context, index, preheat::bytes_of(entry->second));
            }
        }
        return {};
    }

    Status put(std::span<const preheat_cache_entry> entries) {
        // All memory is taken first, so that running out of it stores nothing.
        std::vector<Entries::node_type> nodes;
        for (const preheat_cache_entry& entry : entries) {
            Entries one;
            nodes.push_back(one.extract(one.emplace(key_from(entry.key), preheat::view(entry.value)).first));
        }
        const std::lock_guard lock{m_mutex};
        for (size_t i = 0; i != nodes.size(); ++i) {
            auto result = m_entries.insert(std::move(nodes[i]));
            if (!result.inserted && entries[i].keep_existing == 0) {
                result.position->second.swap(result.node.mapped());
            }
        }
        return {};
    }

    Status erase(std::span<const preheat_key> keys) {
        const std::lock_guard lock{m_mutex};
        for (const preheat_key& key : keys) {
            m_entries.erase(key_from(key));
        }
        return {};
    }

    Status iterate(const preheat_table& table, const preheat_cache_visitor& visitor) {
        const std::shared_lock lock{m_mutex};
        preheat_key key{.table = table};
        auto entry = m_entries.lower_bound(key_from(key));
        for (; entry != m_entries.end() && entry->first.first == table.name; ++entry) {
            std::memcpy(key.hash, entry->first.second.data(), sizeof key.hash);
            if (visitor.visit(visitor.context, &key, preheat::bytes_of(entry->second)) == 0) {
                break;
            }
        }
        return {};
    }

private:
    using Key = std::pair<std::string, std::array<uint8_t, PREHEAT_KEY_SIZE>>;
    using Entries = std::map<Key, std::string>;

    static Key key_from(const preheat_key& key) { return {key.table.name, std::to_array(key.hash)}; }

    std::shared_mutex m_mutex;
    Entries m_entries;
};

} // namespace

PREHEAT_CACHE(MemoryCache, "memory", PREHEAT_VERSION)
