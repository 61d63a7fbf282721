// What the plugin needs of the operating system's sockets.
#pragma once
#include <hiredis/hiredis.h>

#include <string_view>

namespace preheat::redis {

// The longest path of a local socket. 0 if hiredis has none on this system.
extern const size_t max_socket_bytes;

// A program that the process starts does not inherit it, since it may have logged in. Null for want of memory.
redisContext* connect_to(const char* socket, const char* host, int port, int timeout_ms);
// Both return 0 or an error number, which is EAGAIN once the server has been silent for the timeout.
int send_all(redisContext& context, std::string_view bytes, int timeout_ms);
// Gives the context's reader what has come.
int read_some(redisContext& context, int timeout_ms);

} // namespace preheat::redis
