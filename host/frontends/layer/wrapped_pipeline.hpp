#pragma once
#include "host/frontends/layer/layer_session.hpp"
#include "host/runtime/device/linked_pipeline.hpp"

namespace preheat::layer {

// Finds out whether a module may write memory, and remembers that for a bounded number of modules. [any thread]
class MemoryWritesCache {
public:
    // Returns the most that any of its entry points does.
    [[nodiscard]] vulkan::MemoryWrites of(const vulkan::ModuleCode& module);

private:
    std::mutex m_mutex;
    std::unordered_map<Hash, vulkan::MemoryWrites> m_known;
};

// A pipeline that the layer builds in the game's place: linked from libraries, or after the game's call has
// returned, or both. It is built from a description, so the game may destroy the objects that it named. [any thread]
class WrappedPipeline : public frame::Pipeline {
public:
    // The references outlive every pipeline.
    struct Context {
        runtime::LinkedPipeline::Context building;
        LayerSession& session;
        MemoryWritesCache& memory_writes;
    };

    // `context` outlives this object. If the request's plan is empty, the pipeline is built whole.
    WrappedPipeline(const Context& context, runtime::LinkedPipeline::BuildRequest request, CreationMethod method);

    [[nodiscard]] CreationMethod creation_method() const { return m_creation_method; }
    [[nodiscard]] bool is_split() const { return m_is_split; }
    [[nodiscard]] runtime::LinkedPipeline& linked() { return m_linked; }
    // Returns the driver's handle, or null until show() has been called. It takes no lock.
    [[nodiscard]] VkPipeline to_bind() {
        if (!m_was_bound.load(std::memory_order_relaxed)) {
            m_was_bound = true;
        }
        return m_is_shown ? m_linked.handle() : VK_NULL_HANDLE;
    }
    // Lets binds go straight to the driver, once it is built. Returns true to the first caller only.
    bool show() { return !m_is_shown.exchange(true); }
    [[nodiscard]] uint64_t frame_of_build() const { return m_frame_of_build; }

    // Links one that is split, and compiles the libraries that are missing. Throws if that fails.
    frame::Cause compile_and_link();
    // Builds it on a thread of `pool`.
    void start(threads::ThreadPool& pool, threads::Priority priority);
    // Builds it, or waits for that, and returns the driver's handle. After a failure it is tried once more, whole.
    VkPipeline finish();

    [[nodiscard]] bool claim_optimising() override { return m_was_bound && m_linked.claim_optimising(); }
    void optimise() override { m_linked.optimise(); }

private:
    std::optional<frame::Cause> translate(Effort effort, Facts& facts) override;
    std::optional<frame::Cause> build(Effort effort) override;

    const Context& m_context;
    const CreationMethod m_creation_method;
    const bool m_is_split;
    std::atomic<bool> m_is_shown = false;
    std::atomic<bool> m_was_bound = false;
    std::atomic<uint64_t> m_frame_of_build = 0;
    std::once_flag m_second_try;
    runtime::LinkedPipeline m_linked;
};

} // namespace preheat::layer
