#pragma once
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/setup.hpp"
#include "host/tools/catalog/added_catalogs.hpp"
#include "host/tools/download/client.hpp"

namespace preheat::catalog {

struct FetchProgress {
    enum class Phase { index, waiting_for_another_fetch, lists, importing };

    Phase phase = Phase::index;
    uint64_t done_bytes = 0; // These two count the lists of one game.
    uint64_t total_bytes = 0;
};
// Is called about ten times a second, except while a list is imported. Returns false to cancel.
using OnFetchProgress = std::function<bool(const FetchProgress&)>;

struct FetchedGame {
    std::string game;
    uint64_t lists = 0; // How many were downloaded and imported.
    uint64_t pipelines = 0;
    uint64_t programs = 0;
    uint64_t added = 0;
    std::string remark; // Says why the catalog has nothing for this game's engine.
};

struct FetchResult {
    std::vector<FetchedGame> games;    // Those that the catalog has.
    std::vector<std::string> problems; // One for each game that has got nothing because of an error.
};

// Downloads from one catalog, and imports into the games' caches. [one thread at a time]
class CatalogClient {
public:
    // Gets the current index, with one request if it is the stored one. Throws an Error unless the catalog's key has
    // signed it, and if it has expired or is older than the stored one.
    CatalogClient(AddedCatalog catalog, OnFetchProgress progress);

    [[nodiscard]] const CatalogIndex& index() const { return m_index.index; }
    [[nodiscard]] uint64_t received_bytes() const { return m_client.received_bytes(); }

    // Imports what the caches of `games` lack. A game imports nothing until all its files have arrived. `flags` find
    // each game's settings.
    FetchResult fetch(const config::Flags& flags, const std::set<std::string>& games);

private:
    [[nodiscard]] std::string url_of(const std::string& path) const;
    Bytes get(const std::string& path, uint64_t max_bytes, std::chrono::seconds time_limit);
    SignedIndex get_index(const std::optional<SignedIndex>& stored);
    std::optional<SignedIndex> get_next_index(const signature::Signature& signature);
    FetchedGame fetch_game(const runtime::Setup& setup, const CatalogGame& game);
    void download_lists(std::span<const CatalogFile> lists);
    // Returns nothing for an update that `store` cannot use, in place of which the whole list is needed.
    [[nodiscard]] std::optional<precompile::List> read_downloaded(const CatalogFile& list, const CatalogEntry& entry,
                                                                  std::optional<store::Store>& store) const;
    [[nodiscard]] std::filesystem::path downloaded(const CatalogFile& list) const;
    void remove_outdated_downloads() const;

    AddedCatalog m_catalog;
    OnFetchProgress m_progress;
    download::Client m_client;
    SignedIndex m_index;
    bool m_is_index_stored = false;
};

} // namespace preheat::catalog
