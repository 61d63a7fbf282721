#include "host/precompile/usage/history.hpp"

#include "host/core/base/packing.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

preheat_area nearness(const HistoryEntry& uses, const PlayerLocation& player) {
    if (uses.areas.empty()) {
        return PREHEAT_AREA_NONE;
    }
    if (uses.areas.contains(player.area)) {
        return PREHEAT_AREA_CURRENT;
    }
    const bool is_neighbour =
        std::ranges::any_of(player.neighbours, [&](const auto& area) { return uses.areas.contains(area); });
    return is_neighbour ? PREHEAT_AREA_NEIGHBOUR : PREHEAT_AREA_OTHER;
}

} // namespace

void unite(HistoryEntry& uses, const HistoryEntry& more) {
    uses.is_pipeline = more.is_pipeline;
    uses.listed = uses.listed || more.listed;
    uses.seen_in_play = uses.seen_in_play || more.seen_in_play;
    uses.first_use = std::min(uses.first_use, more.first_use);
    for (const std::string& area : more.areas) {
        if (!area.empty() && uses.areas.size() < max_areas_of_one_subject) {
            uses.areas.insert(area);
        }
    }
}

History::History(store::Store& store) : m_store(store) {}

std::unique_lock<std::mutex> History::loaded() {
    std::unique_lock lock{m_mutex};
    if (!m_loaded) {
        m_store.for_each(store::tables::history, [&](const Hash& subject, ByteView stored) {
            m_next_use = std::max(m_next_use, (m_uses[subject] = unpack<HistoryEntry>(stored)).first_use + 1);
        });
        m_loaded = true;
    }
    return lock;
}

preheat_work_item History::item_of(const Work& work, const PlayerLocation& player) {
    static const HistoryEntry never;
    const auto lock = loaded();
    const auto found = m_uses.find(work.subject);
    const HistoryEntry& uses = found != m_uses.end() ? found->second : never;
    return {.struct_size = sizeof(preheat_work_item),
            .kind = work.kind,
            .stage = work.stage,
            .variant = work.variant,
            .area = nearness(uses, player),
            .listed = uses.listed,
            .seen_in_play = uses.seen_in_play,
            .first_use = uses.first_use};
}

std::vector<Hash> History::subjects() {
    const auto lock = loaded();
    std::vector<Hash> subjects(m_uses.size());
    std::ranges::transform(m_uses, subjects.begin(), [](const auto& one) { return one.first; });
    return subjects;
}

std::vector<std::pair<Hash, HistoryEntry>> History::all() {
    const auto lock = loaded();
    std::vector<std::pair<Hash, HistoryEntry>> all(m_uses.begin(), m_uses.end());
    std::ranges::sort(all, {}, [](const auto& one) { return std::pair{one.second.first_use, one.first}; });
    return all;
}

std::vector<Hash> History::pipelines_near(const PlayerLocation& player) {
    const auto lock = loaded();
    std::vector<std::tuple<preheat_area, uint32_t, Hash>> near;
    for (const auto& [subject, uses] : m_uses) {
        const preheat_area area = uses.is_pipeline ? nearness(uses, player) : preheat_area{PREHEAT_AREA_NONE};
        if (area == PREHEAT_AREA_CURRENT || area == PREHEAT_AREA_NEIGHBOUR) {
            near.emplace_back(area, uses.first_use, subject);
        }
    }
    std::ranges::sort(near);
    std::vector<Hash> pipelines(near.size());
    std::ranges::transform(near, pipelines.begin(), [](const auto& one) { return std::get<Hash>(one); });
    return pipelines;
}

void History::record(const Hash& subject, bool is_pipeline, const std::string& area) {
    auto lock = loaded();
    const uint32_t place = m_next_use;
    lock.unlock();
    merge(subject, {.is_pipeline = is_pipeline, .seen_in_play = true, .first_use = place, .areas = {area}});
}

bool History::merge(const Hash& subject, const HistoryEntry& more) {
    const auto lock = loaded();
    const auto [entry, is_new] = m_uses.try_emplace(subject);
    HistoryEntry& uses = entry->second;
    const HistoryEntry before = uses;
    unite(uses, more);
    if (uses != before) {
        // Another process may have added to it since it was read.
        const store::Key key{store::tables::history, subject};
        const auto stored = m_store.get(key);
        if (stored) {
            unite(uses, unpack<HistoryEntry>(*stored));
        }
        if (Bytes value = pack(uses); stored != value) {
            m_store.put(key, std::move(value));
        }
        m_next_use = std::max(m_next_use, uses.first_use + 1);
        ++m_changes;
    }
    return is_new;
}

void History::copy(const Hash& from, const Hash& to) {
    auto lock = loaded();
    if (const auto found = m_uses.find(from); found != m_uses.end()) {
        const HistoryEntry uses = found->second;
        lock.unlock();
        merge(to, uses);
    }
}

void History::erase_pipelines(std::span<const Hash> pipelines) {
    const auto lock = loaded();
    std::vector<store::Key> keys;
    for (const Hash& pipeline : pipelines) {
        m_uses.erase(pipeline);
        keys.insert(keys.end(), {{store::tables::pipelines, pipeline},
                                 {store::tables::history, pipeline},
                                 {store::tables::list_counts, pipeline}});
    }
    m_store.backend()->erase(keys);
}

} // namespace preheat::precompile
