#include "host/runtime/device/preloaded_pipelines.hpp"

#include "host/core/platform/this_process.hpp"

#include <utility>

namespace preheat::runtime {

// Forgetting a request costs at most one needless preload.
constexpr size_t max_remembered_requests = 1 << 16;

// Wine must not end a game's thread inside these three, for the preloader could then never be stopped.
void PreloadedPipelines::note_request(const Hash& key) {
    platform::without_signals([&] {
        const std::lock_guard lock{m_mutex};
        remember_request(key);
    });
}

CachedPipeline PreloadedPipelines::take(const Hash& key) {
    CachedPipeline cached;
    platform::without_signals([&] {
        std::unique_lock lock{m_mutex};
        remember_request(key);
        // Its modules are destroyed, since by now the game has those that it wants.
        const Entries::node_type entry = remove(key);
        lock.unlock();
        if (entry) {
            cached = std::move(entry.mapped().item.cached);
        }
    });
    return cached;
}

std::optional<Bytes> PreloadedPipelines::data_of(const Hash& key) {
    std::optional<Bytes> data;
    platform::without_signals([&] {
        const std::lock_guard lock{m_mutex};
        if (const auto entry = m_entries.find(key); entry != m_entries.end()) {
            data = entry->second.item.cached.data;
        }
    });
    return data;
}

void PreloadedPipelines::remember_request(const Hash& key) {
    if (m_requested.size() == max_remembered_requests) {
        m_requested.clear();
    }
    m_requested.insert(key);
}

bool PreloadedPipelines::has_room() {
    const std::lock_guard lock{m_mutex};
    return m_bytes + m_last_refused_bytes <= m_budget_bytes;
}

bool PreloadedPipelines::is_wanted(const Hash& key, uint64_t priority) {
    const std::lock_guard lock{m_mutex};
    const auto entry = m_entries.find(key);
    if (entry != m_entries.end() && entry->second.position->first < priority) {
        m_by_priority.erase(std::exchange(entry->second.position, m_by_priority.emplace(priority, key)));
    }
    return entry == m_entries.end() && !m_requested.contains(key);
}

bool PreloadedPipelines::preload(const Hash& key, uint64_t bytes, uint64_t priority,
                                 const std::function<Item()>& create) {
    const std::lock_guard creating{m_creating};
    std::vector<Item> evicted;
    if (const std::lock_guard lock{m_mutex}; m_is_closed || !make_room(bytes, priority, evicted)) {
        return m_is_closed || bytes > m_budget_bytes;
    }
    evicted.clear();
    // No frame waits for this: it loads its own copy sooner than it gets one from a thread of low priority.
    Item item = create();
    const std::lock_guard lock{m_mutex};
    if (!m_requested.contains(key)) {
        add(key, item, priority);
    }
    return true;
}

void PreloadedPipelines::offer(const Hash& key, Item item) {
    std::vector<Item> evicted;
    const std::lock_guard lock{m_mutex};
    if (m_requested.contains(key)) {
        item.bytes = 0;
        add(key, item, UINT64_MAX);
    } else if (make_room(item.bytes, 0, evicted)) {
        add(key, item, 0);
    }
}

void PreloadedPipelines::close() {
    Entries destroyed;
    const std::scoped_lock locks{m_creating, m_mutex};
    m_is_closed = true;
    destroyed.swap(m_entries);
    m_by_priority.clear();
}

bool PreloadedPipelines::make_room(uint64_t bytes, uint64_t priority, std::vector<Item>& evicted) {
    if (bytes > m_budget_bytes) {
        return false;
    }
    while (m_bytes + bytes > m_budget_bytes) {
        const auto [lowest_priority, key] = *m_by_priority.begin();
        if (lowest_priority >= priority) {
            m_last_refused_bytes = bytes;
            return false;
        }
        evicted.push_back(std::move(remove(key).mapped().item));
    }
    return true;
}

void PreloadedPipelines::add(const Hash& key, Item& item, uint64_t priority) {
    if (!m_entries.contains(key)) {
        m_bytes += item.bytes;
        m_entries.emplace(key, Entry{std::move(item), m_by_priority.emplace(priority, key)});
    }
}

PreloadedPipelines::Entries::node_type PreloadedPipelines::remove(const Hash& key) {
    Entries::node_type entry = m_entries.extract(key);
    if (entry) {
        m_by_priority.erase(entry.mapped().position);
        m_bytes -= entry.mapped().item.bytes;
    }
    return entry;
}

} // namespace preheat::runtime
