#pragma once
#include "host/platform/work_thread.hpp"
#include "host/prepare/history.hpp"
#include "host/vulkan/profile.hpp"

#include <unordered_set>

namespace preheat::layer {

// The driver's data for a game's pipelines. A thread of low priority reads it ahead, in the order of first use and
// within a budget, so that a creation seldom waits for the disk. [any thread]
class Shelf {
public:
    // The references outlive this object.
    Shelf(store::Store& store, prepare::History& history, const vulkan::DeviceProfile& device, uint64_t budget_bytes,
          const Log& log);
    ~Shelf();

    // None if the store has none that is of use.
    [[nodiscard]] std::optional<Bytes> take(const store::Key& key);
    // Ends the thread. [one thread at a time]
    void stop();

private:
    void read_ahead();
    [[nodiscard]] std::optional<Bytes> read(const store::Key& key) const;

    store::Store& m_store;
    prepare::History& m_history;
    const vulkan::DeviceProfile& m_device;
    const uint64_t m_budget_bytes;

    std::mutex m_mutex;
    std::condition_variable m_stop_came;
    std::unordered_map<Hash, Bytes> m_data;
    std::unordered_set<Hash> m_taken;
    uint64_t m_bytes = 0;
    bool m_stopped = false;
    std::optional<platform::WorkThread> m_thread;
};

} // namespace preheat::layer
