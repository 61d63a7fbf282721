// The kinds of archive and compression that are looked into.
#pragma once
#include <string_view>

struct archive;

namespace preheat::container {

struct Format {
    // An indexed archive lists its entries at its end, so reading it takes seeks. A zip also names each in passing.
    enum class Kind { compression, streamed_archive, zip, indexed_archive };

    const char* name;
    Kind kind;
    int (*support)(archive*);
    std::string_view signature{};
    size_t signature_offset = 0;
    std::string_view extension{}; // Of a compressed file.
};

// Null for a plain file. Only libarchive can tell whether the file is what it looks like. Left to guess by itself,
// it would take some text for an archive, and cost more than the whole scan of a small file.
const Format* format_by_head(std::string_view head);

// A zip that is read by its directory alone.
extern const Format seekable_zip;

} // namespace preheat::container
