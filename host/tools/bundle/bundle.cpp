#include "host/tools/bundle/bundle.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/shared_library.hpp"
#include "host/shaders/scan/containers.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/files/relative_path.hpp"
#include "host/tools/files/unpack.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <set>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using config::set_manifest;

constexpr int64_t bundle_format = 1;
constexpr uint64_t max_manifest_bytes = 64 << 20;
// With room for the headers of as many entries as a bundle may have.
constexpr uint64_t max_archive_bytes = max_bundle_bytes + (uint64_t{512} << 20);
const files::UnpackRules rules{.max_bytes = max_bundle_bytes, .max_entries = max_bundle_entries, .links = false};

Bundle parse_manifest(ByteView text, const fs::path& place) {
    try {
        const boost::json::value document = files::read_document(text, bundle_format);
        Bundle bundle{files::text_at(document, "name"), files::text_at(document, "version"),
                      files::manifest_from_json(files::member_at(document, "files"))};
        files::add_entry(bundle.files, set_manifest, files::entry_of_bytes(text));
        return bundle;
    } catch (const Error& error) {
        throw Error{format("{}: {} cannot be used: {}", place.string(), set_manifest, error.what()), error.code()};
    }
}

fs::path folder_of(const std::string& name, const fs::path& sets_folder) {
    if (sets_folder.empty()) {
        refuse("there is no folder for sets, because HOME is not set. Name one with plugins.sets_dir.");
    }
    return sets_folder / config::set_name(name);
}

// Returns nothing if the set's manifest is damaged. Throws if a newer Preheat wrote it.
std::optional<Bundle> installed_in(const fs::path& folder) {
    try {
        return parse_manifest(platform::read_file(folder / set_manifest, max_manifest_bytes), folder);
    } catch (const Error& error) {
        if (error.code() == PREHEAT_INVALID) {
            throw;
        }
        return std::nullopt;
    }
}

// Returns whether a set is there, damaged or not. Throws if something else is, which must not be replaced or removed.
bool holds_set(const fs::path& folder) {
    const fs::file_status status = symlink_status(folder);
    if (!exists(status)) {
        return false;
    }
    if (!is_directory(status) || !is_regular_file(folder / set_manifest)) {
        fail("{}: is not the folder of an installed set, and was left as it is.", folder.string());
    }
    installed_in(folder);
    return true;
}

bool is_intact(const fs::path& folder, const files::Manifest& files) {
    try {
        return !files::difference(files, files::manifest_of_folder(folder));
    } catch (const Error&) {
        return false;
    }
}

// Reads only the file's start.
void require_possible_bundle(const fs::path& file) {
    const platform::InputFile input{file};
    if (input.size() > max_archive_bytes) {
        fail("{}: is not a bundle, because it has {} bytes, and the limit is {}.", file.string(), input.size(),
             max_archive_bytes);
    }
    Bytes head(512, '\0');
    head.resize(input.read_at(0, head.data(), head.size()));
    if (scan::container_by_head(head) == nullptr) {
        fail("{}: is not a bundle, because it is no archive.", file.string());
    }
}

// Whether it is a number, the count of its digits, and its text. A word marks a pre-release, so it is below zero.
using Token = std::tuple<bool, size_t, std::string>;

std::vector<Token> tokens_of(std::string_view version) {
    const std::string digits = "0123456789";
    const std::string letters = "abcdefghijklmnopqrstuvwxyz";
    const std::string text = config::lower(version.substr(0, version.find('+')));
    std::vector<Token> tokens;
    size_t end = text.starts_with('v') && text.find_first_of(digits) == 1 ? 1 : 0;
    for (size_t start = 0; (start = text.find_first_of(digits + letters, end)) != std::string::npos;) {
        const bool is_number = digits.find(text[start]) != std::string::npos;
        end = std::min(text.find_first_not_of(is_number ? digits : letters, start), text.size());
        start = std::min(text.find_first_not_of('0', start), end);
        tokens.emplace_back(is_number, is_number ? end - start : 0, text.substr(start, end - start));
    }
    return tokens;
}

// Compares the numbers and words in two versions of a set, from the left: 1.9 < 1.10-beta < 1.10-rc1 < 1.10 = v1.10.0.
// What follows a '+' does not count, and no version at all is the oldest.
bool is_older_version(std::string_view version, std::string_view other) {
    if (version.empty() || other.empty()) {
        return !other.empty();
    }
    std::vector<Token> ours = tokens_of(version);
    std::vector<Token> theirs = tokens_of(other);
    const Token zero{true, 0, ""};
    ours.resize(std::max(ours.size(), theirs.size()), zero);
    theirs.resize(ours.size(), zero);
    return ours < theirs;
}

// The whole folder is about to be removed, so it must hold no file but those of the set.
void require_only(const files::Manifest& files, const fs::path& folder) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
        if (!is_directory(entry.symlink_status()) &&
            !files.contains(entry.path().lexically_relative(folder).generic_string())) {
            fail("{}: is no part of the set, and would be lost with it. Move it away or delete it first.",
                 entry.path().string());
        }
    }
}

} // namespace

