#include "host/frontends/layer/process_exit.hpp"

#include "host/core/platform/this_process.hpp"
#include "host/frontends/layer/device_state.hpp"

#include <bit>

namespace preheat::layer {
namespace {

frame::Clock::time_point start_of_exit() {
    static const auto time = frame::Clock::now();
    return time;
}

} // namespace

ProcessExit& ProcessExit::all() {
    static ProcessExit& instance = *new ProcessExit;
    return instance;
}

ProcessExit::ProcessExit() {
    platform::after_fork([] {
        if (!all().m_open.empty()) {
            s_has_closed = s_is_forked_child = true;
        }
    });
}

void ProcessExit::close_at_exit() {
    platform::at_exit([] {
        if (!s_has_closed.exchange(true)) {
            const std::lock_guard lock{all().m_mutex};
            for (const auto& [device_state, instance] : all().m_open) {
                device_state->close(start_of_exit());
            }
        }
    });
}

void ProcessExit::add(DeviceState& device_state, VkInstance instance) {
    const std::lock_guard lock{m_mutex};
    m_open.emplace_back(&device_state, instance);
    // Anew each time, so that it runs before the end of the plugin that was just loaded.
    close_at_exit();
    // A compile that is under way may have made static objects that would be destroyed before that.
    const bool stops_builds_first = platform::at_start_of_exit([] {
        if (!has_closed()) {
            const std::lock_guard open_devices{all().m_mutex};
            for (const auto& open : all().m_open) {
                open.first->guarded([&] { open.first->stop_building(start_of_exit()); });
            }
        }
    });
    s_waits_for_builds = s_waits_for_builds || stops_builds_first;
}

bool ProcessExit::remove(DeviceState& device_state) {
    bool has_ended = false;
    // Wine must not end this thread halfway, for exit() would then wait for the lock.
    platform::without_signals([&] {
        const std::lock_guard lock{m_mutex};
        has_ended = device_state.close();
        m_open.remove_if([&](const auto& open) { return open.first == &device_state; });
    });
    return has_ended;
}

void ProcessExit::leave_instance(VkInstance instance) {
    if (has_closed()) {
        return;
    }
    const std::lock_guard lock{m_mutex};
    for (const auto& [device_state, its_instance] : m_open) {
        if (its_instance == instance) {
            device_state->leave_device();
        }
    }
}

void ProcessExit::driver_has_compiled() {
    if (static std::atomic<uint64_t> count; std::has_single_bit(++count) && !has_closed()) {
        close_at_exit();
        s_waits_for_builds = true;
    }
}

} // namespace preheat::layer
