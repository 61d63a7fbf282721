#pragma once
#include "host/core/config/ini.hpp"
#include "host/core/config/setting.hpp"

namespace preheat::config {

// Where a value comes from.
struct Origin {
    // In rising order of precedence.
    enum class Source { built_in, set_ini, players_ini, variable, flag };

    Source source = Source::built_in;
    std::string text = "default"; // For display only: "/path/preheat.ini:12", "PREHEAT_CACHE_BACKEND", "--set".

    // A default is not the player's choice, and neither is a value that a plugin set's INI gives.
    [[nodiscard]] bool is_players_choice() const { return source >= Source::players_ini; }
    [[nodiscard]] bool outranks_ini() const { return source > Source::players_ini; }
};

// A value as someone gave it, not yet checked.
struct Given {
    std::string name; // "SECTION.KEY", in lower case.
    std::string value;
    Written written = Written::as_argument;
    Origin origin;
    std::filesystem::path folder; // Where a relative path starts.
};

// Says how a value of this type is written in an INI.
Form form_of(Type type);

// Returns the value in its plain form: one item, or any number for a list. If `setting` does not allow it, throws an
// Error that gives the cause, but not the place.
std::vector<std::string> plain_items(const Setting& setting, const Given& given);

// "PREHEAT_CACHE_BACKEND" for "cache.backend".
std::string variable_of(const std::string& name);

} // namespace preheat::config
