// A build's output is a folder with the products and their stamp. docs/recipes.md has the stamp's format.
#pragma once
#include "host/tools/files/manifest.hpp"

#include <vector>

namespace preheat::files {

inline constexpr const char* stamp_file_name = "preheat-stamp.json";

// One key that `deploy --enable` sets in the game's INI. None of its texts has a control character.
struct IniEdit {
    std::string section; // Empty for a key above every section.
    std::string key;
    std::vector<std::string> value_parts; // The deployed folder stands between each two.

    bool operator==(const IniEdit&) const = default;
    // `folder` is the deployed version's relative path.
    [[nodiscard]] std::string value(std::string_view folder) const;
};

// All that a build depends on, by name: "parameter size", "input data/a.txt", "tool lua", ...
using Facts = std::map<std::string, std::string>;

struct Stamp {
    std::string name;   // The recipe's. It and the preset are plain names (is_plain_name).
    std::string preset; // "default" if the recipe has none.
    Facts made_from;
    Manifest products;                       // Files and folders only, and not the stamp.
    std::vector<std::string> run_time_files; // Patterns (fits_pattern) of what the game makes among the products.
    std::string game_ini;                    // A checked path, from the game's folder. Empty if `enable` is.
    std::vector<IniEdit> enable;

    bool operator==(const Stamp&) const = default;
    // Whether the game may have made this. Never true of a product or of the stamp.
    [[nodiscard]] bool is_run_time_file(const std::string& path) const;
    // Erases a run-time file from `found`, with the folders that the game made to hold it.
    void erase_with_game_folders(Manifest& found, std::string_view path) const;
};

// Returns "NAME-PRESET-HASH", under which the products are deployed. The hash is of the products alone, so equal
// products are one version.
std::string version_name(const Stamp& stamp);
bool is_version_name(std::string_view name, const std::string& recipe_name);

// Equal stamps give equal text.
std::string stamp_text(const Stamp& stamp);
// Throws an Error that names the folder if it has no stamp or a damaged one; with the code PREHEAT_INVALID if a newer
// Preheat wrote it.
Stamp read_stamp(const std::filesystem::path& output);

// Says how a folder differs from the stamp's products, apart from the stamp's file and from what the game made. Throws
// if something cannot be read.
std::optional<std::string> products_difference(const std::filesystem::path& folder, const Stamp& stamp);

// Removes what the game made, with the folders that it leaves empty. Throws if it cannot.
void clear_run_time_files(const std::filesystem::path& folder, const Stamp& stamp);

// Returns the stamp of an output that may be deployed. Throws an Error with the file and the reason if there is no
// stamp, if a product is missing, changed or extra, or if the last rebuild failed, was killed or still runs. Changes
// nothing.
Stamp verified_output(const std::filesystem::path& output);

// A rebuild leaves ".NAME.preheat-unfinished" beside the output until it has succeeded. [under a Publication]
void mark_unfinished(const std::filesystem::path& output);
void clear_unfinished(const std::filesystem::path& output);
bool is_unfinished(const std::filesystem::path& output);

} // namespace preheat::files
