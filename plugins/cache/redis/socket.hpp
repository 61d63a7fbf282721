// What the plugin needs of the operating system's sockets.
#pragma once
#include <hiredis/hiredis.h>

#include <string_view>

namespace preheat::redis {

// The longest path of a local socket. 0 if hiredis has none on this system.
extern const size_t max_socket_bytes;

// A program that the process starts does not inherit it, since it may have logged in. Null for want of memory.
redisContext* connect_to(const char* socket, const char* host, int port, int timeout_ms);
bool set_timeout(redisContext& context, int timeout_ms);
// Returns 0 or an error number, which is EAGAIN after the timeout.
int send_all(const redisContext& context, std::string_view bytes);
// The same number for the read that has just failed.
int read_error(const redisContext& context);

} // namespace preheat::redis
