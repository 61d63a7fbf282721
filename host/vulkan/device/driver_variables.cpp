#include "host/vulkan/device/driver_variables.hpp"

#include "host/core/platform/paths.hpp"
#include "host/core/platform/this_process.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <filesystem>

namespace preheat::vulkan {
namespace {

// Those in lower case are Mesa's driconf options, each of which can also be set as a variable.
constexpr std::array prefixes{"ACO_", "AMD_",  "ANV_", "INTEL_", "IR3_", "LP_NATIVE_", "MESA_", "NAK_", "NIR_",
                              "NVK_", "RADV_", "TU_",  "__GL_",  "anv_", "nvk_",       "radv_", "tu_",  "vk_"};

// A variable whose name contains one of these is not recorded, so a worker inherits it from the command.
constexpr std::array excluded_parts{
    // These choose files, or make the driver write some.
    "CACHE", "DIR", "DUMP", "FILE", "LOG", "MEASURE", "PARSE", "PATH", "REPLACE", "TRACE",
    // These choose a GPU, which a worker finds by its ids, or a library to load.
    "DEVICE_SELECT", "LOADER",
    // The executable's name is kept apart.
    "EXECUTABLE_OVERRIDE", "PROCESS_NAME",
    // These are for presentation or OpenGL, so changing one must not make everything stale.
    "MESA_EXTENSION_", "MESA_GL", "MaxFramesAllowed", "OSD", "SYNC_", "THREADED_", "VRR", "WSI", "YIELD", "_wsi_",
    "_x11_", "_xwayland_"};

// RADV compiles other code when this names a file that exists, whatever is in it. Each gamescope session names a new
// temporary file, so one that always exists stands for them all.
constexpr std::string_view shading_rate_file = "RADV_FORCE_VRS_CONFIG_FILE";
constexpr const char* any_existing_file = "/dev/null";

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// A variable such as RADV_DEBUG is a list of options.
std::string without_options_that_write(const std::string& list) {
    std::vector<std::string> options;
    boost::split(options, list, boost::is_any_of(", :;"));
    std::erase_if(options, [](const std::string& option) {
        return option.empty() || option == "hang" || option == "mda" || has(option, "dump") || has(option, "history") ||
               has(option, "trace");
    });
    return boost::join(options, ",");
}

} // namespace

bool is_driver_variable(std::string_view name) {
    return name == shading_rate_file ||
           (std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); }) &&
            std::ranges::none_of(excluded_parts, [&](const char* part) { return has(name, part); }) && !has(name, "="));
}

DriverVariables driver_variables_in(const DriverVariables& environment) {
    DriverVariables variables;
    for (const auto& [name, given] : environment) {
        if (!is_driver_variable(name)) {
            continue;
        }
        std::string value = name.ends_with("_DEBUG") ? without_options_that_write(given) : given;
        const bool is_path = value.find_first_of("/\\") != std::string::npos;
        if (name == shading_rate_file) {
            if (std::error_code missing; std::filesystem::exists(value, missing)) {
                variables.emplace(name, any_existing_file);
            }
        } else if (!value.empty() && !is_path) {
            variables.emplace(name, std::move(value));
        }
    }
    return variables;
}

DriverVariables own_driver_variables() {
    return driver_variables_in(platform::own_variables());
}

std::string own_name_for_driver(const std::string& path) {
    for (const char* variable : {executable_variable, "MESA_PROCESS_NAME"}) {
        if (auto name = platform::environment_variable(variable)) {
            return std::move(*name);
        }
    }
    return path.substr(path.find_last_of("/\\") + 1);
}

} // namespace preheat::vulkan
