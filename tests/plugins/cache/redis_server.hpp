#pragma once
#include "tests/support/process.hpp"

#include <optional>

namespace preheat::test {

// A real server that listens only on a socket in a folder of its own, and keeps nothing on disk.
class RedisServer {
public:
    explicit RedisServer(const std::string& configuration = "");

    [[nodiscard]] std::filesystem::path socket() const { return m_folder / "socket"; }
    [[nodiscard]] std::string setting() const { return "cache.redis.socket=" + socket().string(); }

    // Returns once it listens.
    void start();
    void kill();
    // Connections stay open, and get no answer.
    void freeze() const;
    void thaw() const;

    // What redis-cli prints, less the last line end.
    std::string ask(Command words) const;
    [[nodiscard]] std::vector<std::string> keys(const std::string& table = "*") const;
    // How many commands of Preheat's it has run.
    [[nodiscard]] int calls() const;

private:
    TempFolder m_folder;
    std::optional<Process> m_process;
};

} // namespace preheat::test
