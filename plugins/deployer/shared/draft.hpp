#pragma once
#include "disk.hpp"

#include <preheat/deployer.hpp>

#include <filesystem>

namespace preheat::deployer {

// The hidden file or folder in which a version is written before it gets its name. While one exists, no other does in
// its folder, so the next one can clear what a kill has left. Failures are exceptions that name the file.
class Draft {
public:
    // Waits for its turn.
    explicit Draft(std::filesystem::path version);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    // Removes what was not published.
    ~Draft();

    [[nodiscard]] bool version_exists() const { return m_version_exists; }
    // The version if that exists, else the draft, which the caller makes.
    [[nodiscard]] const std::filesystem::path& path() const { return m_version_exists ? m_version : m_draft; }
    // Writes the draft to the disk and renames it, unless the version exists. Tells `name` the version's.
    void publish(const preheat_sink& name) const;

private:
    std::filesystem::path m_version;
    std::filesystem::path m_draft;
    FolderLock m_lock;
    bool m_version_exists;
};

} // namespace preheat::deployer
