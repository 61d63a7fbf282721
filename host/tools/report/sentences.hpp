// What the commands and the report both say of a play, as plain text and in JSON.
#pragma once
#include "host/precompile/precompile_all.hpp"
#include "host/runtime/frame/play_figures.hpp"
#include "host/runtime/setup.hpp"

#include <boost/json/fwd.hpp>

namespace preheat::report {

// "250 pipelines: 238 ready in time, 12 compiled late, 0 not recorded"
std::string counts_text(const frame::PipelineCounts& pipelines);
// "2 were not recorded: " and the cause.
std::string not_recorded_text(std::string_view cause, uint64_t count);
// Says that the layer could not apply a draw policy. It returns nothing unless the player has chosen one that leaves
// draws out, now or for that play.
std::optional<std::string> draw_policy_off(const runtime::Setup& setup, const frame::PlayFigures& play);
// Adds the counts of pipelines, `complete` and `draw_policy_off`.
void add_to_json(boost::json::object& result, const runtime::Setup& setup, const frame::PlayFigures& play);
// Says which pipelines cannot be precompiled. `summary` must have `first_not_built`.
std::string not_built_text(const precompile::Summary& summary);
// "--game 'my game'", for a command that the player can paste into a shell.
std::string game_flag(std::string_view game);

inline constexpr const char* driver_keeps_nothing_text =
    "This driver keeps nothing of what it compiles, so compiling ahead gains nothing with it.";
inline constexpr const char* incomplete_play_text =
    "The game was killed or is still running, so its last moments are not counted.";
inline constexpr const char* not_recorded_remedy =
    "Preheat cannot compile these ahead. Leave the driver's own shader cache on, so that each is compiled only once. "
    "Update Preheat, and report the cause if it stays.";

} // namespace preheat::report
