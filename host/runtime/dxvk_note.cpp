// A note's file has the format's version and a DxvkNote, as packing.hpp encodes them.
#include "host/runtime/dxvk_note.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/mapped_files.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/launches.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t format_version = 1;
constexpr uint64_t max_note_bytes = 1 << 20;
constexpr const char* note_extension = ".note";

// DXVK has other profiles where SteamDeck is set. Proton's Wine needs the last three to find its parts.
constexpr std::array noted_variables{"DXVK_CONFIG",     "DXVK_WSI_DRIVER", "SteamDeck",
                                     "LD_LIBRARY_PATH", "WINEDLLPATH",     "WINESERVER"};

// Debian's DLLs are named like "d3d11.dll.so".
constexpr std::pair<std::string_view, DxvkLibrary> library_names[] = {
    {"d3d11.dll", DxvkLibrary::d3d11}, {"libdxvk_d3d11.so", DxvkLibrary::d3d11},
    {"dxgi.dll", DxvkLibrary::dxgi},   {"libdxvk_dxgi.so", DxvkLibrary::dxgi},
    {"libsdl3.so", DxvkLibrary::sdl3}, {"libsdl2-2.0.so", DxvkLibrary::sdl2},
    {"libglfw.so", DxvkLibrary::glfw}};

// It is empty if the user has no home.
fs::path notes_folder(const Setup& setup) {
    const fs::path state = platform::user_folder(platform::UserFolder::state);
    return state.empty() ? state : state / "dxvk" / setup.config().game();
}

// A process of Wine's may run the preloader, which lies beside the loader.
std::string wine_loader(std::string program) {
    if (constexpr std::string_view suffix = "-preloader"; program.ends_with(suffix)) {
        program.resize(program.size() - suffix.size());
    }
    return program;
}

} // namespace

std::optional<DxvkLibrary> dxvk_library_kind(const fs::path& file) {
    const std::string name = name_of_executable(file.string());
    for (const auto& [start, kind] : library_names) {
        if (name.starts_with(start)) {
            return kind;
        }
    }
    return std::nullopt;
}

DxvkNote begin_dxvk_note(std::string executable, const fs::path& working_folder) {
    const std::string config = platform::environment_variable("DXVK_CONFIG_FILE").value_or("dxvk.conf");
    const bool has_drive = config.size() > 2 && config[1] == ':';
    DxvkNote note{.executable = std::move(executable),
                  .config_file = (working_folder / (has_drive ? path_outside_wine(config) : config)).string()};
    for (const char* name : noted_variables) {
        if (auto value = platform::environment_variable(name)) {
            note.variables.emplace(name, std::move(*value));
        }
    }
    return note;
}

void note_dxvk_of_this_process(const Setup& setup, std::string executable) {
    if (platform::is_32_bit_process) {
        return; // The helper that would run this DXVK is a 64-bit program.
    }
    std::error_code gone;
    DxvkNote note = begin_dxvk_note(std::move(executable), fs::current_path(gone));
    if (const fs::path program = platform::own_program(); is_wine(program)) {
        note.wine = wine_loader(program.string());
    }
    bool has_d3d11 = false;
    for (const fs::path& file : platform::mapped_files()) {
        if (const auto kind = dxvk_library_kind(file)) {
            note.libraries.push_back(file.string());
            has_d3d11 = has_d3d11 || kind == DxvkLibrary::d3d11;
        }
    }
    if (has_d3d11) {
        write_dxvk_note(setup, note);
    }
}

void write_dxvk_note(const Setup& setup, const DxvkNote& note) {
    const fs::path folder = notes_folder(setup);
    if (folder.empty()) {
        fail("it cannot be noted which DXVK the game has, for HOME is not set");
    }
    platform::make_folders(folder);
    // The game's next start writes it again, so nothing waits for the disk.
    const fs::path file = folder / (hash_bytes(name_of_executable(note.executable)).hex() + note_extension);
    platform::FileReplacement{file, platform::FileReplacement::Kind::scratch}.commit(pack(format_version, note));
}

std::vector<fs::path> dxvk_note_files(const Setup& setup) {
    std::vector<std::pair<fs::file_time_type, fs::path>> dated;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator{notes_folder(setup), missing}) {
        if (entry.path().extension() == note_extension) {
            dated.emplace_back(entry.last_write_time(missing), entry.path());
        }
    }
    std::ranges::sort(dated, std::greater{});
    std::vector<fs::path> files(dated.size());
    std::ranges::transform(dated, files.begin(), [](const auto& one) { return one.second; });
    return files;
}

std::optional<DxvkNote> read_dxvk_note(const fs::path& file) try {
    const Bytes bytes = platform::read_file(file, max_note_bytes);
    Unpacker unpacker{bytes};
    return unpacker.number() == format_version ? std::optional{unpack<DxvkNote>(unpacker.rest())} : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

void remove_dxvk_notes(const Setup& setup) {
    for (const fs::path& file : dxvk_note_files(setup)) {
        platform::remove_tree(file);
    }
    std::error_code not_empty;
    fs::remove(notes_folder(setup), not_empty);
}

} // namespace preheat::runtime
