#include "host/precompile/usage/lists.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/precompile/checkpoint.hpp"
#include "host/precompile/usage/list_kinds.hpp"
#include "host/precompile/usage/list_merger.hpp"
#include "host/precompile/usage/listed_configurations.hpp"

#include <algorithm>
#include <ranges>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;

constexpr size_t max_stored_configurations = 2 * max_list_configurations;

store::Key last_import_key() {
    return {tables::prepared, hash_bytes("last import")};
}

ListAuthor author_by_code(const List& list) {
    return list.has_code() ? ListAuthor::stranger : ListAuthor::trusted;
}

std::optional<HistoryEntry> stored_uses(store::Store& store, const Hash& subject) {
    const auto stored = store.get({tables::history, subject});
    return stored ? std::optional{unpack<HistoryEntry>(*stored)} : std::nullopt;
}

void choose_configurations(ListExport& to) {
    std::map<Hash, ListEntry> by_hash;
    std::map<Hash, Hash> applications; // With one configuration of each.
    std::map<Hash, Hash> played;
    for (ListEntry& entry : listed_configurations(to.store)) {
        entry.usage = to.usage_of(entry.hash, false);
        applications.emplace(application_of(unpack<vulkan::DeviceConfiguration>(entry.bytes)), entry.hash);
        by_hash[entry.hash] = entry;
    }
    for (const auto& [origin, configuration] : to.plays.configurations) {
        Bytes bytes = pack(for_list(configuration));
        const Hash hash = hash_bytes(bytes);
        played.emplace(origin, hash);
        by_hash[hash] = {EntryKind::configuration, hash, std::move(bytes), to.usage_of(hash, true)};
    }
    const auto all = std::views::values(by_hash);
    KeptConfigurations kept = keep_configurations({all.begin(), all.end()}, [](const ListEntry&) { return true; });
    for (const auto& [origin, hash] : played) {
        if (std::ranges::count(kept.entries, hash, &ListEntry::hash) != 0) {
            to.creators.emplace(origin, hash);
        } else if (kept.best.contains(hash)) {
            to.creators.emplace(origin, kept.best.at(hash));
        }
    }
    for (const auto& [application, hash] : applications) {
        if (kept.best.contains(hash)) {
            to.creators.emplace(application, kept.best.at(hash));
        }
    }
    to.configurations = std::move(kept.entries);
}

void forget_surplus_configurations(store::Store& store) {
    const std::vector<ListEntry> listed = listed_configurations(store);
    for (const ListEntry& entry : std::span{listed}.subspan(std::min(listed.size(), max_stored_configurations))) {
        for (const store::Table& table : {tables::prepared, tables::configurations, tables::list_counts}) {
            store.erase({table, entry.hash});
        }
    }
}

} // namespace

EntryUsage ListExport::usage_of(const Hash& hash, bool was_seen_in_play) const {
    if (was_seen_in_play) {
        return {.lists = 1, .newest = today};
    }
    ListedCount count = listed_count(store, hash).value_or(ListedCount{});
    // What an archive or Preheat 1.0 has imported has no count and no month.
    if (count.newest == ListOrigin{}) {
        count = {std::max(count.lists, 1U), {today.month}};
    }
    return {.lists = was_played ? 0 : count.lists, .newest = count.newest};
}

EntryUsage ListExport::usage_of_pipeline(uint32_t place) const {
    const auto& [subject, uses] = history[place];
    std::set<Hash> created_by;
    for (const auto& [origin, configuration] : creators) {
        if (origin != Hash{} && origins.was_created_by(origin, subject)) {
            created_by.insert(configuration);
        }
    }
    if (const auto chosen = creators.find(Hash{});
        chosen != creators.end() && (created_by.empty() || (uses.seen_in_play && !origins.has_origin(subject)))) {
        created_by.insert(chosen->second);
    }
    EntryUsage usage = usage_of(subject, uses.seen_in_play);
    usage.first_use = place;
    usage.areas = uses.areas;
    usage.configurations.assign(created_by.begin(), created_by.end());
    return usage;
}

void ListImport::keep_count(const ListEntry& entry, bool is_known, bool gets_its_code) const {
    const std::optional<ListedCount> before = listed_count(store, entry.hash);
    ListedCount count = before.value_or(ListedCount{});
    // The counts are not added, since this may be the same list again, or a later merge of the same lists.
    count.lists = std::max(count.lists, entry.usage.lists);
    count.newest = std::max(count.newest, entry.usage.newest);
    count.is_games = count.is_games || author == ListAuthor::game;
    const bool strangers_now = author == ListAuthor::stranger && (before ? gets_its_code : !is_known);
    count.is_strangers = (count.is_strangers || strangers_now) && !count.is_games;
    if (count != before) {
        store.put({tables::list_counts, entry.hash}, pack(count));
    }
}

