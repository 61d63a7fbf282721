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

std::optional<HistoryEntry> stored_uses(store::Store& store, const Hash& subject) {
    const auto stored = store.get({tables::history, subject});
    return stored ? std::optional{unpack<HistoryEntry>(*stored)} : std::nullopt;
}

void choose_configurations(ListExport& to) {
    std::map<Hash, ListEntry> by_hash;
    std::multimap<Hash, Hash> creators;
    for (ListEntry& entry : listed_configurations(to.store)) {
        entry.usage = to.usage_of(entry.hash, false);
        creators.emplace(application_of(unpack<vulkan::DeviceConfiguration>(entry.bytes)), entry.hash);
        by_hash[entry.hash] = entry;
    }
    for (const auto& [origin, configuration] : to.plays.configurations) {
        Bytes bytes = pack(for_list(configuration));
        const Hash hash = hash_bytes(bytes);
        creators.emplace(origin, hash);
        by_hash[hash] = {EntryKind::configuration, hash, std::move(bytes), to.usage_of(hash, true)};
    }
    const auto all = std::views::values(by_hash);
    KeptConfigurations kept = keep_configurations({all.begin(), all.end()}, [](const ListEntry&) { return true; });
    for (const auto& [origin, hash] : creators) {
        if (const auto substitute = kept.substitutes.find(hash); substitute != kept.substitutes.end()) {
            to.creators.emplace(origin, substitute->second);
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
    // What an archive or Preheat 1.0 has imported has no count.
    const ListedCount count = listed_count(store, hash).value_or(ListedCount{1, {today.month}});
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

void ListImport::keep_count(const ListEntry& entry, bool is_known) const {
    const std::optional<ListedCount> before = listed_count(store, entry.hash);
    ListedCount count = before.value_or(ListedCount{.is_strangers = !is_known});
    // The counts are not added, since this may be the same list again, or a later merge of the same lists.
    count.lists = std::max(count.lists, entry.usage.lists);
    count.newest = std::max(count.newest, entry.usage.newest);
    count.is_strangers = count.is_strangers && author == ListAuthor::stranger;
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
    ListCounts counts = import_list(list, list.has_code() ? ListAuthor::stranger : ListAuthor::trusted, history, store);
    counts.aged_out = aged_out;
    return counts;
}

void import_list_once(const std::filesystem::path& file, History& history, store::Store& store) {
    for (const std::filesystem::path& list : list_files_in(file)) {
        if (const store::Key imported{tables::prepared, platform::hash_file(list)}; !store.holds(imported)) {
            import_list(read_list(list), ListAuthor::trusted, history, store);
            store.put(imported, {});
        }
    }
}

std::optional<ListedCount> listed_count(store::Store& store, const Hash& entry) {
    const auto stored = store.get({tables::list_counts, entry});
    return stored ? std::optional{unpack<ListedCount>(*stored)} : std::nullopt;
}

bool is_strangers_pipeline(store::Store& store, const Hash& description) {
    return listed_count(store, description).value_or(ListedCount{}).is_strangers &&
           !stored_uses(store, description).value_or(HistoryEntry{}).seen_in_play;
}

} // namespace preheat::precompile
