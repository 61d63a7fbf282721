#pragma once
#include "host/core/platform/files.hpp"
#include "host/shaders/scan/input.hpp"

namespace preheat::scan {

// A file to scan. It is on disk, unless the game reads it for us.
struct File {
    template <std::convertible_to<std::filesystem::path> Path> File(const Path& on_disk) : path(on_disk) {}
    // `name` only stands for the file in messages and keys. `reader` throws an Error if it fails.
    File(std::filesystem::path name, const platform::FileState& state, Input::Read reader)
        : path(std::move(name)), read(std::move(reader)), m_state(state) {}

    // Throws an Error that names the file and the cause.
    [[nodiscard]] platform::FileState state() const { return read ? m_state : platform::file_state(path); }

    std::filesystem::path path;
    Input::Read read; // It is empty for a file on disk.

private:
    platform::FileState m_state;
};

} // namespace preheat::scan
