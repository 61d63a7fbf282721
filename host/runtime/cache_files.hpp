// A game's cache as files: those that its cache plugin has made in the game's two folders. With cache.dir, such a
// folder may hold other files too, which are never measured or removed.
#pragma once
#include "host/runtime/setup.hpp"

#include <map>
#include <set>

namespace preheat::runtime {

std::vector<std::filesystem::path> cache_files_of_game(const Setup& setup);
uint64_t cache_bytes(const Setup& setup);
// Leaves out the files that the plugin has set aside as damaged, which no pruning makes smaller.
uint64_t cache_bytes_in_use(const Setup& setup);
// Returns the paths of those damaged files.
std::set<std::filesystem::path> files_set_aside(const Setup& setup);
// Returns, by the game's name, the files of each game that has a cache where the game of `setup` would.
std::map<std::string, std::vector<std::filesystem::path>> cache_files_of_games(const Setup& setup);
uint64_t bytes_of_files(std::span<const std::filesystem::path> files);
// Also removes the folders, if that leaves them empty.
void remove_cache(const Setup& setup);

} // namespace preheat::runtime
