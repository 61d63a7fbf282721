#include "host/tools/recipe/section.hpp"

#include "host/core/config/ini.hpp"
#include "host/core/config/words.hpp"
#include "host/tools/files/relative_path.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace preheat::recipe {
namespace {

using config::lower;
using config::Written;

constexpr size_t max_lines_in_a_section = 2000;

// The list reader leaves such an item out, which would move every argument after it.
bool has_empty_quoted_item(std::string_view value) {
    for (const std::string_view quotes : {"\"\"", "''"}) {
        std::string filled{value};
        for (size_t at = filled.find(quotes); at != std::string::npos; at = filled.find(quotes, at + 3)) {
            filled.insert(at + 1, "x");
        }
        if (config::read_list(filled, Written::in_ini).size() != config::read_list(value, Written::in_ini).size()) {
            return true;
        }
    }
    return false;
}

} // namespace

std::vector<Section> Section::read_all(const std::filesystem::path& file) {
    std::vector<Section> sections;
    std::set<std::string> headings;
    for (config::IniLine& line : config::read_ini(file)) {
        if (line.kind == config::IniLine::Kind::unreadable) {
            refuse("{}:{}: {}", file.string(), line.number, line.problem);
        }
        if (line.kind == config::IniLine::Kind::section) {
            Section& section = sections.emplace_back();
            const size_t dot = std::min(line.name.find('.'), line.name.size());
            section.m_file = file.string();
            section.m_heading = line.name;
            section.m_kind = lower(config::trim(line.name.substr(0, dot)));
            section.m_name = config::trim(line.name.substr(std::min(dot + 1, line.name.size())));
            section.m_number = line.number;
            if (!headings.insert(format("{}.{}", section.m_kind, lower(section.m_name))).second) {
                section.refuse_key("", "this section is there twice.");
            }
        } else if (sections.empty()) {
            refuse("{}:{}: {} is above every section. Start with [recipe].", file.string(), line.number,
                   config::excerpt(line.name));
        } else if (sections.back().m_lines.size() == max_lines_in_a_section) {
            sections.back().refuse_key("", format("it is past the limit of {} keys.", max_lines_in_a_section));
        } else {
            sections.back().m_lines.push_back({std::move(line.name), std::move(line.value), line.number});
        }
    }
    return sections;
}

void Section::require_format(int64_t known) const {
    if (!has("format")) {
        refuse_key("format", format("it is missing. Add \"format = {}\".", known));
    }
    if (const int64_t version = whole_number("format", text("format"), INT32_MAX); version > known) {
        refuse_key("format", format("it is {}, and this Preheat reads {}. Update Preheat.", version, known));
    }
}

void Section::allow_only(const std::vector<std::string>& keys) const {
    for (const Line& line : m_lines) {
        if (std::ranges::find(keys, lower(line.key)) == keys.end()) {
            refuse_key(line.key, format("there is no such key here.{}", config::suggestion(lower(line.key), keys)));
        }
    }
}

std::string Section::text(std::string_view key) const {
    return at_key(key, [value = only_value(key)] { return config::read_text(value, Written::in_ini); });
}

std::string Section::path(std::string_view key) const {
    return at_key(key, [value = only_value(key)] { return config::read_path(value, Written::in_ini); });
}

bool Section::flag(std::string_view key, bool fallback) const {
    return has(key) ? choice(key, {"false", "true", "no", "yes", "off", "on", "0", "1"}) % 2 == 1 : fallback;
}

size_t Section::choice(std::string_view key, const std::vector<std::string>& choices) const {
    const std::string word = has(key) ? lower(text(key)) : choices.front();
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) {
        refuse_key(key, format("\"{}\" is not one of {}.", config::excerpt(word), config::join(choices)));
    }
    return static_cast<size_t>(found - choices.begin());
}

std::vector<std::string> Section::list(std::string_view key) const {
    std::vector<std::string> items;
    for (const Line* line : lines_of(key)) {
        try {
            std::ranges::move(config::read_list(line->value, Written::in_ini), std::back_inserter(items));
            if (has_empty_quoted_item(line->value)) {
                fail("an empty item is written ${{}}.");
            }
        } catch (const Error& error) {
            refuse_line(line->number, key, error.what());
        }
    }
    return items;
}

std::string Section::inner_path(std::string_view key, std::string_view path) const {
    path.remove_prefix(path.starts_with("./") ? 2 : 0);
    path.remove_suffix(path.size() > 1 && path.ends_with('/') ? 1 : 0);
    try {
        files::check_path(path);
    } catch (const Error& error) {
        refuse_key(key, format("{}.", error.what()));
    }
    return std::string{path};
}

int64_t Section::whole_number(std::string_view key, std::string_view text, int64_t max) const {
    int64_t number = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number < 1 || number > max) {
        refuse_key(key, format("\"{}\" is not a whole number from 1 to {}.", config::excerpt(text), max));
    }
    return number;
}

void Section::refuse_key(std::string_view key, std::string_view cause) const {
    const auto lines = lines_of(key);
    refuse_line(lines.empty() ? m_number : lines.front()->number, key, cause);
}

std::vector<const Section::Line*> Section::lines_of(std::string_view key) const {
    std::vector<const Line*> lines;
    for (const Line& line : m_lines) {
        if (line.key.size() == key.size() && lower(line.key) == lower(key)) {
            lines.push_back(&line);
        }
    }
    return lines;
}

std::string_view Section::only_value(std::string_view key) const {
    const auto lines = lines_of(key);
    if (lines.size() > 1) {
        refuse_line(lines[1]->number, key, format("it is set in line {} already.", lines[0]->number));
    }
    return lines.empty() ? std::string_view{} : lines[0]->value;
}

void Section::refuse_line(uint32_t number, std::string_view key, std::string_view cause) const {
    refuse("{}:{}: [{}]{}{}: {}", m_file, number, m_heading, key.empty() ? "" : " ", config::excerpt(key), cause);
}

} // namespace preheat::recipe
