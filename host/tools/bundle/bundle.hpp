// A bundle is an archive of a set's folder. That holds "preheat-bundle.json", which lists every other file:
//
//   {"format": 1, "name": "player", "version": "1.0", "files": MANIFEST}
//
// Every failure is an Error that names the file and the cause, and changes nothing.
#pragma once
#include "host/core/config/set_rules.hpp"
#include "host/tools/bundle/bundle_file.hpp"
#include "host/tools/files/unpack.hpp"

namespace preheat::bundle {

inline constexpr uint64_t max_bundle_bytes = uint64_t{4} << 30; // Unpacked.
inline constexpr size_t max_bundle_entries = 100'000;
// With room for the headers of as many entries as a bundle may have.
inline constexpr uint64_t max_archive_bytes = max_bundle_bytes + (uint64_t{512} << 20);
inline constexpr uint64_t max_manifest_bytes = 64 << 20;
// An install adds this file to a signed set. No bundle may have it.
inline constexpr const char* installed_key_file = "preheat-bundle.pub";

struct Bundle {
    std::string name;
    std::string version;
    files::Manifest files;                   // With the manifest's own.
    files::Sha256 sha256;                    // Of the archive.
    std::optional<signature::PublicKey> key; // It has signed the archive.
    bool has_shader_code = false;            // In one of its lists.
};

std::string manifest_text(const std::string& name, const std::string& version, const files::Manifest& files);
// `place` names the bundle or the set in messages. A newer format is an Error with the code PREHEAT_INVALID.
Bundle parse_manifest(ByteView text, const std::string& place);

files::UnpackRules unpack_rules(const BundleFile& file);

// Puts a version in quotes and shortens it, unless it is one short word: it stands in a sentence, and must not seem to
// end it.
std::string shown_version(std::string_view version);

// Returns what the rules for a set's INI need to know of a set with these files.
config::SetFacts facts_of(const files::Manifest& files);

// Says which of "plugins", "programs" and "recipes" are among these files. Each is code that would run as the player.
std::vector<std::string> kinds_of_code(const files::Manifest& files);

// Replaces `output` in one step, once the new bundle has been read back and verified. It loads the set's plugins. The
// signature of an earlier bundle at that place is replaced or removed.
Bundle create_bundle(const std::filesystem::path& set_file, const std::filesystem::path& output,
                     const std::optional<std::filesystem::path>& secret_key_file);

// Writes nothing, and runs nothing. An archive that lacks the expected hash or signature is not even opened. The set's
// INI must keep to the rules for sets, as far as the host's settings and the `declared` ones tell.
Bundle verify_bundle(const BundleFile& file, const Expected& expected = {},
                     std::span<const config::Setting> declared = {});

} // namespace preheat::bundle
