#include "host/frontends/cli/dxvk.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/progress.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/precompile/found_modules.hpp"
#include "host/precompile/scheduled_queue.hpp"
#include "host/precompile/work_list.hpp"
#include "host/runtime/launches.hpp"
#include "host/shaders/scan/walk.hpp"
#include "host/tools/dxvk/predictor.hpp"
#include "host/tools/launcher/game_folder.hpp"

#include <boost/json/value.hpp>

#include <future>

namespace preheat::cli {
namespace {

using report::count_text;
using std::filesystem::path;

constexpr std::chrono::milliseconds progress_period{100};
constexpr precompile::Work prediction{.kind = PREHEAT_WORK_PREDICTION};

std::string unusable_text(std::string_view why) {
    return format("The game's DXVK cannot be used: {}.", why);
}

bool predicts(const runtime::Setup& setup) {
    return setup.config().number(config::host_settings().max_predictions) != 0;
}

// Returns the device on which the game's main executable has run last.
const runtime::Target& current_target(std::span<const runtime::Target> targets) {
    const std::string name = runtime::name_of_executable(targets.front().last_use.executable);
    return *std::ranges::max_element(targets, {}, [&](const runtime::Target& one) {
        return runtime::name_of_executable(one.last_use.executable) == name ? one.last_use.play : 0;
    });
}

std::vector<path> game_files(runtime::Game& game, const Options& options, const runtime::Setup& setup,
                             const std::string& executable, const std::stop_token& stop) {
    if (!options.paths.empty() || precompile::has_named_files(game.store())) {
        return scan::walk(game.roots_for(options.paths), [&] { return !stop.stop_requested(); }).files;
    }
    const auto folder = setup.config().flag(config::host_settings().finds_files)
                            ? launcher::own_folder_of_game(executable)
                            : std::nullopt;
    return folder ? precompile::files_to_search(*folder, stop) : std::vector<path>{};
}

// The workers list the files, and tell which device the game has.
struct Session {
    Session(runtime::Game& game, const Options& options, const runtime::Setup& setup, const runtime::Target& target,
            const dxvk::Installation& installation, bool is_behind_play)
        : only_when_idle(is_behind_play && setup.config().flag(config::host_settings().idle_only)),
          workers(workers_for(options, setup, target)),
          predictor(game.context(workers, target), setup, installation,
                    {.helper = {options.flags, worker_variables(target.configuration),
                                is_behind_play ? 1 : setup.jobs(), only_when_idle},
                     .find_files = std::bind_front(game_files, std::ref(game), std::cref(options), std::cref(setup),
                                                   installation.note.executable),
                     .retries_failed = options.retry_failed || !options.dxvk.empty(),
                     .is_behind_play = is_behind_play,
                     .is_named = !options.dxvk.empty()}) {
        if (only_when_idle) {
            workers.run_only_when_idle();
        }
    }

    void stop() {
        predictor.stop();
        workers.stop();
    }

