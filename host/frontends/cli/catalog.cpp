// The `catalog` commands.
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/catalog_fetch.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/tools/catalog/publish.hpp"
#include "host/tools/download/url.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/launcher/games.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

using report::count_text;

void show_lists_read(size_t lists_read, size_t lists) {
    if (const unsigned columns = platform::terminal_columns(); columns != 0) {
        show_status_line(lists_read == lists ? "" : format("Merging {}/{}", lists_read, lists).substr(0, columns - 1));
    }
}

boost::json::object json_of(const catalog::PublishResult& result) {
    boost::json::array entries;
    for (const catalog::PublishedEntry& entry : result.entries) {
        entries.emplace_back(boost::json::object{{"engine", entry.engine.name},
                                                 {"engine_major", entry.engine.major},
                                                 {"pipelines", entry.pipelines},
                                                 {"programs", entry.programs},
                                                 {"added", entry.added},
                                                 {"aged_out", entry.aged_out},
                                                 {"with_code", entry.has_code},
                                                 {"bytes", entry.bytes},
                                                 {"update_bytes", entry.update_bytes}});
    }
    return {{"version", result.version},
            {"expires", result.expires},
            {"lists", result.lists_merged},
            {"lists_known", result.lists_known},
            {"entries", std::move(entries)}};
}

void print_published(const catalog::PublishResult& result, const std::string& game) {
    for (const catalog::PublishedEntry& entry : result.entries) {
        print(format("\"{}\" on {}: {} and {}{}, in {}. {} new, {} aged out.", game, entry.engine.text(),
                     count_text(entry.pipelines, "pipeline"), count_text(entry.programs, "program"),
                     entry.has_code ? " with shader code" : "", count_text(entry.bytes, "byte"),
                     count_text(entry.added), count_text(entry.aged_out)));
    }
    if (result.lists_known != 0) {
        print(format("Left out {} that the catalog has already.", count_text(result.lists_known, "list")));
    }
    print(format("Published version {}. Renew it before it expires on {}.", result.version,
                 catalog::date_text(result.expires)));
}

boost::json::object json_of(const catalog::AddedCatalog& added) {
    return {{"name", added.name},
            {"url", download::shown_url(added.url)},
            {"key", added.key.text()},
            {"key_id", signature::id_text(added.key.id)}};
}

boost::json::object list_one_catalog(const std::string& name, bool as_json) {
    const catalog::AddedCatalog added = catalog::read_added_catalog(name);
    const std::optional<catalog::SignedIndex> last = added.last_index();
    boost::json::object result = json_of(added);
    result["version"] = last ? boost::json::value(last->index.version) : nullptr;
    result["expires"] = last ? boost::json::value(last->index.expires) : nullptr;
    boost::json::array& games = result["games"].emplace_array();
    std::string state = "not fetched yet";
    if (last) {
        for (const auto& game : last->index.games) {
            games.emplace_back(game.first);
        }
        state = format("version {} has {}, and {} on {}", last->index.version, count_text(games.size(), "game"),
                       last->index.expires <= catalog::current_time() ? "has expired" : "expires",
                       catalog::date_text(last->index.expires));
    }
    if (!as_json) {
        print(format("{}: {}, key {}: {}.", name, download::shown_url(added.url), signature::id_text(added.key.id),
                     state));
        for (const boost::json::value& game : games) {
            print(format("  {}", game.get_string().c_str()));
        }
    }
    return result;
}

// Prints a result that may include failures, which "error" then names.
ExitStatus finish_with(boost::json::object result, const std::vector<std::string>& problems, bool as_json) {
    report_failure(problems, false);
    if (!problems.empty()) {
        result["error"] = boost::algorithm::join(problems, "\n");
    }
    if (as_json) {
        print(result);
    }
    return problems.empty() ? done : work_failed;
}

} // namespace

ExitStatus generate_catalog_key(const Options& options, const runtime::Setup& /*setup*/) {
    const std::string file = options.output.string();
    const signature::PublicKey key = signature::generate_key_files(options.output);
    if (options.json) {
        print(boost::json::object{{"secret_key_file", file},
                                  {"public_key_file", file + ".pub"},
                                  {"key", key.text()},
                                  {"key_id", signature::id_text(key.id)}});
    } else {
        print(format("Wrote the secret key to {}. Keep it private, and keep a copy.", file));
        print(format("Wrote the public key to {}.pub. Give players that file, or this text: {}", file, key.text()));
    }
    return done;
}

