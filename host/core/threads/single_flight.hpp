#pragma once
#include "host/core/base/hash.hpp"
#include "host/core/platform/robust_mutex.hpp"

#include <mutex>
#include <optional>
#include <unordered_map>

namespace preheat::threads {

// Lets one thread at a time build what a key names, while others that want the same wait. A thread that gets the key
// first looks whether another has built it meanwhile. Memory is taken only for the keys that are in use. If Wine ends a
// thread that holds a key, the next one gets it. [any thread]
class SingleFlight {
public:
    struct Unlock {
        Hash key;
        platform::RobustMutex& mutex;
        void operator()(SingleFlight* owner) const;
    };
    // Holds a key until it is destroyed, which the thread that got it must do.
    struct Lock {
        std::unique_ptr<SingleFlight, Unlock> owner;
        bool has_waited; // Another thread held the key when it was asked for.
    };

    [[nodiscard]] Lock lock(const Hash& key);
    // None if another thread holds the key.
    [[nodiscard]] std::optional<Lock> try_lock(const Hash& key);

private:
    struct Entry {
        platform::RobustMutex mutex;
        size_t users = 0; // The threads that hold it or wait for it.
    };

    platform::RobustMutex& add_user(const Hash& key);
    void remove_user(const Hash& key);

    std::mutex m_mutex;
    std::unordered_map<Hash, Entry> m_entries;
};

} // namespace preheat::threads
