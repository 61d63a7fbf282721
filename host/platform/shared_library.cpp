#include "host/platform/shared_library.hpp"

#include "host/base/error.hpp"

#include <boost/dll/shared_library.hpp>

namespace preheat::platform {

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

SharedLibrary::SharedLibrary(const std::filesystem::path& file)
    : SharedLibrary(std::filesystem::absolute(file), false) {}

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
