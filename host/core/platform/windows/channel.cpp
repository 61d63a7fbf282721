#include "host/core/platform/channel.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/hash.hpp"
#include "host/core/platform/windows/system.hpp"

namespace preheat::platform {

constexpr DWORD buffer_bytes = 1 << 20;
constexpr DWORD look_every_ms = 200;

// An unnamed pipe goes one way and has no time limit. This one takes a single client, which is ours.
std::pair<Descriptor, Descriptor> connected_pair() {
    const std::wstring name = widen(R"(\\.\pipe\preheat-)" + unique_id().hex());
    Handle server{CreateNamedPipeW(name.c_str(),
                                   PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                   PIPE_REJECT_REMOTE_CLIENTS, 1, buffer_bytes, buffer_bytes, 0, nullptr)};
    Handle client{server ? CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                                       FILE_FLAG_OVERLAPPED, nullptr)
                         : nullptr};
    if (!client) {
        fail("cannot make a pipe for a worker process: {}", error_text(GetLastError()));
    }
    return {std::move(server), std::move(client)};
}

void Channel::keep_from_children() const {
    SetHandleInformation(LongToHandle(m_descriptor), HANDLE_FLAG_INHERIT, 0);
}

// Only a read can wait for that, and it would take another thread's bytes.
void Channel::wait_until_closed() const {
    while (PeekNamedPipe(LongToHandle(m_descriptor), nullptr, 0, nullptr, nullptr, nullptr)) {
        Sleep(look_every_ms);
    }
}

} // namespace preheat::platform
