#pragma once
#include "host/core/platform/descriptor.hpp"

#include <chrono>
#include <memory>
#include <stdexcept>

namespace preheat::platform {

using Deadline = std::chrono::steady_clock::time_point;

struct ChannelBroke : std::runtime_error {
    explicit ChannelBroke(bool late) : std::runtime_error("a worker process does not answer"), timed_out(late) {}
    bool timed_out; // If this is false, the other end is gone.
};

// Returns the two ends of a new connection. Give each to a Channel, in the process that will use it.
std::pair<Descriptor, Descriptor> connected_pair();

// One end of a two-way connection that carries whole messages between processes. [one thread at a time]
class Channel {
public:
    // Takes over the descriptor. Throws a std::system_error.
    explicit Channel(int descriptor);
    Channel(Channel&& other) noexcept;
    ~Channel();

    // Both throw ChannelBroke.
    void send(ByteView message, Deadline deadline = Deadline::max()) const;
    [[nodiscard]] Bytes receive(Deadline deadline = Deadline::max()) const;

    // Returns once the other end is closed, as it is when its process dies. [any thread]
    void wait_until_closed() const;

private:
    struct Stream;

    // A process that a driver starts must not keep the connection open after this one has died.
    void keep_from_children() const;

    std::unique_ptr<Stream> m_stream;
    int m_descriptor;
};

} // namespace preheat::platform