    const bool only_when_idle;
    precompile::WorkerPool workers;
    dxvk::Predictor predictor;
};

// The work has a thread of its own, so that this one can show progress and stop it.
void work_and_wait(Session& session, const Options& options, precompile::Summary& summary) {
    std::packaged_task<void()> task{[&] {
        while (session.predictor.step()) {
        }
    }};
    std::future<void> ended = task.get_future();
    {
        ProgressDisplay display{options.progress};
        const platform::WorkThread thread{std::ref(task)};
        for (bool has_ended = false; !has_ended;) {
            has_ended = ended.wait_for(progress_period) == std::future_status::ready;
            if (const uint64_t total = session.predictor.shaders_to_try(); total != 0) {
                display.show({precompile::Progress::Phase::compiling,
                              std::min(session.predictor.shaders_tried(), total), total});
            }
            if (platform::interrupted() && !std::exchange(summary.stopped, true)) {
                session.stop();
            }
        }
    }
    summary.built += session.predictor.guesses_made();
    summary.predicted += session.predictor.guesses_made();
    if (!summary.stopped) {
        ended.get();
    }
}

bool is_wanted_now(runtime::Game& game, const Options& options, const runtime::Setup& setup) {
    if (options.before_play && options.dxvk.empty()) {
        const plugins::SelectedPolicies policies{setup.plugin_list().with_current_policies(), setup.config()};
        return policies.place(game.history().item_of(prediction, {})).before_play != 0;
    }
    return options.shard.count == 1;
}

} // namespace

void note_named_dxvk(runtime::Game& game, const Options& options, const runtime::Setup& setup) {
    const std::vector<runtime::Target> targets = runtime::targets_of(game.store());
    const runtime::Target& target = current_target(targets);
    if (!predicts(setup)) {
        refuse("--dxvk: predictions are off, by predict.limit");
    }
    if (target.configuration && target.configuration->choice.engine != runtime::dxvk_engine) {
        refuse("--dxvk: the game \"{}\" is known not to run on DXVK. Name the right game with --game.",
               setup.config().game());
    }
    const runtime::DxvkNote note = dxvk::describe_folder(options.dxvk, target.last_use.executable,
                                                         game.roots_for(options.paths), setup.config().game());
    if (note.executable.empty()) {
        print_stderr("The game's executable was not recognised, so DXVK applies none of its profiles for games. If "
                     "this game has one, its shaders are compiled again behind its first play.");
    }
    runtime::write_dxvk_note(setup, note);
}

void skip_translations_for_dxvk(precompile::Context& context, const runtime::Target& target,
                                const runtime::Setup& setup) {
    if (const auto note = context.played ? std::nullopt : dxvk::note_for(setup, target)) {
        context.played = {.executable = note->executable};
        context.coverage.builds_stages_alone = false;
        context.coverage.max_pair_guesses = 0;
    }
}

std::optional<std::string> precompile_with_dxvk(runtime::Game& game, const Options& options,
                                                const runtime::Setup& setup, precompile::Summary& summary) try {
    const std::vector<runtime::Target> targets = runtime::targets_of(game.store());
    const runtime::Target& target = current_target(targets);
    if (auto note = dxvk::note_for(setup, target);
        note && !summary.stopped && predicts(setup) && is_wanted_now(game, options, setup)) {
        Session session{game, options, setup, target, dxvk::find_installation(std::move(*note)), false};
        work_and_wait(session, options, summary);
    }
    return std::nullopt;
} catch (const Error& error) {
    return unusable_text(error.what());
}

std::string why_dxvk_has_work(runtime::Game& game, const Options& options, const runtime::Setup& setup) try {
    const std::vector<runtime::Target> targets = runtime::targets_of(game.store());
    const runtime::Target& target = current_target(targets);
    const auto note = predicts(setup) ? dxvk::note_for(setup, target) : std::nullopt;
    if (!note ||
        precompile::measure_payoff(game.store(), {note->executable, target.last_use.play}).guesses_do_not_pay()) {
        return "";
    }
    const auto state = dxvk::stored_state(game.store());
    if (!state || !state->is_done || state->installation != dxvk::find_installation(*note).identity) {
        return "its DXVK has changed, or was not given all shaders";
    }
    precompile::WorkerPool workers = workers_for(options, setup, target);
    if (game.context(workers, target).executor.open_device().key != state->worker_device_key) {
        return "the driver has changed";
    }
    // Other files do not mend a DXVK that cannot be used.
    const bool has_new_files =
        state->failure.empty() &&
        state->files_version != precompile::version_of(game_files(game, options, setup, note->executable, {}));
    return has_new_files ? "its files have changed" : "";
} catch (const Error&) {
    return ""; // The game's next start tells where its DXVK is now.
}

bool add_dxvk_state(launcher::LastCheck& check, runtime::Game& game, const Options& options,
                    const runtime::Setup& setup) {
    const Bytes before = pack(check);
    const auto state = dxvk::stored_state(game.store());
    check.dxvk_work = why_dxvk_has_work(game, options, setup);
    check.is_dxvk_unusable = state && !state->failure.empty();
    if (std::vector<std::string>& roots = check.inputs.roots; state && std::ranges::count(roots, state->library) == 0) {
        roots.push_back(state->library);
        check.inputs.files = launcher::files_identity(roots);
    }
    return pack(check) != before;
}

boost::json::value json_of_dxvk(store::Store& store) {
    const auto state = dxvk::stored_state(store);
    if (!state) {
        return nullptr;
    }
    return {{"library", state->library},
            {"shaders", state->shaders},
            {"tried", state->tried.size()},
            {"failed", state->failed.size()},
            {"problem", state->failure.empty() ? boost::json::value{} : boost::json::value(state->failure)}};
}

void print_dxvk_state(store::Store& store) {
    const auto state = dxvk::stored_state(store);
    if (!state) {
        return;
    }
    if (!state->failure.empty()) {
        print_row("DXVK", format("{} cannot be used: {}. `preheat precompile --retry-failed` tries again.",
                                 state->library, state->failure));
    } else if (state->shaders == 0) {
        print_row("DXVK", "No Direct3D 11 shader was found. `preheat precompile PATH` names the game's files.");
    } else {
        print_row("DXVK", format("{} was given {} of the game's {}{}.", state->library, count_text(state->tried.size()),
                                 count_text(state->shaders, "shader"),
                                 state->failed.empty() ? "" : format(", and failed on {}", state->failed.size())));
    }
}

struct DxvkBehindPlay::Work {
    Work(const DxvkBehindPlay& owner, const runtime::Target& target, const dxvk::Installation& installation)
        : log(owner.m_setup.log()), session(owner.m_game, owner.m_options, owner.m_setup, target, installation, true),
          queue(owner.m_policies, log,
                {std::bind_front(&precompile::History::item_of, &owner.m_game.history()), owner.m_must_pause,
                 precompile::machine_readings()}) {
        queue_step();
    }
    ~Work() { session.stop(); }

