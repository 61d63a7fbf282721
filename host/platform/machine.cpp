#include "host/platform/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

namespace preheat::platform {
namespace {

// Our control group's folder and those above it, for a limit on any of them holds for us.
std::vector<std::filesystem::path> control_groups() {
    const std::filesystem::path root = "/sys/fs/cgroup";
    std::vector groups{root};
    std::ifstream membership{"/proc/self/cgroup"};
    for (std::string line; std::getline(membership, line);) {
        if (line.starts_with("0::/")) {
            for (std::filesystem::path group = line.substr(4); group.has_relative_path(); group = group.parent_path()) {
                groups.push_back(root / group);
            }
        }
    }
    return groups;
}

} // namespace

unsigned usable_cores() {
    cpu_set_t allowed;
    uint64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    for (const auto& group : control_groups()) {
        uint64_t quota_us = 0;
        uint64_t period_us = 0;
        if (std::ifstream{group / "cpu.max"} >> quota_us >> period_us && period_us != 0) {
            cores = std::min(cores, (quota_us + period_us - 1) / period_us);
        }
    }
    return static_cast<unsigned>(std::max<uint64_t>(cores, 1));
}

uint64_t available_memory_bytes() {
    uint64_t bytes = std::numeric_limits<uint64_t>::max();
    std::ifstream figures{"/proc/meminfo"};
    for (std::string word; figures >> word;) {
        if (uint64_t kib = 0; word == "MemAvailable:" && figures >> kib) {
            bytes = kib << 10;
        }
    }
    for (const auto& group : control_groups()) {
        if (uint64_t limit = 0; std::ifstream{group / "memory.max"} >> limit) {
            bytes = std::min(bytes, limit);
        }
    }
    return bytes;
}

} // namespace preheat::platform
