#include "host/game/cache_files.hpp"

#include "host/base/error.hpp"

#include <functional>
#include <vector>

namespace preheat::game {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> cache_files(const fs::path& game_folder) {
    std::vector<fs::path> files;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator{game_folder, ignored}) {
        if (entry.path().filename().string().starts_with("cache.") && entry.is_regular_file(ignored)) {
            files.push_back(entry.path());
        }
    }
    return files;
}

bool is_set_aside(const fs::path& file) {
    return file.filename().string().find(".damaged") != std::string::npos;
}

uint64_t bytes_of(const std::vector<fs::path>& files) {
    uint64_t bytes = 0;
    for (const fs::path& file : files) {
        std::error_code gone;
        const uint64_t size = fs::file_size(file, gone);
        bytes += gone ? 0 : size;
    }
    return bytes;
}

} // namespace

uint64_t cache_bytes(const fs::path& game_folder) {
    return bytes_of(cache_files(game_folder));
}

uint64_t cache_bytes_in_use(const fs::path& game_folder) {
    std::vector<fs::path> files = cache_files(game_folder);
    std::erase_if(files, is_set_aside);
    return bytes_of(files);
}

std::set<fs::path> files_set_aside(const fs::path& game_folder) {
    std::vector<fs::path> files = cache_files(game_folder);
    std::erase_if(files, std::not_fn(is_set_aside));
    return {files.begin(), files.end()};
}

std::map<std::string, uint64_t> cache_bytes_of_games(const fs::path& folder) {
    std::map<std::string, uint64_t> games;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, ignored}) {
        if (const uint64_t bytes = cache_bytes(entry.path()); bytes != 0) {
            games[entry.path().filename().string()] = bytes;
        }
    }
    return games;
}

void remove_cache(const fs::path& game_folder) {
    std::error_code error;
    for (const fs::path& file : cache_files(game_folder)) {
        if (fs::remove(file, error); error) {
            fail("{}: cannot be removed: {}", file.string(), error.message());
        }
    }
    if (fs::is_directory(fs::symlink_status(game_folder, error))) {
        fs::remove(game_folder, error);
    }
}

} // namespace preheat::game
