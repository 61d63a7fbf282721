#pragma once
#include "host/core/base/log.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/core/store/backend.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <unordered_set>

namespace preheat::store {

// The cache that other machines use too. It may lose any entry, and may be down; neither is an error, and nothing
// is ever erased from it. After a read has failed no caller waits for it again: a thread of its own finds out when
// it is back. [any thread]
class Shared {
public:
    struct Write {
        Key key;
        Bytes value;
        bool keep_existing = false;
        // Optional, with `keep_existing`. Called if the key has another value, even by a race. To go on, it returns
        // true, having either given `ours` another key or cleared `keep_existing`.
        bool (*if_taken)(Write& ours, ByteView theirs) = nullptr;
    };

    Shared(const Backend& backend, const Log& log); // Both outlive this object.
    // Writes what is waiting, up to the first failure.
    ~Shared();

    // A damaged value is a miss, and the next write replaces it. Writes that are waiting are not seen.
    [[nodiscard]] std::optional<Bytes> get(const Key& key);
    // Queues the write. Another thread writes in the order of the calls, and never replaces a value of a newer format.
    void put(Write write);
    // Calls put(), unless this very entry was read or offered before. Returns whether it is new.
    bool offer(Write write);
    // Waits until all is written, or something has failed.
    void flush();

private:
    bool is_new(const Key& key, ByteView value);
    void write_behind();
    std::vector<Write> take_batch();
    // Both leave in `batch` what is yet to be written.
    bool write(std::vector<Write>& batch);
    void write_round(std::vector<Write>& batch, std::unordered_set<Hash>& sent_earlier);
    void read(std::span<const Key> keys, const std::function<void(size_t, ByteView)>& found);
    void report(const std::exception& error);

    const Backend& m_backend;
    const Log& m_log;
    std::atomic<bool> m_reported = false;
    std::atomic<bool> m_down = false; // It is changed only under the lock.

    std::mutex m_mutex;
    std::condition_variable m_work_came;
    std::condition_variable m_batch_ended;
    std::unordered_set<uint64_t> m_known;
    std::deque<Write> m_queue;
    size_t m_queued_bytes = 0;
    bool m_writing = false;
    bool m_failing = false; // The last batch failed, so nobody waits for the next.
    bool m_hurry = false;
    bool m_closing = false;
    platform::WorkThread m_writer; // It is the last member, so it is joined before the others end.
};

} // namespace preheat::store
