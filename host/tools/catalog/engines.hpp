// Which entry of a catalog a list belongs to, and which entries a player needs.
#pragma once
#include "host/core/store/store.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "host/tools/catalog/index.hpp"

namespace preheat::catalog {

// Returns a list for each engine of the list's device configurations, with the pipelines that those have created. What
// no configuration has created is in every part.
std::map<EngineVersion, precompile::List> split_by_engine(precompile::List list);

// Returns each engine with which the game has been played on this machine, in the versions of that engine's last play.
std::set<EngineVersion> played_engines(store::Store& store);

// Returns the entries of the `played` engines. Before the first play it returns the newest version of each engine.
std::vector<CatalogEntry> entries_for(const CatalogGame& game, const std::set<EngineVersion>& played);

} // namespace preheat::catalog
