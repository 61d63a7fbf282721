#pragma once
#include "host/runtime/run_notes.hpp"
#include "host/runtime/setup.hpp"

namespace preheat::cli {

// Finds out what became of the pipelines of all the processes that `preheat run` starts. No failure of its own keeps
// the game from running.
class RunSummary {
public:
    explicit RunSummary(const runtime::Setup& setup);
    // This summary can only say why it cannot tell how play went.
    explicit RunSummary(std::string why_no_folder) : m_why_no_folder(std::move(why_no_folder)) {}

    // Returns the folder in which the game's processes report, for runtime::play_variable.
    [[nodiscard]] std::string folder() const { return m_folder ? m_folder->path().string() : ""; }
    // Returns one line for the player, once the command has ended.
    [[nodiscard]] std::string line() const;

private:
    std::unique_ptr<runtime::RunNoteFolder> m_folder;
    std::string m_why_no_folder;
};

} // namespace preheat::cli
