#pragma once
#include <filesystem>
#include <memory>

namespace preheat::platform {

// A library that is loaded with every symbol bound at once and none shared. Copies keep it loaded.
class SharedLibrary {
public:
    // Throws an Error with the system loader's own message.
    explicit SharedLibrary(const std::filesystem::path& file);
    // Loads a copy of the file, so that the file may be written to or replaced while the code runs.
    static SharedLibrary private_copy(const std::filesystem::path& file);
    // Loads the Vulkan loader from the system's search path.
    static SharedLibrary vulkan_loader();
    static bool has_library_suffix(const std::filesystem::path& file);

    using Function = void (*)();
    // Returns null if the library does not export it.
    [[nodiscard]] Function function(const char* name) const;

private:
    struct Loaded;
    static constexpr uint64_t max_copied_bytes = 256 << 20;

    SharedLibrary(const std::filesystem::path& file, bool from_system);

    std::shared_ptr<Loaded> m_library;
};

} // namespace preheat::platform
