#include "host/platform/foreground_process.hpp"

namespace preheat::platform {

std::optional<int> ForegroundProcess::wait_for(std::chrono::milliseconds patience) {
    return m_status.wait_for(patience) == std::future_status::ready ? std::optional{m_status.get()} : std::nullopt;
}

} // namespace preheat::platform
