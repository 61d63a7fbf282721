#include "host/core/platform/file_changes.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/hash.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/windows/system.hpp"

#include <vector>

namespace preheat::platform {
namespace {

namespace fs = std::filesystem;

// std::filesystem would follow a junction.
bool is_real_folder(DWORD attributes) {
    return (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT)) == FILE_ATTRIBUTE_DIRECTORY;
}

// Visits what a folder holds before the folder, and follows no link. Nothing is visited if nothing is there.
void visit_tree(const fs::path& path, const std::function<void(const fs::path&, DWORD attributes)>& visit) {
    const DWORD attributes = GetFileAttributesW(path.c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        if (GetLastError() != ERROR_FILE_NOT_FOUND && GetLastError() != ERROR_PATH_NOT_FOUND) {
            fail_on(path, "read");
        }
        return;
    }
    if (std::error_code told_by_the_visit; is_real_folder(attributes)) {
        for (const fs::path& inner : fs::directory_iterator{path, told_by_the_visit}) {
            visit_tree(inner, visit);
        }
    }
    visit(path, attributes);
}

void make_writable(const fs::path& path, DWORD attributes) {
    if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) {
        SetFileAttributesW(path.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
    }
}

// Some file systems have no such list.
void copy_access_list(const fs::path& from, const fs::path& to) {
    DWORD size = 0;
    GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
    if (std::vector<std::byte> list(size);
        GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, list.data(), size, &size)) {
        SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, list.data());
    }
}

// By its handle, since closing it first would let the next writer in.
bool rename_open_file(HANDLE file, const std::wstring& to) {
    std::vector<std::byte> buffer(sizeof(FILE_RENAME_INFO) + to.size() * sizeof(wchar_t));
    auto* rename = reinterpret_cast<FILE_RENAME_INFO*>(buffer.data());
    rename->ReplaceIfExists = TRUE;
    rename->FileNameLength = static_cast<DWORD>(to.size() * sizeof(wchar_t));
    to.copy(reinterpret_cast<wchar_t*>(buffer.data() + offsetof(FILE_RENAME_INFO, FileName)), to.size());
    return SetFileInformationByHandle(file, FileRenameInfo, rename, static_cast<DWORD>(buffer.size()));
}

// Makes or opens a file that nobody else may write, and waits as long as another has it so.
Handle open_locked(const fs::path& path, DWORD flags, const std::function<void()>& before_waiting = {}) {
    for (bool waited = false;; waited = true) {
        Handle file;
        const bool is_answered = retry_while_locked([&] {
            file = Handle{CreateFileW(path.c_str(), GENERIC_WRITE | DELETE, FILE_SHARE_READ, nullptr, OPEN_ALWAYS,
                                      flags | FILE_FLAG_OPEN_REPARSE_POINT, nullptr)};
            return file || GetLastError() == ERROR_SHARING_VIOLATION;
        });
        if (!is_answered) {
            fail_on(path, "written");
        }
        if (file) {
            return file;
        }
        if (!waited && before_waiting) {
            before_waiting();
        }
        Sleep(retry_ms);
    }
}

} // namespace

OutputFile::OutputFile(fs::path path, bool /*executable*/)
    : m_path(std::move(path)),
      m_descriptor(open_file(m_path, GENERIC_WRITE, share_all, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT)) {
    if (!m_descriptor) {
        fail_on(m_path, "written");
    }
}

FileLock::FileLock(fs::path path, const std::function<void()>& before_waiting)
    : m_path(std::move(path)), m_descriptor(open_locked(m_path, FILE_FLAG_DELETE_ON_CLOSE, before_waiting)) {}

FileLock::~FileLock() = default;

fs::path FileReplacement::behind_links(const fs::path& file) {
    std::error_code told_by_opening;
    return resolved_path(file, told_by_opening);
}

Descriptor FileReplacement::lock_draft() const {
    return open_locked(m_draft, 0);
}

FileReplacement::~FileReplacement() {
    if (!m_committed && m_kind == Kind::lasting) {
        FILE_DISPOSITION_INFO removal{TRUE};
        SetFileInformationByHandle(handle_of(m_descriptor), FileDispositionInfo, &removal, sizeof removal);
    }
}

