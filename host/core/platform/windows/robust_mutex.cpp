#include "host/core/platform/robust_mutex.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/windows/system.hpp"

namespace preheat::platform {

// The wait for a mutex whose owner has ended gives WAIT_ABANDONED, and the mutex with it.
struct RobustMutex::State {
    Handle mutex{CreateMutexW(nullptr, FALSE, nullptr)};
};

RobustMutex::RobustMutex() : m_state(std::make_unique<State>()) {
    if (!m_state->mutex) {
        fail("cannot create a mutex: error {}", GetLastError());
    }
}

RobustMutex::~RobustMutex() = default;

void RobustMutex::lock() {
    WaitForSingleObject(m_state->mutex.get(), INFINITE);
}

bool RobustMutex::try_lock() {
    return WaitForSingleObject(m_state->mutex.get(), 0) != WAIT_TIMEOUT;
}

void RobustMutex::unlock() {
    ReleaseMutex(m_state->mutex.get());
}

} // namespace preheat::platform