std::string shown_version(std::string_view version) {
    constexpr size_t max_bytes = 40;
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789.-+_~";
    if (!version.empty() && version.size() <= max_bytes &&
        config::lower(version).find_first_not_of(plain) == std::string::npos) {
        return std::string{version};
    }
    std::string start{version.substr(0, max_bytes)};
    std::ranges::replace(start, '"', '\'');
    return format("\"{}{}\"", start, version.size() > max_bytes ? "..." : "");
}

config::SetFacts facts_of(const files::Manifest& files) {
    config::SetFacts facts;
    for (const auto& [path, entry] : files) {
        if (entry.is_file() && files::parent_of(path) == config::set_plugins &&
            platform::SharedLibrary::has_library_suffix(path)) {
            facts.plugins.push_back(fs::path{path}.stem().string());
        }
    }
    return facts;
}

std::vector<std::string> kinds_of_code(const files::Manifest& files) {
    std::set<std::string> kinds;
    for (const auto& [path, entry] : files) {
        if (!entry.is_file()) {
            continue;
        }
        const std::string top = config::lower(path.substr(0, path.find('/')));
        if (top == "recipes") {
            kinds.emplace("recipes");
        } else if (top == config::set_plugins || platform::SharedLibrary::has_library_suffix(config::lower(path))) {
            kinds.emplace("plugins"); // The set's INI can make any of its folders a plugin folder.
        } else if (top == "bin" || top == "lib" || top == "tools" || entry.kind == files::Kind::executable) {
            kinds.emplace("programs");
        }
    }
    return {kinds.begin(), kinds.end()};
}

std::string manifest_text(const std::string& name, const std::string& version, const files::Manifest& files) {
    return files::write_document(boost::json::object{
        {"format", bundle_format}, {"name", name}, {"version", version}, {"files", files::manifest_to_json(files)}});
}

Bundle verify_bundle(const fs::path& file, const std::optional<files::Sha256>& published,
                     std::span<const config::Setting> declared) {
    const Hash state = platform::file_state(file).version;
    require_possible_bundle(file);
    if (published) {
        if (const files::Sha256 sha256 = files::entry_of_file(file).sha256; sha256 != *published) {
            fail("{}: its SHA-256 is {}, and {} was published.", file.string(), sha256.hex(), published->hex());
        }
    }
    Bytes text;
    Bytes ini;
    const files::Manifest found = files::read_archive(file, rules, [&](const std::string& path, ByteView piece) {
        if (path == set_manifest && text.append(piece).size() > max_manifest_bytes) {
            fail("{} is past the limit of {} bytes", path, max_manifest_bytes);
        }
        if (path == config::set_ini && ini.append(piece).size() > config::max_ini_bytes) {
            fail("{} is past the limit of {} bytes", path, config::max_ini_bytes);
        }
    });
    if (!found.contains(set_manifest)) {
        fail("{}: is not a bundle, because it has no {}.", file.string(), set_manifest);
    }
    Bundle bundle = parse_manifest(text, file);
    if (const auto difference = files::difference(bundle.files, found)) {
        fail("{}: {}.", file.string(), *difference);
    }
    try {
        bundle.name = config::set_name(bundle.name);
        const std::vector<std::string> refusals = config::refused_entries(
            config::parse_ini(ini, config::set_ini), config::set_ini, declared, facts_of(bundle.files));
        if (!refusals.empty()) {
            fail("{}", boost::algorithm::join(refusals, " "));
        }
    } catch (const Error& error) {
        fail("{}: {}", file.string(), error.what());
    }
    bundle.sha256 = published ? *published : files::entry_of_file(file).sha256;
    if (platform::file_state(file).version != state) {
        fail("{}: changed while it was read.", file.string());
    }
    return bundle;
}

Installation install_bundle(const fs::path& file, const std::optional<files::Sha256>& published,
                            std::span<const config::Setting> declared, const fs::path& sets_folder,
                            Downgrade downgrade) {
    Installation result{verify_bundle(file, published, declared)};
    result.folder = folder_of(result.bundle.name, sets_folder);
    holds_set(result.folder); // Before a lock is put beside the target of a link.
    files::Publication publication{result.folder};
    result.replaced = holds_set(result.folder);
    if (result.replaced) {
        Bundle installed = installed_in(result.folder).value_or(result.bundle);
        if (downgrade == Downgrade::refuse && is_older_version(result.bundle.version, installed.version)) {
            fail("{}: has version {}, which is newer than the bundle's {}. To go back, add --allow-downgrade.",
                 result.folder.string(), shown_version(installed.version), shown_version(result.bundle.version));
        }
        installed.files.insert(result.bundle.files.begin(), result.bundle.files.end());
        require_only(installed.files, result.folder);
    }
    result.changed = !result.replaced || !is_intact(result.folder, result.bundle.files);
    if (result.changed) {
        files::unpack_archive(file, publication.fresh_folder(), rules);
        publication.replace(result.bundle.files);
    }
    return result;
}

fs::path remove_set(const std::string& name, const fs::path& sets_folder) {
    fs::path folder = folder_of(name, sets_folder);
    // A removal that was killed has left files in its work folder, which the next publication clears.
    if (!holds_set(folder) && !exists(files::sibling_of(folder, "work"))) {
        fail("{}", config::missing_set(name, sets_folder));
    }
    files::Publication publication{folder};
    if (const auto installed = installed_in(folder)) {
        require_only(installed->files, folder);
    }
    publication.withdraw();
    return folder;
}

} // namespace preheat::bundle
