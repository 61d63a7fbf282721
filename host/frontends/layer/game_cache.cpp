#include "host/frontends/layer/game_cache.hpp"

#include "host/core/platform/this_process.hpp"
#include "host/core/store/lru_order.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/precompile/usage/missed_data.hpp"
#include "host/precompile/usage/recordings.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/vulkan/pipelines/similar_data.hpp"

#include <utility>

namespace preheat::layer {
namespace {

// Another process may hold the cache for long, as it does to compact it.
constexpr std::chrono::seconds longest_wait_for_opening{1};

runtime::Preloader::Options preloading_options(PrecreatedObjects* precreated, const precompile::ListedData& listed) {
    return {.loads_recordings = true,
            .creates_pipelines = precreated != nullptr,
            .create_modules = std::bind_front(&PrecreatedObjects::create_modules, precreated),
            .listed = &listed};
}

} // namespace

struct GameCache::Open {
    explicit Open(const GameCache& cache)
        : store(runtime::open_local_cache(cache.m_setup), cache.m_setup.log()), listed(store, cache.m_driver.profile()),
          preloader({store, history, stages, cache.m_driver, cache.m_preloaded, guard, cache.m_setup.log()},
                    preloading_options(cache.m_precreated, listed)) {
        preloader.begin(false);
    }

