// The inputs of stages and pipelines (inputs.hpp), as lists carry them: with no path and no part of the game.
#pragma once
#include "host/precompile/usage/inputs.hpp"
#include "host/precompile/usage/list_format.hpp"

#include <map>

namespace preheat::precompile {

struct ListExport;
struct ListImport;

// Those of a cache's inputs that a list may carry, by the hashes of their entries.
struct ListedInputs {
    struct Stage {
        Bytes bytes;
        Hash program; // The one that it is translated from, before any `finish`.
    };
    struct Pipeline {
        Bytes draft;
        std::set<Hash> names; // What the history calls it. Drafts that differ only in paths become one.
    };

    std::map<Hash, Stage> stages;
    std::map<Hash, Pipeline> pipelines;
};

ListedInputs listed_inputs(store::Store& store);

// Returns a set that has the keys of the stage inputs which only a stranger's list has given, and which no pipeline
// from play or from a trusted list needs.
std::unordered_set<Hash> strangers_stage_inputs(store::Store& store, History& history);

// These are the rows of list_kinds.cpp.
void check_stage_inputs(const ListEntry& entry);
void export_stage_inputs(ListExport& to);
void import_stage_inputs(const ListEntry& entry, ListImport& to);
void export_pipeline_inputs(ListExport& to);
void import_pipeline_inputs(const ListEntry& entry, ListImport& to);

} // namespace preheat::precompile
