#include "host/tools/bundle/installed_sets.hpp"

#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/bundle/shader_code.hpp"
#include "host/tools/files/publication.hpp"

#include <algorithm>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using config::set_manifest;
using signature::PublicKey;

fs::path folder_of(const std::string& name, const fs::path& sets_folder) {
    if (sets_folder.empty()) {
        refuse("there is no folder for sets, because HOME is not set. Name one with plugins.sets_dir.");
    }
    return sets_folder / config::set_name(name);
}

Bundle manifest_in(const fs::path& folder) {
    return parse_manifest(platform::read_file(folder / set_manifest, max_manifest_bytes), folder.string());
}

// A key that cannot be read is an error. Taking it for none would let anyone sign an upgrade.
std::optional<PublicKey> key_in(const fs::path& folder) {
    const fs::path file = folder / installed_key_file;
    if (!exists(symlink_status(file))) {
        return std::nullopt;
    }
    return PublicKey::parse(platform::read_file(file, signature::max_file_bytes), file.string());
}

// Returns nothing if the set's manifest is damaged. Throws if a newer Preheat wrote it.
std::optional<Bundle> installed_in(const fs::path& folder) {
    try {
        return manifest_in(folder);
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
        if (!is_directory(entry.symlink_status()) && entry.path() != folder / installed_key_file &&
            !files.contains(entry.path().lexically_relative(folder).generic_string())) {
            fail("{}: is no part of the set, and would be lost with it. Move it away or delete it first.",
                 entry.path().string());
        }
    }
}

// Returns whether the installed set has a key. If it has, that key has signed `bundle`.
bool require_same_key(const BundleFile& file, Bundle& bundle, const fs::path& folder) try {
    const std::optional<PublicKey> key = key_in(folder);
    if (key && bundle.key != key) {
        // A signature that minisign made does not name its key, and has not been checked yet.
        bundle.key = check_signature(file, key);
    }
    return key.has_value();
} catch (const Error& error) {
    const std::string_view cause = error.what();
    fail("{}{} An upgrade needs the key of the installed set. To change to another key, first run: preheat bundle "
         "remove {}",
         cause, cause.ends_with('.') ? "" : ".", bundle.name);
}

} // namespace

Installation install_bundle(const BundleFile& file, const Expected& expected, std::span<const config::Setting> declared,
                            const fs::path& sets_folder, Downgrade downgrade) {
    const Hash state = platform::file_state(file.path).version;
    Installation result{verify_bundle(file, expected, declared)};
    result.folder = folder_of(result.bundle.name, sets_folder);
    holds_set(result.folder); // Before a lock is put beside the target of a link.
    files::Publication publication{result.folder};
    result.replaced = holds_set(result.folder);
    if (result.replaced) {
        result.has_known_key = require_same_key(file, result.bundle, result.folder);
        if (platform::file_state(file.path).version != state) {
            fail("{}: changed while it was read.", file.name);
        }
        Bundle installed = installed_in(result.folder).value_or(result.bundle);
        if (downgrade == Downgrade::refuse && is_older_version(result.bundle.version, installed.version)) {
            fail("{}: has version {}, which is newer than the bundle's {}. To go back, add --allow-downgrade.",
                 result.folder.string(), shown_version(installed.version), shown_version(result.bundle.version));
        }
        installed.files.insert(result.bundle.files.begin(), result.bundle.files.end());
        require_only(installed.files, result.folder);
    }
    files::Manifest files = result.bundle.files;
    if (result.bundle.key) {
        files::add_entry(files, installed_key_file, files::entry_of_bytes(result.bundle.key->file_text()));
    }
    result.changed = !result.replaced || !is_intact(result.folder, files);
    if (result.changed) {
        files::unpack_archive(file.path, publication.fresh_folder(), unpack_rules(file));
        if (result.bundle.key) {
            platform::write_new_file(publication.fresh_folder() / installed_key_file, result.bundle.key->file_text());
        }
        publication.replace(files);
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

std::vector<InstalledSet> installed_sets(const fs::path& sets_folder) {
    std::vector<InstalledSet> sets;
    std::error_code error;
    for (const fs::path& folder : fs::directory_iterator{sets_folder, error}) {
        if (std::error_code ignored; !exists(folder / set_manifest, ignored)) {
            continue;
        }
        try {
            Bundle bundle = manifest_in(folder);
            bundle.key = key_in(folder);
            bundle.has_shader_code = has_shader_code(folder, bundle.files);
            sets.push_back({.folder = folder, .bundle = std::move(bundle)});
        } catch (const Error& problem) {
            sets.push_back({.folder = folder, .problem = problem.what()});
        }
    }
    if (error && error != std::errc::no_such_file_or_directory && !sets_folder.empty()) {
        fail("{}: cannot be read: {}", sets_folder.string(), error.message());
    }
    std::ranges::sort(sets, {}, &InstalledSet::folder);
    return sets;
}

} // namespace preheat::bundle
