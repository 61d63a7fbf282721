#include "cache_file.hpp"
#include "readers.hpp"

#include <preheat/cache.hpp>

#include <algorithm>
#include <optional>
#include <thread>
#include <tuple>
#include <vector>

namespace preheat::sqlite {
namespace {

constexpr int64_t max_free_pages = 1000;

// SQLite trusts its index. One wrong bit there gives the next row, which may have the same hash in another table and so
// pass the host's checksum. Selects therefore say whether the index and the row agree.
constexpr const char* select_value = "SELECT stored.name = ?1 AND stored.hash = ?2, stored.value FROM entries AS listed"
                                     " LEFT JOIN entries AS stored USING (id)"
                                     " WHERE listed.name = ?1 AND listed.hash = ?2";
constexpr const char* insert_value =
    "INSERT INTO entries (name, hash, value, local) VALUES (?, ?, ?, ?) ON CONFLICT (name, hash)"
    " DO UPDATE SET value = excluded.value WHERE NOT ? AND value != excluded.value";
constexpr const char* delete_value = "DELETE FROM entries WHERE name = ? AND hash = ?";
constexpr const char* select_listed = "SELECT id, hash FROM entries WHERE name = ?";
constexpr const char* select_rows_from = "SELECT id, name = ?, hash, length(value), CASE WHEN ? THEN value END"
                                         " FROM entries WHERE id >= ? ORDER BY id";
constexpr const char* select_index_keys = "SELECT id, name, hash FROM entries ORDER BY name, hash";
constexpr const char* select_row_keys = "SELECT id, name, hash FROM entries NOT INDEXED";

std::string_view hash_of(const preheat_key& key) {
    return {reinterpret_cast<const char*>(key.hash), sizeof key.hash};
}

Query& bind_key(Query& query, const preheat_key& key) {
    return query.bind(key.table.name).bind(hash_of(key));
}

auto has_class(preheat_table_class table_class) {
    return [=](const preheat_cache_entry& entry) { return entry.key.table.table_class == table_class; };
}

// The same for the same keys, in any order.
uint64_t digest_of_keys(Connection& connection, const char* select) {
    const std::hash<std::string_view> hash;
    uint64_t digest = 0;
    for (Query query{connection, select}; query.next_row();) {
        digest += (2 * static_cast<uint64_t>(query.number(0)) + 1) * (hash(query.bytes(1)) ^ hash(query.bytes(2)));
    }
    return digest;
}

// One connection writes, and never holds up the others, which read.
class SqliteCache {
public:
    static constexpr IntSetting lock_wait_ms{
        .key = "lock_wait_ms",
        .fallback = 10'000,
        .min = 0,
        .max = 600'000,
        .label = "Wait for other processes",
        .help = "A write fails if another process keeps the cache locked for this many milliseconds."};

    explicit SqliteCache(const Settings& settings) : m_wait_ms(static_cast<int>(settings.get(lock_wait_ms))) {}

    Status open(const preheat_cache_place& place) {
        m_file = std::filesystem::path{place.folder} / "cache.sqlite";
        if (!m_file.is_absolute()) {
            return failure("the cache's folder \"" + std::string{place.folder} + "\" is not absolute.",
                           PREHEAT_INVALID);
        }
        m_writer = open_writer(m_file, m_wait_ms);
        m_readers.emplace(m_file, m_wait_ms);
        // Opens a reader and prepares its statement now, so that the first frame does not. If that meets damage, the
        // rest of the file still serves.
        const preheat_key no_key{.table = {.name = ""}};
        std::ignore = get(std::array{no_key}, {nullptr, [](void*, uint32_t, preheat_bytes) {}});
        return {};
    }

    Status get(std::span<const preheat_key> keys, const preheat_cache_reader& reader) {
        return reading([&](Connection& connection) {
            for (uint32_t index = 0; index != keys.size(); ++index) {
                Query query{connection, select_value};
                if (bind_key(query, keys[index]).next_row()) {
                    require_whole_key(query.number(0) == 1);
                    reader.found(reader.context, index, bytes_of(query.bytes(1)));
                }
            }
        });
    }

    Status put(std::span<const preheat_cache_entry> entries) {
        Status status = insert(entries);
        if (!follow_file()) {
            return status;
        }
        // A local entry may vouch for others, which are gone.
        std::vector<preheat_cache_entry> lasting;
        std::ranges::remove_copy_if(entries, std::back_inserter(lasting), has_class(PREHEAT_TABLE_LOCAL));
        std::ignore = insert(lasting);
        // The caller must learn that all it has put so far may be gone, or it would report that as done.
        return failure(m_file.string() + ": was deleted or set aside while it was in use.");
    }

    Status erase(std::span<const preheat_key> keys) {
        return writing([&](Connection& connection, Transaction& transaction) {
            for (const preheat_key& key : keys) {
                Query query{connection, delete_value};
                bind_key(query, key).next_row();
            }
            // To give one page back SQLite may search all that are free, so many must not pile up.
            if (connection.number("PRAGMA freelist_count") >= max_free_pages) {
                connection.run("PRAGMA incremental_vacuum");
            }
            transaction.commit();
        });
    }

