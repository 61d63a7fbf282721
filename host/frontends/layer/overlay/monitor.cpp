#include "host/frontends/layer/overlay/monitor.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/platform/paths.hpp"
#include "host/precompile/outcome.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/run_notes.hpp"

#include <algorithm>
#include <utility>

namespace preheat::layer::overlay {
namespace {

// The process that precompiles searches every two seconds. After this long without a search, it has died or hangs.
constexpr std::chrono::seconds max_time_between_searches{15};

// Returns none if no work remains. While some does, the figure stays below 100.
std::optional<std::string> counter_text(const runtime::WorkCounts& work) {
    if (work.left == 0) {
        return work.is_counting ? std::optional{"Shaders: counting"} : std::nullopt;
    }
    return format("Shaders: {}%", precompile::percent_of(work.done, work.left));
}

} // namespace

Monitor::Monitor() : m_play_folder(platform::environment_variable(runtime::play_variable).value_or("")) {}

void Monitor::follow(const plugins::SelectedPolicies& choice) {
    const std::string show = choice.config().text(config::host_settings().overlay);
    const Mode mode = show == "graph" ? Mode::graph : show == "counter" ? Mode::counter : Mode::off;
    const std::lock_guard lock{m_mutex};
    m_scheduler = choice.scheduler_name();
    m_draw_policy = runtime::draw_policy_under_layer(choice);
    if (m_mode != mode) {
        m_last_sums.reset();
        m_graph.assign(frames_in_graph, {});
        m_mode = mode;
    }
}

void Monitor::end_frame(const frame::DrawGate::Totals& totals) {
    if (m_mode.load(std::memory_order_relaxed) != Mode::graph) {
        return;
    }
    const std::lock_guard lock{m_mutex};
    const Sums now{totals.wait_ns, totals.left_out};
    const Sums before = std::exchange(m_last_sums, now).value_or(now);
    m_graph.erase(m_graph.begin());
    m_graph.push_back({(now.wait_ns - before.wait_ns) / 1000, now.left_out != before.left_out});
}

std::function<void()> Monitor::counted(std::function<void()> build) {
    ++m_queued_builds;
    return [this, build = std::move(build)] {
        try {
            build();
        } catch (const std::exception&) {
            ++m_ended_builds;
            throw;
        }
        ++m_ended_builds;
    };
}

void Monitor::poll() {
    if (m_play_folder.empty() || !is_on()) {
        m_has_unprepared_pipeline = false;
        return;
    }
    const auto run = runtime::read_play_progress(m_play_folder);
    const auto now = std::chrono::steady_clock::now();
    if (run && std::exchange(m_last_searches, run->searches) != run->searches) {
        m_last_search_time = now;
    }
    // Wine may have ended a game's thread that held the lock.
    const std::unique_lock lock{m_mutex, std::try_to_lock};
    if (!lock) {
        return;
    }
    m_run = now - m_last_search_time < max_time_between_searches ? run : std::nullopt;
    if (run && m_has_unprepared_pipeline.exchange(false)) {
        // The next search to end may have begun before that pipeline was stored.
        m_awaited_searches = run->searches + 2;
    }
}

runtime::WorkCounts Monitor::work() const {
    // In this order, since a build is queued before it ends.
    const uint64_t ended = m_ended_builds;
    runtime::WorkCounts work{.done = ended, .left = m_queued_builds - ended};
    if (m_run) {
        work += m_run->work;
        work += {.is_counting = m_has_unprepared_pipeline || m_run->searches < m_awaited_searches};
    }
    return work;
}

Content Monitor::content() const {
    const std::lock_guard lock{m_mutex};
    const std::optional<std::string> counter = counter_text(work());
    if (m_mode != Mode::graph) {
        return counter && m_mode == Mode::counter ? Content{{*counter}} : Content{};
    }
    const uint64_t longest_us = std::ranges::max(m_graph, {}, &FrameWait::waited_us).waited_us;
    const std::string_view draw_policy = m_is_draw_policy_off ? config::default_draw_policy_of_layer : m_draw_policy;
    return {{counter.value_or("Shaders: idle"), format("Compile: {}", m_scheduler),
             format("When not ready: {}", draw_policy),
             format("Longest wait: {}.{} ms", longest_us / 1000, longest_us / 100 % 10)},
            m_graph};
}

} // namespace preheat::layer::overlay
