// Where the Vulkan layer lies, from the install's folder. The manifest names the library by a relative path.
#pragma once

namespace preheat::platform {

inline constexpr const char* layer_library_path = "lib/libVkLayer_preheat.so";
inline constexpr const char* layer_manifest_path = "share/vulkan/implicit_layer.d/preheat.json";

} // namespace preheat::platform
