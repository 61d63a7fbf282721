// Comes before every test that is shared with Linux: the calls of POSIX that they make, as far as Windows has the like.
// The others throw, so a case that needs one fails unless tests.cmake leaves it out.
#pragma once
#include <unistd.h>

#include <csignal>
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming)
enum { SIGHUP = 1, SIGKILL = 9, SIGCONT = 18, SIGSTOP = 19, SIGXFSZ = 25 };
enum { O_CLOEXEC = 0x80, PRIO_PROCESS = 0, RLIMIT_FSIZE = 1 };

struct rlimit {
    unsigned long long rlim_cur;
    unsigned long long rlim_max;
};

int setenv(const char* name, const char* value, int replace);
int setenv(const char* name, const wchar_t* value, int replace);
int unsetenv(const char* name);
// Knows only SIGKILL.
int kill(int process, int signal);
[[noreturn]] int pause();
int dprintf(int file, const char* format, ...);
// As on Linux, the first thread's is the process's.
int gettid();
// 10 on a thread of low priority, else 0.
int nice(int change);
int getpriority(int kind, int who);

int fork();
int wait(int* status);
int geteuid();
int setuid(int user);
int mkfifo(const wchar_t* path, int mode);
int getrlimit(int kind, rlimit* limit);
int setrlimit(int kind, const rlimit* limit);
// NOLINTEND(readability-identifier-naming)
