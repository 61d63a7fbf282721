// What the API's opaque types are.
#pragma once
#include "host/frontends/api/declarations.hpp"
#include "host/frontends/api/embedded_session.hpp"
#include "host/vulkan/device/enable_features.hpp"

struct preheat_game {
    explicit preheat_game(const preheat::runtime::SetupOptions& options) : setup(options) {}

    preheat::runtime::Setup setup;
    std::optional<preheat::plugins::Policies> policies;
    std::optional<preheat::runtime::Game> game;
    std::deque<preheat::vulkan::DeviceInfoEditor> device_info_editors;
    std::atomic<unsigned> attached_devices = 0;
};

struct preheat_stage {
    std::shared_ptr<preheat::runtime::RequestedStage> stage;
    preheat_stage_kind program_kind = PREHEAT_STAGE_UNKNOWN; // If the game has said it.
};

struct preheat_device {
    preheat_device(preheat_game& game, PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice handle,
                   preheat::vulkan::DeviceProfile profile, bool other_features);

    preheat_game& owner;
    const bool has_other_features; // Its compiler sees other features than that of a first `precompile`.
    preheat::vulkan::ObjectFactory driver;
    preheat::runtime::PreloadedPipelines preloaded;
    preheat::api::DeclaredPipelines pipelines;
    preheat::api::Declarations declarations;

    preheat::api::EmbeddedSession session; // Its threads end before what they use.
};
