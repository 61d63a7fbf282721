// On the first channel the process gets a Request, and answers with a Status whenever that changes. On the second it
// gets an empty message when play begins, and another when it ends. In between it may get the play's folder.
#include "host/frontends/cli/background_process.hpp"

#include "host/core/base/format.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/paths.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/tools/launcher/games_tools.hpp"
#include "host/tools/launcher/layer_environment.hpp"

#include <csignal>
#include <cstdlib>

namespace preheat::cli {
namespace {

using Status = BackgroundProcess::Status;

constexpr size_t status_channel = 0;
constexpr size_t phase_channel = 1;

struct Request {
    std::vector<std::string> command;
    std::string game;
    std::string config_file;
    std::string cache_dir;
    std::vector<std::string> overrides;
};

// It ends this process as soon as `run` is gone, whatever the other threads wait for.
void receive_phases(const platform::Channel& channel, std::promise<void> play_begun, std::promise<void> play_ended,
                    std::promise<std::string> play_folder) try {
    for (std::promise<void>* phase : {&play_begun, &play_ended}) {
        for (Bytes message = channel.receive(); !message.empty(); message = channel.receive()) {
            play_folder.set_value(message);
        }
        phase->set_value();
    }
    channel.wait_until_closed();
    std::_Exit(done);
} catch (const std::exception&) {
    std::_Exit(done);
}

} // namespace

BackgroundProcess::BackgroundProcess(const Options& options) {
    try {
        if (!platform::environment_variable(launcher::layer_off_variable)) {
            m_process.emplace(std::vector<std::string>{background_command}, 2, launcher::without_games_tools());
            const auto& [game, file, cache_dir, overrides] = options.flags;
            const Request request{options.command, game, file.string(), cache_dir.string(), overrides};
            m_receiver = std::thread{&BackgroundProcess::receive, this, pack(request)};
            return;
        }
    } catch (const std::exception& error) {
        print_stderr(format("Nothing is compiled ahead: {}", error.what()));
        m_process.reset();
    }
    m_status.is_ready_for_play = true;
    m_status.is_finished = true;
}

BackgroundProcess::~BackgroundProcess() {
    if (m_process) {
        m_process->end();
        m_receiver.join();
    }
}

void BackgroundProcess::receive(const Bytes& request) try {
    const platform::Channel& channel = m_process->channel(status_channel);
    channel.send(request);
    for (bool is_finished = false; !is_finished;) {
        auto status = unpack<Status>(channel.receive());
        is_finished = status.is_finished;
        const std::lock_guard lock{m_mutex};
        m_status = std::move(status);
        m_changed.notify_all();
    }
} catch (const std::exception&) {
    const std::lock_guard lock{m_mutex};
    m_has_died = true;
    m_status.is_ready_for_play = true;
    m_status.is_finished = true;
    m_changed.notify_all();
}

void BackgroundProcess::announce(const std::string& message) try {
    if (m_process) {
        m_process->channel(phase_channel).send(message);
    }
} catch (const platform::ChannelBroke&) {
    // The receiving thread notices that too.
}

void BackgroundProcess::write_progress_to(const std::string& play_folder) {
    if (!play_folder.empty()) {
        announce(play_folder);
    }
}

Status BackgroundProcess::wait_until_ready(platform::Deadline deadline) {
    std::unique_lock lock{m_mutex};
    m_changed.wait_until(lock, deadline, [this] { return m_status.is_ready_for_play; });
    return m_status;
}

Status BackgroundProcess::end_play(platform::Deadline deadline) {
    announce({});
    std::unique_lock lock{m_mutex};
    m_changed.wait_until(lock, deadline, [this] { return m_status.is_finished; });
    // Whoever has killed it knows that.
    if (const auto ending = m_has_died ? std::optional{m_process->end()} : std::nullopt; ending && !ending->killed) {
        print_stderr(format("Preheat stopped compiling ahead, because that process ended with {}.", ending->text));
    }
    return m_status;
}

ExitStatus serve_as_background_process(const std::vector<int>& channels) {
    // The Stop buttons of Lutris and Heroic send this to every process below the launcher. The game ends by it, and
    // then this process saves its work and ends too. The workers inherit the setting, so no pipeline is blamed for the
    // signal.
    std::signal(SIGTERM, SIG_IGN);
    const platform::Channel statuses{channels.at(status_channel)};
    std::promise<void> begin;
    std::promise<void> end;
    std::promise<std::string> folder;
    const std::future<void> play_begun = begin.get_future();
    const std::future<void> play_ended = end.get_future();
    const std::shared_future<std::string> play_folder = folder.get_future();
    std::thread{receive_phases, platform::Channel{channels.at(phase_channel)}, std::move(begin), std::move(end),
                std::move(folder)}
        .detach();

    const auto request = unpack<Request>(statuses.receive());
    const Options options{.flags = {request.game, request.config_file, request.cache_dir, request.overrides},
                          .command = request.command};
    precompile_around_play(options, play_begun, play_ended, play_folder, [&](const Status& status) {
        try {
            statuses.send(pack(status));
        } catch (const platform::ChannelBroke&) {
            std::_Exit(done);
        }
    });
    return done;
}

} // namespace preheat::cli
