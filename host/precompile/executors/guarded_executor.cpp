#include "host/precompile/executors/guarded_executor.hpp"

#include "host/core/base/packing.hpp"

namespace preheat::precompile {

GuardedExecutor::GuardedExecutor(const plugins::Translators& translators, vulkan::PipelineBuilder& device,
                                 CrashGuard& guard)
    : LocalExecutor(translators, [&device]() -> vulkan::PipelineBuilder& { return device; }),
      m_translators(translators), m_device_key(device.profile().key), m_guard(guard) {}

void GuardedExecutor::while_listing(const std::function<void()>& steps) {
    CrashGuard::SharedMark mark{m_guard, "listing"};
    m_listing = &mark;
    steps();
}

scan::Listing GuardedExecutor::list(const scan::File& file) {
    scan::Listing listing;
    m_listing->run(hash_of(file.state().version, scan::Scanner{m_translators}.identity()),
                   [&] { listing = LocalExecutor::list(file); });
    return listing;
}

Stage GuardedExecutor::translate(const Program& program, const Answerer& answerer) {
    Stage stage;
    m_guard.run(hash_of(program.id, m_translators.for_format(program.id.format).identity()),
                [&] { stage = LocalExecutor::translate(program, answerer); });
    return stage;
}

Stage GuardedExecutor::finish(const FinishJob& job) {
    Stage stage;
    m_guard.run(hash_of(job, m_translators.for_format(job.format).identity()),
                [&] { stage = LocalExecutor::finish(job); });
    return stage;
}

vulkan::ShaderReflection GuardedExecutor::reflect(ByteView spirv) {
    vulkan::ShaderReflection reflection;
    m_guard.run(vulkan::reflection_key(hash_bytes(spirv)), [&] { reflection = LocalExecutor::reflect(spirv); });
    return reflection;
}

Bytes GuardedExecutor::build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                             vulkan::Libraries libraries) {
    Bytes data;
    m_guard.run(hash_after(m_device_key, description),
                [&] { data = LocalExecutor::build(description, modules, libraries); });
    return data;
}

} // namespace preheat::precompile
