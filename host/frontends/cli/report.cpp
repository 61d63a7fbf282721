#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/runtime/play_history.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/report/page.hpp"
#include "host/tools/report/reasons.hpp"
#include "host/tools/report/sentences.hpp"
#include "host/tools/report/waits.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

report::Facts facts_of(const runtime::Setup& setup) {
    if (launcher::has_no_cache(setup)) {
        return {setup.config().game()};
    }
    store::Store store{runtime::open_local_cache(setup), setup.log()};
    const auto [built, used] = precompile::count_predictions(store);
    const frame::PlayFigures figures = runtime::last_play_figures(store).value_or(frame::PlayFigures{});
    return {.game = setup.config().game(),
            .play = runtime::last_play_waits(store),
            .figures = figures,
            .draw_policy_off = report::draw_policy_off(setup, figures),
            .translations = translate::stored_figures(store),
            .predictions = built,
            .predictions_used = used,
            // They are those of the last play of a game that embeds Preheat.
            .missed_conditions = figures.executable.empty() ? frame::stored_missed_conditions(store)
                                                            : std::vector<frame::MissedCondition>{}};
}

double ms_of(uint64_t us) {
    return static_cast<double>(us) / 1000;
}

void add_play(boost::json::object& result, const frame::LastPlay& play) {
    boost::json::array worst;
    for (const frame::LatePipeline& late : play.worst) {
        const report::Reason* rule = report::reason_of(late.rule);
        worst.push_back({{"name", late.name},
                         {"area", late.area},
                         {"cause", report::reason_of(late.cause).key},
                         {"rule", rule != nullptr ? rule->key : "none"},
                         {"wait_ms", ms_of(late.waited_us)},
                         {"draws_skipped", late.left_out}});
    }
    const report::Waits waits{play};
    result.insert({{"scheduler", play.scheduler},
                   {"draw_policy", play.draw_policy},
                   {"frames", play.frames},
                   {"incomplete_frames", waits.incomplete_frames},
                   {"stutters", waits.stutters},
                   {"wait_ms", ms_of(play.waited_us)},
                   {"worst_frame_wait_ms", ms_of(waits.worst_us)},
                   {"draws_skipped", play.left_out},
                   {"pipelines_used", play.pipelines_used},
                   {"pipelines_late", frame::late_pipelines(play)},
                   {"worst", worst}});
}

boost::json::array json_of(const std::vector<frame::MissedCondition>& conditions) {
    boost::json::array all;
    for (const frame::MissedCondition& missed : conditions) {
        all.push_back({{"condition", missed.key},
                       {"pipelines", missed.pipelines},
                       {"example", missed.example},
                       {"reason", missed.reason},
                       {"remedy", missed.remedy}});
    }
    return all;
}

} // namespace

ExitStatus write_report(const Options& options, const runtime::Setup& setup) {
    // The page is renamed into place, which would replace a device or a pipe.
    if (std::error_code ignored; !options.output.has_filename() ||
                                 (exists(options.output, ignored) && !is_regular_file(options.output, ignored))) {
        refuse("--output: \"{}\" is not a file. Name one, such as report.html.", options.output.string());
    }
    const report::Facts facts = facts_of(setup);
    platform::write_file_atomically(options.output, report::page(facts));

    if (options.json) {
        const translate::Figures& translations = facts.translations.last_play;
        boost::json::object result{{"output", absolute(options.output).string()},
                                   {"game", facts.game},
                                   {"played", facts.play.has_value()},
                                   {"predictions", facts.predictions},
                                   {"predictions_used", facts.predictions_used},
                                   {"hits", translations.of(translate::Event::hit).count},
                                   {"translated_live", translations.of(translate::Event::live_translation).count}};
        if (facts.play) {
            add_play(result, *facts.play);
            result["missed_conditions"] = json_of(facts.missed_conditions);
            report::add_to_json(result, setup, facts.figures);
        }
        print(result);
        return done;
    }
    print(facts.play ? report::verdict(*facts.play)
                     : format("No play of the game \"{}\" is recorded yet. Play it, or name another with --game.",
                              facts.game));
    for (const std::string& sentence : report::sentences_on_pipelines(facts)) {
        print(sentence);
    }
    for (const frame::MissedCondition& missed : facts.missed_conditions) {
        print(report::sentences_on(missed));
    }
    if (facts.predictions != 0) {
        print(format("Play has used {} of {} predictions.", facts.predictions_used, facts.predictions));
    }
    print(format("Wrote {}.", options.output.string()));
    return done;
}

} // namespace preheat::cli
