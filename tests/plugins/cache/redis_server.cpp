#include "tests/plugins/cache/redis_server.hpp"

#include <csignal>
#include <iterator>
#include <sstream>

namespace preheat::test {

RedisServer::RedisServer(const std::string& configuration) {
    write_file(m_folder / "redis.conf", "port 0\nsave \"\"\ndir \"" + m_folder.path().string() + "\"\nunixsocket \"" +
                                            socket().string() + "\"\n" + configuration + '\n');
    start();
}

void RedisServer::start() {
    m_process.emplace(Command{"redis-server", m_folder / "redis.conf"});
    const auto answers = [&] {
        const Outcome ping = run({"redis-cli", "-s", socket(), "ping"});
        if (ping.status == 127) {
            throw std::runtime_error{"Redis is not installed: " + ping.err};
        }
        return ping.status == 0;
    };
    if (!eventually(answers)) {
        throw std::runtime_error{"redis-server does not start: " + m_process->err_so_far()};
    }
}

void RedisServer::kill() {
    ::kill(m_process->id(), SIGKILL);
    m_process->wait();
    m_process.reset();
}

void RedisServer::freeze() const {
    ::kill(m_process->id(), SIGSTOP);
    eventually([&] { return contains(read_file("/proc/" + std::to_string(m_process->id()) + "/stat"), ") T "); });
}

void RedisServer::thaw() const {
    ::kill(m_process->id(), SIGCONT);
}

std::string RedisServer::ask(Command words) const {
    words.insert(words.begin(), {"redis-cli", "-e", "-s", socket()});
    const Outcome outcome = run(words);
    if (outcome.status != 0) {
        throw std::runtime_error{"redis-cli: " + outcome.out + outcome.err};
    }
    return outcome.out.substr(0, outcome.out.size() - 1);
}

std::vector<std::string> RedisServer::keys(const std::string& table) const {
    std::istringstream lines{ask({"keys", "*:" + table + ":*"})};
    return {std::istream_iterator<std::string>{lines}, {}};
}

int RedisServer::calls() const {
    const std::string counts = ask({"info", "commandstats"});
    int sum = 0;
    for (const std::string_view line : {"_mget:calls=", "_exec:calls=", "_del:calls=", "_scan:calls="}) {
        const size_t at = counts.find(line);
        sum += at != std::string::npos ? std::stoi(counts.substr(at + line.size())) : 0;
    }
    return sum;
}

} // namespace preheat::test
