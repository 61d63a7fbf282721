// `preheat deploy`. A failure is an Error, after which the game's INI is as it was and no part of a version shows.
#pragma once
#include "host/core/config/config.hpp"
#include "host/core/plugins/plugin_list.hpp"
#include "host/tools/deploy/game_ini.hpp"

namespace preheat::deploy {

struct DeployRequest {
    std::filesystem::path output;
    std::filesystem::path runtime;
    enum class Then { nothing, enable, roll_back } then = Then::nothing;
};

struct Deployment {
    std::string version;
    std::filesystem::path path;
    bool copied = false;
    std::filesystem::path ini; // Empty unless it was to be edited.
    IniChange ini_change;
};

Deployment deploy(const DeployRequest& request, const config::Config& config, const plugins::PluginList& plugin_list);

} // namespace preheat::deploy
