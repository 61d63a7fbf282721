#pragma once
#include "host/precompile/precompiler.hpp"
#include "host/runtime/game.hpp"
#include "host/runtime/play_progress.hpp"

#include <future>

namespace preheat::runtime {

// Precompiles before and during one play, inside the game or in a process beside it. [any thread]
class PlayPrecompile {
public:
    // The references outlive this object, as do those in `context`. No item starts while `must_pause` returns true.
    PlayPrecompile(Game& game, const Setup& setup, const plugins::Policies& policies, precompile::Context context,
                   std::function<bool()> must_pause);
    ~PlayPrecompile();

    [[nodiscard]] precompile::ScheduledQueue& queue() { return m_queue; }
    // See Precompiler::percent().
    [[nodiscard]] unsigned percent(uint64_t not_recorded) const {
        return m_keeps_nothing ? 100 : m_precompiler.percent(not_recorded);
    }
    // Whether that figure is known. It is 0 until then.
    [[nodiscard]] bool has_counted() const { return m_has_counted; }
    // Whether that figure may still grow.
    [[nodiscard]] bool is_preparing() const { return m_surveying || m_precompiler.has_queued_items(); }
    // Unlike percent(), this counts guesses too, and nothing that has failed or cannot be built.
    [[nodiscard]] WorkCounts work() const;
    // Whether work is done in the background.
    [[nodiscard]] bool has_started() const { return m_is_started && !m_keeps_nothing; }

    // Starts the work, and waits for what the scheduler puts before play, as preheat_start() does.
    using Progress = std::function<bool(uint64_t done, uint64_t total)>;
    void start(std::vector<std::filesystem::path> roots, const Progress& progress);
    // Starts the work for a game that is running already, with no more workers than the scheduler allows during play.
    void start_during_play() { start({}, {}, false); }
    // Queues what play has added, and writes the checkpoint. Without `always` it does so only if this process has
    // changed something. [one thread at a time]
    void catch_up(bool always);
    // Ends all work. Returns false if a thread has not ended by `deadline`, and may then be called again.
    bool close(platform::Deadline deadline);

private:
    void start(std::vector<std::filesystem::path> roots, const Progress& progress, bool is_before_play);
    void survey(const std::vector<std::filesystem::path>& roots, const Hash& scheduler, bool player_waits);
    void wait_for_before_play(const Progress& progress);

    Game& m_game;
    const Setup& m_setup;
    const plugins::Policies& m_policies;
    const bool m_keeps_nothing;
    const bool m_has_files;
    uint64_t m_seen_history = 0;
    uint64_t m_seen_work = 0;

    // While the player waits, the survey says here whether there may be work before play.
    std::promise<bool> m_may_have_work;
    std::atomic<bool> m_is_started = false;
    std::atomic<bool> m_surveying = false;
    std::atomic<bool> m_has_counted = false;
    std::atomic<bool> m_closing = false;

    precompile::ScheduledQueue m_queue;
    precompile::Precompiler m_precompiler;
    std::optional<platform::WorkThread> m_survey_thread;
};

} // namespace preheat::runtime
