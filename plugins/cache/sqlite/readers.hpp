#pragma once
#include "connection.hpp"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace preheat::sqlite {

// Lends each reading thread a connection of its own, in a transaction that sees every commit so far.
//
// Beginning and ending a transaction takes two system calls, and locks that all threads share. So the next read
// goes on in the same one if nobody has committed since. An open transaction holds up checkpoints, so a thread ends
// them all every few milliseconds, and sleeps while there are none. [any thread]
class Readers {
public:
    Readers(std::filesystem::path file, int wait_ms);
    Readers(const Readers&) = delete;
    Readers& operator=(const Readers&) = delete;
    ~Readers();

    // Waits only if very many threads are reading. A file that has been deleted may give `work` no call.
    void read(const std::function<void(Connection&)>& work);
    // The file is a new one now, so each reader opens it again.
    void follow_file() { ++m_files; }

private:
    struct alignas(64) Reader {
        std::mutex mutex;
        std::unique_ptr<Connection> connection;
        std::optional<Transaction> transaction;
        std::optional<Connection::CommitMark> seen;
        unsigned file = 0;
    };

    Reader& lock_one();
    void note_open_transaction();
    void end_transactions();

    std::array<Reader, 32> m_readers;
    std::filesystem::path m_file;
    int m_wait_ms;
    std::atomic<unsigned> m_files = 1;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_any_open = false;
    bool m_closing = false;
    std::thread m_ender;
};

} // namespace preheat::sqlite
