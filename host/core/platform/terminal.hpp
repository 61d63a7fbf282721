// For the command only: a library must leave signals and the terminal to the game.
#pragma once
#include <atomic>
#include <memory>
#include <string_view>

namespace preheat::platform {

// Only the handlers of catch_interrupts() set it.
inline std::atomic<bool> was_interrupted = false;

// From now on the first Ctrl-C, hang-up or request to terminate only makes interrupted() true.
void catch_interrupts();
inline bool interrupted() {
    return was_interrupted;
}

// Returns 0 if standard error is no terminal.
unsigned terminal_columns();
// Returns how many columns a terminal takes for printable UTF-8 text.
size_t text_columns(std::string_view text);

// While it lasts, a key is neither shown nor held back until Enter.
class KeyWatch {
public:
    KeyWatch();
    ~KeyWatch();

    // False unless a person at a terminal can see our output and press one.
    [[nodiscard]] bool is_possible() const { return m_before != nullptr; }
    [[nodiscard]] bool key_was_pressed() const;

private:
    struct Mode;
    std::unique_ptr<Mode> m_before;
};

} // namespace preheat::platform
