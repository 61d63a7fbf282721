#pragma once
#include "commands.hpp"
#include "content.hpp"

#include <optional>

namespace demo {

// Binds a pipeline for the renderer, asking for it in the frame that first needs it. All of a frame's waiting for
// stages and pipelines happens here, and is timed.
class Binder {
public:
    explicit Binder(Content& content) : m_content(content) {}

    // Has the pipelines of the first frame built side by side.
    void hurry_first_frame();

    // Null if the pipeline is not bound.
    const Layout* bind(VkCommandBuffer commands, Fixed fixed, Target target);
    const Layout* bind_material(VkCommandBuffer commands, uint32_t index, Target target);

    // The route never turns back.
    void forget_materials_before(uint32_t index);

    // The time waited since the last call.
    Clock::duration take_wait();

private:
    struct Entry {
        Pipeline pipeline;
        bool ready = false;
    };

    Entry& entry_of(Fixed fixed);
    Entry& entry_of_material(uint32_t index);
    const Layout* bind(VkCommandBuffer commands, Entry& entry, Target target);

    Content& m_content;
    std::array<std::optional<Entry>, fixed_pipelines.size()> m_fixed;
    std::map<uint32_t, Entry> m_materials;
    uint32_t m_next_material = 0;
    Clock::duration m_wait{};
};

} // namespace demo
