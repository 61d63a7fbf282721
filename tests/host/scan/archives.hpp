#pragma once
#include "host/base/bytes.hpp"

#include <vector>

namespace preheat::test {

using Entries = std::vector<std::pair<std::string, Bytes>>;

// `format` and `options` are libarchive's: "zip", "7zip", "pax", "cpio"; "compression=store".
Bytes archive_of(const char* format, const Entries& entries, const char* options = "");
// "gzip", "xz", "zstd", ...
Bytes compressed(const char* filter, const Bytes& bytes);
Bytes noise(size_t size);

} // namespace preheat::test
