#pragma once
#include "host/precompile/executors/worker_processes.hpp"

#include <list>

namespace preheat::precompile {

// Runs each step in a worker process, so that a crash or a hang costs one item.
//
// The device of a 32-bit game is opened by the 32-bit worker. All other steps run in workers of this program.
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
    using Slot = WorkerProcesses::Slot;

    WorkerProcesses& own_workers() { return m_programs.front(); }
    WorkerProcesses& device_workers() { return m_programs.back(); }
    vulkan::DeviceProfile ask_for_device();
    vulkan::DeviceProfile open_32_bit_device();
    [[nodiscard]] Bytes call_driver(const Slot& slot, ByteView request,
                                    const WorkerConnection::Reply& reply = {}) const;

    const Log& m_log;
    std::list<WorkerProcesses> m_programs; // This program, and for a 32-bit game's device also the 32-bit worker.
    Hash m_device_key;
};

} // namespace preheat::precompile
