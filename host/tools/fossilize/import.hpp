#pragma once
#include "host/precompile/usage/history.hpp"
#include "host/shaders/translate/stages.hpp"
#include "host/tools/fossilize/archives.hpp"
#include "host/vulkan/device/profile.hpp"

namespace preheat::fossilize {

inline constexpr size_t max_json_bytes = 8 << 20; // Of an entry, or of a module's before its code.
inline constexpr size_t max_problems = 100;

struct Sources {
    Archives archives;
    std::vector<std::filesystem::path> others; // Files that are no archives, and folders with files named *.list.
    std::vector<std::string> problems;
};

// A folder stands for all files named *.foz in and below it. A bad one among those is a problem. One that is named
// by itself, or a folder with only bad ones, is an Error.
Sources open_sources(std::span<const std::filesystem::path> paths);

struct Imported {
    uint64_t pipelines = 0;
    uint64_t added = 0;                // Of those, the ones that were not known.
    uint64_t left_out = 0;             // They are damaged, or need an object that is.
    uint64_t ray_tracing = 0;          // The ray tracing pipelines in the archives, whether or not they are left out.
    std::vector<std::string> problems; // The first few causes.
    vulkan::DeviceChoice choice;
};

// Stores the pipelines as recordings, and lists them in the archives' order.
Imported import_archives(Archives& archives, store::Store& store, const translate::Stages& stages,
                         precompile::History& history);

} // namespace preheat::fossilize
