// Another process that uses a sqlite cache:
//
//   cache_user FOLDER write WRITER BATCHES   puts batches, and writes a dot to standard error after each
//   cache_user FOLDER fill                   the same, until a limit on the size of files stops it
//   cache_user FOLDER unprivileged           opens it as a user whom file modes bind
//   cache_user FOLDER sql STATEMENTS         runs them on the file
//   cache_user FOLDER hold                   takes the write lock, writes a dot, and waits to be killed
#include "tests/plugins/cache/cache.hpp"

#include <sqlite3.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace {

using namespace preheat::test;

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::runtime_error{what};
    }
}

void write_batches(const Cache& cache, uint64_t writer, uint64_t batches) {
    for (uint64_t number = 0; number != batches; ++number) {
        cache.put(batch(writer, number));
        std::fputc('.', stderr);
    }
}

sqlite3* run_sql(const std::string& folder, const std::string& sql) {
    sqlite3* handle = nullptr;
    sqlite3_open((folder + "/cache.sqlite").c_str(), &handle);
    require(sqlite3_exec(handle, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK, "the statements failed");
    return handle;
}

void act(const std::vector<std::string>& words) {
    const std::string& folder = words.at(1);
    const std::string& action = words.at(2);
    Cache cache{"sqlite"};
    if (action == "write") {
        write_batches(cache.open(folder), std::stoull(words.at(3)), std::stoull(words.at(4)));
    } else if (action == "fill") {
        const rlimit limit{1 << 20, 1 << 20};
        require(std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &limit) == 0, "no limit was set");
        write_batches(cache.open(folder), 0, 1000);
    } else if (action == "unprivileged") {
        require(geteuid() != 0 || setuid(65534) == 0, "still root");
        cache.open(folder);
    } else if (action == "sql") {
        sqlite3_close(run_sql(folder, words.at(3)));
    } else {
        run_sql(folder, "BEGIN IMMEDIATE");
        std::fputc('.', stderr);
        pause();
    }
}

} // namespace

int main(int count, char** words) {
    // On Windows it is buffered when it goes to a file.
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    try {
        act({words, words + count});
        return 0;
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
