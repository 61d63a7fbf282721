#include "tests/support/process.hpp"

#include <thread>

namespace preheat::test {

std::string Process::err_so_far() const {
    return read_file(m_output / "err");
}

bool eventually(const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
    return true;
}

} // namespace preheat::test
