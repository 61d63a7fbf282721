// Where the Vulkan layer lies, and how the loader comes to find it.
#pragma once
#include <map>
#include <string>

namespace preheat::platform {

// From the install's folder. The manifest names the library by a relative path.
extern const char* const layer_library_path;
inline constexpr const char* layer_manifest_path = "share/vulkan/implicit_layer.d/preheat.json";

// Whether it does so in a program that gets no more variables than we have.
bool loader_finds_layer();
// With these it does, and takes this install's if another Preheat is installed too.
std::map<std::string, std::string> variables_to_find_layer();

} // namespace preheat::platform
