#pragma once
#include "host/vulkan/pipelines/object_factory.hpp"

#include <map>
#include <unordered_set>

namespace preheat::runtime {

// What Preheat has for one library or whole pipeline: the driver's data, or else the pipeline made from it, or neither.
struct CachedPipeline {
    std::optional<Bytes> data;
    vulkan::SharedHandle pipeline;
};

// Holds what was loaded or compiled before the game asked for it, within vulkan.preload_mib. An item evicts those of
// lower priority. The keys are those of the driver's data. [any thread]
class PreloadedPipelines {
public:
    struct Item {
        CachedPipeline cached;
        uint64_t bytes = 0;
        std::shared_ptr<void> modules; // Owns the shader modules that were created ahead with it.
    };

    explicit PreloadedPipelines(uint64_t budget_bytes) : m_budget_bytes(budget_bytes) {}

    // Removes the item and returns it. From then on the key is not preloaded.
    [[nodiscard]] CachedPipeline take(const Hash& key);
    // Returns a copy of the item's data, if it has any. The item stays.
    [[nodiscard]] std::optional<Bytes> data_of(const Hash& key);
    // Says that the game will call take() soon.
    void note_request(const Hash& key);

    [[nodiscard]] bool is_enabled() const { return m_budget_bytes != 0; }
    // Returns whether an item of the lowest priority may fit.
    [[nodiscard]] bool has_room();
    // Returns false if the game has asked for it, or if it is here. It then has at least this priority.
    [[nodiscard]] bool is_wanted(const Hash& key, uint64_t priority);
    // Adds what `create` returns, which takes about `bytes`. Returns false if the caller should wait for room.
    bool preload(const Hash& key, uint64_t bytes, uint64_t priority, const std::function<Item()>& create);
    // Keeps a pipeline that has just been compiled, if it fits or the game has asked for it.
    void offer(const Hash& key, Item item);

    // Waits for preload() to leave the driver, and destroys all items. From then on nothing is preloaded.
    void close();

private:
    using ByPriority = std::multimap<uint64_t, Hash>;
    struct Entry {
        Item item;
        ByPriority::iterator position;
    };
    using Entries = std::unordered_map<Hash, Entry>;

    // These four need m_mutex. The caller destroys the removed items after it has unlocked that, since even
    // free() may wait for the preloader.
    void remember_request(const Hash& key);
    bool make_room(uint64_t bytes, uint64_t priority, std::vector<Item>& evicted);
    void add(const Hash& key, Item& item, uint64_t priority);
    Entries::node_type remove(const Hash& key);

    const uint64_t m_budget_bytes;

    std::mutex m_creating;
    bool m_is_closed = false;

    std::mutex m_mutex;
    Entries m_entries;
    ByPriority m_by_priority;
    std::unordered_set<Hash> m_requested;
    uint64_t m_bytes = 0;
    uint64_t m_last_refused_bytes = 1;
};

} // namespace preheat::runtime
