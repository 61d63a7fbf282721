// How `precompile`, `run` and `status` use a Direct3D 11 game's own DXVK.
#pragma once
#include "host/frontends/cli/commands.hpp"
#include "host/runtime/game.hpp"
#include "host/runtime/play_progress.hpp"
#include "host/tools/launcher/last_check.hpp"

namespace boost::json {
class value;
}

namespace preheat::plugins {
class Policies;
}

namespace preheat::cli {

// Notes the DXVK that --dxvk names, for this command and later ones. Throws an Error if the folder has none.
void note_named_dxvk(runtime::Game& game, const Options& options, const runtime::Setup& setup);
// A game with a DXVK is an unmodified one even before its first play, so Preheat's own translations are of no use.
void skip_translations_for_dxvk(precompile::Context& context, const runtime::Target& target,
                                const runtime::Setup& setup);

// Does nothing unless the game has a DXVK. Adds what it has built to `summary`. Returns why DXVK could not be used.
std::optional<std::string> precompile_with_dxvk(runtime::Game& game, const Options& options,
                                                const runtime::Setup& setup, precompile::Summary& summary);
// Returns why the game's DXVK has work to do, or nothing if it has none. It reads none of the game's files.
std::string why_dxvk_has_work(runtime::Game& game, const Options& options, const runtime::Setup& setup);
// Makes `check` say how that work stands, and depend on DXVK's file. Returns whether that has changed it.
bool add_dxvk_state(launcher::LastCheck& check, runtime::Game& game, const Options& options,
                    const runtime::Setup& setup);

// The first is null, and the second prints nothing, for a game whose shaders no DXVK was given.
boost::json::value json_of_dxvk(store::Store& store);
void print_dxvk_state(store::Store& store);

// Does the same work behind play, as the scheduler allows. [one thread]
class DxvkBehindPlay {
public:
    // The references outlive this object. Nothing starts while `must_pause` returns true.
    DxvkBehindPlay(const Options& options, const runtime::Setup& setup, runtime::Game& game,
                   const plugins::Policies& policies, std::function<bool()> must_pause);
    ~DxvkBehindPlay();

    // Starts the work, or starts it again if the game has come up with another DXVK or device.
    void update(std::span<const runtime::Target> targets);
    // As ScheduledQueue::wake().
    void wake();
    [[nodiscard]] runtime::WorkCounts work() const;

private:
    struct Work;

    const Options& m_options;
    const runtime::Setup& m_setup;
    runtime::Game& m_game;
    const plugins::Policies& m_policies;
    const std::function<bool()> m_must_pause;
    Hash m_looked_at; // The versions of the notes, and the device configuration.
    Hash m_started_for;
    std::unique_ptr<Work> m_work;
};

} // namespace preheat::cli
