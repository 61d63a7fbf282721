#include "host/core/config/config.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/set_rules.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/titles.hpp"
#include "host/core/config/typed_path.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace preheat::config {
namespace {

using Source = Origin::Source;

constexpr size_t max_game_name_bytes = 200;
constexpr size_t max_problems = 100;

std::string game_name(std::string_view given) {
    std::string name = lower(trim(given));
    const auto is_unsafe = [](unsigned char byte) { return byte < ' ' || byte == 0x7F || byte == '/' || byte == '\\'; };
    if (name.empty() || name == "." || name == ".." || name.size() > max_game_name_bytes ||
        std::any_of(name.begin(), name.end(), is_unsafe)) {
        refuse("\"{}\" cannot be a game's name. It names a folder, so it has 1 to {} bytes, no slash or control "
               "character, and is not \".\" or \"..\".",
               excerpt(given), max_game_name_bytes);
    }
    return name;
}

std::string flag_or_variable(const std::string& flag, const std::string& variable) {
    return flag.empty() ? platform::environment_variable(variable).value_or("") : flag;
}

std::vector<Given> from_variable(const std::string& name, const std::filesystem::path& folder) {
    const std::string variable = variable_of(name);
    if (const auto value = platform::environment_variable(variable)) {
        return {Given{name, *value, Written::as_argument, {Source::variable, variable}, folder}};
    }
    return {};
}

bool chooses_plugins(const Given& given) {
    return given.name == host_settings().plugin_set.name || given.name == host_settings().plugin_folders.name;
}

std::string_view key_of(std::string_view name) {
    return name.substr(name.rfind('.') + 1);
}

bool is_refused_to_set(const Config& config, const Setting& setting, const Given& given) {
    return given.origin.source == Source::set_ini &&
           !why_refused(setting, given, facts_of_set(config.set_folder())).empty();
}

Value plain_value(const Setting& setting, const Given& given) {
    std::vector<std::string> items = plain_items(setting, given);
    return {form_of(setting.type) == Form::list ? write_list(items) : items.front(), given.origin, std::move(items)};
}

// A value that is refused to a set is no problem: it is no reason to stop, and the log names it.
std::optional<Problem> problem_with(const Config& config, const Given& given, std::span<const Setting> declared) {
    std::string prefix;
    try {
        const Setting& setting = find_setting(declared, given.name);
        prefix = setting.name + ": ";
        if (!is_refused_to_set(config, setting, given)) {
            plain_items(setting, given);
        }
        return std::nullopt;
    } catch (const Error& error) {
        return Problem{given.origin, given.name, prefix + error.what()};
    }
}

} // namespace

std::string Problem::message() const {
    return origin.text.empty() ? cause : format("{}: {}", origin.text, cause);
}

std::vector<std::string> messages_of(std::span<const Problem> problems) {
    std::vector<std::string> messages(problems.size());
    std::ranges::transform(problems, messages.begin(), &Problem::message);
    return messages;
}

Config::Config(const Flags& flags) {
    const std::string game = flag_or_variable(flags.game, "PREHEAT_GAME");
    m_game_was_named = !game.empty();
    m_game = game.empty() ? "default" : game_name(game);
    std::error_code ignored;
    m_working_folder = std::filesystem::current_path(ignored);

    const std::string named = flag_or_variable(flags.file.string(), "PREHEAT_CONFIG");
    if (!named.empty()) {
        m_file = m_working_folder / named;
    } else if (const auto folder = platform::user_folder(platform::UserFolder::config); !folder.empty()) {
        m_file = m_working_folder / folder / "preheat.ini";
    }

    add_flags(flags);
    if (!named.empty() || exists(symlink_status(m_file, ignored))) {
        add_ini(m_file, Source::players_ini);
    }
    add_set();
}

