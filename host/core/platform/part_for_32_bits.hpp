// What an install has for 32-bit games: a layer, the plugins that it loads, and a worker. docs/32-bit-games.md
// describes them.
#pragma once

namespace preheat::platform {

// Such a process has 4 GiB of address space at most, and a game may need nearly all of it.
inline constexpr bool is_32_bit_process = sizeof(void*) == 4;

// These paths start at the install's folder.
namespace part_for_32_bits {
inline constexpr const char* layer = "lib32/libVkLayer_preheat.so";
inline constexpr const char* manifest = "share/vulkan/implicit_layer.d/preheat-i386.json";
inline constexpr const char* plugins = "lib32/preheat";
inline constexpr const char* worker = "lib32/preheat/worker";

bool is_installed(const char* path);
} // namespace part_for_32_bits

// Any other plugin folder has its 32-bit plugins in this subfolder.
inline constexpr const char* subfolder_for_32_bits = "lib32";

#ifdef _WIN32
inline constexpr const char* how_to_get_32_bit_part = "Preheat has one only for Linux";
#else
inline constexpr const char* how_to_get_32_bit_part =
    "Install the package preheat-i386, or an archive of Preheat that has the folder lib32";
#endif
inline constexpr const char* how_to_get_32_bit_driver =
    "Install the 32-bit Vulkan loader and your GPU's 32-bit driver: on Debian and Ubuntu, libvulkan1:i386 and "
    "mesa-vulkan-drivers:i386, or NVIDIA's i386 libraries";

} // namespace preheat::platform
