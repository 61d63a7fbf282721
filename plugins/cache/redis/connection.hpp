#pragma once
#include <hiredis/hiredis.h>

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace preheat::redis {

struct Server {
    std::string socket; // Or else:
    std::string host;
    int port = 0;
    std::string user;
    std::string password;
    int connect_timeout_ms = 0;
    int timeout_ms = 0;

    [[nodiscard]] std::string address() const {
        return socket.empty() ? host + " port " + std::to_string(port) : socket;
    }
};

// Commands that are sent together, before any reply is read.
class Pipeline {
public:
    void add(std::span<const std::string_view> words);
    void add(std::initializer_list<std::string_view> words) { add(std::span{words}); }

    [[nodiscard]] std::string_view bytes() const { return m_bytes; }
    [[nodiscard]] size_t commands() const { return m_commands; }

private:
    std::string m_bytes;
    size_t m_commands = 0;
};

struct FreeReply {
    void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using Reply = std::unique_ptr<redisReply, FreeReply>;

inline std::string_view text_of(const redisReply& reply) {
    return {reply.str, reply.str != nullptr ? reply.len : 0};
}

// The other side has closed the connection, as one that was restarted has.
struct Closed : std::runtime_error {
    using runtime_error::runtime_error;
};

// A failure is an exception that names the server. The connection is then of no more use. [one thread at a time]
class Connection {
public:
    explicit Connection(const Server& server); // `server` outlives this object.

    // The reply to the last command. An error in any reply is a failure.
    Reply run(const Pipeline& pipeline);

private:
    void log_in();
    void send(std::string_view bytes);
    Reply receive();
    [[noreturn]] void fail(const std::string& cause) const;
    [[noreturn]] void fail_with(const redisReply& error) const;
    [[noreturn]] void fail_with(int error_number) const;

    const Server& m_server;
    std::unique_ptr<redisContext, decltype(&redisFree)> m_context;
};

} // namespace preheat::redis
