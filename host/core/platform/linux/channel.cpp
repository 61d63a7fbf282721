#include "host/core/platform/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

namespace preheat::platform {

std::pair<Descriptor, Descriptor> connected_pair() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot make a socket for a worker process"};
    }
    return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

void Channel::keep_from_children() const {
    fcntl(m_descriptor, F_SETFD, FD_CLOEXEC);
}

void Channel::wait_until_closed() const {
    pollfd hang_up{m_descriptor, 0, 0};
    TEMP_FAILURE_RETRY(poll(&hang_up, 1, -1));
}

} // namespace preheat::platform
