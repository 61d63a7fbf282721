// The one way in which a folder or a bundle reaches its place: it is filled beside that place, verified against a
// manifest as read back, written to the disk, and renamed. A kill at any point leaves the old folder or the new.
//
// Meanwhile the target has the siblings ".NAME.preheat-lock" and ".NAME.preheat-work". A kill leaves them, and the next
// publication to that target clears them. What cannot be removed is set aside as ".NAME.preheat-old-N".
#pragma once
#include "host/core/platform/file_changes.hpp"
#include "host/tools/files/manifest.hpp"

namespace preheat::files {

// Returns the absolute path with no link in it, so that all names of a target give one path.
std::filesystem::path real_path(const std::filesystem::path& path);
// Returns whether `path` is `folder` or lies in it, whatever links lead there. Neither need exist.
bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);
// Returns ".NAME.preheat-ROLE" beside real_path(target).
std::filesystem::path sibling_of(const std::filesystem::path& target, std::string_view role);

// While it lasts, no other publication to its target does. Every failure is an Error, and leaves the target as it was.
class Publication {
public:
    // Makes the target's parent, and waits for any other publication to end. `before_waiting` is called if it has to
    // wait.
    explicit Publication(const std::filesystem::path& target, const std::function<void()>& before_waiting = {});
    // Removes whatever was not published.
    ~Publication();

    [[nodiscard]] const std::filesystem::path& target() const { return m_target; }
    // Returns the folder to fill. The first call makes it, empty.
    [[nodiscard]] std::filesystem::path fresh_folder() const;
    // Returns a folder for temporary files, which is removed with this object. It is on the target's file system.
    [[nodiscard]] std::filesystem::path scratch_folder() const;

    // Waits until the fresh folder is on the disk, so that replace() need not. The folder must not change afterwards.
    void sync();
    // Publishes the fresh folder if it holds just what `expected` lists, in place of whatever is at the target.
    void replace(const Manifest& expected);
    // Publishes a file of the scratch folder in place of the target.
    void replace_with_file(const std::filesystem::path& file) const;
    // Removes the target in one step.
    void withdraw();

private:
    void discard(const std::filesystem::path& folder) const;
    void finish_broken_replacement() const;

    std::filesystem::path m_target;
    std::filesystem::path m_work;
    platform::FileLock m_lock;
    bool m_is_synced = false;
};

} // namespace preheat::files
