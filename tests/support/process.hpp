#pragma once
#include "tests/support/files.hpp"

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace preheat::test {

#ifdef _WIN32
// Only on Linux is a path a string by itself.
struct Word : std::string {
    using std::string::string;
    using std::string::operator=;
    Word(std::string text) : std::string(std::move(text)) {}
    template <std::same_as<std::filesystem::path> Path> Word(const Path& path) : std::string(path.string()) {}
};
#else
using Word = std::string;
#endif

using Command = std::vector<Word>;
using Variables = std::map<std::string, Word>;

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
    struct Child;

    TempFolder m_output;
    std::unique_ptr<Child> m_child;
};

inline Outcome run(const Command& command, const Variables& variables = {}) {
    return Process{command, variables}.wait();
}

std::vector<int> children_of(int process);
bool is_running(int process);

// Waits for something that another process does. False after a minute.
bool eventually(const std::function<bool()>& holds);

} // namespace preheat::test
