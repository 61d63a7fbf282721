#include "host/tools/launcher/steam.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

namespace preheat::launcher {
namespace {

using std::filesystem::path;

constexpr uint64_t max_vdf_bytes = 16 << 20;

// Reads the keys, values and braces of a file in Valve's KeyValues format, without their quotes.
std::vector<std::string> words_of_vdf(const path& file) {
    std::istringstream text{platform::read_file(file, max_vdf_bytes)};
    std::vector<std::string> words;
    for (std::string word; text >> std::quoted(word);) {
        words.push_back(word);
    }
    return words;
}

std::set<path> steam_libraries() {
    std::set<path> libraries;
    std::error_code absent;
    for (const path& install : platform::steam_installs()) {
        std::vector<std::string> words{install.string()};
        for (const path& list : {install / "steamapps/libraryfolders.vdf", install / "config/libraryfolders.vdf"}) {
            if (is_regular_file(list, absent)) {
                std::ranges::move(words_of_vdf(list), std::back_inserter(words));
            }
        }
        // The list has had two layouts. In both, the libraries are the only values that are absolute paths.
        for (const path folder : words) {
            if (folder.is_absolute() && is_directory(folder / "steamapps", absent)) {
                libraries.insert(canonical(folder));
            }
        }
    }
    return libraries;
}

// Lists the user's libraries, after any that `place` lies in.
std::vector<path> steam_libraries_near(path place) {
    const std::set<path> listed = steam_libraries();
    std::vector<path> libraries{listed.begin(), listed.end()};
    for (; place.has_relative_path(); place = place.parent_path()) {
        if (place.filename() == "steamapps") {
            libraries.insert(libraries.begin(), place.parent_path());
        }
    }
    return libraries;
}

// Returns an empty text if the library has no manifest of that app, or that has no such key.
std::string value_in_manifest(const path& library, const std::string& app_id, std::string_view key) {
    const path manifest = library / "steamapps" / format("appmanifest_{}.acf", app_id);
    std::error_code absent;
    const auto words = is_regular_file(manifest, absent) ? words_of_vdf(manifest) : std::vector<std::string>{};
    const auto found = std::ranges::find(words, key);
    return words.end() - found > 1 ? found[1] : "";
}

} // namespace

std::vector<path> steam_archive_folders(const std::string& app_id) {
    if (app_id.empty() || app_id.find_first_not_of("0123456789") != std::string::npos) {
        refuse("\"{}\" is not a Steam app id. Give the number in the address of the game's store page, as in steam:570",
               app_id);
    }
    const std::set<path> libraries = steam_libraries();
    std::vector<path> folders;
    std::string searched;
    for (const path& library : libraries) {
        path folder = library / "steamapps/shadercache" / app_id / "fozpipelinesv6";
        if (std::error_code absent; is_directory(folder, absent) && !is_empty(folder, absent)) {
            folders.push_back(std::move(folder));
        }
        searched.append(searched.empty() ? "" : ", ").append(library.string());
    }
    if (libraries.empty()) {
        fail("no Steam library was found in the home folder. Give the path of the game's fozpipelinesv6 folder");
    }
    if (folders.empty()) {
        fail("Steam has no archives for the app {} in {}. Turn on its shader pre-caching, and start the game once",
             app_id, searched);
    }
    return folders;
}

// A library has steamapps/common/FOLDER, and steamapps/appmanifest_ID.acf with "installdir" "FOLDER".
std::optional<std::string> steam_app_at(path place) {
    while (place.has_relative_path() && place.parent_path().filename() != "common") {
        place = place.parent_path();
    }
    const std::array<std::string, 2> entry{"installdir", place.filename().string()};
    std::error_code missing;
    for (const path& file : std::filesystem::directory_iterator{place.parent_path().parent_path(), missing}) {
        const std::string stem = file.stem().string();
        if (place.has_relative_path() && stem.starts_with("appmanifest_") && file.extension() == ".acf") {
            if (const std::vector<std::string> words = words_of_vdf(file); !std::ranges::search(words, entry).empty()) {
                return stem.substr(stem.find('_') + 1);
            }
        }
    }
    return std::nullopt;
}

std::optional<std::string> steam_game_name(const std::string& app_id, const path& place) {
    for (const path& library : steam_libraries_near(place)) {
        if (std::string name = value_in_manifest(library, app_id, "name"); !name.empty()) {
            return name;
        }
    }
    return std::nullopt;
}

std::optional<path> steam_game_folder(const std::string& app_id, const path& place) {
    std::error_code absent;
    for (const path& library : steam_libraries_near(place)) {
        const path name = value_in_manifest(library, app_id, "installdir");
        path folder = library / "steamapps/common" / name;
        if (!name.empty() && !name.has_parent_path() && !name.string().starts_with('.') &&
            is_directory(folder, absent) && !exists(folder / "toolmanifest.vdf", absent)) {
            return folder;
        }
    }
    return std::nullopt;
}

bool can_enter_container(const path& folder) {
    const std::string text = folder.string() + '/';
    return !text.starts_with("/usr/") && !text.starts_with("/etc/") && text != "//" &&
           text.find(':') == std::string::npos;
}

Variables::value_type share_with_container(std::span<const path> folders, Access access) {
    const char* variable = access == Access::read ? "PRESSURE_VESSEL_FILESYSTEMS_RO" : "PRESSURE_VESSEL_FILESYSTEMS_RW";
    std::string list = platform::environment_variable(variable).value_or("");
    for (const path& folder : folders) {
        if (std::error_code missing; can_enter_container(folder) && exists(folder, missing)) {
            list.append(list.empty() ? "" : ":").append(folder.string());
        }
    }
    return {variable, list};
}

} // namespace preheat::launcher
