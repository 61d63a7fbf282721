#pragma once
#include "host/cli/games.hpp"

#include <atomic>
#include <list>

namespace preheat::cli {

// What `preheat run` compiles before and behind play: for each game that the command starts, and there for each device
// configuration. Those take turns, the most important first, so that the scheduler's count of workers holds for all
// together. Nothing that goes wrong here keeps the game from running. [one thread]
class WorkAhead {
public:
    WorkAhead(const Call& call, const game::Setup& setup); // Both outlive this object.
    ~WorkAhead();

    // The most important game's own, once one is known.
    [[nodiscard]] const game::Setup& setup() const;

    void before_play();
    // Call it once every `tick`.
    static constexpr std::chrono::milliseconds tick{250};
    void during_play();
    // Returns the games that the command is known to start, the most important first.
    std::vector<std::string> after_play();

private:
    struct DeviceWork;
    struct GameWork;

    void find_games();
    void open(GameWork& game);
    void update_devices(GameWork& game);
    void for_each_game(const std::function<void(GameWork&)>& step);
    void pass_turn();

    const Call& m_call;
    const game::Setup& m_setup;
    bool m_is_off;
    unsigned m_ticks = 0;
    CacheTimes m_at_start;
    std::atomic<const DeviceWork*> m_turn = nullptr; // Only this one starts items. If it is null, all may.
    std::list<GameWork> m_games;
};

} // namespace preheat::cli
