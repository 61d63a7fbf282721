#include "../socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <chrono>

namespace preheat::redis {
namespace {

timeval time_of(int milliseconds) {
    return {milliseconds / 1000, suseconds_t{milliseconds % 1000} * 1000};
}

// A socket's own timeout starts anew after each signal, and a game may get one every few milliseconds.
int wait_for(const redisContext& context, short event, int timeout_ms) {
    using namespace std::chrono;
    const auto deadline = steady_clock::now() + milliseconds{timeout_ms};
    for (milliseconds left{timeout_ms}; left.count() > 0; left = ceil<milliseconds>(deadline - steady_clock::now())) {
        pollfd wanted{context.fd, event};
        const int ready = poll(&wanted, 1, static_cast<int>(left.count()));
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            return ready > 0 ? 0 : errno;
        }
    }
    return EAGAIN;
}

} // namespace

const size_t max_socket_bytes = sizeof(sockaddr_un::sun_path) - 1;

redisContext* connect_to(const char* socket, const char* host, int port, int timeout_ms) {
    redisContext* context = *socket == '\0' ? redisConnectWithTimeout(host, port, time_of(timeout_ms))
                                            : redisConnectUnixWithTimeout(socket, time_of(timeout_ms));
    if (context != nullptr && context->err == 0) {
        fcntl(context->fd, F_SETFD, FD_CLOEXEC);
    }
    return context;
}

// hiredis would raise SIGPIPE here, which ends a game.
int send_all(redisContext& context, std::string_view bytes, int timeout_ms) {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(context.fd, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            bytes.remove_prefix(static_cast<size_t>(sent));
        } else if (const int cause = errno == EAGAIN ? wait_for(context, POLLOUT, timeout_ms) : errno) {
            return cause;
        }
    }
    return 0;
}

int read_some(redisContext& context, int timeout_ms) {
    if (const int cause = wait_for(context, POLLIN, timeout_ms)) {
        return cause;
    }
    return redisBufferRead(&context) == REDIS_OK ? 0 : context.err == REDIS_ERR_IO ? errno : ECONNRESET;
}

} // namespace preheat::redis
