#include "host/tools/files/manifest_json.hpp"

#include "host/core/base/error.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <algorithm>

namespace preheat::files {
namespace {

namespace json = boost::json;

Entry entry_from_json(const json::value& item, const std::string& path) {
    const std::string kind = text_at(item, "kind");
    if (kind == kind_name(Kind::folder)) {
        return {};
    }
    const int64_t* size = member_at(item, "size").if_int64();
    const auto sha256 = Sha256::from_hex(text_at(item, "sha256"));
    const bool executable = kind == kind_name(Kind::executable);
    if (size == nullptr || *size < 0 || !sha256 || (!executable && kind != kind_name(Kind::file))) {
        fail("the kind, size or SHA-256 of {} is not valid", path);
    }
    return {executable ? Kind::executable : Kind::file, static_cast<uint64_t>(*size), *sha256};
}

std::string indented(const json::value& value, size_t depth) {
    if (depth == 2 || value.is_primitive() || value == json::array{} || value == json::object{}) {
        return serialize(value);
    }
    const std::string margin(2 * depth, ' ');
    std::string lines;
    if (value.is_array()) {
        for (const json::value& element : value.get_array()) {
            lines += format(",\n{}  {}", margin, indented(element, depth + 1));
        }
        return format("[{}\n{}]", ByteView{lines}.substr(1), margin);
    }
    for (const auto& member : value.get_object()) {
        lines +=
            format(",\n{}  {}: {}", margin, serialize(json::value(member.key())), indented(member.value(), depth + 1));
    }
    return format("{{{}\n{}}}", ByteView{lines}.substr(1), margin);
}

} // namespace

json::value manifest_to_json(const Manifest& manifest) {
    json::array list;
    for (const auto& [path, entry] : manifest) {
        json::object item{{"path", path}, {"kind", kind_name(entry.kind)}};
        if (entry.is_file()) {
            item["size"] = entry.size;
            item["sha256"] = entry.sha256.hex();
        } else if (entry.kind != Kind::folder) {
            fail("{} is a {}, and only files and folders can be listed", path, kind_name(entry.kind));
        }
        list.push_back(std::move(item));
    }
    return list;
}

Manifest manifest_from_json(const json::value& list) {
    if (!list.is_array()) {
        fail("the files are not a list");
    }
    Manifest manifest;
    for (const json::value& item : list.get_array()) {
        const std::string path = text_at(item, "path");
        add_entry(manifest, path, entry_from_json(item, path));
    }
    return manifest;
}

std::string write_document(const json::value& object) {
    return indented(object, 0) + '\n';
}

json::value read_document(ByteView text, int64_t known_format) {
    json::parse_options options;
    options.allow_invalid_utf8 = true; // As files' names may be.
    boost::system::error_code error;
    json::value object = json::parse(text, error, {}, options);
    if (error) {
        fail("it is not JSON: {}", error.message());
    }
    const int64_t* version = member_at(object, "format").if_int64();
    if (version == nullptr || *version < 1) {
        fail("\"format\" is not a number from 1");
    }
    if (*version > known_format) {
        refuse("it has format {}, and this Preheat reads format {}. Update Preheat.", *version, known_format);
    }
    return object;
}

const json::value& member_at(const json::value& object, std::string_view key) {
    const json::value* member = object.is_object() ? object.get_object().if_contains(key) : nullptr;
    if (member == nullptr) {
        fail("\"{}\" is missing", key);
    }
    return *member;
}

const json::value& list_at(const json::value& object, const char* key) {
    const json::value& member = member_at(object, key);
    if (!member.is_array()) {
        fail("\"{}\" is not a list", key);
    }
    return member;
}

std::string text_at(const json::value& object, const char* key) {
    const json::string* text = member_at(object, key).if_string();
    if (text == nullptr) {
        fail("\"{}\" is not text", key);
    }
    return {text->data(), text->size()};
}

std::string one_line(const json::value& value, const char* key) {
    const json::string* text = value.if_string();
    if (text == nullptr || std::ranges::any_of(*text, [](unsigned char byte) { return byte < ' '; })) {
        fail("\"{}\" is not one line of text", key);
    }
    return {text->data(), text->size()};
}

std::vector<std::string> lines_at(const json::value& object, const char* key) {
    std::vector<std::string> lines;
    for (const json::value& element : list_at(object, key).get_array()) {
        lines.push_back(one_line(element, key));
    }
    return lines;
}

} // namespace preheat::files
