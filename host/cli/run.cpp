// `run`: the game is started under the layer. The work before and behind its play is done here, in worker processes.
#include "host/base/error.hpp"
#include "host/base/packing.hpp"
#include "host/cli/games.hpp"
#include "host/cli/layer_variables.hpp"
#include "host/cli/output.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/run_summary.hpp"
#include "host/cli/workers.hpp"
#include "host/config/host_settings.hpp"
#include "host/game/cache_files.hpp"
#include "host/game/preparation.hpp"
#include "host/platform/foreground_process.hpp"
#include "host/platform/paths.hpp"
#include "host/platform/terminal.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto tick = 250ms;
constexpr unsigned ticks_between_looks = 8;

// The work for one game that has a cache.
class Backstage {
public:
    explicit Backstage(std::unique_ptr<NamedCall> named)
        : m_named(std::move(named)), m_game(setup(), game::open_cache(setup())),
          m_policies(setup().catalog(), setup().config(), m_named->call.flags, setup().log()),
          m_workers(workers_for(m_named->call, setup(), &m_game.store())),
          m_preparation(m_game, setup(), m_policies, m_workers, [] { return false; }) {
        m_game.prune_behind_play();
    }

    [[nodiscard]] const game::Setup& setup() const { return m_named->setup; }

    void start_before_play() {
        const platform::KeyWatch keys;
        const std::chrono::seconds cap{setup().config().number(config::host_settings().start_wait_s)};
        const auto deadline = keys.is_possible() ? Clock::time_point::max() : Clock::now() + cap;
        std::optional<ProgressDisplay> display;
        m_preparation.start({}, [&](uint64_t made, uint64_t total) {
            if (made < total && !display) {
                remark(keys.is_possible() ? "Preheat is compiling shaders. Press a key to play now."
                                          : format("Preheat is compiling shaders, for at most {} s.", cap.count()));
                display.emplace("");
            }
            if (display) {
                display->show({prepare::Progress::Phase::making, made, total});
            }
            return !keys.key_was_pressed() && !platform::interrupted() && Clock::now() < deadline;
        });
        // The game is another process, and sees only what is written.
        m_game.store().flush();
    }

    void start_behind_play() {
        m_preparation.start({}, [](uint64_t, uint64_t) { return false; });
    }

    // The workers have the device that the game had at the start, and before its first play that was none.
    [[nodiscard]] bool is_for_another_device() { return hash_of(m_game.device_choice()) != m_device; }

    void wake() { m_preparation.queue().wake(); }

    // For what the layer has recorded meanwhile.
    void look() {
        m_preparation.catch_up(true);
        m_workers.rest();
    }

private:
    std::unique_ptr<NamedCall> m_named;
    game::Game m_game;
    const Hash m_device = hash_of(m_game.device_choice());
    plugins::Policies m_policies;
    prepare::WorkerPool m_workers;
    game::Preparation m_preparation;
};

// Nothing that goes wrong here keeps the game from running.
class Helper {
public:
    Helper(const Call& call, const game::Setup& setup) : m_call(call), m_setup(setup) {}

    const std::optional<std::string>& name() {
        attempt([&] { m_name = m_name ? m_name : game_started_by(m_call, m_setup, m_at_start); });
        return m_name;
    }
    // The game's own, once that is known.
    [[nodiscard]] const game::Setup& setup() const { return m_backstage ? m_backstage->setup() : m_setup; }

    void before_play() {
        attempt([&] {
            if (find_game()) {
                m_backstage->start_before_play();
            } else if (!m_name) {
                m_at_start = cache_times(m_setup);
            }
        });
    }

    void during_play(unsigned ticks) {
        attempt([&] {
            if (m_backstage && ticks % ticks_between_looks == 0 && m_backstage->is_for_another_device()) {
                m_backstage.reset();
            }
            if (m_backstage) {
                ticks % ticks_between_looks == 0 ? m_backstage->look() : m_backstage->wake();
            } else if (ticks % ticks_between_looks == 0 && find_game()) {
                m_backstage->start_behind_play();
            }
        });
    }

private:
    void attempt(const std::function<void()>& step) {
        try {
            if (!m_is_idle) {
                step();
            }
        } catch (const std::exception& error) {
            remark(format("Nothing is compiled ahead: {}", error.what()));
            m_is_idle = true;
        }
    }

    // The layer makes the cache, with the first pipeline.
    bool find_game() {
        m_name = m_name ? m_name : game_started_by(m_call, m_setup, m_at_start);
        auto named = m_name ? std::make_unique<NamedCall>(m_call, *m_name) : nullptr;
        m_is_idle = named && !named->setup.enabled();
        if (!named || m_is_idle || game::cache_bytes(named->setup.cache_folder()) == 0) {
            return false;
        }
        named->start_log();
        m_backstage.emplace(std::move(named));
        return true;
    }

    const Call& m_call;
    const game::Setup& m_setup;
    CacheTimes m_at_start;
    std::optional<std::string> m_name;
    std::optional<Backstage> m_backstage;
    bool m_is_idle = platform::environment_variable(layer_off_variable).has_value();
};

} // namespace

ExitStatus run_game(const Call& call, const game::Setup& setup) {
    if (call.command.empty()) {
        refuse("name the game to start: preheat run -- COMMAND");
    }
    for (const std::string& problem : setup.problems()) {
        remark(problem);
    }
    for (const std::filesystem::path& file : {layer_manifest(), layer_library()}) {
        if (std::error_code missing; !exists(file, missing)) {
            remark(format("{} is missing, so the game cannot get this Preheat's layer. Install Preheat again.",
                          file.string()));
        }
    }
    platform::catch_heeded_interrupts();
    Helper helper{call, setup};
    helper.before_play();
    if (platform::interrupted()) {
        remark("Stopped. What is done is kept.");
        return work_failed;
    }
    const RunSummary summary{setup};
    std::optional<platform::ForegroundProcess> process;
    try {
        process.emplace(call.command, summary.added_to(layer_variables(call, helper.setup())));
    } catch (const std::system_error& error) {
        report_failure(error.what(), call.json);
        return not_started;
    }
    std::optional<int> status;
    for (unsigned ticks = 1; !(status = process->wait_for(tick)); ++ticks) {
        helper.during_play(ticks);
    }
    remark(summary.line());
    if (call.json) {
        const std::optional<std::string>& name = helper.name();
        print(boost::json::object{{"game", name ? boost::json::value(*name) : nullptr}, {"status", *status}});
    }
    return static_cast<ExitStatus>(*status);
}

} // namespace preheat::cli
