#include "host/runtime/frame/pipeline.hpp"

namespace preheat::frame {

void Pipeline::throw_if_failed() const {
    if (failed()) {
        std::rethrow_exception(m_failure);
    }
}

void Pipeline::set_name(std::string name) {
    const std::lock_guard lock{m_mutex};
    m_lateness.record.name = std::move(name);
}

std::string Pipeline::name() {
    const std::lock_guard lock{m_mutex};
    return m_lateness.record.name;
}

bool Pipeline::mark_late(uint64_t frame, std::string area) {
    const std::lock_guard lock{m_mutex};
    if (settled() || m_late_since) {
        return false;
    }
    m_late_since = Clock::now();
    m_lateness.record.first_frame = frame;
    m_lateness.record.area = std::move(area);
    return true;
}

void Pipeline::advance(Effort effort, Goal goal) noexcept {
    std::unique_lock lock{m_mutex};
    if (effort == Effort::full) {
        m_advanced.wait(lock, [&] { return !m_is_advancing || has_reached(goal); });
    }
    if (m_is_advancing || has_reached(goal)) {
        return;
    }
    m_is_advancing = true;
    lock.unlock();
    try {
        take_steps(effort, goal);
    } catch (const std::exception& error) {
        m_failure = std::current_exception();
        const std::string given = name();
        m_observers.log.warn("{}: cannot be built: {}", given.empty() ? "a pipeline" : given, error.what());
        settle(State::failed, Cause::failed);
    }
    lock.lock();
    m_is_advancing = false;
    m_advanced.notify_all();
}

void Pipeline::take_steps(Effort effort, Goal goal) {
    if (!m_translated) {
        const std::optional<Cause> cause = translate(effort, m_facts);
        if (!cause) {
            return;
        }
        const std::lock_guard lock{m_mutex};
        m_lateness.record.cause = *cause;
        if (m_lateness.record.name.empty()) {
            m_lateness.record.name = "pipeline " + m_facts.name.hex();
        }
        m_translated = true;
        m_advanced.notify_all();
    }
    if (const std::optional<Cause> cause = goal == Goal::ready ? build(effort) : std::nullopt) {
        settle(State::ready, *cause);
    }
}

void Pipeline::settle(State state, Cause cause) {
    const std::lock_guard lock{m_mutex};
    LatePipeline& record = m_lateness.record;
    record.cause = std::max(record.cause, cause);
    if (m_late_since && state == State::ready) {
        const auto late = std::chrono::ceil<std::chrono::microseconds>(Clock::now() - *m_late_since);
        record.late_us = static_cast<uint64_t>(late.count());
    }
    if (m_late_since && record.cause != Cause::loaded && (record.cause != Cause::compiled || was_compile_avoidable())) {
        ++m_observers.compiled_live;
    }
    m_state = state;
}

void Pipeline::wait_until(Goal goal, Clock::time_point deadline) {
    std::unique_lock lock{m_mutex};
    m_advanced.wait_until(lock, deadline, [&] { return has_reached(goal); });
}

} // namespace preheat::frame
