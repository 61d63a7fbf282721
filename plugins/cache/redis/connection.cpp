#include "connection.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

namespace preheat::redis {
namespace {

timeval time_of(int milliseconds) {
    return {milliseconds / 1000, suseconds_t{milliseconds % 1000} * 1000};
}

redisContext* connect_to(const Server& server) {
    const timeval limit = time_of(server.connect_timeout_ms);
    return server.socket.empty() ? redisConnectWithTimeout(server.host.c_str(), server.port, limit)
                                 : redisConnectUnixWithTimeout(server.socket.c_str(), limit);
}

} // namespace

void Pipeline::add(std::span<const std::string_view> words) {
    std::vector<const char*> starts(words.size());
    std::vector<size_t> sizes(words.size());
    for (size_t index = 0; index != words.size(); ++index) {
        starts[index] = words[index].empty() ? "" : words[index].data();
        sizes[index] = words[index].size();
    }
    char* command = nullptr;
    const auto size = redisFormatCommandArgv(&command, static_cast<int>(words.size()), starts.data(), sizes.data());
    if (size < 0) {
        throw std::bad_alloc{};
    }
    const std::unique_ptr<char, decltype(&redisFreeCommand)> owner{command, redisFreeCommand};
    m_bytes.append(command, static_cast<size_t>(size));
    ++m_commands;
}

Connection::Connection(const Server& server) : m_server(server), m_context(connect_to(server), redisFree) {
    if (!m_context) {
        throw std::bad_alloc{};
    }
    if (m_context->err != 0 || redisSetTimeout(m_context.get(), time_of(server.timeout_ms)) != REDIS_OK) {
        fail(std::string{"cannot connect: "} + m_context->errstr);
    }
    // A program that the process starts must not inherit a connection that has logged in.
    fcntl(m_context->fd, F_SETFD, FD_CLOEXEC);
    if (!server.password.empty()) {
        log_in();
    }
}

void Connection::log_in() {
    Pipeline pipeline;
    if (m_server.user.empty()) {
        pipeline.add({"AUTH", m_server.password});
    } else {
        pipeline.add({"AUTH", m_server.user, m_server.password});
    }
    send(pipeline.bytes());
    // The server's own words may repeat the password.
    if (receive()->type == REDIS_REPLY_ERROR) {
        fail("the server does not accept cache.redis.user and the password in cache.redis.password_file");
    }
}

Reply Connection::run(const Pipeline& pipeline) {
    send(pipeline.bytes());
    Reply reply;
    for (size_t command = 0; command != pipeline.commands(); ++command) {
        reply = receive();
        if (reply->type == REDIS_REPLY_ERROR) {
            fail("the server says: " + std::string{text_of(*reply).substr(0, 200)});
        }
    }
    return reply;
}

// hiredis would raise SIGPIPE here, which ends a game.
void Connection::send(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(m_context->fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent >= 0) {
            bytes.remove_prefix(static_cast<size_t>(sent));
        } else if (errno != EINTR) {
            fail_with(errno);
        }
    }
}

Reply Connection::receive() {
    void* reply = nullptr;
    if (redisGetReply(m_context.get(), &reply) == REDIS_OK && reply != nullptr) {
        return Reply{static_cast<redisReply*>(reply)};
    }
    if (m_context->err == REDIS_ERR_PROTOCOL || m_context->err == REDIS_ERR_OOM) {
        fail(std::string{"the reply cannot be read: "} + m_context->errstr);
    }
    fail_with(m_context->err == REDIS_ERR_EOF ? ECONNRESET : errno);
}

void Connection::fail(const std::string& cause) const {
    throw std::runtime_error{m_server.address() + ": " + cause};
}

void Connection::fail_with(int error_number) const {
    if (error_number == ECONNRESET || error_number == EPIPE) {
        throw Closed{m_server.address() + ": the server has closed the connection"};
    }
    fail(error_number == EAGAIN
             ? "no answer within " + std::to_string(m_server.timeout_ms) + " ms (cache.redis.timeout_ms)"
             : std::generic_category().message(error_number));
}

} // namespace preheat::redis
