#pragma once
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/tools/launcher/games.hpp"

namespace preheat::cli {

// A command line as if it had named a game with --game, and that game's Setup.
struct NamedGame {
    NamedGame(Options given, const std::string& game)
        : options(std::move(given)), setup({launcher::flags_for_game(options.flags, game)}) {
        options.flags.game = game;
    }

    // Sends the log to standard error.
    void start_log() {
        setup.start_log([](Log::Level, const std::string& line) { print_stderr(line); });
    }

    Options options;
    runtime::Setup setup;
};

} // namespace preheat::cli
