#include "host/runtime/configurations.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/usage/listed_configurations.hpp"
#include "host/runtime/device_choice.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/listed_targets.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

namespace tables = store::tables;

constexpr uint64_t plays_until_superseded_one_retires = 3;
constexpr uint64_t plays_until_unused_one_retires = 20;
constexpr size_t max_targets = 6;
constexpr size_t max_stored_configurations = 24;

// Erases a configuration. Its pipelines are then of no known origin.
void forget(store::Store& store, const Hash& configuration) {
    std::vector<store::Key> keys;
    store.for_each(tables::origins, [&](const Hash& key, ByteView origin) {
        if (origin == configuration.view()) {
            keys.push_back({tables::origins, key});
        }
    });
    for (const store::Table& table : {tables::prepared, tables::configurations, tables::configuration_uses}) {
        keys.push_back({table, configuration});
    }
    store.backend()->erase(keys);
}

// Forgets the one that was used longest ago, unless that one has the most pipelines.
void make_room(store::Store& store, const std::map<Hash, ConfigurationUse>& uses) {
    std::map<Hash, uint64_t> pipelines;
    store.for_each(tables::origins, [&](const Hash&, ByteView origin) { ++pipelines[unpack<Hash>(origin)]; });
    std::erase_if(pipelines, [&](const auto& one) { return !uses.contains(one.first); });
    const auto largest = std::ranges::max_element(pipelines, {}, [](const auto& one) { return one.second; });
    const auto oldest = std::ranges::min_element(uses, {}, [&](const auto& one) {
        return std::pair{largest != pipelines.end() && largest->first == one.first, one.second.play};
    });
    forget(store, oldest->first);
}

bool have_same_names(const vulkan::DeviceChoice& one, const vulkan::DeviceChoice& other) {
    return one.application == other.application && one.engine == other.engine;
}

// Compares the configurations with each other. The one in the table `device_choice` counts as the creator of the
// pipelines that have no origin.
class Ranking {
public:
    Ranking(store::Store& store, std::vector<Target> played, std::optional<vulkan::DeviceConfiguration> chosen)
        : m_origins(store), m_all(std::move(played)), m_chosen(std::move(chosen)) {
        if (m_chosen && !is_replaced(m_chosen->choice)) {
            m_all.push_back({m_chosen});
        }
        for (Target& target : m_all) {
            target.pipelines = static_cast<uint64_t>(std::ranges::count_if(
                m_origins.pipelines(), [&](const Hash& pipeline) { return has_created(target, pipeline); }));
        }
        std::erase_if(m_all, [](const Target& one) { return is_chosen(one) && !embeds(one) && one.pipelines == 0; });
    }

    [[nodiscard]] std::vector<Target> targets(const ListedApplications& listed) const {
        std::vector<Target> targets;
        for (const Target& target : m_all) {
            if (std::ranges::none_of(m_all, [&](const Target& later) { return retires(later, target); })) {
                targets.push_back(with_relations(target));
            }
        }
        std::ranges::sort(targets, std::greater{}, [](const Target& one) {
            return std::tuple{embeds(one), one.last_use.play, one.pipelines, one.selection.configuration};
        });
        targets.resize(std::min(targets.size(), max_targets));
        sort_by_importance(targets);
        listed.add_to(targets, m_origins);
        if (targets.empty()) {
            return {{m_chosen}};
        }
        sort_by_importance(targets);
        // A list may name any number of applications.
        size_t from_lists = 0;
        std::erase_if(targets, [&](const Target& one) { return !one.listed.empty() && ++from_lists > max_targets; });
        assign_unowned_work(targets);
        return targets;
    }

private:
    static bool is_chosen(const Target& target) { return target.selection.configuration == Hash{}; }
    static bool embeds(const Target& target) { return !target.configuration->choice.unmodified; }

    static void sort_by_importance(std::vector<Target>& targets) {
        std::ranges::stable_sort(targets, std::greater{}, [](const Target& one) {
            return std::tuple{embeds(one) && one.listed.empty(), !one.selection.is_superseded, one.pipelines};
        });
    }

    static bool is_same_program(const Target& one, const Target& other) {
        return is_chosen(one) || is_chosen(other)
                   ? have_same_names(one.configuration->choice, other.configuration->choice)
                   : one.configuration->executable == other.configuration->executable;
    }

    // An archive's device is a guess, which any play improves on. Preheat 1.0 stored only the features that it knew.
    [[nodiscard]] bool is_replaced(const vulkan::DeviceChoice& choice) const {
        return choice.partial ||
               (choice.unmodified && std::ranges::any_of(m_all, [&](const Target& played) {
                    const vulkan::DeviceChoice& later = played.configuration->choice;
                    return have_same_names(later, choice) && std::ranges::includes(later.enabled, choice.enabled);
                }));
    }

    [[nodiscard]] bool has_created(const Target& target, const Hash& pipeline) const {
        return is_chosen(target) ? !m_origins.has_origin(pipeline)
                                 : m_origins.was_created_by(target.selection.configuration, pipeline);
    }

