#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace preheat::translator {

// Of ASCII letters only, whatever the game's locale.
std::string lower_case(std::string_view text);

struct ListItem {
    std::string name;
    std::optional<std::string> value;
};

// Reads a setting such as "A=1, B C = vec2(0, 1)". Commas and spaces part the items, except inside parentheses.
std::vector<ListItem> parse_list(std::string_view text);

} // namespace preheat::translator
