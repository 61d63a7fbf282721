#include "host/frontends/cli/readiness.hpp"

#include "host/core/base/packing.hpp"
#include "host/frontends/cli/named_game.hpp"
#include "host/frontends/cli/summary.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/tools/launcher/timed_tasks.hpp"

#include <algorithm>

namespace preheat::cli {
namespace {

using namespace std::chrono_literals;
using launcher::LastCheck;
using launcher::ListedGame;
using launcher::TaskResult;
using Doubt = Readiness::Doubt;
using State = TaskResult::State;

constexpr launcher::TaskLimits limits_for_drivers{.slow_after = 400ms, .left_after = 5s};
constexpr size_t games_tried_for_a_driver = 2;
constexpr launcher::TaskLimits limits_for_files{
    .at_once = 2, .slow_after = 50ms, .last_start = 300ms, .left_after = 1s};
constexpr launcher::TaskLimits limits_for_checks{.at_once = 3, .slow_after = 1s, .last_start = 300ms, .left_after = 3s};

// Opens one of a game's devices, and returns its key.
Bytes open_device(const Options& options, const std::string& game, size_t target) {
    const NamedGame named{options, game};
    std::vector<runtime::Target> targets;
    {
        store::Store store{runtime::open_local_cache(named.setup), named.setup.log()};
        targets = runtime::targets_of(store);
    }
    return pack(workers_for(named.options, named.setup, targets.at(target)).open_device().key);
}

Bytes check_game(const Options& options, const std::string& name) {
    const NamedGame named{options, name};
    named.setup.require_no_problems();
    runtime::Game game{named.setup, runtime::open_local_cache(named.setup)};
    return pack(check_quietly(game, named.options, named.setup));
}

void doubt(Readiness& readiness, Doubt why) {
    readiness = {.doubt = why};
}

// It opens one device for each driver, and tries the next game of that driver if the first does not answer.
void compare_drivers(std::span<const ListedGame> games, const Options& options, std::span<Readiness> all) {
    std::vector<launcher::Task> tasks;
    std::vector<launcher::CheckedDevice> devices;
    std::map<Hash, std::vector<size_t>> tasks_of_driver;
    for (size_t game = 0; game != games.size(); ++game) {
        for (size_t target = 0; all[game].check && target != all[game].check->devices.size(); ++target) {
            const launcher::CheckedDevice& device = all[game].check->devices[target];
            if (std::vector<size_t>& tried = tasks_of_driver[device.driver]; tried.size() < games_tried_for_a_driver) {
                tried.push_back(tasks.size());
                devices.push_back(device);
                tasks.emplace_back(std::bind_front(open_device, options, games[game].name, target));
            }
        }
    }
    const auto is_unchanged = [&](const Hash& driver, std::span<const TaskResult> results) -> std::optional<bool> {
        for (const size_t task : tasks_of_driver.at(driver)) {
            if (results[task].state == State::done) {
                return unpack<Hash>(results[task].value) == devices[task].key;
            }
        }
        return std::nullopt;
    };
    const std::vector<TaskResult> results =
        run_timed(std::move(tasks), limits_for_drivers, [&](size_t task, std::span<const TaskResult> so_far) {
            return !is_unchanged(devices[task].driver, so_far).has_value();
        });

    for (Readiness& readiness : all) {
        for (size_t target = 0; readiness.check && target != readiness.check->devices.size(); ++target) {
            const Hash driver = readiness.check->devices[target].driver;
            const auto has_failed = [&](size_t task) { return results[task].state == State::failed; };
            if (const auto unchanged = is_unchanged(driver, results); unchanged == false) {
                doubt(readiness, Doubt::driver_changed);
            } else if (!unchanged) {
                const bool is_gone = std::ranges::all_of(tasks_of_driver.at(driver), has_failed);
                doubt(readiness, is_gone ? Doubt::no_device : Doubt::not_checked);
            }
        }
    }
}

void compare_files(std::span<Readiness> all) {
    std::vector<launcher::Task> tasks;
    std::vector<Readiness*> with_files;
    for (Readiness& readiness : all) {
        if (readiness.check && !readiness.check->inputs.roots.empty()) {
            with_files.push_back(&readiness);
            tasks.emplace_back(
                [roots = readiness.check->inputs.roots] { return pack(launcher::files_identity(roots)); });
        }
    }
    const std::vector<TaskResult> results = run_timed(std::move(tasks), limits_for_files);
    for (size_t task = 0; task != results.size(); ++task) {
        if (results[task].state != State::done) {
            doubt(*with_files[task], Doubt::files_too_slow);
        } else if (unpack<Hash>(results[task].value) != with_files[task]->check->inputs.files) {
            doubt(*with_files[task], Doubt::files_changed);
        }
    }
}

void check_some(std::span<const ListedGame> games, const Options& options, std::span<Readiness> all) {
    std::vector<launcher::Task> tasks;
    std::vector<Readiness*> unchecked;
    for (size_t index = 0; index != games.size(); ++index) {
        const ListedGame& game = games[index];
        if (!game.is_enabled || !game.facts || game.facts->is_empty || all[index].check) {
            continue;
        }
        // Where there was no time to compare a stored check, there is none to make a new one.
        const Doubt why = all[index].doubt;
        if (!game.facts->check || (why != Doubt::not_checked && why != Doubt::files_too_slow)) {
            unchecked.push_back(&all[index]);
            tasks.emplace_back(std::bind_front(check_game, options, game.name));
        }
    }
    const std::vector<TaskResult> results = run_timed(std::move(tasks), limits_for_checks);
    for (size_t task = 0; task != results.size(); ++task) {
        if (results[task].state == State::done) {
            *unchecked[task] = {unpack<std::optional<LastCheck>>(results[task].value), Doubt::no_device};
        } else if (results[task].state == State::failed) {
            unchecked[task]->problem = results[task].value;
        }
    }
}

} // namespace

std::vector<Readiness> readiness_of(std::span<const ListedGame> games, const config::Flags& flags,
                                    const runtime::Setup& setup) {
    const Options options{.flags = launcher::with_short_lock_wait(flags, setup), .progress = "none"};
    std::vector<Readiness> all(games.size());
    std::ranges::transform(games, all.begin(), [](const ListedGame& game) {
        return Readiness{game.is_enabled && game.facts && !game.facts->is_empty ? game.facts->check : std::nullopt};
    });
    compare_drivers(games, options, all);
    compare_files(all);
    check_some(games, options, all);
    return all;
}

} // namespace preheat::cli
