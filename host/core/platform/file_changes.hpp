// Changes files so that a kill or a power cut does no harm. All throw an Error that names the file and the cause.
#pragma once
#include "host/core/platform/descriptor.hpp"

#include <functional>

namespace preheat::platform {

// A new file, written from start to end. Whatever is already at `path`, a link too, is an error.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path, bool executable = false);

    void write(ByteView bytes);
    // Some file systems tell of a full disk only here.
    void close();

private:
    std::filesystem::path m_path;
    Descriptor m_descriptor;
};

// Keeps out every other holder, in this process or another, until it is destroyed or its process ends. The file is
// there only meanwhile, or after a kill.
class FileLock {
public:
    // `before_waiting` is called if another holds it.
    explicit FileLock(std::filesystem::path path, const std::function<void()>& before_waiting = {});
    ~FileLock();

private:
    std::filesystem::path m_path;
    Descriptor m_descriptor;
};

// The sole right to replace one file, among all threads and processes. Read the file after taking it, and no other
// writer's change is lost. Readers see the old content or the new, also after a kill or a power cut.
class FileReplacement {
public:
    // For a scratch file no folder is made and nothing waits for the disk, and a failure leaves the draft behind.
    enum class Kind { lasting, scratch };
    // The draft of NAME is ".NAME.new".
    static constexpr const char* draft_extension = ".new";

    // Waits for any other replacement to end. A link is followed, and stays. The file and its folders need not exist.
    // A device, a pipe or a folder is refused.
    explicit FileReplacement(const std::filesystem::path& file, Kind kind = Kind::lasting);
    ~FileReplacement();

    // Keeps who may read and write the file, and refuses a read-only file. Call it at most once.
    void commit(ByteView content);

private:
    static std::filesystem::path behind_links(const std::filesystem::path& file);
    [[nodiscard]] Descriptor lock_draft() const;

    Kind m_kind;
    std::filesystem::path m_file;
    std::filesystem::path m_draft; // Beside the file. It is the lock too, so the next writer reuses what a kill left.
    Descriptor m_descriptor;
    bool m_committed = false;
};

// A new folder among the system's temporary files, which only this user can open. It is removed with this object.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
};

// Makes the folders on the way too.
void make_folders(const std::filesystem::path& path);
// Read-only folders go too, and no link is followed. It is no error if nothing is there.
void remove_tree(const std::filesystem::path& path);
// Replaces a file or an empty folder at `to`.
void rename_path(const std::filesystem::path& from, const std::filesystem::path& to);
// Swaps two names in one step. Returns false, and does nothing, if the file system cannot.
[[nodiscard]] bool exchange_paths(const std::filesystem::path& one, const std::filesystem::path& other);

// Lets `link` show the file or folder at `target`, which may be relative to the link's folder. On Windows, where a
// link needs a privilege, it is a copy.
void make_link_or_copy(const std::filesystem::path& target, const std::filesystem::path& link);

// Gives all in a folder the same time, and permissions that tell only whether it is executable.
void make_uniform(const std::filesystem::path& folder);

// Waits until a file's bytes, or a folder's list of names, are on the disk.
void sync_path(const std::filesystem::path& path);
// Does the same for a folder and all in it.
void sync_tree(const std::filesystem::path& folder);

// Writes a whole OutputFile.
void write_new_file(const std::filesystem::path& path, ByteView bytes);
// Commits a FileReplacement, for a writer that does not read the file first.
void write_file_atomically(const std::filesystem::path& path, ByteView bytes);

} // namespace preheat::platform
