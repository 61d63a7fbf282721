#include "host/runtime/split_cache.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/store/envelope.hpp"
#include "host/precompile/usage/history.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

namespace tables = store::tables;

constexpr size_t entries_per_migrated_batch = 256;

bool has(const store::Backend& backend, const store::Key& key) {
    bool found = false;
    backend.get({&key, 1}, [&](size_t, ByteView) { found = true; });
    return found;
}

// Empty if it is damaged, or of a newer format.
Bytes value_in(const Hash& key, ByteView envelope) {
    return store::inspect(key, envelope) == store::Condition::whole ? store::unseal(envelope) : Bytes{};
}

// An entry in the cache's folder was written after the last migration, so it counts. Of two histories both do.
store::Backend::Entry merged_with_recorded(store::Backend::Entry entry, const store::Backend& recordings) {
    const Hash& hash = entry.key.hash;
    entry.keep_existing = store::inspect(hash, entry.value) != store::Condition::whole;
    if (entry.key.table == tables::history && !entry.keep_existing) {
        recordings.get({&entry.key, 1}, [&](size_t, ByteView recorded) {
            if (const Bytes earlier = value_in(hash, recorded); !earlier.empty()) {
                auto uses = unpack<precompile::HistoryEntry>(earlier);
                precompile::unite(uses, unpack<precompile::HistoryEntry>(store::unseal(entry.value)));
                entry.value = store::seal(hash, pack(uses));
            }
        });
    }
    return entry;
}

// Calls `visit` for each entry of both, but only for the first of two with one key.
template <class Visit> auto once_for_each_key(std::unordered_set<Hash>& seen, const Visit& visit) {
    return [&](const Hash& key, const auto& value) {
        if (seen.insert(key).second) {
            visit(key, value);
        }
    };
}

} // namespace

SplitCache::SplitCache(Backend cache, Backend recordings)
    : Backend(std::move(cache)), m_recordings(std::move(recordings)) {
    const store::Key marker{tables::prepared, hash_bytes("recordings")};
    if (!has(m_recordings, marker)) {
        m_recordings.put(std::array{Entry{marker, store::seal(marker.hash, {})}});
    }
    Backend::get({&marker, 1}, [&](size_t, ByteView) { m_has_two_places = false; });
}

bool SplitCache::is_recorded(const store::Table& table) const {
    return m_has_two_places &&
           (table.table_class == PREHEAT_TABLE_PRECIOUS || table == tables::launches || table == tables::environment);
}

bool SplitCache::may_be_recorded(const store::Table& table) const {
    return is_recorded(table) || (m_has_two_places && table == tables::modules);
}

void SplitCache::add_code_of(const Entry& pipeline, Code& code, std::vector<Entry>& entries) const {
    for (const Hash& module : vulkan::modules_if_readable(value_in(pipeline.key.hash, pipeline.value))) {
        add_module(module, code, entries);
    }
}

void SplitCache::add_module(const Hash& module, Code& code, std::vector<Entry>& entries) const {
    if (!code.needed.insert(module).second) {
        return;
    }
    const store::Key key{tables::modules, module};
    Bytes envelope;
    bool is_cached = false;
    Backend::get({&key, 1}, [&](size_t, ByteView found) {
        envelope = found;
        is_cached = true;
    });
    if (const auto incoming = code.incoming.find(module);
        incoming != code.incoming.end() && !(is_cached && incoming->second->keep_existing)) {
        envelope = incoming->second->value;
    }
    if (envelope.empty()) {
        return;
    }
    const Bytes form = value_in(module, envelope);
    const std::optional<Hash> base = spirv_codec::base_of(form);
    // A variant never replaces a form that may be the base of others.
    entries.push_back({key, std::move(envelope), form.empty() || base.has_value()});
    if (is_cached) {
        code.copied.push_back(key);
    }
    if (base) {
        add_module(*base, code, entries);
    }
}

