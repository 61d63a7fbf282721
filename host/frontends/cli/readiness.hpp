// Finds out how ready each game is, within a time that does not grow with the number of games.
#pragma once
#include "host/frontends/cli/commands.hpp"
#include "host/tools/launcher/game_list.hpp"

namespace preheat::cli {

struct Readiness {
    // Why there is no check that holds.
    enum class Doubt { not_checked, driver_changed, files_changed, files_too_slow, no_device };

    std::optional<launcher::LastCheck> check;
    Doubt doubt = Doubt::not_checked;
    std::string problem; // Why a new check has failed.
};

// Returns one for each game. A stored check counts only once its driver and its files are seen to be unchanged. The
// first few games without such a check are checked now, as `status` would.
std::vector<Readiness> readiness_of(std::span<const launcher::ListedGame> games, const config::Flags& flags,
                                    const runtime::Setup& setup);

} // namespace preheat::cli
