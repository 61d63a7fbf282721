// What the files of this folder share.
#pragma once
#include "host/core/platform/descriptor.hpp"

#include <boost/nowide/convert.hpp>
#include <windows.h>

#include <functional>

namespace preheat::platform {

// These convert between UTF-8 and UTF-16. Ill-formed text gets replacement characters.
using boost::nowide::narrow;
using boost::nowide::widen;

inline HANDLE handle_of(const Descriptor& descriptor) {
    return descriptor ? LongToHandle(descriptor.number()) : nullptr;
}

struct Handle : Descriptor {
    Handle() = default;
    // Both null and INVALID_HANDLE_VALUE stand for none.
    explicit Handle(HANDLE handle) : Descriptor(handle != nullptr ? HandleToLong(handle) : -1) {}
    [[nodiscard]] HANDLE get() const { return handle_of(*this); }
};

inline constexpr DWORD retry_ms = 10;
inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// A virus scanner or an indexer opens each new file for a moment, and nobody else can change it meanwhile. So `attempt`
// is repeated for two seconds while it fails for that. GetLastError() has the cause of a failure.
bool retry_while_locked(const std::function<bool()>& attempt);

// Opens folders too, and retries while the file is locked. GetLastError() has the cause of a failure.
Handle open_file(const std::filesystem::path& path, DWORD access, DWORD share = share_all,
                 DWORD disposition = OPEN_EXISTING, DWORD flags = 0);

// For a call that fills a buffer, and returns at least the buffer's size if that is too small. Empty on a failure.
std::wstring text_from(const std::function<DWORD(wchar_t* buffer, DWORD size)>& call);

} // namespace preheat::platform
