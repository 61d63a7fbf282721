#include "host/shaders/scan/siblings.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"

#include <algorithm>

namespace preheat::scan {

Hash sibling_version(const std::filesystem::path& file, const std::string& name) try {
    return platform::file_state(file.parent_path() / name).version;
} catch (const Error&) {
    return {};
}

bool are_unchanged(const SiblingVersions& siblings, const std::filesystem::path& file) {
    return std::ranges::all_of(siblings,
                               [&](const auto& one) { return sibling_version(file, one.first) == one.second; });
}

} // namespace preheat::scan
