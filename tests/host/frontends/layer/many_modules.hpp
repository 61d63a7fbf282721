#pragma once
#include "tests/host/frontends/layer/layered.hpp"

namespace preheat::test {

// Runs the scripted game with as many compute shaders as a test needs. They differ only in their generator's version.
struct ManyModules : Layered {
    // Writes the modules with the numbers from `first` on into `place`, and returns them as one call of the game.
    std::string modules(const std::filesystem::path& place, int first, int count) const {
        std::string module = read_file(spirv("any"));
        std::string call;
        for (int number = first; number != first + count; ++number) {
            module.at(8) = static_cast<char>(number);
            module.at(9) = static_cast<char>(number >> 8);
            call += (call.empty() ? "" : ",") + write_file(place / (std::to_string(number) + ".spv"), module).string();
        }
        return call;
    }
    // These are not in the game's files.
    [[nodiscard]] std::string made_at_run_time(int first, int count) const {
        return modules(folder / "made", first, count);
    }

    // Copies the game, and runs that copy from now on.
    void install(const std::filesystem::path& file) {
        create_directories(file.parent_path());
        copy_file(program, file);
        program = file;
    }
};

} // namespace preheat::test
