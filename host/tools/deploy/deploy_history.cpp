#include "host/tools/deploy/deploy_history.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/files/manifest_json.hpp"

#include <boost/json/value_from.hpp>

#include <span>

namespace preheat::deploy {
namespace {

namespace json = boost::json;
using files::list_at;
using files::member_at;
using files::text_at;

constexpr int64_t history_format = 1;
constexpr size_t max_versions = 20;

json::object to_json(const EnabledVersion& version) {
    json::array keys;
    for (const EnabledKey& key : version.keys) {
        keys.push_back(json::object{{"section", key.section},
                                    {"key", key.key},
                                    {"value", key.value},
                                    {"names_version", key.names_version},
                                    {"before", key.before ? json::value(*key.before) : json::value()}});
    }
    return {{"preset", version.stamp.preset},
            {"deployer", version.deployer},
            {"path", version.path},
            {"products", files::manifest_to_json(version.stamp.products)},
            {"run_time_files", json::value_from(version.stamp.run_time_files)},
            {"keys", std::move(keys)}};
}

EnabledVersion from_json(const json::value& object, const std::string& recipe_name) {
    EnabledVersion version{.stamp = {.name = recipe_name, .preset = text_at(object, "preset")}};
    version.stamp.products = files::manifest_from_json(member_at(object, "products"));
    version.deployer = text_at(object, "deployer");
    version.path = text_at(object, "path");
    version.stamp.run_time_files = files::lines_at(object, "run_time_files");
    for (const json::value& key : list_at(object, "keys").get_array()) {
        version.keys.push_back(
            {text_at(key, "section"), text_at(key, "key"), text_at(key, "value"),
             member_at(key, "names_version") == true,
             member_at(key, "before").is_null() ? std::nullopt : std::optional{text_at(key, "before")}});
    }
    return version;
}

std::string checksum_of(const json::value& versions) {
    return files::sha256_of(files::write_document(json::object{{"versions", versions}})).hex();
}

} // namespace

History read_history(const std::filesystem::path& file, const std::string& recipe_name) {
    History history;
    if (!exists(file)) {
        return history;
    }
    const Bytes text = platform::read_file(file, files::max_document_bytes);
    try {
        const json::value document = files::read_document(text, history_format);
        for (const json::value& version : list_at(document, "versions").get_array()) {
            history.push_back(from_json(version, recipe_name));
        }
        // A rollback writes these values into the game's INI.
        if (text_at(document, "checksum") != checksum_of(list_at(document, "versions"))) {
            fail("it does not match its checksum");
        }
    } catch (const Error& error) {
        throw Error{format("{}: the list of earlier versions cannot be used: {}{}", file.string(), error.what(),
                           error.code() == PREHEAT_INVALID ? "" : ". Remove it to start a new one."),
                    error.code()};
    }
    return history;
}

void write_history(const std::filesystem::path& file, const History& history) {
    json::array versions;
    for (const EnabledVersion& version : std::span{history}.last(std::min(history.size(), max_versions))) {
        versions.push_back(to_json(version));
    }
    const std::string text = files::write_document(
        json::object{{"format", history_format}, {"versions", versions}, {"checksum", checksum_of(versions)}});
    if (!exists(file) || platform::read_file(file, files::max_document_bytes) != text) {
        platform::write_file_atomically(file, text);
    }
}

} // namespace preheat::deploy
