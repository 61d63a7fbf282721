#include "host/core/config/ini.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"

#include <algorithm>

namespace preheat::config {
namespace {

constexpr size_t max_heading_bytes = 255;
constexpr size_t nowhere = std::string_view::npos;

bool is_quote(char letter) {
    return letter == '"' || letter == '\'';
}

// `text` is trimmed.
bool is_empty_or_comment(std::string_view text) {
    return text.empty() || text[0] == ';' || text[0] == '#';
}

// Removes the first line from `rest`, and returns it trimmed.
std::string_view take_line(std::string_view& rest) {
    std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
    // Files that were joined have one in the middle, and some editors add one at each saving.
    while (line.starts_with(byte_order_mark)) {
        line.remove_prefix(byte_order_mark.size());
    }
    return trim(line);
}

IniLine parse_heading(std::string_view line) {
    // A game's name may hold brackets.
    size_t end = line.find(']');
    while (end != nowhere && !is_empty_or_comment(trim(line.substr(end + 1)))) {
        end = line.find(']', end + 1);
    }
    if (end == nowhere) {
        return {.problem = format("\"{}\" does not end with ']', so its section is not read.", excerpt(line))};
    }
    if (end > max_heading_bytes + 1) {
        return {.problem = format("a section's name may have {} bytes, so this one is not read.", max_heading_bytes)};
    }
    return {.kind = IniLine::Kind::section, .name = std::string{trim(line.substr(1, end - 1))}};
}

IniLine parse_entry(std::string_view line) {
    const size_t sign = line.find_first_of("=:");
    if (sign == 0 || sign == nowhere) {
        return {.problem = format("\"{}\" is not \"key = value\", [section] or a comment.", excerpt(line))};
    }
    return {.kind = IniLine::Kind::entry,
            .name = std::string{trim(line.substr(0, sign))},
            .value = std::string{trim(line.substr(sign + 1))}};
}

// Reads one value from left to right.
class Items {
public:
    Items(std::string_view value, Written written) : m_value(value), m_in_ini(written == Written::in_ini) {}

    std::string only(bool escapes) {
        if (!m_in_ini && (m_value.empty() || !is_quote(m_value[0]))) {
            return std::string{m_value};
        }
        return next(escapes, false);
    }

    std::vector<std::string> all() {
        std::vector<std::string> items;
        do {
            if (std::string item = next(false, true); !item.empty()) {
                items.push_back(std::move(item));
            }
        } while (skip_comma());
        return items;
    }

    std::string unquoted(bool in_list) {
        const size_t start = m_at;
        while (!at_end(in_list) && !at_comment()) {
            ++m_at;
        }
        return std::string{trim(m_value.substr(start, m_at - start))};
    }

    [[nodiscard]] size_t size_read() const { return trim(m_value.substr(0, m_at)).size(); }

private:
    [[nodiscard]] bool at_comment() const {
        const std::string_view rest = m_value.substr(m_at + 1);
        const bool is_mark =
            m_value[m_at] == ';' || (m_value[m_at] == '#' && (rest.empty() || blank_at_start(rest) != 0));
        return m_in_ini && is_mark && (m_at == 0 || blank_at_end(m_value.substr(0, m_at)) != 0);
    }

    [[nodiscard]] bool at_end(bool in_list) const {
        return m_at == m_value.size() || (in_list && m_value[m_at] == ',');
    }

    bool skip_comma() {
        const bool found = m_value.substr(m_at).starts_with(',');
        m_at += found ? 1 : 0;
        return found;
    }

    void skip_blanks() {
        while (const size_t size = blank_at_start(m_value.substr(m_at))) {
            m_at += size;
        }
    }

    std::string next(bool escapes, bool in_list) {
        skip_blanks();
        if (!at_end(in_list) && is_quote(m_value[m_at])) {
            std::string item = quoted(escapes);
            skip_blanks();
            if (!at_end(in_list) && !(m_in_ini && is_empty_or_comment(m_value.substr(m_at)))) {
                refuse("{} follows the closing quote. Put all of the value in quotes.", excerpt(m_value.substr(m_at)));
            }
            return item;
        }
        return unquoted(in_list);
    }