void Config::add_set() {
    m_sets_folder = text(host_settings().sets_dir);
    if (const auto data = platform::user_folder(platform::UserFolder::data); m_sets_folder.empty() && !data.empty()) {
        m_sets_folder = m_working_folder / data / "sets";
    }
    const Value chosen = value(host_settings().plugin_set);
    std::error_code ignored;
    try {
        if (!chosen.text.empty() && !m_sets_folder.empty()) {
            m_set_folder = m_sets_folder / set_name(chosen.text);
        } else if (const auto own = platform::install_folder(); !own.empty() && exists(own / set_manifest, ignored)) {
            m_set_folder = own;
        }
    } catch (const Error& error) {
        const std::string& name = host_settings().plugin_set.name;
        m_unreadable.push_back({chosen.origin, name, format("{}: {}", name, error.what())});
    }
    if (!m_set_folder.empty() && exists(m_set_folder / set_ini, ignored)) {
        // A set's INI that the player names as their own has all rights.
        add_ini(m_set_folder / set_ini, m_set_folder / set_ini == m_file ? Source::players_ini : Source::set_ini);
    }
}

std::vector<std::filesystem::path> Config::files() const {
    std::vector files{m_file, m_set_folder.empty() ? m_set_folder : m_set_folder / set_ini};
    std::erase(files, std::filesystem::path{});
    return files;
}

void Config::add_flags(const Flags& flags) {
    const Origin set_flag{Source::flag, "--set"};
    for (const std::string& text : flags.overrides) {
        if (const size_t equals = text.find('='); equals != std::string::npos) {
            m_written.push_back({lower(trim(text.substr(0, equals))), text.substr(equals + 1), Written::as_argument,
                                 set_flag, m_working_folder});
        } else {
            m_unreadable.push_back(
                {set_flag, "", format("\"{}\" has no value. Write SECTION.KEY=VALUE.", excerpt(text))});
        }
    }
    if (!flags.cache_dir.empty()) {
        // A whole path comes from a shell or a game, which has replaced the variables in it.
        const std::string typed = flags.cache_dir.string();
        m_written.push_back({host_settings().cache_dir.name,
                             flags.cache_dir.is_absolute() ? escape_path(typed) : typed,
                             Written::as_argument,
                             {Source::flag, "--cache-dir"},
                             m_working_folder});
    }
    m_values.assign(m_written.rbegin(), m_written.rend());
}

void Config::add_ini(const std::filesystem::path& file, Source source) {
    std::vector<IniLine> lines;
    try {
        lines = read_ini(file);
    } catch (const Error& error) {
        m_unreadable.push_back({{source, ""}, "", error.what()});
    }

    std::vector<Given> for_all_games;
    std::map<std::string, std::vector<Given>> for_games;
    std::vector<Given>* section_values = &for_all_games; // Null below a heading that cannot be used.
    std::string prefix;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const Origin origin{source, format("{}:{}", file.string(), line->number)};
        const std::string name = lower(line->name);
        if (line->kind == IniLine::Kind::unreadable) {
            m_unreadable.push_back({origin, "", line->problem});
        } else if (line->kind == IniLine::Kind::entry) {
            m_written.push_back({prefix + name, line->value, Written::in_ini, origin, file.parent_path()});
            if (section_values != nullptr) {
                section_values->push_back(m_written.back());
            }
        } else {
            section_values = nullptr;
            prefix.clear();
            try {
                if (const auto game = game_of_section(name)) {
                    section_values = &for_games[*game];
                    continue;
                }
                section_values = &for_all_games;
                prefix = name + '.';
                if (line + 1 == lines.end() || line[1].kind == IniLine::Kind::section) {
                    m_empty_sections.push_back({.name = name, .origin = origin});
                }
            } catch (const Error& error) {
                m_unreadable.push_back({origin, "", format("[game.NAME]: {}", error.what())});
            }
        }
    }
    // A game with plugins of its own has settings that are not known here. They are checked when it is named.
    const std::array own_names{m_game, emulator_of(m_game).value_or("")};
    const auto has_plugins = [&](const std::string& game) {
        const auto section = for_games.find(game);
        return section != for_games.end() && std::ranges::any_of(section->second, chooses_plugins);
    };
    std::set<std::string> unchecked;
    for (const auto& [game, values] : for_games) {
        if (std::ranges::count(own_names, game) == 0 &&
            (has_plugins(game) || has_plugins(emulator_of(game).value_or("")))) {
            std::ranges::transform(values, std::inserter(unchecked, unchecked.end()),
                                   [](const Given& given) { return given.origin.text; });
        }
    }
    std::erase_if(m_written, [&](const Given& given) { return unchecked.contains(given.origin.text); });
    for (const std::string& game : own_names) {
        m_values.insert(m_values.end(), for_games[game].rbegin(), for_games[game].rend());
    }
    m_values.insert(m_values.end(), for_all_games.rbegin(), for_all_games.rend());
}

