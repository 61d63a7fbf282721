#include "host/frontends/layer/recording_writer.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/frontends/layer/process_exit.hpp"

#include <utility>

namespace preheat::layer {
namespace {

using namespace std::chrono_literals;

constexpr auto tick = 100ms;
// A pipeline waits this long at most for others to join its batch.
constexpr auto gather_time = 20ms;
// Waking the thread costs the game a system call, in which its thread may lose the core. So for this long after a
// pipeline, the thread looks for more by itself.
constexpr auto polling_time = 1s;
constexpr auto longest_stall_at_closing = 3s; // `preheat run` may add two more.
constexpr uint64_t max_waiting_bytes = (platform::is_32_bit_process ? 64 : 512) << 20;
// What is written is freed sooner than that only in a tick that brings nothing new.
constexpr size_t max_unfreed_batches = 100;
constexpr uint64_t max_unfreed_bytes = 32 << 20;

const Hash& id_of_this_process() {
    static const Hash id = unique_id();
    return id;
}

} // namespace

RecordingWriter::RecordingWriter(const runtime::Setup& setup, const vulkan::DeviceProfile& device,
                                 LayerSession& session, GameCache& cache)
    : m_log(setup.log()), m_device(device), m_session(session), m_cache(cache),
      m_unused(static_cast<uint64_t>(setup.config().number(config::host_settings().max_predictions))),
      m_figures(session.frames(), setup.config().game(), device.name, id_of_this_process()) {
    // At low priority, a busy game would keep it from saving. At the game's own, it would preempt the thread that wakes
    // it, which on busy cores then waits milliseconds for its next turn.
    m_thread.emplace([this] { work(); }, platform::WorkThread::Options{platform::WorkThread::Priority::batch,
                                                                       platform::WorkThread::Stack::ordinary});
}

RecordingWriter::~RecordingWriter() {
    m_closing = true;
    m_thread.reset();
}

bool RecordingWriter::close(platform::Deadline deadline) {
    m_cache.stop_reading();
    m_closing = true;
    m_changed.notify_all();
    auto last_progress = frame::Clock::now();
    for (uint64_t seen = m_cache.progress(); !m_thread->ends_by(std::min(deadline, frame::Clock::now() + tick));) {
        const auto now = frame::Clock::now();
        if (const uint64_t written = m_cache.progress(); std::exchange(seen, written) != written) {
            last_progress = now;
        }
        if (now >= std::min(deadline, last_progress + longest_stall_at_closing)) {
            m_log.warn("The cache does not answer, and the game is not held up for it.");
            return false;
        }
    }
    m_thread.reset();
    return true;
}

std::optional<Bytes> RecordingWriter::load(const store::Key& key, Lookup /*lookup*/) {
    std::optional<Bytes> data;
    platform::without_signals([&] {
        const std::lock_guard lock{m_mutex};
        for (const Batch* batch : {&m_writing, &m_waiting}) {
            if (const auto found = batch->with_new_data.find(key.hash); found != batch->with_new_data.end()) {
                data = batch->pipelines[found->second].new_data;
            }
        }
    });
    return data ? std::move(data) : m_cache.driver_data(key);
}

void RecordingWriter::note_preloaded_use(const vulkan::BuildUnit& unit) {
    add({.recording = {unit}, .was_prepared = true, .is_games = false});
}

void RecordingWriter::note_build(const vulkan::BuildUnit& unit, bool had_data, std::optional<Bytes> new_data) {
    ProcessExit::driver_has_compiled();
    const bool was_prepared = had_data && !new_data;
    add({.recording = {unit}, .new_data = std::move(new_data), .was_prepared = was_prepared, .is_games = false});
}

// Wine must not end a game's thread inside these two, which take locks that our thread needs to save.
void RecordingWriter::add(CreatedPipeline created) {
    platform::without_signals([&] {
        std::unique_lock lock{m_mutex};
        if (m_waiting.bytes > max_waiting_bytes) {
            m_session.count_not_recorded("they came faster than they could be written");
            return;
        }
        m_waiting.bytes +=
            created.recording.unit.description.size() + (created.new_data ? created.new_data->size() : 0);
        for (const auto& module : created.recording.code) {
            m_waiting.bytes += m_waiting.code.insert(module.get()).second ? module->bytes.size() : 0;
        }
        if (created.new_data && !vulkan::is_empty_cache_data(*created.new_data)) {
            m_waiting.with_new_data[driver_data_key(m_device, created.recording.unit).hash] =
                m_waiting.pipelines.size();
        }
        m_waiting.pipelines.push_back(std::move(created));
        if (m_waiting.pipelines.size() == 1 && frame::Clock::now() >= m_polls_until) {
            lock.unlock();
            m_changed.notify_all();
        }
    });
}

void RecordingWriter::add(std::shared_ptr<const vulkan::Spirv> module) {
    platform::without_signals([&] { m_unused.created(std::move(module)); });
}

// Returns when a batch is due, or after a tick without one. The result tells whether it is the last.
bool RecordingWriter::wait_for_batch(std::unique_lock<std::mutex>& lock) {
    const auto start = frame::Clock::now();
    const auto is_closing = [&] { return m_closing.load(); };
    const auto has_work = [&] { return m_closing || !m_waiting.pipelines.empty(); };
    if (start >= m_polls_until && !m_changed.wait_for(lock, tick, has_work)) {
        return false;
    }
    bool is_last = false;
    do {
        is_last = m_changed.wait_for(lock, gather_time, is_closing);
    } while (!is_last && m_waiting.pipelines.empty() && frame::Clock::now() < start + tick);
    if (!m_waiting.pipelines.empty()) {
        m_polls_until = frame::Clock::now() + polling_time;
    }
    return is_last;
}

// Wine may end a game's thread inside malloc(), and freeing what that thread has allocated then blocks for ever. So
// nothing of the game's threads is freed while recordings may still be waiting.
void RecordingWriter::work() {
    if (m_cache.existed_at_start()) {
        m_cache.open();
    }
    std::vector<Batch> unfreed;
    uint64_t unfreed_bytes = 0;
    for (bool last = false; !last;) {
        std::unique_lock lock{m_mutex};
        last = wait_for_batch(lock);
        m_writing = std::exchange(m_waiting, {});
        lock.unlock();
        try {
            m_session.monitor().poll(); // It reads a file, and closing can leave only this thread behind.
            m_writing.modules = m_unused.gather();
            write(m_writing);
            unfreed_bytes += m_writing.bytes;
            const bool is_quiet = m_writing.pipelines.empty();
            lock.lock();
            unfreed.push_back(std::exchange(m_writing, {}));
            lock.unlock();
            if (is_quiet || last || unfreed.size() >= max_unfreed_batches || unfreed_bytes > max_unfreed_bytes) {
                write_figures_and_modules(last);
                unfreed.resize(last ? unfreed.size() : 0); // The last ones stay until all is saved.
                unfreed_bytes = 0;
            }
        } catch (const std::exception& error) {
            m_log.warn("{}", error.what());
        }
    }
    try {
        if (m_cache.store() != nullptr) {
            m_cache.finish();
        }
    } catch (const std::exception& error) {
        m_log.warn("{}", error.what());
    }
}

void RecordingWriter::write(const Batch& batch) {
    if (!batch.pipelines.empty() || m_session.has_pipelines()) {
        m_cache.open();
    }
    for (const vulkan::Spirv* module : batch.code) {
        m_unused.used(module->hash);
    }
    if (const uint64_t lost = m_cache.store() != nullptr ? m_cache.write(batch.pipelines) : 0; lost != 0) {
        m_session.count_not_recorded("the code of a library that they link was not stored", lost);
    }
}

void RecordingWriter::write_figures_and_modules(bool last) {
    frame::PlayFigures figures = m_session.figures();
    figures.complete = last;
    if (m_cache.store() != nullptr && figures.pipelines.created != 0) {
        m_cache.write_launch(figures.pipelines);
        if (m_session.creation_pattern().game_schedules_compiles()) {
            m_cache.write_game_schedules_compiles();
        }
    }
    m_figures.write(m_cache.store(), figures);
    if (m_cache.store() != nullptr) {
        m_unused.keep_those_due(last ? platform::Deadline::max() : frame::Clock::now(),
                                std::bind_front(&GameCache::write_candidate_module, &m_cache));
    }
}

} // namespace preheat::layer
