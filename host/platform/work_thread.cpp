#include "host/platform/work_thread.hpp"

#include "host/base/error.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>

namespace preheat::platform {

constexpr size_t stack_bytes = 64 << 20;
// Not the idle class: a frame may come to wait for this thread.
constexpr int niceness = 10;

struct WorkThread::State {
    std::function<void()> work;
    pthread_t thread{};
};

WorkThread::WorkThread(std::function<void()> work) : m_state(std::make_unique<State>(State{std::move(work)})) {
    const auto run = [](void* state) -> void* {
        // On Linux this is the calling thread's alone.
        setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), niceness));
        static_cast<State*>(state)->work();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const int error = pthread_create(&m_state->thread, &attributes, run, m_state.get());
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        fail("cannot start a thread: {}", std::generic_category().message(error));
    }
}

WorkThread::~WorkThread() {
    pthread_join(m_state->thread, nullptr);
}

} // namespace preheat::platform
