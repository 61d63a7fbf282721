#pragma once
#include "host/core/threads/periodic_task.hpp"
#include "host/precompile/executors/crash_guard.hpp"
#include "host/precompile/usage/history.hpp"
#include "host/precompile/usage/listed_data.hpp"
#include "host/runtime/device/preloaded_pipelines.hpp"
#include "host/shaders/translate/stages.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

#include <deque>

namespace preheat::runtime {

// Even from stored data a driver takes half a millisecond over a pipeline, and two over a new layout. So a thread of
// low priority loads libraries and pipelines while there is room for them: those of the player's area and its
// neighbours, then those that play has used, in the order of first use, then the rest. [any thread]
class Preloader {
public:
    // The references outlive this object.
    struct Context {
        store::Store& store;
        precompile::History& history;
        const translate::Stages& stages;
        vulkan::ObjectFactory& driver;
        PreloadedPipelines& preloaded;
        precompile::CrashGuard& guard;
        const Log& log;
    };

    struct Options {
        // An unmodified game's pipelines are loaded whole, as they were recorded, and "the rest" is its predictions.
        bool loads_recordings = false;
        // Without this only the driver's data is read, and Vulkan is not called.
        bool creates_pipelines = true;
        // Optional. It adds the shader modules of a pipeline that play has used to its item.
        std::function<void(std::span<const vulkan::ModuleCode>, PreloadedPipelines::Item&)> create_modules;
        // Optional, and it outlives this object. A used pipeline is then also created from a list's data, if that hits.
        const precompile::ListedData* listed = nullptr;
    };

    Preloader(const Context& context, Options options);
    ~Preloader() { close({}); }

    // Stages that were built alone are of use only to a game that takes Preheat's layouts. A later call may withdraw
    // them.
    void begin(bool also_stages_built_alone);
    void set_player_location(precompile::PlayerLocation player);
    // Returns whether the thread has ended by `deadline`. It takes no lock.
    bool close(platform::Deadline deadline);

private:
    enum class Likelihood {
        used,
        possible,
        stand_in, // The game will ask for something similar at most, so only the data is of use.
    };

    void run();
    void list_work();
    void create_first_layouts();
    // These return false if there is no room, or nothing is left.
    bool load_next();
    bool load_pipeline(const Hash& name, uint64_t priority);
    bool load_stored(const Hash& key);
    bool load(const vulkan::BuildUnit& unit, uint64_t priority, Likelihood likelihood);
    [[nodiscard]] bool can_create(const vulkan::BuildUnit& unit, const Hash& key) const;
    [[nodiscard]] bool can_try_listed(const vulkan::BuildUnit& unit) const;

    const Context m_context;
    const Options m_options;
    const vulkan::DeviceProfile& m_device;

    // Only the thread uses these. The lists are what is left to load, in this order.
    std::deque<Hash> m_near;
    std::deque<Hash> m_used;
    std::deque<Hash> m_rest;
    bool m_has_listed = false;
    uint64_t m_moves = 0; // It is the priority of what is near, which so outranks what was near before.
    std::optional<precompile::CrashGuard::SharedMark> m_series;

    std::mutex m_mutex;
    bool m_has_begun = false;
    std::atomic<bool> m_also_stages_built_alone = false;
    std::optional<precompile::PlayerLocation> m_new_player_location;
    std::atomic<bool> m_has_moved = false;
    std::atomic<bool> m_closing = false;
    std::optional<threads::PeriodicTask> m_task;
};

} // namespace preheat::runtime
