#include "connection.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>

namespace preheat::sqlite {

Connection::Connection(const std::filesystem::path& file, int wait_ms)
    : m_file(file), m_wait_ms(wait_ms), m_handle(nullptr, sqlite3_close) {
    // Counting memory takes one lock for all threads at every allocation. This copy of SQLite is ours alone.
    static std::once_flag configured;
    std::call_once(configured, [] { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); });

    // SQLite keeps room for a suffix, and its only word on a longer path is that it cannot open it.
    const size_t max_path_bytes = static_cast<size_t>(sqlite3_vfs_find(nullptr)->mxPathname) - std::strlen("-journal");
    if (file.string().size() > max_path_bytes) {
        throw std::runtime_error{file.string() + ": has more than the " + std::to_string(max_path_bytes) +
                                 " bytes that SQLite takes in a path. Choose another cache.dir."};
    }

    sqlite3* handle = nullptr;
    constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const int result = sqlite3_open_v2(file.string().c_str(), &handle, flags, WalIndex::vfs());
    m_handle.reset(handle);
    if (result == SQLITE_CANTOPEN) {
        // SQLite goes on to try reading, so errno no longer tells why it could not create the file.
        throw std::runtime_error{file.string() + ": cannot be opened or created. Is its folder read-only or full?"};
    }
    check(result);
    sqlite3_busy_handler(handle, wait_a_millisecond, this);
    m_wal_index = &WalIndex::of(this->file());
}

// SQLite's own handler sleeps longer and longer, so that whoever has waited most is least likely to get the lock. A
// sleep may last many times what was asked, so counting them would not do.
int Connection::wait_a_millisecond(void* self, int earlier_calls) {
    auto& connection = *static_cast<Connection*>(self);
    const auto now = std::chrono::steady_clock::now();
    if (earlier_calls == 0) {
        connection.m_wait_began = now;
    }
    if (now - connection.m_wait_began >= std::chrono::milliseconds{connection.m_wait_ms}) {
        return 0;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
    return 1;
}

Connection::~Connection() {
    for (const auto& [sql, statement] : m_prepared) {
        sqlite3_finalize(statement);
    }
}

void Connection::check(int result) const {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
        return;
    }
    const std::string message = m_file.string() + ": " + sqlite3_errmsg(m_handle.get());
    // The log's index names a frame that the log does not have, since something has shortened the file.
    if (sqlite3_extended_errcode(m_handle.get()) == SQLITE_IOERR_SHORT_READ) {
        throw Damaged{message};
    }
    switch (result) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_CONSTRAINT: // No statement of ours breaks one in a file that is whole.
        throw Damaged{message};
    case SQLITE_BUSY:
        throw std::runtime_error{message + ": another process has held it for more than " + std::to_string(m_wait_ms) +
                                 " ms (cache.sqlite.lock_wait_ms)."};
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_IOERR:
        throw std::runtime_error{message + ". Is its folder read-only or full?"};
    default:
        throw std::runtime_error{message};
    }
}

void Connection::run(const std::string& sql) {
    check(sqlite3_exec(m_handle.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int64_t Connection::number(const char* sql) {
    Query query{*this, sql};
    return query.next_row() ? query.number(0) : 0;
}

// A checkpoint that fails loses nothing, and a later one makes up for it.
void Connection::checkpoint(int mode, int wait_ms) {
    std::swap(m_wait_ms, wait_ms);
    sqlite3_wal_checkpoint_v2(m_handle.get(), nullptr, mode, nullptr, nullptr);
    std::swap(m_wait_ms, wait_ms);
}

void Connection::keep_log_short() {
    const auto after_commit = [](void* self, sqlite3* /*handle*/, const char* /*name*/, int log_pages) {
        if (log_pages >= 1000) {
            // Waits for the reads under way, but holds up no new one.
            static_cast<Connection*>(self)->checkpoint(
                log_pages >= 4000 ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE, 20);
        }
        return SQLITE_OK;
    };
    sqlite3_wal_hook(m_handle.get(), after_commit, this);
}

void Connection::empty_log() {
    checkpoint(SQLITE_CHECKPOINT_TRUNCATE, std::min(m_wait_ms, 1000));
}

sqlite3_file& Connection::file() const {
    sqlite3_file* file = nullptr;
    check(sqlite3_file_control(m_handle.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file));
    return *file;
}

std::string Connection::header() const {
    std::string bytes(100, '\0');
    file().pMethods->xRead(&file(), bytes.data(), static_cast<int>(bytes.size()), 0);
    return bytes;
}

bool Connection::has_moved() const {
    int moved = 0;
    sqlite3_file_control(m_handle.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

bool Connection::is_empty() const {
    sqlite3_int64 bytes = 0;
    return file().pMethods->xFileSize(&file(), &bytes) == SQLITE_OK && bytes == 0;
}

void Connection::keep_log_at_close(bool keeps) {
    sqlite3_db_config(m_handle.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int{keeps}, nullptr);
}

int64_t Connection::changed_rows() const {
    return sqlite3_total_changes64(m_handle.get());
}

Query::Query(Connection& connection, const char* sql) : m_connection(connection) {
    sqlite3_stmt*& prepared = connection.m_prepared[sql];
    if (prepared == nullptr) {
        connection.check(
            sqlite3_prepare_v3(connection.m_handle.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr));
    }
    m_statement = prepared;
}

Query::~Query() {
    sqlite3_reset(m_statement);
}

Query& Query::bind(std::string_view bytes) {
    // A null address would bind NULL.
    m_connection.check(
        sqlite3_bind_blob64(m_statement, ++m_bound, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC));
    return *this;
}

Query& Query::bind(int64_t number) {
    m_connection.check(sqlite3_bind_int64(m_statement, ++m_bound, number));
    return *this;
}

bool Query::next_row() {
    const int result = sqlite3_step(m_statement);
    m_connection.check(result);
    return result == SQLITE_ROW;
}

std::string_view Query::bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(m_statement, column));
    return {data, static_cast<size_t>(sqlite3_column_bytes(m_statement, column))};
}

int64_t Query::number(int column) const {
    return sqlite3_column_int64(m_statement, column);
}

Transaction::Transaction(Connection& connection, Kind kind) : m_connection(connection) {
    // With an old header in its copy, SQLite would take the write lock to read it again.
    connection.m_wal_index->exchange();
    // A transaction that reads first could not wait for the right to write.
    Query{connection, kind == write ? "BEGIN IMMEDIATE" : "BEGIN"}.next_row();
}

Transaction::~Transaction() {
    if (sqlite3_get_autocommit(m_connection.m_handle.get()) == 0) {
        sqlite3_exec(m_connection.m_handle.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
}

void Transaction::commit() {
    Query{m_connection, "COMMIT"}.next_row();
    if (m_connection.m_wal_index->take_write_failure()) {
        throw std::runtime_error{m_connection.m_file.string() + "-shm: cannot be written. Is its folder full?"};
    }
}

} // namespace preheat::sqlite
