#include "host/core/config/words.hpp"

#include "host/core/base/format.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace preheat::config {
namespace {

struct Blank {
    std::string_view bytes;
    const char* name;
};

// Text that is copied from a web page brings these, and nobody would see what is wrong.
constexpr std::array unseen_blanks{
    Blank{"\u00A0", "<no-break space>"},       Blank{"\u202F", "<narrow no-break space>"},
    Blank{"\u2007", "<figure space>"},         Blank{"\u2009", "<thin space>"},
    Blank{"\u200B", "<zero-width space>"},     Blank{"\u2060", "<word joiner>"},
    Blank{"\xE2\x80\x8E", "<direction mark>"}, Blank{"\xE2\x80\xAA", "<direction mark>"},
    Blank{"\xE2\x80\xAC", "<direction mark>"}};

template <class Matches> size_t size_of_unseen_blank(Matches matches) {
    const auto found = std::ranges::find_if(unseen_blanks, matches, &Blank::bytes);
    return found == unseen_blanks.end() ? 0 : found->bytes.size();
}

bool is_ascii_blank(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

} // namespace

size_t blank_at_start(std::string_view text) {
    if (!text.empty() && is_ascii_blank(text.front())) {
        return 1;
    }
    return size_of_unseen_blank([&](std::string_view blank) { return text.starts_with(blank); });
}

size_t blank_at_end(std::string_view text) {
    if (!text.empty() && is_ascii_blank(text.back())) {
        return 1;
    }
    return size_of_unseen_blank([&](std::string_view blank) { return text.ends_with(blank); });
}

bool has_unseen_blank(std::string_view text) {
    return size_of_unseen_blank([&](std::string_view blank) { return text.find(blank) != text.npos; }) != 0;
}

bool starts_with_curly_quote(std::string_view text) {
    constexpr std::array quotes{"\u201C", "\u201D", "\u201E", "\u2018", "\u2019", "\u201A", "\u00AB", "\u00BB"};
    return std::ranges::any_of(quotes, [&](const char* quote) { return text.starts_with(quote); });
}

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
    while (const size_t size = blank_at_start(text)) {
        text.remove_prefix(size);
    }
    while (const size_t size = blank_at_end(text)) {
        text.remove_suffix(size);
    }
    return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (size_t start = 0; !text.empty() && start <= text.size(); start += parts.back().size() + 1) {
        parts.emplace_back(text.substr(start, text.find(separator, start) - start));
    }
    return parts;
}

std::string join(std::span<const std::string> words) {
    return boost::algorithm::join(std::vector(words.begin(), words.end()), ", ");
}

std::string excerpt(std::string_view text) {
    size_t size = std::min<size_t>(text.size(), 80);
    while (size != 0 && size != text.size() && (text[size] & 0xC0) == 0x80) {
        --size; // Not in the middle of a UTF-8 character.
    }
    std::string shown{text.substr(0, size)};
    std::ranges::replace_if(
        shown, [](unsigned char byte) { return byte < ' '; }, '?');
    for (const Blank& blank : unseen_blanks) {
        boost::algorithm::replace_all(shown, blank.bytes, blank.name);
    }
    boost::algorithm::replace_all(shown, "\xEF\xBB\xBF", "<byte order mark>");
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
    const auto nearest = std::ranges::min_element(candidates, {}, std::bind_front(edit_distance, word));
    return nearest == candidates.end() ? "" : format(" Did you mean \"{}\"?", *nearest);
}

} // namespace preheat::config
