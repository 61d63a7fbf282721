// What `precompile` and `status` share: the second is the first's walk with nothing made.
#pragma once
#include "host/cli/commands.hpp"
#include "host/game/game.hpp"

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

namespace preheat::cli {

// Says on standard error if there is no device.
prepare::Summary walk_through(game::Game& game, const Call& call, const game::Setup& setup, bool look_only);

const char* verdict_name(prepare::Verdict verdict);
boost::json::object json_of(const prepare::Summary& summary);
void print_state(const prepare::Summary& summary);

} // namespace preheat::cli