    Status iterate(const preheat_table& table, const preheat_cache_visitor& visitor) {
        return reading([&](Connection& connection) {
            preheat_key key{.table = table};
            std::optional<Query> query;
            int64_t last_id = 0;
            for (const auto& [id, hash] : rows_of(connection, table)) {
                // Most rows follow one of their own table, and a step is quicker than a search.
                if (!query || id - 1 != last_id) {
                    query.emplace(connection, select_rows_from);
                    query->bind(table.name).bind(int64_t{visitor.wants_values}).bind(id);
                }
                last_id = id;
                std::ranges::copy(hash, key.hash);
                require_whole_key(query->next_row() && query->number(0) == id && query->number(1) == 1 &&
                                  query->bytes(2) == hash_of(key));
                const preheat_bytes only_size{nullptr, static_cast<uint64_t>(query->number(3))};
                const preheat_bytes value = visitor.wants_values ? bytes_of(query->bytes(4)) : only_size;
                if (visitor.visit(visitor.context, &key, value) == 0) {
                    break;
                }
            }
        });
    }

    // VACUUM would need room for a second copy, and keep all writers out until it is done.
    Status compact() {
        if (Status status = check_index_once(); !status.ok()) {
            return status;
        }
        for (bool shrinking = true; shrinking;) {
            Status status = writing([&](Connection& connection, Transaction& transaction) {
                const int64_t pages = connection.number("PRAGMA page_count");
                connection.run("PRAGMA incremental_vacuum(4000)");
                shrinking = connection.number("PRAGMA page_count") < pages;
                transaction.commit();
            });
            if (!status.ok()) {
                return status;
            }
            // Those who wait for the lock try once a millisecond.
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
        const std::lock_guard lock{m_writer_mutex};
        m_writer->empty_log();
        return {};
    }

private:
    struct Listed {
        int64_t id;
        std::array<uint8_t, PREHEAT_KEY_SIZE> hash;
    };

    Status insert(std::span<const preheat_cache_entry> entries) {
        return writing([&](Connection& connection, Transaction& transaction) {
            const int64_t changed_before = connection.changed_rows();
            for (const preheat_cache_entry& entry : entries) {
                Query query{connection, insert_value};
                bind_key(query, entry.key).bind(view(entry.value)).bind(int64_t{has_class(PREHEAT_TABLE_LOCAL)(entry)});
                query.bind(int64_t{entry.keep_existing}).next_row();
            }
            transaction.commit();
            // Damage to the log's last commit looks like a kill in the middle of it. So recordings are never the last.
            if (connection.changed_rows() != changed_before &&
                std::ranges::any_of(entries, has_class(PREHEAT_TABLE_PRECIOUS))) {
                write_version(connection);
            }
        });
    }

    // In the file's order, not the random one of the keys. SQLite would sort them in a temporary file.
    std::vector<Listed> rows_of(Connection& connection, const preheat_table& table) const {
        std::vector<Listed> rows;
        Query query{connection, select_listed};
        for (query.bind(table.name); query.next_row();) {
            const std::string_view hash = query.bytes(1);
            require_whole_key(hash.size() == PREHEAT_KEY_SIZE);
            std::ranges::copy(hash, rows.emplace_back(Listed{query.number(0), {}}).hash.begin());
        }
        std::ranges::sort(rows, {}, &Listed::id);
        return rows;
    }

    // Nothing else notices keys that the index has lost, and the caller may go on to erase what only they need.
    Status check_index_once() {
        if (m_index_checked) {
            return {};
        }
        return reading([&](Connection& connection) {
            require_whole_key(digest_of_keys(connection, select_index_keys) ==
                              digest_of_keys(connection, select_row_keys));
            m_index_checked = true;
        });
    }

    void require_whole_key(bool is_whole) const {
        if (!is_whole) {
            throw Damaged{m_file.string() + ": a key is damaged"};
        }
    }

    // Whether the file had gone from its place, or was emptied. Calls go to the one that is there now.
    bool follow_file() {
        const std::lock_guard lock{m_writer_mutex};
        if (!m_writer || (!m_writer->has_moved() && !m_writer->is_empty())) {
            return false;
        }
        if (!m_writer->has_moved()) {
            mark_as_damaged(m_file);
        }
        m_writer = open_writer(m_file, m_wait_ms);
        m_readers->follow_file();
        return true;
    }

    template <class Work> Status reading(Work work) {
        if (!m_readers) {
            return not_open();
        }
        Status status;
        const auto attempt = [&](Connection& connection) { status = noting_damage(connection, work); };
        m_readers->read(std::ref(attempt));
        return status;
    }

    // `work` commits the transaction.
    template <class Work> Status writing(Work work) {
        const std::lock_guard lock{m_writer_mutex};
        if (!m_writer) {
            return not_open();
        }
        return noting_damage(*m_writer, [&](Connection& connection) {
            Transaction transaction{connection, Transaction::write};
            work(connection, transaction);
        });
    }

    // SQLite cannot mend a broken page, so the keys on it would fail for good.
    template <class Work> Status noting_damage(Connection& connection, Work work) {
        try {
            work(connection);
            return {};
        } catch (const Damaged& damage) {
            if (connection.is_empty()) {
                return {}; // It has no entries now, and the next put begins a new file.
            }
            if (!connection.has_moved()) {
                mark_as_damaged(m_file);
            }
            return failure(std::string{damage.what()} + ". The next start sets it aside and keeps what can be read.");
        } catch (const std::runtime_error&) {
            if (connection.is_empty()) {
                return {};
            }
            throw;
        }
    }

    static Status not_open() { return failure("the cache is not open.", PREHEAT_INVALID); }

    int m_wait_ms;
    std::filesystem::path m_file;
    std::atomic<bool> m_index_checked = false;
    std::mutex m_writer_mutex;
    std::unique_ptr<Connection> m_writer; // Closed last, as that moves the log into the file.
    std::optional<Readers> m_readers;
};

} // namespace
} // namespace preheat::sqlite

using preheat::sqlite::SqliteCache;
PREHEAT_CACHE(SqliteCache, "sqlite", PREHEAT_VERSION, SqliteCache::lock_wait_ms)
