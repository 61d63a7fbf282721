// A bundle is an archive of a set's folder. That holds "preheat-bundle.json", which lists every other file:
//
//   {"format": 1, "name": "player", "version": "1.0", "files": MANIFEST}
//
// Every failure is an Error that names the file and the cause, and changes nothing.
#pragma once
#include "host/core/config/set_rules.hpp"
#include "host/tools/files/manifest.hpp"

namespace preheat::bundle {

inline constexpr uint64_t max_bundle_bytes = uint64_t{4} << 30; // Unpacked.
inline constexpr size_t max_bundle_entries = 100'000;

struct Bundle {
    std::string name;
    std::string version;
    files::Manifest files; // With the manifest's own.
    files::Sha256 sha256;  // Of the archive.
};

std::string manifest_text(const std::string& name, const std::string& version, const files::Manifest& files);

// Puts a version in quotes and shortens it, unless it is one short word: it stands in a sentence, and must not seem to
// end it.
std::string shown_version(std::string_view version);

// Returns what the rules for a set's INI need to know of a set with these files.
config::SetFacts facts_of(const files::Manifest& files);

// Says which of "plugins", "programs" and "recipes" are among these files. Each is code that would run as the player.
std::vector<std::string> kinds_of_code(const files::Manifest& files);

// Replaces `output` in one step, once the new bundle has been read back and verified. It loads the set's plugins.
Bundle create_bundle(const std::filesystem::path& set_file, const std::filesystem::path& output);

// Writes nothing, and runs nothing. An archive without the `published` hash is not even opened. The set's INI must
// keep to the rules for sets, as far as the host's settings and the `declared` ones tell.
Bundle verify_bundle(const std::filesystem::path& file, const std::optional<files::Sha256>& published = {},
                     std::span<const config::Setting> declared = {});

struct Installation {
    Bundle bundle;
    std::filesystem::path folder;
    bool changed = false;  // False if it was there already, and whole.
    bool replaced = false; // There was a set of this name.
};

enum class Downgrade { refuse, allow };

Installation install_bundle(const std::filesystem::path& file, const std::optional<files::Sha256>& published,
                            std::span<const config::Setting> declared, const std::filesystem::path& sets_folder,
                            Downgrade downgrade);
// Returns the folder that it had.
std::filesystem::path remove_set(const std::string& name, const std::filesystem::path& sets_folder);

} // namespace preheat::bundle
