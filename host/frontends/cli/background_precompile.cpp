#include "host/frontends/cli/background_precompile.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/frontends/cli/background_fetch.hpp"
#include "host/frontends/cli/dxvk.hpp"
#include "host/frontends/cli/named_game.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/precompile/found_modules.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/play_precompile.hpp"
#include "host/tools/catalog/added_catalogs.hpp"
#include "host/tools/launcher/game_folder.hpp"

#include <algorithm>
#include <list>

namespace preheat::cli {
namespace {

constexpr std::chrono::milliseconds tick{250};
constexpr unsigned ticks_between_updates = 8;

// A game has no cache until the layer has recorded its first pipeline, or a list has been imported.
bool has_cache_or_lists(const runtime::Setup& setup) {
    return runtime::cache_bytes(setup) != 0 || !setup.config().list(config::host_settings().lists).empty();
}

struct DeviceWork {
    DeviceWork(const NamedGame& named, runtime::Game& game, const plugins::Policies& policies, runtime::Target given,
               const std::atomic<const DeviceWork*>& active_device)
        : target(std::move(given)), workers(workers_for(named.options, named.setup, target)),
          precompiling(game, named.setup, policies, game.context(workers, target), [this, &active_device] {
              const DeviceWork* now = active_device;
              return now != nullptr && now != this;
          }) {}

    [[nodiscard]] bool serves(const runtime::Target& other) const {
        return target.selection == other.selection &&
               hash_of(target.configuration, target.listed) == hash_of(other.configuration, other.listed);
    }

    // Call it as play begins, or when the device is made during play.
    void begin_play(const runtime::Setup& setup, runtime::Game& game) {
        const config::HostSettings& host = config::host_settings();
        if (setup.config().flag(host.idle_only)) {
            workers.run_only_when_idle();
        }
        precompile::Context context = game.context(workers, target);
        if (setup.config().flag(host.finds_files) && context.played && target.selection.has_files &&
            context.coverage.max_predictions != 0 && !game.was_past_limit() &&
            !precompile::has_named_files(game.store())) {
            found_modules.emplace(std::move(context),
                                  [this] { return launcher::own_folder_of_game(target.last_use.executable); });
        }
    }

    const runtime::Target target;
    precompile::WorkerPool workers;
    std::optional<precompile::FoundModules> found_modules; // It ends after `precompiling` has stopped the workers.
    runtime::PlayPrecompile precompiling;
    bool is_started = false;
};

struct GameWork {
    explicit GameWork(std::string given) : name(std::move(given)) {}

    const std::string name;
    std::optional<NamedGame> named;
    std::optional<runtime::Game> open; // These two exist once the game has a cache.
    std::optional<plugins::Policies> policies;
    std::list<DeviceWork> devices; // The most important first.
    std::optional<DxvkBehindPlay> dxvk;
    size_t pipelines = 0;
    size_t played_configurations = 0;
    Hash last_import;         // The history has what this one and the earlier ones have brought.
    bool is_given_up = false; // It is switched off, or something has failed.
};

bool shows_overlay(const GameWork& game) {
    return !game.is_given_up && game.policies &&
           game.policies->current()->config().text(config::host_settings().overlay) != "off";
}

class BackgroundPrecompile {
public:
    // The references outlive this object.
    BackgroundPrecompile(const Options& options, BackgroundStatus& status, const ReportStatus& report)
        : m_options(options), m_setup(launcher::without_translators(options.flags)), m_status(status), m_report(report),
          m_fetch(options, m_setup) {}

    void before_play(const std::future<void>& play_begun) {
        // The game may start at any moment, so the times are taken before the caches are looked into.
        launcher::CacheTimes at_start;
        try {
            at_start = launcher::has_one_name(m_options.command, m_options.flags, m_setup)
                           ? launcher::CacheTimes{}
                           : launcher::cache_times(m_setup);
        } catch (const std::exception&) {
            // Then every cache is looked into again.
        }
        const auto player_waits = [&] {
            return play_begun.wait_for(std::chrono::seconds{}) != std::future_status::ready;
        };
        find_games();
        fetch_before_play(player_waits);
        m_at_start = std::move(at_start);
        for_each_game([this](GameWork& game) { open(game); });
        report_games();

        for_each_game([&](GameWork& game) {
            if (!game.open) {
                return;
            }
            update_devices(game);
            for (DeviceWork& device : game.devices) {
                if (!player_waits()) {
                    break;
                }
                m_active_device = &device;
                device.is_started = true;
                device.precompiling.start({}, [&, earlier = m_status](uint64_t items_done, uint64_t total) {
                    m_status.done = earlier.done + items_done;
                    m_status.total = earlier.total + total;
                    m_report(m_status);
                    return player_waits();
                });
            }
            // The game is another process, and sees only what is written.
            game.open->store().flush();
        });
        choose_active_device();
        m_is_playing = true;
        // This comes first, because begin_play() waits for a worker to end.
        m_status.is_ready_for_play = true;
        m_report(m_status);
        for_each_game([](GameWork& game) {
            for (DeviceWork& device : game.devices) {
                device.begin_play(game.named->setup, *game.open);
            }
        });
    }

