#pragma once
#include "host/frontends/layer/deferred_creations.hpp"
#include "host/frontends/layer/draw_skip/draw_skipper.hpp"
#include "host/frontends/layer/pipeline_handles.hpp"
#include "host/frontends/layer/recording_writer.hpp"
#include "host/vulkan/create_info/recorder.hpp"
#include "host/vulkan/device/physical_device.hpp"

namespace preheat::layer {

// Returns this game's configuration, or null if Preheat is off for it or the game embeds Preheat.
std::unique_ptr<runtime::Setup> setup_of_this_process();

// One pipeline that the game is creating.
struct PipelineRequest {
    vulkan::Described described;
    std::optional<Bytes> data;                   // The driver's data from our cache.
    VkPipeline ready = VK_NULL_HANDLE;           // It was preloaded, or the layer has taken it.
    std::optional<Bytes> new_data;               // What the driver has added to a cache of ours.
    std::optional<PipelineHandles::Taken> taken; // Set if the layer builds it in the game's place.
    bool was_compiled = false;                   // The driver has compiled it in the game's call.
    bool data_missed = false;                    // Ours did not hit, and nothing was compiled to take its place.
    bool has_listed_data = false;                // `data` was compiled for a list's configuration.
    frame::Clock::duration time{};

    [[nodiscard]] bool is_cached() const { return data || ready != VK_NULL_HANDLE; }
    [[nodiscard]] bool is_left_to_pool() const { return taken && !taken->is_refused && !taken->cause; }
    [[nodiscard]] bool is_refused() const { return taken && taken->is_refused; }
    [[nodiscard]] bool compiles() const {
        const auto* recording = std::get_if<vulkan::Recording>(&described);
        return recording != nullptr && recording->compiles();
    }
};

// All that the layer has for one of the game's devices. [any thread]
class DeviceState {
public:
    struct DeviceInfo {
        PFN_vkGetDeviceProcAddr get_proc_addr;
        VkDevice device;
        bool has_allocator; // Then Vulkan is called only inside the game's calls, for it may not expect another thread.
        bool has_our_libraries;
    };

    // Its threads inherit the caller's mask of signals.
    DeviceState(std::unique_ptr<runtime::Setup> setup, const vulkan::PhysicalDevice& gpu,
                const VkDeviceCreateInfo& info, const DeviceInfo& host);
    ~DeviceState();

    [[nodiscard]] vulkan::PipelineRecorder& recorder() { return m_recorder; }
    [[nodiscard]] vulkan::ObjectFactory& driver() { return m_driver; }
    // Returns null if nothing is created ahead.
    [[nodiscard]] PrecreatedObjects* precreated() { return m_precreated.get(); }
    // The first is null if the layer makes no pipeline in the game's place, and the second if no creation can return
    // early.
    [[nodiscard]] PipelineHandles* pipeline_handles() { return m_pipelines.get(); }
    [[nodiscard]] DrawSkipper* draws() { return m_draws.get(); }
    [[nodiscard]] LayerSession& session() { return m_session; }
    [[nodiscard]] DeferredCreations& deferred_creations() { return m_deferred_creations; }

    // As PipelineRecorder::created.
    void created(uint64_t handle, const void* info, bool has_allocator);
    [[nodiscard]] PipelineRequest look_up(vulkan::Described described, bool takes_pipeline);
    void created(VkPipeline pipeline, PipelineRequest request);

    // What `step` throws is logged.
    template <class Step> void guarded(Step step) noexcept {
        try {
            step();
        } catch (const std::exception& error) {
            m_setup->log().warn("{}", error.what());
        }
    }

    // Waits for its threads to leave the driver, and destroys all that it has made there.
    void leave_device();
    // For these two, `exit_time` is when the process began to exit, if it has. The first drops the builds that have not
    // started, and returns whether the others have ended in time.
    bool stop_building(std::optional<frame::Clock::time_point> exit_time);
    // This one also saves everything, and returns true if this call has completed that.
    bool close(std::optional<frame::Clock::time_point> exit_time = {}) noexcept;

private:
    const std::unique_ptr<const runtime::Setup> m_setup;
    const bool m_is_under_wine;
    vulkan::ObjectFactory m_driver;
    vulkan::PipelineRecorder m_recorder;
    DeferredDestroy m_deferred_destroy; // It outlives the pipelines that the session still holds.
    std::unique_ptr<PrecreatedObjects> m_precreated;
    runtime::PreloadedPipelines m_preloaded;
    GameCache m_cache;
    plugins::Policies m_policies;
    LayerSession m_session;
    RecordingWriter m_writer;
    runtime::LibraryCache m_libraries;
    std::unique_ptr<PipelineHandles> m_pipelines;
    std::unique_ptr<DrawSkipper> m_draws;
    DeferredCreations m_deferred_creations;
    std::atomic<bool> m_closed = false;
};

} // namespace preheat::layer
