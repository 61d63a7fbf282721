#include "tests/support/process.hpp"

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>

#include <thread>

namespace preheat::test {

Process::Process(const Command& command, const Variables& variables) {
    namespace process = boost::process;
    process::environment environment = boost::this_process::environment();
    for (const auto& [name, value] : variables) {
        environment[name] = value;
    }
    // env searches PATH, then becomes the program.
    m_child = std::make_unique<process::child>(process::exe = "/usr/bin/env", process::args = command, environment,
                                               process::std_in<process::null, process::std_out>(m_output / "out"),
                                               process::std_err > m_output / "err");
}

Process::~Process() = default;

int Process::id() const {
    return m_child->id();
}

std::string Process::err_so_far() const {
    return read_file(m_output / "err");
}

Outcome Process::wait() {
    m_child->wait();
    const int status = m_child->native_exit_code();
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(m_output / "out"),
            err_so_far()};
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
