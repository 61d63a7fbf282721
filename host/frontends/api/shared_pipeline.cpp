#include "host/frontends/api/shared_pipeline.hpp"

#include <utility>

namespace preheat::api {

std::optional<frame::Cause> SharedPipeline::build(bool may_compile, const Explain& explain) {
    if (m_linked.handle() != VK_NULL_HANDLE) {
        return frame::Cause::loaded;
    }
    const auto building = may_compile ? m_builds.lock(m_properties.name) : m_builds.try_lock(m_properties.name);
    if (!building) {
        return std::nullopt;
    }
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    if (m_linked.handle() != VK_NULL_HANDLE) {
        return building->has_waited ? frame::Cause::awaited : frame::Cause::loaded;
    }
    std::optional<frame::Cause> cause;
    try {
        cause = m_linked.build(may_compile, nullptr, &m_compiled);
    } catch (...) {
        m_failure = std::current_exception();
        throw;
    }
    if (cause) {
        const Bytes description = std::move(m_properties.description);
        if (const auto compiled = std::exchange(m_compiled, std::nullopt)) {
            explain(description, *compiled);
        }
    }
    return cause;
}

} // namespace preheat::api
