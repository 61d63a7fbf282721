#pragma once
#include "host/core/platform/child_process.hpp"
#include "host/precompile/executors/executor.hpp"

#include <atomic>

namespace preheat::precompile {

// The command's end of one worker process. Each channel carries one request at a time. [any thread]
class WorkerConnection {
public:
    struct Setup {
        std::vector<std::string> arguments; // These make the program run as a worker.
        platform::VariableChanges variables;
        Hash identity; // What the worker must answer to Request::identify.
        Bytes open_device_request;
        std::chrono::seconds time_limit{};
        bool is_idle_only = false;     // The worker gets only the time that no other process wants.
        std::filesystem::path program; // Empty for this program.
    };

    // Thrown when the worker process is gone.
    struct Lost {
        enum Cause { died, killed, timed_out, starved, ended_by_us } cause;
        std::string text;
    };

    // Thrown if Setup::program has not the identity that it should have.
    struct OtherVersion : FatalError {
        using FatalError::FatalError;
    };

    // Answers a question that the worker asks during a request.
    using Reply = std::function<Bytes(ByteView question)>;

    WorkerConnection(const Setup& setup, size_t channel_count); // `setup` outlives this object.

    // These throw the worker's Error, or Lost, or a FatalError if the worker dies before it has identified itself.
    Bytes call(size_t channel, ByteView request, const Reply& reply = {});
    Bytes call(size_t channel, ByteView request, const Answerer& answerer);
    // The first call has the worker open the device.
    const vulkan::DeviceProfile& device(size_t channel);

    void end();
    [[nodiscard]] uint64_t resident_bytes() const { return m_process.resident_bytes(); }

    std::atomic<uint64_t> driver_data_bytes = 0; // The sum over all the worker's builds.

private:
    Bytes exchange(size_t channel, ByteView request, const Reply& reply);

    const Setup& m_setup;
    platform::ChildProcess m_process;
    std::atomic<bool> m_ended_by_us = false;
    std::mutex m_identifying;
    bool m_is_identified = false;
    std::mutex m_opening;
    std::optional<vulkan::DeviceProfile> m_device;
};

} // namespace preheat::precompile
