#pragma once
#include "host/core/config/ini_editor.hpp"
#include "host/tools/deploy/deploy_history.hpp"

namespace preheat::deploy {

struct IniChange {
    std::string path;             // Of the version that the INI now names.
    bool changed = false;         // Whether the INI was written.
    std::filesystem::path backup; // Empty if it was not, or was new.
};

// The game's own INI, its backups, and the versions that it has named. The INI alone says which version is in use: the
// history is written before an edit that adds to it and after one that takes from it, so a kill between the two only
// leaves an entry too many at its end, which is passed over.
class GameIni {
public:
    // Changes nothing. Throws an Error if the stamp's keys could not be set, so that this is known before any copying.
    GameIni(const std::filesystem::path& runtime, const files::Stamp& stamp, const std::filesystem::path& backups);

    [[nodiscard]] const std::filesystem::path& file() const { return m_file; }

    // `path` is where `deployer` has put the stamp's products.
    [[nodiscard]] IniChange enable(const std::string& deployer, const std::string& path) const;
    // `verify` throws if the version before may not be used.
    [[nodiscard]] IniChange roll_back(const std::function<void(const EnabledVersion&)>& verify) const;

private:
    [[nodiscard]] std::vector<EnabledKey> set_keys(config::IniEditor& ini, const std::string& path) const;
    [[nodiscard]] History history_up_to(const config::IniEditor& ini) const;
    [[nodiscard]] std::filesystem::path back_up(const std::string& text) const;

    const files::Stamp& m_stamp;
    std::filesystem::path m_file;
    std::filesystem::path m_backup_folder; // Each INI has a folder to itself.
    std::filesystem::path m_history_file;
};

} // namespace preheat::deploy
