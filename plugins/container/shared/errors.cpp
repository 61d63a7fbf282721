#include "errors.hpp"

namespace preheat::container {
namespace {

constexpr size_t max_causes = 16;

} // namespace

void throw_damaged(std::string_view what) {
    throw Unreadable{std::string{what} + " is cut or damaged"};
}

void throw_unsupported(const std::string& cause) {
    throw Unreadable{cause, PREHEAT_UNSUPPORTED};
}

void throw_unknown_version(std::string_view what, uint32_t version, uint32_t oldest, uint32_t newest) {
    const std::string known = oldest == newest ? "version " + std::to_string(oldest)
                                               : "versions " + std::to_string(oldest) + " to " + std::to_string(newest);
    throw_unsupported("it is " + std::string{what} + " of version " + std::to_string(version) + ", and only " + known +
                      " can be read");
}

void check_limit(std::string_view what, uint64_t bytes, uint64_t limit_bytes) {
    if (bytes > limit_bytes) {
        throw Unreadable{std::string{what} + " is larger than the limit of " + std::to_string(limit_bytes >> 20) +
                         " MiB"};
    }
}

void SkippedParts::add(const std::string& part, const std::string& cause) {
    if (const auto known = std::ranges::find(m_causes, cause, &Cause::text); known != m_causes.end()) {
        ++known->further_parts;
    } else if (m_causes.size() < max_causes) {
        m_causes.push_back({cause, part});
    } else {
        ++m_unnamed_parts;
    }
}

void SkippedParts::report(const PackVisitor& visitor) const {
    for (const Cause& cause : m_causes) {
        const std::string others =
            cause.further_parts == 0 ? "" : " and " + std::to_string(cause.further_parts) + " more like it";
        visitor.problem("passed over " + cause.first_part + others + ": " + cause.text);
    }
    if (m_unnamed_parts != 0) {
        visitor.problem("passed over " + std::to_string(m_unnamed_parts) + " more for other causes");
    }
}

} // namespace preheat::container
