#pragma once
#include "host/vulkan/driver.hpp"
#include "host/vulkan/plan.hpp"

namespace preheat::layer {

// Even from its data, a driver takes half a millisecond over a pipeline. So one can be created before the game asks,
// with a layout and a render pass of ours that equal the game's, and given to the game as its own. [any thread]
class ReadyMade {
public:
    explicit ReadyMade(vulkan::Driver& driver) : m_driver(&driver) {} // `driver` outlives this object.

    [[nodiscard]] VkPipeline make(const vulkan::Part& part, std::span<const vulkan::Module> modules, ByteView data);

    // False if it was not made here.
    bool destroy(VkPipeline pipeline);
    // Before the device ends. From then on nothing is made.
    void destroy_all();

private:
    std::mutex m_making;
    vulkan::Driver* m_driver; // Null once the device has ended.
    std::mutex m_mutex;
    std::unordered_multimap<VkPipeline, vulkan::Driver::Object> m_made;
};

} // namespace preheat::layer
