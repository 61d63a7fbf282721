#include "host/tools/dxvk/installation.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/child_process.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/launches.hpp"
#include "host/shaders/scan/walk.hpp"
#include "host/tools/launcher/games.hpp"

#include <algorithm>

namespace preheat::dxvk {
namespace {

namespace fs = std::filesystem;
using runtime::DxvkLibrary;
using runtime::DxvkNote;

constexpr uint64_t max_library_bytes = 512 << 20;
constexpr uint64_t max_config_bytes = 1 << 20;

// Both of DXVK's libraries read this variable. Wine's own DLLs and those of mods do not have its name.
constexpr std::string_view mark_of_dxvk = "DXVK_CONFIG_FILE";

struct Library {
    fs::path file;
    Hash content;
    bool is_dll = false;
};

uint32_t number_at(ByteView bytes, size_t offset, size_t size) {
    uint32_t number = 0;
    for (size_t index = 0; index != size && offset + index < bytes.size(); ++index) {
        number |= uint32_t{static_cast<uint8_t>(bytes[offset + index])} << (8 * index);
    }
    return number;
}

// A DLL has the offset of its PE header at byte 60, and that header names the processor at its byte 4.
bool has_32_bits(ByteView library, bool is_dll) {
    constexpr uint32_t pe_machine_x86 = 0x14c;
    constexpr uint32_t elf_class_32 = 1;
    return is_dll ? number_at(library, size_t{number_at(library, 60, 4)} + 4, 2) == pe_machine_x86
                  : number_at(library, 4, 1) == elf_class_32;
}

Library find_library(const DxvkNote& note, DxvkLibrary kind) {
    const char* name = kind == DxvkLibrary::d3d11 ? "d3d11.dll or libdxvk_d3d11.so" : "dxgi.dll or libdxvk_dxgi.so";
    std::string problem = format("there is no {}", name);
    for (const std::string& file : note.libraries) {
        if (runtime::dxvk_library_kind(file) != kind) {
            continue;
        }
        try {
            const Bytes bytes = platform::read_file(file, max_library_bytes);
            const bool is_dll = bytes.starts_with("MZ");
            if (bytes.find(mark_of_dxvk) == Bytes::npos) {
                fail("{} is not DXVK's", file);
            }
            if (has_32_bits(bytes, is_dll)) {
                fail("{} is for 32-bit games, and Preheat can run only a 64-bit DXVK", file);
            }
            return {file, hash_bytes(bytes), is_dll};
        } catch (const Error& error) {
            problem = error.what();
        }
    }
    throw Error{problem};
}

// Unreal's executable in the game's folder only starts another one. Unity has a crash handler beside the game's.
std::string executable_in(std::span<const fs::path> roots, const std::string& game, bool is_for_windows) {
    enum Evidence { is_unreals, has_games_name, has_unity_data, is_in_a_root };
    std::map<Evidence, std::set<fs::path>> candidates;
    for (const fs::path& root : roots) {
        for (const fs::path& file : scan::walk({&root, 1}).files) {
            const std::string name = runtime::name_of_executable(file.string());
            std::error_code missing;
            const auto add = [&](Evidence evidence, bool holds) {
                if (holds && launcher::is_program(fs::directory_entry{file, missing})) {
                    candidates[evidence].insert(canonical(file, missing));
                }
            };
            if (runtime::is_windows_executable(name) == is_for_windows) {
                add(is_unreals, name.ends_with("-win64-shipping.exe"));
                add(has_games_name, name == config::lower(game));
                add(has_unity_data, is_directory(file.parent_path() / (file.stem() += "_Data"), missing));
                add(is_in_a_root, equivalent(file.parent_path(), root, missing));
            }
        }
    }
    const auto only = std::ranges::find_if(candidates, [](const auto& one) { return one.second.size() == 1; });
    return only != candidates.end() ? only->second.begin()->string() : "";
}

std::string named_wine() {
    const std::string name = platform::environment_variable("WINELOADER").value_or("wine");
    const auto loader = fs::path{name}.has_parent_path() ? fs::absolute(name) : platform::find_on_search_path(name);
    if (std::error_code missing; !loader || !exists(*loader, missing)) {
        fail("its DLLs need Wine, and \"{}\" was not found. Name the game's Wine in the variable WINELOADER", name);
    }
    return loader->string();
}

} // namespace

Installation find_installation(DxvkNote note) {
    const Library d3d11 = find_library(note, DxvkLibrary::d3d11);
    const Library dxgi = find_library(note, DxvkLibrary::dxgi);
    if (!d3d11.is_dll) {
        note.wine.clear();
    } else if (note.wine.empty()) {
        fail("{} is a DLL, and the game was not started by a Wine that Preheat knows", d3d11.file.string());
    }
    std::error_code missing;
    Bytes config = fs::exists(note.config_file, missing) ? platform::read_file(note.config_file, max_config_bytes) : "";
    const auto variable = [&](const char* name) { return note.variables.contains(name) ? note.variables[name] : ""; };
    const Hash identity =
        hash_of(d3d11.content, dxgi.content, note.executable, config, variable("DXVK_CONFIG"), variable("SteamDeck"));
    return {std::move(note), d3d11.file, dxgi.file, std::move(config), identity};
}

std::optional<DxvkNote> note_for(const runtime::Setup& setup, const runtime::Target& first) {
    if (first.configuration && first.configuration->choice.engine != runtime::dxvk_engine) {
        return std::nullopt;
    }
    const std::string played = runtime::name_of_executable(first.last_use.executable);
    for (const fs::path& file : runtime::dxvk_note_files(setup)) {
        if (auto note = runtime::read_dxvk_note(file);
            note && (played.empty() || played == runtime::name_of_executable(note->executable))) {
            return note;
        }
    }
    return std::nullopt;
}

DxvkNote describe_folder(const fs::path& folder, std::string executable, std::span<const fs::path> roots,
                         const std::string& game) {
    DxvkNote found;
    bool is_dll = false;
    try {
        std::error_code error;
        for (const fs::path& file : fs::directory_iterator{folder, error}) {
            if (runtime::dxvk_library_kind(file)) {
                found.libraries.push_back(absolute(file).string());
            }
        }
        if (error) {
            throw Error{error.message()};
        }
        std::ranges::sort(found.libraries);
        is_dll = find_library(found, DxvkLibrary::d3d11).is_dll;
        std::ignore = find_library(found, DxvkLibrary::dxgi);
        found.wine = is_dll ? named_wine() : "";
    } catch (const Error& error) {
        refuse("--dxvk {}: {}", folder.string(), error.what());
    }
    if (executable.empty()) {
        executable = executable_in(roots, game, is_dll);
    }
    const fs::path games_folder =
        executable.empty() && !roots.empty() ? absolute(roots.front()) : fs::path{executable}.parent_path();
    DxvkNote note = runtime::begin_dxvk_note(std::move(executable), games_folder);
    note.libraries = std::move(found.libraries);
    note.wine = std::move(found.wine);
    return note;
}

} // namespace preheat::dxvk
