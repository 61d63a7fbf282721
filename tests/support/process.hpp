#pragma once
#include "tests/support/files.hpp"

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace boost::process {
class child;
}

namespace preheat::test {

using Command = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

struct Outcome {
    int status = 0; // 128 plus the signal, if one ended it.
    std::string out;
    std::string err;
};

// A program from a path or from PATH, with `variables` added to ours. It is killed if it outlives this object.
class Process {
public:
    explicit Process(const Command& command, const Variables& variables = {});
    ~Process();

    [[nodiscard]] int id() const;
    [[nodiscard]] std::string err_so_far() const;
    Outcome wait();

private:
    TempFolder m_output;
    std::unique_ptr<boost::process::child> m_child;
};

inline Outcome run(const Command& command, const Variables& variables = {}) {
    return Process{command, variables}.wait();
}

// Waits for something that another process does. False after a minute.
bool eventually(const std::function<bool()>& holds);

} // namespace preheat::test
