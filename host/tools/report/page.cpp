#include "host/tools/report/page.hpp"

#include "host/tools/report/plots.hpp"
#include "host/tools/report/reasons.hpp"
#include "host/tools/report/sentences.hpp"
#include "host/tools/report/style.hpp"

#include <algorithm>

namespace preheat::report {
namespace {

using frame::LastPlay;
using frame::LatePipeline;

constexpr size_t rows_unfolded = 10;

// Set apart, so that a name in a right-to-left script does not reorder the words around it.
Html name(std::string_view text) {
    return format("<bdi>{}</bdi>", escaped(text));
}

Html section(const char* title, const Html& content) {
    return content.empty() ? Html{} : format("<section><h2>{}</h2>\n{}</section>\n", title, content);
}

template <class Item> Html table(const char* head, const std::vector<Item>& items, Html (*row_of)(const Item&)) {
    Html first;
    Html rest;
    for (size_t index = 0; index != items.size(); ++index) {
        (index < rows_unfolded ? first : rest) += format("<tr>{}</tr>\n", row_of(items[index]));
    }
    if (!rest.empty()) {
        rest = format("<details><summary>{} more</summary><table><tr>{}</tr>\n{}</table></details>",
                      items.size() - rows_unfolded, head, rest);
    }
    return format("<table><tr>{}</tr>\n{}</table>{}", head, first, rest);
}

Html overview(const Facts& facts, const LastPlay& play) {
    const Waits waits{play};
    Html sentences;
    for (const std::string& sentence : sentences_on_pipelines(facts)) {
        sentences += format("<p>{}</p>", escaped(sentence));
    }
    const auto figure = [](const char* words, const std::string& value) {
        return format("<div><dt>{}</dt><dd>{}</dd></div>", words, value);
    };
    return format(R"(<p class="note">{} in {} on {}, ending with the scheduler {} and the draw policy {}</p>)"
                  R"(<p class="verdict">{}</p>{}<dl class="figures">{}{}{}{}</dl>)",
                  count_text(play.frames, "frame"), time_text(play.duration_ms * 1000), name(play.device),
                  format("<b>{}</b>", name(play.scheduler)), format("<b>{}</b>", name(play.draw_policy)), verdict(play),
                  sentences, figure("Worst frame's wait", time_text(waits.worst_us)),
                  figure("All waiting, with loading", time_text(play.waited_us)),
                  figure("Draws left out", count_text(play.left_out)),
                  figure("Pipelines compiled late", count_text(facts.figures.pipelines.compiled)));
}

Html frames(const LastPlay& play) {
    const Waits waits{play};
    if (play.slow_frames.empty()) {
        return {};
    }
    const std::string dropped =
        waits.frames_dropped ? format(" Only the worst {} were kept.", count_text(play.slow_frames.size(), "frame"))
                             : "";
    return format(R"(<p class="note">Where frames are close together, a bar is the worst of them.{}</p>{})", dropped,
                  plot_of_frames(play, waits));
}

Html pipeline_row(const LatePipeline& late) {
    const Reason& cause = reason_of(late.cause);
    const Reason* rule = reason_of(late.rule);
    return format(R"(<td>{0}<small>from frame {1}{2}</small></td>)"
                  R"(<td class="why"><i class="{3}"></i><a href="#{3}">{4}</a>{5}</td>)"
                  R"(<td class="number">{6}</td><td class="number">{7}</td><td class="number">{8}</td>)",
                  name(late.name), count_text(late.first_frame), late.area.empty() ? "" : ", in " + name(late.area),
                  cause.key, cause.words,
                  rule != nullptr ? format(R"(<small><a href="#{}">{}</a></small>)", rule->key, rule->words) : "",
                  time_text(late.waited_us), count_text(late.left_out, "draw"),
                  late.late_us != 0 ? time_text(late.late_us) : "never");
}

Html worst_pipelines(const LastPlay& play) {
    constexpr const char* head =
        R"(<th>Pipeline</th><th class="why">Why it was late</th><th class="number">Waited</th>)"
        R"(<th class="number">Left out</th><th class="number">Ready after</th>)";
    return play.worst.empty() ? Html{} : table(head, play.worst, pipeline_row);
}

Html condition_row(const frame::MissedCondition& missed) {
    return format(R"(<td>Because {}<small>such as {}</small></td><td>{}</td><td class="number">{}</td>)",
                  escaped(missed.reason), name(missed.example), escaped(missed.remedy), count_text(missed.pipelines));
}

Html missed_conditions(const Facts& facts) {
    constexpr const char* head =
        R"(<th>Why</th><th>What the integrator can change</th><th class="number">Pipelines</th>)";
    return facts.missed_conditions.empty() ? Html{} : table(head, facts.missed_conditions, condition_row);
}

// For each reason in the table, once, in the table's order.
Html advice(const Facts& facts) {
    const Html flag = escaped(game_flag(facts.game));
    const auto step = [&](const char* who, const char* what) {
        return what != nullptr ? format("<p><b>{}:</b> {}</p>", who, format_with(what, fmt::make_format_args(flag)))
                               : Html{};
    };
    std::vector<const Reason*> told;
    Html all;
    if (facts.figures.pipelines.all_not_recorded() != 0) {
        all = format("<div><h3>Not recorded</h3>{}</div>", step("Player", not_recorded_remedy));
    }
    for (const LatePipeline& late : facts.play.value().worst) {
        for (const Reason* reason : {&reason_of(late.cause), reason_of(late.rule)}) {
            if (reason != nullptr && std::ranges::count(told, reason) == 0) {
                told.push_back(reason);
                all += format(R"(<div><h3 id="{}">{}</h3><p class="note">{}</p>{}{}</div>)", reason->key, reason->words,
                              reason->meaning, step("Player", reason->for_player),
                              step("Integrator", reason->for_integrator));
            }
        }
    }
    return all.empty() ? all : format(R"(<div class="columns">{}</div>)", all);
}

Html hit_rate(const char* title, uint64_t hits, uint64_t misses, const std::vector<Share>& shares) {
    return hits + misses == 0
               ? Html{}
               : format("<div><h3>{}: {}</h3>{}</div>", title, share_text(hits, hits + misses), plot_of_shares(shares));
}

Html pipeline_hit_rate(const LastPlay& play, const frame::PipelineCounts& counts) {
    const uint64_t loaded = play.late_by_cause[static_cast<size_t>(frame::Cause::loaded)];
    std::vector<Share> shares{{"ready", "Ready", counts.ready - std::min(counts.ready, loaded)}};
    for (size_t cause = 0; cause != play.late_by_cause.size(); ++cause) {
        const Reason& reason = reason_of(static_cast<frame::Cause>(cause));
        shares.push_back({reason.key, reason.words, play.late_by_cause[cause]});
    }
    // Their calls returned early and no draw had to wait, or the layer only counts their kind.
    const uint64_t misses = counts.created - counts.ready;
    shares.push_back({"compiled", "Other, not compiled ahead", misses - std::min(misses, frame::late_pipelines(play))});
    return hit_rate("Pipelines compiled in time", counts.ready, misses, shares);
}

Html translation_hit_rate(const char* title, const translate::Figures& figures) {
    const uint64_t hits = figures.of(translate::Event::hit).count;
    const uint64_t misses = figures.of(translate::Event::live_translation).count;
    return hit_rate(title, hits, misses,
                    {{"ready", "From the cache", hits}, {"translated", "Translated live", misses}});
}

Html hit_rates(const Facts& facts) {
    const uint64_t unused = facts.predictions - facts.predictions_used;
    const Html pipelines = (facts.play ? pipeline_hit_rate(*facts.play, facts.figures.pipelines) : Html{}) +
                           hit_rate("Predictions that play has used", facts.predictions_used, unused,
                                    {{"ready", "Used", facts.predictions_used}, {"loaded", "Not used yet", unused}});
    const Html translations = translation_hit_rate("Translations, last play", facts.translations.last_play) +
                              translation_hit_rate("Translations, all plays", facts.translations.all_plays);
    return translations.empty() ? pipelines : format(R"({}<div class="columns">{}</div>)", pipelines, translations);
}

Html question_row(const translate::MissingQuestion& missing) {
    return format(R"(<td>{}</td><td>{}</td><td>{}</td><td class="number">{}</td>)", name(missing.latest.question),
                  name(missing.latest.stored), name(missing.latest.live), count_text(missing.count));
}

Html missing_questions(const translate::Figures& figures) {
    constexpr const char* head =
        R"(<th>Question</th><th>Stored answer</th><th>The game's answer</th><th class="number">Misses</th>)";
    if (figures.questions.empty()) {
        return {};
    }
    return R"(<p class="note">Over all plays. A translation is only used if the game still answers each of its )"
           "questions alike. <code>translate.answers</code> sets the answers for precompiling.</p>" +
           table(head, figures.questions, question_row);
}

} // namespace

std::string verdict(const LastPlay& play) {
    const Waits waits{play};
    const auto frames_text = [](uint64_t count, const char* none) {
        return count == 0 ? none : count_text(count, "frame");
    };
    return format("{} waited for shaders for longer than a frame takes, and {} lacked a draw{}.",
                  frames_text(waits.stutters, "No frame"), frames_text(waits.incomplete_frames, "none"),
                  waits.frames_dropped ? format(", among the worst {}", count_text(play.slow_frames.size())) : "");
}

std::vector<std::string> sentences_on_pipelines(const Facts& facts) {
    if (!facts.play) {
        return {};
    }
    std::vector<std::string> sentences{counts_text(facts.figures.pipelines) + '.'};
    for (const auto& [cause, count] : facts.figures.pipelines.not_recorded) {
        sentences.push_back(not_recorded_text(cause, count) + '.');
    }
    if (!facts.figures.complete) {
        sentences.emplace_back(incomplete_play_text);
    }
    if (facts.draw_policy_off) {
        sentences.push_back(*facts.draw_policy_off);
    }
    return sentences;
}

std::string sentences_on(const frame::MissedCondition& missed) {
    const std::string others =
        missed.pipelines > 1 ? format(", like {},", count_text(missed.pipelines - 1, "other pipeline")) : "";
    return format("{}{} had to be compiled, because {}. {}", missed.example, others, missed.reason, missed.remedy);
}

Html page(const Facts& facts) {
    Html body = facts.play ? overview(facts, *facts.play) + section("How long frames waited", frames(*facts.play))
                           : R"(<p class="verdict">No play of this game is recorded yet.</p>)"
                             "<p>Play it, then run <code>preheat report</code> again. If you have, name the game with "
                             "<code>--game</code>: <code>preheat games</code> lists those that have a cache.</p>";
    body += section("Hit rates", hit_rates(facts));
    if (facts.play) {
        body += section("The worst pipelines", worst_pipelines(*facts.play));
        body += section("Why pipelines had to be compiled", missed_conditions(facts));
        body += section("What can be done", advice(facts));
    }
    body += section("Questions that missed", missing_questions(facts.translations.all_plays));
    return format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}: Preheat report</title>
<style>{}</style>
</head>
<body>
<p class="note">Preheat report on the last play of</p>
<h1>{}</h1>
{}</body>
</html>
)",
                  escaped(facts.game), style_sheet, name(facts.game), body);
}

} // namespace preheat::report
