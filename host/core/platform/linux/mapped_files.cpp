#include "host/core/platform/mapped_files.hpp"

#include "host/core/platform/linux/system.hpp"

namespace preheat::platform {

// A line ends with the file's path, and has no slash before that.
std::set<std::filesystem::path> mapped_files() {
    std::set<std::filesystem::path> files;
    std::istringstream lines = system_file("/proc/self/maps");
    for (std::string line; std::getline(lines, line);) {
        if (const size_t start = line.find('/'); start != std::string::npos && !line.ends_with(" (deleted)")) {
            files.emplace(line.substr(start));
        }
    }
    return files;
}

} // namespace preheat::platform
