#include "host/precompile/executors/executor.hpp"

#include "host/shaders/translate/translations.hpp"

namespace preheat::precompile {

LocalExecutor::LocalExecutor(const plugins::Translators& translators, OpenDevice open)
    : m_translators(translators), m_scanner(translators, {}, m_stop.get_token()), m_open(std::move(open)) {}

vulkan::DeviceProfile LocalExecutor::open_device() {
    m_builder = &m_open();
    return m_builder->profile();
}

scan::Listing LocalExecutor::list(const scan::File& file) {
    scan::Listing listing = m_scanner.list(file);
    return m_stop.stop_requested() ? throw FatalError{"stopped"} : std::move(listing);
}

Stage LocalExecutor::translate(const Program& program, const Answerer& answerer) {
    return translate::translate_for_storage(m_translators.for_format(program.id.format), program, answerer);
}

Stage LocalExecutor::finish(const FinishJob& job) {
    return m_translators.for_format(job.format).finish(job.stage, job.previous ? &*job.previous : nullptr, job.state);
}

vulkan::ShaderReflection LocalExecutor::reflect(ByteView spirv) {
    return vulkan::reflect(spirv);
}

Bytes LocalExecutor::build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                           vulkan::Libraries libraries) {
    return m_builder->build_ahead(description, modules, libraries);
}

} // namespace preheat::precompile
