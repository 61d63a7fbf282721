#include "host/config/words.hpp"

#include "host/base/format.hpp"

#include <algorithm>
#include <numeric>

namespace preheat::config {

std::string lower(std::string_view text) {
    std::string result{text};
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return result;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n\v\f";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (size_t start = 0; !text.empty() && start <= text.size(); start += parts.back().size() + 1) {
        parts.emplace_back(text.substr(start, text.find(separator, start) - start));
    }
    return parts;
}

std::string join(std::span<const std::string> words) {
    std::string text;
    for (const std::string& word : words) {
        text += text.empty() ? word : ", " + word;
    }
    return text;
}

std::string excerpt(std::string_view text) {
    size_t size = std::min<size_t>(text.size(), 80);
    while (size != 0 && size != text.size() && (text[size] & 0xC0) == 0x80) {
        --size; // Not in the middle of a UTF-8 character.
    }
    std::string shown{text.substr(0, size)};
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }, '?');
    // Text that is copied from a web page brings these, and nobody would see what is wrong.
    for (const auto& [unseen, name] : {std::pair<std::string_view, const char*>{"\xC2\xA0", "<no-break space>"},
                                       {"\xE2\x80\x8B", "<zero-width space>"},
                                       {"\xEF\xBB\xBF", "<byte order mark>"}}) {
        for (size_t at = shown.find(unseen); at != std::string::npos; at = shown.find(unseen, at)) {
            shown.replace(at, unseen.size(), name);
        }
    }
    return size == text.size() ? shown : shown + "...";
}

size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from.substr(0, 200)) {
        size_t diagonal = row[0]++;
        for (size_t i = 0; i != to.size(); ++i) {
            const size_t changed = diagonal + (letter == to[i] ? 0 : 1);
            diagonal = row[i + 1];
            row[i + 1] = std::min({changed, row[i] + 1, diagonal + 1});
        }
    }
    return row.back();
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
    const auto nearest = std::min_element(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
        return edit_distance(word, a) < edit_distance(word, b);
    });
    return nearest == candidates.end() ? "" : format(" Did you mean \"{}\"?", *nearest);
}

} // namespace preheat::config
