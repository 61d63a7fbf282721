// On the first channel the process gets a Request, and answers with a Status whenever that changes. On the second it
// gets each later Phase.
#include "host/frontends/cli/background_process.hpp"

#include "host/core/base/format.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/paths.hpp"
#include "host/frontends/cli/background_precompile.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/tools/launcher/layer_environment.hpp"

#include <cstdlib>

namespace preheat::cli {
namespace {

using Phase = BackgroundProcess::Phase;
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

Request request_of(const Call& call) {
    const config::Flags& flags = call.flags;
    return {call.command, flags.game, flags.file.string(), flags.cache_dir.string(), flags.overrides};
}

Call call_of(const Request& request) {
    Call call;
    call.flags = {request.game, request.config_file, request.cache_dir, request.overrides};
    call.command = request.command;
    return call;
}

// Receives the phase that `run` is in. It ends this process as soon as `run` is gone, whatever the other threads wait
// for.
class PhaseReceiver {
public:
    [[noreturn]] void receive(const platform::Channel& channel) try {
        while (true) {
            const auto phase = unpack<Phase>(channel.receive());
            const std::lock_guard lock{m_mutex};
            m_phase = phase;
            m_changed.notify_all();
        }
    } catch (const std::exception&) {
        std::_Exit(done);
    }

    bool reaches(Phase phase, std::chrono::milliseconds timeout) {
        std::unique_lock lock{m_mutex};
        return m_changed.wait_for(lock, timeout, [&] { return m_phase >= phase; });
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    Phase m_phase = Phase::before_play;
};

void precompile_around_play(const Call& call, PhaseReceiver& phases, Status& status,
                            const std::function<void()>& report) {
    const runtime::Setup setup{{call.flags}};
    BackgroundPrecompile work{call, setup, [&](std::vector<std::string> games) {
                                  status.games = std::move(games);
                                  report();
                              }};
    work.before_play([&](uint64_t items_done, uint64_t total) {
        status.done = items_done;
        status.total = total;
        report();
        return !phases.reaches(Phase::during_play, {});
    });
    status.is_ready_for_play = true;
    report();
    while (!phases.reaches(Phase::after_play, BackgroundPrecompile::tick)) {
        work.during_play();
    }
    work.after_play();
}

} // namespace

BackgroundProcess::BackgroundProcess(const Call& call) {
    try {
        if (!platform::environment_variable(launcher::layer_off_variable)) {
            m_process.emplace(std::vector<std::string>{background_command}, 2);
            m_receiver = std::thread{&BackgroundProcess::receive, this, pack(request_of(call))};
            return;
        }
    } catch (const std::exception& error) {
        remark(format("Nothing is compiled ahead: {}", error.what()));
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

void BackgroundProcess::send(Phase phase) try {
    if (m_process) {
        m_process->channel(phase_channel).send(pack(phase));
    }
} catch (const platform::ChannelBroke&) {
    // The receiving thread notices that too.
}

Status BackgroundProcess::wait_until_ready(platform::Deadline deadline) {
    std::unique_lock lock{m_mutex};
    m_changed.wait_until(lock, deadline, [this] { return m_status.is_ready_for_play; });
    return m_status;
}

void BackgroundProcess::begin_play() {
    send(Phase::during_play);
}

Status BackgroundProcess::end_play(platform::Deadline deadline) {
    send(Phase::after_play);
    std::unique_lock lock{m_mutex};
    m_changed.wait_until(lock, deadline, [this] { return m_status.is_finished; });
    // Whoever has killed it knows that.
    if (const auto ending = m_has_died ? std::optional{m_process->end()} : std::nullopt; ending && !ending->killed) {
        remark(format("Preheat stopped compiling ahead, because that process ended with {}.", ending->text));
    }
    return m_status;
}

ExitStatus serve_as_background_process(const std::vector<int>& channels) {
    const platform::Channel statuses{channels.at(status_channel)};
    const auto phases = std::make_shared<PhaseReceiver>();
    std::thread{[phases, channel = platform::Channel{channels.at(phase_channel)}] {
        phases->receive(channel);
    }}.detach();

    Status status;
    const auto report = [&] {
        try {
            statuses.send(pack(status));
        } catch (const platform::ChannelBroke&) {
            std::_Exit(done);
        }
    };
    precompile_around_play(call_of(unpack<Request>(statuses.receive())), *phases, status, report);
    status.is_finished = true;
    report();
    return done;
}

} // namespace preheat::cli