void SplitCache::migrate() const {
    Code code;
    std::vector<store::Key> moved;
    for (const store::Table& table : tables::all) {
        if (is_recorded(table)) {
            Backend::list(table, [&](const Hash& key, uint64_t) { moved.push_back({table, key}); });
        }
    }
    if (moved.empty()) {
        return;
    }
    for (std::span rest{moved}; !rest.empty();) {
        const std::span keys = rest.first(std::min(rest.size(), entries_per_migrated_batch));
        std::vector<Entry> found;
        Backend::get(keys, [&](size_t index, ByteView value) { found.push_back({keys[index], Bytes{value}}); });
        std::vector<Entry> entries;
        for (Entry& entry : found) {
            if (entry.key.table == tables::pipelines) {
                add_code_of(entry, code, entries);
            }
            entries.push_back(merged_with_recorded(std::move(entry), m_recordings));
        }
        m_recordings.put(entries);
        rest = rest.subspan(keys.size());
    }
    m_recordings.compact(); // This is what waits for the disk.
    moved.insert(moved.end(), code.copied.begin(), code.copied.end());
    Backend::erase(moved);
}

void SplitCache::get(std::span<const store::Key> keys, const Found& found) const {
    if (std::ranges::none_of(keys, [&](const store::Key& key) { return may_be_recorded(key.table); })) {
        return Backend::get(keys, found);
    }
    for (size_t index = 0; index != keys.size(); ++index) {
        const std::span key = keys.subspan(index, 1);
        bool is_found = false;
        const auto pass_on = [&](size_t, ByteView value) {
            is_found = true;
            found(index, value);
        };
        Backend::get(key, std::ref(pass_on));
        if (!is_found && may_be_recorded(key[0].table)) {
            m_recordings.get(key, std::ref(pass_on));
        }
    }
}

void SplitCache::put(std::span<const Entry> entries) const {
    if (std::ranges::none_of(entries, [&](const Entry& entry) { return may_be_recorded(entry.key.table); })) {
        return Backend::put(entries);
    }
    Code code;
    for (const Entry& entry : entries) {
        if (entry.key.table == tables::modules && !(entry.keep_existing && code.incoming.contains(entry.key.hash))) {
            code.incoming[entry.key.hash] = &entry;
        }
    }
    std::vector<Entry> recorded;
    for (const Entry& entry : entries) {
        if (entry.key.table == tables::pipelines) {
            add_code_of(entry, code, recorded);
        } else if (entry.key.table == tables::modules && has(m_recordings, entry.key)) {
            add_module(entry.key.hash, code, recorded);
        }
    }
    std::vector<Entry> cached;
    for (const Entry& entry : entries) {
        if (is_recorded(entry.key.table)) {
            recorded.push_back(entry);
        } else if (entry.key.table != tables::modules || !code.needed.contains(entry.key.hash)) {
            cached.push_back(entry);
        }
    }
    if (!recorded.empty()) {
        m_recordings.put(recorded);
    }
    if (!cached.empty()) {
        Backend::put(cached);
    }
    if (!code.copied.empty()) {
        Backend::erase(code.copied);
    }
}

void SplitCache::erase(std::span<const store::Key> keys) const {
    std::vector<store::Key> recorded;
    std::ranges::copy_if(keys, std::back_inserter(recorded),
                         [&](const store::Key& key) { return may_be_recorded(key.table); });
    if (!recorded.empty()) {
        m_recordings.erase(recorded);
    }
    Backend::erase(keys);
}

void SplitCache::list(const store::Table& table, const VisitSize& visit) const {
    if (!may_be_recorded(table)) {
        return Backend::list(table, visit);
    }
    std::unordered_set<Hash> seen;
    Backend::list(table, once_for_each_key(seen, visit));
    m_recordings.list(table, once_for_each_key(seen, visit));
}

void SplitCache::read_all(const store::Table& table, const VisitValue& visit) const {
    if (!may_be_recorded(table)) {
        return Backend::read_all(table, visit);
    }
    std::unordered_set<Hash> seen;
    Backend::read_all(table, once_for_each_key(seen, visit));
    m_recordings.read_all(table, once_for_each_key(seen, visit));
}

void SplitCache::compact() const {
    m_recordings.compact();
    Backend::compact();
}

} // namespace preheat::runtime