ExitStatus publish_catalog(const Options& options, const runtime::Setup& setup) {
    if (!options.paths.empty() && !setup.config().game_was_named()) {
        refuse("name the game that these lists are from, with --game NAME");
    }
    const std::string key_file = options.key.value_or("");
    if (files::lies_in(key_file, options.output)) {
        refuse("{}: the secret key is in the catalog's folder, from which a server would give it to everyone. Move it "
               "out of {}.",
               key_file, options.output.string());
    }
    const auto say_waiting = [] { print_stderr("Waiting for another process that publishes to this folder."); };
    const std::string& game = setup.config().game();
    const catalog::PublishResult result = catalog::publish(
        {options.output, options.paths, game, options.with_code, options.valid_days, say_waiting, show_lists_read},
        signature::read_secret_key(key_file));
    if (options.json) {
        boost::json::object object = json_of(result);
        object["game"] = options.paths.empty() ? nullptr : boost::json::value(game);
        print(object);
    } else {
        print_published(result, game);
    }
    return done;
}

ExitStatus add_catalog(const Options& options, const runtime::Setup& /*setup*/) {
    const catalog::AddedCatalog added = catalog::add_catalog(
        {options.catalog_name, options.catalog_url, signature::read_public_key(options.key.value_or(""))});
    if (options.json) {
        print(json_of(added));
    } else {
        print(format("Added the catalog \"{}\". From now on `preheat run` and `preheat precompile` connect to {}.",
                     added.name, download::shown_url(added.url)));
    }
    return done;
}

ExitStatus list_catalogs(const Options& options, const runtime::Setup& /*setup*/) {
    const std::vector<std::string> names = catalog::added_catalog_names();
    boost::json::array catalogs;
    std::vector<std::string> problems;
    for (const std::string& name : names) {
        try {
            catalogs.emplace_back(list_one_catalog(name, options.json));
        } catch (const Error& error) {
            problems.push_back(catalog_problem_text(name, error.what()));
        }
    }
    if (names.empty() && !options.json) {
        print("No catalog has been added.");
    }
    return finish_with({{"catalogs", std::move(catalogs)}}, problems, options.json);
}

ExitStatus remove_catalog(const Options& options, const runtime::Setup& /*setup*/) {
    catalog::remove_catalog(options.catalog_name);
    if (options.json) {
        print(boost::json::object{{"name", options.catalog_name}});
    } else {
        print(format("Removed the catalog \"{}\". The games keep what they have fetched.", options.catalog_name));
    }
    return done;
}

ExitStatus fetch_catalogs(const Options& options, const runtime::Setup& setup) {
    std::set<std::string> games{setup.config().game()};
    if (!setup.config().game_was_named()) {
        std::ranges::move(launcher::known_games(setup), std::inserter(games, games.end()));
    }
    const std::vector<CatalogOutcome> outcomes = fetch_from_catalogs(options.flags, games, options.progress);
    if (outcomes.empty()) {
        refuse("no catalog has been added. Add one with: preheat catalog add NAME URL --key KEY.pub");
    }
    uint64_t bytes = 0;
    uint64_t added = 0;
    std::vector<std::string> lines;
    std::vector<std::string> problems;
    for (const CatalogOutcome& outcome : outcomes) {
        bytes += outcome.bytes;
        std::ranges::copy(outcome.result.problems, std::back_inserter(problems));
        for (const catalog::FetchedGame& game : outcome.result.games) {
            added += game.added;
            lines.push_back(fetched_text(outcome.name, game));
        }
        if (outcome.result.games.empty() && outcome.result.problems.empty()) {
            lines.push_back(
                format("The catalog \"{}\" has {}, but {}.", outcome.name, count_text(outcome.games_offered, "game"),
                       setup.config().game_was_named() ? format("not \"{}\"", setup.config().game())
                                                       : "none that has been played here. Name one with --game"));
        }
    }
    for (const std::string& line : options.json ? std::vector<std::string>{} : lines) {
        print(line);
    }
    return finish_with({{"bytes", bytes}, {"added", added}, {"catalogs", cli::json_of(outcomes)}}, problems,
                       options.json);
}

} // namespace preheat::cli
