#include "host/core/config/given.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/titles.hpp"
#include "host/core/config/typed_path.hpp"
#include "host/core/config/words.hpp"

#include <algorithm>
#include <charconv>

namespace preheat::config {
namespace {

std::string plain_boolean(const std::string& word) {
    const std::vector<std::string> words{"true", "false", "yes", "no", "on", "off", "1", "0"};
    const auto found = std::find(words.begin(), words.end(), word);
    if (found == words.end()) {
        refuse("\"{}\" is not true or false.{}", excerpt(word), suggestion(word, std::span{words}.first(6)));
    }
    return words[static_cast<size_t>(found - words.begin()) % 2];
}

std::string plain_integer(const Setting& setting, const std::string& word) {
    const bool has_plus = word.starts_with('+') && !word.starts_with("+-");
    const char* end = word.data() + word.size();
    int64_t number = 0;
    const auto [stop, error] = std::from_chars(word.data() + (has_plus ? 1 : 0), end, number);
    if (error != std::errc{} || stop != end || number < setting.min || number > setting.max) {
        refuse("\"{}\" is not a whole number from {} to {}.", excerpt(word), setting.min, setting.max);
    }
    return std::to_string(number);
}

std::string plain_choice(const Setting& setting, const std::string& word) {
    // The default may lie outside the choices: it can be "none made", or a plugin that did not load.
    if (word != setting.fallback && std::count(setting.choices.begin(), setting.choices.end(), word) == 0) {
        refuse("\"{}\" is not among the choices ({}).{}", excerpt(word),
               setting.choices.empty() ? "there are none" : join(setting.choices), suggestion(word, setting.choices));
    }
    return word;
}

std::string plain_path(const std::string& text, const std::filesystem::path& folder) {
    if (text.empty()) {
        return text;
    }
    require_no_curly_quotes(text);
    const std::filesystem::path path = folder / expand_path(text);
    if (!path.is_absolute()) {
        refuse("the folder at which \"{}\" starts is not known. Give the whole path.", excerpt(text));
    }
    require_no_unseen_blank(path);
    // After a link, ".." does not undo the part before it.
    return (std::count(path.begin(), path.end(), "..") == 0 ? path.lexically_normal() : path).string();
}

// A flag's value keeps its blanks, but nobody means one at the start of a path.
std::string_view without_leading_blanks(std::string_view value) {
    return value.substr(static_cast<size_t>(trim(value).data() - value.data()));
}

std::string plain_item(const Setting& setting, const std::string& item, const std::filesystem::path& folder) {
    if (setting.type == Type::paths) {
        return plain_path(item, folder);
    }
    require_no_curly_quotes(item);
    if (setting.name == host_settings().titles.name) {
        require_title_pattern(item);
    }
    if (!holds_paths(setting)) {
        return item;
    }
    std::string path = expand_path(item);
    if (std::filesystem::path{path}.is_absolute()) {
        require_no_unseen_blank(path);
    }
    return path;
}

} // namespace

Form form_of(Type type) {
    if (type == Type::list || type == Type::paths) {
        return Form::list;
    }
    return type == Type::path ? Form::path : Form::text;
}

std::string variable_of(const std::string& name) {
    std::string variable = "PREHEAT_";
    for (const char letter : name) {
        const bool is_lower = letter >= 'a' && letter <= 'z';
        variable += letter == '.' ? '_' : static_cast<char>(is_lower ? letter - 'a' + 'A' : letter);
    }
    return variable;
}

std::vector<std::string> plain_items(const Setting& setting, const Given& given) {
    const auto word = [&] { return lower(trim(read_text(given.value, given.written))); };
    switch (setting.type) {
    case Type::boolean:
        return {plain_boolean(word())};
    case Type::integer:
        return {plain_integer(setting, word())};
    case Type::choice:
        return {plain_choice(setting, word())};
    case Type::text:
        if (starts_with_curly_quote(given.value)) {
            require_no_curly_quotes(given.value);
        }
        return {read_text(given.value, given.written)};
    case Type::path:
        return {plain_path(read_path(without_leading_blanks(given.value), given.written), given.folder)};
    case Type::list:
    case Type::paths:
        break;
    }
    std::vector<std::string> items = read_list(given.value, given.written);
    for (std::string& item : items) {
        item = plain_item(setting, item, given.folder);
    }
    return items;
}

} // namespace preheat::config
