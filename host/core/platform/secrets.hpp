// For the command only, which handles secret keys.
#pragma once
#include "host/core/base/bytes.hpp"

#include <filesystem>
#include <optional>

namespace preheat::platform {

// Writes a new file that no other user can open at any moment. Whatever is already at `path`, a link too, is an error.
void write_private_file(const std::filesystem::path& path, ByteView bytes);

// Reads a line from standard input, and returns nothing at the end of the input. A terminal gets the prompt, and does
// not show what is typed.
std::optional<std::string> read_password(const char* prompt);

} // namespace preheat::platform
