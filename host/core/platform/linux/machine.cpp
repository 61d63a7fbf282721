#include "host/core/platform/machine.hpp"

#include "host/core/platform/linux/system.hpp"
#include "host/core/platform/part_for_32_bits.hpp"

#include <sched.h>

#include <algorithm>
#include <limits>
#include <optional>

namespace preheat::platform {
namespace {

// Our control group's folder and those above it, for a limit on any of them holds for us.
std::vector<std::filesystem::path> control_groups() {
    const std::filesystem::path root = "/sys/fs/cgroup";
    std::vector groups{root};
    std::istringstream membership = system_file("/proc/self/cgroup");
    for (std::string line; std::getline(membership, line);) {
        if (line.starts_with("0::/")) {
            for (std::filesystem::path group = line.substr(4); group.has_relative_path(); group = group.parent_path()) {
                groups.push_back(root / group);
            }
        }
    }
    return groups;
}

std::optional<uint64_t> figure_in(const std::filesystem::path& file, std::string_view name) {
    std::istringstream figures = system_file(file);
    for (std::string word; figures >> word;) {
        if (uint64_t figure = 0; word == name && figures >> figure) {
            return figure;
        }
    }
    return std::nullopt;
}

} // namespace

unsigned usable_cores() {
    cpu_set_t allowed;
    uint64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    for (const auto& group : control_groups()) {
        uint64_t quota_us = 0;
        uint64_t period_us = 0;
        if (system_file(group / "cpu.max") >> quota_us >> period_us && period_us != 0) {
            cores = std::min(cores, (quota_us + period_us - 1) / period_us);
        }
    }
    // Each of several pools has a thread for nearly every core, and each thread takes address space.
    constexpr uint64_t max_cores = is_32_bit_process ? 6 : CPU_SETSIZE;
    return static_cast<unsigned>(std::clamp<uint64_t>(cores, 1, max_cores));
}

uint64_t available_memory_bytes() {
    const auto kib = figure_in("/proc/meminfo", "MemAvailable:");
    uint64_t bytes = kib ? *kib << 10 : std::numeric_limits<uint64_t>::max();
    for (const auto& group : control_groups()) {
        if (uint64_t limit = 0; system_file(group / "memory.max") >> limit) {
            // The rest of what a group is charged with is mostly cached files, which give way.
            const uint64_t taken = figure_in(group / "memory.stat", "anon").value_or(0) +
                                   figure_in(group / "memory.stat", "shmem").value_or(0);
            bytes = std::min(bytes, limit - std::min(limit, taken));
        }
    }
    return bytes;
}

unsigned memory_pressure_percent() {
    std::vector<std::filesystem::path> files{"/proc/pressure/memory"};
    for (const auto& group : control_groups()) {
        files.push_back(group / "memory.pressure");
    }
    unsigned worst = 0;
    for (const auto& file : files) {
        // "some avg10=12.34 ..."
        if (unsigned percent = 0; system_file(file).ignore(32, '=') >> percent) {
            worst = std::max(worst, percent);
        }
    }
    return worst;
}

} // namespace preheat::platform
