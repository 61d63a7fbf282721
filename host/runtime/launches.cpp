#include "host/runtime/launches.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

constexpr store::Key last_launch_key{store::tables::launches, {}};

store::Key last_command_key() {
    return {store::tables::launches, hash_bytes("last command")};
}

store::Key other_name_key(std::string_view name) {
    return {store::tables::launches, hash_of("other name", name)};
}

store::Key schedules_compiles_key(std::string_view executable) {
    return {store::tables::launches, hash_of("schedules compiles", name_of_executable(executable))};
}

} // namespace

std::optional<Launch> last_launch(store::Store& store) {
    const auto stored = store.get(last_launch_key);
    return stored ? std::optional{unpack<Launch>(*stored)} : std::nullopt;
}

void note_launch(store::Store& store, const Launch& launch) {
    store.put(last_launch_key, pack(launch));
}

store::Key started_by_key(std::string_view launch_name) {
    return {store::tables::launches, hash_bytes(launch_name)};
}

void note_started_by(store::Store& store, std::string_view launch_name) {
    store.put_if_absent(started_by_key(launch_name), {});
}

std::optional<std::string> last_command(store::Store& store) {
    return store.get(last_command_key());
}

void note_last_command(store::Store& store, const std::string& launch_name) {
    if (last_command(store) != launch_name) {
        store.put(last_command_key(), launch_name);
    }
}

bool has_other_name(store::Store& store, std::string_view name) {
    return store.holds(other_name_key(name));
}

void note_other_name(store::Store& store, std::string_view name) {
    if (!has_other_name(store, name)) {
        store.put(other_name_key(name), {});
    }
}

bool schedules_compiles(store::Store& store, std::string_view executable) {
    return store.holds(schedules_compiles_key(executable));
}

void note_schedules_compiles(store::Store& store, std::string_view executable) {
    store.put(schedules_compiles_key(executable), {});
}

std::string draw_policy_under_layer(const plugins::SelectedPolicies& choice) {
    const config::Config& config = choice.config();
    const config::Value chosen =
        config.value(config::find_setting(choice.settings(), config::host_settings().draw_policy.name));
    const bool counts =
        chosen.origin.is_players_choice() && !chosen.text.empty() && chosen.text == choice.draw_policy_name();
    return counts ? chosen.text : std::string{config::default_draw_policy_of_layer};
}

// A shortcut to a game from elsewhere gets 0. umu passes "default" or an MD5 hash, which may happen to have only
// digits.
bool is_steam_app_id(std::string_view text) {
    constexpr size_t max_digits = 20;
    return !text.empty() && text != "0" && text.size() <= max_digits &&
           text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<std::string> steam_app_id() {
    for (const char* variable : {"SteamAppId", "STEAM_COMPAT_APP_ID"}) {
        if (auto id = platform::environment_variable(variable); id && is_steam_app_id(*id)) {
            return id;
        }
    }
    return std::nullopt;
}

std::string name_of_executable(std::string_view path) {
    return config::lower(path.substr(path.find_last_of("/\\") + 1));
}

bool is_windows_executable(std::string_view path) {
    return config::lower(path).ends_with(".exe");
}

// The names are like ld.so, ld-linux-x86-64.so.2 and ld-2.31.so.
bool is_dynamic_loader(std::string_view program) {
    const std::string name = name_of_executable(program);
    return name.starts_with("ld.so") || (name.starts_with("ld-") && name.find(".so") != std::string::npos);
}

std::span<const std::string> without_dynamic_loader(std::span<const std::string> command) {
    constexpr std::string_view options_with_value[] = {
        "--argv0",        "--audit",  "--glibc-hwcaps-mask", "--glibc-hwcaps-prepend", "--inhibit-rpath",
        "--library-path", "--preload"};
    if (command.empty() || !is_dynamic_loader(command.front())) {
        return command;
    }
    size_t at = 1;
    while (at < command.size() && command[at].starts_with("--")) {
        at += std::ranges::count(options_with_value, command[at]) != 0 ? 2 : 1;
    }
    return command.subspan(std::min(at, command.size()));
}

// The last two get Vulkan through Zink.
bool is_part_of_display(std::string_view program) {
    constexpr std::string_view names[] = {"gamescope", "gamescope-wl", "mangoapp", "xwayland"};
    return std::ranges::count(names, name_of_executable(program)) != 0;
}

bool is_wine(const std::filesystem::path& program) {
    constexpr std::string_view loaders[] = {"wine", "wine32", "wine64", "wineloader", "wineloader64"};
    // Distributions add the name of Wine's branch.
    constexpr std::string_view endings[] = {"", "-preloader", ".bin", "-stable", "-staging", "-development"};
    const std::string name = program.filename().string();
    const size_t end = std::min(name.find_first_of("-."), name.size());
    return std::ranges::count(loaders, name.substr(0, end)) != 0 && std::ranges::count(endings, name.substr(end)) != 0;
}

// A Wine prefix has a symbolic link for each drive letter.
std::string path_outside_wine(std::string path) {
    std::ranges::replace(path, '\\', '/');
    if (path.size() > 2 && path[1] == ':') {
        const std::string prefix = platform::environment_variable("WINEPREFIX")
                                       .value_or(platform::environment_variable("HOME").value_or("") + "/.wine");
        path = format("{}/dosdevices/{}{}", prefix, config::lower(path.substr(0, 2)), path.substr(2));
    }
    std::error_code missing;
    const std::filesystem::path full = std::filesystem::canonical(path, missing);
    return missing ? path : full.string();
}

std::string executable_of(const std::filesystem::path& program, std::span<const std::string> arguments) {
    const auto windows = std::ranges::find_if(arguments, is_windows_executable);
    return is_wine(program) && windows != arguments.end() ? path_outside_wine(*windows) : program.string();
}

} // namespace preheat::runtime
