#pragma once
#include "host/frontends/cli/named_call.hpp"

#include <atomic>
#include <list>

namespace preheat::cli {

// Precompiles for `preheat run`, before and during play: for each game that the command starts, and there for each
// device configuration. Only one configuration works at a time, the most important first, so that the scheduler's count
// of workers holds for all together. Nothing that goes wrong here keeps the game from running. Any call may wait for a
// cache's lock. [one thread]
class BackgroundPrecompile {
public:
    // Gets the games that the command is known to start, the most important first, whenever they may have changed.
    using GamesListener = std::function<void(std::vector<std::string> games)>;
    // Gets the count of items over all devices. It returns false once play has begun.
    using Progress = std::function<bool(uint64_t done, uint64_t total)>;

    BackgroundPrecompile(const Call& call, const runtime::Setup& setup,
                         GamesListener listener); // The first two outlive this object.
    ~BackgroundPrecompile();

    void before_play(const Progress& progress);
    // Call it once every `tick`.
    static constexpr std::chrono::milliseconds tick{250};
    void during_play();
    void after_play();

private:
    struct DeviceWork;
    struct GameWork;

    void find_games();
    void report_games();
    void open(GameWork& game);
    void update_devices(GameWork& game);
    void for_each_game(const std::function<void(GameWork&)>& step);
    void choose_active_device();

    const Call& m_call;
    const runtime::Setup& m_setup;
    const GamesListener m_listener;
    bool m_is_off = false;
    unsigned m_ticks = 0;
    launcher::CacheTimes m_at_start;
    std::atomic<const DeviceWork*> m_active_device = nullptr; // Only this one starts items. If it is null, all may.
    std::list<GameWork> m_games;
};

} // namespace preheat::cli
