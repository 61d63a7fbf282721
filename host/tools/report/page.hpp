#pragma once
#include "host/runtime/frame/last_play.hpp"
#include "host/runtime/frame/missed_conditions.hpp"
#include "host/runtime/frame/play_figures.hpp"
#include "host/shaders/translate/figures.hpp"
#include "host/tools/report/html.hpp"

namespace preheat::report {

struct Facts {
    std::string game;
    std::optional<frame::LastPlay> play;
    frame::PlayFigures figures;
    std::optional<std::string> draw_policy_off; // A sentence.
    translate::StoredFigures translations;
    uint64_t predictions = 0;
    uint64_t predictions_used = 0;
    std::vector<frame::MissedCondition> missed_conditions;
};

// One sentence in plain text on how the play went.
std::string verdict(const frame::LastPlay& play);

// In plain text: their counts, and what kept Preheat from helping. None if there was no play.
std::vector<std::string> sentences_on_pipelines(const Facts& facts);

// In plain text: why those pipelines had to be compiled, and what to change.
std::string sentences_on(const frame::MissedCondition& missed);

// A whole page, which has no script and loads nothing.
Html page(const Facts& facts);

} // namespace preheat::report
