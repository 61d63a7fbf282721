#pragma once
#include "connection.hpp"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace preheat::sqlite {

// Lends each reading thread a connection of its own. [any thread]
class Readers {
public:
    struct GiveBack {
        Readers* readers;
        void operator()(Connection* connection) const;
    };
    using Lease = std::unique_ptr<Connection, GiveBack>;

    Readers(std::filesystem::path file, int wait_ms);

    // Waits only if very many are lent already.
    Lease lend();

private:
    std::filesystem::path m_file;
    int m_wait_ms;
    std::mutex m_mutex;
    std::condition_variable m_given_back;
    std::vector<std::unique_ptr<Connection>> m_idle; // The last has the warmest cache.
    size_t m_lent = 0;
};

} // namespace preheat::sqlite
