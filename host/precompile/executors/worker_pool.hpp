#pragma once
#include "host/core/base/log.hpp"
#include "host/precompile/executors/worker_connection.hpp"

#include <condition_variable>

namespace preheat::precompile {

// Runs each step in a worker process, so that a crash or a hang costs one item.
//
// Opening a device takes long and much memory, so the jobs are threads of one shared worker. When that dies, each
// step that it was running is tried again alone, in a process of its own, and only one that fails there is blamed.
//
// The device of a 32-bit game is opened by the 32-bit worker, in a pool of its own. All other steps stay in this one.
class WorkerPool : public Executor {
public:
    struct Settings {
        std::vector<std::string> arguments; // These make this program run as a worker.
        platform::VariableChanges variables;
        unsigned jobs = 1;
        uint64_t memory_limit_bytes = 0;
        std::chrono::seconds time_limit{};
        vulkan::DeviceRequest device;
        vulkan::Options options;
    };

    WorkerPool(const Settings& settings, const plugins::Translators& translators, const Log& log);

    vulkan::DeviceProfile open_device() override;
    scan::Listing list(const scan::File& file) override;
    Stage translate(const Program& program, const Answerer& answerer) override;
    Stage finish(const FinishJob& job) override;
    vulkan::ShaderReflection reflect(ByteView spirv) override;
    Bytes build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                vulkan::Libraries libraries) override;
    std::vector<Bytes> build_batch(std::span<const vulkan::BuildUnit> units, const FindCode& find_code) override;
    bool builds_batches() const override { return true; }
    void release() override;
    void stop() override;
    // Lists the first files, and one at least. A request costs more than the scan of a small file.
    std::vector<scan::Listing> list_some(const std::vector<std::string>& files);
    // Ends the worker, and so frees its device, unless it has had a step since the last call.
    void release_if_idle();
    // Steps that start from now on run in a worker that gets only the time that no other process wants.
    void run_only_when_idle();

private:
    class Slot;
    using Step = std::function<Bytes(const Slot& slot)>;

    WorkerPool(WorkerConnection::Setup setup, unsigned jobs, uint64_t memory_limit_bytes, const Log& log);

    vulkan::DeviceProfile open_32_bit_device();
    // `who` is blamed for a crash. With `distrust_failure`, an Error too must come again in a fresh process.
    Bytes run(const char* who, const Step& step, bool distrust_failure = false);
    Bytes call_driver(const Slot& slot, ByteView request, const WorkerConnection::Reply& reply = {}) const;
    void retire(const WorkerConnection& worker, bool short_of_memory);
    void check_memory();

    const WorkerConnection::Setup m_setup;
    std::optional<WorkerConnection::Setup> m_idle_setup; // Once it is set, it replaces m_setup. m_mutex guards it.
    const unsigned m_jobs;
    const uint64_t m_memory_limit_bytes;
    const Log& m_log;
    Hash m_device_key;
    std::unique_ptr<WorkerPool> m_pool_for_32_bits; // Null unless the device is a 32-bit game's.

    std::mutex m_mutex;
    std::condition_variable m_slot_freed;
    std::shared_ptr<WorkerConnection> m_shared;
    // Each slot is a channel. This is the worker that it is using, or null if it is free.
    std::vector<std::shared_ptr<WorkerConnection>> m_slots;
    unsigned m_allowed;      // How many slots may be in use at once.
    bool m_draining = false; // No new worker starts until the one that is too large has ended.
    bool m_stopped = false;
    bool m_has_worked = false;
};

} // namespace preheat::precompile
