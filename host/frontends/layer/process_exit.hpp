#pragma once
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <list>
#include <mutex>

namespace preheat::layer {

class DeviceState;

// A game need not destroy its devices, so each DeviceState is closed as it exits. A forked child has neither their
// threads nor a safe use of their databases, and does not touch them. [any thread]
class ProcessExit {
public:
    static ProcessExit& all();

    // Returns true in a forked child, and once exit() has reached the layer: our static objects and the plugins' are
    // destroyed next.
    [[nodiscard]] static bool has_closed() { return s_has_closed.load(std::memory_order_relaxed); }
    [[nodiscard]] static bool is_forked_child() { return s_is_forked_child; }

    void add(DeviceState& device_state, VkInstance instance);
    // Closes it, and returns false if it cannot safely be destroyed.
    bool remove(DeviceState& device_state);
    // Some games destroy the instance with a device alive, and then the driver is unloaded under our threads.
    void leave_instance(VkInstance instance);

    // A compiler makes static objects as it goes, and the newest are destroyed first. So closing is moved before them
    // after the first of these calls, and ever more seldom later.
    static void driver_has_compiled();
    // Returns whether exit() would wait for a build on another thread before it destroys those objects.
    [[nodiscard]] static bool waits_for_builds() { return s_waits_for_builds; }

private:
    ProcessExit();
    static void close_at_exit();

    static inline std::atomic<bool> s_has_closed = false;
    static inline std::atomic<bool> s_waits_for_builds = false;
    static inline bool s_is_forked_child = false;
    std::recursive_mutex m_mutex; // A signal handler may call exit() on the thread that holds it.
    std::list<std::pair<DeviceState*, VkInstance>> m_open;
};

} // namespace preheat::layer
