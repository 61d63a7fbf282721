#include "host/core/config/save_setting.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/ini_file.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/typed_path.hpp"
#include "host/core/config/words.hpp"

namespace preheat::config {
namespace {

// Where a setting stands in an INI, for one game or for all.
struct Places {
    std::vector<size_t> entries;
    std::optional<size_t> heading; // The last one that a new entry can go below.
};

std::string section_of(const Setting& setting) {
    return setting.name.substr(0, setting.name.rfind('.'));
}

Places places_of(const IniEditor& ini, const std::string& game, const Setting& setting) {
    Places places;
    bool in_scope = game.empty();
    std::string prefix;
    for (size_t at = 0; at != ini.lines().size(); ++at) {
        const IniLine& line = ini.lines()[at];
        const std::string name = lower(line.name);
        if (line.kind == IniLine::Kind::entry && in_scope && prefix + name == setting.name) {
            places.entries.push_back(at);
        } else if (line.kind == IniLine::Kind::section) {
            try {
                in_scope = game_of_section(name).value_or("") == game;
            } catch (const Error&) {
                in_scope = false;
            }
            prefix = game.empty() ? name + '.' : "";
            if (in_scope && (!game.empty() || name == section_of(setting))) {
                places.heading = at;
            }
        }
    }
    ini.require_few(places.entries.size(), setting.name);
    return places;
}

std::optional<std::vector<std::string>> items_in(const std::string& value, const Setting& setting,
                                                 const std::filesystem::path& folder) {
    try {
        return plain_items(setting, {.value = value, .written = Written::in_ini, .folder = folder});
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string as_written(const Setting& setting, const std::vector<std::string>& plain) {
    const std::vector<std::string> items = typed_items(setting, plain);
    const Form form = form_of(setting.type);
    if (form == Form::path) {
        return write_path(items.front());
    }
    std::string value = form == Form::list ? write_list(items) : write_text(items.front());
    if (value.find_first_of("\r\n\0", 0, 3) != std::string::npos ||
        (form == Form::list && read_list(value, Written::in_ini) != items)) {
        refuse("an INI cannot hold \"{}\".", excerpt(value));
    }
    return value;
}

template <class Edit> Saved edit_players_ini(const Config& config, const Setting& setting, Edit edit) {
    if (config.file().empty()) {
        refuse("there is no INI to write, because HOME is not set. Name one with --config.");
    }
    IniFile file{config.file()};
    IniEditor& ini = file.editor();
    const bool for_one_game = config.game_was_named() || !places_of(ini, config.game(), setting).entries.empty();
    edit(ini, for_one_game ? config.game() : "");
    file.save();
    const Origin origin = config.value(setting).origin;
    return {file.changed(), for_one_game, origin.outranks_ini() ? origin.text : ""};
}

} // namespace

void write_setting(IniEditor& ini, const std::string& game, const Setting& setting,
                   const std::vector<std::string>& items) {
    const std::string value = as_written(setting, items);
    const Places places = places_of(ini, game, setting);
    for (const size_t entry : places.entries) {
        const auto old_items = items_in(ini.lines()[entry].value, setting, ini.file().parent_path());
        if (!old_items || (entry == places.entries.back() && old_items != items)) {
            ini.replace(entry, form_of(setting.type), value);
        }
    }
    if (places.entries.empty()) {
        const std::string section = game.empty() ? section_of(setting) : "game." + game;
        if (game_of_section(section).value_or("") != game) {
            refuse("\"{}\" cannot be a section's name in an INI.", excerpt(section));
        }
        ini.add_entry(places.heading ? *places.heading : ini.add_section(section),
                      game.empty() ? setting.name.substr(section.size() + 1) : setting.name, value);
    }
}

Saved save_setting(const Config& config, const Setting& setting, std::string_view value) {
    std::vector<std::string> items;
    try {
        std::error_code ignored;
        items = plain_items(setting, {.value = std::string{value}, .folder = std::filesystem::current_path(ignored)});
        as_written(setting, items);
        if (setting.name == host_settings().plugin_set.name && !items.front().empty() &&
            !is_directory(config.sets_folder() / set_name(items.front()), ignored)) {
            refuse("{}", missing_set(items.front(), config.sets_folder()));
        }
    } catch (const Error& error) {
        refuse("{}: {}", setting.name, error.what());
    }
    return edit_players_ini(config, setting,
                            [&](IniEditor& ini, const std::string& game) { write_setting(ini, game, setting, items); });
}

Saved forget_setting(const Config& config, const Setting& setting) {
    return edit_players_ini(config, setting, [&](IniEditor& ini, const std::string& game) {
        for (auto entries = places_of(ini, game, setting).entries; !entries.empty(); entries.pop_back()) {
            ini.remove(entries.back(), form_of(setting.type));
        }
    });
}

} // namespace preheat::config
