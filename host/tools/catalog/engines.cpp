#include "host/tools/catalog/engines.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/base/printable.hpp"
#include "host/precompile/usage/listed_configurations.hpp"
#include "host/runtime/configurations.hpp"
#include "host/runtime/device_choice.hpp"

#include <algorithm>

namespace preheat::catalog {
namespace {

using precompile::EntryKind;
using precompile::List;
using precompile::ListEntry;

constexpr size_t max_engine_name_bytes = 64;
// As in VK_MAKE_VERSION.
constexpr unsigned major_version_shift = 22;

EngineVersion engine_of(const vulkan::DeviceConfiguration& configuration) {
    const vulkan::DeviceChoice choice = precompile::for_list(configuration).choice;
    return {printable(choice.engine.substr(0, max_engine_name_bytes)), choice.engine_version >> major_version_shift};
}

} // namespace

std::map<EngineVersion, List> split_by_engine(List list) {
    std::map<Hash, EngineVersion> engines; // By configuration.
    std::map<EngineVersion, List> parts;
    for (const ListEntry& entry : list.entries) {
        if (entry.kind == EntryKind::configuration) {
            engines[entry.hash] = engine_of(unpack<vulkan::DeviceConfiguration>(entry.bytes));
            parts.try_emplace(engines[entry.hash]);
        }
    }
    if (parts.size() <= 1) {
        parts[parts.empty() ? EngineVersion{} : parts.begin()->first] = std::move(list);
        return parts;
    }
    if (parts.size() > max_entries_of_game) {
        fail("it has more than {} engines and major versions", max_entries_of_game);
    }
    for (auto& part : parts) {
        const auto is_of_another_engine = [&](const Hash& configuration) {
            const auto found = engines.find(configuration);
            return found != engines.end() && found->second != part.first;
        };
        for (ListEntry entry : list.entries) {
            const bool has_lost_all = std::erase_if(entry.usage.configurations, is_of_another_engine) != 0 &&
                                      entry.usage.configurations.empty();
            if (entry.kind == EntryKind::configuration ? !is_of_another_engine(entry.hash) : !has_lost_all) {
                part.second.entries.push_back(std::move(entry));
            }
        }
    }
    return parts;
}

std::set<EngineVersion> played_engines(store::Store& store) {
    std::map<EngineVersion, uint64_t> last_plays;
    std::map<std::string, uint64_t> last_plays_by_name;
    const auto note = [&](const vulkan::DeviceConfiguration& configuration, uint64_t play) {
        const EngineVersion engine = engine_of(configuration);
        last_plays[engine] = std::max(last_plays[engine], play);
        last_plays_by_name[engine.name] = std::max(last_plays_by_name[engine.name], play);
    };
    for (const auto& [name, use] : runtime::configuration_uses(store)) {
        if (const auto stored = store.get({store::tables::configurations, name})) {
            note(unpack<vulkan::DeviceConfiguration>(*stored), use.play);
        }
    }
    // A game that embeds Preheat has its device there. An imported archive's is only a guess.
    if (const auto chosen = runtime::chosen_configuration(store); chosen && !chosen->choice.partial) {
        note(*chosen, chosen->choice.unmodified ? 0 : UINT64_MAX);
    }
    std::set<EngineVersion> played;
    for (const auto& [engine, play] : last_plays) {
        if (play == last_plays_by_name[engine.name]) {
            played.insert(engine);
        }
    }
    return played;
}

std::vector<CatalogEntry> entries_for(const CatalogGame& game, const std::set<EngineVersion>& played) {
    std::vector<CatalogEntry> entries;
    for (auto entry = game.entries.begin(); entry != game.entries.end(); ++entry) {
        const auto next = std::next(entry);
        const bool is_newest = next == game.entries.end() || next->first.name != entry->first.name;
        if (entry->first == EngineVersion{} || (played.empty() ? is_newest : played.contains(entry->first))) {
            entries.push_back(entry->second);
        }
    }
    return entries;
}

} // namespace preheat::catalog
