#include "host/frontends/layer/wrapped_pipeline.hpp"

#include <algorithm>

namespace preheat::layer {

using frame::Cause;

// Forgetting a module costs at most a millisecond of reflection.
constexpr size_t max_remembered_modules = 1 << 14;

vulkan::MemoryWrites MemoryWritesCache::of(const vulkan::ModuleCode& module) {
    std::unique_lock lock{m_mutex};
    if (const auto known = m_known.find(module.hash); known != m_known.end()) {
        return known->second;
    }
    lock.unlock();
    auto stores = vulkan::MemoryWrites::none;
    try {
        const vulkan::ShaderReflection reflection = vulkan::reflect(module.spirv);
        for (const vulkan::EntryPoint& entry : reflection.entry_points) {
            stores = std::max(stores, vulkan::memory_writes_of(reflection, entry));
        }
    } catch (const Error&) {
        stores = vulkan::MemoryWrites::maybe;
    }
    lock.lock();
    if (m_known.size() == max_remembered_modules) {
        m_known.clear();
    }
    return m_known[module.hash] = stores;
}

WrappedPipeline::WrappedPipeline(const Context& context, runtime::LinkedPipeline::BuildRequest request,
                                 CreationMethod method)
    : Pipeline(context.session.observers(), request.name), m_context(context), m_creation_method(method),
      m_is_split(request.plan.links()), m_linked(context.building, std::move(request)) {}

std::optional<Cause> WrappedPipeline::translate(Effort effort, Facts& facts) {
    if (effort == Effort::quick) {
        return std::nullopt;
    }
    facts.name = declaration();
    // Reflection takes a millisecond, and only serves to decide whether a draw may be skipped.
    if (!m_context.session.watches_draws()) {
        return Cause::loaded;
    }
    facts.stores = MemoryWrites::none;
    const auto request = m_linked.request();
    for (const runtime::Code& code : request->inputs.code) {
        facts.stores = std::max(facts.stores, m_context.memory_writes.of(code.module));
    }
    return Cause::loaded;
}

// It counts as compiled whichever thread did that, since a link of ready libraries was tried before.
Cause WrappedPipeline::compile_and_link() {
    LayerSession& session = m_context.session;
    const bool is_serial = m_creation_method == CreationMethod::serial;
    std::ignore =
        m_linked.build(true, is_serial ? &session.frame_workers() : &session.pool_of(m_creation_method)).value();
    return Cause::compiled;
}

std::optional<Cause> WrappedPipeline::build(Effort effort) {
    // The game's call has tried all that is quick.
    if (effort == Effort::quick) {
        return std::nullopt;
    }
    const Cause cause = m_is_split ? compile_and_link() : m_linked.build_whole();
    m_frame_of_build = m_context.session.frames().number();
    return cause;
}

void WrappedPipeline::start(threads::ThreadPool& pool, threads::Priority priority) {
    const auto build = [self = shared_from_this()] { self->advance(Effort::full); };
    pool.submit(m_context.session.monitor().counted(build), priority);
}

VkPipeline WrappedPipeline::finish() {
    advance(Effort::full);
    if (failed()) {
        std::call_once(m_second_try, [this] {
            try {
                m_linked.build_whole();
                m_frame_of_build = m_context.session.frames().number();
            } catch (const std::exception& error) {
                m_context.building.log.warn("pipeline {}: has failed again: {}", declaration().hex(), error.what());
            }
        });
    }
    return m_linked.handle();
}

} // namespace preheat::layer
