#pragma once
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace preheat::scan {

struct Walk {
    std::vector<std::filesystem::path> files; // Regular files, each under its root as that was given; sorted.
    std::vector<std::string> problems;        // What was stepped over: an unreadable folder, a link.
};

// Follows the roots that are links, and the links that stay within the roots. It enters each folder once. Throws an
// Error for a root that does not exist.
// It leaves out the files of a cache: those whose name starts with "cache.NAME" beside a "cache.NAME.lock".
// `goes_on`, if given, is asked before each entry of a folder, and the walk ends early once it returns false.
Walk walk(std::span<const std::filesystem::path> roots, const std::function<bool()>& goes_on = {});

} // namespace preheat::scan
