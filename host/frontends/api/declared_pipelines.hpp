#pragma once
#include "host/frontends/api/shared_pipeline.hpp"

namespace preheat::api {

// The pipelines that a game declares on its device. Each declaration is stored, for `precompile`. A pipeline
// lasts as long as something holds it, and must end before this object. [any thread]
class DeclaredPipelines {
public:
    // The references outlive this object. Without `uses_optimised_links`, every link is a fast one.
    DeclaredPipelines(vulkan::ObjectFactory& driver, runtime::PreloadedPipelines& preloaded, store::Store& store,
                      store::LruOrder& usage, const Log& log, vulkan::Checks checks, bool uses_optimised_links);

    [[nodiscard]] runtime::LibraryCache& libraries() { return m_libraries; }
    [[nodiscard]] vulkan::DescribedObjects& objects() { return m_objects; }

    // Turns a create info of preheat_declare_graphics or preheat_declare_compute into a description that lacks its
    // code. `kinds` are those of the stages, in the game's order. Returns none if it cannot be described, and the
    // caller then uses create_as_given().
    [[nodiscard]] std::optional<Bytes> draft(const VkGraphicsPipelineCreateInfo& info,
                                             std::span<const preheat_stage_kind> kinds) const;
    [[nodiscard]] std::optional<Bytes> draft(VkComputePipelineCreateInfo info) const;
    // `code` is in that order. Without `may_reflect` it gives null rather than read a module for the first time.
    std::shared_ptr<SharedPipeline> declare(ByteView draft, std::span<const runtime::Code> code, bool may_reflect);

    // Has the driver compile it now, whole and without a cache. Nothing of it is stored.
    std::shared_ptr<SharedPipeline> create_as_given(VkGraphicsPipelineCreateInfo info,
                                                    std::span<const runtime::Code> code);
    std::shared_ptr<SharedPipeline> create_as_given(VkComputePipelineCreateInfo info,
                                                    std::span<const runtime::Code> code);

    // Returns the kind of the entry point which `stage` names.
    [[nodiscard]] preheat_stage_kind kind_of(const runtime::Code& code, const VkPipelineShaderStageCreateInfo& stage);
    // The module must be one of a declared pipeline's.
    [[nodiscard]] const vulkan::ShaderReflection& reflection_of(const Hash& module);

private:
    const vulkan::ShaderReflection* reflection_of(const runtime::Code& code, bool may_reflect = true);
    std::shared_ptr<SharedPipeline> declare(const Bytes& description, std::span<const runtime::Code> code,
                                            vulkan::MemoryWrites stores);
    template <class Describe> std::optional<Bytes> try_to(Describe describe) const;
    template <class Info>
    std::shared_ptr<SharedPipeline> create_as_given(Info& info, std::span<VkPipelineShaderStageCreateInfo> stages,
                                                    std::span<const runtime::Code> code);

    vulkan::ObjectFactory& m_driver;
    store::Store& m_store;
    const Log& m_log;
    const vulkan::Checks m_checks;
    vulkan::DescribedObjects m_objects;
    runtime::DirectCacheDataStore m_cache_data;
    runtime::LibraryCache m_libraries;
    runtime::BuildMethods m_methods;
    const runtime::LinkedPipeline::Context m_context;
    threads::SingleFlight m_builds;

    std::atomic<uint64_t> m_created_as_given = 0;

    std::mutex m_mutex; // It guards the rest. A reflection stays where it is.
    std::unordered_map<Hash, vulkan::ShaderReflection> m_reflections;
    std::unordered_map<Hash, std::weak_ptr<SharedPipeline>> m_pipelines;
    size_t m_size_of_next_sweep = 0;
};

} // namespace preheat::api
