#include "host/layer/guest.hpp"

#include "host/platform/paths.hpp"
#include "host/platform/this_process.hpp"

namespace preheat::layer {
namespace {

std::string own_executable() {
    return game::executable_of(platform::own_program(), platform::own_arguments());
}

bool embeds_preheat() {
    const auto open_games = reinterpret_cast<uint32_t (*)()>(platform::global_function("preheat_open_games"));
    return open_games != nullptr && open_games() != 0;
}

} // namespace

std::unique_ptr<game::Setup> setup_of_this_process() {
    if (embeds_preheat()) {
        return nullptr;
    }
    // Only a cache is needed, and a plugin of another kind may bring libraries that the game has too.
    game::SetupOptions options{.unwanted_kinds = {PREHEAT_KIND_TRANSLATOR, PREHEAT_KIND_SCHEDULER,
                                                  PREHEAT_KIND_DRAW_POLICY, PREHEAT_KIND_DEPLOYER}};
    if (!platform::environment_variable("PREHEAT_GAME")) {
        options.flags.game = game::steam_app_id().value_or(game::name_of_executable(own_executable()));
    }
    auto setup = std::make_unique<game::Setup>(options);
    setup->start_log({});
    return setup->enabled() ? std::move(setup) : nullptr;
}

Guest::Guest(std::unique_ptr<game::Setup> setup, const vulkan::Gpu& gpu, const VkDeviceCreateInfo& info,
             PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice device, bool has_allocator)
    : m_setup(std::move(setup)), m_driver(get_proc_addr, device, gpu.profile(info, {.libraries = false})),
      m_ready_made(has_allocator ? nullptr : std::make_unique<ReadyMade>(get_proc_addr, device, m_driver.profile())),
      m_keeper(*m_setup, m_driver.profile(), m_waits, m_ready_made.get(),
               {gpu.unmodified_choice(info), own_executable(), platform::environment_variable(game::launch_variable)}) {
    m_setup->log().info("the game \"{}\" runs on {}", m_setup->config().game(), m_driver.profile().name);
}

Asked Guest::look_up(vulkan::Described described, bool takes_pipeline) {
    Asked asked{std::move(described)};
    if (asked.compiles()) {
        asked.held = m_keeper.take(std::get<vulkan::Recording>(asked.described).part, takes_pipeline);
    }
    return asked;
}

void Guest::created(VkPipeline pipeline, Asked asked) {
    m_recorder.created(pipeline, asked.described);
    auto* recording = std::get_if<vulkan::Recording>(&asked.described);
    if (recording == nullptr) {
        const std::string& cause = std::get<vulkan::Unrecorded>(asked.described).reason;
        m_waits.add("not recorded: " + cause, frame::Cause::compiled, asked.time);
        return not_recorded(cause, 1);
    }
    const bool compiled = recording->compiles() && (!asked.held || asked.new_data);
    m_waits.add("pipeline " + hash_bytes(recording->part.description).hex(),
                compiled ? frame::Cause::compiled : frame::Cause::loaded, asked.time);
    m_keeper.add(std::move(*recording), std::move(asked.new_data));
}

bool Guest::close() noexcept {
    bool ended = false;
    if (!m_closed.exchange(true)) {
        guarded([&] { ended = m_keeper.close(); });
    }
    return ended;
}

} // namespace preheat::layer
