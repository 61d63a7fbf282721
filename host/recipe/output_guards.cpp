#include "host/recipe/output_guards.hpp"

#include "host/base/error.hpp"
#include "host/platform/paths.hpp"
#include "host/recipe/relative_path.hpp"

#include <algorithm>

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& inner, const fs::path& outer) {
    return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

// What cannot be looked at is reported when it is read.
fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    const fs::path real = platform::resolved_path(path, ignored);
    const fs::path best = real.empty() ? fs::absolute(path) : real;
    return best.has_filename() ? best : best.parent_path();
}

} // namespace

void require_apart(const fs::path& output, const Recipe& recipe, const InputPaths& inputs,
                   const fs::path& cache_folder) {
    std::vector<fs::path> needed;
    for (const std::string& path : recipe.own_files()) {
        needed.push_back(recipe.folder() / path);
    }
    for (const auto& [name, path] : inputs) {
        needed.push_back(path);
    }
    for (const fs::path& path : needed) {
        const fs::path real = resolved(path);
        if (lies_in(real, output) || lies_in(output, real) || lies_in(resolved(path.parent_path()), output)) {
            refuse("{}: cannot be the output, for it overlaps {}, which the build reads. Choose another folder.",
                   output.string(), path.string());
        }
    }
    if (lies_in(resolved(cache_folder), output)) {
        refuse("{}: cannot be the output, for it holds the cache. Choose another folder.", output.string());
    }
}

void require_replaceable(const fs::path& output, const Plan& plan) {
    if (!fs::exists(fs::symlink_status(output)) || fs::exists(fs::symlink_status(output / stamp_file_name))) {
        return;
    }
    if (!fs::is_directory(output)) {
        fail("{}: is not a folder, so it is not replaced", output.string());
    }
    const auto keep_for = [&](const std::string& path) {
        fail("{}: has no stamp, and holds {}, which the recipe does not make. Remove it, or choose another folder.",
             output.string(), path);
    };
    bool holds_product = false;
    std::string run_time_file;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{output}) {
        if (entry.is_directory()) {
            continue;
        }
        const std::string path = entry.path().lexically_relative(output).generic_string();
        if (std::ranges::any_of(plan.products, [&](const Read& product) { return is_within(path, product.path); })) {
            holds_product = true;
        } else if (plan.stamp.is_run_time_file(path)) {
            run_time_file = path;
        } else {
            keep_for(path);
        }
    }
    // A pattern such as *.log fits the user's own files too. Only among products are they the game's.
    if (!holds_product && !run_time_file.empty()) {
        keep_for(run_time_file);
    }
}

} // namespace preheat::recipe
