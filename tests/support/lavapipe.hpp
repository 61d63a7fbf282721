#pragma once
#include "tests/support/process.hpp"

namespace preheat::test {

// With these a program sees lavapipe alone, through the validation layer and below it the test layer, which
// writes its events to `layer_log`.
inline Variables checked_lavapipe(const std::filesystem::path& layer_log) {
    std::string driver;
    for (const auto& file : std::filesystem::directory_iterator{"/usr/share/vulkan/icd.d"}) {
        if (file.path().filename().string().starts_with("lvp_icd")) {
            driver += file.path().string() + ':';
        }
    }
    return {{"VK_DRIVER_FILES", driver},
            {"VK_LAYER_PATH", "/usr/share/vulkan/explicit_layer.d:" + (build_folder() / "tests/lib/layers").string()},
            {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation:VK_LAYER_PREHEAT_test"},
            // The layer's own cache would let a module that it has seen once go unchecked.
            {"VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT"},
            {"XDG_RUNTIME_DIR", layer_log.parent_path()},
            {"TEST_LAYER_LOG", layer_log}};
}

// How many of the test layer's events start with `event`.
inline int count_events(const std::filesystem::path& layer_log, const std::string& event) {
    const std::string lines = '\n' + (exists(layer_log) ? read_file(layer_log) : "");
    int count = 0;
    for (size_t at = lines.find('\n' + event); at != std::string::npos; at = lines.find('\n' + event, at + 1)) {
        ++count;
    }
    return count;
}

} // namespace preheat::test
