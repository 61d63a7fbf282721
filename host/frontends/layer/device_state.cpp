#include "host/frontends/layer/device_state.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/config/titles.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/frontends/layer/hooks/generated.hpp"
#include "host/frontends/layer/process_exit.hpp"
#include "host/runtime/dxvk_note.hpp"
#include "host/runtime/launches.hpp"
#include "host/vulkan/pipelines/ray_tracing_quirks.hpp"

#include <algorithm>

namespace preheat::layer {
namespace {

// Wine kills a process that still runs 484 ms after its last Windows thread has ended, and its exit status is lost.
constexpr std::chrono::milliseconds longest_exit_under_wine{400};

std::string own_executable() {
    return runtime::executable_of(platform::own_program(), platform::own_arguments());
}

bool embeds_preheat() {
    const auto open_games = reinterpret_cast<uint32_t (*)()>(platform::global_function("preheat_open_games"));
    return open_games != nullptr && open_games() != 0;
}

vulkan::DeviceProfile profile_of(const vulkan::PhysicalDevice& gpu, const VkDeviceCreateInfo& info, bool splits) {
    vulkan::DeviceProfile profile = gpu.profile(info, {.libraries = false});
    profile.splits = splits;
    return profile;
}

vulkan::DeviceConfiguration configuration_of(const vulkan::PhysicalDevice& gpu, const VkDeviceCreateInfo& info,
                                             bool splits) {
    vulkan::DeviceConfiguration configuration = gpu.configuration(info, own_executable());
    configuration.choice.splits = splits;
    return configuration;
}

// What would let a handle of ours reach the driver, or a delayed bind come too late. Empty if there is nothing.
std::string unfollowed_feature(const vulkan::DeviceProfile& device) {
    const auto found = std::ranges::find_if(device.enabled, [](const std::string& name) {
        // With that feature a command buffer uses the pipeline that another one has bound, and no call says so.
        return name == "commandBufferInheritance" ||
               (name.starts_with("VK_") && !std::ranges::binary_search(generated::followed_extensions, name));
    });
    return found != device.enabled.end() ? *found : "";
}

} // namespace

std::unique_ptr<runtime::Setup> setup_of_this_process() {
    if (runtime::is_part_of_display(platform::own_program().string())) {
        return nullptr;
    }
    using Note = runtime::RunNote::Kind;
    runtime::RunNoteWriter run;
    const bool embeds = embeds_preheat();
    run.write({embeds ? Note::embeds_preheat : Note::layer_on});
    if (embeds) {
        return nullptr;
    }
    // These are not needed, and may bring libraries that the game has too.
    runtime::SetupOptions options{
        .unwanted_kinds = {PREHEAT_KIND_TRANSLATOR, PREHEAT_KIND_DEPLOYER, PREHEAT_KIND_CONTAINER}};
    if (!platform::environment_variable("PREHEAT_GAME")) {
        options.flags.game = runtime::steam_app_id().value_or(runtime::name_of_executable(own_executable()));
    }
    auto setup = std::make_unique<runtime::Setup>(options);
    const std::vector<std::string> arguments = platform::own_arguments();
    options.flags.game = config::game_with_title(setup->config(), runtime::without_dynamic_loader(arguments));
    if (options.flags.game != setup->config().game()) {
        setup = std::make_unique<runtime::Setup>(options);
    }
    setup->start_log({});
    run.write({setup->enabled() ? Note::layer_on : Note::switched_off, setup->config().game()});
    return setup->enabled() ? std::move(setup) : nullptr;
}

DeviceState::DeviceState(std::unique_ptr<runtime::Setup> setup, const vulkan::PhysicalDevice& gpu,
                         const VkDeviceCreateInfo& info, const DeviceInfo& host)
    : m_setup(std::move(setup)), m_is_under_wine(runtime::is_wine(platform::own_program())),
      m_driver(host.get_proc_addr, host.device, profile_of(gpu, info, host.has_our_libraries)),
      m_deferred_destroy(m_driver.functions()),
      m_precreated(host.has_allocator ? nullptr : std::make_unique<PrecreatedObjects>(m_driver.functions())),
      m_preloaded(m_setup->preload_bytes()),
      m_cache(*m_setup, m_driver, m_preloaded, m_precreated.get(),
              {configuration_of(gpu, info, host.has_our_libraries), own_executable(),
               platform::environment_variable(runtime::launch_variable),
               platform::environment_variable(runtime::play_variable)}),
      m_policies(m_setup->plugin_list(), m_setup->config(), {.game = m_setup->config().game()}, m_setup->log()),
      m_session(*m_setup, m_policies, m_driver.profile().key, m_cache),
      m_writer(*m_setup, m_driver.profile(), m_session, m_cache),
      m_libraries(m_driver, m_writer, m_preloaded, m_setup->log()) {
    const Log& log = m_setup->log();
    log.info("the game \"{}\" runs on {}, with {}", m_setup->config().game(), m_driver.profile().name,
             host.has_our_libraries ? "pipeline libraries" : "whole pipelines");
    if (const GameIdentity& game = m_cache.identity(); game.configuration.choice.engine == runtime::dxvk_engine) {
        guarded([&] { runtime::note_dxvk_of_this_process(*m_setup, game.executable); });
    }
    const std::string obstacle =
        host.has_allocator ? "an allocator of its own" : unfollowed_feature(m_driver.profile());
    if (obstacle.empty()) {
        m_draws = std::make_unique<DrawSkipper>(m_driver.functions().vkCmdBindPipeline, m_session);
    } else {
        log.info("no creation call returns early and no draw is skipped, because the game has {}", obstacle);
        m_session.note_draw_policy_off("the game has " + obstacle);
    }
    if (m_draws || host.has_our_libraries) {
        m_pipelines =
            std::make_unique<PipelineHandles>(*m_setup, m_driver, m_writer, m_libraries, m_deferred_destroy, m_session);
    }
}

DeviceState::~DeviceState() {
    // The session's tasks use members that are destroyed before it.
    m_session.stop_threads(platform::Deadline::max());
}

void DeviceState::created(uint64_t handle, const void* info, bool has_allocator) {
    if (m_pipelines) {
        m_deferred_destroy.created(handle, info, has_allocator);
    }
    m_recorder.created(handle, info);
    if (vulkan::object_type_of(info) == VK_OBJECT_TYPE_SHADER_MODULE) {
        m_writer.add(m_recorder.code_of(vulkan::to_handle<VkShaderModule>(handle)));
    }
}

PipelineRequest DeviceState::look_up(vulkan::Described described, bool takes_pipeline) {
    PipelineRequest request{std::move(described)};
    if (request.compiles()) {
        const vulkan::BuildUnit& unit = std::get<vulkan::Recording>(request.described).unit;
        auto [data, preloaded] = m_libraries.find(driver_data_key(m_driver.profile(), unit), takes_pipeline);
        request.data = std::move(data);
        if (vulkan::SharedHandle pipeline = std::move(preloaded)) {
            // Wine must not end this thread while it holds a lock that the preloader needs.
            platform::without_signals([&] { request.ready = m_precreated->adopt(std::move(pipeline)); });
        } else if (!request.data && m_driver.can_be_asked_for_hits()) {
            request.data = m_cache.listed_data(unit);
            request.has_listed_data = request.data.has_value();
        }
    }
    return request;
}

void DeviceState::created(VkPipeline pipeline, PipelineRequest request) {
    m_recorder.created(pipeline, request.described);
    if (request.was_compiled) {
        ProcessExit::driver_has_compiled();
    }
    const std::optional<frame::Cause> cause = request.taken          ? request.taken->cause
                                              : request.was_compiled ? frame::Cause::compiled
                                                                     : frame::Cause::loaded;
    auto* recording = std::get_if<vulkan::Recording>(&request.described);
    if (recording == nullptr) {
        const std::string& reason = std::get<vulkan::Unrecorded>(request.described).reason;
        m_session.created("not recorded: " + reason, cause, request.time);
        return m_session.count_not_recorded(reason);
    }
    m_session.created("pipeline " + hash_bytes(recording->unit.description).hex(), cause, request.time);
    const bool was_prepared = request.is_cached() && !request.taken && !request.new_data && !request.data_missed;
    if (vulkan::has_ray_tracing_quirks(m_driver.profile(), recording->unit.description)) {
        // The new data may lack stages, so a worker compiles the pipeline again. It skips one that still has data.
        request.data_missed = request.data_missed || (request.data && request.was_compiled);
        request.new_data.reset();
    }
    if (was_prepared && request.has_listed_data) {
        request.new_data = std::move(request.data);
    }
    if (!was_prepared && recording->compiles()) {
        m_session.monitor().note_unprepared_pipeline();
    }
    m_writer.add({std::move(*recording), std::move(request.new_data), was_prepared, request.data_missed});
}

void DeviceState::leave_device() {
    m_session.stop_threads(platform::Deadline::max());
    if (m_pipelines) {
        m_pipelines->destroy_all();
    }
    m_deferred_creations.forget_all();
    m_preloaded.close();
    if (m_precreated) {
        m_precreated->destroy_all();
    }
    m_driver.destroy_shared_objects();
}

bool DeviceState::stop_building(std::optional<frame::Clock::time_point> exit_time) {
    const std::chrono::seconds longest_wait{m_setup->config().number(config::host_settings().close_wait_s)};
    return m_session.stop_threads(exit_time.value_or(frame::Clock::now()) +
                                  (exit_time && m_is_under_wine ? longest_exit_under_wine / 2 : longest_wait));
}

bool DeviceState::close(std::optional<frame::Clock::time_point> exit_time) noexcept {
    bool ended = false;
    if (!m_closed.exchange(true)) {
        guarded([&] {
            const bool builds_have_ended = stop_building(exit_time);
            ended = m_writer.close(exit_time && m_is_under_wine ? *exit_time + longest_exit_under_wine
                                                                : platform::Deadline::max()) &&
                    builds_have_ended;
        });
    }
    return ended;
}

} // namespace preheat::layer
