#include "text.hpp"

#include <algorithm>

namespace preheat::translator {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view separators = ", \t\r\n";

void skip(std::string_view& text, std::string_view characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string take_word(std::string_view& text, bool ends_at_equals) {
    size_t size = 0;
    for (int depth = 0; size != text.size(); ++size) {
        const char next = text[size];
        if ((depth <= 0 && separators.find(next) != std::string_view::npos) || (ends_at_equals && next == '=')) {
            break;
        }
        depth += static_cast<int>(next == '(') - static_cast<int>(next == ')');
    }
    std::string word{text.substr(0, size)};
    text.remove_prefix(size);
    return word;
}

} // namespace

std::string lower_case(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

std::vector<ListItem> parse_list(std::string_view text) {
    std::vector<ListItem> items;
    for (skip(text, separators); !text.empty(); skip(text, separators)) {
        ListItem item{.name = take_word(text, true)};
        const size_t size_after_name = text.size();
        skip(text, spaces);
        if (text.starts_with('=')) {
            const bool spaced = text.size() != size_after_name;
            text.remove_prefix(1);
            // "A = 1" is one item, but "A= B" is an empty A, and B.
            skip(text, spaced ? spaces : "");
            item.value = take_word(text, false);
        }
        items.push_back(std::move(item));
    }
    return items;
}

} // namespace preheat::translator
