#include "readers.hpp"

#include "cache_file.hpp"

#include <utility>

namespace preheat::sqlite {

// Well under the time that a checkpoint waits.
constexpr std::chrono::milliseconds transaction_time{4};
// The first reader serves all threads until two meet, so it has room for every inner page of a big game's trees. The
// others keep the top levels. The system caches the rest, once for all.
constexpr int first_cache_kib = 4096;
constexpr int cache_kib = 512;

Readers::Readers(std::filesystem::path file, int wait_ms)
    : m_file(std::move(file)), m_wait_ms(wait_ms), m_ender([this] { end_transactions(); }) {}

Readers::~Readers() {
    {
        const std::lock_guard lock{m_mutex};
        m_closing = true;
    }
    m_changed.notify_one();
    m_ender.join();
}

Readers::Reader& Readers::lock_one() {
    // A thread that keeps to one reader shares no memory with the others.
    thread_local size_t usual = 0;
    if (m_readers[usual].mutex.try_lock()) {
        return m_readers[usual];
    }
    for (size_t index = 0; index != m_readers.size(); ++index) {
        if (m_readers[index].mutex.try_lock()) {
            usual = index;
            return m_readers[usual];
        }
    }
    usual = (usual + 1) % m_readers.size();
    m_readers[usual].mutex.lock();
    return m_readers[usual];
}

void Readers::read(const std::function<void(Connection&)>& work) {
    Reader& reader = lock_one();
    const std::lock_guard lock{reader.mutex, std::adopt_lock};
    if (const unsigned file = m_files; reader.file != file) {
        reader.transaction.reset();
        reader.connection.reset();
        if (!exists(m_file)) {
            return;
        }
        reader.connection = open_reader(m_file, m_wait_ms, &reader == m_readers.data() ? first_cache_kib : cache_kib);
        reader.file = file;
    }
    try {
        // The mark is taken first, so a transaction is never older than its mark.
        const auto mark = reader.connection->commit_mark();
        if (!reader.transaction || !mark || mark != reader.seen) {
            reader.transaction.emplace(*reader.connection, Transaction::read);
            reader.seen = mark;
            note_open_transaction();
        }
        work(*reader.connection);
    } catch (...) {
        reader.transaction.reset();
        throw;
    }
}

void Readers::note_open_transaction() {
    const std::lock_guard lock{m_mutex};
    if (!std::exchange(m_any_open, true)) {
        m_changed.notify_one();
    }
}

void Readers::end_transactions() {
    std::unique_lock lock{m_mutex};
    while (true) {
        m_changed.wait(lock, [&] { return m_any_open || m_closing; });
        if (m_changed.wait_for(lock, transaction_time, [&] { return m_closing; })) {
            return;
        }
        m_any_open = false;
        lock.unlock();
        for (Reader& reader : m_readers) {
            if (const std::unique_lock idle{reader.mutex, std::try_to_lock}; idle) {
                reader.transaction.reset();
            } else {
                note_open_transaction();
            }
        }
        lock.lock();
    }
}

} // namespace preheat::sqlite
