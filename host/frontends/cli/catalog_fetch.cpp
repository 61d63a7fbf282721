#include "host/frontends/cli/catalog_fetch.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/download_progress.hpp"
#include "host/frontends/cli/output.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

using report::count_text;
using Phase = catalog::FetchProgress::Phase;

CatalogOutcome fetch_from(const std::string& name, const config::Flags& flags, const std::set<std::string>& games,
                          const std::string& progress_style) {
    const DownloadProgress display{format("the catalog \"{}\"", name)};
    uint64_t shown_bytes = 0;
    const config::Setting& limit_setting = config::host_settings().time_limit_s;
    const std::chrono::seconds limit{config::Config{flags}.number(limit_setting)};
    const download::Clock::time_point deadline = download::Clock::now() + limit;
    bool has_waited = false;
    bool is_out_of_time = false;
    const auto show = [&](const catalog::FetchProgress& now) {
        if (now.phase == Phase::waiting_for_another_fetch && !std::exchange(has_waited, true) &&
            progress_style != "json") {
            print_stderr(format("Waiting for another process that fetches from the catalog \"{}\".", name));
        }
        if (progress_style == "json" && now.done_bytes != 0 && now.done_bytes != shown_bytes) {
            shown_bytes = now.done_bytes;
            print_stderr(boost::json::object{
                {"phase", "fetch"}, {"done", now.done_bytes}, {"total", now.total_bytes}, {"seconds_left", nullptr}});
        } else if ((progress_style.empty() || progress_style == "bar") && now.phase != Phase::importing) {
            display(now.done_bytes, now.total_bytes);
        }
        is_out_of_time = download::Clock::now() >= deadline;
        return !is_out_of_time && !platform::interrupted();
    };
    CatalogOutcome outcome{name};
    try {
        catalog::CatalogClient client{catalog::read_added_catalog(name), show};
        outcome.version = client.index().version;
        outcome.games_offered = client.index().games.size();
        outcome.result = client.fetch(flags, games);
        outcome.bytes = client.received_bytes();
    } catch (const std::exception& error) {
        outcome.result.problems.emplace_back(error.what());
    }
    if (is_out_of_time && !outcome.result.problems.empty()) {
        outcome.result.problems.back() += format(", and {} of {} s has passed. The next fetch goes on from there.",
                                                 limit_setting.name, limit.count());
    }
    for (std::string& problem : outcome.result.problems) {
        problem = catalog_problem_text(name, problem);
    }
    return outcome;
}

} // namespace

std::vector<CatalogOutcome> fetch_from_catalogs(const config::Flags& flags, const std::set<std::string>& games,
                                                const std::string& progress_style) {
    std::vector<CatalogOutcome> outcomes;
    for (const std::string& name : catalog::added_catalog_names()) {
        if (!platform::interrupted()) {
            outcomes.push_back(fetch_from(name, flags, games, progress_style));
        }
    }
    return outcomes;
}

boost::json::array json_of(std::span<const CatalogOutcome> outcomes) {
    boost::json::array list;
    for (const CatalogOutcome& outcome : outcomes) {
        boost::json::array games;
        for (const catalog::FetchedGame& game : outcome.result.games) {
            games.emplace_back(
                boost::json::object{{"game", game.game},
                                    {"lists", game.lists},
                                    {"pipelines", game.pipelines},
                                    {"programs", game.programs},
                                    {"added", game.added},
                                    {"remark", game.remark.empty() ? nullptr : boost::json::value(game.remark)}});
        }
        const std::vector<std::string>& problems = outcome.result.problems;
        list.emplace_back(
            boost::json::object{{"name", outcome.name},
                                {"version", outcome.version ? boost::json::value(*outcome.version) : nullptr},
                                {"bytes", outcome.bytes},
                                {"games", std::move(games)},
                                {"problems", boost::json::array(problems.begin(), problems.end())}});
    }
    return list;
}

std::string catalog_problem_text(const std::string& catalog, std::string_view problem) {
    return format("The catalog \"{}\": {}", catalog, problem);
}

std::string fetched_text(const std::string& catalog, const catalog::FetchedGame& game) {
    if (!game.remark.empty()) {
        return format("Nothing is fetched from the catalog \"{}\" for the game \"{}\": {}.", catalog, game.game,
                      game.remark);
    }
    if (game.lists == 0) {
        return format("The catalog \"{}\" has nothing new for the game \"{}\".", catalog, game.game);
    }
    return format("Fetched {}{} from the catalog \"{}\" for the game \"{}\": {} new.",
                  count_text(game.pipelines, "pipeline"),
                  game.programs == 0 ? "" : " and " + count_text(game.programs, "program"), catalog, game.game,
                  count_text(game.added));
}

} // namespace preheat::cli
