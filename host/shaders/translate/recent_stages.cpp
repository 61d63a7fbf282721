#include "host/shaders/translate/recent_stages.hpp"

#include <algorithm>
#include <bit>

namespace preheat::translate {
namespace {

constexpr uint64_t min_shard_bytes = 4 << 20;
constexpr uint64_t max_shards = 64;
// The nodes, the stage's own fields and the allocator's headers.
constexpr uint64_t entry_bytes = 256;

// Stages of many sizes leave holes in the heap, and the budget pays for those too.
uint64_t bytes_of(const Stage& stage) {
    return entry_bytes + (stage.spirv.capacity() + stage.translator_data.capacity()) * 5 / 4;
}

} // namespace

RecentStages::RecentStages(uint64_t budget_bytes)
    : m_shards(std::bit_floor(std::clamp<uint64_t>(budget_bytes / min_shard_bytes, 1, max_shards))),
      m_shard_bytes(budget_bytes / m_shards.size()) {}

std::shared_ptr<const Stage> RecentStages::find(const Hash& key) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock{shard.mutex};
    const auto place = shard.places.find(key);
    if (place == shard.places.end()) {
        return nullptr;
    }
    shard.entries.splice(shard.entries.begin(), shard.entries, place->second);
    return place->second->stage;
}

void RecentStages::keep(const Hash& key, std::shared_ptr<const Stage> stage) {
    const uint64_t bytes = bytes_of(*stage);
    if (bytes > m_shard_bytes) {
        return;
    }
    std::list<Entry> outside{{key, std::move(stage)}}; // Made and freed without the lock.
    Shard& shard = shard_of(key);
    const std::lock_guard lock{shard.mutex};
    if (!shard.places.emplace(key, outside.begin()).second) {
        return;
    }
    shard.entries.splice(shard.entries.begin(), outside);
    shard.bytes += bytes;
    while (shard.bytes > m_shard_bytes) {
        outside.splice(outside.begin(), shard.entries, std::prev(shard.entries.end()));
        shard.bytes -= bytes_of(*outside.front().stage);
        shard.places.erase(outside.front().key);
    }
}

} // namespace preheat::translate
