#include "host/core/platform/windows/system.hpp"

#include "host/core/base/format.hpp"

#include <algorithm>
#include <array>

namespace preheat::platform {

constexpr int retries = 200;

int last_error() {
    return static_cast<int>(GetLastError());
}

std::string error_text(int code) {
    // std::filesystem's errors have these words too.
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return std::generic_category().message(ENOENT);
    case ERROR_SHARING_VIOLATION:
        return "another program has it open";
    default:
        break;
    }
    std::array<wchar_t, 512> buffer{};
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0, buffer.data(),
                   buffer.size(), nullptr);
    std::string text = narrow(buffer.data());
    text.erase(text.find_last_not_of(". \r\n") + 1);
    return text.empty() ? format("error {}", code) : text;
}

bool retry_while_locked(const std::function<bool()>& attempt) {
    for (int left = retries; !attempt(); --left) {
        // The second is what a rename, or a file that is about to go, gives.
        if ((GetLastError() != ERROR_SHARING_VIOLATION && GetLastError() != ERROR_ACCESS_DENIED) || left == 0) {
            return false;
        }
        Sleep(retry_ms);
    }
    return true;
}

Handle open_file(const std::filesystem::path& path, DWORD access, DWORD share, DWORD disposition, DWORD flags) {
    Handle file;
    retry_while_locked([&] {
        file = Handle{CreateFileW(path.c_str(), access, share, nullptr, disposition, flags | FILE_FLAG_BACKUP_SEMANTICS,
                                  nullptr)};
        return file || GetLastError() != ERROR_SHARING_VIOLATION;
    });
    return file;
}

bool Descriptor::write(ByteView bytes) const {
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
        if (!WriteFile(handle_of(*this), bytes.data(), std::min<size_t>(bytes.size(), 1 << 30), &written, nullptr)) {
            return false;
        }
    }
    return true;
}

bool Descriptor::close() {
    return !*this || CloseHandle(LongToHandle(release()));
}

std::wstring text_from(const std::function<DWORD(wchar_t* buffer, DWORD size)>& call) {
    for (std::wstring text(MAX_PATH, L'\0');; text.resize(text.size() * 2)) {
        if (const DWORD size = call(text.data(), static_cast<DWORD>(text.size())); size < text.size()) {
            text.resize(size);
            return text;
        }
    }
}

} // namespace preheat::platform
