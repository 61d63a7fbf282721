// Which DXVK a Direct3D 11 game has, as the layer saw it or the user named it.
//
// The command runs the code that a note names. A game in a sandbox can write to its cache, so notes are not kept there,
// but in the user's state folder, which `run` shares with no container.
#pragma once
#include "host/runtime/setup.hpp"

#include <map>

namespace preheat::runtime {

// The engine's name in DXVK's VkApplicationInfo.
inline constexpr std::string_view dxvk_engine = "DXVK";

// This is a stored value.
struct DxvkNote {
    std::string executable;             // As in Launch. DXVK chooses its profile by this path.
    std::vector<std::string> libraries; // Those for which dxvk_library_kind() has an answer.
    std::string wine;                   // Wine's loader, or empty for DXVK's native build.
    std::string config_file;            // It need not exist.
    std::map<std::string, std::string> variables;
};

enum class DxvkLibrary { d3d11, dxgi, sdl3, sdl2, glfw };
// Goes by the file's name alone, so the file may also be Wine's own DLL, or a mod's that stands in front of DXVK.
std::optional<DxvkLibrary> dxvk_library_kind(const std::filesystem::path& file);

// Returns a note without libraries and Wine, for a game that has this process's variables and starts in
// `working_folder`.
DxvkNote begin_dxvk_note(std::string executable, const std::filesystem::path& working_folder);
// Writes a note unless this process has no Direct3D 11 library. It and the next throw an Error.
void note_dxvk_of_this_process(const Setup& setup, std::string executable);
// Replaces the note of an executable with the same name.
void write_dxvk_note(const Setup& setup, const DxvkNote& note);

// Lists the files of the game's notes, the newest first.
std::vector<std::filesystem::path> dxvk_note_files(const Setup& setup);
// Returns none if the file is damaged or has a newer format.
std::optional<DxvkNote> read_dxvk_note(const std::filesystem::path& file);
void remove_dxvk_notes(const Setup& setup);

} // namespace preheat::runtime
