// The window that `preheat run` shows before play. Its argument is the descriptor of a channel, and it ends when that
// channel is closed.
#include "host/core/base/packing.hpp"
#include "host/core/platform/channel.hpp"
#include "host/tools/window/program/window.hpp"

#include <cstdio>
#include <cstdlib>
#include <thread>

namespace preheat::window {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds report_period{100};

Content send_report(const platform::Channel& channel, const Report& report) {
    channel.send(pack(report));
    return unpack<Content>(channel.receive());
}

// It never destroys the window: the end of the process is quicker, and cannot hang in a driver.
[[noreturn]] void serve(const platform::Channel& channel) try {
    // The main thread may be waiting for the driver or the display when `run` is killed.
    std::thread{[&channel] {
        channel.wait_until_closed();
        std::_Exit(EXIT_SUCCESS);
    }}.detach();

    Window window{send_report(channel, {})};
    for (Clock::time_point next_report; !window.player_wants_play(); window.handle_input()) {
        if (Clock::now() >= next_report) {
            window.set_content(send_report(channel, {.is_on_screen = window.is_on_screen()}));
            next_report = Clock::now() + report_period;
        }
        window.draw_if_changed();
    }
    send_report(channel, {.wants_play = true});
    std::_Exit(EXIT_SUCCESS);
} catch (const std::exception& error) {
    try {
        send_report(channel, {.failure = error.what()});
    } catch (const std::exception&) {
        // `run` has gone.
    }
    std::_Exit(EXIT_FAILURE);
}

} // namespace
} // namespace preheat::window

int main(int count, char** arguments) try {
    preheat::window::serve(preheat::platform::Channel{std::stoi(count == 2 ? arguments[1] : "")});
} catch (const std::exception&) {
    std::fputs("This program is a part of `preheat run`, which starts it.\n", stderr);
    return EXIT_FAILURE;
}
