#include "host/tools/files/stamp.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/files/relative_path.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/json/value_from.hpp>

#include <algorithm>

namespace preheat::files {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int64_t stamp_format = 1;
constexpr size_t version_hash_digits = 16;

json::object content_of(const Stamp& stamp) {
    json::array enable;
    for (const IniEdit& edit : stamp.enable) {
        enable.push_back(
            json::object{{"section", edit.section}, {"key", edit.key}, {"value", json::value_from(edit.value_parts)}});
    }
    return {{"format", stamp_format},
            {"name", stamp.name},
            {"preset", stamp.preset},
            {"made_from", json::value_from(stamp.made_from)},
            {"products", manifest_to_json(stamp.products)},
            {"run_time_files", json::value_from(stamp.run_time_files)},
            {"game_ini", stamp.game_ini},
            {"enable", std::move(enable)}};
}

Stamp parse_stamp(ByteView text) {
    const json::value object = read_document(text, stamp_format);
    Stamp stamp;
    stamp.name = text_at(object, "name");
    stamp.preset = text_at(object, "preset");
    stamp.products = manifest_from_json(member_at(object, "products"));
    stamp.run_time_files = lines_at(object, "run_time_files");
    stamp.game_ini = text_at(object, "game_ini");
    if (const json::object* facts = member_at(object, "made_from").if_object()) {
        for (const auto& fact : *facts) {
            stamp.made_from[std::string{fact.key()}] =
                fact.value().is_string() ? fact.value().get_string().subview() : "";
        }
    }
    for (const json::value& edit : list_at(object, "enable").get_array()) {
        stamp.enable.push_back({one_line(member_at(edit, "section"), "section"),
                                one_line(member_at(edit, "key"), "key"), lines_at(edit, "value")});
    }
    if (!is_plain_name(stamp.name) || !is_plain_name(stamp.preset)) {
        fail("its name or its preset is not a plain name");
    }
    if (!stamp.enable.empty() || !stamp.game_ini.empty()) {
        check_path(stamp.game_ini);
    }
    if (stamp_text(stamp) != text) {
        fail("it has changed since it was written");
    }
    return stamp;
}

// The mark holds the hash of its stamp, so publishing another stamp also ends the mark.
std::string mark_for(const fs::path& output) {
    return format("1 {}\n", entry_of_file(output / stamp_file_name).sha256.hex());
}

} // namespace

std::string IniEdit::value(std::string_view folder) const {
    return boost::algorithm::join(value_parts, folder);
}

bool Stamp::is_run_time_file(const std::string& path) const {
    return path != stamp_file_name && !products.contains(path) &&
           std::ranges::any_of(run_time_files, [&](const std::string& pattern) { return fits_pattern(path, pattern); });
}

void Stamp::erase_with_game_folders(Manifest& found, std::string_view path) const {
    for (; !path.empty() && !products.contains(path); path = parent_of(path)) {
        found.erase(std::string{path});
    }
}

std::string version_name(const Stamp& stamp) {
    return format("{}-{}-{}", stamp.name, stamp.preset, sha256_of(stamp.products).hex().substr(0, version_hash_digits));
}

bool is_version_name(std::string_view name, const std::string& recipe_name) {
    const size_t last_dash = name.find_last_not_of("0123456789abcdef");
    return name.starts_with(recipe_name + '-') && name[last_dash] == '-' &&
           name.size() - last_dash == version_hash_digits + 1;
}

std::string stamp_text(const Stamp& stamp) {
    json::value object(content_of(stamp));
    const Sha256 checksum = sha256_of(write_document(object));
    object.get_object()["checksum"] = checksum.hex();
    return write_document(object);
}

Stamp read_stamp(const fs::path& output) {
    const fs::path file = output / stamp_file_name;
    if (std::error_code ignored; fs::symlink_status(file, ignored).type() == fs::file_type::not_found) {
        fail("{}: {}", output.string(),
             fs::exists(output, ignored) ? "has no stamp, so it is not the output of a build" : "is not there");
    }
    const Bytes text = platform::read_file(file, max_document_bytes);
    try {
        return parse_stamp(text);
    } catch (const Error& error) {
        throw Error{format("{}: the stamp cannot be used: {}", file.string(), error.what()), error.code()};
    }
}

std::optional<std::string> products_difference(const fs::path& folder, const Stamp& stamp) {
    std::vector<std::string> made_by_game;
    const auto leave_out = [&](const std::string& path) {
        if (stamp.is_run_time_file(path)) {
            made_by_game.push_back(path);
            return true;
        }
        return path == stamp_file_name;
    };
    Manifest found = manifest_of_folder(folder, {.leave_out = leave_out});
    for (const std::string& path : made_by_game) {
        stamp.erase_with_game_folders(found, path);
    }
    return difference(stamp.products, found);
}

void clear_run_time_files(const fs::path& folder, const Stamp& stamp) {
    std::vector<std::string> made_by_game;
    for (fs::recursive_directory_iterator next{folder}; next != fs::recursive_directory_iterator{}; ++next) {
        if (std::string path = next->path().lexically_relative(folder).generic_string(); stamp.is_run_time_file(path)) {
            made_by_game.push_back(std::move(path));
            next.disable_recursion_pending();
        }
    }
    for (const std::string& path : made_by_game) {
        platform::remove_tree(folder / path);
        for (auto parent = parent_of(path);
             !parent.empty() && !stamp.products.contains(parent) && fs::is_empty(folder / parent);
             parent = parent_of(parent)) {
            platform::remove_tree(folder / parent);
        }
    }
}

Stamp verified_output(const fs::path& output) {
    Stamp stamp = read_stamp(output);
    if (is_unfinished(output)) {
        fail("{}: its last rebuild failed or has not ended, so it may be out of date. Build it again.",
             output.string());
    }
    if (const auto found = products_difference(output, stamp)) {
        fail("{}: {}", output.string(), *found);
    }
    return stamp;
}

void mark_unfinished(const fs::path& output) {
    if (is_unfinished(output)) {
        return;
    }
    const fs::path path = sibling_of(output, "unfinished");
    platform::remove_tree(path);
    platform::write_new_file(path, mark_for(output));
    platform::sync_path(path);
}

void clear_unfinished(const fs::path& output) {
    platform::remove_tree(sibling_of(output, "unfinished"));
}

bool is_unfinished(const fs::path& output) {
    const fs::path file = sibling_of(output, "unfinished");
    if (!fs::exists(file)) {
        return false;
    }
    const std::string wanted = mark_for(output);
    const Bytes mark = platform::read_file(file, 4096);
    // A mark that is truncated or has another format also means unfinished.
    return mark == wanted || mark.size() != wanted.size() || !mark.starts_with("1 ");
}

} // namespace preheat::files
