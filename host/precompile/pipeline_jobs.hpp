#pragma once
#include "host/core/threads/single_flight.hpp"
#include "host/precompile/context.hpp"
#include "host/precompile/outcome.hpp"
#include "host/precompile/usage/listed_data.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"
#include "host/vulkan/pipelines/replay.hpp"

#include <unordered_map>
#include <unordered_set>

namespace preheat::precompile {

// Builds stages and pipelines whose pipeline cache data is not in the store, and stores that data. Each build unit goes
// to the driver once, and one that failed is not tried again. [any thread]
class PipelineJobs {
public:
    PipelineJobs(const Context& context, vulkan::DeviceProfile device,
                 bool retry_failed); // `context` outlives this object.

    // Builds a stage without a pipeline. It is no fault if this device cannot do that for a variant other than the
    // base.
    [[nodiscard]] Outcome build_stage(const VariantStage& stage, JobMode mode);
    [[nodiscard]] Outcome build_pipeline(const Hash& description, JobMode mode);
    // A quick check for the data of the whole pipeline. It reads no description, so it returns false for a pipeline
    // that was built as libraries.
    [[nodiscard]] bool has_built(const Hash& description) const;
    // Reads the keys of all failed builds, so that later builds need not look for their own. What other processes give
    // up from now on may be tried again.
    void list_failures();
    // Builds as many of these pipelines as one call of Executor::build_batch() does, and returns those, in order. None
    // of them may have its data yet.
    [[nodiscard]] std::vector<Hash> build_batch(std::span<const Hash> descriptions);
    [[nodiscard]] bool can_be_batched(const Hash& description) {
        return m_executor.builds_batches() && single_unit_of(description);
    }
    // Builds exactly this unit, and waits for the result.
    [[nodiscard]] Outcome build_unit(const vulkan::BuildUnit& unit, vulkan::Basis basis = vulkan::Basis::plan);
    // Throws an Error if the module cannot be reflected.
    [[nodiscard]] vulkan::ShaderReflection reflection_of(const Hash& module) {
        return reflection_of(module, JobMode::build);
    }
    [[nodiscard]] const vulkan::DeviceProfile& device() const { return m_device; }
    // Returns no modules if the description cannot be read.
    [[nodiscard]] std::vector<Hash> modules_of(const Hash& description) const;
    [[nodiscard]] bool has_code(std::span<const Hash> modules) const;
    [[nodiscard]] static std::string name_of(const Hash& description) { return "pipeline " + description.hex(); }

    // Runs `steps`, and adds to `outcome` the verdict on what they throw.
    static void catch_verdict(std::string_view path, Outcome& outcome, const std::function<void()>& steps);
    // Waits for the builds in `outcome.awaiting`, and adds their results to it.
    void await_builds(Outcome& outcome, std::string_view path);
    [[nodiscard]] uint64_t built_count() const { return m_built_count; }

private:
    // Thrown where JobMode::check finds something that has to be built.
    struct Left {};

    [[nodiscard]] vulkan::ShaderReflection reflection_of(const Hash& module, JobMode mode);
    void build(const vulkan::BuildUnit& unit, vulkan::Basis basis, JobMode mode, Outcome& outcome,
               std::span<const vulkan::ReplayStep> libraries = {});
    void store_driver_data(const vulkan::BuildUnit& unit, vulkan::Basis basis, const std::function<Bytes()>& compile);
    void note_unbuilt(const Hash& key, Verdict verdict, const char* reason);
    [[nodiscard]] bool is_unbuilt(const Hash& key);
    // Returns none unless the pipeline is recorded, is built by one call to the driver, and is no library.
    [[nodiscard]] std::optional<vulkan::BuildUnit> single_unit_of(const Hash& description);
    // If so, the driver has accepted it before, whatever our tables of features say.
    [[nodiscard]] bool was_created_on_this_device(const Hash& description) const;
    void require_device_support(const vulkan::BuildUnit& recorded, JobMode mode);
    void replay(ByteView description, vulkan::Basis basis, JobMode mode, std::string_view path, Outcome& outcome);
    void require_support_once(const Hash& object, const std::function<void()>& require);
    void require_code_support(const Hash& module, JobMode mode);
    void require_buildable(const Hash& key, JobMode mode);
    void remember_failure_of(const Hash& key, const std::function<void()>& step);

    Executor& m_executor;
    store::Store& m_store;
    store::LruOrder& m_usage;
    const translate::Stages& m_stages;
    const vulkan::DeviceProfile m_device;
    const Hash m_configuration;
    const bool m_retry_failed;
    const ListedData m_listed_data;
    std::atomic<uint64_t> m_built_count = 0;
    threads::SingleFlight m_building;

    std::mutex m_mutex;
    // The builds that have ended without data, and why. The store has the data of all others.
    std::unordered_map<Hash, std::pair<Verdict, std::string>> m_unbuilt;
    // The keys of `failed_builds` that this object has written, and after list_failures() all the others.
    std::unordered_set<Hash> m_failed;
    bool m_has_listed_failures = false;
    // The modules, layouts and render passes that this device is known to support.
    std::unordered_set<Hash> m_supported;
};

} // namespace preheat::precompile
