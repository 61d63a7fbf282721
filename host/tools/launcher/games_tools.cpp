#include "host/tools/launcher/games_tools.hpp"

#include "host/core/base/format.hpp"
#include "host/core/platform/paths.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

// Takes the entries that have one of `parts` in them out of a list.
void remove_entries(const char* variable, const char* separators, std::initializer_list<std::string_view> parts,
                    platform::VariableChanges& changes) {
    const auto has_part = [&](std::string_view text) {
        return std::ranges::any_of(parts,
                                   [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
    };
    const std::string list = platform::environment_variable(variable).value_or("");
    if (!has_part(list)) {
        return;
    }
    std::string kept;
    for (size_t start = 0; start < list.size();) {
        const size_t end = std::min(list.find_first_of(separators, start), list.size());
        const std::string_view entry = std::string_view{list}.substr(start, end - start);
        if (!entry.empty() && !has_part(entry)) {
            kept.append(kept.empty() ? "" : list.substr(start - 1, 1)).append(entry);
        }
        start = end + 1;
    }
    changes[variable] = kept.empty() ? std::nullopt : std::optional{kept};
}

} // namespace

platform::VariableChanges without_games_tools() {
    platform::VariableChanges changes;
    for (const char* layer : {"VK_LAYER_VALVE_steam_fossilize_1", "VK_LAYER_VALVE_steam_overlay_1", "GAMESCOPE_WSI",
                              "MANGOHUD", "OBS_VKCAPTURE", "VKBASALT"}) {
        changes[format("DISABLE_{}", layer)].emplace("1");
        changes[format("ENABLE_{}", layer)] = std::nullopt;
    }
    const std::initializer_list<std::string_view> layers{"VALVE_steam_", "MANGOHUD", "OBS_vkcapture", "VKBASALT"};
    remove_entries("VK_INSTANCE_LAYERS", ":;", layers, changes);
    remove_entries("VK_LOADER_LAYERS_ENABLE", ",", layers, changes);
    remove_entries("LD_PRELOAD", ": ", {"gameoverlayrenderer", "libgamemodeauto", "libMangoHud", "libobs_glcapture"},
                   changes);
    return changes;
}

} // namespace preheat::launcher
