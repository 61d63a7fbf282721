// What every worker process does with its channels, whichever requests it knows.
#pragma once
#include "host/core/platform/channel.hpp"
#include "host/precompile/executors/executor.hpp"
#include "host/precompile/executors/worker_protocol.hpp"

namespace preheat::precompile {

// Returns the result of one request, or throws an Error. It may ask questions on `channel`. [any thread]
using RequestHandler = std::function<Bytes(Request kind, Unpacker arguments, const platform::Channel& channel)>;

// A thread for each channel serves a WorkerPool's requests. The process ends, whatever it is doing, as soon as the
// command does.
[[noreturn]] void serve_requests(std::span<const int> channels, const RequestHandler& handler);

// Does the first item, and those that can start within Executor::batch_time, so that the time limit is still one
// item's.
template <class Item, class Step> auto results_of_first(const std::vector<Item>& items, const Step& step) {
    const auto until = std::chrono::steady_clock::now() + Executor::batch_time;
    std::vector<std::invoke_result_t<Step, Item>> results;
    do {
        results.push_back(step(items.at(results.size())));
    } while (results.size() != items.size() && std::chrono::steady_clock::now() < until);
    return results;
}

} // namespace preheat::precompile
