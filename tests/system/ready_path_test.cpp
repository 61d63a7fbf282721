// Asking for a ready pipeline takes no allocation, lock or system call. This program counts all three for itself.
#include "tests/system/embedded.hpp"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <optional>

using namespace preheat::test;

namespace {

struct Counts {
    int allocations = 0;
    int locks = 0;
    int system_calls = 0;
};
thread_local Counts counts;

PFN_vkVoidFunction without_commands(VkDevice device, const char* name) {
    return std::string_view{name}.starts_with("vkCmd") ? +[] {} : vkGetDeviceProcAddr(device, name);
}

// Recording a command is the driver's doing, and not counted.
PFN_vkVoidFunction get_proc_addr(VkInstance instance, const char* name) {
    return std::string_view{name} == "vkGetDeviceProcAddr" ? reinterpret_cast<PFN_vkVoidFunction>(without_commands)
                                                           : vkGetInstanceProcAddr(instance, name);
}

// On a thread of its own, which afterwards can do nothing but end.
std::string costs_of(std::function<void()> work) {
    struct Job {
        std::function<void()> work;
        std::optional<Counts> counted;
    } job{std::move(work)};
    std::signal(SIGSYS, [](int) { ++counts.system_calls; });
    const auto run = [](void* context) -> void* {
        std::array<sock_filter, 5> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 2, 0),
                                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 1, 0),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
        // A thread's first allocation maps memory.
        std::string(100, 'x').clear();
        const sock_fprog filter{rules.size(), rules.data()};
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
            return nullptr;
        }
        counts = {};
        static_cast<Job*>(context)->work();
        static_cast<Job*>(context)->counted = counts;
        syscall(SYS_exit, 0);
        return nullptr;
    };
    pthread_t thread{};
    pthread_create(&thread, nullptr, run, &job);
    pthread_join(thread, nullptr);
    BOOST_TEST_REQUIRE(job.counted.has_value());
    return std::to_string(job.counted->allocations) + " allocations, " + std::to_string(job.counted->locks) +
           " locks, " + std::to_string(job.counted->system_calls) + " system calls";
}

template <class Function> Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// Found before anything is counted.
int (*const real_mutex_lock)(pthread_mutex_t*) = next<int(pthread_mutex_t*)>("pthread_mutex_lock");

} // namespace

// These two stand in front of the C library's, for libpreheat too.
extern "C" void* __libc_malloc(size_t size); // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

extern "C" void* malloc(size_t size) {
    ++counts.allocations;
    return __libc_malloc(size);
}

extern "C" int pthread_mutex_lock(pthread_mutex_t* mutex) {
    ++counts.locks;
    return (real_mutex_lock != nullptr ? real_mutex_lock : next<int(pthread_mutex_t*)>("pthread_mutex_lock"))(mutex);
}

BOOST_FIXTURE_TEST_CASE(asking_for_a_ready_pipeline_costs_nothing_even_as_its_first_use_in_an_area, Attached) {
    gpu.get_proc_addr = get_proc_addr;
    restart();
    start();
    preheat_pipeline* drawn = graphics(empty_main);
    preheat_pipeline* dispatched = compute(request(PREHEAT_STAGE_COMPUTE, empty_main));
    REQUIRE_OK(preheat_wait(drawn));
    REQUIRE_OK(preheat_wait(dispatched));
    REQUIRE_OK(preheat_set_area(device, "elsewhere", nullptr));

    bool all_bound = false;
    BOOST_TEST(costs_of([&] {
                   all_bound = preheat_bind_draw(drawn, commands, skippable, nullptr) == PREHEAT_BOUND &&
                               preheat_bind_dispatch(dispatched, commands) == PREHEAT_BOUND &&
                               preheat_bind(drawn, commands) == PREHEAT_OK && preheat_wait(drawn) == PREHEAT_OK &&
                               preheat_pipeline_layout(drawn) != VK_NULL_HANDLE && figures().left_out == 0;
               }) == "0 allocations, 0 locks, 0 system calls");
    BOOST_TEST(all_bound);
    const std::string control = costs_of([&] {
        preheat_name_pipeline(drawn, "a name that is too long to be kept without an allocation");
        getppid();
    });
    BOOST_TEST((!control.starts_with('0') && !contains(control, " 0 ")), control);
}
