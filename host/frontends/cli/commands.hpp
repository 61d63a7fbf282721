#pragma once
#include "host/precompile/shard.hpp"
#include "host/runtime/setup.hpp"

#include <optional>

namespace preheat::cli {

enum ExitStatus : int { done = 0, work_failed = 1, wrong_call = 2 };

// The command line, parsed.
struct Options {
    config::Flags flags;
    bool json = false;
    std::vector<std::filesystem::path> paths;
    std::optional<uint32_t> device;
    std::vector<std::string> command;
    bool all_games = false;
    bool before_play = false;
    bool retry_failed = false;
    bool strict = false;
    precompile::Shard shard;
    std::filesystem::path dxvk;
    std::string progress;
    std::string setting;
    std::string value;
    std::filesystem::path output;
    bool with_code = false;

    std::string preset;
    std::vector<std::string> inputs;     // "NAME=PATH"
    std::vector<std::string> parameters; // "NAME=VALUE"
    bool reuse = false;
    bool update = false;
    bool download = false;

    std::filesystem::path runtime;
    bool enable = false;
    bool rollback = false;
    std::optional<std::string> sha256;
    std::optional<std::string> key; // A key's file, or a public key itself.
    bool allow_downgrade = false;
    std::string set_name;

    std::string catalog_name;
    std::string catalog_url;
    uint32_t valid_days = 90;

    std::vector<std::filesystem::path> samples;
    uint32_t time_limit_s = 30;
};

using Command = ExitStatus(const Options& options, const runtime::Setup& setup);

Command scan_files;
Command precompile;
Command show_status;
Command show_games;
Command run_doctor;
Command list_settings;
Command get_setting;
Command set_setting;
Command list_plugins;
Command verify_cache;
Command prune_cache;
Command remove_cache;
Command import_lists;
Command export_list;
Command write_report;
Command build_recipe;
Command deploy_products;
Command create_bundle;
Command verify_bundle;
Command install_bundle;
Command list_bundles;
Command remove_bundle;
Command generate_catalog_key;
Command publish_catalog;
Command add_catalog;
Command list_catalogs;
Command remove_catalog;
Command fetch_catalogs;

// It ends the process as the game has ended. It makes its own Setup, whose open files the game must not inherit.
[[noreturn]] void run_game(const Options& options);

// It has no Setup, which would load the user's plugins into this process, and perhaps the broken one among them.
ExitStatus check_plugin_file(const Options& options);
// The hidden command of the child processes that check_plugin_file() starts.
inline constexpr const char* checker_command = "checker";

} // namespace preheat::cli
