#pragma once
#include "host/core/base/hash.hpp"

#include <filesystem>
#include <map>

namespace preheat::scan {

// The files on disk that containers have asked for beside a scanned file, by name. What was read from that file holds
// only while these are as they were.
using SiblingVersions = std::map<std::string, Hash>;

// A file that does not exist has a version too.
Hash sibling_version(const std::filesystem::path& file, const std::string& name);
bool are_unchanged(const SiblingVersions& siblings, const std::filesystem::path& file);

} // namespace preheat::scan
