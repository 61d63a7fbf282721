#pragma once
#include "host/core/base/error.hpp"
#include "host/shaders/scan/scanner.hpp"
#include "host/vulkan/device/builder.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <chrono>

namespace preheat::precompile {

// This ends the whole run, and is no item's fault.
struct FatalError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The step crashed or hung, so it is not known whether the item could be made.
struct GivenUp : Error {
    using Error::Error;
};

// The arguments of a translator's `finish`.
struct FinishJob {
    std::string format; // That of the stage's program, which selects the translator.
    Stage stage;
    std::optional<Stage> previous;
    ByteView state;
};

// Runs the steps that hand a game's bytes to a translator or a driver. An Error is the failure of that one item. [any
// thread]
class Executor {
public:
    virtual ~Executor() = default;

    // Throws an Error that says why there is no device.
    [[nodiscard]] virtual vulkan::DeviceProfile open_device() = 0;
    // The caller makes all its calls of list() for one work list inside `steps`.
    virtual void while_listing(const std::function<void()>& steps) { steps(); }
    [[nodiscard]] virtual scan::Listing list(const scan::File& file) = 0;
    [[nodiscard]] virtual Stage translate(const Program& program, const Answerer& answerer) = 0;
    [[nodiscard]] virtual Stage finish(const FinishJob& job) = 0;
    [[nodiscard]] virtual vulkan::ShaderReflection reflect(ByteView spirv) = 0;
    // Returns the pipeline cache data. Call open_device() first.
    [[nodiscard]] virtual Bytes build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                                      vulkan::Libraries libraries) = 0;
    // Builds several units in one request, for an executor whose requests cost more than a quick build does. Returns
    // the data of the first units: of those that start within `batch_time`, and of none if any has failed. build() then
    // tells which one failed.
    static constexpr std::chrono::milliseconds batch_time{10};
    using FindCode = std::function<Bytes(const Hash& module)>;
    [[nodiscard]] virtual std::vector<Bytes> build_batch(std::span<const vulkan::BuildUnit> /*units*/,
                                                         const FindCode& /*find_code*/) {
        return {};
    }
    // Whether a crash in a step would end the calling process.
    [[nodiscard]] virtual bool runs_in_this_process() const { return false; }
    [[nodiscard]] virtual bool builds_batches() const { return false; }
    // Frees the device and the memory of the steps so far, if it can. No step may be running.
    virtual void release() {}
    // Ends the steps under way with a FatalError, if it can.
    virtual void stop() {}
};

// Runs each step on the calling thread.
class LocalExecutor : public Executor {
public:
    using OpenDevice = std::function<vulkan::PipelineBuilder&()>;

    LocalExecutor(const plugins::Translators& translators, OpenDevice open); // `translators` outlives this object.

    vulkan::DeviceProfile open_device() override;
    scan::Listing list(const scan::File& file) override;
    Stage translate(const Program& program, const Answerer& answerer) override;
    Stage finish(const FinishJob& job) override;
    vulkan::ShaderReflection reflect(ByteView spirv) override;
    Bytes build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                vulkan::Libraries libraries) override;
    [[nodiscard]] bool runs_in_this_process() const override { return true; }
    void stop() override { m_stop.request_stop(); }

private:
    const plugins::Translators& m_translators;
    std::stop_source m_stop;
    scan::Scanner m_scanner;
    OpenDevice m_open;
    vulkan::PipelineBuilder* m_builder = nullptr;
};

} // namespace preheat::precompile
