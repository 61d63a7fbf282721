#include "host/precompile/usage/listed_configurations.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/usage/lists.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

using vulkan::DeviceConfiguration;

std::string last_part_of(const std::string& name) {
    return name.substr(name.find_last_of("/\\") + 1);
}

void rank_configurations(std::vector<ListEntry>& configurations) {
    std::ranges::sort(configurations, std::greater{},
                      [](const ListEntry& one) { return std::tie(one.usage.newest.month, one.usage.lists, one.hash); });
    std::map<std::pair<Hash, uint32_t>, size_t> seen;
    std::map<Hash, size_t> places;
    for (const ListEntry& entry : configurations) {
        const auto configuration = unpack<DeviceConfiguration>(entry.bytes);
        places[entry.hash] = seen[{application_of(configuration), configuration.choice.vendor_id}]++;
    }
    std::ranges::stable_sort(configurations, {}, [&](const ListEntry& one) { return places.at(one.hash); });
}

} // namespace

DeviceConfiguration for_list(DeviceConfiguration configuration) {
    configuration.variables.reset();
    for (std::string* name :
         {&configuration.executable, &configuration.choice.application, &configuration.choice.engine}) {
        *name = last_part_of(*name);
    }
    return configuration;
}

std::vector<DeviceConfiguration> configurations_in(const List& list) {
    std::vector<DeviceConfiguration> configurations;
    for (const ListEntry& entry : list.entries) {
        if (entry.kind == EntryKind::configuration) {
            configurations.push_back(unpack<DeviceConfiguration>(entry.bytes));
        }
    }
    return configurations;
}

Hash application_of(const DeviceConfiguration& configuration) {
    const vulkan::DeviceChoice& choice = configuration.choice;
    constexpr unsigned major_version_shift = 22;
    return hash_of(last_part_of(configuration.executable), last_part_of(choice.application),
                   last_part_of(choice.engine), choice.engine_version >> major_version_shift, choice.unmodified);
}

KeptConfigurations keep_configurations(std::vector<ListEntry> configurations,
                                       const std::function<bool(const ListEntry&)>& may_stay) {
    rank_configurations(configurations);
    KeptConfigurations kept;
    std::map<Hash, Hash> best_of_application;
    std::map<Hash, Hash> applications;
    for (ListEntry& entry : configurations) {
        const Hash application = application_of(unpack<DeviceConfiguration>(entry.bytes));
        applications[entry.hash] = application;
        if (kept.entries.size() < max_list_configurations && may_stay(entry)) {
            best_of_application.emplace(application, entry.hash);
            kept.entries.push_back(std::move(entry));
        }
    }
    for (const auto& [configuration, application] : applications) {
        if (const auto best = best_of_application.find(application); best != best_of_application.end()) {
            kept.best[configuration] = best->second;
        }
    }
    return kept;
}

std::vector<ListEntry> listed_configurations(store::Store& store) {
    std::vector<ListEntry> listed;
    store.for_each(store::tables::configurations, [&](const Hash& name, ByteView stored) {
        if (is_listed(unpack<DeviceConfiguration>(stored))) {
            listed.push_back({EntryKind::configuration, name, Bytes{stored}});
        }
    });
    for (ListEntry& entry : listed) {
        const ListedCount count = listed_count(store, entry.hash).value_or(ListedCount{});
        entry.usage = {.lists = count.lists, .newest = count.newest};
    }
    rank_configurations(listed);
    return listed;
}

} // namespace preheat::precompile
