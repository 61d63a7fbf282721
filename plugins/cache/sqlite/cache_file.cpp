#include "cache_file.hpp"

#include <fstream>

namespace preheat::sqlite {
namespace {

namespace fs = std::filesystem;

constexpr int64_t format_version = 1;
constexpr int64_t application_id = 0x50726568; // "Preh"

fs::path beside(fs::path file, const std::string& suffix) {
    return file += suffix;
}

void make_private_folders(const fs::path& folder) {
    std::error_code error;
    if (!folder.has_relative_path() || is_directory(folder, error)) {
        return;
    }
    make_private_folders(folder.parent_path());
    if (create_directory(folder, error)) {
        std::error_code ignored; // Some file systems have no modes.
        permissions(folder, fs::perms::owner_all, ignored);
    } else if (error) {
        throw std::runtime_error{folder.string() + ": the cache's folder cannot be made: " + error.message()};
    }
}

void create_table(Connection& connection) {
    connection.run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    Transaction transaction{connection, Transaction::write};
    connection.run("CREATE TABLE entries (id INTEGER PRIMARY KEY, name BLOB NOT NULL, hash BLOB NOT NULL,"
                   " value BLOB NOT NULL, UNIQUE (name, hash))");
    connection.run("PRAGMA application_id = " + std::to_string(application_id));
    connection.run("PRAGMA user_version = " + std::to_string(format_version));
    transaction.commit();
}

// Reads only the first pages, so it takes no longer for a large file.
std::unique_ptr<Connection> open_checked(const fs::path& file, int wait_ms) {
    auto connection = std::make_unique<Connection>(file, wait_ms);
    const int64_t version = connection->number("PRAGMA user_version");
    const bool is_ours = connection->number("PRAGMA application_id") == application_id;
    if (is_ours && version > format_version) {
        throw std::runtime_error{file.string() + ": has format " + std::to_string(version) +
                                 ", but this Preheat knows " + std::to_string(format_version) +
                                 ". Update Preheat, or choose another cache.dir."};
    }
    // With NORMAL, a commit survives the process. A power cut may lose the last ones, but not the file.
    connection->run("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; PRAGMA mmap_size = 0;"
                    "PRAGMA cache_size = -4096; PRAGMA journal_size_limit = 8388608");
    if (connection->number("SELECT count(*) FROM sqlite_master") == 0) {
        create_table(*connection);
    } else if (!is_ours || connection->number("SELECT count(*) FROM pragma_table_info('entries')"
                                              " WHERE name IN ('id', 'name', 'hash', 'value')") != 4) {
        throw Damaged{file.string() + ": is not a cache"};
    }
    connection->run("PRAGMA journal_mode = WAL; SELECT max(id) FROM entries; SELECT max(name) FROM entries");
    connection->keep_log_short();
    return connection;
}

void set_aside(const fs::path& file) {
    fs::path aside;
    for (int number = 1; aside.empty() || exists(aside); ++number) {
        aside = beside(file, ".damaged-" + std::to_string(number));
    }
    for (const char* suffix : {"", "-wal", "-journal"}) {
        if (exists(beside(file, suffix))) {
            rename(beside(file, suffix), beside(aside, suffix));
        }
    }
    remove(beside(file, "-shm"));
    remove(beside(file, ".suspect"));
}

} // namespace

std::unique_ptr<Connection> open_writer(const fs::path& file, int wait_ms) {
    make_private_folders(file.parent_path());
    std::error_code not_ours;
    permissions(file.parent_path(), fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, not_ours);

    // One process at a time: SQLite does not wait when it switches to WAL, and two that both found the file damaged
    // would set aside each other's new one. The lock is an empty database, so the system frees it after a kill.
    const fs::path lock_file = beside(file, ".lock");
    if (std::error_code ignored; !is_empty(lock_file, ignored)) {
        resize_file(lock_file, 0, ignored);
    }
    Connection lock{lock_file, wait_ms};
    lock.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");

    try {
        auto connection = open_checked(file, wait_ms);
        if (!exists(beside(file, ".suspect"))) {
            return connection;
        }
    } catch (const Damaged&) {
        mark_as_damaged(file); // In case we are killed with half of its files moved.
    }
    set_aside(file);
    return open_checked(file, wait_ms);
}

std::unique_ptr<Connection> open_reader(const fs::path& file, int wait_ms) {
    auto connection = std::make_unique<Connection>(file, wait_ms);
    // Enough for the upper levels of the trees. The system caches the rest, once for all readers.
    connection->run("PRAGMA cache_size = -512; PRAGMA mmap_size = 0; PRAGMA user_version");
    return connection;
}

void mark_as_damaged(const fs::path& file) {
    const std::ofstream marker{beside(file, ".suspect")};
}

} // namespace preheat::sqlite
