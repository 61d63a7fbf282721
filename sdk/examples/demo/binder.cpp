#include "binder.hpp"

#include <utility>

namespace demo {

const Layout* Binder::bind(VkCommandBuffer commands, Fixed fixed) {
    std::optional<Entry>& entry = m_fixed[fixed];
    if (!entry) {
        const auto start = Clock::now();
        entry = Entry{m_content.fixed(fixed)};
        m_wait += Clock::now() - start;
    }
    return bind(commands, *entry);
}

const Layout* Binder::bind_material(VkCommandBuffer commands, uint32_t index) {
    for (; m_next_material <= index; ++m_next_material) {
        const auto start = Clock::now();
        m_materials[m_next_material] = {m_content.material(m_next_material)};
        m_wait += Clock::now() - start;
    }
    return bind(commands, m_materials.at(index));
}

const Layout* Binder::bind(VkCommandBuffer commands, Entry& entry) {
    // Binding a ready pipeline is recording a command, not waiting.
    if (entry.ready) {
        entry.ready = entry.pipeline.bind(commands);
    } else {
        const auto start = Clock::now();
        entry.ready = entry.pipeline.bind(commands);
        m_wait += Clock::now() - start;
    }
    return entry.ready ? &entry.pipeline.layout : nullptr;
}

void Binder::forget_materials_before(uint32_t index) {
    m_materials.erase(m_materials.begin(), m_materials.lower_bound(index));
}

Clock::duration Binder::take_wait() {
    return std::exchange(m_wait, {});
}

} // namespace demo
