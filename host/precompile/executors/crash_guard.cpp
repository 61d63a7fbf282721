#include "host/precompile/executors/crash_guard.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/store/envelope.hpp"

#include <utility>

namespace preheat::precompile {

constexpr uint32_t max_crashes = 2;

CrashGuard::CrashGuard(store::Store& store) : m_store(store) {}

uint32_t CrashGuard::crash_count(const Hash& step) const {
    const auto stored = m_store.get({store::tables::under_way, step});
    return stored ? unpack<uint32_t>(*stored) : 0;
}

// This bypasses the store's write queue, which a crash would lose.
void CrashGuard::mark(const Hash& step, uint32_t crashes) {
    const std::lock_guard lock{m_mutex};
    try {
        if (const store::Backend* backend = m_is_closed ? nullptr : m_store.backend()) {
            m_marked.insert(step);
            backend->put(
                std::array{store::Backend::Entry{{store::tables::under_way, step}, store::seal(step, pack(crashes))}});
        }
    } catch (const Error& error) {
        throw FatalError{error.what()};
    }
}

void CrashGuard::unmark(const Hash& step) {
    const std::lock_guard lock{m_mutex};
    if (m_marked.erase(step) != 0) {
        m_store.erase({store::tables::under_way, step});
    }
}

void CrashGuard::close() {
    const std::lock_guard lock{m_mutex};
    m_is_closed = true;
    for (const Hash& step : std::exchange(m_marked, {})) {
        m_store.erase({store::tables::under_way, step});
    }
}

void CrashGuard::run(const Hash& step, const std::function<void()>& work, uint32_t unmarked_crashes) {
    const auto running = m_running.lock(step);
    const uint32_t crashes = std::max(crash_count(step), unmarked_crashes);
    if (crashes >= max_crashes) {
        throw GivenUp{"the game has died twice while this was being precompiled"};
    }
    std::shared_lock beside_others{m_isolation, std::defer_lock};
    std::unique_lock alone{m_isolation, std::defer_lock};
    if (crashes != 0 && unmarked_crashes == 0) {
        alone.lock();
    } else {
        beside_others.lock();
    }
    mark(step, crashes + 1);
    try {
        work();
    } catch (...) {
        unmark(step);
        throw;
    }
    unmark(step);
}

CrashGuard::SharedMark::SharedMark(CrashGuard& guard, std::string_view name)
    : m_guard(guard), m_name(hash_bytes(name)), m_has_crashed_before(guard.crash_count(m_name) != 0) {
    guard.mark(m_name, 1);
}

CrashGuard::SharedMark::~SharedMark() {
    m_guard.unmark(m_name);
}

void CrashGuard::SharedMark::run(const Hash& step, const std::function<void()>& work) {
    if (m_has_crashed_before || m_guard.crash_count(step) != 0) {
        m_guard.run(step, work, 1);
    } else {
        work();
    }
}

} // namespace preheat::precompile
