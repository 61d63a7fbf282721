#include "host/tools/recipe/output_guards.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/paths.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/files/relative_path.hpp"

#include <algorithm>

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;

using platform::starts_with_folder;

// What cannot be looked at is reported when it is read.
fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    const fs::path real = platform::resolved_path(path, ignored);
    const fs::path best = real.empty() ? fs::absolute(path) : real;
    return best.has_filename() ? best : best.parent_path();
}

// All but folders, the stamp, and the files that the stamp leaves to the game. No link is followed.
std::vector<std::string> files_in(const fs::path& output, const std::optional<files::Stamp>& old) {
    std::vector<std::string> paths;
    if (!fs::exists(fs::symlink_status(output))) {
        return paths;
    }
    if (!fs::is_directory(output)) {
        fail("{}: is not a folder, so it is not replaced", output.string());
    }
    fs::path last = output;
    std::error_code error;
    for (fs::recursive_directory_iterator next{output, error}, end; !error && next != end; next.increment(error)) {
        last = next->path();
        std::string path = last.lexically_relative(output).generic_string();
        if (old && old->is_run_time_file(path)) {
            next.disable_recursion_pending();
        } else if (path != files::stamp_file_name && !fs::is_directory(next->symlink_status())) {
            paths.push_back(std::move(path));
        }
    }
    if (error) {
        fail("{}: cannot be read, so the output is not replaced: {}", last.string(), error.message());
    }
    std::ranges::sort(paths);
    return paths;
}

// None for what is no regular file, or cannot be read.
std::optional<files::Sha256> content_of(const fs::path& file) {
    try {
        return fs::is_regular_file(fs::symlink_status(file)) ? std::optional{files::entry_of_file(file).sha256}
                                                             : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

[[noreturn]] void refuse_to_lose(const fs::path& output, const std::optional<files::Stamp>& old,
                                 const std::string& path) {
    fail("{}: is not replaced, because it {} {}, which no build is known to have made. Move that away, or choose "
         "another folder.",
         output.string(), old ? "holds" : "has no stamp that can be used, and holds", path);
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
        if (starts_with_folder(real, output) || starts_with_folder(output, real) ||
            starts_with_folder(resolved(path.parent_path()), output)) {
            refuse("{}: cannot be the output, because it overlaps {}, which the build reads. Choose another folder.",
                   output.string(), path.string());
        }
    }
    if (starts_with_folder(resolved(cache_folder), output)) {
        refuse("{}: cannot be the output, because it holds the cache. Choose another folder.", output.string());
    }
}

void require_replaceable(const fs::path& output, const std::optional<files::Stamp>& old, const Plan& plan) {
    for (const std::string& path : files_in(output, old)) {
        const auto is_in = [&](const Read& product) { return files::is_within(path, product.path); };
        if (old ? !old->products.contains(path) : std::ranges::none_of(plan.products, is_in)) {
            refuse_to_lose(output, old, path);
        }
    }
}

fs::path save_from_loss(const fs::path& output, const std::optional<files::Stamp>& old,
                        const files::Manifest& products) {
    std::vector<std::string> edited;
    for (const std::string& path : files_in(output, old)) {
        const std::optional<files::Sha256> content = content_of(output / path);
        const auto is_listed_in = [&](const files::Manifest& manifest) {
            const auto entry = manifest.find(path);
            return entry != manifest.end() && entry->second.is_file() && entry->second.sha256 == content;
        };
        if (is_listed_in(products) || (old && is_listed_in(old->products))) {
            continue;
        }
        if (!old || !old->products.contains(path)) {
            refuse_to_lose(output, old, path);
        }
        edited.push_back(path);
    }
    if (edited.empty()) {
        return {};
    }
    fs::path folder;
    for (int number = 1; folder.empty() || fs::exists(fs::symlink_status(folder)); ++number) {
        folder = files::sibling_of(output, format("edited-{}", number));
    }
    for (const std::string& path : edited) {
        platform::make_folders((folder / path).parent_path());
        platform::rename_path(output / path, folder / path);
    }
    return folder;
}

} // namespace preheat::recipe
