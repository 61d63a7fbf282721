#include "tests/support/drivers.hpp"

#include <sstream>

namespace preheat::test {
namespace {

// Read before the tests give XDG_CACHE_HOME a folder of their own.
const std::string users_cache = std::getenv("XDG_CACHE_HOME") != nullptr ? std::getenv("XDG_CACHE_HOME")
                                : std::getenv("HOME") != nullptr         ? std::getenv("HOME") + std::string{"/.cache"}
                                                                         : "";

} // namespace

Variables fetched_driver(const std::string& name) {
    const std::filesystem::path file = users_cache + "/preheat-drivers/" + name + "/environment";
    if (!exists(file)) {
        throw std::runtime_error{file.string() + " is missing. Run tests/drivers/fetch " + name};
    }
    Variables variables{{"MESA_SHADER_CACHE_DISABLE", "true"}, {"VK_INSTANCE_LAYERS", ""}};
    std::istringstream lines{read_file(file)};
    for (std::string key, value; std::getline(lines, key, '=') && std::getline(lines, value);) {
        variables[key] = value;
    }
    if (variables.contains("VK_LAYER_PATH")) {
        variables["VK_LAYER_PATH"] += ':' + (build_folder() / "tests/lib/layers").string();
        variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation";
        // Its own cache would let a module that it has seen once go unchecked.
        variables["VK_LAYER_CHECK_SHADERS_CACHING"] = "0";
    }
    return variables;
}

} // namespace preheat::test
