// A game's cache as files: those in its folder whose names start with "cache.". Nothing else there is ours.
#pragma once
#include <filesystem>
#include <map>
#include <set>

namespace preheat::game {

uint64_t cache_bytes(const std::filesystem::path& game_folder);
// Without what the backend has set aside as damaged, which no pruning makes smaller.
uint64_t cache_bytes_in_use(const std::filesystem::path& game_folder);
// Those files, by name.
std::set<std::filesystem::path> files_set_aside(const std::filesystem::path& game_folder);
// By name, for each game that has a cache in this folder.
std::map<std::string, uint64_t> cache_bytes_of_games(const std::filesystem::path& folder);
// Also removes the folder, if that leaves it empty.
void remove_cache(const std::filesystem::path& game_folder);

} // namespace preheat::game