void FileReplacement::commit(ByteView content) {
    if (const DWORD attributes = GetFileAttributesW(m_file.c_str()); attributes != INVALID_FILE_ATTRIBUTES) {
        if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) {
            fail("{}: cannot be written: it is read-only", m_file.string());
        }
        copy_access_list(m_file, m_draft);
    }
    const HANDLE draft = handle_of(m_descriptor);
    if (!SetEndOfFile(draft) || !m_descriptor.write(content) || (m_kind == Kind::lasting && !FlushFileBuffers(draft))) {
        fail_on(m_file, "written");
    }
    if (!retry_while_locked([&] { return rename_open_file(draft, m_file.native()); })) {
        fail("{}: cannot be written: {}. Another program may have it open", m_file.string(),
             error_text(GetLastError()));
    }
    // At once, for most programs cannot read a file that is open like this.
    m_descriptor.close();
    m_committed = true;
}

void remove_tree(const fs::path& path) {
    visit_tree(path, [](const fs::path& one, DWORD attributes) {
        make_writable(one, attributes);
        const auto remove = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? RemoveDirectoryW : DeleteFileW;
        const auto attempt = [&] {
            const bool is_gone = remove(one.c_str());
            // A removed file keeps its name until its last reader has closed it.
            SetLastError(GetLastError() == ERROR_DIR_NOT_EMPTY ? ERROR_SHARING_VIOLATION : GetLastError());
            return is_gone;
        };
        if (!retry_while_locked(attempt)) {
            fail_on(one, "removed");
        }
    });
}

void rename_path(const fs::path& from, const fs::path& to) {
    // Windows replaces no folder. One that is not empty stays, and the rename fails.
    if (is_real_folder(GetFileAttributesW(from.c_str()))) {
        RemoveDirectoryW(to.c_str());
    }
    if (!retry_while_locked([&] {
            return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
        })) {
        const DWORD cause = GetLastError();
        fail("{}: cannot be moved to {}: {}{}", from.string(), to.string(), error_text(cause),
             cause == ERROR_ACCESS_DENIED ? ". Another program may have it, or a file in it, open" : "");
    }
}

bool exchange_paths(const fs::path& /*one*/, const fs::path& /*other*/) {
    return false;
}

void make_link_or_copy(const fs::path& target, const fs::path& link) {
    const fs::path source = link.parent_path() / target;
    if (is_directory(source)) {
        make_folders(link);
        for (const fs::path& inner : fs::directory_iterator{source}) {
            make_link_or_copy(inner.lexically_normal(), link / inner.filename());
        }
    } else if (!CopyFileW(source.c_str(), link.c_str(), TRUE)) {
        fail_on(link, "made");
    }
}

void make_uniform(const fs::path& folder) {
    visit_tree(folder, [](const fs::path& path, DWORD attributes) {
        make_writable(path, attributes);
        // In 1980, before which a zip archive knows no time.
        constexpr SYSTEMTIME day{.wYear = 1980, .wMonth = 1, .wDay = 2};
        FILETIME time{};
        SystemTimeToFileTime(&day, &time);
        const Handle file =
            open_file(path, FILE_WRITE_ATTRIBUTES, share_all, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
        if (!file || !SetFileTime(file.get(), &time, &time, &time)) {
            fail_on(path, "given a time");
        }
    });
}

// The folder for temporary files is private to each user.
TemporaryFolder::TemporaryFolder()
    : m_path(absolute(fs::temp_directory_path() / format("preheat-{:016x}", unique_id().short_form()))) {
    if (!CreateDirectoryW(m_path.c_str(), nullptr)) {
        fail_on(m_path, "made");
    }
}

void sync_path(const fs::path& path) {
    // A folder's names are written by the rename itself. Only a writer can flush, so a read-only file is passed over.
    const DWORD attributes = GetFileAttributesW(path.c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES ||
        (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_REPARSE_POINT)) == 0) {
        if (const Handle file = open_file(path, GENERIC_WRITE); !file || !FlushFileBuffers(file.get())) {
            fail_on(path, "written to the disk");
        }
    }
}

void sync_tree(const fs::path& folder) {
    visit_tree(folder, [](const fs::path& path, DWORD) { sync_path(path); });
}

} // namespace preheat::platform
