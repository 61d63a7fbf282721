#pragma once
#include "host/vulkan/create_info/handles.hpp"

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

namespace preheat::runtime {

// Maps a game's handles to a front end's state for them. find() and share() take no lock. As in Vulkan, a handle must
// not be used while it is removed. The map has only as many nodes as it had handles at one time. [any thread]
template <class Handle, class Value> class HandleMap {
public:
    // These return null for a handle that is not in the map.
    [[nodiscard]] Value* find(Handle handle) const {
        const Node* node = node_of(handle);
        return node != nullptr ? node->value.get() : nullptr;
    }
    [[nodiscard]] std::shared_ptr<Value> share(Handle handle) const {
        const Node* node = node_of(handle);
        return node != nullptr ? node->value : nullptr;
    }

    // A driver may give equal objects one handle. The first value then stays until the handle was removed as often as
    // it was added.
    void add(Handle handle, std::shared_ptr<Value> value) {
        const std::lock_guard lock{m_mutex};
        Node* node = node_of(handle);
        if (node == nullptr) {
            node = m_unused != nullptr ? std::exchange(m_unused, m_unused->next_unused) : &m_nodes.emplace_back();
            ++m_insertions;
            std::atomic<Node*>& first = m_buckets[bucket_of(handle)];
            node->value = std::move(value);
            node->next = first.load();
            node->handle = handle;
            first = node;
        }
        ++node->times_added;
    }

    // Returns the value if it has left the map.
    std::shared_ptr<Value> remove(Handle handle) {
        const std::lock_guard lock{m_mutex};
        Node* node = node_of(handle);
        return node != nullptr && --node->times_added == 0 ? unlink(*node) : nullptr;
    }

    template <class Test> std::vector<std::shared_ptr<Value>> remove_if(Test test) {
        std::vector<std::shared_ptr<Value>> removed;
        const std::lock_guard lock{m_mutex};
        for (Node& node : m_nodes) {
            if (node.times_added != 0 && test(*node.value)) {
                removed.push_back(unlink(node));
            }
        }
        return removed;
    }

    [[nodiscard]] size_t node_count() {
        const std::lock_guard lock{m_mutex};
        return m_nodes.size();
    }

private:
    static constexpr unsigned bucket_bits = 13;

    // A reader may still be passing through a removed node, so a node is never freed. It is reused in any bucket.
    struct Node {
        std::atomic<Handle> handle{};
        std::atomic<Node*> next = nullptr;
        std::shared_ptr<Value> value;
        uint64_t times_added = 0;
        Node* next_unused = nullptr;
    };

    static size_t bucket_of(Handle handle) {
        return static_cast<size_t>(vulkan::to_number(handle) * 0x9e3779b97f4a7c15 >> (64 - bucket_bits));
    }

    [[nodiscard]] Node* node_of(Handle handle) const {
        const std::atomic<Node*>& first = m_buckets[bucket_of(handle)];
        while (handle != VK_NULL_HANDLE && first.load() != nullptr) {
            const size_t insertions = m_insertions;
            for (Node* node = first; node != nullptr; node = node->next) {
                if (node->handle == handle) {
                    return node;
                }
            }
            // An insertion may have reused a node on the way, and so have led this search into another bucket.
            if (insertions == m_insertions) {
                break;
            }
        }
        return nullptr;
    }

    // The node keeps its `next`, so that a reader which is at it can go on.
    std::shared_ptr<Value> unlink(Node& node) {
        std::atomic<Node*>* link = &m_buckets[bucket_of(node.handle)];
        while (link->load() != &node) {
            link = &link->load()->next;
        }
        *link = node.next.load();
        node.handle = Handle{};
        node.times_added = 0;
        node.next_unused = std::exchange(m_unused, &node);
        return std::move(node.value);
    }

    std::array<std::atomic<Node*>, size_t{1} << bucket_bits> m_buckets{};
    std::atomic<size_t> m_insertions = 0;
    std::mutex m_mutex;
    std::deque<Node> m_nodes;
    Node* m_unused = nullptr;
};

} // namespace preheat::runtime
