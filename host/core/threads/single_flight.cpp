#include "host/core/threads/single_flight.hpp"

namespace preheat::threads {

void SingleFlight::Unlock::operator()(SingleFlight* owner) const {
    mutex.unlock();
    owner->remove_user(key);
}

SingleFlight::Lock SingleFlight::lock(const Hash& key) {
    platform::RobustMutex& mutex = add_user(key);
    const bool must_wait = !mutex.try_lock();
    if (must_wait) {
        mutex.lock();
    }
    return {{this, Unlock{key, mutex}}, must_wait};
}

std::optional<SingleFlight::Lock> SingleFlight::try_lock(const Hash& key) {
    platform::RobustMutex& mutex = add_user(key);
    if (!mutex.try_lock()) {
        remove_user(key);
        return std::nullopt;
    }
    return Lock{{this, Unlock{key, mutex}}, false};
}

platform::RobustMutex& SingleFlight::add_user(const Hash& key) {
    const std::lock_guard lock{m_mutex};
    Entry& entry = m_entries[key];
    ++entry.users;
    return entry.mutex;
}

void SingleFlight::remove_user(const Hash& key) {
    const std::lock_guard lock{m_mutex};
    if (const auto entry = m_entries.find(key); --entry->second.users == 0) {
        m_entries.erase(entry);
    }
}

} // namespace preheat::threads
