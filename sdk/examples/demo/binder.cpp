#include "binder.hpp"

#include <utility>

namespace demo {

Binder::Entry& Binder::entry_of(Fixed fixed) {
    std::optional<Entry>& entry = m_fixed[fixed];
    if (!entry) {
        const auto start = Clock::now();
        entry = Entry{m_content.fixed(fixed)};
        m_wait += Clock::now() - start;
    }
    return *entry;
}

Binder::Entry& Binder::entry_of_material(uint32_t index) {
    for (; m_next_material <= index; ++m_next_material) {
        const auto start = Clock::now();
        m_materials[m_next_material] = {m_content.material(m_next_material)};
        m_wait += Clock::now() - start;
    }
    return m_materials.at(index);
}

void Binder::hurry_first_frame() {
    for (size_t fixed = 0; fixed < m_fixed.size(); ++fixed) {
        entry_of(static_cast<Fixed>(fixed)).pipeline.hurry();
    }
    entry_of_material(0).pipeline.hurry();
}

const Layout* Binder::bind(VkCommandBuffer commands, Fixed fixed, Target target) {
    return bind(commands, entry_of(fixed), target);
}

const Layout* Binder::bind_material(VkCommandBuffer commands, uint32_t index, Target target) {
    return bind(commands, entry_of_material(index), target);
}

const Layout* Binder::bind(VkCommandBuffer commands, Entry& entry, Target target) {
    // Binding a ready pipeline is recording a command, not waiting.
    if (entry.ready) {
        return entry.pipeline.bind(commands, target);
    }
    const auto start = Clock::now();
    const Layout* layout = entry.pipeline.bind(commands, target);
    m_wait += Clock::now() - start;
    entry.ready = layout != nullptr;
    return layout;
}

void Binder::forget_materials_before(uint32_t index) {
    m_materials.erase(m_materials.begin(), m_materials.lower_bound(index));
}

Clock::duration Binder::take_wait() {
    return std::exchange(m_wait, {});
}

} // namespace demo
