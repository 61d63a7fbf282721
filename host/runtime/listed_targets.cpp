#include "host/runtime/listed_targets.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/precompile/usage/listed_configurations.hpp"
#include "host/runtime/device_choice.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

using vulkan::DeviceConfiguration;

// A player may have renamed the executable, and an engine may put its version into a name. `shares_pipeline` then
// decides.
bool is_same_application(const DeviceConfiguration& listed, const DeviceConfiguration& own,
                         const std::function<bool()>& shares_pipeline) {
    const DeviceConfiguration played = precompile::for_list(own);
    const bool has_executable = listed.executable == played.executable;
    const bool has_names =
        listed.choice.application == played.choice.application && listed.choice.engine == played.choice.engine;
    const bool needs_executable = played.choice.unmodified && !listed.executable.empty() && !played.executable.empty();
    return listed.choice.unmodified == played.choice.unmodified &&
           ((has_names && (has_executable || !needs_executable)) ||
            ((has_names || has_executable) && shares_pipeline()));
}

void add_once(std::vector<Hash>& names, const Hash& name) {
    if (std::ranges::count(names, name) == 0) {
        names.push_back(name);
    }
}

} // namespace

ListedApplications::ListedApplications(store::Store& store) {
    for (const precompile::ListEntry& entry : precompile::listed_configurations(store)) {
        auto configuration = unpack<DeviceConfiguration>(entry.bytes);
        const Hash name = precompile::application_of(configuration);
        // A Windows game is a 32-bit process under one build of Wine, and a 64-bit one under another.
        const auto known = std::ranges::find_if(m_all, [&](const Application& one) {
            return one.name == name && one.configurations.front().pointer_bits == configuration.pointer_bits;
        });
        Application& application = known != m_all.end() ? *known : m_all.emplace_back(Application{name, entry.hash});
        application.configurations.push_back(std::move(configuration));
    }
    // An archive's device is a guess, which any other configuration improves on.
    const auto is_guess = [](const Application& one) { return one.configurations.front().choice.partial; };
    if (!std::ranges::all_of(m_all, is_guess)) {
        std::erase_if(m_all, is_guess);
    }
}

void ListedApplications::add_to(std::vector<Target>& targets, const precompile::Origins& origins) const {
    const size_t own = targets.size();
    const auto is_32_bit = [](const Application& one) { return one.configurations.front().pointer_bits == 32; };
    namespace part = platform::part_for_32_bits;
    // Many players cannot open a 32-bit device, and then its work would be left for good.
    const bool wants_32_bits = own == 0 && (std::ranges::all_of(m_all, is_32_bit) || part::is_installed(part::worker));
    std::vector<Hash> placed;
    for (const Application& application : m_all) {
        const DeviceConfiguration& listed = application.configurations.front();
        const auto has = [&](const Hash& pipeline) { return origins.was_created_by(application.name, pipeline); };
        std::vector<Target*> players;
        for (Target& target : std::span{targets}.first(own)) {
            const auto is_shared = [&](const Hash& pipeline) {
                return has(pipeline) && origins.was_created_by(target.selection.configuration, pipeline);
            };
            if (is_same_application(listed, *target.configuration,
                                    [&] { return std::ranges::any_of(origins.pipelines(), is_shared); })) {
                players.push_back(&target);
            }
        }
        if (players.empty()) {
            const auto pipelines = static_cast<uint64_t>(std::ranges::count_if(origins.pipelines(), has));
            if (pipelines == 0 || (listed.choice.partial && own != 0) || (is_32_bit(application) && !wants_32_bits)) {
                continue;
            }
            targets.push_back({.configuration = listed,
                               .selection = {.configuration = application.best, .applications = {application.name}},
                               .pipelines = pipelines,
                               .listed = application.configurations});
        } else {
            Target* latest = std::ranges::max(players, {}, [](const Target* one) { return one->last_use.play; });
            for (Target* target : std::set{players.front(), latest}) {
                // Lists of another major version of the engine serve only while there is none of the right one.
                const Hash exact = precompile::application_of(*target->configuration);
                if (exact == application.name || std::ranges::count(m_all, exact, &Application::name) == 0) {
                    add_once(target->selection.applications, application.name);
                }
            }
        }
        add_once(placed, application.name);
    }
    for (Target& target : targets) {
        target.selection.placed_applications = placed;
    }
}

precompile::OwnPlays own_plays(store::Store& store) {
    precompile::OwnPlays plays;
    // A stored configuration's `executable` may be the value of an environment variable.
    if (auto chosen = chosen_configuration(store)) {
        chosen->executable = chosen->choice.unmodified ? "" : embedding_program(store);
        plays.configurations[{}] = std::move(*chosen);
    }
    for (const auto& [name, use] : configuration_uses(store)) {
        if (const auto stored = store.get({store::tables::configurations, name})) {
            DeviceConfiguration& configuration = plays.configurations[name] = unpack<DeviceConfiguration>(*stored);
            configuration.executable = use.executable;
        }
    }
    try {
        const std::string executable = targets_of(store).front().last_use.executable;
        plays.game_version = executable.empty() ? Hash{} : platform::hash_file(executable);
    } catch (const Error&) {
        plays.game_version = {}; // The game may have been removed, or may run only in a container.
    }
    return plays;
}

} // namespace preheat::runtime
