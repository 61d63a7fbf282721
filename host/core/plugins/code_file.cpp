#include "host/core/plugins/code_file.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"

#include <map>
#include <mutex>

namespace preheat::plugins {
namespace {

Hash version_now(const std::filesystem::path& path) {
    try {
        return platform::file_state(path).version;
    } catch (const Error&) {
        return unique_id(); // Code whose file is unknown equals no other.
    }
}

using Entry = const preheat_library* (*)();

Entry entry_of(const platform::SharedLibrary& library) {
    const platform::SharedLibrary::Function entry = library.function("preheat_entry");
    if (entry == nullptr) {
        fail("it is not a plugin, because it does not export preheat_entry.");
    }
    return reinterpret_cast<Entry>(entry);
}

struct EarlierLoad {
    const void* address = nullptr;
    Hash version;
};

} // namespace

CodeFile CodeFile::holding(const void* address) {
    const std::filesystem::path module = platform::module_holding(address);
    return {module, version_now(module)};
}

bool CodeFile::is_current() const {
    return version_now(path) == version;
}

Hash CodeFile::hash() const {
    try {
        const Hash content = platform::hash_file(path);
        return is_current() ? content : version;
    } catch (const Error&) {
        return version;
    }
}

LoadedFile load_plugin_file(const std::filesystem::path& file) {
    std::error_code error;
    const std::filesystem::path path = canonical(file, error);
    if (error || !is_regular_file(path, error)) {
        fail("{}.", error ? error.message() : "it is not a regular file");
    }

    // While a library is loaded, the system answers its path with that code, even if the file is a new one.
    static std::mutex mutex;
    // Never destroyed: a thread may still load a plugin as the game exits.
    static auto& earlier_loads = *new std::map<std::filesystem::path, EarlierLoad>;
    const std::lock_guard lock{mutex};
    EarlierLoad& earlier = earlier_loads[path];
    const bool still_loaded = earlier.address != nullptr && platform::module_holding(earlier.address) == path;

    const Hash before = version_now(path);
    const platform::SharedLibrary library{path};
    const Entry entry = entry_of(library);
    if (!still_loaded) {
        earlier = {reinterpret_cast<const void*>(entry), version_now(path) == before ? before : unique_id()};
    }
    return {library, entry(), {path, earlier.version}};
}

LoadedFile load_private_copy(const std::filesystem::path& file) {
    // Taken first, so a file that changes meanwhile is not current.
    const Hash version = version_now(file);
    const platform::SharedLibrary library = platform::SharedLibrary::private_copy(file);
    return {library, entry_of(library)(), {file, version}};
}

} // namespace preheat::plugins
