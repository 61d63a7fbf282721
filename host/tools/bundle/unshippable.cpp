// A file is known by where it lies, and, since it may have been copied, by its content.
#include "host/tools/bundle/unshippable.hpp"

#include "host/core/base/error.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/files/stamp.hpp"
#include "host/tools/files/unpack.hpp"

#include <algorithm>
#include <set>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using files::Manifest;

// What each hash is, in words.
using Known = std::map<files::Sha256, std::string>;

[[noreturn]] void refuse_file(const std::string& file, const std::string& what) {
    fail("{}: is {}, and a bundle must not hold that.", file, what);
}

std::string describe_players_input(const recipe::Recipe& recipe, const recipe::Input& input) {
    return format("the input \"{}\" of the recipe \"{}\", which the player owns", input.name, recipe.name);
}

void refuse_by_place(const fs::path& file, const std::vector<recipe::Recipe>& recipes) {
    for (fs::path folder = files::real_path(file).parent_path(); folder.has_relative_path();
         folder = folder.parent_path()) {
        const auto is_version = [&](const recipe::Recipe& recipe) {
            return files::is_version_name(folder.filename().string(), recipe.name);
        };
        if (std::error_code ignored;
            exists(folder / files::stamp_file_name, ignored) || std::ranges::any_of(recipes, is_version)) {
            refuse_file(file.string(), format("a derived product in {}", folder.string()));
        }
    }
    for (const recipe::Recipe& recipe : recipes) {
        for (const recipe::Input& input : recipe.inputs) {
            if (input.player_owned && !input.default_path.empty() &&
                files::lies_in(file, recipe.folder() / input.default_path)) {
                refuse_file(file.string(), describe_players_input(recipe, input));
            }
        }
    }
}

// From the outputs directly in `folder`, where a distributor who tries a recipe has them.
void learn_products(Known& known, const fs::path& folder) {
    std::error_code ignored;
    for (const fs::path& output : fs::directory_iterator{folder, ignored}) {
        if (!exists(output / files::stamp_file_name, ignored)) {
            continue;
        }
        const files::Stamp stamp = files::read_stamp(output);
        for (const auto& [path, entry] : stamp.products) {
            // A source that is passed on as it is has not been derived.
            const auto was_given = [hex = entry.sha256.hex()](const auto& fact) {
                return fact.second.find(hex) != std::string::npos;
            };
            if (entry.is_file() && std::ranges::none_of(stamp.made_from, was_given)) {
                known[entry.sha256] = format("a copy of the derived product {}", (output / path).string());
            }
        }
    }
}

// A game's data may be huge, so only files of a size in `sizes` are read.
void learn_files(Known& known, const fs::path& folder, const std::set<uint64_t>& sizes, const std::string& what) {
    const auto has_other_size = [&](const std::string& path) {
        std::error_code ignored;
        return !is_directory(folder / path, ignored) && !sizes.contains(file_size(folder / path, ignored));
    };
    for (const auto& [path, entry] :
         files::manifest_of_folder(folder, {.follow_links = true, .leave_out = has_other_size})) {
        known[entry.sha256] = format("a copy of {} in {}", path, what);
    }
}

Manifest inside(const Manifest& manifest, const std::string& folder) {
    Manifest part;
    const std::string prefix = folder + '/';
    for (auto at = manifest.lower_bound(prefix); at != manifest.end() && at->first.starts_with(prefix); ++at) {
        part[at->first.substr(prefix.size())] = at->second;
    }
    return part;
}

void refuse_by_content(const Manifest& manifest, const Known& known,
                       const std::function<std::string(const std::string& path)>& name_of) {
    for (const auto& [path, entry] : manifest) {
        const Manifest files = entry.is_file() ? Manifest{} : inside(manifest, path);
        const auto found = known.find(entry.is_file() ? entry.sha256 : pin_of(files));
        if (found != known.end() && (entry.size != 0 || !files.empty())) {
            refuse_file(name_of(path), found->second);
        }
        if (fs::path{path}.filename() == files::stamp_file_name) {
            refuse_file(name_of(path), "the stamp of derived products");
        }
    }
}

} // namespace

void refuse_unshippable(const Contents& contents, const SetFile& set, const std::vector<recipe::Recipe>& recipes,
                        const std::vector<std::string>& archives) {
    std::set<uint64_t> sizes;
    for (const auto& [path, source] : contents.sources()) {
        refuse_by_place(source, recipes);
        sizes.insert(contents.manifest().at(path).size);
    }

    Known known;
    Known in_players_folders;
    learn_products(known, set.file.parent_path());
    for (const recipe::Recipe& recipe : recipes) {
        learn_products(known, recipe.folder());
        for (const recipe::Input& input : recipe.inputs) {
            if (!input.player_owned) {
                continue;
            }
            for (const files::Sha256& pin : input.pins) {
                known[pin] = describe_players_input(recipe, input);
            }
            const fs::path path = input.default_path.empty() ? "" : recipe.folder() / input.default_path;
            if (std::error_code ignored; is_regular_file(path, ignored)) {
                known[files::entry_of_file(path).sha256] = describe_players_input(recipe, input);
            } else if (is_directory(path, ignored)) {
                learn_files(in_players_folders, path, sizes, describe_players_input(recipe, input));
            }
        }
    }

    const auto source_of = [&](const std::string& path) {
        return contents.sources().contains(path) ? contents.sources().at(path).string() : path;
    };
    refuse_by_content(contents.manifest(), known, source_of);
    // A game may well have the same licence text or library as a tool.
    refuse_by_content(inside(contents.manifest(), "recipes"), in_players_folders,
                      [&](const std::string& path) { return source_of("recipes/" + path); });
    for (const std::string& archive : archives) {
        refuse_by_content(files::read_archive(contents.sources().at(archive)), known,
                          [&](const std::string& path) { return format("{}: {}", source_of(archive), path); });
    }
}

} // namespace preheat::bundle
