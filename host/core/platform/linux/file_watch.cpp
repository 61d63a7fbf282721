#include "host/core/platform/file_watch.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/descriptor.hpp"
#include "host/core/platform/shared_library.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <map>
#include <set>

namespace preheat::platform {

// A file that is cut or given a time by its name is reported as written, and never as closed.
constexpr std::chrono::seconds longest_pause_of_a_writer{5};

struct FileWatch::State {
    // What counts in one watched folder.
    struct Interest {
        bool libraries = false;
        std::set<std::string> names;
    };

    void add_watches();
    void add_watch(const std::filesystem::path& folder, const std::string& name);
    void read_events();

    std::vector<std::filesystem::path> files;
    std::vector<std::filesystem::path> folders;
    Descriptor events{inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    Descriptor stop{events ? eventfd(0, EFD_CLOEXEC) : -1};
    std::map<int, Interest> interests;
    std::set<std::pair<int, std::string>> being_written;
    std::chrono::steady_clock::time_point last_write;
    bool changed = false;
};

FileWatch::FileWatch(std::vector<std::filesystem::path> files, std::vector<std::filesystem::path> folders)
    : m_state(new State{std::move(files), std::move(folders)}) {
    if (!m_state->stop) {
        fail("files cannot be watched: {}", error_text(errno));
    }
    m_state->add_watches();
}

FileWatch::~FileWatch() = default;

// An empty `name` stands for all libraries. A folder that is missing is awaited in the one above it.
void FileWatch::State::add_watch(const std::filesystem::path& folder, const std::string& name) {
    const auto watch_folder = [&] {
        return inotify_add_watch(events.number(), folder.c_str(),
                                 IN_ONLYDIR | IN_EXCL_UNLINK | IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO |
                                     IN_MOVED_FROM | IN_DELETE);
    };
    int watch = watch_folder();
    if (watch < 0 && folder.has_relative_path()) {
        const std::filesystem::path missing = folder.has_filename() ? folder : folder.parent_path();
        add_watch(missing.parent_path(), missing.filename());
        // It may have come just before that watch began, and then no event tells of it.
        watch = watch_folder();
    }
    if (watch >= 0) {
        interests[watch].libraries |= name.empty();
        interests[watch].names.insert(name);
    }
}

void FileWatch::State::add_watches() {
    for (const std::filesystem::path& file : files) {
        add_watch(file.parent_path(), file.filename());
        std::error_code missing;
        if (const std::filesystem::path target = canonical(file, missing); !missing) {
            add_watch(target.parent_path(), target.filename());
        }
    }
    for (const std::filesystem::path& folder : folders) {
        add_watch(folder, "");
    }
}

void FileWatch::State::read_events() {
    std::array<char, 4096> buffer;
    for (ssize_t size = 0; (size = read(events.number(), buffer.data(), buffer.size())) > 0;) {
        inotify_event event{};
        for (const char* at = buffer.data(); at < buffer.data() + size; at += sizeof event + event.len) {
            std::memcpy(&event, at, sizeof event);
            const std::string name = event.len != 0 ? at + sizeof event : "";
            if ((event.mask & IN_Q_OVERFLOW) != 0) {
                being_written.clear();
                changed = true;
            } else if (const Interest& interest = interests[event.wd];
                       interest.names.contains(name) ||
                       (interest.libraries && SharedLibrary::has_library_suffix(name))) {
                if ((event.mask & IN_MODIFY) != 0) {
                    being_written.emplace(event.wd, name);
                    last_write = std::chrono::steady_clock::now();
                } else {
                    being_written.erase({event.wd, name});
                }
                changed = true;
            }
        }
    }
}

bool FileWatch::wait() {
    for (m_state->read_events(); !m_state->changed || !m_state->being_written.empty(); m_state->read_events()) {
        std::array<pollfd, 2> awaited{{{m_state->stop.number(), POLLIN}, {m_state->events.number(), POLLIN}}};
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(m_state->last_write + longest_pause_of_a_writer -
                                                                       std::chrono::steady_clock::now());
        const int timeout_ms = m_state->being_written.empty() ? -1 : std::max(static_cast<int>(left.count()), 0);
        const int ready = poll(awaited.data(), awaited.size(), timeout_ms);
        if ((ready < 0 && errno != EINTR) || awaited[0].revents != 0) {
            return false;
        }
        if (ready == 0 || timeout_ms == 0) {
            m_state->being_written.clear();
        }
    }
    m_state->changed = false;
    m_state->add_watches();
    return true;
}

bool FileWatch::changed_again() {
    m_state->read_events();
    return m_state->changed;
}

void FileWatch::stop() const {
    eventfd_write(m_state->stop.number(), 1);
}

} // namespace preheat::platform
