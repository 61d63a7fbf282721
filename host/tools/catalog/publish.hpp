#pragma once
#include "host/tools/catalog/index.hpp"
#include "host/tools/signature/keys.hpp"

namespace preheat::catalog {

struct PublishRequest {
    std::filesystem::path folder;
    std::vector<std::filesystem::path> lists; // Files, or folders of them. With none, the index is only renewed.
    std::string game;
    bool with_code = false;
    uint32_t valid_days = 0;
    std::function<void()> before_waiting; // Is called if another process is publishing to the folder.
    std::function<void(size_t lists_read, size_t lists)> progress;
};

struct PublishedEntry {
    EngineVersion engine;
    uint64_t pipelines = 0;
    uint64_t programs = 0;
    uint64_t added = 0; // These two count pipelines and programs.
    uint64_t aged_out = 0;
    bool has_code = false;
    uint64_t bytes = 0;
    uint64_t update_bytes = 0; // What a player with the previous version downloads.
};

struct PublishResult {
    uint64_t version = 0;
    uint64_t expires = 0;
    uint64_t lists_merged = 0;
    uint64_t lists_known = 0;            // These had been merged before, and were not counted again.
    std::vector<PublishedEntry> entries; // Those that the lists belong to.
};

// Merges the lists into what the catalog has for the game. Its memory does not grow with the number of lists. After an
// Error, the catalog is as it was.
PublishResult publish(const PublishRequest& request, const signature::SecretKey& key);

} // namespace preheat::catalog
