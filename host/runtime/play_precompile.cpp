#include "host/runtime/play_precompile.hpp"

#include <utility>

namespace preheat::runtime {

constexpr std::chrono::milliseconds progress_period{100};

PlayPrecompile::PlayPrecompile(Game& game, const Setup& setup, const plugins::Policies& policies,
                               precompile::Context context, std::function<bool()> must_pause)
    : m_game(game), m_setup(setup), m_policies(policies), m_keeps_nothing(game.store().backend() == nullptr),
      m_has_files(context.selection.has_files),
      m_queue(policies, setup.log(),
              {std::bind_front(&precompile::History::item_of, &game.history()), std::move(must_pause),
               precompile::machine_readings()}),
      m_precompiler(std::move(context)) {}

PlayPrecompile::~PlayPrecompile() {
    close(platform::Deadline::max());
}

void PlayPrecompile::start(std::vector<std::filesystem::path> roots, const Progress& progress) {
    start(std::move(roots), progress, true);
}

void PlayPrecompile::start(std::vector<std::filesystem::path> roots, const Progress& progress, bool is_before_play) {
    for (std::filesystem::path& root : roots) {
        if (std::error_code ignored; !exists(root, ignored)) {
            refuse("{}: there is no such file or folder", root.string());
        }
        root = absolute(root);
    }
    if (m_closing || m_is_started.exchange(true)) {
        refuse("play on this device has been started already");
    }
    m_game.expect_roots(roots);
    if (m_keeps_nothing) {
        return;
    }
    const auto choice = m_policies.current();
    const bool player_waits = is_before_play && choice->may_delay_play() && !m_game.was_past_limit();
    m_queue.set_playing(!player_waits);
    m_surveying = true;
    try {
        m_survey_thread.emplace([this, roots = std::move(roots), scheduler = choice->scheduler_identity(),
                                 player_waits] { survey(roots, scheduler, player_waits); });
        if (player_waits) {
            wait_for_before_play(progress);
        }
    } catch (...) {
        if (!m_survey_thread) {
            m_surveying = false;
        }
        m_queue.set_playing(true);
        throw;
    }
    m_queue.set_playing(true);
}

void PlayPrecompile::survey(const std::vector<std::filesystem::path>& roots, const Hash& scheduler, bool player_waits) {
    try {
        while (!m_game.pruning_ends_by(std::chrono::steady_clock::now() + progress_period)) {
            if (m_closing) {
                fail("the game is closing");
            }
        }
        for (const std::string& problem : m_has_files ? m_game.import_shipped_lists() : std::vector<std::string>{}) {
            m_setup.log().warn("{}", problem);
        }
        // Only what is written is listed, and the game may just have declared pipelines.
        m_game.store().flush();
        m_precompiler.find_files(m_has_files ? m_game.roots_for(roots) : roots);
        const precompile::Extent extent = m_precompiler.resume(scheduler);
        m_has_counted = extent == precompile::Extent::all_done;
        if (extent != precompile::Extent::unknown && std::exchange(player_waits, false)) {
            m_may_have_work.set_value(false);
        }
        m_precompiler.survey(player_waits ? m_setup.jobs() : 1);
        if (m_closing) {
            fail("the game is closing");
        }
        for (const std::string& problem : m_precompiler.work_list().problems) {
            m_setup.log().warn("{}", problem);
        }
        m_precompiler.count();
        m_has_counted = true;
        if (!m_game.was_past_limit()) {
            m_precompiler.queue_work(m_queue);
        }
    } catch (const std::exception& error) {
        if (!m_closing) {
            m_setup.log().warn("nothing is precompiled: {}", error.what());
        }
    }
    m_surveying = false;
    if (player_waits) {
        m_may_have_work.set_value(true);
    }
}

void PlayPrecompile::wait_for_before_play(const Progress& progress) {
    std::future<bool> may_have_work = m_may_have_work.get_future();
    while (may_have_work.wait_for(progress_period) != std::future_status::ready) {
        if (progress && !progress(0, 0)) {
            return;
        }
    }
    for (bool waits = may_have_work.get(); waits;) {
        const precompile::ScheduledQueue::BeforePlay work = m_queue.before_play(progress_period);
        waits = (!progress || progress(work.done, work.done + work.left)) && !work.finished_for;
    }
}

WorkCounts PlayPrecompile::work() const {
    const bool is_counting = !m_is_started || (m_surveying && !m_has_counted);
    const precompile::Progress progress = m_precompiler.progress_with_guesses();
    return {progress.done, progress.total - progress.done, is_counting};
}

void PlayPrecompile::catch_up(bool always) {
    const auto changed = [](uint64_t& seen, uint64_t now) { return std::exchange(seen, now) != now; };
    const bool history_changed = changed(m_seen_history, m_game.history().changes());
    if (history_changed) {
        m_queue.rank_again();
    }
    if (changed(m_seen_work, m_precompiler.changes()) || history_changed || always) {
        m_precompiler.catch_up();
    }
}

bool PlayPrecompile::close(platform::Deadline deadline) {
    m_closing = true;
    m_precompiler.stop();
    return m_queue.close(deadline) && (!m_survey_thread || m_survey_thread->ends_by(deadline));
}

} // namespace preheat::runtime