void ListImport::add_to_history(const ListEntry& entry, bool is_pipeline) {
    const std::optional<HistoryEntry> before = stored_uses(store, entry.hash);
    if (before && before->is_pipeline != is_pipeline) {
        return;
    }
    ++(is_pipeline ? counts.pipelines : counts.programs);
    // The history gives the place after its last to what play uses next, so that must not wrap around.
    const uint32_t place = before && before->seen_in_play ? before->first_use
                                                          : std::min<uint32_t>(entry.usage.first_use, max_list_entries);
    const HistoryEntry uses{.is_pipeline = is_pipeline, .listed = true, .first_use = place, .areas = entry.usage.areas};
    counts.added += history.merge(entry.hash, uses) ? 1 : 0;
}

List export_list(History& history, store::Store& store, const OwnPlays& plays, Code code) {
    store.flush(); // Only what is written is listed.
    ListExport to{
        store, plays, code, {this_month(), plays.game_version}, history.all(), Origins{store}, listed_inputs(store)};
    // Code belongs to descriptions, which name the modules.
    if (code == Code::included) {
        to.inputs.pipelines.clear();
    }
    std::erase_if(to.history, [&](const auto& one) {
        return one.second.is_pipeline && !store.holds({tables::pipelines, one.first}) &&
               !store.holds({tables::pipeline_inputs, one.first});
    });
    to.was_played = std::ranges::any_of(to.history, [](const auto& one) { return one.second.seen_in_play; });
    choose_configurations(to);
    for (const EntryKindRules& rules : entry_kinds()) {
        rules.export_all(to);
    }
    return std::move(to.list);
}

ListCounts import_list(const List& list, ListAuthor author, History& history, store::Store& store) {
    ListImport to{history, store, author};
    const uint64_t changes_before = history.changes();
    for (const EntryKindRules& rules : std::views::reverse(entry_kinds())) {
        for (const ListEntry& entry : list.entries) {
            if (entry.kind == rules.kind) {
                rules.import_one(entry, to);
            }
        }
    }
    if (to.has_new_inputs) {
        note_import_of_inputs(store);
    }
    if (history.changes() != changes_before) {
        note_import(store);
    }
    store.flush();
    // A checkpoint does not notice that a pipeline has got its code.
    if (to.counts.modules != 0) {
        erase_checkpoints(store);
    }
    if (to.counts.configurations != 0) {
        forget_surplus_configurations(store);
    }
    return to.counts;
}

ListCounts import_lists(std::span<const std::filesystem::path> paths, History& history, store::Store& store) {
    ListMerger merger;
    for (const std::filesystem::path& path : paths) {
        for (const std::filesystem::path& file : list_files_in(path)) {
            merger.add(merger.read(file));
        }
    }
    const auto [list, aged_out] = std::move(merger).finish();
    ListCounts counts = import_list(list, author_by_code(list), history, store);
    counts.aged_out = aged_out;
    return counts;
}

void import_list_once(const std::filesystem::path& file, ShippedBy shipper, History& history, store::Store& store) {
    for (const std::filesystem::path& path : list_files_in(file)) {
        const store::Key of_game{tables::prepared, platform::hash_file(path)};
        const store::Key of_set{tables::prepared, hash_of(ByteView{"list of a set"}, of_game.hash)};
        const bool is_games = shipper == ShippedBy::game;
        if (!store.holds(of_game) && (is_games || !store.holds(of_set))) {
            const List list = read_list(path);
            import_list(list, is_games ? ListAuthor::game : author_by_code(list), history, store);
            store.put(is_games ? of_game : of_set, {});
        }
    }
}

void note_import(store::Store& store) {
    store.put(last_import_key(), pack(unique_id()));
}

Hash last_import(store::Store& store) {
    return hash_bytes(store.get(last_import_key()).value_or(Bytes{}));
}

void read_imported(History& history, store::Store& store) {
    std::vector<std::pair<Hash, HistoryEntry>> listed;
    store.for_each(tables::history, [&](const Hash& subject, ByteView stored) {
        if (auto uses = unpack<HistoryEntry>(stored); uses.listed) {
            listed.emplace_back(subject, std::move(uses));
        }
    });
    for (const auto& [subject, uses] : listed) {
        history.merge(subject, uses);
    }
}

std::optional<ListedCount> listed_count(store::Store& store, const Hash& entry) {
    const auto stored = store.get({tables::list_counts, entry});
    return stored ? std::optional{unpack<ListedCount>(*stored)} : std::nullopt;
}

void mark_as_strangers(store::Store& store, const Hash& description) {
    if (!store.holds({tables::pipelines, description})) {
        store.put_if_absent({tables::list_counts, description}, pack(ListedCount{.is_strangers = true}));
    }
}

bool is_strangers_pipeline(store::Store& store, const Hash& description) {
    return listed_count(store, description).value_or(ListedCount{}).is_strangers &&
           !stored_uses(store, description).value_or(HistoryEntry{}).seen_in_play;
}

} // namespace preheat::precompile
