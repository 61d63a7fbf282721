#pragma once
#include "host/core/platform/work_thread.hpp"
#include "host/core/plugins/policies.hpp"
#include "host/precompile/usage/history.hpp"

#include <algorithm>
#include <deque>

namespace preheat::precompile {

struct StoredPipeline;

// Runs work on threads of low priority. Before each item, the scheduler plugin says in which order and on how many
// threads. [any thread]
class ScheduledQueue {
public:
    struct Callbacks {
        std::function<preheat_work_item(const Work&, const PlayerLocation& player)> item_of;
        std::function<bool()> must_pause; // No item starts while this returns true.
        std::function<preheat_machine()> machine;
    };

    // The references outlive this object.
    ScheduledQueue(const plugins::Policies& policies, const Log& log, Callbacks callbacks);
    // Without a scheduler, all items go before play and run on `jobs` threads: stages first, and else as they came.
    ScheduledQueue(unsigned jobs, const Log& log, std::function<bool()> must_pause);
    ~ScheduledQueue();

    // Builds the pipelines, and leaves in `batch` those that it has queued again. Returns how many pipelines the
    // calling thread may take next time.
    using BuildBatch = std::function<size_t(std::vector<StoredPipeline*>& batch)>;
    struct Item {
        Work work;
        std::function<void()> task; // What it throws is logged.
        // If this is set, it is called in place of `task`, with `pipeline` and with the pipelines of the next items
        // that have the same function and the same rank. It outlives the item.
        const BuildBatch* build_batch = nullptr;
        StoredPipeline* pipeline = nullptr;
    };
    void add(std::vector<Item> items);

    // While the player waits, only what goes before play is run.
    void set_playing(bool playing);
    void set_player_location(PlayerLocation player) { rank_again(std::move(player)); }
    // Call this when the history has changed.
    void rank_again(std::optional<PlayerLocation> player = {});
    // Call this when the scheduler or the results of the callbacks may have changed.
    void wake();
    // Returns whether no item is queued or running. It may wrongly say no while the scheduler is being asked.
    [[nodiscard]] bool is_idle();

    struct BeforePlay {
        uint64_t done = 0;
        uint64_t left = 0;
        std::optional<Hash> finished_for; // If nothing is left: the identity of the scheduler that says so.
    };
    // Waits up to `timeout` for all work before play to be done, and returns how far it has come.
    [[nodiscard]] BeforePlay before_play(std::chrono::milliseconds timeout = {});

    // Drops the items that have not started. Returns whether the others have ended by `deadline`.
    bool close(platform::Deadline deadline);

private:
    struct Ranked {
        Item item;
        uint64_t arrival = 0;
        int32_t rank = 0;
        uint32_t first_use = 0;
        bool before_play = false;

        // Returns true if this item goes later, so that the top of a heap is the next to run.
        bool operator<(const Ranked& other) const {
            return std::tie(rank, first_use, arrival) > std::tie(other.rank, other.first_use, other.arrival);
        }
    };

    struct Next {
        Ranked first;
        std::vector<StoredPipeline*> batch;

        [[nodiscard]] size_t items() const { return std::max<size_t>(batch.size(), 1); }
    };

    void work();
    std::optional<Next> decide(std::unique_lock<std::mutex>& lock, size_t batch_size);
    static Next take_next(std::vector<Ranked>& heap, size_t batch_size);
    void rank(Ranked item, const plugins::SelectedPolicies* choice, const PlayerLocation& player);
    void ask_for_decision();

    const plugins::Policies* const m_policies = nullptr;
    const unsigned m_jobs = 0;
    const Log& m_log;
    const Callbacks m_callbacks;

    // Only the thread that is in decide() uses these, so that ranking a whole game holds no lock that a frame may want.
    std::vector<Ranked> m_before_play;
    std::vector<Ranked> m_during_play;
    uint64_t m_arrivals = 0;
    Hash m_ranked_for;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::condition_variable m_decided;
    std::vector<Item> m_arrived;
    PlayerLocation m_player;
    bool m_playing = true;
    bool m_stale_ranks = false;
    bool m_wants_decision = true;
    bool m_deciding = false;
    bool m_closing = false;
    unsigned m_running = 0;             // It counts threads.
    uint64_t m_running_before_play = 0; // It counts items.
    BeforePlay m_progress;
    std::deque<platform::WorkThread> m_threads;
};

// Returns a function that describes this machine. It asks the system at most a few times a second.
std::function<preheat_machine()> machine_readings();

} // namespace preheat::precompile
