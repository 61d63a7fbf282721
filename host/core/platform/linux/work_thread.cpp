#include "host/core/platform/work_thread.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/descriptor.hpp"
#include "host/core/platform/part_for_32_bits.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <future>

namespace preheat::platform {
namespace {

// Not the idle class: a frame may come to wait for this thread.
constexpr int niceness = 10;
// A 32-bit process runs no translator, and drivers are made to compile on threads with smaller stacks than this.
constexpr size_t max_stack_bytes = is_32_bit_process ? 4 << 20 : SIZE_MAX;

// On Linux these calls change the calling thread alone.
void set_priority(WorkThread::Priority priority) {
    if (priority == WorkThread::Priority::low) {
        setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), niceness));
    } else if (priority == WorkThread::Priority::batch && sched_getscheduler(0) == SCHED_OTHER) {
        const sched_param no_priority{};
        sched_setscheduler(0, SCHED_BATCH, &no_priority);
    }
}

} // namespace

struct WorkThread::State {
    std::function<void()> work;
    Priority priority;
    std::promise<void> end;
    std::future<void> ended = end.get_future();
    pthread_t thread{};
};

WorkThread::WorkThread(std::function<void()> work, Options options)
    : m_state(new State{std::move(work), options.priority}) {
    const auto run = [](void* state) -> void* {
        set_priority(static_cast<State*>(state)->priority);
        static_cast<State*>(state)->work();
        static_cast<State*>(state)->end.set_value();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::min(static_cast<size_t>(options.stack), max_stack_bytes));
    const int error = pthread_create(&m_state->thread, &attributes, run, m_state.get());
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        fail("cannot start a thread: {}", error_text(error));
    }
}

WorkThread::~WorkThread() {
    pthread_join(m_state->thread, nullptr);
}

bool WorkThread::ends_by(Deadline deadline) const {
    return m_state->ended.wait_until(deadline) == std::future_status::ready;
}

} // namespace preheat::platform
