#pragma once
#include "host/shaders/scan/bounds.hpp"
#include "host/shaders/scan/game_files.hpp"

#include <shared_mutex>
#include <span>
#include <vector>

namespace preheat::translate {

// Finds the files that programs include, and keeps a game's files from reading the player's. An include must lie, with
// all links resolved, in a scanned path, in an absolute include folder or in the program's own archive, or be near
// (scan::is_near) a loose program's folder or a relative include folder. [any thread]
class IncludeFiles {
public:
    struct Found {
        // None for a refused file too, so that no record tells which files the player has.
        std::optional<Bytes> content;
        std::string refusal; // Without content: the cause and the way out, if the name was refused.
    };

    // `containers` outlives this object.
    IncludeFiles(const std::vector<std::string>& include_folders, const plugins::Containers& containers);

    void add_scanned(std::span<const std::filesystem::path> paths);
    // `program` is the program's path, or empty for one from memory. Throws an Error if the file cannot be read.
    [[nodiscard]] Found find(const std::filesystem::path& name, const std::filesystem::path& program);
    // Returns the folders in the order of the search. The first is empty, and stands for the program's own folder.
    [[nodiscard]] const std::vector<std::string>& folders() const { return m_folders; }

private:
    Found read(const std::filesystem::path& path, scan::LetterCase letter_case, const std::filesystem::path& program);
    [[nodiscard]] bool is_allowed(const std::filesystem::path& real, const std::filesystem::path& program) const;

    std::vector<std::string> m_folders{""};
    mutable std::shared_mutex m_mutex;
    scan::Bounds m_bounds;
    scan::GameFiles m_files;
};

} // namespace preheat::translate
