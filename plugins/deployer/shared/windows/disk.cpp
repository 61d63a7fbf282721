#include "../disk.hpp"

#include <windows.h>

namespace preheat::deployer {
namespace {

namespace fs = std::filesystem;

constexpr DWORD retry_ms = 10;
constexpr int retries = 200;

// A virus scanner or an indexer opens each new file for a moment, so `attempt` is repeated for two seconds.
template <class Attempt> void insist(const fs::path& path, const char* action, const Attempt& attempt) {
    for (int left = retries; !attempt(); --left) {
        const DWORD cause = GetLastError();
        if ((cause != ERROR_SHARING_VIOLATION && cause != ERROR_ACCESS_DENIED) || left == 0) {
            throw std::system_error{static_cast<int>(cause), std::system_category(),
                                    path.string() + ": cannot be " + action};
        }
        Sleep(retry_ms);
    }
}

} // namespace

// Windows locks no folder, so this is a file in it, which is there only meanwhile.
FolderLock::FolderLock(const fs::path& folder) {
    HANDLE file = nullptr;
    insist(folder, "locked", [&] {
        while ((file = CreateFileW((folder / ".preheat-lock").c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                                   FILE_FLAG_DELETE_ON_CLOSE, nullptr)) == INVALID_HANDLE_VALUE &&
               GetLastError() == ERROR_SHARING_VIOLATION) {
            Sleep(retry_ms);
        }
        return file != INVALID_HANDLE_VALUE;
    });
    m_descriptor = HandleToLong(file);
}

FolderLock::~FolderLock() {
    CloseHandle(LongToHandle(m_descriptor));
}

// A folder's names are written by give_name().
void write_to_disk(const fs::path& path) {
    insist(path, "written to the disk", [&] {
        if (is_directory(path)) {
            return true;
        }
        HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                  OPEN_EXISTING, 0, nullptr);
        if (file == INVALID_HANDLE_VALUE) {
            return false;
        }
        const bool is_written = FlushFileBuffers(file);
        CloseHandle(file);
        return is_written;
    });
}

void give_name(const fs::path& from, const fs::path& to) {
    insist(to, "made", [&] { return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_WRITE_THROUGH); });
}

// The C library has no such locale. Instead packaging/windows/dependencies builds libarchive to take names as UTF-8.
Utf8Names::Utf8Names() = default;
Utf8Names::~Utf8Names() = default;

} // namespace preheat::deployer
