// Which game is meant, when none is named. The layer names one by Steam's app id, else by its executable.
#pragma once
#include "host/cli/commands.hpp"

namespace preheat::cli {

// A call as if it had named a game. Its log goes to standard error once that is started.
struct NamedCall {
    NamedCall(Call given, const std::string& game);
    void start_log();

    Call call;
    game::Setup setup;
};

// Those that have a cache.
std::vector<std::string> known_games(const game::Setup& setup);

// Equal for equal command lines that start the same file.
std::string launch_name(std::span<const std::string> command);
// The known game that `call.command` starts, by what it started before or else by its words. Only caches that were
// written after `since` are looked into.
std::optional<std::string>
game_started_by(const Call& call, const game::Setup& setup,
                std::filesystem::file_time_type since = std::filesystem::file_time_type::min());

// The one whose files are at `call.paths`.
std::optional<std::string> game_with_files(const Call& call, const game::Setup& setup);

} // namespace preheat::cli
