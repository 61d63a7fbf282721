#pragma once
#include "host/runtime/device/linked_pipeline.hpp"
#include "host/vulkan/create_info/described_objects.hpp"
#include "host/vulkan/pipelines/dynamic_state.hpp"

namespace preheat::api {

// The pipeline that all declarations with one description share, and what a game needs to bind it. [any thread]
class SharedPipeline {
public:
    struct Properties {
        Hash name;
        bool is_stored = false; // Whether its description is in the cache.
        vulkan::MemoryWrites stores = vulkan::MemoryWrites::none;
        VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
        vulkan::PipelineLayout layout;
        vulkan::DynamicState dynamic_state; // Its libraries have this as dynamic state, so each bind sets it.
        Bytes description;                  // It is given up once the pipeline is built.
    };

    // `source` is a BuildRequest, or a pipeline that the driver has created already. The references outlive this
    // object.
    template <class Source>
    SharedPipeline(const runtime::LinkedPipeline::Context& context, threads::SingleFlight& builds,
                   Properties properties, Source source)
        : m_vk(context.driver.functions()), m_builds(builds), m_properties(std::move(properties)),
          m_linked(context, std::move(source)) {}

    [[nodiscard]] const Properties& properties() const { return m_properties; }
    [[nodiscard]] runtime::LinkedPipeline& linked() { return m_linked; }

    // Without `may_compile` it returns none rather than wait for a compiler. A failure is the same Error each time. The
    // call that completes a pipeline for which something was compiled tells `explain`.
    using Explain = std::function<void(ByteView description, const runtime::LinkedPipeline::Compiled& compiled)>;
    std::optional<frame::Cause> build(bool may_compile, const Explain& explain);
    // Call these only once the pipeline is built.
    void set_state(VkCommandBuffer commands) const { m_properties.dynamic_state.set(m_vk, commands); }
    void bind(VkCommandBuffer commands) const {
        m_vk.vkCmdBindPipeline(commands, m_properties.bind_point, m_linked.handle());
        set_state(commands);
    }

private:
    const vulkan::DispatchTable& m_vk;
    threads::SingleFlight& m_builds;
    Properties m_properties;
    runtime::LinkedPipeline m_linked;
    std::optional<runtime::LinkedPipeline::Compiled> m_compiled;
    std::exception_ptr m_failure;
};

} // namespace preheat::api
