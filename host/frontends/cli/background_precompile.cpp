#include "host/frontends/cli/background_precompile.hpp"

#include "host/core/base/packing.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/play_precompile.hpp"

#include <algorithm>

namespace preheat::cli {
namespace {

constexpr unsigned ticks_between_updates = 8;

// A game that has a cache.
struct OpenGame {
    explicit OpenGame(const NamedCall& named)
        : game(named.setup, runtime::open_cache(named.setup)),
          policies(named.setup.catalog(), named.setup.config(), named.call.flags, named.setup.log()) {}

    runtime::Game game;
    plugins::Policies policies;
};

} // namespace

struct BackgroundPrecompile::DeviceWork {
    DeviceWork(const NamedCall& named, OpenGame& open, runtime::Target given,
               const std::atomic<const DeviceWork*>& active_device)
        : target(std::move(given)), workers(workers_for(named.call, named.setup, target.configuration)),
          precompiling(open.game, named.setup, open.policies, open.game.context(workers, target),
                       [this, &active_device] {
                           const DeviceWork* now = active_device;
                           return now != nullptr && now != this;
                       }) {}

    [[nodiscard]] bool serves(const runtime::Target& other) const {
        return target.selection == other.selection && hash_of(target.configuration) == hash_of(other.configuration);
    }

    const runtime::Target target;
    precompile::WorkerPool workers;
    runtime::PlayPrecompile precompiling;
    bool is_started = false;
};

struct BackgroundPrecompile::GameWork {
    explicit GameWork(std::string given) : name(std::move(given)) {}

    const std::string name;
    std::optional<NamedCall> named;
    std::unique_ptr<OpenGame> open;
    std::list<DeviceWork> devices; // The most important first.
    size_t pipelines = 0;
    bool is_given_up = false; // It is switched off, or something has failed.
};

BackgroundPrecompile::BackgroundPrecompile(const Call& call, const runtime::Setup& setup, GamesListener listener)
    : m_call(call), m_setup(setup), m_listener(std::move(listener)) {}

BackgroundPrecompile::~BackgroundPrecompile() = default;

void BackgroundPrecompile::report_games() {
    m_games.sort([](const GameWork& one, const GameWork& other) { return one.pipelines > other.pipelines; });
    std::vector<std::string> names(m_games.size());
    std::ranges::transform(m_games, names.begin(), &GameWork::name);
    m_listener(std::move(names));
}

void BackgroundPrecompile::for_each_game(const std::function<void(GameWork&)>& step) {
    for (GameWork& game : m_games) {
        try {
            if (!game.is_given_up) {
                step(game);
            }
        } catch (const std::exception& error) {
            remark(format("Nothing is compiled ahead for the game \"{}\": {}", game.name, error.what()));
            game.is_given_up = true;
            game.devices.clear();
        }
    }
}

void BackgroundPrecompile::find_games() try {
    std::set<std::string> known;
    for (const GameWork& game : m_games) {
        known.insert(game.name);
    }
    if (!m_is_off) {
        for (std::string& name : launcher::games_started_by(m_call.command, m_call.flags, m_setup, m_at_start, known)) {
            m_games.emplace_back(std::move(name));
            report_games();
        }
    }
} catch (const std::exception& error) {
    remark(format("Nothing is compiled ahead: {}", error.what()));
    m_is_off = true;
}

// The layer makes the cache, with the first pipeline.
void BackgroundPrecompile::open(GameWork& game) {
    NamedCall& named = game.named ? *game.named : game.named.emplace(m_call, game.name);
    game.is_given_up = !named.setup.enabled();
    if (game.open || game.is_given_up || runtime::cache_bytes(named.setup) == 0) {
        return;
    }
    named.start_log();
    game.open = std::make_unique<OpenGame>(named);
    game.pipelines = game.open->game.store().keys(store::tables::pipelines).size();
    launcher::note_command(m_call.command, game.open->game.store());
    game.open->game.prune_in_background();
}

void BackgroundPrecompile::update_devices(GameWork& game) {
    std::list<DeviceWork> earlier = std::move(game.devices);
    game.devices.clear();
    for (runtime::Target& target : runtime::targets_of(game.open->game.store())) {
        const auto same = std::ranges::find_if(earlier, [&](const DeviceWork& one) { return one.serves(target); });
        if (same != earlier.end()) {
            game.devices.splice(game.devices.end(), earlier, same);
        } else {
            game.devices.emplace_back(*game.named, *game.open, std::move(target), m_active_device);
        }
    }
}

void BackgroundPrecompile::choose_active_device() {
    const DeviceWork* first = nullptr;
    for (const GameWork& game : m_games) {
        for (const DeviceWork& device : game.devices) {
            first = first == nullptr && device.precompiling.is_preparing() ? &device : first;
        }
    }
    m_active_device = first;
}

void BackgroundPrecompile::before_play(const Progress& progress) {
    // The game may start at any moment, so the times are taken before the caches are looked into.
    launcher::CacheTimes at_start;
    try {
        at_start = launcher::has_one_name(m_setup) ? launcher::CacheTimes{} : launcher::cache_times(m_setup);
    } catch (const std::exception&) {
        // Then every cache is looked into again.
    }
    find_games();
    m_at_start = std::move(at_start);
    for_each_game([this](GameWork& game) { open(game); });
    report_games();

    uint64_t all_done = 0;
    uint64_t all_total = 0;
    for_each_game([&](GameWork& game) {
        if (!game.open) {
            return;
        }
        update_devices(game);
        for (DeviceWork& device : game.devices) {
            if (!progress(all_done, all_total)) {
                break;
            }
            m_active_device = &device;
            device.is_started = true;
            device.precompiling.start(
                {}, [&, earlier_done = all_done, earlier_total = all_total](uint64_t items_done, uint64_t total) {
                    all_done = earlier_done + items_done;
                    all_total = earlier_total + total;
                    return progress(all_done, all_total);
                });
        }
        // The game is another process, and sees only what is written.
        game.open->game.store().flush();
    });
    choose_active_device();
}

void BackgroundPrecompile::during_play() {
    if (++m_ticks % ticks_between_updates == 0) {
        find_games();
        for_each_game([this](GameWork& game) {
            open(game);
            if (game.open) {
                update_devices(game);
            }
            for (DeviceWork& device : game.devices) {
                if (!std::exchange(device.is_started, true)) {
                    device.precompiling.start({}, [](uint64_t, uint64_t) { return false; });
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
    });
}

void BackgroundPrecompile::after_play() {
    find_games();
    for (GameWork& game : m_games) {
        try {
            const runtime::Setup& setup = (game.named ? *game.named : game.named.emplace(m_call, game.name)).setup;
            if (game.is_given_up || !setup.enabled() || runtime::cache_bytes(setup) == 0) {
                continue;
            }
            std::optional<store::Store> local_store;
            store::Store& store = game.open ? game.open->game.store()
                                            : local_store.emplace(runtime::open_local_cache(setup), setup.log());
            launcher::note_command(m_call.command, store);
            game.pipelines = store.keys(store::tables::pipelines).size();
        } catch (const std::exception&) {
            // The summary that `run` prints at its end reports a cache that cannot be written.
        }
    }
    report_games();
}

} // namespace preheat::cli
