#include "host/core/platform/layer_files.hpp"

#include "host/core/platform/paths.hpp"

#include <sstream>

namespace preheat::platform {
namespace {

std::filesystem::path data_folder() {
    return install_folder() / "share";
}

std::string data_folders() {
    return environment_variable("XDG_DATA_DIRS").value_or("/usr/local/share:/usr/share");
}

} // namespace

const char* const layer_library_path = "lib/libVkLayer_preheat.so";

bool loader_finds_layer() {
    std::error_code missing;
    std::istringstream folders{data_folders()};
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (equivalent(folder, data_folder(), missing)) {
            return true;
        }
    }
    const std::filesystem::path users = user_folder(UserFolder::data).parent_path();
    // The archive's `install` puts a link there, to a manifest of this install.
    const auto manifest =
        canonical(users / std::filesystem::path{layer_manifest_path}.lexically_relative("share"), missing);
    return equivalent(users, data_folder(), missing) || starts_with_folder(manifest, data_folder());
}

std::map<std::string, std::string> variables_to_find_layer() {
    return {{"XDG_DATA_DIRS", loader_finds_layer() ? data_folders() : data_folder().string() + ':' + data_folders()}};
}

} // namespace preheat::platform
