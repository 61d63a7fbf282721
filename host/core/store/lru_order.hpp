#pragma once
#include "host/core/store/store.hpp"

#include <set>
#include <unordered_set>

namespace preheat::store {

// The stored order of use, by which pruning decides. It has no times, so an equal play changes nothing and no clock can
// mislead it.
struct SavedLruOrder {
    std::vector<uint64_t> latest_first; // Short forms of programs' roots and of driver data's keys.
    std::map<Hash, Hash> versions;      // The version last used of each translator and each device.
    std::set<Hash> replaced;            // The versions that another has followed.
};

// Collects the keys that this run uses, for pruning. It does so in memory, so that a use writes nothing. [any thread]
class LruOrder {
public:
    explicit LruOrder(Store& store) : m_store(store) {} // `store` outlives this object.

    void note(const Hash& key) { note(key.short_form()); }
    void note(uint64_t short_form);
    // `version` is a translator's identity or a device's key, and `maker` is what stays when that is replaced.
    void note_version(const Hash& maker, const Hash& version);
    void drop_noted_versions();

    // Moves the noted keys to the front of the stored order, and returns the result.
    SavedLruOrder save();
    void forget(const std::unordered_set<uint64_t>& keys);

private:
    struct alignas(64) Shard {
        std::mutex mutex;
        std::vector<uint64_t> keys; // It may hold a key twice, until it is full.
    };

    void edit(const std::function<void(SavedLruOrder&)>& change);

    Store& m_store;
    std::array<Shard, 32> m_shards;
    std::mutex m_mutex;
    std::map<Hash, Hash> m_versions;
};

} // namespace preheat::store
