#include "host/core/platform/terminal.hpp"

#include "host/core/platform/this_process.hpp"

#include <boost/nowide/utf/convert.hpp>

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cwchar>

namespace preheat::platform {
namespace {

void catch_interrupt(int signal, bool even_if_ignored) {
    struct sigaction action {};
    action.sa_handler = [](int) { was_interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    if (struct sigaction before{};
        even_if_ignored || (sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)) {
        sigaction(signal, &action, nullptr);
    }
}

bool has_input() {
    int waiting = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting != 0;
}

} // namespace

void catch_interrupts() {
    catch_interrupt(SIGINT, true);
    catch_interrupt(SIGTERM, true);
    // Under nohup a hang-up must go on being ignored.
    catch_interrupt(SIGHUP, false);
}

unsigned terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

size_t text_columns(std::string_view text) {
    const auto locale = scoped_utf8_locale();
    size_t columns = 0;
    for (const wchar_t letter : boost::nowide::utf::convert_string<wchar_t>(text.data(), text.data() + text.size())) {
        const int width = wcwidth(letter);
        columns += width < 0 ? 1 : static_cast<size_t>(width);
    }
    return columns;
}

struct KeyWatch::Mode : termios {};

KeyWatch::KeyWatch() {
    Mode mode{};
    // A line that was typed ahead is for another program, and we would drop it.
    if (isatty(STDERR_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) == getpgrp() && !has_input() &&
        tcgetattr(STDIN_FILENO, &mode) == 0) {
        m_before = std::make_unique<Mode>(mode);
        mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    }
}

KeyWatch::~KeyWatch() {
    if (m_before) {
        // The key was for us, and is dropped.
        tcsetattr(STDIN_FILENO, TCSAFLUSH, m_before.get());
    }
}

bool KeyWatch::key_was_pressed() const {
    return m_before && has_input();
}

} // namespace preheat::platform
