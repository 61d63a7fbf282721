#pragma once
#include "host/core/config/given.hpp"

#include <filesystem>
#include <optional>
#include <span>

namespace preheat::config {

// The common flags. An empty one was not given.
struct Flags {
    std::string game;
    std::filesystem::path file;
    std::filesystem::path cache_dir;
    std::vector<std::string> overrides; // "SECTION.KEY=VALUE"
};

struct Value {
    std::string text; // In its plain form: "true", "15", a choice in lower case, an absolute path.
    Origin origin;
    std::vector<std::string> items; // A list has any number, and every other value has one.
};

// An unreadable line, an unknown key or a bad value.
struct Problem {
    Origin origin;       // Its text is empty if the problem has no place, or if `cause` names it.
    std::string setting; // The name of the key or section as it was given, if the problem is about one.
    std::string cause;

    [[nodiscard]] std::string message() const;
};

std::vector<std::string> messages_of(std::span<const Problem> problems);

// Every value that the user gave, from flags, variables, the game's section, the INI and the plugin set's INI, in that
// order of precedence. It is read before the plugins that declare settings are known, so values are checked as they are
// asked for, and a bad one gives way to the next in line. [any thread]
class Config {
public:
    // Throws only for a game name that cannot be used. All else that is wrong is in problems().
    explicit Config(const Flags& flags);

    // The name is in lower case, and safe as a folder's name. It is "default" if none was given.
    [[nodiscard]] const std::string& game() const { return m_game; }
    [[nodiscard]] bool game_was_named() const { return m_game_was_named; }
    // The INI, which may not exist. Empty if none was named and the user has no home.
    [[nodiscard]] const std::filesystem::path& file() const { return m_file; }
    // The INIs that were read, or would be if they existed: the player's and the chosen set's.
    [[nodiscard]] std::vector<std::filesystem::path> files() const;

    // Holds a folder for each installed set. Empty if none was named and the user has no home.
    [[nodiscard]] const std::filesystem::path& sets_folder() const { return m_sets_folder; }
    // Returns the chosen set's folder, which may not exist. If no set is chosen, it returns the folder of the bundle
    // that contains this program, or an empty path.
    [[nodiscard]] const std::filesystem::path& set_folder() const { return m_set_folder; }

    [[nodiscard]] Value value(const Setting& setting) const;
    [[nodiscard]] std::string text(const Setting& setting) const { return value(setting).text; }
    [[nodiscard]] bool flag(const Setting& setting) const { return text(setting) == "true"; }
    [[nodiscard]] int64_t number(const Setting& setting) const;
    [[nodiscard]] std::vector<std::string> list(const Setting& setting) const { return value(setting).items; }

    // Checks every value that was given. A cause names the nearest valid choice.
    [[nodiscard]] std::vector<Problem> problems(std::span<const Setting> declared) const;

private:
    void add_flags(const Flags& flags);
    void add_ini(const std::filesystem::path& file, Origin::Source source);
    void add_set();

    std::string m_game;
    bool m_game_was_named = false;
    std::filesystem::path m_file;
    std::filesystem::path m_sets_folder;
    std::filesystem::path m_set_folder;
    std::filesystem::path m_working_folder;
    std::vector<Given> m_values; // Those of flags and INIs, in order of precedence.

    // For problems().
    std::vector<Problem> m_unreadable;
    std::vector<Given> m_written;        // Other games' values too.
    std::vector<Given> m_empty_sections; // These have only a name and an origin.
};

// Returns the NAME of "game.NAME" in lower case, and nothing for any other section. Throws for a name that cannot be
// used.
std::optional<std::string> game_of_section(std::string_view section);

// Returns the declaration that a user means by `name`, or throws an Error that suggests the nearest.
const Setting& find_setting(std::span<const Setting> declared, std::string_view name);

} // namespace preheat::config
