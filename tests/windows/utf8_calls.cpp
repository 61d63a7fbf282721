// The linker sends the test layer's calls here, since it runs in programs of any code page.
#include <io.h>

#include <filesystem>
#include <map>
#include <mutex>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* __wrap_getenv(const char* name) {
    static std::mutex mutex;
    static std::map<std::wstring, std::string> texts;
    const std::lock_guard lock{mutex};
    const wchar_t* value = _wgetenv(std::filesystem::path{name}.c_str());
    return value == nullptr ? nullptr
                            : texts.try_emplace(value, std::filesystem::path{value}.string()).first->second.c_str();
}

int __wrap_open(const char* path, int flags, int mode) {
    return _wopen(std::filesystem::path{path}.c_str(), flags, mode);
}

int __wrap_access(const char* path, int mode) {
    return _waccess(std::filesystem::path{path}.c_str(), mode);
}
}
// NOLINTEND(readability-identifier-naming)
