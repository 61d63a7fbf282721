#include "host/core/platform/paths.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/linux/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

namespace preheat::platform {
namespace {

struct ModuleSearch {
    uintptr_t address;
    std::array<char, PATH_MAX> name{};
};

int copy_name_if_module_holds_address(dl_phdr_info* module, size_t /*size*/, void* context) {
    auto& search = *static_cast<ModuleSearch*>(context);
    const auto holds_address = [&](const ElfW(Phdr) & segment) {
        return segment.p_type == PT_LOAD && search.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz;
    };
    if (std::none_of(module->dlpi_phdr, module->dlpi_phdr + module->dlpi_phnum, holds_address)) {
        return 0;
    }
    std::string_view{module->dlpi_name}.copy(search.name.data(), search.name.size() - 1);
    return 1;
}

// The lines of that file begin with a range of addresses, and have no slash before the path.
std::filesystem::path file_mapped_at(uint64_t address) {
    std::istringstream lines = system_file("/proc/self/maps");
    for (std::string line; std::getline(lines, line);) {
        char* dash = nullptr;
        const bool is_in_range =
            std::strtoull(line.c_str(), &dash, 16) <= address && address < std::strtoull(dash + 1, nullptr, 16);
        if (const size_t start = line.find('/'); is_in_range && start != std::string::npos) {
            return line.substr(start);
        }
    }
    return {};
}

// The lines of that file are like XDG_DOWNLOAD_DIR="$HOME/Descargas".
bool is_xdg_user_folder(const std::filesystem::path& real) {
    std::istringstream lines = system_file(user_folder(UserFolder::config).parent_path() / "user-dirs.dirs");
    for (std::string name, folder; std::getline(lines, name, '"') && std::getline(lines, folder, '"');) {
        if (constexpr std::string_view home = "$HOME"; folder.starts_with(home)) {
            folder.replace(0, home.size(), home_folder().string());
        }
        if (std::error_code missing; equivalent(real, folder, missing)) {
            return true;
        }
    }
    return false;
}

bool belongs_to_system(std::string_view library) {
    constexpr std::array names{"ld-",    "ld64.",     "libc.",      "libm.",    "libdl.",   "libpthread.",
                               "librt.", "libgcc_s.", "libstdc++.", "libasan.", "libtsan.", "libubsan."};
    return std::ranges::any_of(names, [&](const char* name) { return library.starts_with(name); });
}

// Null stands for the program. Returns the module's file.
std::filesystem::path add_needs(const char* name, std::map<std::string, std::filesystem::path>& libraries) {
    const std::unique_ptr<void, int (*)(void*)> handle{dlopen(name, RTLD_LAZY | RTLD_LOCAL), dlclose};
    link_map* module = nullptr;
    if (!handle || dlinfo(handle.get(), RTLD_DI_LINKMAP, &module) != 0) {
        fail("{}", dlerror());
    }
    uintptr_t names = 0;
    std::vector<uintptr_t> needed;
    for (const ElfW(Dyn)* entry = module->l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) {
            // On most processors the loader has made it absolute.
            names = entry->d_un.d_ptr + (entry->d_un.d_ptr < module->l_addr ? module->l_addr : 0);
        } else if (entry->d_tag == DT_NEEDED) {
            needed.push_back(entry->d_un.d_val);
        }
    }
    for (const uintptr_t offset : needed) {
        const char* library = reinterpret_cast<const char*>(names + offset);
        if (!belongs_to_system(library) && libraries.try_emplace(library).second) {
            libraries[library] = add_needs(library, libraries);
        }
    }
    return module->l_name;
}

} // namespace

std::optional<std::string> exact_variable(const std::string& name) {
    // A set-uid or capable program, such as a compositor, must not load what its caller names.
    const char* value = secure_getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>{value} : std::nullopt;
}

std::filesystem::path home_folder() {
    return environment_variable("HOME").value_or("");
}

std::vector<std::filesystem::path> steam_installs() {
    std::vector<std::filesystem::path> installs;
    if (const std::filesystem::path data = user_folder(UserFolder::data); !data.empty()) {
        installs.push_back(data.parent_path() / "Steam");
    }
    if (const std::filesystem::path home = home_folder(); !home.empty()) {
        // Valve's, Debian's, Flatpak's and Snap's.
        for (const char* install :
             {".steam/steam", ".steam/root", ".local/share/Steam", ".steam/debian-installation",
              ".var/app/com.valvesoftware.Steam/.local/share/Steam", "snap/steam/common/.local/share/Steam"}) {
            installs.push_back(home / install);
        }
    }
    return installs;
}

std::filesystem::path default_user_folder(UserFolder kind) {
    constexpr std::array under_home{".config", ".cache", ".local/share", ".local/state"};
    const std::filesystem::path home = home_folder();
    return home.empty() ? home : home / under_home.at(static_cast<size_t>(kind)) / "preheat";
}

bool is_special_folder(const std::filesystem::path& real) {
    constexpr std::array systems{"/app/",   "/bin/", "/boot/", "/dev/",  "/etc/",  "/gnu/", "/lib/", "/lib32/",
                                 "/lib64/", "/nix/", "/proc/", "/sbin/", "/snap/", "/sys/", "/usr/", "/var/lib/"};
    const std::string text = real.string() + '/';
    struct statx folder {};
    struct statx parent {};
    return std::ranges::any_of(systems, [&](const char* one) { return text.starts_with(one); }) ||
           !real.parent_path().has_relative_path() || is_xdg_user_folder(real) ||
           statx(AT_FDCWD, real.c_str(), 0, STATX_MODE, &folder) != 0 ||
           statx(AT_FDCWD, real.parent_path().c_str(), 0, 0, &parent) != 0 || (folder.stx_mode & S_ISVTX) != 0 ||
           (folder.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
           std::pair{folder.stx_dev_major, folder.stx_dev_minor} !=
               std::pair{parent.stx_dev_major, parent.stx_dev_minor};
}

std::filesystem::path resolved_path(const std::filesystem::path& path, std::error_code& error) {
    return weakly_canonical(absolute(path), error);
}

// The name that dladdr() returns is freed if another thread unloads the library. During dl_iterate_phdr(), none can.
std::filesystem::path module_holding(const void* address) {
    ModuleSearch result{reinterpret_cast<uintptr_t>(address)};
    dl_iterate_phdr(copy_name_if_module_holds_address, &result);
    std::error_code ignored;
    // The program itself has no name in the loader's list.
    return result.name[0] != '\0' ? std::filesystem::canonical(result.name.data(), ignored) : own_program();
}

std::filesystem::path own_program() {
    // After `ld.so PROGRAM` the system has loaded no interpreter, and takes ld.so for the program. But ld.so has noted
    // where it has put the program's headers.
    if (getauxval(AT_BASE) == 0) {
        if (std::filesystem::path program = file_mapped_at(getauxval(AT_PHDR)); !program.empty()) {
            return program;
        }
    }
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::map<std::string, std::filesystem::path> libraries_to_carry(const std::vector<std::filesystem::path>& plugins) {
    std::map<std::string, std::filesystem::path> libraries;
    add_needs(nullptr, libraries);
    for (const std::filesystem::path& plugin : plugins) {
        add_needs(plugin.c_str(), libraries);
    }
    return libraries;
}

} // namespace preheat::platform
