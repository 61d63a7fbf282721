// What play shows about the work that is done for an unmodified game, so that work which does not pay can stop.
// docs/predictions.md has the rules. Only what play has created since the game last changed counts. [any thread]
#pragma once
#include "host/core/store/store.hpp"

#include <filesystem>
#include <set>

namespace preheat::precompile {

// An unmodified game that has been played on this machine.
struct PlayedGame {
    std::filesystem::path executable; // A change of this file is an update. The path may be empty.
    uint64_t plays = 0;
};

struct Payoff {
    // The SPIR-V modules of the latest pipelines, and how many of them are in the game's files. Both are 0 if no module
    // is known to be there.
    uint64_t modules_played = 0;
    uint64_t modules_in_files = 0;
    uint64_t guesses = 0;
    uint64_t guesses_used = 0;
    // What play has added since there were enough guesses to judge.
    uint64_t later_pipelines = 0;
    uint64_t later_plays = 0;

    // Both of these are false while play has shown too little.
    [[nodiscard]] bool files_pay() const;
    [[nodiscard]] bool files_do_not_pay() const;
    [[nodiscard]] bool guesses_do_not_pay() const;
    // Returns a sentence for each kind of work that does not pay.
    [[nodiscard]] std::vector<std::string> reasons() const;
};

// Stores which SPIR-V modules the game's files hold.
void note_shipped_modules(store::Store& store, const std::set<Hash>& modules);
// It reads only what the store has written. If the game has changed, it stores that the counts start again.
// Those of the guesses also do so if `device_key` differs from the one that was last given.
Payoff measure_payoff(store::Store& store, const PlayedGame& game, const std::optional<Hash>& device_key = {});

} // namespace preheat::precompile
