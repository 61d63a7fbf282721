// The JSON of stamps and of bundles' manifests. A manifest is a list in the order of its paths:
//
//   {"path": "spv", "kind": "folder"}
//   {"path": "spv/blur.spv", "kind": "file" or "executable", "size": 1820, "sha256": "64 digits"}
//
// What reads throws an Error that gives the cause, but not the file.
#pragma once
#include "host/tools/files/manifest.hpp"

namespace boost::json {
class value;
}

namespace preheat::files {

inline constexpr uint64_t max_document_bytes = 256 << 20;

// Throws for a link or a special file.
boost::json::value manifest_to_json(const Manifest& manifest);
// Every path is checked, as by add_entry().
Manifest manifest_from_json(const boost::json::value& list);

// Writes an object with a line for each of its members, and for each of theirs.
std::string write_document(const boost::json::value& object);
// Reads an object whose "format" is a number. One above `known_format` is an Error with the code PREHEAT_INVALID.
boost::json::value read_document(ByteView text, int64_t known_format);

// Each throws an Error that names `key` if `object` lacks it or has something else there.
const boost::json::value& member_at(const boost::json::value& object, std::string_view key);
const boost::json::value& list_at(const boost::json::value& object, const char* key);
std::string text_at(const boost::json::value& object, const char* key);
std::vector<std::string> lines_at(const boost::json::value& object, const char* key);
// Throws an Error that names `key` unless `value` is text without control characters.
std::string one_line(const boost::json::value& value, const char* key);

} // namespace preheat::files
