#include "host/tools/deploy/game_ini.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/ini_file.hpp"
#include "host/core/config/words.hpp"
#include "host/tools/files/publication.hpp"

#include <algorithm>

namespace preheat::deploy {
namespace {

namespace fs = std::filesystem;

bool is_same_key(const EnabledKey& one, const EnabledKey& other) {
    return config::lower(one.section) == config::lower(other.section) &&
           config::lower(one.key) == config::lower(other.key);
}

// A player may switch the mode off, and the INI still names the version. With no key for that, all keys count.
bool points_at(const config::IniEditor& ini, const EnabledVersion& version) {
    const bool any_names_it = std::ranges::any_of(version.keys, &EnabledKey::names_version);
    return std::ranges::all_of(version.keys, [&](const EnabledKey& key) {
        return (any_names_it && !key.names_version) || ini.value_of(key.section, key.key) == key.value;
    });
}

bool is_repeat(const EnabledVersion& last, const EnabledVersion& next) {
    return last.path == next.path && std::ranges::equal(last.keys, next.keys, [](const auto& one, const auto& other) {
               return is_same_key(one, other) && one.value == other.value;
           });
}

} // namespace

GameIni::GameIni(const fs::path& runtime, const files::Stamp& stamp, const fs::path& backups) : m_stamp(stamp) {
    if (stamp.enable.empty()) {
        refuse("the recipe of \"{}\" names no key of a game's INI, so there is nothing to enable.", stamp.name);
    }
    if (backups.empty()) {
        refuse("there is no folder for backups, because HOME is not set. Name one with deploy.backup_dir.");
    }
    m_file = runtime / stamp.game_ini;
    const std::string place = files::sha256_of(files::real_path(m_file).string()).hex().substr(0, 16);
    m_backup_folder = backups / format("{}-{}", config::excerpt(runtime.filename().string()), place);
    m_history_file = m_backup_folder / (stamp.name + ".json");
    if (files::lies_in(m_backup_folder, runtime)) {
        refuse("deploy.backup_dir: {} lies in the game's folder, where an update of the game may remove it. Name "
               "another.",
               backups.string());
    }
    config::IniEditor trial = config::IniEditor::open(m_file);
    std::ignore = history_up_to(trial);
    std::ignore = set_keys(trial, stamp.name);
}

std::vector<EnabledKey> GameIni::set_keys(config::IniEditor& ini, const std::string& path) const {
    std::vector<EnabledKey> keys;
    keys.reserve(m_stamp.enable.size());
    for (const files::IniEdit& edit : m_stamp.enable) {
        keys.push_back({edit.section, edit.key, edit.value(path), edit.value_parts.size() > 1,
                        ini.value_of(edit.section, edit.key)});
        ini.set_everywhere(edit.section, edit.key, keys.back().value);
    }
    return keys;
}

History GameIni::history_up_to(const config::IniEditor& ini) const {
    History history = read_history(m_history_file, m_stamp.name);
    while (!history.empty() && !points_at(ini, history.back())) {
        history.pop_back();
    }
    return history;
}

fs::path GameIni::back_up(const std::string& text) const {
    if (!exists(m_file)) {
        return {};
    }
    const auto numbered = [&](int number) {
        return m_backup_folder / format("{:04}-{}", number, m_file.filename().string());
    };
    int last = 0;
    for (const fs::path& file : fs::directory_iterator{m_backup_folder}) {
        const int number = std::atoi(file.filename().string().substr(0, 9).c_str());
        last = file == numbered(number) ? std::max(last, number) : last;
    }
    // An edit that was cut short has saved it already.
    if (last == 0 || files::entry_of_file(numbered(last)).sha256 != files::sha256_of(text)) {
        platform::write_file_atomically(numbered(++last), text);
    }
    return numbered(last);
}

IniChange GameIni::enable(const std::string& deployer, const std::string& path) const {
    const auto add_to = [&](History& history, config::IniEditor& ini) {
        EnabledVersion next{m_stamp, deployer, path, set_keys(ini, path)};
        const bool is_new = history.empty() || !is_repeat(history.back(), next);
        if (is_new) {
            history.push_back(std::move(next));
        }
        return is_new;
    };
    // Even a lock would touch the game's folder.
    config::IniEditor trial = config::IniEditor::open(m_file);
    const std::string text = trial.text();
    if (History history = history_up_to(trial); !add_to(history, trial) && trial.text() == text) {
        return {path};
    }

    config::IniFile ini{m_file};
    History history = history_up_to(ini.editor());
    add_to(history, ini.editor());
    platform::make_folders(m_backup_folder);
    std::error_code ignored;
    permissions(m_backup_folder, fs::perms::owner_all, ignored); // An INI may hold a password.
    IniChange ini_change{path, ini.changed(), ini.changed() ? back_up(ini.before()) : fs::path{}};
    write_history(m_history_file, history);
    ini.save();
    return ini_change;
}

IniChange GameIni::roll_back(const std::function<void(const EnabledVersion&)>& verify) const {
    config::IniFile ini{m_file};
    History history = history_up_to(ini.editor());
    if (history.size() < 2) {
        fail("{}: {}, so there is nothing to go back to. Its backups are in {}.", m_file.string(),
             history.empty() ? format("names no version of \"{}\" that was enabled here", m_stamp.name)
                             : format("no version was enabled before {}", history.back().path),
             m_backup_folder.string());
    }
    const EnabledVersion last = std::move(history.back());
    history.pop_back();
    const EnabledVersion& wanted = history.back();
    verify(wanted);

    // A key that only the last version sets must not go on naming it.
    for (const EnabledKey& key : last.keys) {
        if (std::ranges::any_of(wanted.keys, [&](const EnabledKey& other) { return is_same_key(key, other); })) {
            continue;
        }
        if (key.before) {
            ini.editor().set_everywhere(key.section, key.key, *key.before);
        } else {
            ini.editor().remove_everywhere(key.section, key.key);
        }
    }
    for (const EnabledKey& key : wanted.keys) {
        ini.editor().set_everywhere(key.section, key.key, key.value);
    }
    IniChange ini_change{wanted.path, ini.changed(), ini.changed() ? back_up(ini.before()) : fs::path{}};
    ini.save();
    write_history(m_history_file, history);
    return ini_change;
}

} // namespace preheat::deploy
