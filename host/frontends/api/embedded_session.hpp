#pragma once
#include "host/frontends/api/compile_log.hpp"
#include "host/precompile/executors/guarded_executor.hpp"
#include "host/runtime/device/device_session.hpp"
#include "host/runtime/device/play_figures_writer.hpp"
#include "host/runtime/device/preloader.hpp"
#include "host/runtime/play_precompile.hpp"

namespace preheat::api {

// The session of a game that embeds Preheat. It precompiles behind play, and stores what the game uses. [any thread]
class EmbeddedSession final : public runtime::DeviceSession {
public:
    // The references outlive this object, as does every pipeline that is not passed to released().
    EmbeddedSession(runtime::Game& game, const runtime::Setup& setup, const plugins::Policies& policies,
                    vulkan::ObjectFactory& driver, vulkan::PipelineBuilder& libraries,
                    runtime::PreloadedPipelines& preloaded);
    ~EmbeddedSession() override;

    [[nodiscard]] unsigned percent() const;
    [[nodiscard]] bool is_preparing() const { return m_precompile.is_preparing(); }

    // This implements preheat_start.
    void start(std::vector<std::filesystem::path> roots, const runtime::PlayPrecompile::Progress& progress);
    // With `may_fit`, its layout is of the kind with which stages are built alone.
    void declared(frame::Pipeline& pipeline, bool may_fit);
    // Holds the pipeline until its uses are recorded. A job that is building it holds it until that ends.
    void released(std::shared_ptr<frame::Pipeline> pipeline);
    void note_compile(const std::string& pipeline, std::span<const Condition> missed);
    void set_player_location(const precompile::PlayerLocation& player);

    // Ends all background work and saves. Returns false if a thread has not ended by `deadline`, and may be called
    // again.
    bool close(platform::Deadline deadline);

private:
    using Pipelines = std::vector<std::shared_ptr<frame::Pipeline>>;
    using WeakPipelines = std::vector<std::weak_ptr<frame::Pipeline>>;

    void do_housekeeping() override;
    precompile::CrashGuard* crash_guard() override { return &m_guard; }
    void queue_declared();
    void queue(const WeakPipelines& declared);
    void drop_released(size_t count);
    void log_end_of_work();
    void record_uses(bool last);
    void count(frame::Pipeline& used);
    void save(bool last);
    void save_figures_of_play(bool last);

    runtime::Game& m_game;
    const runtime::Setup& m_setup;

    std::mutex m_mutex;
    precompile::PlayerLocation m_player;
    WeakPipelines m_just_declared;
    Pipelines m_released;
    std::optional<bool> m_took_our_layout; // Whether any declared pipeline may fit.

    std::mutex m_saving; // It guards the next four.
    unsigned m_ticks = 0;
    std::optional<unsigned> m_percent_at_end_of_work;
    WeakPipelines m_declared_earlier;
    std::unordered_set<const frame::Pipeline*> m_used;

    std::atomic<uint64_t> m_not_recorded_now = 0;
    std::atomic<uint64_t> m_not_recorded_before = 0; // In the last play, whose pipelines the game may yet use.
    unsigned m_last_percent = 0;

    CompileLog m_compile_log;
    precompile::CrashGuard m_guard;
    precompile::GuardedExecutor m_executor;
    runtime::PlayPrecompile m_precompile;
    runtime::PlayFiguresWriter m_writer;
    runtime::Preloader m_preloader;
};

} // namespace preheat::api
