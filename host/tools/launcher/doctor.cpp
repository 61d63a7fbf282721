#include "host/tools/launcher/doctor.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/layer_files.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/plugins/selected_policies.hpp"
#include "host/precompile/checkpoint.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/configurations.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/runtime/play_history.hpp"
#include "host/runtime/unrecorded.hpp"
#include "host/tools/launcher/advised_settings.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/layer_environment.hpp"
#include "host/tools/report/html.hpp"
#include "host/tools/report/sentences.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

bool was_all_built(store::Store& store) {
    const auto is_done = [&](const runtime::Target& target) {
        return precompile::last_noted_extent(store, target.selection) == precompile::Extent::all_done;
    };
    return std::ranges::all_of(runtime::targets_of(store), is_done) && store.keys(store::tables::failed_builds).empty();
}

bool has_32_bit_device(store::Store& store) {
    return std::ranges::any_of(runtime::targets_of(store), [](const runtime::Target& target) {
        return target.configuration && target.configuration->pointer_bits == 32 && target.listed.empty();
    });
}

class Doctor {
public:
    Doctor(const config::Flags& flags, const runtime::Setup& setup, const DeviceProbes& probes)
        : m_flags(flags), m_setup(setup), m_probes(probes) {
        check_settings();
        check_plugins();
        attempt(Topic::cache, "Choose a folder that you may write to with cache.dir, or make room.",
                [this] { check_cache(); });
        attempt(Topic::device, "Install your GPU's Vulkan driver and libvulkan1.", [this] { check_device(); });
        attempt(Topic::layer, "Install Preheat again.", [this] { check_layer(); });
        check_32_bit_part();
        check_container();
        check_games();
    }

    std::vector<Finding> findings;

private:
    void add(Topic topic, Severity severity, std::string text, std::string remedy = {}) {
        findings.push_back({topic, severity, std::move(text), std::move(remedy)});
    }

    // An exception from `check` becomes a problem, whose text starts with `prefix`.
    void attempt(Topic topic, std::string remedy, const std::function<void()>& check, const std::string& prefix = "") {
        try {
            check();
        } catch (const std::exception& error) {
            add(topic, Severity::problem, prefix + error.what(), std::move(remedy));
        }
    }

    void check_settings() {
        const std::vector<std::string> problems = m_setup.problems();
        for (const std::string& problem : problems) {
            add(Topic::ini, Severity::problem, problem,
                "Correct it, or use `preheat config set`. Until then games ignore it.");
        }
        if (std::error_code missing; problems.empty()) {
            const std::filesystem::path& file = m_setup.config().file();
            add(Topic::ini, Severity::ok,
                exists(file, missing) ? file.string() : format("none at {}, so the defaults apply", file.string()));
        }
        if (!m_setup.enabled()) {
            add(Topic::ini, Severity::note, "Preheat is switched off.", "Set preheat.enabled = true.");
        }
    }

    void check_plugins() {
        for (const std::string& refusal : m_setup.plugin_list().refusals()) {
            add(Topic::plugins, Severity::problem, refusal, "Replace the file, or remove it.");
        }
        const plugins::SelectedPolicies choice{m_setup.plugin_list().with_current_policies(), m_setup.config()};
        for (const std::string& failure : choice.failures()) {
            add(Topic::plugins, Severity::problem, failure, "Install the plugin, or choose another in [shaders].");
        }
        if (choice.failures().empty()) {
            add(Topic::plugins, Severity::ok,
                format("{} load; the scheduler is {}, and the draw policy {}", m_setup.plugin_list().plugins().size(),
                       choice.scheduler_name(), choice.draw_policy_name()));
        }
        m_draw_policy_under_layer = runtime::draw_policy_under_layer(choice);
    }

    void check_cache() {
        const std::filesystem::path folder = m_setup.cache_folder();
        const uint64_t bytes = runtime::cache_bytes(m_setup);
        m_store.emplace(runtime::open_local_cache(m_setup), m_setup.log());
        const store::Key probe{store::tables::prepared, hash_bytes("doctor")};
        m_store->put(probe, {});
        m_store->flush();
        m_store->erase(probe);
        m_has_usable_cache = true;
        if (bytes == 0 && runtime::files_set_aside(m_setup).empty()) {
            m_store.reset();
            runtime::remove_cache(m_setup);
        }
        add(Topic::cache, Severity::ok,
            format("{}: {}", folder.string(), bytes == 0 ? "empty" : report::size_text(bytes)));
        if (const auto set_aside = runtime::files_set_aside(m_setup); !set_aside.empty()) {
            add(Topic::cache, Severity::note, format("{} was damaged, and is set aside.", set_aside.begin()->string()),
                "What could be read of it is in the cache, so you may delete it.");
        }
    }

