// The checks of `preheat doctor`.
#pragma once
#include "host/runtime/game.hpp"

namespace preheat::launcher {

enum class Topic { ini, plugins, cache, device, layer, steam, game, catalog };
enum class Severity { ok, note, problem };

struct Finding {
    Topic topic;
    Severity severity;
    std::string text;
    std::string remedy;
};

// The checks that need a Vulkan device, which the caller opens in a worker process.
struct DeviceProbes {
    struct Device {
        vulkan::DeviceProfile profile;
        bool has_empty_pipeline_caches = false;
    };

    // Opens it as a game with this configuration did. Throws if there is none.
    std::function<Device(const std::optional<vulkan::DeviceConfiguration>&)> open_device;
    // Finds out which of a game's recorded pipelines are compiled, and compiles none.
    std::function<precompile::Summary(runtime::Game&, const runtime::Setup&)> inspect_pipelines;
};

// Checks the install and the game of `setup`, which was made from `flags`. If no game was named, it checks all games.
std::vector<Finding> diagnose(const config::Flags& flags, const runtime::Setup& setup, const DeviceProbes& probes);

} // namespace preheat::launcher
