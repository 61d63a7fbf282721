#pragma once
#include "tests/support/lavapipe.hpp"

namespace preheat::test {

// What a program printed with --json.
struct Result : Outcome {
    // `pointer` is a key, or a JSON pointer such as "programs/0/path". A list or object counts as its size.
    [[nodiscard]] double number(const std::string& pointer) const;
    [[nodiscard]] std::string text(const std::string& pointer) const;
    // "translated 2, built 1", for the keys asked for.
    [[nodiscard]] std::string counts(std::initializer_list<const char*> keys) const;
};

// A game's folder, a cache and a checked device for the built programs.
struct Sandbox {
    TempFolder folder;
    std::filesystem::path game = folder / "a game";
    std::filesystem::path cache = folder / "cache";
    std::filesystem::path layer_log = folder / "layer.log";
    Variables variables = checked_lavapipe(layer_log);

    // Adds --cache-dir and --json.
    [[nodiscard]] Command command(const char* program, Command words) const;
    // Throws on another exit status or on a word from the validation layer. The test layer's log starts anew.
    Result run_program(const char* program, const Command& words, int status = 0) const;
    Result preheat(const Command& words, int status = 0) const { return run_program("preheat", words, status); }
    Result precompile(Command flags = {}, int status = 0) const;
    [[nodiscard]] int events(const std::string& event) const { return count_events(layer_log, event); }

    // A valid shader of the stage that its name says, with a variable named `marker` to tell it from others.
    void shader(const std::string& name, const std::string& marker, const std::string& head = "") const;
};

} // namespace preheat::test
