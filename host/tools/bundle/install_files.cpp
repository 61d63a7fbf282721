#include "host/tools/bundle/install_files.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/layer_files.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/shared_library.hpp"

#include <algorithm>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;

// By file name, without the suffix.
std::map<std::string, fs::path> installed_plugins() {
    std::map<std::string, fs::path> files;
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator{platform::install_plugin_folder(), ignored}) {
        if (platform::SharedLibrary::has_library_suffix(file)) {
            files[file.stem().string()] = file;
        }
    }
    return files;
}

// They lie where an install has them, so that a carried command can make bundles too.
void add_licence(Contents& contents, const SetFile& set, const std::string& name) {
    const std::string path = format("share/preheat/licences/{}.txt", name);
    if (const Part* library = find_part(set.libraries, name)) {
        contents.add_licences(*library);
    } else if (exists(platform::install_folder() / path)) {
        contents.add(path, platform::install_folder() / path);
    } else {
        refuse(
            "{}: the bundle would carry {} without its licence, because {} is missing. Add [library.{}] with the key "
            "licence.",
            set.file.string(), name, (platform::install_folder() / path).string(), name);
    }
}

} // namespace

void add_installed_plugins(Contents& contents, const SetFile& set) {
    const auto installed = installed_plugins();
    for (const std::string& name : set.preheat_plugins) {
        const auto found = installed.find(config::lower(name));
        if (found == installed.end()) {
            std::vector<std::string> names;
            std::ranges::transform(installed, std::back_inserter(names), [](const auto& file) { return file.first; });
            set.head.section.refuse_key("preheat_plugins",
                                        format("this Preheat has no plugin file \"{}\".{}", config::excerpt(name),
                                               config::suggestion(name, names)));
        }
        contents.add(format("{}/{}", config::set_plugins, found->second.filename().string()), found->second);
        add_licence(contents, set, "preheat");
    }
}

void add_installed_command(Contents& contents, const SetFile& set) {
    const fs::path program = platform::own_program();
    contents.add(program.extension() == ".exe" ? "bin/preheat.exe" : "bin/preheat", program, Contents::Mode::as_found);
    add_licence(contents, set, "preheat");
    // Without it, the carried `preheat run` would start a game and do nothing for it.
    for (const char* path : {platform::layer_library_path, platform::layer_manifest_path}) {
        contents.add(path, platform::install_folder() / path);
    }
    // Only Preheat for Linux has helper programs, and not every install has the 32-bit part.
    for (const char* path : {"libexec/preheat", platform::part_for_32_bits::layer, platform::part_for_32_bits::manifest,
                             platform::part_for_32_bits::plugins}) {
        if (exists(platform::install_folder() / path)) {
            contents.add(path, platform::install_folder() / path, Contents::Mode::as_found);
        }
    }
    std::vector<fs::path> plugins;
    for (const auto& [name, file] : installed_plugins()) {
        contents.add("lib/preheat/" + file.filename().string(), file);
        plugins.push_back(file);
    }
    // The command's own search path has this folder.
    for (const auto& [name, file] : platform::libraries_to_carry(plugins)) {
        contents.add("lib/preheat/libraries/" + name, file);
        add_licence(contents, set, name.substr(0, name.find('.')));
    }
}

} // namespace preheat::bundle
