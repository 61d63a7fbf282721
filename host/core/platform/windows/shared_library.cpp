#include "host/core/platform/shared_library.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/windows/system.hpp"

namespace preheat::platform {
namespace {

namespace fs = std::filesystem;

std::string cause_of(DWORD code) {
    // Windows' own texts for these do not say what is wrong.
    switch (code) {
    case ERROR_MOD_NOT_FOUND:
        return "it, or a DLL that it needs, is not there";
    case ERROR_PROC_NOT_FOUND:
        return "a DLL that it needs lacks a function";
    case ERROR_BAD_EXE_FORMAT:
        return "it is no DLL for 64-bit Windows, or is cut short";
    default:
        return error_text(code);
    }
}

void remove_copy(const fs::path* copy) {
    DeleteFileW(copy->c_str());
    delete copy;
}

// Removes what a kill has left. A copy that is loaded cannot be removed, and a new one may be about to be loaded.
void sweep(const fs::path& folder) {
    std::error_code ignored;
    for (fs::directory_iterator copy{folder, ignored}; copy != end(copy); copy.increment(ignored)) {
        if (last_write_time(*copy, ignored) < fs::file_time_type::clock::now() - std::chrono::hours{1}) {
            DeleteFileW(copy->path().c_str());
        }
    }
}

} // namespace

struct SharedLibrary::Loaded {
    std::shared_ptr<const fs::path> copy; // The file is removed after the library is freed.
    std::unique_ptr<std::remove_pointer_t<HMODULE>, decltype(&FreeLibrary)> module{nullptr, FreeLibrary};
};

SharedLibrary::SharedLibrary(const fs::path& file, bool from_system) : m_library(std::make_shared<Loaded>()) {
    // Neither the working folder nor PATH is searched, and no dialogue box tells of a bad file.
    const DWORD search = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (from_system ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
    DWORD error_mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &error_mode);
    m_library->module.reset(LoadLibraryExW(file.c_str(), nullptr, search));
    const DWORD cause = GetLastError();
    SetThreadErrorMode(error_mode, nullptr);
    if (m_library->module == nullptr) {
        fail("{}{}", from_system ? file.string() + ": " : "", cause_of(cause));
    }
}

SharedLibrary::SharedLibrary(const fs::path& file) : SharedLibrary(absolute(file).make_preferred(), false) {}

SharedLibrary SharedLibrary::private_copy(const fs::path& file) {
    const Bytes bytes = read_file(file, max_copied_bytes);
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error) / "preheat-plugins";
    if (error) {
        fail("no copy of it can be made, because there is no folder for temporary files: {}", error.message());
    }
    make_folders(folder);
    sweep(folder);
    const std::shared_ptr<const fs::path> copy{
        new fs::path{folder / format("{:016x}-{}", unique_id().short_form(), file.filename().string())}, remove_copy};
    write_new_file(*copy, bytes);
    SharedLibrary library{*copy};
    library.m_library->copy = copy;
    return library;
}

SharedLibrary SharedLibrary::vulkan_loader() {
    return {"vulkan-1.dll", true};
}

bool SharedLibrary::has_library_suffix(const fs::path& file) {
    return _wcsicmp(file.extension().c_str(), L".dll") == 0;
}

SharedLibrary::Function SharedLibrary::function(const char* name) const {
    return reinterpret_cast<Function>(GetProcAddress(m_library->module.get(), name));
}

} // namespace preheat::platform
