// Packs for the container in tests/host/tools/plugin_check/broken_container.cpp, which describes their format.
#pragma once
#include "tests/support/files.hpp"

namespace preheat::test {

// It holds that container alone.
inline std::filesystem::path toy_container_folder() {
    return build_folder() / "tests/lib/toy_container";
}

inline std::string toy_file(const std::string& name, const std::string& content) {
    return "file " + name + ' ' + std::to_string(content.size()) + '\n' + content;
}

} // namespace preheat::test
