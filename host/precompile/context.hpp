#pragma once
#include "host/precompile/added_sources.hpp"
#include "host/precompile/executors/executor.hpp"
#include "host/precompile/usage/history.hpp"
#include "host/precompile/usage/payoff.hpp"
#include "host/precompile/usage/selection.hpp"
#include "host/shaders/translate/default_answers.hpp"
#include "host/shaders/translate/translations.hpp"

namespace preheat::precompile {

// The settings that say how much of a game's programs is precompiled.
struct Coverage {
    unsigned max_open_questions = 0;
    bool builds_graphics_variants = true;
    bool builds_compute_variants = true;
    std::set<preheat_stage_kind> uncached_stages;
    bool builds_stages_alone = true; // Such stages fit only Preheat's pipeline layouts.
    uint64_t max_predictions = 0;
    uint64_t guesses_for_a_module = 0;
    uint64_t max_pair_guesses = 0; // See predict/stage_pairs.hpp.
};

// What precompiling needs of one game, for one device.
struct Context {
    Executor& executor;
    store::Store& store;
    store::LruOrder& usage;
    const plugins::Translators& translators;
    const translate::Translations& translations;
    translate::DefaultAnswers& defaults;
    History& history;
    const AddedSources& added;
    const Log& log;
    Coverage coverage;
    Selection selection;
    std::optional<PlayedGame> played; // If this is set, work that cannot pay is left out.
};

} // namespace preheat::precompile
