// The catalogs that the user has added. Each is a file NAME.json in the folder "catalogs" of the user's configuration
// folder. They are no settings, so that no INI of a set or a game, and no variable, can add one.
#pragma once
#include "host/tools/catalog/index.hpp"
#include "host/tools/signature/signature.hpp"

namespace preheat::catalog {

inline constexpr size_t max_added_catalogs = 32;

// An index with its signature, which has been verified.
struct SignedIndex {
    signature::Signature signature;
    Bytes text;
    CatalogIndex index;

    // Throws an Error that starts with `source` unless `key` has signed `text` and that is an index.
    static SignedIndex verify(const signature::Signature& signature, Bytes text, const signature::PublicKey& key,
                              const std::string& source);
};

struct AddedCatalog {
    std::string name;
    std::string url;
    signature::PublicKey key;

    // The folder for the last index and for unfinished downloads. It need not exist.
    [[nodiscard]] std::filesystem::path state_folder() const;
    // Returns nothing before the first fetch, and if the stored index is damaged.
    [[nodiscard]] std::optional<SignedIndex> last_index() const;
    void store_index(const SignedIndex& index) const;
};

// Returns their names in order. It never throws.
std::vector<std::string> added_catalog_names();
// Throws an Error that names the file and the cause.
AddedCatalog read_added_catalog(const std::string& name);

// Makes no connection. Refuses a name that is in use for another URL or key. Returns the catalog as it is stored.
AddedCatalog add_catalog(AddedCatalog catalog);
// What the games have imported stays.
void remove_catalog(const std::string& name);

} // namespace preheat::catalog
