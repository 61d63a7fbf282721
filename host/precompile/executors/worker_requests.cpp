#include "host/precompile/executors/worker_requests.hpp"

#include "host/core/platform/work_thread.hpp"

#include <deque>

namespace preheat::precompile {
namespace {

void serve(const platform::Channel& channel, const RequestHandler& handler) {
    while (true) {
        const Bytes message = channel.receive();
        try {
            Unpacker request{message};
            const auto kind = request.get<Request>();
            channel.send(pack(Response::result) + handler(kind, request, channel));
        } catch (const Error& error) {
            channel.send(pack(Response::failure, error.code(), error.what()));
        }
    }
}

} // namespace

void serve_requests(std::span<const int> channels, const RequestHandler& handler) {
    const std::deque<platform::Channel> ends(channels.begin(), channels.end());
    std::deque<platform::WorkThread> threads;
    for (const platform::Channel& end : ends) {
        threads.emplace_back([&] {
            try {
                serve(end, handler);
            } catch (...) {
                // The command has gone, or memory has. To a command that is still there this is a crash.
                std::_Exit(EXIT_FAILURE);
            }
        });
    }
    ends.front().wait_until_closed();
    // A thread may be stuck in the driver, so nothing is torn down.
    std::_Exit(EXIT_SUCCESS);
}

} // namespace preheat::precompile
