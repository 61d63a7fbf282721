#pragma once
#include <preheat/container.hpp>

namespace preheat::container {

// A zip near the end of something else, as in a game that is one executable. libarchive finds one only in the last
// 16 KiB, and a zip64 only if its offsets count from the start of the file. So it is shown just this part of the file.
struct AppendedZip {
    uint64_t origin = 0; // From where the zip's own offsets count.
    uint64_t first_entry = 0;
    uint64_t end = 0; // Without its comment.
    uint64_t comment_bytes = 0;
};

// `head` has at least the first 4 bytes of a source that has as many. Returns none for a source that is in order.
std::optional<AppendedZip> find_appended_zip(const Source& source, std::string_view head);

} // namespace preheat::container