    void check_device() {
        const DeviceProbes::Device device =
            m_probes.open_device(m_store ? runtime::targets_of(*m_store).front().configuration : std::nullopt);
        m_device = device.profile;
        add(Topic::device, Severity::ok, format("{}, {}", m_device->name, m_device->driver));
        if (device.has_empty_pipeline_caches) {
            add(Topic::device, Severity::note, report::driver_keeps_nothing_text,
                "If it is a software renderer, install your GPU's Vulkan driver. Otherwise unset what switches its "
                "cache off, such as RADV_DEBUG=nocache.");
        }
    }

    void check_layer() {
        if (!exists(layer_manifest())) {
            fail("{} is missing", layer_manifest().string());
        }
        if (platform::SharedLibrary{layer_library()}.function("vkNegotiateLoaderLayerInterfaceVersion") == nullptr) {
            fail("{} is no Vulkan layer", layer_library().string());
        }
        add(Topic::layer, Severity::ok,
            platform::loader_finds_layer() ? "a game gets it from `preheat run`, or with PREHEAT=1"
                                           : "a game gets it from `preheat run`");
        if (platform::environment_variable(layer_off_variable)) {
            add(Topic::layer, Severity::problem, format("{} switches it off.", layer_off_variable),
                "Unset that variable.");
        }
        if (const auto filter = platform::environment_variable("VK_LOADER_LAYERS_DISABLE")) {
            add(Topic::layer, Severity::note, format("VK_LOADER_LAYERS_DISABLE={} may switch it off.", *filter),
                "Unset that variable.");
        }
        if (m_draw_policy_under_layer == config::default_draw_policy_of_layer) {
            add(Topic::layer, Severity::ok,
                "every draw waits for its shaders, because online games may not allow draws to be left out. Only your "
                "own shaders.when_not_ready changes that.");
        } else {
            add(Topic::layer, Severity::note,
                format("The draw policy {} leaves draws out, which online games may not allow.",
                       m_draw_policy_under_layer),
                "For such a game, put shaders.when_not_ready = wait into its [game.NAME] section.");
        }
    }

    // What is missing here is a problem only for a game that has been played as a 32-bit program.
    void check_32_bit_part() {
        namespace part = platform::part_for_32_bits;
        if (!std::ranges::all_of(std::array{part::layer, part::manifest, part::worker}, part::is_installed)) {
            m_obstacle_for_32_bits = "Preheat's 32-bit part is not installed";
            m_remedy_for_32_bits = format("{}.", platform::how_to_get_32_bit_part);
            return add(Topic::layer, Severity::note,
                       m_obstacle_for_32_bits + ", so a 32-bit game runs as it would without Preheat.",
                       m_remedy_for_32_bits);
        }
        try {
            const auto device = m_probes.open_device(vulkan::DeviceConfiguration{.pointer_bits = 32}).profile;
            add(Topic::device, Severity::ok, format("for 32-bit games: {}, {}", device.name, device.driver));
        } catch (const std::exception& error) {
            m_obstacle_for_32_bits = "there is no Vulkan device for it";
            m_remedy_for_32_bits = format("{}.", error.what()); // It says what to install.
            add(Topic::device, Severity::note, "There is no Vulkan device for 32-bit games.", m_remedy_for_32_bits);
        }
        check_32_bit_plugins();
    }

    void check_32_bit_plugins() {
        const config::HostSettings& host = config::host_settings();
        for (const auto& [setting, kind] :
             {std::pair{&host.cache_backend, PREHEAT_KIND_CACHE}, std::pair{&host.scheduler, PREHEAT_KIND_SCHEDULER},
              std::pair{&host.draw_policy, PREHEAT_KIND_DRAW_POLICY}}) {
            const plugins::Plugin* plugin = m_setup.plugin_list().find(kind, m_setup.config().text(*setting));
            if (plugin == nullptr) {
                continue;
            }
            const std::filesystem::path folder = plugin->path.parent_path();
            const std::filesystem::path file = (folder == platform::install_plugin_folder()
                                                    ? platform::install_folder() / platform::part_for_32_bits::plugins
                                                    : folder / platform::subfolder_for_32_bits) /
                                               plugin->path.filename();
            if (std::error_code missing; !exists(file, missing)) {
                add(Topic::plugins, Severity::note,
                    format("32-bit games ignore {} = {}, because that plugin has no 32-bit build.", setting->name,
                           plugin->name),
                    format("If its author offers one, save it as {}.", file.string()));
            }
        }
    }

