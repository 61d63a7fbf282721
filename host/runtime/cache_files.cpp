#include "host/runtime/cache_files.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/files.hpp"

#include <algorithm>
#include <functional>

namespace preheat::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "cache.";
constexpr std::string_view set_aside_mark = ".damaged";

// The default plugin makes its lock file first. A copy may lack that, but has the application id in SQLite's header.
bool has_default_cache(const fs::path& database) try {
    if (std::error_code ignored; exists(fs::path{database} += ".lock", ignored)) {
        return true;
    }
    std::array<char, 4> application_id{};
    platform::InputFile{database}.read_at(68, application_id.data(), application_id.size());
    return ByteView{application_id.data(), application_id.size()} == "Preh";
} catch (const Error&) {
    return false;
}

bool belongs_to_database(std::string_view name, std::string_view database) {
    constexpr std::array suffixes{"", "-wal", "-shm", "-journal", ".lock", ".suspect"};
    if (!name.starts_with(database)) {
        return false;
    }
    name.remove_prefix(database.size());
    return name.starts_with(set_aside_mark) || std::ranges::count(suffixes, name) != 0;
}

enum class Purpose { measuring, removing };

bool is_named_after_cache_plugin(std::string_view name, const Setup& setup) {
    return std::ranges::any_of(setup.plugin_list().plugins(), [&](const plugins::Plugin& plugin) {
        return plugin.kind == PREHEAT_KIND_CACHE && name.starts_with(std::string{prefix} + plugin.name);
    });
}

void add_cache_files(const fs::path& folder, const Setup& setup, Purpose purpose, std::vector<fs::path>& files) {
    const config::Setting& backend = config::host_settings().cache_backend;
    const std::string database = std::string{prefix} + backend.fallback;
    std::vector<std::string> names;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, ignored}) {
        if (entry.is_regular_file(ignored)) {
            names.push_back(entry.path().filename().string());
        }
    }
    const bool has_database = !names.empty() && has_default_cache(folder / database);
    // Another plugin may put anything after the prefix. The prefix is trusted only in a folder that has no other files:
    // while such a plugin is selected, or for measuring what one has left beside the default plugin's database.
    const bool all_have_prefix = std::ranges::all_of(names, [](auto& name) { return name.starts_with(prefix); });
    const bool uses_other_plugin = setup.config().text(backend) != backend.fallback;
    const bool trusts_prefix =
        all_have_prefix && (uses_other_plugin || (has_database && purpose == Purpose::measuring));
    for (const std::string& name : names) {
        if (name.starts_with(database) ? has_database && belongs_to_database(name, database)
                                       : trusts_prefix || is_named_after_cache_plugin(name, setup)) {
            files.push_back(folder / name);
        }
    }
}

std::vector<fs::path> cache_files(const Setup& setup, Purpose purpose) {
    std::vector<fs::path> files;
    for (const fs::path& folder : setup.cache_folders()) {
        add_cache_files(folder, setup, purpose, files);
    }
    return files;
}

bool is_set_aside(const fs::path& file) {
    return file.filename().string().find(set_aside_mark) != std::string::npos;
}

} // namespace

uint64_t bytes_of_files(std::span<const fs::path> files) {
    uint64_t bytes = 0;
    for (const fs::path& file : files) {
        std::error_code gone;
        const uint64_t size = fs::file_size(file, gone);
        bytes += gone ? 0 : size;
    }
    return bytes;
}

std::vector<fs::path> cache_files_of_game(const Setup& setup) {
    return cache_files(setup, Purpose::measuring);
}

uint64_t cache_bytes(const Setup& setup) {
    return bytes_of_files(cache_files_of_game(setup));
}

uint64_t cache_bytes_in_use(const Setup& setup) {
    std::vector<fs::path> files = cache_files_of_game(setup);
    std::erase_if(files, is_set_aside);
    return bytes_of_files(files);
}

std::set<fs::path> files_set_aside(const Setup& setup) {
    std::vector<fs::path> files = cache_files_of_game(setup);
    std::erase_if(files, std::not_fn(is_set_aside));
    return {files.begin(), files.end()};
}

std::map<std::string, std::vector<fs::path>> cache_files_of_games(const Setup& setup) {
    std::map<std::string, std::vector<fs::path>> games;
    for (const fs::path& folder : setup.cache_folders()) {
        std::error_code ignored;
        for (const fs::path& game : fs::directory_iterator{folder.parent_path(), ignored}) {
            add_cache_files(game, setup, Purpose::measuring, games[game.filename().string()]);
        }
    }
    std::erase_if(games, [](const auto& game) { return bytes_of_files(game.second) == 0; });
    return games;
}

void remove_cache(const Setup& setup) {
    std::vector<fs::path> files = cache_files(setup, Purpose::removing);
    // The lock files mark the others as ours, so they go last.
    std::ranges::stable_partition(files, [](const fs::path& file) { return file.extension() != ".lock"; });
    std::error_code error;
    for (const fs::path& file : files) {
        if (fs::remove(file, error); error) {
            fail("{}: cannot be removed: {}", file.string(), error.message());
        }
    }
    for (const fs::path& folder : setup.cache_folders()) {
        if (fs::is_directory(fs::symlink_status(folder, error))) {
            fs::remove(folder, error);
        }
    }
}

} // namespace preheat::runtime
