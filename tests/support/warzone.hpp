#pragma once
#include "tests/support/process.hpp"

#include <set>

namespace preheat::test {

inline constexpr const char* warzone_archive = "/usr/share/games/warzone2100/base.wz";

// Each release of the game has its own shaders, so they are counted here by their names, from an unpacked copy.
// Version 4.3.3 has 25 modules and 48 sources, which make 47 distinct programs for Vulkan and 22 for OpenGL.
struct WarzoneShaders {
    size_t modules = 0;
    size_t sources = 0;
    std::set<std::string> for_vulkan;
    std::set<std::string> for_opengl;

    WarzoneShaders() {
        const TempFolder folder;
        run({"cmake", "-E", "chdir", folder.path(), "cmake", "-E", "tar", "xf", warzone_archive, "shaders"});
        for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{folder / "shaders"}) {
            const std::string suffix = file.extension().string();
            if (suffix == ".spv" || suffix == ".vert" || suffix == ".frag") {
                ++(suffix == ".spv" ? modules : sources);
                (contains(file.generic_string(), "shaders/vk/") ? for_vulkan : for_opengl).insert(read_file(file));
            }
        }
    }
};

} // namespace preheat::test