    std::string quoted(bool escapes) {
        const char quote = m_value[m_at++];
        std::string item;
        while (m_at != m_value.size()) {
            const std::string_view pair = m_value.substr(m_at, 2);
            const char letter = m_value[m_at++];
            if (letter == quote) {
                return item;
            }
            if (escapes && quote == '"' && (pair == "\\n" || pair == "\\\"" || pair == "\\\\")) {
                item += pair[1] == 'n' ? '\n' : pair[1];
                ++m_at;
            } else {
                item += letter;
            }
        }
        refuse("the closing quote ({}) is missing.", quote);
    }

    std::string_view m_value;
    bool m_in_ini;
    size_t m_at = 0;
};

bool needs_quotes(std::string_view text, std::string_view special) {
    return !text.empty() && (is_quote(text[0]) || trim(text) != text || text.find_first_of(special) != nowhere);
}

} // namespace

std::vector<IniLine> read_ini(const std::filesystem::path& file) {
    return parse_ini(platform::read_file(file, max_ini_bytes), file);
}

// inih cannot do this job: it cuts long lines and headings, hides empty sections, finds blanks by the game's locale,
// and tells neither where an entry lies nor of any error but the first.
std::vector<IniLine> parse_ini(std::string_view text, const std::filesystem::path& file) {
    const size_t zero = text.find('\0');
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || zero < 2) {
        refuse("{}: cannot be read: it seems to be UTF-16. Save it as UTF-8.", file.string());
    }
    if (zero != nowhere) {
        refuse("{}:{}: cannot be read: it holds a zero byte, so it is not text. Save it as UTF-8.", file.string(),
               1 + std::count(text.data(), text.data() + zero, '\n'));
    }
    std::vector<IniLine> lines;
    bool skips_entries = false;
    std::string_view rest = text;
    for (uint32_t number = 1; !rest.empty(); ++number) {
        const std::string_view line = take_line(rest);
        if (const bool is_heading = line.starts_with('[');
            is_heading || (!is_empty_or_comment(line) && !skips_entries)) {
            IniLine& parsed = lines.emplace_back(is_heading ? parse_heading(line) : parse_entry(line));
            parsed.number = number;
            parsed.start = static_cast<size_t>(line.data() - text.data());
            parsed.end = parsed.start + line.size();
            skips_entries = is_heading && parsed.kind == IniLine::Kind::unreadable;
        }
    }
    return lines;
}

std::string read_text(std::string_view value, Written written) {
    return Items{value, written}.only(true);
}

std::string read_path(std::string_view value, Written written) {
    return Items{value, written}.only(false);
}

std::vector<std::string> read_list(std::string_view value, Written written) {
    return Items{value, written}.all();
}

size_t size_without_comment(std::string_view value, Form form) {
    Items items{value, Written::in_ini};
    try {
        if (form == Form::list) {
            items.all();
        } else {
            items.only(form == Form::text);
        }
    } catch (const Error&) {
        items = {value, Written::in_ini};
        items.unquoted(false);
    }
    return items.size_read();
}

std::string write_text(std::string_view text) {
    if (!needs_quotes(text, ";#\n") && !starts_with_curly_quote(text)) {
        return std::string{text};
    }
    std::string value = "\"";
    for (const char letter : text) {
        if (letter == '\n' || letter == '"' || letter == '\\') {
            value += '\\';
        }
        value += letter == '\n' ? 'n' : letter;
    }
    return value + '"';
}

std::string write_path(std::string_view path) {
    const bool is_one_line = path.find_first_of("\r\n\0", 0, 3) == nowhere;
    if (is_one_line && !needs_quotes(path, "") && size_without_comment(path, Form::path) == path.size()) {
        return std::string{path};
    }
    const char quote = path.find('"') == nowhere ? '"' : '\'';
    if (!is_one_line || path.find(quote) != nowhere) {
        refuse("an INI cannot hold \"{}\".", excerpt(path));
    }
    return format("{0}{1}{0}", quote, path);
}

std::string write_list(const std::vector<std::string>& items) {
    std::vector<std::string> values;
    for (const std::string& item : items) {
        const char quote = item.find('"') == nowhere ? '"' : '\'';
        values.push_back(needs_quotes(item, ";#,") ? quote + item + quote : item);
    }
    return join(values);
}

} // namespace preheat::config
