// How the processes of a game tell `preheat run` what happened. The command makes a folder, and each Vulkan device
// keeps one small file there. That also works for a device that has no cache, and outlasts a process that is killed.
#pragma once
#include "host/runtime/frame/play_figures.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace preheat::runtime {

// It holds the folder's path, which also names the play.
inline constexpr const char* play_variable = "PREHEAT_PLAY";

struct RunNote {
    enum class Kind {
        figures,
        // The others are the layer's, as a device is about to be created.
        layer_on,
        switched_off,
        embeds_preheat,
    };

    Kind kind = Kind::figures;
    std::string game;
    frame::PlayFigures figures;
};

// Keeps one note up to date. It does nothing without `preheat run`, or once that has ended. [one thread at a time]
class RunNoteWriter {
public:
    RunNoteWriter();

    // None if `preheat run` has not started this process.
    [[nodiscard]] const std::optional<std::string>& folder() const { return m_folder; }
    // A failure is not reported: the command sees the draft that it leaves.
    void write(const RunNote& note);

private:
    const std::optional<std::string> m_folder;
    const Hash m_name = unique_id();
    Bytes m_written;
};

// The command's side. It removes the folder as it ends.
class RunNoteFolder {
public:
    // Makes a folder in `parent`, and removes those that killed commands left there long ago. Throws if it cannot.
    explicit RunNoteFolder(const std::filesystem::path& parent);
    RunNoteFolder(const RunNoteFolder&) = delete;
    RunNoteFolder& operator=(const RunNoteFolder&) = delete;
    ~RunNoteFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

    struct Content {
        std::vector<RunNote> notes;
        bool some_are_lost = false; // One was not written to its end.
    };
    // Throws if the folder is gone.
    [[nodiscard]] Content read() const;

private:
    const std::filesystem::path m_path;
};

} // namespace preheat::runtime
