#pragma once
#include "host/core/base/log.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/core/store/backend.hpp"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace preheat::store {

class Shared;

// A game's tables: compressed, checksummed, and written off the calling thread. A value that is damaged or cannot
// be read is a miss, and a damaged one is erased so that the next put heals it.
//
// If the backend has a shared one behind it, a miss in a shareable table asks that and keeps the hit, and a put goes to
// both. keys(), erase() and backend() are local. So are records and modules, which host/shaders/translate shares whole:
// an entry of theirs is of no use without others. [any thread]
class Store {
public:
    // With no backend nothing is kept. `log` outlives this object.
    Store(std::unique_ptr<Backend> backend, const Log& log);
    // Writes what is waiting.
    ~Store();

    [[nodiscard]] std::optional<Bytes> get(const Key& key);
    // Whether get() would hit, without decompressing.
    [[nodiscard]] bool holds(const Key& key);
    // Returns the keys that are written already. Throws if the backend fails.
    [[nodiscard]] std::vector<Hash> keys(const Table& table) const;
    // Visits the same keys with their values, except for damaged ones. `visit` must not call the store.
    void for_each(const Table& table, const std::function<void(const Hash& key, ByteView value)>& visit) const;
    // Pruning and verifying use this, and must flush() first. Returns null if there is no backend.
    [[nodiscard]] const Backend* backend() const { return m_backend.get(); }
    // Returns null if there is no shared cache.
    [[nodiscard]] Shared* shared() const { return m_shared.get(); }

    // Both are visible to get() at once, and written within a moment, in the order of the calls.
    void put(const Key& key, Bytes value);
    // A value that the backend already has stays. `after_write` runs on the writing thread, if the write succeeds.
    void put_if_absent(const Key& key, Bytes value, std::function<void()> after_write = {});
    void erase(const Key& key);

    // Starts to write what is waiting, for a caller that has gathered its puts already.
    void write_soon();
    // Waits until all is written. Throws if a local write has failed since the last flush.
    void flush();
    [[nodiscard]] bool flush_would_fail();

private:
    struct Write {
        Key key;
        Bytes value;
        bool keep_existing = false;
        std::function<void()> after_write;
    };
    using Name = std::pair<Hash, std::string_view>;
    struct NameHash {
        size_t operator()(const Name& name) const noexcept { return std::hash<ByteView>{}(name.first.view()); }
    };

    std::shared_ptr<Write> unwritten(const Key& key);
    // Returns true if the key has no entry, not even a damaged one.
    template <class Found> bool read_written(const Key& key, const Found& found);
    [[nodiscard]] bool shares(const Table& table) const;
    std::optional<Bytes> fetch(const Key& key);
    void enqueue(Write write);
    [[nodiscard]] bool has_full_batch() const;
    void write_behind();
    void write(std::span<const std::shared_ptr<Write>> batch);
    void report(const std::exception& error);

    std::unique_ptr<Backend> m_backend;
    const Log& m_log;
    std::unique_ptr<Shared> m_shared;
    std::atomic<bool> m_reported = false;
    std::atomic<bool> m_any_unwritten = false; // Spares readers the lock.

    std::mutex m_mutex;
    std::condition_variable m_work_came;
    std::condition_variable m_batch_ended;
    std::vector<std::shared_ptr<Write>> m_queue;
    std::unordered_map<Name, std::shared_ptr<Write>, NameHash> m_unwritten; // The queue and the batch being written.
    size_t m_unwritten_bytes = 0;
    bool m_writing = false;
    bool m_hurry = false;
    bool m_closing = false;
    std::string m_write_failure;
    std::thread::id m_writer_id;
    platform::WorkThread m_writer; // It is the last member, so it is joined before the others end.
};

} // namespace preheat::store
