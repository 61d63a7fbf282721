#pragma once
#include "archive.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace demo {

// Streams materials from the archive on a thread of its own, a little ahead of the camera.
class Loader {
public:
    Loader(const std::filesystem::path& file, uint32_t material_count);

    [[nodiscard]] const Files& includes() const { return m_archive.includes(); }
    // The next material of the route. It waits if the loader has fallen behind.
    MaterialShaders take();

private:
    void load(const std::stop_token& stop, uint32_t material_count);

    ArchiveReader m_archive;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<MaterialShaders> m_ready;
    std::exception_ptr m_failure;
    std::jthread m_thread;
};

} // namespace demo
