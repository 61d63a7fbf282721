#pragma once
#include "host/core/plugins/translator.hpp"

namespace preheat::precompile {

// With this argument a worker calls platform::run_only_when_idle() before anything else.
inline constexpr const char* idle_worker_flag = "--idle";

// The main function of a worker process: a thread for each channel serves a WorkerPool's requests. The process ends,
// whatever it is doing, as soon as the command does.
[[noreturn]] void serve_as_worker(const plugins::Translators& translators, std::span<const int> channels);

} // namespace preheat::precompile
