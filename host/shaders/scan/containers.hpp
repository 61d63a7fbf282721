// The kinds of archive and compression that are looked into.
#pragma once
#include "host/shaders/scan/input.hpp"

struct archive;

namespace preheat::scan {

struct Container {
    // An indexed archive lists its entries at its end, so reading it takes seeks.
    enum class Kind { compression, streamed_archive, indexed_archive };

    const char* name;
    Kind kind;
    int (*support)(archive*);
    ByteView signature;
    size_t signature_offset = 0;
    std::string_view extension{}; // Of a compressed file.
};

// Null for a plain file. Only libarchive can tell whether the file is what it looks like. Left to guess by itself,
// it would take some text for an archive, and cost more than the whole scan of a small file.
const Container* container_by_head(ByteView head);

// A zip at the end of something else, as in a game that is one executable. Else null.
const Container* container_by_tail(Input& input);

} // namespace preheat::scan
