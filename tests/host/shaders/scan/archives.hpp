#pragma once
#include "host/core/base/bytes.hpp"

#include <vector>

namespace preheat::test {

using Entries = std::vector<std::pair<std::string, Bytes>>;

// `format` and `options` are libarchive's: "zip", "7zip", "pax", "cpio"; "compression=store".
Bytes archive_of(const char* format, const Entries& entries, const char* options = "");
// libarchive cannot write these, or not as their usual makers do. Each holds one file, uncompressed.
Bytes gnu_ar_of(const std::string& name, const Bytes& content);
Bytes cab_of(const std::string& name, const Bytes& content);
Bytes rar4_of(const std::string& name, const Bytes& content);
Bytes rar5_of(const std::string& name, const Bytes& content); // Name and content have under 100 bytes.
// `stream` is stored as it is, and the headers give the size and the checksum of `content`.
Bytes deflate64_zip_of(const std::string& name, const Bytes& stream, const Bytes& content);
// "gzip", "xz", "zstd", ...
Bytes compressed(const char* filter, const Bytes& bytes);
Bytes noise(size_t size);

} // namespace preheat::test
