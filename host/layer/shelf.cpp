#include "host/layer/shelf.hpp"

#include "host/vulkan/driver_data.hpp"

namespace preheat::layer {

// Waking the thread would cost the game a system call.
constexpr std::chrono::milliseconds room_check_period{250};

Shelf::Shelf(store::Store& store, prepare::History& history, const vulkan::DeviceProfile& device, uint64_t budget_bytes,
             const Log& log)
    : m_store(store), m_history(history), m_device(device), m_budget_bytes(budget_bytes) {
    if (budget_bytes != 0) {
        m_thread.emplace([this, &log] {
            try {
                read_ahead();
            } catch (const std::exception& error) {
                log.info("reading ahead has stopped: {}", error.what());
            }
        });
    }
}

Shelf::~Shelf() {
    stop();
}

void Shelf::stop() {
    {
        const std::lock_guard lock{m_mutex};
        m_stopped = true;
    }
    m_stop_came.notify_one();
    m_thread.reset();
}

// With no more than a header, the game's own cache may know better.
std::optional<Bytes> Shelf::read(const store::Key& key) const {
    auto data = m_store.get(key);
    return data && data->size() > vulkan::driver_data_header_bytes ? std::move(data) : std::nullopt;
}

std::optional<Bytes> Shelf::take(const store::Key& key) {
    std::unique_lock lock{m_mutex};
    m_taken.insert(key.hash);
    if (auto held = m_data.extract(key.hash)) {
        m_bytes -= held.mapped().size();
        return std::move(held.mapped());
    }
    lock.unlock();
    return read(key);
}

void Shelf::read_ahead() {
    for (const auto& [subject, uses] : m_history.all()) {
        auto description = uses.is_pipeline ? m_store.get({store::tables::pipelines, subject}) : std::nullopt;
        if (!description) {
            continue;
        }
        const store::Key key = vulkan::driver_data_key(m_device, {std::move(*description)});
        std::optional<Bytes> data = read(key);
        std::unique_lock lock{m_mutex};
        while (!m_stopped && m_bytes >= m_budget_bytes) {
            m_stop_came.wait_for(lock, room_check_period);
        }
        if (m_stopped) {
            return;
        }
        if (data && !m_taken.contains(key.hash)) {
            m_bytes += data->size();
            m_data.emplace(key.hash, std::move(*data));
        }
    }
}

} // namespace preheat::layer
