// A pipeline's layout has what all its stages declare, and a library serves only one layout. So where a vertex and a
// fragment stage declare different parts of a set, neither can be built alone. Their files' names and their interfaces
// say which stages probably meet in a pipeline, and those are built again with the layout of that pair.
#pragma once
#include "host/precompile/shader_jobs.hpp"

#include <deque>

namespace preheat::precompile {

struct PairGuess {
    Work work;
    vulkan::BuildUnit unit;
};

// Returns the libraries of likely pairs that the store lacks, the likeliest first. No job may be changing `programs`.
std::vector<PairGuess> guess_pairs(const Context& context, const std::deque<ScannedProgram>& programs,
                                   PipelineJobs& jobs, const std::atomic<bool>& stop);

// Returns true if this call has built it. A wrong guess is nobody's failure, so that is only logged. [any thread]
bool build_guess(const Context& context, PipelineJobs& jobs, const PairGuess& guess);

} // namespace preheat::precompile
