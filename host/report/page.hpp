#pragma once
#include "host/frame/last_play.hpp"
#include "host/report/html.hpp"
#include "host/translate/figures.hpp"

namespace preheat::report {

struct Facts {
    std::string game;
    std::optional<frame::LastPlay> play;
    translate::StoredFigures translations;
    uint64_t predictions = 0;
    uint64_t predictions_used = 0;
};

// One sentence in plain text on how the play went.
std::string verdict(const frame::LastPlay& play);

// A whole page, which has no script and loads nothing.
Html page(const Facts& facts);

} // namespace preheat::report
