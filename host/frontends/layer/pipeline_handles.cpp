#include "host/frontends/layer/pipeline_handles.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/run_notes.hpp"
#include "host/vulkan/pipelines/invariance.hpp"

namespace preheat::layer {
namespace {

using runtime::BuildMethod;

// Under `preheat run`, its workers build each recorded pipeline whole.
bool optimises_in_game(const runtime::Setup& setup) {
    return setup.config().flag(config::host_settings().optimised_link) &&
           platform::environment_variable(runtime::play_variable).value_or("").empty();
}

} // namespace

PipelineHandles::PipelineHandles(const runtime::Setup& setup, vulkan::ObjectFactory& driver,
                                 runtime::CacheDataStore& cache_data, runtime::LibraryCache& libraries,
                                 DeferredDestroy& deferred_destroy, LayerSession& session)
    : m_deferred_destroy(deferred_destroy), m_context{{driver, cache_data, libraries, m_methods, setup.log(),
                                                       optimises_in_game(setup)},
                                                      session,
                                                      m_memory_writes} {}

PipelineHandles::Taken PipelineHandles::take(const vulkan::Recording& recording, const Call& call) {
    if (!call.can_be_split || !m_context.building.driver.profile().splits) {
        return take_whole(recording, call);
    }
    const Hash key = vulkan::invariance_key(recording.unit.description);
    const auto candidate = call.is_plain && !m_methods.find(key) ? prepare_link(recording, call) : nullptr;
    const auto cause = candidate ? candidate->linked().build(false) : std::nullopt;
    // It may have the whole from the game's cache or its own, and then libraries would be a new stutter.
    VkPipeline cached = candidate && !cause ? call.from_drivers_cache() : VK_NULL_HANDLE;
    const bool prefers_link =
        candidate && cached == VK_NULL_HANDLE && (cause || call.leaves_it_to_pool() || !call.is_in_batch);

    // Another thread may have chosen meanwhile.
    if (m_methods.choose(key, prefers_link ? BuildMethod::fast_link : BuildMethod::optimised) ==
        BuildMethod::optimised) {
        return cached != VK_NULL_HANDLE ? Taken{cached, frame::Cause::loaded} : take_whole(recording, call);
    }
    if (cached != VK_NULL_HANDLE) {
        const vulkan::DispatchTable& vk = m_context.building.driver.functions();
        vk.vkDestroyPipeline(vk.device, cached, nullptr);
    }
    if (candidate) {
        return cause ? give(candidate, *cause) : take_link(candidate, call);
    }
    const auto pipeline = prepare_link(recording, call);
    if (!pipeline) {
        // What keeps it from being split is state that the earlier links lack.
        return take_whole(recording, call);
    }
    const auto quick = pipeline->linked().build(false);
    return quick ? give(pipeline, *quick) : take_link(pipeline, call);
}

std::shared_ptr<WrappedPipeline> PipelineHandles::prepare(const vulkan::Recording& recording, const Call& call,
                                                          vulkan::Plan split, vulkan::ObjectDependencies dependencies) {
    runtime::BuildInputs inputs;
    if (dependencies != vulkan::ObjectDependencies::none) {
        const auto layout =
            dependencies == vulkan::ObjectDependencies::samplers ? m_deferred_destroy.retain(call.layout) : nullptr;
        if (!layout) {
            return nullptr;
        }
        inputs.games_layout = {layout, &layout->handle};
        inputs.samplers = layout->samplers;
    }
    for (const auto& spirv : recording.code) {
        inputs.code.push_back({{spirv->hash, spirv->bytes}, spirv});
    }
    runtime::LinkedPipeline::BuildRequest request{hash_bytes(recording.unit.description), std::move(split),
                                                  std::move(inputs), recording.unit};
    return std::make_shared<WrappedPipeline>(m_context, std::move(request), call.method);
}

std::shared_ptr<WrappedPipeline> PipelineHandles::prepare_link(const vulkan::Recording& recording, const Call& call) {
    auto split = vulkan::split_recorded(recording.unit.description);
    if (!split) {
        return nullptr;
    }
    const vulkan::ObjectDependencies dependencies = split->dependencies;
    return prepare(recording, call, std::move(*split), dependencies);
}

PipelineHandles::Taken PipelineHandles::take_link(const std::shared_ptr<WrappedPipeline>& pipeline, const Call& call) {
    if (call.forbids_compiling) {
        return {.is_refused = true};
    }
    return call.leaves_it_to_pool() ? give_early(pipeline) : give(pipeline, pipeline->compile_and_link());
}

PipelineHandles::Taken PipelineHandles::take_whole(const vulkan::Recording& recording, const Call& call) {
    const Bytes& description = recording.unit.description;
    if (!call.leaves_it_to_pool() || vulkan::is_library(description)) {
        return {};
    }
    const auto pipeline = prepare(recording, call, {}, vulkan::dependencies_of(description));
    if (!pipeline) {
        return {};
    }
    VkPipeline cached = call.from_drivers_cache();
    return cached != VK_NULL_HANDLE ? Taken{cached, frame::Cause::loaded} : give_early(pipeline);
}

PipelineHandles::Taken PipelineHandles::give(const std::shared_ptr<WrappedPipeline>& pipeline, frame::Cause cause) {
    pipeline->show();
    VkPipeline handle = pipeline->linked().handle();
    add(handle, pipeline);
    return {handle, cause};
}

PipelineHandles::Taken PipelineHandles::give_early(const std::shared_ptr<WrappedPipeline>& pipeline) {
    // No bit can mark it, for a driver's handles are any 64 bits. This is as unlikely to be one as two hashes are
    // equal.
    const auto handle = vulkan::to_handle<VkPipeline>(hash_of(vulkan::to_number(this), ++m_early_handles).short_form());
    pipeline->start(m_context.session.pool_of(pipeline->creation_method()), threads::Priority::normal);
    add(handle, pipeline);
    return {handle};
}

void PipelineHandles::add(VkPipeline handle, const std::shared_ptr<WrappedPipeline>& pipeline) {
    if (m_context.building.optimises && pipeline->is_split()) {
        m_context.session.optimise_when_due(pipeline);
    }
    m_pipelines.add(handle, pipeline);
}

bool PipelineHandles::unwrap(VkPipeline& handle) {
    if (WrappedPipeline* pipeline = find(handle)) {
        const bool is_late = pipeline->linked().handle() == VK_NULL_HANDLE;
        const auto start = frame::Clock::now();
        handle = is_late ? pipeline->finish() : pipeline->linked().handle();
        if (is_late) {
            m_context.session.frames().waited_in_creation(
                frame::Clock::now() - start, "pipeline " + pipeline->declaration().hex(), frame::Cause::awaited);
        }
        return handle != VK_NULL_HANDLE;
    }
    return true;
}

void PipelineHandles::destroy(VkPipeline handle) {
    if (const auto pipeline = m_pipelines.remove(handle)) {
        pipeline->linked().release();
    }
}

void PipelineHandles::destroy_all() {
    for (const auto& pipeline : m_pipelines.remove_if([](const WrappedPipeline&) { return true; })) {
        pipeline->linked().release();
    }
}

} // namespace preheat::layer
