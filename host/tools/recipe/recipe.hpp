// A recipe as it is written, before a preset is chosen. docs/recipes.md has the format.
#pragma once
#include "host/tools/files/manifest.hpp"
#include "host/tools/recipe/section.hpp"

namespace preheat::recipe {

struct Input {
    std::string name;
    std::string default_path;        // As written: from the recipe's folder, or absolute, or empty.
    std::string place;               // Where steps see it.
    std::vector<files::Sha256> pins; // It must have one of these, if there are any.
    bool optional = false;
    bool player_owned = true; // Then it must never be shipped. If not, `default_path` is a checked path.
};

struct Tool {
    enum class Origin { file, archive, search_path };

    std::string name;
    Origin origin = Origin::search_path;
    std::string file;    // The pinned file or archive: a checked path from the recipe's folder. Else empty.
    files::Sha256 pin;   // Of `file`.
    std::string program; // Its path in the archive, the pinned file's name, or its name on PATH.
    std::vector<std::string> probe;
    std::string url; // Where `file` can be downloaded, or empty.
    // Stands in for `file` if the recipe's folder lacks that. Only find_downloads() sets it.
    std::filesystem::path downloaded;

    [[nodiscard]] bool is_pinned() const { return origin != Origin::search_path; }
};

using Parameters = std::map<std::string, std::string>;

struct Preset {
    std::string name;
    Parameters parameters; // Every one, with the defaults.
};

struct Recipe {
    std::filesystem::path file; // Absolute. Paths in the recipe start from its folder.
    files::Sha256 sha256;
    std::string name;
    bool keeps_last_output = true; // When a build fails.
    std::vector<Input> inputs;
    std::vector<Tool> tools;
    std::vector<std::string> sources; // Checked paths of files and folders.
    std::vector<Preset> presets;      // One at least. The first is the default.

    // What depends on parameters, for make_plan().
    Section head;
    std::vector<Section> steps;
    std::vector<Section> enable;

    [[nodiscard]] std::filesystem::path folder() const { return file.parent_path(); }
    // The files and folders that travel with the recipe, from its folder: the recipe's own file, its sources, its
    // pinned tools, and the inputs that are not the player's. Copied anywhere, they give the same products.
    [[nodiscard]] std::vector<std::string> own_files() const;
};

// Reads nothing but `file`. What is wrong is an Error with the code PREHEAT_INVALID that names the line and the cause.
Recipe load_recipe(const std::filesystem::path& file);

} // namespace preheat::recipe
