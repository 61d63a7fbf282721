// What the files of this folder share.
#pragma once
#include "host/core/platform/descriptor.hpp"

#include <csignal>
#include <sstream>
#include <vector>

namespace preheat::platform {

// Returns what a file of /proc or /sys holds, or nothing. A std::ifstream would read numbers in the game's locale, and
// a program that the game starts meanwhile would inherit its descriptor.
std::istringstream system_file(const std::filesystem::path& path);

// Returns a list for exec, which ends with null and points into `texts`.
std::vector<char*> c_list(const std::vector<std::string>& texts);
sigset_t all_signals();

} // namespace preheat::platform
