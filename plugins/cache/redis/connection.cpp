#include "connection.hpp"

#include "socket.hpp"

#include <cerrno>
#include <system_error>

namespace preheat::redis {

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

Connection::Connection(const Server& server)
    : m_server(server),
      m_context(connect_to(server.socket.c_str(), server.host.c_str(), server.port, server.connect_timeout_ms),
                redisFree) {
    if (!m_context) {
        throw std::bad_alloc{};
    }
    if (m_context->err != 0) {
        fail(std::string{"cannot connect: "} + m_context->errstr);
    }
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
    const Reply reply = receive();
    if (reply->type != REDIS_REPLY_ERROR) {
        return;
    }
    // A server says these two before it reads anything. Its other words may repeat the password.
    const std::string_view words = text_of(*reply);
    if (words.starts_with("ERR max number of clients") || words.starts_with("DENIED")) {
        fail_with(*reply);
    }
    fail("the server does not accept cache.redis.user and the password in cache.redis.password_file");
}

Reply Connection::run(const Pipeline& pipeline) {
    send(pipeline.bytes());
    Reply reply;
    for (size_t command = 0; command != pipeline.commands(); ++command) {
        reply = receive();
        if (reply->type == REDIS_REPLY_ERROR) {
            fail_with(*reply);
        }
    }
    return reply;
}

void Connection::send(std::string_view bytes) {
    if (const int cause = send_all(*m_context, bytes, m_server.timeout_ms)) {
        fail_with(cause);
    }
}

Reply Connection::receive() {
    void* reply = nullptr;
    while (redisGetReplyFromReader(m_context.get(), &reply) == REDIS_OK) {
        if (reply != nullptr) {
            return Reply{static_cast<redisReply*>(reply)};
        }
        if (const int cause = read_some(*m_context, m_server.timeout_ms)) {
            fail_with(cause);
        }
    }
    fail(std::string{"the reply cannot be read: "} + m_context->errstr);
}

void Connection::fail(const std::string& cause) const {
    throw std::runtime_error{m_server.address() + ": " + cause};
}

void Connection::fail_with(const redisReply& error) const {
    fail("the server says: " + std::string{text_of(error).substr(0, 200)});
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
