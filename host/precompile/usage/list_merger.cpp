#include "host/precompile/usage/list_merger.hpp"

#include "host/precompile/usage/list_kinds.hpp"
#include "host/precompile/usage/listed_configurations.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {
namespace {

// Each takes a bit for every entry. Those that come later are still ranked, but are not known to have created anything.
constexpr size_t max_followed_configurations = 4096;

} // namespace

const ListMerger::Merging* ListMerger::find(EntryKind kind, const Hash& hash) const {
    const auto entries = m_entries.find(kind);
    if (entries == m_entries.end()) {
        return nullptr;
    }
    const auto found = entries->second.find(hash);
    return found != entries->second.end() ? &found->second : nullptr;
}

List ListMerger::read(const std::filesystem::path& file) const {
    return read_list(file, [this](const ListEntry& entry) {
        const Merging* known = find(entry.kind, entry.hash);
        return known != nullptr && known->entry.bytes == entry.bytes;
    });
}

void ListMerger::add(List list) {
    ++m_lists;
    for (auto& [kind, hash, bytes, more] : list.entries) {
        const auto [found, is_new] = m_entries[kind].try_emplace(hash);
        Merging& merging = found->second;
        if (is_new) {
            // Small blocks that stayed where they are would fragment the memory into which every later list is read.
            merging.entry = {kind, hash, kind == EntryKind::module ? std::move(bytes) : Bytes{bytes}};
            merging.number = m_entry_count++;
        }
        // A list that repeats an entry has one vote.
        if (std::exchange(merging.last_list, m_lists) == m_lists || kind == EntryKind::module) {
            continue;
        }
        EntryUsage& usage = merging.entry.usage;
        usage.lists += std::min(more.lists, UINT32_MAX - usage.lists);
        const double weight = std::max(more.lists, 1U);
        merging.weight += weight;
        merging.sum_of_first_uses += weight * more.first_use;
        usage.newest = std::max(usage.newest, more.newest);
        note_newest(more.newest);
        usage.areas.merge(more.areas);
        while (usage.areas.size() > max_areas_of_one_subject) {
            usage.areas.erase(std::prev(usage.areas.end()));
        }
        for (const Hash& configuration : more.configurations) {
            if (m_created.size() < max_followed_configurations || m_created.contains(configuration)) {
                std::vector<bool>& created = m_created[configuration];
                if (created.size() <= merging.number) {
                    created.resize(m_entry_count);
                }
                created[merging.number] = true;
            }
        }
    }
}

void ListMerger::note_newest(const ListOrigin& origin) {
    if (origin.month > m_newest_month) {
        m_newest_month = origin.month;
        m_newest_versions.clear();
    }
    if (origin.month == m_newest_month && origin.game_version != Hash{}) {
        m_newest_versions.insert(origin.game_version);
    }
}

bool ListMerger::is_recent(const ListOrigin& origin) const {
    return origin.month + recent_months >= m_newest_month || origin.game_version == Hash{} ||
           m_newest_versions.empty() || m_newest_versions.contains(origin.game_version);
}

std::vector<ListMerger::Merging*> ListMerger::recent_entries_by_rank(uint64_t& aged_out) {
    std::vector<Merging*> recent;
    for (auto& [kind, entries] : m_entries) {
        for (auto& [hash, merging] : entries) {
            if (kind != EntryKind::module && is_recent(merging.entry.usage.newest)) {
                recent.push_back(&merging);
            } else if (find_entry_kind(kind)->is_ranked) {
                ++aged_out;
            }
        }
    }
    std::ranges::sort(recent, {}, [](const Merging* one) {
        return std::tuple{~one->entry.usage.lists, one->sum_of_first_uses / one->weight, one->entry.hash,
                          one->entry.kind};
    });
    uint32_t rank = 0;
    for (Merging* merging : recent) {
        merging->entry.usage.first_use = find_entry_kind(merging->entry.kind)->is_ranked ? rank++ : 0;
    }
    return recent;
}

ListMerger::Merged ListMerger::finish() && {
    std::vector<ListEntry> all_configurations;
    for (const auto& [hash, merging] : m_entries[EntryKind::configuration]) {
        all_configurations.push_back(merging.entry);
    }
    const KeptConfigurations kept = keep_configurations(
        std::move(all_configurations), [this](const ListEntry& one) { return is_recent(one.usage.newest); });
    // These are in order, as a usage names them.
    std::map<Hash, std::vector<const std::vector<bool>*>> stands_for;
    for (const auto& [configuration, created] : m_created) {
        if (const auto best = kept.best.find(configuration); best != kept.best.end()) {
            stands_for[best->second].push_back(&created);
        }
    }

    Merged merged;
    const std::vector<Merging*> recent = recent_entries_by_rank(merged.aged_out);
    std::vector<ListEntry>& entries = merged.list.entries;
    entries.reserve(recent.size());
    for (const EntryKindRules& rules : entry_kinds()) {
        for (Merging* merging : recent) {
            if (merging->entry.kind != rules.kind || rules.kind == EntryKind::configuration) {
                continue;
            }
            const auto has_it = [&](const std::vector<bool>* created) {
                return merging->number < created->size() && (*created)[merging->number];
            };
            for (const auto& [configuration, all_created] : stands_for) {
                if (std::ranges::any_of(all_created, has_it)) {
                    merging->entry.usage.configurations.push_back(configuration);
                }
            }
            entries.push_back(std::move(merging->entry));
        }
    }
    entries.insert(entries.end(), kept.entries.begin(), kept.entries.end());
    if (auto& modules = m_entries[EntryKind::module]; !modules.empty()) {
        for (const Hash& hash : modules_needed_by(merged.list)) {
            if (const auto module = modules.find(hash); module != modules.end()) {
                entries.push_back(std::move(module->second.entry));
            }
        }
    }
    return merged;
}

} // namespace preheat::precompile
