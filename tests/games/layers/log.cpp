#include "log.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace games {
namespace {

[[noreturn]] void fail(const char* what) {
    std::perror(what);
    std::abort();
}

} // namespace

uint64_t now_ns() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

int open_log_file(const std::string& suffix) {
    const char* folder = std::getenv("GAMES_LOG_FOLDER");
    const std::string path = std::string{folder ? folder : "."} + '/' + std::to_string(getpid()) + '.' + suffix;
    const int file = open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0) {
        fail(path.c_str());
    }
    return file;
}

void write_line(const std::string& line) {
    static const int file = open_log_file(layer_name);
    if (write(file, line.data(), line.size()) != std::ssize(line)) {
        fail(layer_name);
    }
}

void log_device(const Device& device) {
    Dl_info next_layer{.dli_fname = ""};
    dladdr(reinterpret_cast<void*>(device.next_proc_addr), &next_layer);
    log("device", std::filesystem::read_symlink("/proc/self/exe").string(), next_layer.dli_fname,
        device.properties.deviceName);
}

} // namespace games
