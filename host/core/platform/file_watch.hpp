#pragma once
#include <filesystem>
#include <memory>
#include <vector>

namespace preheat::platform {

// Tells when files have been written, in place or by a rename. [one thread, but for stop()]
class FileWatch {
public:
    // Watches `files`, and the libraries in `folders`. None need exist yet. Throws an Error if the system allows no
    // more watches.
    FileWatch(std::vector<std::filesystem::path> files, std::vector<std::filesystem::path> folders);
    ~FileWatch();

    // Waits until a file has changed since the last wait, and none is still being written. Returns false after stop().
    bool wait();
    // If this returns true, what was read since the last wait may be half of a file, and the next wait returns for the
    // whole.
    [[nodiscard]] bool changed_again();
    void stop() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace preheat::platform
