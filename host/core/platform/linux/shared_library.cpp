#include "host/core/platform/shared_library.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace preheat::platform {
namespace {

// The loader maps a file that is cut short, as one being copied is, and dies of SIGBUS on touching it.
std::filesystem::path whole_library(const std::filesystem::path& path) {
    const InputFile file{path};
    ElfW(Ehdr) header{};
    file.read_at(0, reinterpret_cast<char*>(&header), sizeof header);
    const bool is_elf = std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    for (size_t i = 0; is_elf && header.e_phentsize == sizeof(ElfW(Phdr)) && i != header.e_phnum; ++i) {
        ElfW(Phdr) segment{};
        file.read_at(header.e_phoff + i * sizeof segment, reinterpret_cast<char*>(&segment), sizeof segment);
        if (segment.p_offset + segment.p_filesz > file.size()) {
            fail("the file is cut short, at byte {}", file.size());
        }
    }
    return std::filesystem::absolute(path);
}

// A file in memory, which needs no folder that allows programs and leaves nothing behind.
class MemoryFile {
public:
    explicit MemoryFile(const std::string& name) : m_file(memfd_create(name.c_str(), MFD_CLOEXEC)) {}
    ~MemoryFile() {
        // The loader knows a library by its path, so the number must not come again for one that could not be unloaded.
        if (void* still_loaded = dlopen(path().c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
            dlclose(still_loaded);
            m_file.release();
        }
    }

    void fill(ByteView bytes) const {
        // After a write that a limit on file sizes has cut short, another would raise SIGXFSZ in the game.
        if (!m_file || write(m_file.number(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
            fail("no copy of it can be made: {}", error_text(errno));
        }
    }
    // A debugger would take "self" for itself.
    [[nodiscard]] std::filesystem::path path() const { return m_process / "fd" / std::to_string(m_file.number()); }

private:
    std::filesystem::path m_process = std::filesystem::weakly_canonical("/proc/self");
    Descriptor m_file;
};

} // namespace

// Boost.DLL is not used here, because it gives the loader's message only as a part of its own.
struct SharedLibrary::Loaded {
    std::shared_ptr<MemoryFile> copy; // It is closed after the library.
    std::unique_ptr<void, int (*)(void*)> handle{nullptr, dlclose};
};

// dlopen() searches the system's folders for a name that has no slash.
SharedLibrary::SharedLibrary(const std::filesystem::path& file, bool /*from_system*/)
    : m_library(std::make_shared<Loaded>()) {
    m_library->handle.reset(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!m_library->handle) {
        fail("{}", text_of(dlerror()));
    }
}

SharedLibrary::SharedLibrary(const std::filesystem::path& file) : SharedLibrary(whole_library(file), false) {}

SharedLibrary SharedLibrary::private_copy(const std::filesystem::path& file) {
    const Bytes bytes = read_file(file, max_copied_bytes);
    const auto copy = std::make_shared<MemoryFile>(file.filename().string().substr(0, 200));
    copy->fill(bytes);
    SharedLibrary library{copy->path()};
    library.m_library->copy = copy;
    return library;
}

SharedLibrary SharedLibrary::vulkan_loader() {
    return {"libvulkan.so.1", true};
}

bool SharedLibrary::has_library_suffix(const std::filesystem::path& file) {
    return file.extension() == ".so";
}

SharedLibrary::Function SharedLibrary::function(const char* name) const {
    return reinterpret_cast<Function>(dlsym(m_library->handle.get(), name));
}

} // namespace preheat::platform
