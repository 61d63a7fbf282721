// What `precompile` and `status` share. `status` runs the same precompiler, but has it build nothing.
#pragma once
#include "host/frontends/cli/commands.hpp"
#include "host/runtime/game.hpp"
#include "host/tools/launcher/last_check.hpp"

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

namespace preheat::cli {

// Runs the precompiler on each of the game's device configurations. Says on standard error if there is no device.
// A result for the whole game is stored for `games`.
precompile::Summary run_precompiler(runtime::Game& game, const Options& options, const runtime::Setup& setup,
                                    bool look_only);
// Does what `status` does, and prints nothing. Returns nothing if there is no device.
std::optional<launcher::LastCheck> check_quietly(runtime::Game& game, const Options& options,
                                                 const runtime::Setup& setup);
// Checks only the stored pipelines. It reads none of the game's files, and prints nothing.
precompile::Summary look_at_pipelines(runtime::Game& game, const Options& options, const runtime::Setup& setup);

const char* verdict_name(precompile::Verdict verdict);
boost::json::object json_of(const precompile::Summary& summary);
// Prints the rows for the device, the shaders and the pipelines.
void print_state(const precompile::Summary& summary);
// Says what this run of `precompile` has translated and compiled.
std::string this_run_text(const precompile::Summary& summary);
// Prints the percentage, what keeps it below 100 for good, and what it does not cover.
void print_prepared(const precompile::Summary& summary, runtime::Game& game, const runtime::Setup& setup);
boost::json::value json_of_advised_settings(runtime::Game& game, const runtime::Setup& setup);

} // namespace preheat::cli
