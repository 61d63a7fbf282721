// Part of every program of a sanitized build, so that no child loses its settings with its environment.
#include <dlfcn.h>
#include <link.h>
#include <sanitizer/common_interface_defs.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

extern "C" long* __libc_stack_end; // The count of arguments, then the arguments and the variables.
extern "C" int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);

namespace {

const pid_t first_process = getpid();

// ThreadSanitizer does not see the dynamic loader's lock, nor that a library which is loaded again has new memory.
void pass_through_loader_lock() {
#ifdef WITH_TSAN
    static char lock;
    __tsan_acquire(&lock);
    __tsan_release(&lock);
#endif
}

// GCC's runtimes need fixed ranges of addresses, in which a kernel with more than 28 random bits puts the program.
void start_again_at_fixed_addresses() {
    const int before = personality(0xffffffff);
    if ((before & ADDR_NO_RANDOMIZE) == 0 && personality(before | ADDR_NO_RANDOMIZE) >= 0) {
        const long* arguments = __libc_stack_end + 1;
        syscall(SYS_execve, getauxval(AT_EXECFN), arguments, arguments + *__libc_stack_end + 1);
    }
}

} // namespace

// The runtimes guess the size of a loaded library's thread-local memory, and now and then die of a wrong guess.
#define FOR_ALL "log_path='" REPORTS "/report' log_exe_name=1 intercept_tls_get_addr=0 "

// Tests preload their shims in front of the runtime.
extern "C" const char* __asan_default_options() {
    start_again_at_fixed_addresses();
    return FOR_ALL "verify_asan_link_order=0 detect_stack_use_after_return=1 check_initialization_order=1";
}

extern "C" const char* __lsan_default_options() {
    return "suppressions='" SUPPRESSIONS "/leaks.txt' print_suppressions=0";
}

// A forked copy has lost its parent's other threads, and with them what points to their memory.
extern "C" int __lsan_is_turned_off() {
    return getpid() != first_process ? 1 : 0;
}

// Beside AddressSanitizer, only its summary reaches the file. The rest goes to standard error.
extern "C" const char* __ubsan_default_options() {
    return FOR_ALL "print_summary=1 report_error_type=1 print_stacktrace=1";
}

extern "C" const char* __tsan_default_options() {
    start_again_at_fixed_addresses();
    return FOR_ALL "suppressions='" SUPPRESSIONS "/threads.txt' atexit_sleep_ms=0 second_deadlock_stack=1";
}

#ifdef _GLIBCXX_ASSERTIONS
// Otherwise a failed check of the C++ library would look like one of the crashes that tests cause on purpose.
void std::__glibcxx_assert_fail(const char* file, int line, const char* /*function*/, const char* condition) noexcept {
    char message[1024];
    std::snprintf(message, sizeof message, "%s:%d: %s", file, line, condition);
    __sanitizer_report_error_summary(message);
    __sanitizer_print_stack_trace();
    std::abort();
}
#endif

// The system's drivers and layers stay loaded. Once unloaded, their global data looks leaked and has no name.
extern "C" int dlclose(void* library) noexcept {
    const link_map* loaded = nullptr;
    if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0) {
        if (const std::string_view file = loaded->l_name; file.starts_with("/usr/lib/") || file.starts_with("/lib/")) {
            return 0;
        }
    }
    pass_through_loader_lock();
    const int result = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "dlclose"))(library);
    pass_through_loader_lock();
    return result;
}

#ifdef WITH_TSAN
extern "C" void* dlopen(const char* file, int flags) noexcept {
    pass_through_loader_lock();
    void* library = reinterpret_cast<void* (*)(const char*, int)>(dlsym(RTLD_NEXT, "dlopen"))(file, flags);
    pass_through_loader_lock();
    return library;
}
#endif

// The runtimes take a clone for a fork. A step's keeper shares its parent thread's state in them, so they take turns.
extern "C" int clone(int (*start)(void*), void* stack, int flags, void* argument, ...) noexcept {
    return __clone(start, stack, flags | CLONE_VFORK, argument);
}
