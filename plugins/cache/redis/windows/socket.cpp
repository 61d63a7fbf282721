#include "../socket.hpp"

#include <winsock2.h>

#include <algorithm>
#include <cerrno>

namespace preheat::redis {
namespace {

timeval time_of(int milliseconds) {
    return {milliseconds / 1000, milliseconds % 1000 * 1000};
}

// hiredis leaves this to its caller.
void start_sockets() {
    [[maybe_unused]] static const int started = [] {
        WSADATA details{};
        return WSAStartup(MAKEWORD(2, 2), &details);
    }();
}

} // namespace

const size_t max_socket_bytes = 0;

redisContext* connect_to(const char* /*socket*/, const char* host, int port, int timeout_ms) {
    start_sockets();
    redisContext* context = redisConnectWithTimeout(host, port, time_of(timeout_ms));
    if (context != nullptr && context->err == 0) {
        SetHandleInformation(reinterpret_cast<HANDLE>(context->fd), HANDLE_FLAG_INHERIT, 0);
    }
    return context;
}

// The C library has no text for the numbers of network errors, so all others count as a closed connection.
int send_all(redisContext& context, std::string_view bytes, int timeout_ms) {
    if (redisSetTimeout(&context, time_of(timeout_ms)) != REDIS_OK) {
        return ECONNRESET;
    }
    while (!bytes.empty()) {
        const int sent = ::send(context.fd, bytes.data(), static_cast<int>(std::min<size_t>(bytes.size(), 1 << 20)), 0);
        if (sent == SOCKET_ERROR) {
            return WSAGetLastError() == WSAETIMEDOUT ? EAGAIN : ECONNRESET;
        }
        bytes.remove_prefix(static_cast<size_t>(sent));
    }
    return 0;
}

// send_all() has set the timeout.
int read_some(redisContext& context, int /*timeout_ms*/) {
    return redisBufferRead(&context) == REDIS_OK ? 0 : context.err == REDIS_ERR_TIMEOUT ? EAGAIN : ECONNRESET;
}

} // namespace preheat::redis
