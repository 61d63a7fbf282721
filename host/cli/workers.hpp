#pragma once
#include "host/cli/commands.hpp"
#include "host/prepare/worker_pool.hpp"
#include "host/store/store.hpp"

namespace preheat::cli {

// With which this program runs as a worker that has the configuration of this call.
std::vector<std::string> worker_arguments(const Call& call, const game::Setup& setup);
// With a game's `store`, they open the device as the game did.
prepare::WorkerPool workers_for(const Call& call, const game::Setup& setup, store::Store* store);
// `executable` is the name of the game's, if that is known. [before there is a second thread]
void set_variables_of_a_worker(const std::string& executable);

} // namespace preheat::cli
