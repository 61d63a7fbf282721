#include "host/frontends/cli/background_fetch.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/core/plugins/selected_policies.hpp"
#include "host/frontends/cli/catalog_fetch.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/wait_window.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/launcher/games.hpp"

#include <algorithm>
#include <condition_variable>

namespace preheat::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Phase = catalog::FetchProgress::Phase;

// The game's start waits this long for an index, and then for each further piece of a list.
constexpr std::chrono::milliseconds max_silence{1500};
constexpr std::chrono::milliseconds poll_period{50};
constexpr size_t max_guessed_words = 32;

// The game's program may come after wrappers such as env, gamemoderun or wine.
std::vector<std::string> guess_games(const Options& options, const runtime::Setup& setup) {
    std::vector<std::string> games;
    for (size_t word = 0; word != std::min(options.command.size(), max_guessed_words); ++word) {
        const std::span rest = std::span{options.command}.subspan(word);
        // Only Wine can tell where a path such as C:\game.exe leads.
        const bool is_program =
            word == 0 || runtime::is_windows_executable(rest.front()) || launcher::names_program(rest.front());
        if (auto game = is_program ? launcher::likely_game(rest, options.flags, setup) : std::nullopt) {
            games.push_back(std::move(*game));
        }
    }
    return games;
}

bool is_switched_off(const config::Flags& flags, const std::string& game) {
    return !config::Config{launcher::flags_for_game(flags, game)}.flag(config::host_settings().enabled);
}

// The other half of the wait is left for compiling.
std::chrono::milliseconds longest_wait(const config::Flags& flags, const std::string& game) {
    const runtime::Setup setup{launcher::without_translators(launcher::flags_for_game(flags, game))};
    const plugins::SelectedPolicies policies{setup.plugin_list().with_current_policies(), setup.config()};
    const std::chrono::seconds start_wait = WaitLimits{setup.config()}.with_window;
    return policies.may_delay_play() ? std::chrono::milliseconds{start_wait} / 2 : std::chrono::milliseconds{};
}

} // namespace

class BackgroundFetch::CatalogThread {
public:
    CatalogThread(std::string name, config::Flags flags)
        : m_name(std::move(name)), m_flags(std::move(flags)), m_thread([this] { serve(); }) {}

    ~CatalogThread() { cancel(); }

    void cancel() {
        const std::lock_guard lock{m_mutex};
        m_is_cancelled = true;
        m_changed.notify_all();
    }

    void request(const std::set<std::string>& games) {
        const std::lock_guard lock{m_mutex};
        m_requested.insert(games.begin(), games.end());
        m_last_advance = Clock::now();
        m_changed.notify_all();
    }

    // Waits for a moment, and returns whether it is worth waiting on.
    bool is_advancing() {
        std::unique_lock lock{m_mutex};
        const auto is_idle = [this] { return m_has_ended || (!m_is_busy && m_requested.empty()); };
        return !m_changed.wait_for(lock, poll_period, is_idle) &&
               (m_progress.phase == Phase::importing || Clock::now() - m_last_advance < max_silence);
    }

    catalog::FetchProgress progress() {
        const std::lock_guard lock{m_mutex};
        return m_progress;
    }

    [[nodiscard]] bool has_imported() const { return m_has_imported; }

private:
    void serve() {
        try {
            std::optional<catalog::CatalogClient> client;
            while (const auto games = next_request()) {
                if (!client) {
                    client.emplace(catalog::read_added_catalog(m_name),
                                   std::bind_front(&CatalogThread::note_progress, this));
                }
                report(client->fetch(m_flags, *games));
            }
        } catch (const std::exception& error) {
            report({.problems = {error.what()}});
        }
        const std::lock_guard lock{m_mutex};
        m_has_ended = true;
        m_changed.notify_all();
    }

    // Returns nothing once it is cancelled.
    std::optional<std::set<std::string>> next_request() {
        std::unique_lock lock{m_mutex};
        m_is_busy = false;
        m_changed.notify_all();
        m_changed.wait(lock, [this] { return m_is_cancelled || !m_requested.empty(); });
        m_is_busy = true;
        return m_is_cancelled ? std::nullopt : std::optional{std::exchange(m_requested, {})};
    }

    bool note_progress(const catalog::FetchProgress& now) {
        const std::lock_guard lock{m_mutex};
        if (now.phase != m_progress.phase || now.done_bytes != m_progress.done_bytes) {
            m_last_advance = Clock::now();
        }
        m_progress = now;
        return !m_is_cancelled;
    }

    void report(const catalog::FetchResult& result) {
        for (const catalog::FetchedGame& game : result.games) {
            if (game.lists != 0) {
                m_has_imported = true;
                print_stderr(fetched_text(m_name, game));
            }
        }
        for (const std::string& problem : result.problems) {
            if (!m_is_cancelled && m_reported.insert(problem).second) {
                print_stderr(catalog_problem_text(m_name, problem));
            }
        }
    }

    const std::string m_name;
    const config::Flags m_flags;
    std::set<std::string> m_reported; // Only the thread uses it.
    std::atomic<bool> m_has_imported = false;
    std::atomic<bool> m_is_cancelled = false;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::set<std::string> m_requested;
    bool m_is_busy = false;
    bool m_has_ended = false;
    catalog::FetchProgress m_progress;
    Clock::time_point m_last_advance;
    platform::WorkThread m_thread; // It is the last member, so it is joined before the others end.
};

BackgroundFetch::BackgroundFetch(const Options& options, const runtime::Setup& setup)
    : m_options(options), m_setup(setup) {
    for (std::string& name : catalog::added_catalog_names()) {
        m_catalogs.push_back(std::make_unique<CatalogThread>(std::move(name), options.flags));
    }
}

BackgroundFetch::~BackgroundFetch() {
    for (const auto& thread : m_catalogs) {
        thread->cancel();
    }
}

void BackgroundFetch::request(const std::set<std::string>& games) {
    for (const auto& thread : m_catalogs) {
        thread->request(games);
    }
}

bool BackgroundFetch::fetch_before_play(std::vector<std::string> games, const OnWait& on_wait) try {
    if (m_catalogs.empty()) {
        return false;
    }
    const auto is_off = std::bind_front(is_switched_off, m_options.flags);
    if (games.empty()) {
        games = guess_games(m_options, m_setup);
        // One that is switched off has a section of its own, so that is the game, and the others are its wrappers.
        if (std::ranges::any_of(games, is_off)) {
            return false;
        }
    }
    std::erase_if(games, is_off);
    if (games.empty()) {
        return false;
    }
    request({games.begin(), games.end()});
    auto wait = std::chrono::milliseconds::max();
    for (const std::string& game : games) {
        wait = std::min(wait, longest_wait(m_options.flags, game));
    }
    const Clock::time_point deadline = Clock::now() + wait;
    bool has_imported = false;
    for (const auto& thread : m_catalogs) {
        for (bool waits = true; waits;) {
            const catalog::FetchProgress now = thread->progress();
            waits = Clock::now() < deadline && on_wait(now.done_bytes, now.total_bytes) && thread->is_advancing();
        }
        has_imported = has_imported || thread->has_imported();
    }
    return has_imported;
} catch (const std::exception& error) {
    print_stderr(format("Nothing is fetched before play: {}", error.what()));
    return false;
}

} // namespace preheat::cli
