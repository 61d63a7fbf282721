#pragma once
#include "host/platform/work_thread.hpp"
#include "host/store/usage.hpp"
#include "host/vulkan/driver.hpp"

#include <deque>

namespace preheat::vulkan {

// Makes the optimised links of fast-linked pipelines on a thread of low priority, and keeps the driver's data for
// them. One that fails is logged, and the fast link stays. [any thread]
class Optimiser {
public:
    struct Link {
        Hash parts; // Of the libraries' descriptions.
        std::vector<VkPipeline> libraries;
        VkPipelineLayout layout = VK_NULL_HANDLE;
        std::function<void(VkPipeline)> take; // The pipeline lasts as long as the Optimiser.
        bool keep = true;                     // The driver's data.
    };

    Optimiser(Driver& driver, store::Store& store, store::Usage& usage, const Log& log); // All outlive this object.
    // Drops the links that have not begun.
    ~Optimiser();

    void add(Link link);

private:
    void work();
    void make(const Link& link);

    Driver& m_driver;
    store::Store& m_store;
    store::Usage& m_usage;
    const Log& m_log;
    std::vector<Driver::Object> m_made;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Link> m_waiting;
    bool m_closing = false;
    platform::WorkThread m_thread{[this] { work(); }};
};

} // namespace preheat::vulkan
