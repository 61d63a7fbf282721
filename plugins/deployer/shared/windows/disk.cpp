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

// Windows locks no folder. A pipe that is named after it has one maker at a time, belongs to no thread as a mutex does,
// and leaves nothing among the game's files.
FolderLock::FolderLock(const fs::path& folder) {
    BY_HANDLE_FILE_INFORMATION about{};
    insist(folder, "locked", [&] {
        HANDLE opened = CreateFileW(folder.c_str(), 0, 0, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
        return opened != INVALID_HANDLE_VALUE &&
               (GetFileInformationByHandle(opened, &about) & CloseHandle(opened)) != 0;
    });
    const std::wstring name = LR"(\\.\pipe\preheat-deploy-)" + std::to_wstring(about.dwVolumeSerialNumber) + L'-' +
                              std::to_wstring(about.nFileIndexHigh) + L'-' + std::to_wstring(about.nFileIndexLow);
    HANDLE pipe = nullptr;
    insist(folder, "locked", [&] {
        while ((pipe = CreateNamedPipeW(name.c_str(), PIPE_ACCESS_OUTBOUND | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                        PIPE_REJECT_REMOTE_CLIENTS, 1, 0, 0, 0, nullptr)) == INVALID_HANDLE_VALUE &&
               (GetLastError() == ERROR_PIPE_BUSY || GetLastError() == ERROR_ACCESS_DENIED)) {
            Sleep(retry_ms);
        }
        return pipe != INVALID_HANDLE_VALUE;
    });
    m_descriptor = HandleToLong(pipe);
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

// The C library has no such locale. Instead packaging/windows/libraries.bash builds libarchive to take names as UTF-8.
Utf8Names::Utf8Names() = default;
Utf8Names::~Utf8Names() = default;

} // namespace preheat::deployer
