#include "host/tools/launcher/advised_settings.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/precompile/found_modules.hpp"
#include "host/runtime/frame/missed_conditions.hpp"
#include "host/runtime/play_history.hpp"
#include "host/tools/report/sentences.hpp"

#include <algorithm>

namespace preheat::launcher {

std::vector<std::string> advised_settings(runtime::Game& game, const runtime::Setup& setup) {
    const std::optional<frame::PlayFigures> play = runtime::last_play_figures(game.store());
    if (!play || !play->executable.empty()) {
        return {};
    }
    const std::vector<frame::MissedCondition> conditions = frame::stored_missed_conditions(game.store());
    // A setting that fits only a few of the pipelines would lose the others.
    const auto most_missed = [&](std::string_view key) {
        const auto missed = std::ranges::find(conditions, key, &frame::MissedCondition::key);
        return missed != conditions.end() && 2 * missed->pipelines > play->pipelines.compiled;
    };
    // This outlasts a play that has used only known pipelines, and so has missed nothing.
    const bool never_took_ours = game.took_our_layouts() == false && precompile::has_named_files(game.store());

    const config::HostSettings& host = config::host_settings();
    std::vector<std::string> advised;
    const bool needs_own_layouts = never_took_ours || most_missed("own_layout");
    if (needs_own_layouts && !setup.config().flag(host.own_layouts)) {
        advised.push_back(host.own_layouts.name);
    }
    if (most_missed("render_pass") && !setup.config().flag(host.render_passes)) {
        advised.push_back(host.render_passes.name);
    }
    return advised;
}

std::string advice_text(std::span<const std::string> settings) {
    std::string objects;
    for (const std::string& setting : settings) {
        objects += objects.empty() ? "" : " and ";
        objects += setting == config::host_settings().own_layouts.name ? "its own pipeline layouts" : "render passes";
    }
    return format("The game uses {}, so what is compiled from its files does not fit, and a pipeline that it has not "
                  "used before is compiled during play.",
                  objects);
}

std::string advice_remedy(std::span<const std::string> settings, std::string_view game) {
    std::string commands;
    for (const std::string& setting : settings) {
        commands += format("{}`{}`", commands.empty() ? "" : " and ", command_to_turn_on(setting, game));
    }
    return format("Run {}, and precompile again.", commands);
}

std::string command_to_turn_on(std::string_view setting, std::string_view game) {
    return format("preheat config set {} on {}", setting, report::game_flag(game));
}

} // namespace preheat::launcher
