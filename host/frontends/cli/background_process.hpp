#pragma once
#include "host/core/platform/child_process.hpp"
#include "host/frontends/cli/background_precompile.hpp"

#include <condition_variable>
#include <thread>

namespace preheat::cli {

// Runs precompile_around_play() in a process of its own, so that no lock on a cache can hold `preheat run` up, and no
// crash there ends the game. [one thread]
class BackgroundProcess {
public:
    using Status = BackgroundStatus;

    // If the process cannot be started, a message says so, and the status is finished.
    explicit BackgroundProcess(const Options& options);
    // Kills the process if it still runs.
    ~BackgroundProcess();

    // Returns the status as soon as the game may start, and at `deadline` at the latest.
    Status wait_until_ready(platform::Deadline deadline);
    void begin_play() { announce({}); }
    // Call it at most once. An empty name is ignored.
    void write_progress_to(const std::string& play_folder);
    // Call it after begin_play(). Returns the status as soon as all is saved, and at `deadline` at the latest.
    Status end_play(platform::Deadline deadline);

private:
    void receive(const Bytes& request);
    void announce(const std::string& message);

    std::mutex m_mutex;
    std::condition_variable m_changed;
    Status m_status;
    bool m_has_died = false;
    std::optional<platform::ChildProcess> m_process;
    std::thread m_receiver;
};

// The main function of that process, and the hidden subcommand that calls it.
ExitStatus serve_as_background_process(const std::vector<int>& channels);
inline constexpr const char* background_command = "background-precompile";

} // namespace preheat::cli
