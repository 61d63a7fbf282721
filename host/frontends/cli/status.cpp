#include "host/frontends/cli/dxvk.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/summary.hpp"
#include "host/precompile/found_modules.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/play_history.hpp"
#include "host/tools/launcher/game_list.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/report/html.hpp"
#include "host/tools/report/sentences.hpp"

namespace preheat::cli {
namespace {

using translate::Event;
using translate::Figures;

constexpr size_t questions_shown = 5;
constexpr size_t other_games_shown = 5;

struct EventName {
    Event event;
    const char* count;
    const char* time; // Null if it takes none of its own.
    const char* words;
};

constexpr EventName event_names[] = {
    {Event::hit, "hits", "hit_ms", "hits"},
    {Event::live_translation, "translated_live", "translate_ms", "translated live"},
    {Event::mismatch, "mismatches", "mismatch_ms", "mismatches"},
    {Event::learned, "learned", "learn_ms", "learned"},
    {Event::verified, "verified", "verify_ms", "verified"},
    {Event::verify_difference, "verify_differences", nullptr, "verify differences"},
};

double ms_of(const translate::Figure& figure) {
    return static_cast<double>(figure.ns) / 1e6;
}

boost::json::object json_of_figures(const Figures& figures) {
    boost::json::object result;
    for (const EventName& name : event_names) {
        result[name.count] = figures.of(name.event).count;
        if (name.time != nullptr) {
            result[name.time] = ms_of(figures.of(name.event));
        }
    }
    boost::json::array questions;
    for (const auto& [latest, count] : figures.questions) {
        questions.push_back(
            {{"question", latest.question}, {"misses", count}, {"stored", latest.stored}, {"live", latest.live}});
    }
    result["missing_questions"] = std::move(questions);
    return result;
}

void print_last_play(const runtime::Setup& setup, const std::optional<frame::PlayFigures>& play) {
    print_row("Last play", play ? report::counts_text(play->pipelines) : "none yet");
    if (!play) {
        return;
    }
    for (const auto& [cause, count] : play->pipelines.not_recorded) {
        print_row("", report::not_recorded_text(cause, count));
    }
    if (!play->complete) {
        print_row("", report::incomplete_play_text);
    }
    if (const auto off = report::draw_policy_off(setup, *play)) {
        print_row("", *off);
    }
}

void print_translations(const char* title, const char* when, const Figures& figures) {
    std::string line;
    for (const EventName& name : event_names) {
        if (const translate::Figure& figure = figures.of(name.event); figure.count != 0) {
            line += format("{}{} {}", line.empty() ? "" : ", ", figure.count, name.words);
            line += name.time != nullptr ? format(" ({:.1f} ms)", ms_of(figure)) : "";
        }
    }
    if (!line.empty()) {
        print_row(title, format("{}: {}", when, line));
    }
}

void print_missing_questions(const Figures& figures) {
    const char* title = "Missed on";
    for (const auto& [latest, count] :
         std::span{figures.questions}.first(std::min(figures.questions.size(), questions_shown))) {
        print_row(std::exchange(title, ""), format("{}: {} times; last stored as {} and answered with {}",
                                                   latest.question, count, latest.stored, latest.live));
    }
}

void print_other_games(std::map<std::string, uint64_t> games, const runtime::Setup& setup) {
    games.erase(setup.config().game());
    if (games.size() > other_games_shown) {
        print_row("Also here", format("{}, which `preheat games` lists.", report::count_text(games.size(), "game")));
        return;
    }
    const char* title = "Also here";
    for (const auto& [name, size] : games) {
        print_row(std::exchange(title, ""), format("{}: {}", name, size_text(size)));
    }
}

bool has_nothing_to_show(const runtime::Setup& setup) {
    if (launcher::has_no_cache(setup)) {
        return true;
    }
    store::Store store{runtime::open_local_cache(setup), setup.log()};
    return launcher::is_empty_cache(store);
}

} // namespace

ExitStatus show_status(const Options& options, const runtime::Setup& setup) {
    // Scripts read the JSON as that of "default", whatever it holds.
    if (!options.json && !options.device && !setup.config().game_was_named() && has_nothing_to_show(setup)) {
        return show_games(options, setup);
    }
    // Before the cache is opened, which adds files for a while.
    std::map<std::string, uint64_t> games;
    for (const auto& [name, files] : runtime::cache_files_of_games(setup)) {
        games[name] = runtime::bytes_of_files(files);
    }
    const uint64_t bytes = runtime::cache_bytes(setup);

    runtime::Game game{setup, launcher::has_no_cache(setup) ? nullptr : runtime::open_cache(setup)};
    const precompile::Summary summary = run_precompiler(game, options, setup, true);
    const size_t records = game.store().keys(store::tables::records).size();
    const translate::StoredFigures figures = translate::stored_figures(game.store());
    const auto play = runtime::last_play_figures(game.store());
    const precompile::PredictionCounts predictions = precompile::count_predictions(game.store());
    const std::optional<std::string> found = precompile::found_folder(game.store());

    if (options.json) {
        boost::json::array sizes;
        for (const auto& [name, size] : games) {
            sizes.push_back({{"name", name}, {"bytes", size}});
        }
        const frame::PlayFigures play_or_zeros = play.value_or(frame::PlayFigures{});
        const auto& not_recorded = play_or_zeros.pipelines.not_recorded;
        boost::json::object last_play = json_of_figures(figures.last_play);
        report::add_to_json(last_play, setup, play_or_zeros);
        boost::json::object result = json_of(summary);
        result.insert({{"game", setup.config().game()},
                       {"cache", setup.cache_folder().string()},
                       {"recordings", setup.recordings_folder().string()},
                       {"bytes", bytes},
                       {"records", records},
                       {"predictions", predictions.built},
                       {"predictions_used", predictions.used},
                       {"found_folder", found ? boost::json::value(*found) : nullptr},
                       {"dxvk", json_of_dxvk(game.store())},
                       {"advised_settings", json_of_advised_settings(game, setup)},
                       {"last_play", last_play},
                       {"all_plays", json_of_figures(figures.all_plays)},
                       {"not_recorded", boost::json::object(not_recorded.begin(), not_recorded.end())},
                       {"games", sizes}});
        print(result);
        return done;
    }
    print_last_play(setup, play);
    print_row("Game", setup.config().game());
    print_prepared(summary, game, setup);
    print_state(summary);
    if (found) {
        print_row("Files", format("`preheat run` has looked for shaders in {}.", *found));
    }
    print_dxvk_state(game.store());
    if (predictions.built != 0) {
        print_row("Predicted", format("Compiled {} likely pipelines or pipeline libraries, of which play has used {}.",
                                      report::count_text(predictions.built), report::count_text(predictions.used)));
    }
    print_row("Cache", format("{}: {}{}", setup.cache_folder().string(), size_text(bytes),
                              records != 0 ? ", with " + report::count_text(records, "translation") : ""));
    if (summary.pipelines.all != 0 && setup.recordings_folder() != setup.cache_folder()) {
        print_row("Recordings", setup.recordings_folder().string());
    }
    print_translations("Lookups", "Last play", figures.last_play);
    print_translations("", "All plays", figures.all_plays);
    print_missing_questions(figures.all_plays);
    print_other_games(std::move(games), setup);
    return done;
}

} // namespace preheat::cli
