#pragma once
#include "host/core/store/store.hpp"
#include "host/core/threads/single_flight.hpp"
#include "host/precompile/executors/executor.hpp"

#include <shared_mutex>
#include <unordered_set>

namespace preheat::precompile {

// Keeps precompiling inside a game from crashing that game at every start. Before a step runs, its crash count plus one
// is written to disk, and that mark is erased when the step ends. A step that has crashed once runs alone, so that no
// other is blamed with it. One that has crashed twice is given up. [any thread]
class CrashGuard {
public:
    explicit CrashGuard(store::Store& store); // `store` outlives this object.

    // Throws GivenUp, or a FatalError if no mark can be written.
    void run(const Hash& step, const std::function<void()>& work, uint32_t unmarked_crashes = 0);

    // Call it when the game exits while steps may be running. That is no crash, so their marks are erased. Nothing is
    // written afterwards, because the cache plugin may be gone by the time they end.
    void close();

    // Guards steps that are too small to mark one by one. They share one mark, and get their own after a crash.
    class SharedMark {
    public:
        SharedMark(CrashGuard& guard, std::string_view name);
        SharedMark(const SharedMark&) = delete;
        SharedMark& operator=(const SharedMark&) = delete;
        ~SharedMark();

        void run(const Hash& step, const std::function<void()>& work);

    private:
        CrashGuard& m_guard;
        Hash m_name;
        bool m_has_crashed_before;
    };

private:
    [[nodiscard]] uint32_t crash_count(const Hash& step) const;
    void mark(const Hash& step, uint32_t crashes);
    void unmark(const Hash& step);

    store::Store& m_store;
    std::shared_mutex m_isolation;
    // Equal steps run one at a time, or each would take the other's mark for a crash.
    threads::SingleFlight m_running;

    std::mutex m_mutex;
    std::unordered_set<Hash> m_marked;
    bool m_is_closed = false;
};

} // namespace preheat::precompile
