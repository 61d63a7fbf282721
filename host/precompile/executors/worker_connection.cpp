#include "host/precompile/executors/worker_connection.hpp"

#include "host/core/base/error.hpp"
#include "host/precompile/executors/worker_protocol.hpp"

namespace preheat::precompile {

WorkerConnection::WorkerConnection(const Setup& setup, size_t channel_count)
    : m_setup(setup), m_process(setup.arguments, channel_count, setup.variables, setup.program) {}

void WorkerConnection::end() {
    m_ended_by_us = true;
    m_process.end();
}

Bytes WorkerConnection::exchange(size_t channel, ByteView request, const Reply& reply) {
    const platform::Channel& pipe = m_process.channel(channel);
    const auto deadline = std::chrono::steady_clock::now() + m_setup.time_limit;
    const auto time_starved = [this] {
        return m_setup.is_idle_only ? m_process.time_starved() : std::chrono::nanoseconds{};
    };
    const auto starved_before = time_starved();
    try {
        pipe.send(request, deadline);
        while (true) {
            const Bytes message = pipe.receive(deadline);
            Unpacker response{message};
            const auto kind = response.get<Response>();
            if (kind == Response::result) {
                return Bytes{response.rest()};
            }
            if (kind == Response::failure) {
                const auto code = response.get<preheat_status>();
                throw Error{response.get<std::string>(), code};
            }
            Bytes answer;
            try {
                answer = reply(response.rest());
            } catch (...) {
                end(); // A worker that is left waiting would take the next request for its reply.
                throw;
            }
            pipe.send(answer, deadline);
        }
    } catch (const platform::ChannelBroke& broke) {
        if (broke.timed_out) {
            // Waiting for a core is not the item's fault.
            const bool was_starved = 4 * (time_starved() - starved_before) > m_setup.time_limit;
            end();
            throw Lost{was_starved ? Lost::starved : Lost::timed_out,
                       format("took longer than {} s", m_setup.time_limit.count())};
        }
        const auto ending = m_process.end();
        const auto cause = !ending.killed ? Lost::died : m_ended_by_us ? Lost::ended_by_us : Lost::killed;
        throw Lost{cause, format("crashed with {}", ending.text)};
    }
}

Bytes WorkerConnection::call(size_t channel, ByteView request, const Reply& reply) {
    {
        const std::lock_guard lock{m_identifying};
        try {
            if (!m_is_identified && exchange(channel, pack(Request::identify), {}) != m_setup.identity.view()) {
                if (!m_setup.program.empty()) {
                    throw OtherVersion{format("{} is of another version of Preheat", m_setup.program.string())};
                }
                throw FatalError{"a translator or its settings changed during the run. Run the command again."};
            }
        } catch (const Lost& lost) {
            if (lost.cause == Lost::killed || lost.cause == Lost::starved || lost.cause == Lost::ended_by_us) {
                throw;
            }
            throw FatalError{format("a worker process {} as it started", lost.text)};
        }
        m_is_identified = true;
    }
    return exchange(channel, request, reply);
}

Bytes WorkerConnection::call(size_t channel, ByteView request, const Answerer& answerer) {
    return call(channel, request, [&](ByteView question) { return pack(answerer(unpack<Question>(question))); });
}

const vulkan::DeviceProfile& WorkerConnection::device(size_t channel) {
    const std::lock_guard lock{m_opening};
    if (!m_device) {
        m_device = unpack<vulkan::DeviceProfile>(call(channel, m_setup.open_device_request));
    }
    return *m_device;
}

} // namespace preheat::precompile
