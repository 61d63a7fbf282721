#include "host/frontends/api/embedded_session.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/last_percent.hpp"

#include <algorithm>
#include <utility>

namespace preheat::api {

constexpr unsigned ticks_between_saves = 20;

EmbeddedSession::EmbeddedSession(runtime::Game& game, const runtime::Setup& setup, const plugins::Policies& policies,
                                 vulkan::ObjectFactory& driver, vulkan::PipelineBuilder& libraries,
                                 runtime::PreloadedPipelines& preloaded)
    : DeviceSession(policies, setup.log(), driver.profile().key, !setup.enabled()), m_game(game), m_setup(setup),
      m_compile_log(setup.log()), m_guard(game.store()), m_executor(setup.translators(), libraries, m_guard),
      m_precompile(game, setup, policies, game.context(m_executor), [this] { return frame_workers().is_busy(); }),
      m_writer(frames(), setup.config().game(), driver.profile().name, unique_id()),
      m_preloader({game.store(), game.history(), game.translations().stages(), driver, preloaded, m_guard, setup.log()},
                  {}) {
    try {
        m_not_recorded_before =
            runtime::last_play_figures(game.store()).value_or(frame::PlayFigures{}).pipelines.all_not_recorded();
        m_last_percent = precompile::last_percent(game.store(), m_device_key);
    } catch (const Error& error) {
        setup.log().info("{}", error.what());
    }
    start_housekeeping(m_precompile.queue(), platform::WorkThread::Priority::low);
}

EmbeddedSession::~EmbeddedSession() {
    if (!is_closing()) {
        close(platform::Deadline::max());
    }
}

void EmbeddedSession::start(std::vector<std::filesystem::path> roots,
                            const runtime::PlayPrecompile::Progress& progress) {
    if (m_game.store().backend() != nullptr) {
        const bool may_take_our_layouts = m_game.took_our_layouts().value_or(true);
        std::unique_lock lock{m_mutex};
        // If the preloader waited for the first declaration, the second frame would overtake it.
        if (!m_took_our_layout && may_take_our_layouts) {
            m_preloader.begin(true);
        }
        // The scheduler also ranks what is declared already.
        const auto pipelines = std::exchange(m_just_declared, {});
        lock.unlock();
        queue(pipelines);
    }
    m_precompile.start(std::move(roots), progress);
}

unsigned EmbeddedSession::percent() const {
    // The game may have changed since, so that figure never says that all is done.
    if (m_precompile.is_preparing() && !m_precompile.has_counted()) {
        return std::min(m_last_percent, 99U);
    }
    const uint64_t not_recorded = std::max<uint64_t>(m_not_recorded_now, m_not_recorded_before);
    return not_recorded != 0 && m_game.store().backend() == nullptr ? 0 : m_precompile.percent(not_recorded);
}

void EmbeddedSession::declared(frame::Pipeline& pipeline, bool may_fit) {
    const std::lock_guard lock{m_mutex};
    if (!m_took_our_layout) {
        m_preloader.begin(may_fit);
    }
    m_just_declared.push_back(pipeline.weak_from_this());
    m_took_our_layout = may_fit || m_took_our_layout.value_or(false);
}

void EmbeddedSession::released(std::shared_ptr<frame::Pipeline> pipeline) {
    const std::lock_guard lock{m_mutex};
    m_released.push_back(std::move(pipeline));
}

void EmbeddedSession::note_compile(const std::string& pipeline, std::span<const Condition> missed) {
    if (m_game.store().backend() != nullptr) {
        m_compile_log.add(pipeline, missed);
    }
}

void EmbeddedSession::set_player_location(const precompile::PlayerLocation& player) {
    const std::lock_guard lock{m_mutex};
    // A game may say it in every frame.
    if (player != m_player) {
        m_player = player;
        uses().enter(player.area);
        m_preloader.set_player_location(player);
        m_precompile.queue().set_player_location(player);
    }
}

void EmbeddedSession::do_housekeeping() {
    const std::lock_guard saving{m_saving};
    queue_declared();
    // These are counted first, so that all their uses are among those that are recorded next.
    std::unique_lock lock{m_mutex};
    const size_t released = m_released.size();
    lock.unlock();
    record_uses(false);
    drop_released(released);
    if (++m_ticks % ticks_between_saves == 0) {
        save(false);
    }
    save_figures_of_play(false);
    log_end_of_work();
}

// Drops the first `count`, except for those that a frame has asked for and that are still being built.
void EmbeddedSession::drop_released(size_t count) {
    if (count == 0) {
        return;
    }
    std::unique_lock lock{m_mutex};
    const auto end = m_released.begin() + static_cast<ptrdiff_t>(count);
    Pipelines pipelines{std::move_iterator{m_released.begin()}, std::move_iterator{end}};
    m_released.erase(m_released.begin(), end);
    lock.unlock();
    std::unordered_set<const frame::Pipeline*> dropped;
    for (std::shared_ptr<frame::Pipeline>& pipeline : pipelines) {
        if (uses().holds(*pipeline)) {
            released(std::move(pipeline));
        } else {
            dropped.insert(pipeline.get());
            m_used.erase(pipeline.get());
        }
    }
    frames().let_go(dropped);
}

// Play adds a little work with each new pipeline, so this is said again only if the figure has changed.
void EmbeddedSession::log_end_of_work() {
    if (m_precompile.has_counted() && !m_precompile.is_preparing() && m_precompile.queue().is_idle()) {
        if (const unsigned now = percent(); std::exchange(m_percent_at_end_of_work, now) != now) {
            m_setup.log().info("the work behind play has finished, and {}% is prepared", now);
        }
    }
}

// Each waits a tick first: most are drawn at once, and a frame should not find them in a slow thread's hands.
void EmbeddedSession::queue_declared() {
    if (m_precompile.has_started()) {
        std::unique_lock lock{m_mutex};
        const auto pipelines = std::exchange(m_declared_earlier, std::exchange(m_just_declared, {}));
        lock.unlock();
        queue(pipelines);
    } else if (m_ticks % ticks_between_saves == 0) {
        const std::lock_guard lock{m_mutex};
        std::erase_if(m_just_declared, [](const auto& pipeline) { return pipeline.expired(); });
    }
}

void EmbeddedSession::queue(const WeakPipelines& declared) {
    std::vector<precompile::ScheduledQueue::Item> items;
    for (const std::weak_ptr<frame::Pipeline>& wanted : declared) {
        const auto build = [this, wanted] {
            if (const auto pipeline = wanted.lock(); pipeline && !pipeline->settled()) {
                m_guard.run(hash_of(m_device_key, pipeline->declaration()),
                            [&] { pipeline->advance(frame::Pipeline::Effort::full); });
            }
        };
        if (const auto pipeline = wanted.lock(); pipeline && !pipeline->settled()) {
            const frame::Pipeline::Facts* facts = pipeline->facts();
            items.push_back(
                {{.kind = PREHEAT_WORK_PIPELINE, .subject = facts != nullptr ? facts->name : Hash{}}, build});
        }
    }
    if (!items.empty()) {
        m_precompile.queue().add(std::move(items));
    }
}

void EmbeddedSession::record_uses(bool last) {
    std::vector<precompile::ScheduledQueue::Item> links;
    for (const auto& [pipeline, area] : uses().take(last)) {
        if (m_used.insert(pipeline).second) {
            count(*pipeline);
        }
        const frame::Pipeline::Facts* facts = pipeline->facts();
        if (facts == nullptr || pipeline->failed()) {
            continue;
        }
        for (const Hash& program : facts->programs) {
            m_game.history().record(program, false, area);
        }
        if (facts->is_stored) {
            m_game.history().record(facts->name, true, area);
        }
        if (pipeline->claim_optimising()) {
            links.push_back(optimisation_of(*pipeline, facts->name));
        }
    }
    if (!links.empty()) {
        m_precompile.queue().add(std::move(links));
    }
}

// The pipeline has settled, unless play has ended.
void EmbeddedSession::count(frame::Pipeline& used) {
    const bool was_late = used.with_lateness([](const frame::Pipeline::Lateness& late) {
        return late.record.first_frame != 0 && late.record.cause != frame::Cause::loaded;
    });
    if (used.failed()) {
        count_unknown("they could not be translated or built", 1);
    } else {
        count_built(!was_late && used.ready());
        if (const frame::Pipeline::Facts* facts = used.facts(); facts != nullptr && !facts->is_stored) {
            count_not_recorded("their state or one of their stages is not kept in the cache");
        }
    }
    if (m_setup.enabled()) {
        const frame::PipelineCounts so_far = counts();
        m_not_recorded_now = m_game.store().backend() != nullptr ? so_far.all_not_recorded() : so_far.created;
    }
}

void EmbeddedSession::save(bool last) {
    m_precompile.catch_up(last);
    if (m_precompile.has_counted()) {
        precompile::store_last_percent(m_game.store(), m_device_key, percent());
    }
    m_game.save_figures();
}

void EmbeddedSession::save_figures_of_play(bool last) {
    if (m_setup.enabled()) {
        store::Store& store = m_game.store();
        if (has_pipelines() && store.backend() != nullptr) {
            m_compile_log.save(store);
        }
        m_writer.write(store.backend() != nullptr ? &store : nullptr,
                       {.pipelines = counts(),
                        .complete = last,
                        .device_key = m_device_key,
                        .draw_policy = frames().choice()->draw_policy_name()});
    }
}

bool EmbeddedSession::close(platform::Deadline deadline) {
    std::unique_lock lock{m_mutex};
    const std::optional<bool> took_our_layout = m_took_our_layout;
    lock.unlock();
    // All are told before any is waited for.
    const auto all_end_by = [&](platform::Deadline time) {
        const std::array ended{m_precompile.close(time), m_preloader.close(time), stop_threads(time)};
        return std::ranges::count(ended, false) == 0;
    };
    const bool ended = all_end_by({}) || all_end_by(deadline);
    try {
        const std::lock_guard saving{m_saving};
        if (took_our_layout) {
            m_game.remember_layouts(*took_our_layout);
        }
        record_uses(true);
        save_figures_of_play(true);
        save(true);
    } catch (const std::exception& error) {
        m_setup.log().info("{}", error.what());
    }
    if (!ended) {
        m_game.save();
    }
    return ended;
}

} // namespace preheat::api