    void queue_step() {
        queue.add({{prediction, [this] { step(); }}});
    }

    void step() {
        try {
            if (session.predictor.step()) {
                return queue_step();
            }
            session.workers.release();
            log.info("the game's DXVK has compiled {} shaders ahead", session.predictor.guesses_made());
        } catch (const precompile::FatalError& error) {
            log.info("the work with the game's DXVK has ended: {}", error.what());
        } catch (const std::exception& error) {
            session.workers.release();
            log.info("{}", unusable_text(error.what()));
        }
        has_ended = true;
    }

    const Log& log;
    std::atomic<bool> has_ended = false;
    Session session;
    precompile::ScheduledQueue queue;
};

DxvkBehindPlay::DxvkBehindPlay(const Options& options, const runtime::Setup& setup, runtime::Game& game,
                               const plugins::Policies& policies, std::function<bool()> must_pause)
    : m_options(options), m_setup(setup), m_game(game), m_policies(policies), m_must_pause(std::move(must_pause)) {}

DxvkBehindPlay::~DxvkBehindPlay() = default;

// The layer writes its note at each start, by which time Proton has put its current DLLs into the prefix.
void DxvkBehindPlay::update(std::span<const runtime::Target> targets) try {
    const runtime::Target& target = current_target(targets);
    const Hash& configuration = target.selection.configuration;
    const Hash now = hash_of(precompile::version_of(runtime::dxvk_note_files(m_setup)), configuration);
    if (std::exchange(m_looked_at, now) == now || !predicts(m_setup) || m_game.was_past_limit()) {
        return;
    }
    if (auto note = dxvk::note_for(m_setup, target)) {
        const Hash wine = hash_of(note->wine);
        const dxvk::Installation installation = dxvk::find_installation(std::move(*note));
        if (const Hash work = hash_of(installation.identity, wine, configuration);
            std::exchange(m_started_for, work) != work) {
            m_work.reset();
            m_work = std::make_unique<Work>(*this, target, installation);
        }
    }
} catch (const Error& error) {
    m_setup.log().info("{}", unusable_text(error.what()));
}

runtime::WorkCounts DxvkBehindPlay::work() const {
    if (!m_work) {
        return {};
    }
    const uint64_t total = m_work->session.predictor.shaders_to_try();
    const uint64_t done = std::min(m_work->session.predictor.shaders_tried(), total);
    return m_work->has_ended ? runtime::WorkCounts{done} : runtime::WorkCounts{done, total - done, true};
}

void DxvkBehindPlay::wake() {
    if (m_work) {
        m_work->queue.wake();
    }
}

} // namespace preheat::cli