    // The same program asks for the same pipelines, so an update, a setting or another GPU has changed its device.
    [[nodiscard]] bool succeeds(const Target& later, const Target& earlier) const {
        return later.last_use.play > earlier.last_use.play && is_same_program(later, earlier) &&
               std::ranges::any_of(m_origins.pipelines(), [&](const Hash& pipeline) {
                   return has_created(later, pipeline) && has_created(earlier, pipeline);
               });
    }

    // A helper may be the game's own executable and share a few of its pipelines, but it never has half as many.
    [[nodiscard]] bool supersedes(const Target& later, const Target& earlier) const {
        return 2 * later.pipelines >= earlier.pipelines && succeeds(later, earlier);
    }

    // However often a launcher is opened alone, it does not retire its game.
    [[nodiscard]] bool retires(const Target& later, const Target& earlier) const {
        const auto is_later_by = [&](uint64_t plays) { return later.last_use.play >= earlier.last_use.play + plays; };
        if (embeds(earlier) || !is_later_by(plays_until_superseded_one_retires)) {
            return false;
        }
        return supersedes(later, earlier) ||
               (is_later_by(plays_until_unused_one_retires) &&
                (is_same_program(later, earlier) || later.pipelines >= earlier.pipelines));
    }

    [[nodiscard]] Target with_relations(Target target) const {
        for (const Target& other : m_all) {
            if (succeeds(target, other)) {
                target.selection.predecessors.push_back(other.selection.configuration);
            }
            target.selection.is_superseded = target.selection.is_superseded || supersedes(other, target);
        }
        std::ranges::sort(target.selection.predecessors);
        return target;
    }

    // What belongs to no configuration goes to the first, and to the latest one of the same program.
    void assign_unowned_work(std::vector<Target>& targets) const {
        const Target& first = targets.front();
        const auto latest = std::ranges::max_element(targets, {}, [&](const Target& one) {
            return std::pair{is_same_program(one, first), one.last_use.play};
        });
        // An archive names the application that its pipelines are from.
        const auto named = std::ranges::find_if(targets, [&](const Target& one) {
            return m_chosen && have_same_names(one.configuration->choice, m_chosen->choice);
        });
        for (auto target = targets.begin(); target != targets.end(); ++target) {
            const bool is_main = target == targets.begin() || target == latest;
            target->selection.has_files = target == targets.begin();
            target->selection.has_predictions = is_main;
            target->selection.has_unknown =
                is_chosen(*target) || target == named || (is_main && (!embeds(first) || !first.listed.empty()));
        }
    }

    const precompile::Origins m_origins;
    std::vector<Target> m_all;
    const std::optional<vulkan::DeviceConfiguration> m_chosen;
};

} // namespace

std::map<Hash, ConfigurationUse> configuration_uses(const store::Store& store) {
    std::map<Hash, ConfigurationUse> uses;
    store.for_each(tables::configuration_uses,
                   [&](const Hash& name, ByteView stored) { uses[name] = unpack<ConfigurationUse>(stored); });
    return uses;
}

Hash note_use(store::Store& store, const vulkan::DeviceConfiguration& configuration, ConfigurationUse use) {
    const Hash name = hash_of(configuration);
    const std::map<Hash, ConfigurationUse> uses = configuration_uses(store);
    use.play = 1;
    for (const auto& [other, earlier] : uses) {
        const bool is_same_play = !use.run.empty() && earlier.run == use.run;
        use.play = std::max(use.play, is_same_play ? earlier.play : earlier.play + 1);
    }
    if (!uses.contains(name) && uses.size() >= max_stored_configurations) {
        make_room(store, uses);
    }
    store.put({tables::configuration_uses, name}, pack(use));
    if (!store.holds({tables::configurations, name})) {
        store.put({tables::configurations, name}, pack(configuration));
    }
    return name;
}

std::vector<Target> targets_of(store::Store& store) {
    std::map<Hash, ConfigurationUse> uses = configuration_uses(store);
    std::vector<Target> played;
    bool has_listed = false;
    store.for_each(tables::configurations, [&](const Hash& name, ByteView stored) {
        if (auto configuration = unpack<vulkan::DeviceConfiguration>(stored); precompile::is_listed(configuration)) {
            has_listed = true;
        } else {
            played.push_back({std::move(configuration), {.configuration = name}, uses[name]});
        }
    });
    std::optional<vulkan::DeviceConfiguration> chosen = chosen_configuration(store);
    if (played.empty()) {
        // Preheat 1.0 has noted the executable there.
        if (const auto launch = chosen && chosen->executable.empty() ? last_launch(store) : std::nullopt) {
            chosen->executable = std::filesystem::path{launch->executable}.filename().string();
        }
        if (!has_listed) {
            return {{std::move(chosen)}};
        }
    }
    if (played.size() == 1 && !chosen && !has_listed) {
        return played;
    }
    return Ranking{store, std::move(played), std::move(chosen)}.targets(ListedApplications{store});
}

} // namespace preheat::runtime
