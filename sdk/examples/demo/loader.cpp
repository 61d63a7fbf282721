#include "loader.hpp"

namespace demo {

constexpr size_t materials_ahead = 16;

Loader::Loader(const std::filesystem::path& file, uint32_t material_count)
    : m_archive(file), m_thread([this, material_count](const std::stop_token& stop) { load(stop, material_count); }) {}

MaterialShaders Loader::take() {
    std::unique_lock lock{m_mutex};
    m_changed.wait(lock, [&] { return !m_ready.empty() || m_failure; });
    if (m_ready.empty()) {
        std::rethrow_exception(m_failure);
    }
    MaterialShaders material = std::move(m_ready.front());
    m_ready.pop_front();
    // Waking the loader is a system call, so it is done once for many materials.
    if (m_ready.size() == materials_ahead / 2) {
        m_changed.notify_all();
    }
    return material;
}

void Loader::load(const std::stop_token& stop, uint32_t material_count) {
    try {
        for (uint32_t i = 0; i < material_count && !stop.stop_requested(); ++i) {
            MaterialShaders material = m_archive.next();
            std::unique_lock lock{m_mutex};
            m_ready.push_back(std::move(material));
            m_changed.notify_all();
            m_changed.wait(lock, stop, [&] { return m_ready.size() < materials_ahead; });
        }
    } catch (...) {
        const std::lock_guard lock{m_mutex};
        m_failure = std::current_exception();
        m_changed.notify_all();
    }
}

} // namespace demo
