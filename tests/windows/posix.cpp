#include "tests/windows/posix.hpp"

#include <windows.h>

#include <array>
#include <cstdarg>
#include <filesystem>

namespace {

const DWORD first_thread = GetCurrentThreadId();

[[noreturn]] int missing(const char* call) {
    throw std::logic_error{std::string{"Windows has nothing like "} + call};
}

std::wstring wide(const char* text) {
    return std::filesystem::path{text}.native();
}

} // namespace

int setenv(const char* name, const wchar_t* value, int /*replace*/) {
    // The C library has a copy, in which an empty one counts as unset.
    _wputenv_s(wide(name).c_str(), value);
    return SetEnvironmentVariableW(wide(name).c_str(), value) ? 0 : -1;
}

int setenv(const char* name, const char* value, int replace) {
    return setenv(name, wide(value).c_str(), replace);
}

int unsetenv(const char* name) {
    _wputenv_s(wide(name).c_str(), L"");
    SetEnvironmentVariableW(wide(name).c_str(), nullptr);
    return 0;
}

int kill(int process, int signal) {
    if (signal != SIGKILL) {
        missing("this signal");
    }
    HANDLE handle = OpenProcess(PROCESS_TERMINATE, FALSE, process);
    const bool is_killed = TerminateProcess(handle, 128 + SIGKILL);
    CloseHandle(handle);
    return is_killed ? 0 : -1;
}

int pause() {
    while (true) {
        Sleep(INFINITE);
    }
}

int dprintf(int file, const char* format, ...) {
    std::array<char, 1024> line{};
    va_list values;
    va_start(values, format);
    const int size = std::vsnprintf(line.data(), line.size(), format, values);
    va_end(values);
    // With both offsets at their largest, it is added at the end in one step, which the C library's write() is not.
    OVERLAPPED end{};
    end.Offset = end.OffsetHigh = MAXDWORD;
    DWORD written = 0;
    return WriteFile(reinterpret_cast<HANDLE>(_get_osfhandle(file)), line.data(), size, &written, &end) ? size : -1;
}

int gettid() {
    return static_cast<int>(GetCurrentThreadId() == first_thread ? GetCurrentProcessId() : GetCurrentThreadId());
}

int nice(int /*change*/) {
    return GetThreadPriority(GetCurrentThread()) < THREAD_PRIORITY_NORMAL ? 10 : 0;
}

int getpriority(int /*kind*/, int /*who*/) {
    return nice(0);
}

int fork() {
    missing("fork");
}

int wait(int* /*status*/) {
    missing("wait");
}

int geteuid() {
    missing("geteuid");
}

int setuid(int /*user*/) {
    missing("setuid");
}

int mkfifo(const wchar_t* /*path*/, int /*mode*/) {
    missing("mkfifo");
}

int getrlimit(int /*kind*/, rlimit* /*limit*/) {
    missing("getrlimit");
}

int setrlimit(int /*kind*/, const rlimit* /*limit*/) {
    missing("setrlimit");
}
