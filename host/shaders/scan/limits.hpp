#pragma once
#include <cstddef>
#include <cstdint>

namespace preheat::scan {

// For one file on disk. What lies past a limit is named as a problem.
struct Limits {
    int depth = 8; // Layers of pack or compression: a .tar.gz has two.
    // All layers together may unpack to `unpacked_bytes`, plus `unpacked_ratio` times the file's size.
    uint64_t unpacked_bytes = uint64_t{4} << 30;
    uint64_t unpacked_ratio = 256;
    // Memory for the packs and executables inside archives that must be read in any order, and for their siblings. A
    // larger zip is read from its start, a larger executable as if nothing were appended, and a larger 7z not at all.
    size_t held_bytes = 256 << 20;
    size_t programs = 2'000'000;
    size_t hints = 100'000; // Further ones are dropped, which is no problem.
};

} // namespace preheat::scan
