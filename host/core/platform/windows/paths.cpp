#include "host/core/platform/paths.hpp"

#include "host/core/platform/windows/system.hpp"

#include <shlobj.h>

#include <algorithm>
#include <array>

namespace preheat::platform {
namespace {

namespace fs = std::filesystem;

fs::path known_folder(const KNOWNFOLDERID& id) {
    wchar_t* text = nullptr;
    fs::path folder = SUCCEEDED(SHGetKnownFolderPath(id, KF_FLAG_DONT_VERIFY, nullptr, &text)) ? text : L"";
    CoTaskMemFree(text);
    return folder;
}

// In the letter case that it has on the disk. Empty if it is not there.
fs::path final_path(const fs::path& path) {
    const Handle file = open_file(path, 0);
    if (!file) {
        return {};
    }
    const std::wstring name =
        text_from([&](wchar_t* buffer, DWORD size) { return GetFinalPathNameByHandleW(file.get(), buffer, size, 0); });
    // "\\?\C:\...". A drive on the network has another form, which std::filesystem cannot take apart.
    return name.size() > 6 && name[5] == L':' ? fs::path{name.substr(4)} : path;
}

fs::path file_of(HMODULE module) {
    return final_path(text_from([&](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(module, buffer, size); }));
}

} // namespace

std::optional<std::string> exact_variable(const std::string& name) {
    const std::wstring key = widen(name);
    if (GetEnvironmentVariableW(key.c_str(), nullptr, 0) == 0) {
        return std::nullopt;
    }
    return narrow(
        text_from([&](wchar_t* buffer, DWORD size) { return GetEnvironmentVariableW(key.c_str(), buffer, size); }));
}

fs::path home_folder() {
    const auto named = environment_variable("USERPROFILE");
    return named ? fs::path{*named} : known_folder(FOLDERID_Profile);
}

std::vector<fs::path> steam_installs() {
    const fs::path install = text_from([](wchar_t* buffer, DWORD size) -> DWORD {
        DWORD bytes = size * sizeof(wchar_t);
        const LSTATUS status = RegGetValueW(HKEY_CURRENT_USER, LR"(Software\Valve\Steam)", L"SteamPath", RRF_RT_REG_SZ,
                                            nullptr, buffer, &bytes);
        return status == ERROR_SUCCESS ? std::wcslen(buffer) : status == ERROR_MORE_DATA ? size : 0;
    });
    return install.empty() ? std::vector<fs::path>{} : std::vector{install};
}

fs::path default_user_folder(UserFolder kind) {
    const fs::path known = known_folder(kind == UserFolder::config ? FOLDERID_RoamingAppData : FOLDERID_LocalAppData);
    return known.empty() ? known : known / (kind == UserFolder::cache ? LR"(preheat\cache)" : L"preheat");
}

fs::path resolved_path(const fs::path& path, std::error_code& error) {
    fs::path existing = absolute(path, error);
    fs::path rest;
    for (; existing.has_relative_path(); existing = existing.parent_path()) {
        if (const fs::path real = final_path(existing); !real.empty()) {
            return rest.empty() ? real : real / rest;
        }
        rest = rest.empty() ? existing.filename() : existing.filename() / rest;
    }
    return existing / rest;
}

fs::path module_holding(const void* address) {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       static_cast<const wchar_t*>(address), &module);
    return file_of(module);
}

fs::path own_program() {
    return file_of(nullptr);
}

// Every library is linked in.
std::map<std::string, fs::path> libraries_to_carry(const std::vector<fs::path>& /*plugins*/) {
    return {};
}

bool is_special_folder(const fs::path& real) {
    std::error_code missing;
    for (fs::path folder = real; folder.has_relative_path(); folder = folder.parent_path()) {
        if (equivalent(folder, known_folder(FOLDERID_Windows), missing)) {
            return true;
        }
    }
    const std::array known{FOLDERID_Desktop, FOLDERID_Documents, FOLDERID_Downloads, FOLDERID_ProgramFiles,
                           FOLDERID_ProgramFilesX86};
    std::array<wchar_t, 4096> volume{};
    return std::ranges::any_of(known, [&](const auto& id) { return equivalent(real, known_folder(id), missing); }) ||
           GetVolumePathNameW(real.c_str(), volume.data(), static_cast<DWORD>(volume.size())) == 0 ||
           equivalent(real, volume.data(), missing);
}

} // namespace preheat::platform
