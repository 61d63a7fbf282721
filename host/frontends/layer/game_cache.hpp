#pragma once
#include "host/frontends/layer/precreated_objects.hpp"
#include "host/runtime/configurations.hpp"
#include "host/runtime/device/preloader.hpp"
#include "host/runtime/frame/play_figures.hpp"
#include "host/runtime/setup.hpp"

namespace preheat::layer {

struct GameIdentity {
    vulkan::DeviceConfiguration configuration;
    std::string executable;
    std::optional<std::string> launch_name;
    std::optional<std::string> run_name;
};

// What there is to store of one pipeline or library that was created.
struct CreatedPipeline {
    vulkan::Recording recording;
    std::optional<Bytes> new_data;
    bool was_prepared = false; // The driver had it all in our data.
    bool data_missed = false;  // Our data did not hit, and nothing was compiled to take its place.
    bool is_games = true;      // Otherwise the layer has asked for it, and only its data is kept.
};

// An unmodified game's cache and its preloader. The cache is opened late, so a program that creates no pipeline gets
// none. If it cannot be opened, nothing is found or kept.
class GameCache {
public:
    // The references outlive this object, as does `precreated`. If that is null, only data is preloaded.
    GameCache(const runtime::Setup& setup, vulkan::ObjectFactory& driver, runtime::PreloadedPipelines& preloaded,
              PrecreatedObjects* precreated, GameIdentity identity);
    ~GameCache();

    [[nodiscard]] const GameIdentity& identity() const { return m_identity; }
    [[nodiscard]] bool existed_at_start() const { return m_existed_at_start; }

    // It waits a while for a cache that exists to be opened. [any thread]
    [[nodiscard]] std::optional<Bytes> driver_data(const store::Key& key);
    // Returns what was compiled for a list's configuration, if the cache is open. [any thread]
    [[nodiscard]] std::optional<Bytes> listed_data(const vulkan::BuildUnit& unit);
    // Returns null unless the cache is open. [any thread]
    [[nodiscard]] precompile::CrashGuard* crash_guard();
    // Returns what plays have shown, or false unless the cache is open. [any thread]
    [[nodiscard]] bool game_schedules_compiles() const { return m_game_schedules_compiles; }
    // From then on nothing is found, for as the game exits, the cache plugin may be destroyed. It takes no lock.
    void stop_reading() { m_has_stopped_reading = true; }
    // It grows with each thing that is written. [any thread]
    [[nodiscard]] uint64_t progress() const { return m_progress; }

    // The rest is for one thread. Only the first call of open() counts, and the others need a store().
    void open();
    [[nodiscard]] store::Store* store();
    // Returns how many are not recorded because the code of a library that they link is missing.
    [[nodiscard]] uint64_t write(std::span<const CreatedPipeline> batch);
    // Notes which executable this is, and what has started it.
    void write_launch(const frame::PipelineCounts& pipelines);
    void write_game_schedules_compiles();
    // Returns whether it was new to the cache.
    bool write_candidate_module(const vulkan::Spirv& module);
    // Saves everything, and stops the preloader.
    void finish();

private:
    struct Open;

    const runtime::Setup& m_setup;
    vulkan::ObjectFactory& m_driver;
    runtime::PreloadedPipelines& m_preloaded;
    PrecreatedObjects* const m_precreated;
    const GameIdentity m_identity;
    const bool m_existed_at_start;
    const platform::Deadline m_opening_deadline;

    std::unique_ptr<Open> m_open;
    std::atomic<Open*> m_readable = nullptr; // Other threads reach m_open through this.
    std::atomic<bool> m_has_stopped_reading = false;
    std::atomic<bool> m_game_schedules_compiles = false;
    std::atomic<uint64_t> m_progress = 0;

    std::mutex m_mutex;
    std::condition_variable m_opening_ended;
    bool m_has_tried_to_open = false;
};

} // namespace preheat::layer
