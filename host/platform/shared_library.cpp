#include "host/platform/shared_library.hpp"

#include "host/base/error.hpp"
#include "host/platform/files.hpp"

#include <boost/dll/shared_library.hpp>
#include <link.h>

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

} // namespace

SharedLibrary::SharedLibrary(const std::filesystem::path& file, bool from_system) {
    namespace mode = boost::dll::load_mode;
    try {
        // Only the throwing overload keeps the loader's message.
        m_library = std::make_shared<boost::dll::shared_library>(
            file, mode::rtld_now | mode::rtld_local | (from_system ? mode::search_system_folders : mode::default_mode));
    } catch (const std::system_error& error) {
        const std::string message = error.what();
        const std::string opening = "(dlerror: ";
        const size_t start = message.find(opening);
        throw Error{start == std::string::npos
                        ? message
                        : message.substr(start + opening.size(), message.rfind(')') - start - opening.size())};
    }
}

SharedLibrary::SharedLibrary(const std::filesystem::path& file) : SharedLibrary(whole_library(file), false) {}

SharedLibrary SharedLibrary::vulkan_loader() {
    return {"libvulkan.so.1", true};
}

bool SharedLibrary::has_library_suffix(const std::filesystem::path& file) {
    return file.extension() == boost::dll::shared_library::suffix();
}

SharedLibrary::Function SharedLibrary::function(const char* name) const {
    return m_library->has(name) ? &m_library->get<void()>(name) : nullptr;
}

} // namespace preheat::platform
