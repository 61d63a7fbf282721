// What the deployers need of the operating system. Failures are exceptions that name the file.
#pragma once
#include <filesystem>

namespace preheat::deployer {

// Keeps out every other holder of this folder, in any process, until it is destroyed or its process ends.
class FolderLock {
public:
    // Waits for its turn.
    explicit FolderLock(const std::filesystem::path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    int m_descriptor;
};

// Waits until a file's bytes, or a folder's list of names, are on the disk.
void write_to_disk(const std::filesystem::path& path);
// Nothing is at `to`.
void give_name(const std::filesystem::path& from, const std::filesystem::path& to);

// While it lasts, libarchive takes names on the calling thread to be UTF-8, as ours are.
class Utf8Names {
public:
    Utf8Names();
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;
    ~Utf8Names();

private:
    void* m_utf8 = nullptr;
    void* m_before = nullptr;
};

// With the cause that errno has.
[[noreturn]] inline void fail_on(const std::filesystem::path& path, const char* action) {
    const int cause = errno;
    throw std::system_error{cause, std::generic_category(), path.string() + ": cannot be " + action};
}

} // namespace preheat::deployer
