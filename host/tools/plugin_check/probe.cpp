#include "host/tools/plugin_check/probe.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/core/plugins/deferred_exception.hpp"

#include <preheat/plugin.hpp>

#include <algorithm>
#include <deque>
#include <future>
#include <set>

namespace preheat::plugin_check {
namespace {

constexpr size_t max_sink_bytes = 256 << 20;

void append(void* context, preheat_bytes piece) {
    Bytes& bytes = *static_cast<Bytes*>(context);
    bytes.append(view(piece).substr(0, max_sink_bytes - bytes.size()));
}

} // namespace

void as_violation(const char* call, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        throw Violation{call, error.what()};
    }
}

Sink::Sink() : abi{&bytes, append} {}

bool Probe::rule(const char* name, const std::function<void()>& work) {
    send(pack(Message::rule, name));
    try {
        work();
        return true;
    } catch (const Violation& violation) {
        finding(violation);
        return false;
    }
}

void Probe::call(const char* name, const std::function<void()>& work) {
    note_call(name, true);
    std::exception_ptr thrown;
    try {
        work();
    } catch (const Error&) {
        thrown = std::current_exception();
    } catch (const std::exception& exception) {
        thrown =
            std::make_exception_ptr(Violation{name, format("an exception crossed the call: {}", exception.what())});
    } catch (...) {
        thrown = std::make_exception_ptr(Violation{name, "an exception crossed the call."});
    }
    note_call(name, false);
    if (thrown) {
        std::rethrow_exception(thrown);
    }
}

Outcome Probe::attempt(const char* name, const Fallible& work) {
    Sink error;
    Outcome outcome;
    call(name, [&] { outcome.status = work(&error.abi); });
    outcome.message = config::trim(error.bytes);
    expect(outcome.ok() || !outcome.message.empty(), name, "failed with status {}, and did not tell `error` why.",
           outcome.status);
    return outcome;
}

void Probe::require(const char* name, const Fallible& work) {
    const Outcome outcome = attempt(name, work);
    expect(outcome.ok(), name, "failed: {}", outcome.message);
}

void Probe::finding(const Violation& violation) {
    send(pack(Message::finding, violation));
}

void Probe::unchecked(const std::string& text) {
    send(pack(Message::unchecked, text));
}

void Probe::send(ByteView message) {
    const std::lock_guard lock{m_mutex};
    m_parent.send(message);
}

void Probe::leave(const std::optional<Bytes>& carried_state) {
    send(pack(Message::done, carried_state));
    std::_Exit(EXIT_SUCCESS);
}

void Probe::note_call(const char* name, bool begins) {
    const std::lock_guard lock{m_mutex};
    if (begins) {
        m_calls.emplace_back(name);
    } else {
        m_calls.erase(std::ranges::find(m_calls, name));
    }
    const std::set<std::string> distinct(m_calls.begin(), m_calls.end());
    m_parent.send(pack(Message::calling, config::join(std::vector(distinct.begin(), distinct.end()))));
}

void on_threads(unsigned count, const std::function<void(unsigned)>& work) {
    std::vector<plugins::DeferredException> thrown(count);
    // Not a std::latch, which loses wake-ups in GCC 12.2 where there are no futexes.
    std::promise<void> all_have_come;
    const std::shared_future<void> start = all_have_come.get_future();
    std::atomic<unsigned> have_come = 0;
    const auto run = [&](unsigned number) {
        if (++have_come == count) {
            all_have_come.set_value();
        }
        start.wait();
        thrown[number].callback([&] { work(number); });
    };
    std::deque<platform::WorkThread> threads;
    for (unsigned number = 0; number != count; ++number) {
        threads.emplace_back([&run, number] { run(number); },
                             platform::WorkThread::Options{platform::WorkThread::Priority::as_creator});
    }
    threads.clear();
    std::ranges::for_each(thrown, &plugins::DeferredException::rethrow);
}

Bytes noise(size_t size, uint32_t seed) {
    Bytes bytes;
    for (Hash block = hash_of(seed); bytes.size() < size; block = hash_bytes(block.view())) {
        bytes += block.view();
    }
    bytes.resize(size);
    return bytes;
}

} // namespace preheat::plugin_check
