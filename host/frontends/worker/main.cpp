// The worker for a 32-bit game's device. The command starts it, with its channels as arguments. It has only the
// driver's jobs, so it reads no INI and loads no plugin.
#include "host/core/platform/this_process.hpp"
#include "host/precompile/executors/driver_requests.hpp"
#include "host/precompile/executors/worker.hpp"

#include <charconv>
#include <cstdio>

namespace preheat::precompile {
namespace {

// Returns no channel if an argument is wrong.
std::vector<int> read_arguments(std::span<char*> arguments) {
    std::vector<int> channels;
    for (const std::string_view word : arguments) {
        if (word == idle_worker_flag) {
            platform::run_only_when_idle();
        } else if (std::from_chars(word.data(), word.data() + word.size(), channels.emplace_back()).ec != std::errc{}) {
            return {};
        }
    }
    return channels;
}

[[noreturn]] void serve(std::span<const int> channels) {
    DriverRequests driver;
    serve_requests(channels, [&](Request kind, Unpacker arguments, const platform::Channel& channel) {
        return kind == Request::identify ? pack(identity_of_32_bit_worker())
                                         : driver.result_of(kind, arguments, channel);
    });
}

} // namespace
} // namespace preheat::precompile

int main(int argc, char** argv) try {
    const std::vector<int> channels = preheat::precompile::read_arguments({argv + 1, argv + argc});
    if (channels.empty()) {
        std::fputs("This is a part of Preheat. The command `preheat` starts it for a 32-bit game.\n", stderr);
        return 2;
    }
    preheat::precompile::serve(channels);
} catch (const std::exception& error) {
    std::fprintf(stderr, "Preheat's 32-bit worker: %s\n", error.what());
    return EXIT_FAILURE;
}
