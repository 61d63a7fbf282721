// Fetching from all added catalogs while the user waits, for `catalog fetch` and `precompile`.
#pragma once
#include "host/tools/catalog/catalog_client.hpp"

#include <boost/json/array.hpp>

namespace preheat::cli {

struct CatalogOutcome {
    std::string name;
    std::optional<uint64_t> version; // None if no index was accepted.
    uint64_t games_offered = 0;
    uint64_t bytes = 0;
    catalog::FetchResult result; // Each problem starts with the catalog's name.
};

// A catalog that fails does not stop the others. `progress_style` is the value of --progress. Without an added
// catalog, it makes no connection.
std::vector<CatalogOutcome> fetch_from_catalogs(const config::Flags& flags, const std::set<std::string>& games,
                                                const std::string& progress_style);

boost::json::array json_of(std::span<const CatalogOutcome> outcomes);
// `The catalog "NAME": PROBLEM`
std::string catalog_problem_text(const std::string& catalog, std::string_view problem);
// Says what a catalog has brought a game.
std::string fetched_text(const std::string& catalog, const catalog::FetchedGame& game);

} // namespace preheat::cli
