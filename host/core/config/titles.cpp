#include "host/core/config/titles.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/hash.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"

#include <algorithm>

namespace preheat::config {
namespace {

constexpr char title_mark = '@';
constexpr size_t nowhere = std::string_view::npos;
// With its hash, a name that is cut here is still short enough for a game's name.
constexpr size_t max_name_bytes = 180;
constexpr size_t hash_digits = 8;

// "[OPTION ]*ENDING"
struct Pattern {
    std::string option;
    std::string ending;
};

// Paths are compared as Windows would, since an emulator may run under Wine.
std::string comparable(std::string_view path) {
    std::string plain = lower(path);
    std::ranges::replace(plain, '\\', '/');
    plain.resize(plain.find_last_not_of('/') + 1);
    return plain;
}

Pattern read_pattern(std::string_view text) {
    const size_t star = text.find('*');
    std::string_view option = trim(text.substr(0, star));
    if (star == nowhere || text.find('*', star + 1) != nowhere ||
        (!option.empty() && (!option.starts_with('-') || option.find(' ') != nowhere))) {
        refuse("\"{}\" is not a pattern such as *.iso, */eboot.bin or --exec *. It has one * for the title, and "
               "nothing but an option before that.",
               excerpt(text));
    }
    option.remove_suffix(option.ends_with('=') ? 1 : 0);
    return {std::string{option}, comparable(text.substr(star + 1))};
}

// Splits each "--option=value" into two words, and leaves out the program.
std::vector<std::string_view> arguments_of(std::span<const std::string> command) {
    std::vector<std::string_view> words;
    for (const std::string_view word : command.subspan(command.empty() ? 0 : 1)) {
        const size_t equals = word.starts_with('-') ? word.find('=') : nowhere;
        words.push_back(word.substr(0, equals));
        if (equals != nowhere) {
            words.push_back(word.substr(equals + 1));
        }
    }
    return words;
}

// The result needs no quotes in a shell or a section's heading, and can name a folder on every system.
std::string title_from(std::string_view file_name) {
    std::string title;
    for (const char byte : file_name) {
        if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || static_cast<unsigned char>(byte) >= 0x80) {
            title += byte;
        } else if (!title.empty() && !title.ends_with('-')) {
            title += '-';
        }
    }
    title.resize(title.find_last_not_of('-') + 1);
    return std::string{trim(title)};
}

// Returns an empty text if no argument matches.
std::string find_title(const Pattern& pattern, std::span<const std::string_view> arguments) {
    for (size_t at = 0; at != arguments.size(); ++at) {
        const bool is_in_place =
            pattern.option.empty() ? !arguments[at].starts_with('-') : at != 0 && arguments[at - 1] == pattern.option;
        if (std::string path = comparable(arguments[at]); is_in_place && path.ends_with(pattern.ending)) {
            path.resize(path.size() - pattern.ending.size());
            if (std::string title = title_from(path.substr(path.rfind('/') + 1)); !title.empty()) {
                return title;
            }
        }
    }
    return {};
}

std::string shortened(const std::string& name) {
    if (name.size() <= max_name_bytes) {
        return name;
    }
    size_t size = max_name_bytes;
    while (size != 0 && (name[size] & 0xC0) == 0x80) {
        --size; // That byte continues a character.
    }
    return format("{}-{}", name.substr(0, size), hash_bytes(name).hex().substr(0, hash_digits));
}

} // namespace

std::optional<std::string> emulator_of(std::string_view game) {
    const size_t mark = game.find(title_mark, 1);
    return mark != nowhere ? std::optional{std::string{game.substr(0, mark)}} : std::nullopt;
}

void require_title_pattern(std::string_view pattern) {
    read_pattern(pattern);
}

std::string game_with_title(const Config& config, std::span<const std::string> command) {
    if (!emulator_of(config.game())) {
        const std::vector<std::string_view> arguments = arguments_of(command);
        for (const std::string& pattern : config.list(host_settings().titles)) {
            if (const std::string title = find_title(read_pattern(pattern), arguments); !title.empty()) {
                return shortened(config.game() + title_mark + title);
            }
        }
    }
    return config.game();
}

} // namespace preheat::config