    store::Store store;
    store::LruOrder usage{store};
    translate::Stages stages{store, 0};
    precompile::History history{store};
    precompile::CrashGuard guard{store};
    const precompile::ListedData listed;
    runtime::Preloader preloader;
    std::optional<Hash> configuration; // Its name, once it is stored.
    std::optional<uint64_t> not_recorded_in_launch;
};

GameCache::GameCache(const runtime::Setup& setup, vulkan::ObjectFactory& driver, runtime::PreloadedPipelines& preloaded,
                     PrecreatedObjects* precreated, GameIdentity identity)
    : m_setup(setup), m_driver(driver), m_preloaded(preloaded), m_precreated(precreated),
      m_identity(std::move(identity)), m_existed_at_start(runtime::cache_bytes(setup) != 0),
      m_opening_deadline(std::chrono::steady_clock::now() + longest_wait_for_opening) {}

GameCache::~GameCache() = default;

std::optional<Bytes> GameCache::driver_data(const store::Key& key) {
    std::optional<Bytes> data;
    // Wine must not end a game's thread while it holds a lock that is needed for saving.
    platform::without_signals([&] {
        if (m_readable == nullptr && m_existed_at_start) {
            std::unique_lock lock{m_mutex};
            m_opening_ended.wait_until(lock, m_opening_deadline, [&] { return m_has_tried_to_open; });
        }
        if (Open* cache = m_has_stopped_reading ? nullptr : m_readable.load()) {
            data = cache->store.get(key);
        }
    });
    // Where the driver has kept nothing, the game's own cache may know better.
    return data && !vulkan::is_empty_cache_data(*data) ? std::move(data) : std::nullopt;
}

std::optional<Bytes> GameCache::listed_data(const vulkan::BuildUnit& unit) {
    std::optional<Bytes> data;
    if (const Open* cache = m_has_stopped_reading ? nullptr : m_readable.load();
        cache != nullptr && cache->listed.exists()) {
        platform::without_signals([&] { data = cache->listed.find(unit); });
    }
    return data;
}

precompile::CrashGuard* GameCache::crash_guard() {
    Open* cache = m_has_stopped_reading ? nullptr : m_readable.load();
    return cache != nullptr ? &cache->guard : nullptr;
}

void GameCache::open() {
    if (m_has_tried_to_open) {
        return;
    }
    try {
        m_open = std::make_unique<Open>(*this);
        m_readable = m_open.get();
        m_game_schedules_compiles = runtime::schedules_compiles(m_open->store, m_identity.executable);
    } catch (const std::exception& error) {
        m_setup.log().warn("Going on without a cache: {}", error.what());
    }
    const std::lock_guard lock{m_mutex};
    m_has_tried_to_open = true;
    m_opening_ended.notify_all();
}

store::Store* GameCache::store() {
    return m_open ? &m_open->store : nullptr;
}

uint64_t GameCache::write(std::span<const CreatedPipeline> batch) {
    Open& cache = *m_open;
    const vulkan::DeviceProfile& device = m_driver.profile();
    // The configuration is not stored earlier, for a game may make a device only to look at it.
    if (!batch.empty() && !cache.configuration) {
        cache.configuration = runtime::note_use(cache.store, m_identity.configuration,
                                                {.run = m_identity.run_name.value_or(""),
                                                 .executable = m_identity.executable,
                                                 .model = device.model,
                                                 .device_key = device.key});
        cache.usage.note_version(precompile::Selection{*cache.configuration}.maker(device.model), device.key);
    }
    std::vector<Hash> names;
    std::unordered_set<Hash> stored;
    uint64_t not_recorded = 0;
    for (const auto& [games_recording, new_data, was_prepared, data_missed, is_games] : batch) {
        ++m_progress;
        // Storing a module that is stored already takes as long as decoding it.
        vulkan::Recording recording = games_recording;
        std::erase_if(recording.code, [&](const auto& module) { return !stored.insert(module->hash).second; });
        if (is_games) {
            precompile::note_origin(cache.store, *cache.configuration, hash_bytes(recording.unit.description));
            const auto name = precompile::keep_recording(recording, cache.store, cache.stages);
            if (!name) {
                ++not_recorded;
                continue;
            }
            names.push_back(*name);
        }
        if (recording.compiles()) {
            const store::Key key = vulkan::driver_data_key(device, recording.unit);
            store::Key used = key;
            if (was_prepared && !is_games && !cache.store.holds(key)) {
                const auto read = [&](const store::Key& entry) { return cache.store.get(entry); };
                used = vulkan::similar_data_key(read, device, recording.unit).value_or(key);
            }
            cache.usage.note(used.hash);
            if (was_prepared) {
                precompile::note_prediction_used(cache.store, used.hash);
                // A hit in a similar library's data does not show that this device could create that library.
                precompile::note_hit(cache.store, key, device);
            } else if (data_missed) {
                precompile::note_miss(cache.store, key);
            }
        }
        if (new_data && !vulkan::is_empty_cache_data(*new_data)) {
            const auto basis = is_games ? vulkan::Basis::recording : vulkan::Basis::plan;
            vulkan::keep_driver_data(cache.store, device, recording.unit, basis, *new_data);
        }
    }
    for (const Hash& name : names) {
        cache.history.record(name, true, {});
    }
    cache.store.write_soon();
    return not_recorded;
}

void GameCache::write_launch(const frame::PipelineCounts& pipelines) {
    if (const uint64_t count = pipelines.all_not_recorded();
        std::exchange(m_open->not_recorded_in_launch, count) != count) {
        runtime::note_launch(m_open->store, {m_identity.executable, m_driver.profile().key, pipelines.not_recorded});
        if (m_identity.launch_name) {
            runtime::note_started_by(m_open->store, *m_identity.launch_name);
        }
    }
}

void GameCache::write_game_schedules_compiles() {
    if (!m_game_schedules_compiles.exchange(true)) {
        m_setup.log().info("the game schedules its own compiles, so only calls on its render thread return early");
        runtime::note_schedules_compiles(m_open->store, m_identity.executable);
    }
}

bool GameCache::write_candidate_module(const vulkan::Spirv& module) {
    Open& cache = *m_open;
    const bool is_new = !cache.store.holds({store::tables::modules, module.hash});
    if (is_new) {
        cache.stages.put({module.hash}, {module.bytes});
    }
    precompile::note_candidate_module(cache.store, module.hash, precompile::CandidateModule::created);
    cache.usage.note(module.hash);
    ++m_progress;
    return is_new;
}

void GameCache::finish() {
    m_open->usage.save();
    // The first flush does not wait for the preloader, which may wait in the driver for a thread that Wine has ended.
    m_open->store.flush();
    m_open->guard.close();
    m_open->preloader.close(platform::Deadline::max());
    m_open->store.flush();
}

} // namespace preheat::layer
