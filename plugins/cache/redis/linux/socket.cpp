#include "../socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

namespace preheat::redis {
namespace {

timeval time_of(int milliseconds) {
    return {milliseconds / 1000, suseconds_t{milliseconds % 1000} * 1000};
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

bool set_timeout(redisContext& context, int timeout_ms) {
    return redisSetTimeout(&context, time_of(timeout_ms)) == REDIS_OK;
}

// hiredis would raise SIGPIPE here, which ends a game.
int send_all(const redisContext& context, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(context.fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent >= 0) {
            bytes.remove_prefix(static_cast<size_t>(sent));
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int read_error(const redisContext& context) {
    return context.err == REDIS_ERR_EOF ? ECONNRESET : errno;
}

} // namespace preheat::redis
