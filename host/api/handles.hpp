// What the API's opaque types are.
#pragma once
#include "host/game/game.hpp"
#include "host/vulkan/features.hpp"
#include "host/vulkan/pipelines.hpp"

#include <preheat/device.h>

struct preheat_game {
    explicit preheat_game(const preheat::game::SetupOptions& options) : setup(options) {}

    preheat::game::Setup setup;
    std::optional<preheat::game::Game> game;
    std::deque<preheat::vulkan::DeviceInfoAdditions> device_info_additions;
};

struct preheat_stage {
    preheat::translate::Resolved resolved;
};

struct preheat_device {
    preheat_device(preheat_game& owner, PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice handle,
                   preheat::vulkan::DeviceProfile profile);

    preheat::vulkan::Driver driver;
    preheat::vulkan::LiveParts parts;
    preheat::vulkan::Pipelines pipelines;
};
