#include "host/core/platform/channel.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/windows/stream_handle.hpp>
#include <boost/asio/write.hpp>

namespace preheat::platform {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// A process that is crashing may write anything.
constexpr uint64_t max_message_bytes = uint64_t{2} << 30;

// By default Asio moves only 64 KiB in one system call.
size_t in_large_pieces(const error_code& error, size_t /*moved*/) {
    return error ? 0 : 1 << 20;
}

} // namespace

// The calling thread runs the context, so a message passes through no other thread.
struct Channel::Stream {
    int descriptor;
    asio::io_context context{1};
#ifdef _WIN32
    asio::windows::stream_handle stream{context, LongToHandle(descriptor)};
#else
    asio::local::stream_protocol::socket stream{context, asio::local::stream_protocol{}, descriptor};
#endif
    error_code result;

    auto note_result() {
        return [this](const error_code& error, size_t /*moved*/) { result = error; };
    }

    void complete_by(Deadline deadline) {
        context.restart();
        context.run_until(deadline);
        // What has arrived while this process was stopped is not late.
        context.poll();
        while (!context.stopped()) {
            stream.cancel();
            context.run_one();
        }
        if (result) {
            throw ChannelBroke{result == asio::error::operation_aborted};
        }
    }

    void read(asio::mutable_buffer buffer, Deadline deadline) {
        asio::async_read(stream, buffer, in_large_pieces, note_result());
        complete_by(deadline);
    }
};

Channel::Channel(int descriptor) try : m_stream(new Stream{descriptor}), m_descriptor(descriptor) {
    keep_from_children();
} catch (const boost::system::system_error& error) {
    const Descriptor closed{descriptor};
    throw std::system_error{error.code(), "cannot open a channel to another process"};
}

Channel::Channel(Channel&& other) noexcept = default;
Channel::~Channel() = default;

void Channel::send(ByteView message, Deadline deadline) const {
    const uint64_t size = message.size();
    const std::array pieces{asio::buffer(&size, sizeof size), asio::buffer(message.data(), message.size())};
    asio::async_write(m_stream->stream, pieces, in_large_pieces, m_stream->note_result());
    m_stream->complete_by(deadline);
}

Bytes Channel::receive(Deadline deadline) const {
    uint64_t size = 0;
    m_stream->read(asio::buffer(&size, sizeof size), deadline);
    if (size > max_message_bytes) {
        throw ChannelBroke{false};
    }
    Bytes message(size, '\0');
    m_stream->read(asio::buffer(message), deadline);
    return message;
}

} // namespace preheat::platform
