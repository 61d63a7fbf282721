#include "host/frontends/layer/layer_session.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/frontends/layer/process_exit.hpp"
#include "host/runtime/launches.hpp"

#include <utility>

namespace preheat::layer {
namespace {

// Only the optimising of fast links is queued inside the game.
preheat_work_item item_of(const precompile::Work& work, const precompile::PlayerLocation&) {
    return {.struct_size = sizeof(preheat_work_item), .kind = work.kind, .seen_in_play = 1};
}

} // namespace

LayerSession::LayerSession(const runtime::Setup& setup, const plugins::Policies& policies, const Hash& device_key,
                           GameCache& cache)
    : DeviceSession(policies, setup.log(), device_key, false), m_cache(cache),
      m_compiles_in_parallel(setup.config().flag(config::host_settings().parallel_compile)),
      m_loading_workers({.max_threads = threads::ThreadPool::beside_a_game({}).max_threads}),
      m_optimisations(policies, setup.log(),
                      {item_of, [this] { return is_compiling() || is_creating(); }, precompile::machine_readings()}) {
    follow_policies();
    // At low priority, a busy game would keep it from closing the session in time.
    start_housekeeping(m_optimisations, platform::WorkThread::Priority::as_creator, &m_loading_workers);
}

CreationMethod LayerSession::begin_creation_call(size_t compiles) {
    if (m_cache.game_schedules_compiles()) {
        m_creation_pattern.note_game_schedules_compiles();
    }
    const CreationMethod method =
        m_creation_pattern.begin_call({frame::Clock::now(), frames().number(), compiles, is_compiling()});
    return m_compiles_in_parallel && !is_closing() && ProcessExit::waits_for_builds() ? method : CreationMethod::serial;
}

threads::ThreadPool& LayerSession::pool_of(CreationMethod method) {
    // A loading thread's batch must not take the cores from the frames either.
    return method == CreationMethod::early ? frame_workers() : m_loading_workers;
}

// On NVIDIA's driver, a creation can wait 50 ms for a compile that is under way. And they come in bursts.
bool LayerSession::is_creating() const {
    return frame::Clock::now() - m_last_creation.load() < std::chrono::milliseconds{250};
}

void LayerSession::follow_policies() {
    if (auto choice = frames().choice(); choice != m_followed) {
        const std::string policy = runtime::draw_policy_under_layer(*choice);
        const bool may_leave_out = policy != config::default_draw_policy_of_layer;
        m_watches_draws = m_watches_draws || may_leave_out;
        m_may_leave_out = may_leave_out;
        m_monitor.follow(*choice);
        m_followed = std::move(choice);
        observers().log.info("from frame {}, the draw policy is \"{}\"", frames().number(), policy);
    }
}

void LayerSession::presented() {
    const std::lock_guard lock{m_ending_frame};
    // The game's cap is not known.
    frames().end(0);
    m_monitor.end_frame(frames().totals());
    follow_policies();
}

void LayerSession::submitted_with_fence() {
    if (m_swapchains <= 0) {
        presented();
    }
}

void LayerSession::created(std::string pipeline, std::optional<frame::Cause> cause, frame::Clock::duration time) {
    count_built(cause == frame::Cause::loaded);
    m_last_creation = frame::Clock::now();
    // Wine must not end the thread while it holds the lock of the log of waits.
    platform::without_signals([&] { frames().waited_in_creation(time, std::move(pipeline), cause); });
}

void LayerSession::optimise_when_due(std::weak_ptr<frame::Pipeline> pipeline) {
    const std::lock_guard lock{m_linking};
    m_new_links.push_back(std::move(pipeline));
}

void LayerSession::do_housekeeping() {
    std::unique_lock lock{m_linking};
    const auto arrived = std::exchange(m_new_links, {});
    lock.unlock();
    m_links.insert(m_links.end(), arrived.begin(), arrived.end());
    std::vector<precompile::ScheduledQueue::Item> due;
    std::erase_if(m_links, [&](const std::weak_ptr<frame::Pipeline>& link) {
        const auto pipeline = link.lock();
        if (!pipeline || !pipeline->claim_optimising()) {
            return !pipeline;
        }
        auto& task = due.emplace_back(optimisation_of(*pipeline, pipeline->declaration())).task;
        task = m_monitor.counted(std::move(task));
        return true;
    });
    m_optimisations.add(std::move(due));
}

void LayerSession::note_draw_policy_off(std::string why) {
    m_monitor.note_draw_policy_off();
    const std::lock_guard lock{m_noting};
    if (m_why_draw_policy_off.empty()) {
        m_why_draw_policy_off = std::move(why);
    }
}

frame::PlayFigures LayerSession::figures() const {
    frame::PlayFigures figures{.pipelines = counts(),
                               .executable = m_cache.identity().executable,
                               .device_key = m_device_key,
                               .draw_policy = runtime::draw_policy_under_layer(*frames().choice())};
    const std::lock_guard lock{m_noting};
    figures.why_draw_policy_off = m_why_draw_policy_off;
    return figures;
}

} // namespace preheat::layer
