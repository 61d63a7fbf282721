#pragma once
#include <chrono>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace preheat::platform {

// A program that stands in our place: it has our terminal, files and variables, and gets the signals that are sent to
// us. There is one at a time.
class ForegroundProcess {
public:
    // `command` is looked for as a shell would, and `variables` are added to ours. Throws a std::system_error.
    ForegroundProcess(const std::vector<std::string>& command, const std::map<std::string, std::string>& variables);

    // Its exit status, or 128 and the signal that ended it. None if it still runs after `patience`.
    std::optional<int> wait_for(std::chrono::milliseconds patience);

private:
    std::future<int> m_status;
};

} // namespace preheat::platform
