// Installs, lists and removes sets. An installed set is a folder with the files of its bundle. If the bundle was
// signed, the folder also has the public key, and only that key can sign an upgrade.
//
// Every failure is an Error that names the file and the cause, and changes nothing.
#pragma once
#include "host/tools/bundle/bundle.hpp"

namespace preheat::bundle {

struct Installation {
    Bundle bundle;
    std::filesystem::path folder;
    bool changed = false;       // False if it was there already, and whole.
    bool replaced = false;      // There was a set of this name.
    bool has_known_key = false; // That set had a key, which has signed the bundle too.
};

enum class Downgrade { refuse, allow };

Installation install_bundle(const BundleFile& file, const Expected& expected, std::span<const config::Setting> declared,
                            const std::filesystem::path& sets_folder, Downgrade downgrade);
// Returns the folder that it had.
std::filesystem::path remove_set(const std::string& name, const std::filesystem::path& sets_folder);

struct InstalledSet {
    std::filesystem::path folder;
    Bundle bundle;       // Without its hash. The files are as the manifest lists them, and are not checked.
    std::string problem; // Why the manifest or the key cannot be read. If there is one, `bundle` is empty.
};

// In the order of their names.
std::vector<InstalledSet> installed_sets(const std::filesystem::path& sets_folder);

} // namespace preheat::bundle