Value Config::value(const Setting& setting) const {
    std::vector<Given> values = from_variable(setting.name, m_working_folder);
    std::ranges::copy_if(m_values, std::back_inserter(values),
                         [&](const Given& given) { return given.name == setting.name; });
    std::ranges::stable_partition(values, [](const Given& given) { return given.origin.source == Source::flag; });
    for (const Given& given : values) {
        try {
            if (!is_refused_to_set(*this, setting, given)) {
                return plain_value(setting, given);
            }
        } catch (const Error&) {
            // problems() reports it.
        }
    }
    return plain_value(setting, {.value = setting.fallback, .written = Written::in_ini, .folder = m_working_folder});
}

int64_t Config::number(const Setting& setting) const {
    return setting.type == Type::boolean ? int64_t{flag(setting)} : std::stoll(text(setting));
}

std::vector<Problem> Config::problems(std::span<const Setting> declared) const {
    std::vector<Given> values = m_written;
    std::vector<std::string> sections;
    for (const Setting& setting : declared) {
        const auto variable = from_variable(setting.name, m_working_folder);
        values.insert(values.end(), variable.begin(), variable.end());
        sections.push_back(setting.name.substr(0, setting.name.rfind('.')));
    }

    std::vector<Problem> problems = m_unreadable;
    for (const Given& given : values) {
        if (problems.size() > max_problems) {
            break;
        }
        if (auto problem = problem_with(*this, given, declared)) {
            problems.push_back(std::move(*problem));
        }
    }
    // A wrong section that has keys shows in their names.
    for (const Given& heading : m_empty_sections) {
        if (problems.size() <= max_problems && std::count(sections.begin(), sections.end(), heading.name) == 0) {
            problems.push_back({heading.origin, heading.name,
                                format("[{}]: no setting is in such a section.{}", excerpt(heading.name),
                                       suggestion(heading.name, sections))});
        }
    }
    if (problems.size() > max_problems) {
        problems.resize(max_problems);
        problems.push_back(
            {.origin = {.text = ""}, .cause = format("Only the first {} problems are shown.", max_problems)});
    }
    return problems;
}

std::optional<std::string> game_of_section(std::string_view section) {
    const size_t dot = std::min(section.find('.'), section.size());
    if (trim(section.substr(0, dot)) != "game") {
        return std::nullopt;
    }
    std::string_view name = trim(section.substr(std::min(dot + 1, section.size())));
    if (name.size() > 1 && name.front() == '"' && name.back() == '"') {
        name = name.substr(1, name.size() - 2);
    }
    return game_name(name);
}

const Setting& find_setting(std::span<const Setting> declared, std::string_view name) {
    const std::string wanted = lower(trim(name));
    if (const auto found = std::ranges::find(declared, wanted, &Setting::name); found != declared.end()) {
        return *found;
    }
    // The right key in the wrong section is as near as two wrong letters.
    const auto distance = [&](const Setting& setting) {
        const size_t whole = edit_distance(wanted, setting.name);
        return std::pair{std::min(whole, 2 + 2 * edit_distance(key_of(wanted), key_of(setting.name))), whole};
    };
    const auto nearest = std::ranges::min_element(declared, {}, distance);
    refuse("{}: there is no such setting.{}", excerpt(wanted),
           nearest == declared.end() ? "" : suggestion(wanted, {&nearest->name, 1}));
}

} // namespace preheat::config
