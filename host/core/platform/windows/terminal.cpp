#include "host/core/platform/terminal.hpp"

#include "host/core/base/format.hpp"

#include <windows.h>

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>

namespace preheat::platform {
namespace {

// The command prints the same bytes on every system: UTF-8, bare line feeds, and escape sequences to a terminal.
const class Console {
public:
    Console() {
        _setmode(_fileno(stdout), _O_BINARY);
        _setmode(_fileno(stderr), _O_BINARY);
        SetConsoleOutputCP(CP_UTF8);
        m_has_escapes =
            GetConsoleMode(m_error, &m_mode) && SetConsoleMode(m_error, m_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() {
        std::fflush(stdout);
        SetConsoleOutputCP(m_code_page);
        if (m_has_escapes) {
            SetConsoleMode(m_error, m_mode);
        }
    }

    [[nodiscard]] unsigned columns() const {
        CONSOLE_SCREEN_BUFFER_INFO screen{};
        return m_has_escapes && GetConsoleScreenBufferInfo(m_error, &screen)
                   ? screen.srWindow.Right - screen.srWindow.Left + 1
                   : 0;
    }

private:
    HANDLE m_error = GetStdHandle(STD_ERROR_HANDLE);
    UINT m_code_page = GetConsoleOutputCP();
    DWORD m_mode = 0;
    bool m_has_escapes = false;
} console;

} // namespace

void catch_interrupts() {
    SetConsoleCtrlHandler(nullptr, FALSE);
    const auto handle = [](DWORD event) -> BOOL {
        const bool is_first = !was_interrupted.exchange(true);
        // When the window is closed, Windows ends us as soon as this returns, or else after five seconds.
        if (event == CTRL_CLOSE_EVENT) {
            Sleep(INFINITE);
        }
        return is_first;
    };
    SetConsoleCtrlHandler(handle, TRUE);
}

// fmt pads by its estimate of the width, which is never more than the number of bytes.
size_t text_columns(std::string_view text) {
    const size_t padding = format("{:<{}}", text, text.size()).size() - text.size();
    return text.size() - padding;
}

unsigned terminal_columns() {
    return console.columns();
}

// A console shows and holds back keys only while a program reads a line, so no mode has to change.
struct KeyWatch::Mode {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
};

KeyWatch::KeyWatch() {
    if (DWORD mode = 0; terminal_columns() != 0 && GetConsoleMode(Mode{}.input, &mode)) {
        m_before = std::make_unique<Mode>();
    }
}

KeyWatch::~KeyWatch() {
    if (m_before) {
        // The key was for us, and is dropped.
        FlushConsoleInputBuffer(m_before->input);
    }
}

bool KeyWatch::key_was_pressed() const {
    std::array<INPUT_RECORD, 256> events{};
    DWORD count = 0;
    return m_before && PeekConsoleInputW(m_before->input, events.data(), events.size(), &count) &&
           std::ranges::any_of(std::span{events.data(), count}, [](const INPUT_RECORD& event) {
               return event.EventType == KEY_EVENT && event.Event.KeyEvent.bKeyDown &&
                      event.Event.KeyEvent.uChar.UnicodeChar != 0;
           });
}

} // namespace preheat::platform
