#include "host/core/platform/mapped_files.hpp"

namespace preheat::platform {

// It serves only to find a game's DXVK, which the build for Windows cannot use.
std::set<std::filesystem::path> mapped_files() {
    return {};
}

} // namespace preheat::platform
