#include "host/core/store/store.hpp"

#include "host/core/base/error.hpp"
#include "host/core/store/envelope.hpp"
#include "host/core/store/shared.hpp"

#include <algorithm>
#include <utility>

namespace preheat::store {
namespace {

// This makes one transaction of many puts. With the time to write them, it is what a kill can lose.
constexpr std::chrono::milliseconds gather_time{50};
constexpr size_t full_batch_bytes = 4 << 20;
// Past this a put waits for the disk.
constexpr size_t max_unwritten_bytes = 32 << 20;
// A waiting write takes half a KiB besides its value, so small ones are also counted.
constexpr size_t max_unwritten_entries = 16384;
// Compressing so little takes longer than writing it, and driver data dwarfs it.
constexpr size_t max_plain_local_bytes = 512;

bool is_local(const Key& key) {
    return key.table.table_class == PREHEAT_TABLE_LOCAL;
}

// In the order of their keys, a backend's index has each page written once. The others stay beside what is read with
// them.
void sort_local(std::vector<Backend::Entry>& entries) {
    const auto local = std::ranges::stable_partition(entries, std::not_fn(is_local), &Backend::Entry::key);
    std::ranges::stable_sort(local, {}, [](const Backend::Entry& entry) { return entry.key.hash.bytes.front(); });
}

// What a newer Preheat has kept of play cannot be made again, so it is not replaced.
void spare_newer(std::vector<Backend::Entry>& entries, const Backend& backend) try {
    for (Backend::Entry& entry : entries) {
        if (entry.key.table.table_class == PREHEAT_TABLE_PRECIOUS && !entry.keep_existing) {
            backend.get({&entry.key, 1}, [&](size_t, ByteView envelope) {
                entry.keep_existing = inspect(entry.key.hash, envelope) == Condition::newer;
            });
        }
    }
} catch (const Error&) {
    return; // The write may succeed all the same.
}

} // namespace

Store::Store(std::unique_ptr<Backend> backend, const Log& log)
    : m_backend(std::move(backend)), m_log(log),
      m_shared(m_backend && m_backend->shared() != nullptr ? std::make_unique<Shared>(*m_backend->shared(), log)
                                                           : nullptr),
      m_writer([this] { write_behind(); },
               {platform::WorkThread::Priority::as_creator, platform::WorkThread::Stack::ordinary}) {}

Store::~Store() {
    const std::lock_guard lock{m_mutex};
    m_closing = true;
    m_work_came.notify_one();
}

void Store::report(const std::exception& error) {
    // A full disk fails every call; say so once.
    if (m_reported.exchange(true)) {
        m_log.debug("{}", error.what());
    } else {
        m_log.warn("{}", error.what());
    }
}

std::shared_ptr<Store::Write> Store::unwritten(const Key& key) {
    if (!m_any_unwritten) {
        return nullptr;
    }
    const std::lock_guard lock{m_mutex};
    const auto entry = m_unwritten.find({key.hash, key.table.name});
    return entry == m_unwritten.end() ? nullptr : entry->second;
}

template <class Found> bool Store::read_written(const Key& key, const Found& found) {
    bool absent = true;
    if (!m_backend) {
        return absent;
    }
    try {
        bool damaged = false;
        const auto check = [&](size_t, ByteView envelope) {
            const Condition condition = inspect(key.hash, envelope);
            absent = false;
            damaged = condition == Condition::damaged;
            if (condition == Condition::whole) {
                found(envelope);
            }
        };
        m_backend->get({&key, 1}, std::ref(check));
        if (damaged) {
            m_log.info("{} {} was damaged and is dropped", key.table.name, key.hash.hex());
            erase(key);
        }
    } catch (const Error& error) {
        report(error);
    }
    return absent;
}

bool Store::shares(const Table& table) const {
    return m_shared && table.table_class == PREHEAT_TABLE_SHAREABLE && table != tables::records &&
           table != tables::modules;
}

std::optional<Bytes> Store::fetch(const Key& key) {
    std::optional<Bytes> value = shares(key.table) ? m_shared->get(key) : std::nullopt;
    if (value) {
        enqueue({key, *value, true, {}});
    }
    return value;
}

std::optional<Bytes> Store::get(const Key& key) {
    if (const auto write = unwritten(key)) {
        return write->value;
    }
    std::optional<Bytes> value;
    if (read_written(key, [&](ByteView envelope) { value = unseal(envelope); })) {
        return fetch(key);
    }
    // The server may lack what was made before it came. Pruning reads these two tables, and must leave it alone.
    if (value && shares(key.table) && key.table != tables::families && key.table != tables::finished) {
        m_shared->offer({key, *value, true});
    }
    return value;
}

bool Store::holds(const Key& key) {
    if (unwritten(key)) {
        return true;
    }
    bool found = false;
    return read_written(key, [&](ByteView) { found = true; }) ? fetch(key).has_value() : found;
}

std::vector<Hash> Store::keys(const Table& table) const {
    std::vector<Hash> keys;
    if (m_backend) {
        m_backend->list(table, [&](const Hash& key, uint64_t) { keys.push_back(key); });
    }
    return keys;
}

void Store::for_each(const Table& table, const std::function<void(const Hash&, ByteView)>& visit) const {
    if (m_backend) {
        m_backend->read_all(table, [&](const Hash& key, ByteView envelope) {
            if (inspect(key, envelope) == Condition::whole) {
                visit(key, unseal(envelope));
            }
        });
    }
}

void Store::put(const Key& key, Bytes value) {
    if (shares(key.table)) {
        m_shared->put({key, value});
    }
    enqueue({key, std::move(value), false, {}});
}

void Store::put_if_absent(const Key& key, Bytes value, std::function<void()> after_write) {
    if (shares(key.table)) {
        m_shared->put({key, value, true});
    }
    enqueue({key, std::move(value), true, std::move(after_write)});
}

void Store::erase(const Key& key) {
    try {
        if (m_backend) {
            m_backend->erase({&key, 1});
        }
    } catch (const Error& error) {
        report(error);
    }
}

void Store::enqueue(Write write) {
    if (write.value.size() > max_value_bytes) {
        m_log.warn("a value of {} bytes for {} is not kept: the limit is {}", write.value.size(), write.key.table.name,
                   max_value_bytes);
        return;
    }
    auto entry = std::make_shared<Write>(std::move(write));
    std::unique_lock lock{m_mutex};
    if (std::this_thread::get_id() != m_writer_id) {
        m_batch_ended.wait(lock, [&] {
            return m_unwritten_bytes < max_unwritten_bytes && m_unwritten.size() < max_unwritten_entries;
        });
    }
    auto& visible = m_unwritten[{entry->key.hash, entry->key.table.name}];
    if (!visible || !entry->keep_existing) {
        visible = entry;
    }
    m_any_unwritten = true;
    m_unwritten_bytes += entry->value.size();
    m_queue.push_back(std::move(entry));
    if (m_queue.size() == 1 || has_full_batch()) {
        m_work_came.notify_one();
    }
}

bool Store::has_full_batch() const {
    return m_unwritten_bytes >= full_batch_bytes || m_queue.size() >= max_unwritten_entries / 2;
}

void Store::flush() {
    if (m_shared) {
        m_shared->flush();
    }
    std::unique_lock lock{m_mutex};
    while (m_writing || !m_queue.empty()) {
        m_hurry = true;
        m_work_came.notify_one();
        m_batch_ended.wait(lock);
    }
    if (!m_write_failure.empty()) {
        throw Error{std::exchange(m_write_failure, {})};
    }
}

void Store::write_soon() {
    const std::lock_guard lock{m_mutex};
    m_hurry = !m_queue.empty();
    m_work_came.notify_one();
}

bool Store::flush_would_fail() {
    const std::lock_guard lock{m_mutex};
    return !m_write_failure.empty();
}

void Store::write_behind() {
    std::unique_lock lock{m_mutex};
    m_writer_id = std::this_thread::get_id();
    while (true) {
        m_work_came.wait(lock, [&] { return m_closing || !m_queue.empty(); });
        if (m_queue.empty()) {
            return;
        }
        m_work_came.wait_for(lock, gather_time, [&] { return m_closing || m_hurry || has_full_batch(); });
        m_hurry = false;
        m_writing = true;
        const auto batch = std::exchange(m_queue, {});
        lock.unlock();
        write(batch);
        lock.lock();
        m_writing = false;
        m_batch_ended.notify_all();
    }
}

void Store::write(std::span<const std::shared_ptr<Write>> batch) {
    const auto attempt = [&](const auto& step) {
        try {
            step();
            return true;
        } catch (const std::exception& error) {
            report(error);
            const std::lock_guard lock{m_mutex};
            m_write_failure = error.what();
            return false;
        }
    };
    const bool written =
        m_backend && attempt([&] {
            std::vector<Backend::Entry> entries;
            for (const auto& entry : batch) {
                const bool compress = !is_local(entry->key) || entry->value.size() > max_plain_local_bytes;
                entries.push_back({entry->key, seal(entry->key.hash, entry->value, compress), entry->keep_existing});
            }
            spare_newer(entries, *m_backend);
            sort_local(entries);
            m_backend->put(entries);
        });
    {
        const std::lock_guard lock{m_mutex};
        for (const auto& entry : batch) {
            const auto visible = m_unwritten.find({entry->key.hash, entry->key.table.name});
            if (visible != m_unwritten.end() && visible->second == entry) {
                m_unwritten.erase(visible);
            }
            m_unwritten_bytes -= entry->value.size();
        }
        m_any_unwritten = !m_unwritten.empty();
    }
    for (const auto& entry : batch) {
        if (written && entry->after_write) {
            attempt(entry->after_write);
        }
    }
}

} // namespace preheat::store
