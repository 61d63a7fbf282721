// What `precompile` and `status` share. `status` runs the same precompiler, but has it build nothing.
#pragma once
#include "host/frontends/cli/commands.hpp"
#include "host/runtime/game.hpp"

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

namespace preheat::cli {

// Runs the precompiler on each of the game's device configurations. Says on standard error if there is no device.
precompile::Summary run_precompiler(runtime::Game& game, const Options& options, const runtime::Setup& setup,
                                    bool look_only);
// Checks only the stored pipelines. It reads none of the game's files, and prints nothing.
precompile::Summary look_at_pipelines(runtime::Game& game, const Options& options, const runtime::Setup& setup);

const char* verdict_name(precompile::Verdict verdict);
boost::json::object json_of(const precompile::Summary& summary);
// Prints the rows for the device, the shaders and the pipelines.
void print_state(const precompile::Summary& summary);
// Says what this run of `precompile` has translated and compiled.
std::string this_run_text(const precompile::Summary& summary);
// Prints the percentage, and what keeps it below 100 for good.
void print_prepared(const precompile::Summary& summary, std::string_view game);

} // namespace preheat::cli
