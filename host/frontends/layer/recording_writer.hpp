#pragma once
#include "host/frontends/layer/layer_session.hpp"
#include "host/frontends/layer/unused_modules.hpp"
#include "host/runtime/device/cache_data_store.hpp"
#include "host/runtime/device/play_figures_writer.hpp"

namespace preheat::layer {

// Takes what the game's threads have created, and writes it to the cache in batches on a thread of its own.
// [any thread]
class RecordingWriter final : public runtime::CacheDataStore {
public:
    // The references outlive this object.
    RecordingWriter(const runtime::Setup& setup, const vulkan::DeviceProfile& device, LayerSession& session,
                    GameCache& cache);
    ~RecordingWriter() override;

    void add(CreatedPipeline created);
    void add(std::shared_ptr<const vulkan::Spirv> module);
    // Writes all that waits. Returns false if that has stalled or passed `deadline`, and then neither this object nor
    // the cache may ever be destroyed. [once]
    [[nodiscard]] bool close(platform::Deadline deadline);

    // The layer never opens the shared cache.
    std::optional<Bytes> load(const store::Key& key, Lookup lookup) override;
    void note_preloaded_use(const vulkan::BuildUnit& unit) override;
    void note_build(const vulkan::BuildUnit& unit, bool had_data, std::optional<Bytes> new_data) override;

private:
    // What the game's threads have handed over in one tick.
    struct Batch {
        std::vector<CreatedPipeline> pipelines;
        std::unordered_set<const vulkan::Spirv*> code;  // Many pipelines may share a module.
        std::unordered_map<Hash, size_t> with_new_data; // The keys of driver data, with indices into `pipelines`.
        UnusedModules::Modules modules;
        uint64_t bytes = 0;
    };

    void work();
    bool wait_for_batch(std::unique_lock<std::mutex>& lock);
    void write(const Batch& batch);
    void write_figures_and_modules(bool last);

    const Log& m_log;
    const vulkan::DeviceProfile& m_device;
    LayerSession& m_session;
    GameCache& m_cache;
    UnusedModules m_unused;
    runtime::PlayFiguresWriter m_figures;
    // Set without the lock: a game may exit from a signal handler, or kill its threads first, while one holds that.
    std::atomic<bool> m_closing = false;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    frame::Clock::time_point m_polls_until; // Until then, a new batch need not wake the thread.
    Batch m_waiting;
    Batch m_writing; // Only the thread changes it.
    std::optional<platform::WorkThread> m_thread;
};

} // namespace preheat::layer