    void during_play() {
        if (++m_ticks % ticks_between_updates == 0 || has_seen_real_device()) {
            find_games();
            for_each_game([this](GameWork& game) {
                open(game);
                if (game.open) {
                    follow_imports(game);
                    update_devices(game);
                }
                for (DeviceWork& device : game.devices) {
                    if (!std::exchange(device.is_started, true)) {
                        device.precompiling.start_during_play();
                    } else {
                        device.precompiling.catch_up(true);
                        device.workers.release_if_idle();
                    }
                }
            });
        }
        choose_active_device();
        for_each_game([](GameWork& game) {
            for (DeviceWork& device : game.devices) {
                device.precompiling.queue().wake();
            }
            if (game.dxvk) {
                game.dxvk->wake();
            }
        });
    }

    void write_progress(const std::filesystem::path& play_folder) {
        if (std::ranges::none_of(m_games, shows_overlay)) {
            return;
        }
        runtime::PlayProgress progress{.searches = m_ticks / ticks_between_updates};
        for_each_game([&](const GameWork& game) {
            for (const DeviceWork& device : game.devices) {
                progress.work += device.precompiling.work();
            }
            progress.work += game.dxvk ? game.dxvk->work() : runtime::WorkCounts{};
        });
        if (progress != m_written_progress && runtime::write_play_progress(play_folder, progress)) {
            m_written_progress = progress;
        }
    }

    void after_play() {
        find_games();
        for (GameWork& game : m_games) {
            try {
                const runtime::Setup& setup =
                    (game.named ? *game.named : game.named.emplace(m_options, game.name)).setup;
                if (game.is_given_up || !setup.enabled() || runtime::cache_bytes(setup) == 0) {
                    continue;
                }
                std::optional<store::Store> local_store;
                store::Store& store =
                    game.open ? game.open->store() : local_store.emplace(runtime::open_local_cache(setup), setup.log());
                launcher::note_command(m_options.command, store);
                game.pipelines = store.keys(store::tables::pipelines).size();
                // The cache is closed only after the workers have ended, which may take an idle one long.
                if (game.open) {
                    game.open->save();
                }
            } catch (const std::exception&) {
                // The summary that `run` prints at its end reports a cache that cannot be written.
            }
        }
        report_games();
    }

private:
    void fetch_before_play(const std::function<bool()>& player_waits) {
        const auto on_wait = [&](uint64_t done_bytes, uint64_t total_bytes) {
            m_status.is_fetching = true;
            m_status.fetched_bytes = done_bytes;
            m_status.bytes_to_fetch = total_bytes;
            m_report(m_status);
            return player_waits();
        };
        const bool has_imported = m_fetch.fetch_before_play(m_status.games, on_wait);
        if (std::exchange(m_status.is_fetching, false)) {
            m_status.fetched_bytes = 0;
            m_status.bytes_to_fetch = 0;
            m_report(m_status);
        }
        if (has_imported) {
            find_games(); // The fetch may have made a game's first cache.
        }
    }

    // Until the game's own configuration is known, the workers compile for a list's, which may be the wrong one.
    bool has_seen_real_device() {
        bool has_seen = false;
        for_each_game([&](GameWork& game) {
            if (std::ranges::any_of(game.devices, [](const DeviceWork& one) { return !one.target.listed.empty(); })) {
                const size_t played = game.open->store().keys(store::tables::configuration_uses).size();
                has_seen = std::exchange(game.played_configurations, played) != played || has_seen;
            }
        });
        return has_seen;
    }

    void report_games() {
        m_games.sort([](const GameWork& one, const GameWork& other) { return one.pipelines > other.pipelines; });
        m_status.games.resize(m_games.size());
        std::ranges::transform(m_games, m_status.games.begin(), &GameWork::name);
        m_report(m_status);
    }

    void for_each_game(const std::function<void(GameWork&)>& step) {
        for (GameWork& game : m_games) {
            try {
                if (!game.is_given_up) {
                    step(game);
                }
            } catch (const std::exception& error) {
                print_stderr(format("Nothing is compiled ahead for the game \"{}\": {}", game.name, error.what()));
                game.is_given_up = true;
                game.dxvk.reset();
                game.devices.clear();
            }
        }
    }

