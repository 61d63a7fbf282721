#include "host/shaders/scan/bounds.hpp"

#include "host/core/platform/paths.hpp"

#include <algorithm>

namespace preheat::scan {
namespace {

namespace fs = std::filesystem;

fs::path without_last_slash(const fs::path& path) {
    return path.has_filename() ? path : path.parent_path();
}

} // namespace

fs::path real_location(const fs::path& path) {
    std::error_code error;
    const fs::path full = fs::absolute(path.empty() ? "." : path, error);
    const fs::path real = error ? fs::path{} : platform::resolved_path(full, error);
    return error ? fs::path{} : without_last_slash(real);
}

void Bounds::add(const fs::path& path) {
    if (fs::path real = path.empty() ? path : real_location(path); !real.empty()) {
        m_paths.insert(std::move(real));
    }
}

bool Bounds::contain(fs::path real) const {
    while (!m_paths.contains(real) && real.has_relative_path()) {
        real = real.parent_path();
    }
    return m_paths.contains(real);
}

bool is_near(const fs::path& real, const fs::path& folder) {
    const fs::path base = without_last_slash(folder.lexically_normal());
    if (!base.is_absolute() || !platform::starts_with_folder(real, base)) {
        return false;
    }
    const fs::path rest = real.lexically_relative(base);
    if (std::any_of(rest.begin(), rest.end(), [](const fs::path& part) { return part.string().starts_with('.'); })) {
        return false;
    }
    const fs::path home = platform::home_folder();
    return !rest.has_parent_path() || home.empty() || !platform::starts_with_folder(real_location(home), base);
}

} // namespace preheat::scan
