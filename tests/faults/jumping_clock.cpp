// Preloaded, it makes the time of day jump whenever it is read: ten years ahead, then ten years behind.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
    constexpr time_t ten_years_s = time_t{10} * 365 * 24 * 60 * 60;
    static std::atomic<unsigned> readings = 0;
    const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    if (result == 0 && clock == CLOCK_REALTIME) {
        time->tv_sec += readings++ % 2 == 0 ? ten_years_s : -ten_years_s;
    }
    return result;
}
