// Finds the files of a game's DXVK, and all else that decides what it makes of a shader.
#pragma once
#include "host/runtime/configurations.hpp"
#include "host/runtime/dxvk_note.hpp"

namespace preheat::dxvk {

struct Installation {
    runtime::DxvkNote note;
    std::filesystem::path d3d11;
    std::filesystem::path dxgi;
    Bytes config;  // The text of dxvk.conf.
    Hash identity; // It changes when DXVK may translate a shader differently on the same device.
};

// Throws an Error that says what is missing.
Installation find_installation(runtime::DxvkNote note);

// Returns the note of the executable that has the game's most important device, or the newest before any play.
std::optional<runtime::DxvkNote> note_for(const runtime::Setup& setup, const runtime::Target& first);

// Describes the DXVK that the user has named, or throws an Error. `executable` is empty unless play has shown it. Then
// it is looked for in `roots`, and stays empty if that leaves a doubt.
runtime::DxvkNote describe_folder(const std::filesystem::path& folder, std::string executable,
                                  std::span<const std::filesystem::path> roots, const std::string& game);

} // namespace preheat::dxvk