    void find_games() try {
        std::set<std::string> known;
        for (const GameWork& game : m_games) {
            known.insert(game.name);
        }
        if (!m_is_off) {
            for (std::string& name :
                 launcher::games_started_by(m_options.command, m_options.flags, m_setup, m_at_start, known)) {
                m_games.emplace_back(std::move(name));
                report_games();
            }
        }
    } catch (const std::exception& error) {
        print_stderr(format("Nothing is compiled ahead: {}", error.what()));
        m_is_off = true;
    }

    void open(GameWork& game) {
        NamedGame& named = game.named ? *game.named : game.named.emplace(m_options, game.name);
        game.is_given_up = !named.setup.enabled();
        if (game.open || game.is_given_up || !has_cache_or_lists(named.setup)) {
            return;
        }
        named.start_log();
        game.open.emplace(named.setup, runtime::open_cache(named.setup));
        game.last_import = precompile::last_import(game.open->store());
        game.policies.emplace(named.setup.plugin_list(), named.setup.config(), named.options.flags, named.setup.log());
        // A list may bring a device configuration. The precompiler reports the lists that cannot be imported.
        std::ignore = game.open->import_shipped_lists();
        game.pipelines = game.open->store().keys(store::tables::pipelines).size();
        launcher::note_command(m_options.command, game.open->store());
        game.open->prune_in_background();
        game.dxvk.emplace(named.options, named.setup, *game.open, *game.policies,
                          [this] { return m_active_device != nullptr; });
    }

    // A fetch imports on a thread of its own, and `cache import` in another process.
    static void follow_imports(GameWork& game) {
        if (const Hash last = precompile::last_import(game.open->store());
            std::exchange(game.last_import, last) != last) {
            precompile::read_imported(game.open->history(), game.open->store());
        }
    }

    void update_devices(GameWork& game) {
        std::list<DeviceWork> earlier = std::move(game.devices);
        game.devices.clear();
        std::vector<runtime::Target> targets = runtime::targets_of(game.open->store());
        if (m_is_playing) {
            game.dxvk->update(targets);
        }
        for (runtime::Target& target : targets) {
            const auto same = std::ranges::find_if(earlier, [&](const DeviceWork& one) { return one.serves(target); });
            if (same != earlier.end()) {
                game.devices.splice(game.devices.end(), earlier, same);
            } else {
                game.devices.emplace_back(*game.named, *game.open, *game.policies, std::move(target), m_active_device);
                if (m_is_playing) {
                    game.devices.back().begin_play(game.named->setup, *game.open);
                    m_fetch.request({game.name}); // The game, or its engine, may not have been known before play.
                }
            }
        }
    }

    void choose_active_device() {
        const DeviceWork* first = nullptr;
        for (const GameWork& game : m_games) {
            for (const DeviceWork& device : game.devices) {
                first = first == nullptr && device.precompiling.is_preparing() ? &device : first;
            }
        }
        m_active_device = first;
    }

    const Options& m_options;
    const runtime::Setup m_setup;
    BackgroundStatus& m_status;
    const ReportStatus& m_report;
    BackgroundFetch m_fetch;
    bool m_is_off = false;
    bool m_is_playing = false;
    unsigned m_ticks = 0;
    std::optional<runtime::PlayProgress> m_written_progress;
    launcher::CacheTimes m_at_start;
    std::atomic<const DeviceWork*> m_active_device = nullptr; // Only this one starts items. If it is null, all may.
    std::list<GameWork> m_games;
};

} // namespace

bool has_nothing_before_play(const Options& options, const runtime::Setup& setup) {
    if (!catalog::added_catalog_names().empty()) {
        return false;
    }
    return launcher::has_one_name(options.command, options.flags, setup) ? !has_cache_or_lists(setup)
                                                                         : launcher::known_games(setup).empty();
}

void precompile_around_play(const Options& options, const std::future<void>& play_begun,
                            const std::future<void>& play_ended, const std::shared_future<std::string>& play_folder,
                            const ReportStatus& report) {
    BackgroundStatus status;
    std::optional<BackgroundPrecompile> work{std::in_place, options, status, report};
    work->before_play(play_begun);
    // This process holds locks on the cache that the game needs, so its threads are of low priority but not idle.
    std::packaged_task<void()> play{[&] {
        while (play_ended.wait_for(tick) != std::future_status::ready) {
            work->during_play();
            if (play_folder.wait_for(std::chrono::seconds{}) == std::future_status::ready) {
                work->write_progress(play_folder.get());
            }
        }
    }};
    std::future<void> played = play.get_future();
    const platform::WorkThread thread{std::ref(play)};
    played.get();
    work->after_play();
    work.reset(); // This saves the results.
    status.is_finished = true;
    report(status);
}

} // namespace preheat::cli
