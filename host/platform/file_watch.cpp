#include "host/platform/file_watch.hpp"

#include "host/base/error.hpp"
#include "host/platform/shared_library.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace preheat::platform {

FileWatch::FileWatch(std::vector<std::filesystem::path> files, std::vector<std::filesystem::path> folders)
    : m_files(std::move(files)), m_folders(std::move(folders)), m_events(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)),
      m_stop(m_events >= 0 ? eventfd(0, EFD_CLOEXEC) : -1) {
    if (m_stop < 0) {
        const std::error_code cause{errno, std::generic_category()};
        close(m_events);
        fail("files cannot be watched: {}", cause.message());
    }
    arm();
}

FileWatch::~FileWatch() {
    close(m_events);
    close(m_stop);
}

// An empty `name` stands for all libraries. A folder that is missing is awaited in the one above it.
void FileWatch::arm(const std::filesystem::path& folder, const std::string& name) {
    const auto add_watch = [&] {
        return inotify_add_watch(m_events, folder.c_str(),
                                 IN_ONLYDIR | IN_EXCL_UNLINK | IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO |
                                     IN_MOVED_FROM | IN_DELETE);
    };
    int watch = add_watch();
    if (watch < 0 && folder.has_relative_path()) {
        const std::filesystem::path missing = folder.has_filename() ? folder : folder.parent_path();
        arm(missing.parent_path(), missing.filename());
        // It may have come just before that watch began, and then no event tells of it.
        watch = add_watch();
    }
    if (watch >= 0) {
        m_interests[watch].libraries |= name.empty();
        m_interests[watch].names.insert(name);
    }
}

void FileWatch::arm() {
    for (const std::filesystem::path& file : m_files) {
        arm(file.parent_path(), file.filename());
        std::error_code missing;
        if (const std::filesystem::path target = canonical(file, missing); !missing) {
            arm(target.parent_path(), target.filename());
        }
    }
    for (const std::filesystem::path& folder : m_folders) {
        arm(folder, "");
    }
}

void FileWatch::read_events() {
    std::array<char, 4096> buffer;
    for (ssize_t size = 0; (size = read(m_events, buffer.data(), buffer.size())) > 0;) {
        inotify_event event{};
        for (const char* at = buffer.data(); at < buffer.data() + size; at += sizeof event + event.len) {
            std::memcpy(&event, at, sizeof event);
            const std::string name = event.len != 0 ? at + sizeof event : "";
            if ((event.mask & IN_Q_OVERFLOW) != 0) {
                m_being_written.clear();
                m_changed = true;
            } else if (const Interest& interest = m_interests[event.wd];
                       interest.names.contains(name) ||
                       (interest.libraries && SharedLibrary::has_library_suffix(name))) {
                if ((event.mask & IN_MODIFY) != 0) {
                    m_being_written.emplace(event.wd, name);
                } else {
                    m_being_written.erase({event.wd, name});
                }
                m_changed = true;
            }
        }
    }
}

bool FileWatch::wait() {
    for (read_events(); !m_changed || !m_being_written.empty(); read_events()) {
        std::array<pollfd, 2> awaited{{{m_stop, POLLIN}, {m_events, POLLIN}}};
        if ((poll(awaited.data(), awaited.size(), -1) < 0 && errno != EINTR) || awaited[0].revents != 0) {
            return false;
        }
    }
    m_changed = false;
    arm();
    return true;
}

bool FileWatch::changed_again() {
    read_events();
    return m_changed;
}

void FileWatch::stop() const {
    eventfd_write(m_stop, 1);
}

} // namespace preheat::platform
