#include "host/core/base/error.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/catalog_fetch.hpp"
#include "host/frontends/cli/dxvk.hpp"
#include "host/frontends/cli/named_game.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/summary.hpp"
#include "host/tools/report/sentences.hpp"
#include "host/vulkan/pipelines/layouts.hpp"

#include <algorithm>

namespace preheat::cli {
namespace {

using precompile::Summary;
using precompile::Verdict;

constexpr size_t unsupported_shown = 5;

std::string remark_text(const precompile::Outcome& outcome) {
    return format("{}: {}: {}", outcome.path, verdict_name(outcome.verdict),
                  outcome.reason.substr(0, outcome.reason.find('\n')));
}

// A list from another GPU may have thousands, so the commonest reasons get a line each.
void report_unsupported(const std::vector<const precompile::Outcome*>& outcomes, const Log& log) {
    if (outcomes.size() <= unsupported_shown) {
        std::ranges::for_each(outcomes, [](const auto* outcome) { print_stderr(remark_text(*outcome)); });
        return;
    }
    struct Reason {
        const precompile::Outcome* example = nullptr;
        size_t count = 0;
    };
    std::vector<Reason> reasons;
    std::map<std::string_view, size_t> index_of;
    for (const precompile::Outcome* outcome : outcomes) {
        log.info("{}", remark_text(*outcome));
        const auto [entry, is_new] = index_of.try_emplace(outcome->reason, reasons.size());
        ++(is_new ? reasons.emplace_back(Reason{outcome}) : reasons[entry->second]).count;
    }
    std::ranges::stable_sort(reasons, std::greater{}, &Reason::count);
    size_t others = outcomes.size();
    for (const auto& [example, count] : std::span{reasons}.first(std::min(reasons.size(), unsupported_shown))) {
        print_stderr(remark_text(*example) +
                     (count > 1 ? format(" (and {} more)", report::count_text(count - 1)) : ""));
        others -= count;
    }
    if (others != 0) {
        print_stderr(format("Unsupported for other reasons: {}. --json lists all.", report::count_text(others)));
    }
}

void report_items(const Summary& summary, const Log& log) {
    for (const std::string& problem : summary.problems) {
        print_stderr(problem);
    }
    bool has_named_collision = false;
    std::vector<const precompile::Outcome*> unsupported;
    for (const precompile::Outcome& outcome : summary.remarks) {
        // Unlike the other stages that wait for a pipeline, these are unlikely to get one. One setting mends them all.
        if (outcome.reason.ends_with(vulkan::colliding_bindings_advice) && !std::exchange(has_named_collision, true)) {
            print_stderr(format("{}: {}", outcome.path, outcome.reason));
        } else if (outcome.verdict == Verdict::needs_pipeline) {
            log.info("{}: {}", outcome.path, outcome.reason);
        } else if (outcome.verdict == Verdict::unsupported) {
            unsupported.push_back(&outcome);
        } else {
            print_stderr(remark_text(outcome));
        }
    }
    report_unsupported(unsupported, log);
}

// Without a network, or after any other problem with a catalog, precompiling goes on with what the caches have.
boost::json::array fetch_first(const Options& options, const std::set<std::string>& games) {
    const std::vector<CatalogOutcome> outcomes = fetch_from_catalogs(options.flags, games, options.progress);
    for (const CatalogOutcome& outcome : outcomes) {
        for (const std::string& problem : outcome.result.problems) {
            print_stderr(problem);
        }
        for (const catalog::FetchedGame& game : outcome.result.games) {
            if (!options.json && (game.lists != 0 || !game.remark.empty())) {
                print_stderr(fetched_text(outcome.name, game));
            }
        }
    }
    return json_of(outcomes);
}

// `result` gets what --json gives.
ExitStatus precompile_one(const Options& options, const runtime::Setup& setup, boost::json::object& result) {
    if (!setup.enabled()) {
        refuse("Preheat is switched off for the game \"{}\", by preheat.enabled.", setup.config().game());
    }
    const auto catalogs =
        options.all_games ? std::nullopt : std::optional{fetch_first(options, {setup.config().game()})};
    runtime::Game game{setup, runtime::open_cache(setup)};
    if (!options.dxvk.empty()) {
        note_named_dxvk(game, options, setup);
    }
    Summary summary = run_precompiler(game, options, setup, false);
    // The player has said where the game is now. A path that does not exist has been refused by this point.
    if (!options.paths.empty()) {
        for (const std::filesystem::path& root : runtime::forget_missing_roots(game.store())) {
            print_stderr(format("{} is not there any more, so later runs will not look for it.", root.string()));
        }
    }
    const std::optional<std::string> dxvk_problem = precompile_with_dxvk(game, options, setup, summary);
    if (dxvk_problem) {
        summary.problems.push_back(*dxvk_problem);
    }
    if (auto check = launcher::last_check(game.store()); check && add_dxvk_state(*check, game, options, setup)) {
        launcher::store_last_check(game.store(), *check);
    }
    // Ctrl-C may have ended the fetch, and left nothing to stop.
    summary.stopped = summary.stopped || platform::interrupted();

    report_items(summary, setup.log());
    if (summary.programs.all_failures() + summary.pipelines.all_failures() != 0) {
        print_stderr(
            "What failed is not tried again until it, its translator or the driver changes, or with --retry-failed.");
    }
    if (summary.stopped) {
        print_stderr("Stopped. What is done is kept, and the next run goes on from there.");
    } else if (options.paths.empty() && summary.programs.all + summary.pipelines.all == 0) {
        print_stderr(format("Nothing is known of the game \"{}\". Name its files: preheat precompile PATH {}",
                            setup.config().game(), report::game_flag(setup.config().game())));
    } else if (summary.programs.all + summary.pipelines.all == 0) {
        print_stderr("There is no shader to precompile in these files. `preheat scan PATH` says what it passes over.");
    }
    if (options.json) {
        result = json_of(summary);
        result.insert({{"game", setup.config().game()},
                       {"translated", summary.translated},
                       {"reused", summary.reused},
                       {"built", summary.built},
                       {"predicted", summary.predicted},
                       {"dxvk", json_of_dxvk(game.store())},
                       {"advised_settings", json_of_advised_settings(game, setup)},
                       {"stopped", summary.stopped}});
        if (catalogs) {
            result["catalogs"] = *catalogs;
        }
    } else {
        print_state(summary);
        print_dxvk_state(game.store());
        print_row("This run", this_run_text(summary));
        print_prepared(summary, game, setup);
    }
    const bool flawed =
        summary.programs.all_failures() + summary.pipelines.all_failures() + summary.problems.size() != 0;
    return summary.stopped || (options.strict && flawed) || (dxvk_problem && !options.dxvk.empty()) ? work_failed
                                                                                                    : done;
}

// Returns why the game needs precompiling, or nothing if it does not.
std::string why_stale(const Options& options, const runtime::Setup& setup) {
    runtime::Game game{setup, runtime::open_cache(setup)};
    const Summary summary = run_precompiler(game, options, setup, true);
    if (!summary.device) {
        fail("there is no Vulkan device");
    }
    if (summary.programs.left + summary.pipelines.left == 0) {
        return why_dxvk_has_work(game, options, setup);
    }
    const store::SavedLruOrder usage = game.usage().save();
    for (const auto& [maker, key] : summary.unfinished_devices) {
        const auto last_driver = usage.versions.find(maker);
        if (last_driver == usage.versions.end()) {
            return "nothing has been built for this GPU";
        }
        if (last_driver->second != key) {
            return "the driver has changed";
        }
    }
    return summary.programs.left != 0 ? "its files have changed, or were not finished"
                                      : "play has recorded pipelines that are not built";
}

// One game's failure does not stop the others.
ExitStatus precompile_all_games(const Options& options, const runtime::Setup& setup, boost::json::object& result) {
    ExitStatus worst = done;
    boost::json::array games;
    const std::vector<std::string> names = launcher::known_games(setup);
    result["catalogs"] = fetch_first(options, {names.begin(), names.end()});
    for (const std::string& name : names) {
        boost::json::object entry{{"game", name}};
        try {
            NamedGame named{options, name};
            named.start_log();
            named.setup.require_no_problems();
            const std::string why = named.setup.enabled() ? why_stale(named.options, named.setup) : "";
            if (!options.json) {
                print(format("{}: {}", name,
                             !why.empty()            ? why
                             : named.setup.enabled() ? "nothing to do"
                                                     : "switched off"));
            }
            if (!why.empty() && !platform::interrupted()) {
                worst = std::max(worst, precompile_one(named.options, named.setup, entry));
            }
            entry["why"] = why.empty() ? boost::json::value{} : boost::json::value(why);
        } catch (const std::exception& error) {
            print_stderr(format("{}: {}", name, error.what()));
            entry["error"] = error.what();
            worst = work_failed;
        }
        games.push_back(std::move(entry));
        if (platform::interrupted()) {
            worst = work_failed;
            break;
        }
    }
    result["games"] = std::move(games);
    return worst;
}

ExitStatus precompile_chosen_game(const Options& options, const runtime::Setup& setup, boost::json::object& result) {
    const auto name = options.paths.empty() || setup.config().game_was_named()
                          ? std::nullopt
                          : launcher::game_with_files(options.paths.front(), options.flags, setup);
    // The name is printed before the work, which may take minutes. With --json the result has the name.
    if (!options.json) {
        print_row("Game", name.value_or(setup.config().game()));
        finish_output();
    }
    if (!name) {
        if (!options.json && !options.paths.empty() && !setup.config().game_was_named()) {
            print_stderr(format("It is not known whose files these are, so they go to the game \"{}\". If the game has "
                                "another name in `preheat games`, give that with --game.",
                                setup.config().game()));
        }
        return precompile_one(options, setup, result);
    }
    print_stderr(format("These are the files of the game \"{}\".", *name));
    NamedGame named{options, *name};
    named.start_log();
    named.setup.require_no_problems();
    return precompile_one(named.options, named.setup, result);
}

} // namespace

ExitStatus precompile(const Options& options, const runtime::Setup& setup) {
    platform::catch_interrupts();
    boost::json::object result;
    const ExitStatus status =
        (options.all_games ? precompile_all_games : precompile_chosen_game)(options, setup, result);
    if (options.json) {
        print(result);
    }
    return status;
}

} // namespace preheat::cli
