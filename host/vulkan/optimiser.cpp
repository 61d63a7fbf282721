#include "host/vulkan/optimiser.hpp"

#include "host/vulkan/driver_data.hpp"

namespace preheat::vulkan {

Optimiser::Optimiser(Driver& driver, store::Store& store, store::Usage& usage, const Log& log)
    : m_driver(driver), m_store(store), m_usage(usage), m_log(log) {}

Optimiser::~Optimiser() {
    const std::lock_guard lock{m_mutex};
    m_closing = true;
    m_changed.notify_one();
}

void Optimiser::add(Link link) {
    const std::lock_guard lock{m_mutex};
    m_waiting.push_back(std::move(link));
    m_changed.notify_one();
}

void Optimiser::work() {
    while (true) {
        std::unique_lock lock{m_mutex};
        m_changed.wait(lock, [&] { return m_closing || !m_waiting.empty(); });
        if (m_closing) {
            return;
        }
        const Link link = std::move(m_waiting.front());
        m_waiting.pop_front();
        lock.unlock();
        try {
            make(link);
        } catch (const std::exception& error) {
            m_log.warn("an optimised link failed, so the fast one stays: {}", error.what());
        }
    }
}

void Optimiser::make(const Link& link) {
    const Part part{Bytes{link.parts.view()}, {}};
    const store::Key key = driver_data_key(m_driver.profile(), part);
    auto [pipeline, new_data] =
        m_driver.link_optimised(link.libraries, link.layout, m_store.get(key).value_or(Bytes{}));
    link.take(static_cast<VkPipeline>(m_made.emplace_back(std::move(pipeline)).get()));
    if (link.keep) {
        m_usage.note(key.hash);
    }
    if (link.keep && new_data) {
        keep_driver_data(m_store, m_driver.profile(), part, false, std::move(*new_data));
    }
}

} // namespace preheat::vulkan
