#include "host/core/store/lru_order.hpp"

#include "host/core/base/packing.hpp"

#include <algorithm>
#include <utility>

namespace preheat::store {
namespace {

constexpr Key usage_key{tables::usage, {}};

void make_set_of(std::vector<uint64_t>& keys) {
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
}

} // namespace

void LruOrder::note(uint64_t short_form) {
    Shard& shard = m_shards[short_form % m_shards.size()];
    const std::lock_guard lock{shard.mutex};
    if (shard.keys.size() == shard.keys.capacity()) {
        make_set_of(shard.keys);
        shard.keys.reserve(2 * shard.keys.size() + 64);
    }
    shard.keys.push_back(short_form);
}

void LruOrder::note_version(const Hash& maker, const Hash& version) {
    const std::lock_guard lock{m_mutex};
    m_versions[maker] = version;
}

void LruOrder::drop_noted_versions() {
    const std::lock_guard lock{m_mutex};
    m_versions.clear();
}

void LruOrder::edit(const std::function<void(SavedLruOrder&)>& change) {
    const std::lock_guard lock{m_mutex};
    const Bytes before = m_store.get(usage_key).value_or(pack(SavedLruOrder{}));
    auto usage = unpack<SavedLruOrder>(before);
    change(usage);
    if (Bytes after = pack(usage); after != before) {
        m_store.put(usage_key, std::move(after));
    }
}

SavedLruOrder LruOrder::save() {
    std::vector<uint64_t> noted;
    for (Shard& shard : m_shards) {
        const std::lock_guard lock{shard.mutex};
        noted.insert(noted.end(), shard.keys.begin(), shard.keys.end());
        shard.keys = std::vector<uint64_t>{};
    }
    make_set_of(noted);

    SavedLruOrder saved;
    edit([&](SavedLruOrder& usage) {
        std::erase_if(usage.latest_first, [&](uint64_t key) { return std::ranges::binary_search(noted, key); });
        usage.latest_first.insert(usage.latest_first.begin(), noted.begin(), noted.end());
        for (const auto& [maker, version] : std::exchange(m_versions, {})) {
            usage.replaced.insert(std::exchange(usage.versions.try_emplace(maker, version).first->second, version));
            usage.replaced.erase(version);
        }
        saved = usage;
    });
    return saved;
}

void LruOrder::forget(const std::unordered_set<uint64_t>& keys) {
    edit([&](SavedLruOrder& usage) {
        std::erase_if(usage.latest_first, [&](uint64_t key) { return keys.contains(key); });
    });
}

} // namespace preheat::store