    // The install itself is found beside the layer, wherever the container puts that.
    void check_container() {
        for (const std::filesystem::path& folder : folders_of_layer(m_setup)) {
            if (folder != platform::install_folder() && !can_enter_container(folder)) {
                add(Topic::steam, Severity::note, format("A game in Steam's container cannot see {}.", folder.string()),
                    "Move it to your home folder.");
            }
        }
    }

    void check_games() {
        if (!m_has_usable_cache) {
            return;
        }
        const auto attempt_game = [this](const std::string& name, const std::function<void()>& check) {
            attempt(Topic::game, format("Run `preheat cache verify {}`.", report::game_flag(name)), check,
                    name + ": cannot be checked: ");
        };
        const std::string& main_name = m_setup.config().game();
        if (m_store) {
            m_store.reset();
            attempt_game(main_name, [&] { check_game(m_setup); });
        }
        for (const std::string& name :
             m_setup.config().game_was_named() ? std::vector<std::string>{} : known_games(m_setup)) {
            attempt_game(name, [&] {
                const runtime::Setup other{{flags_for_game(m_flags, name)}};
                if (name != main_name && other.enabled() && !has_no_cache(other)) {
                    check_game(other);
                }
            });
        }
    }

    // For a game other than that of m_setup it reports only what is wrong, and opens a device only if the last
    // precompile did not succeed.
    void check_game(const runtime::Setup& setup) {
        runtime::Game game{setup, runtime::open_local_cache(setup)};
        const std::optional<frame::PlayFigures> play = runtime::last_play_figures(game.store());
        if (!play) {
            return;
        }
        const bool is_other = &setup != &m_setup;
        const std::string flag = report::game_flag(setup.config().game());
        const auto say = [&](Severity severity, std::string_view text, std::string remedy = {}) {
            add(Topic::game, severity, format("{}: {}", setup.config().game(), text), std::move(remedy));
        };
        if (!is_other && !play->executable.empty()) {
            say(Severity::ok, format("{} was played under the layer", play->executable));
            // Until a pipeline is recorded, a worker does not open the device as the game did.
            const runtime::Target first = runtime::targets_of(game.store()).front();
            const Hash& played_with = first.last_use.play != 0 ? first.last_use.device_key : play->device_key;
            if (m_device && first.configuration && m_device->key != played_with) {
                say(Severity::note, "It was last played with another GPU or driver than `precompile` gets now.",
                    format("After an update, run `preheat precompile {}`. If this stays after the next play, the game "
                           "has a driver of its own, as in Flatpak, and what is compiled ahead does not serve it.",
                           flag));
            }
        }
        if (!setup.enabled()) {
            return;
        }
        if (!m_obstacle_for_32_bits.empty() && has_32_bit_device(game.store())) {
            say(Severity::problem,
                "Nothing is compiled ahead for this 32-bit game, because " + m_obstacle_for_32_bits + '.',
                m_remedy_for_32_bits);
        }
        for (const auto& [cause, count] : runtime::unrecorded_pipelines(game.store()).not_recorded) {
            say(Severity::problem, "Of the pipelines that play has used, " + report::not_recorded_text(cause, count),
                report::not_recorded_remedy);
        }
        if (const auto off = report::draw_policy_off(setup, *play)) {
            say(Severity::note, *off, format("Compile ahead instead, with `preheat precompile {}`.", flag));
        }
        if (const std::vector<std::string> advised = advised_settings(game, setup); !advised.empty()) {
            say(Severity::note, advice_text(advised), advice_remedy(advised, setup.config().game()));
        }
        if (is_other ? was_all_built(game.store()) : !m_device) {
            return;
        }
        if (const precompile::Summary summary = m_probes.inspect_pipelines(game, setup); summary.first_not_built) {
            say(Severity::problem, report::not_built_text(summary),
                summary.first_not_built->verdict >= precompile::Verdict::failed
                    ? format("Update the driver, or try again with `preheat precompile --retry-failed {}`.", flag)
                    : format("Play once more, so that Preheat sees the game's GPU and shaders again. If the game no "
                             "longer uses these, `preheat cache remove {}` starts anew.",
                             flag));
        }
    }

    const config::Flags& m_flags;
    const runtime::Setup& m_setup;
    const DeviceProbes& m_probes;
    std::string m_draw_policy_under_layer;
    std::string m_obstacle_for_32_bits; // Empty if a 32-bit worker opens a device.
    std::string m_remedy_for_32_bits;
    bool m_has_usable_cache = false;
    std::optional<store::Store> m_store;
    std::optional<vulkan::DeviceProfile> m_device;
};

} // namespace

std::vector<Finding> diagnose(const config::Flags& flags, const runtime::Setup& setup, const DeviceProbes& probes) {
    return Doctor{flags, setup, probes}.findings;
}

} // namespace preheat::launcher
