#include "host/frontends/api/shared_pipeline.hpp"

namespace preheat::api {

std::optional<frame::Cause> SharedPipeline::build(bool may_compile) {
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
    try {
        return m_linked.build(may_compile);
    } catch (...) {
        m_failure = std::current_exception();
        throw;
    }
}

} // namespace preheat::api
