#include "host/core/config/ini_editor.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"

#include <algorithm>

namespace preheat::config {
namespace {

constexpr size_t max_places = 100;
constexpr size_t nowhere = std::string_view::npos;

// Whether `line` is like ";key = value".
bool shows_key(std::string_view line, std::string_view key) {
    line = trim(line);
    const size_t equals = line.find('=');
    return (line.starts_with(';') || line.starts_with('#')) && equals != nowhere &&
           lower(trim(line.substr(1, equals - 1))) == lower(key);
}

// Whether `line` would be read back as just this key or heading.
bool reads_as(std::string_view line, IniLine::Kind kind, std::string_view name) {
    if (std::ranges::any_of(line, [](unsigned char byte) { return byte < ' ' && byte != '\t'; })) {
        return false;
    }
    const std::vector<IniLine> lines = parse_ini(line, {});
    return !lines.empty() && lines.front().kind == kind && lines.front().name == name;
}

} // namespace

IniEditor::IniEditor(std::string text, std::filesystem::path file)
    : m_text(std::move(text)), m_file(std::move(file)), m_lines(parse_ini(m_text, m_file)) {}

IniEditor IniEditor::open(const std::filesystem::path& file) {
    std::error_code ignored;
    const bool is_missing = status(file, ignored).type() == std::filesystem::file_type::not_found;
    return {is_missing ? "" : platform::read_file(file, max_ini_bytes), file};
}

void IniEditor::splice(size_t start, size_t end, std::string_view text) {
    std::string changed = m_text;
    changed.replace(start, end - start, text);
    if (changed.size() > max_ini_bytes) {
        refuse("{}: would pass the limit of {} bytes.", m_file.string(), max_ini_bytes);
    }
    m_lines = parse_ini(changed, m_file);
    m_text = std::move(changed);
}

std::string_view IniEditor::line_end() const {
    const size_t first = m_text.find_first_of("\r\n");
    if (first == nowhere || m_text[first] == '\n') {
        return "\n";
    }
    return m_text.compare(first, 2, "\r\n") == 0 ? "\r\n" : "\r";
}

void IniEditor::replace(size_t entry, Form form, std::string_view value) {
    const IniLine& line = m_lines.at(entry);
    const size_t start = line.end - line.value.size();
    const size_t old_size = size_without_comment(line.value, form);
    const std::string rest = line.value.substr(old_size);
    const bool follows_spaced_sign = m_text.compare(start - 2, 2, " =") == 0 && line.value.empty();

    std::string text{value};
    // After a closing quote, a comment needs less to mark it.
    for (const char* mark : {"", " ", " ; "}) {
        text = format("{}{}", value, mark);
        if (size_without_comment(trim(text + rest), form) == value.size()) {
            break;
        }
    }
    splice(start, start + old_size, follows_spaced_sign && !text.empty() ? ' ' + text : text);
}

void IniEditor::remove(size_t entry, Form form) {
    const IniLine& line = m_lines.at(entry);
    if (const std::string_view comment =
            trim(std::string_view{line.value}.substr(size_without_comment(line.value, form)));
        !comment.empty()) {
        return splice(line.start, line.end - comment.size(), "");
    }
    size_t start = line.start == 0 ? 0 : m_text.find_last_not_of(" \t", line.start - 1) + 1;
    size_t end = m_text.find_first_of("\r\n", line.end);
    if (end != nowhere) {
        end += m_text.compare(end, 2, "\r\n") == 0 ? 2 : 1;
    } else {
        // The file had no line end at its end, and gets none.
        end = m_text.size();
        start -= std::string_view{m_text}.substr(0, start).ends_with(line_end()) ? line_end().size() : 0;
    }
    splice(start, end, "");
}

// The line that holds `offset` stays as it is, and a file that has no line end at its end gets none.
void IniEditor::add_line_below(size_t offset, std::string_view line) {
    const size_t end = std::min(m_text.find_first_of("\r\n", offset), m_text.size());
    splice(end, end, format("{}{}", line_end(), line));
}

// With or without blanks, as the nearest entry above `offset` has it. Some games' readers allow none.
std::string IniEditor::entry_line(std::string_view key, std::string_view value, size_t offset) const {
    if (!reads_as(format("{} =", key), IniLine::Kind::entry, key)) {
        refuse("\"{}\" cannot be a key in an INI.", excerpt(key));
    }
    const IniLine* model = nullptr;
    for (const IniLine& line : m_lines) {
        if (line.kind == IniLine::Kind::entry && (model == nullptr || line.start <= offset)) {
            model = &line;
        }
    }
    const bool is_tight = model != nullptr && m_text[model->start + model->name.size()] == '=';
    return std::string{trim(format("{}{}{}", key, is_tight ? "=" : " = ", value))};
}

void IniEditor::add_entry(size_t heading, std::string_view key, std::string_view value) {
    size_t next = heading + 1;
    while (next != m_lines.size() && m_lines[next].kind == IniLine::Kind::entry) {
        ++next;
    }
    size_t offset = m_lines.at(next - 1).start;
    const size_t end = next == m_lines.size() ? m_text.size() : m_lines[next].start;
    for (size_t start = m_lines[heading].start; start < end;) {
        const size_t stop = std::min(m_text.find_first_of("\r\n", start), end);
        offset = shows_key(std::string_view{m_text}.substr(start, stop - start), key) ? start : offset;
        start = stop + 1;
    }
    add_line_below(offset, entry_line(key, value, offset));
}

size_t IniEditor::add_section(std::string_view name) {
    const std::string heading = format("[{}]", name);
    if (!reads_as(heading, IniLine::Kind::section, name)) {
        refuse("\"{}\" cannot be a section's name in an INI.", excerpt(name));
    }
    const std::string_view end = line_end();
    if (m_text.empty() || m_text == byte_order_mark || m_text.ends_with(format("{0}{0}", end))) {
        splice(m_text.size(), m_text.size(), format("{}{}", heading, end));
    } else if (m_text.ends_with('\n') || m_text.ends_with('\r')) {
        splice(m_text.size(), m_text.size(), format("{0}{1}{0}", end, heading));
    } else {
        add_line_below(m_text.size(), format("{}{}", end, heading));
    }
    return m_lines.size() - 1;
}

void IniEditor::require_few(size_t places, std::string_view name) const {
    if (places > max_places) {
        refuse("{}: \"{}\" is there {} times, and the limit for an edit is {}.", m_file.string(), excerpt(name), places,
               max_places);
    }
}

// Whether the lines from `first` to the next heading have the key.
bool IniEditor::set_in_section(size_t first, std::string_view key, std::string_view text) {
    bool found = false;
    for (size_t at = first; at != m_lines.size() && m_lines[at].kind != IniLine::Kind::section; ++at) {
        if (const IniLine& line = m_lines[at]; line.kind == IniLine::Kind::entry && lower(line.name) == lower(key)) {
            found = true;
            // A game that has the value in quotes may need them.
            const std::string quoted = format("\"{}\"", text);
            const bool keeps_quotes = line.value.starts_with('"') && text.find('"') == nowhere;
            replace(at, Form::path, keeps_quotes ? quoted : write_path(text));
        }
    }
    return found;
}

void IniEditor::set_everywhere(std::string_view section, std::string_view key, std::string_view text) {
    const std::string value = write_path(text);
    const auto is_its_heading = [&](const IniLine& line) {
        return line.kind == IniLine::Kind::section && lower(line.name) == lower(section);
    };
    require_few(static_cast<size_t>(std::ranges::count_if(m_lines, is_its_heading)), section);
    require_few(entries_of(section, key).size(), key);
    for (const IniLine& line : m_lines) {
        // The game may take it for a heading, and the entries below it are hidden from us.
        if (line.kind == IniLine::Kind::unreadable && m_text[line.start] == '[') {
            refuse("{}:{}: {}", m_file.string(), line.number, line.problem);
        }
    }
    if (section.empty()) {
        if (!set_in_section(0, key, text)) {
            const size_t top = m_text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
            splice(top, top, format("{}{}", entry_line(key, value, 0), line_end()));
        }
        return;
    }
    bool found = false;
    for (size_t at = 0; at != m_lines.size(); ++at) {
        if (is_its_heading(m_lines[at])) {
            found = true;
            if (!set_in_section(at + 1, key, text)) {
                add_entry(at, key, value);
            }
        }
    }
    if (!found) {
        add_entry(add_section(section), key, value);
    }
}

std::vector<size_t> IniEditor::entries_of(std::string_view section, std::string_view key) const {
    std::vector<size_t> entries;
    bool inside = section.empty();
    for (size_t at = 0; at != m_lines.size(); ++at) {
        if (const IniLine& line = m_lines[at]; line.kind == IniLine::Kind::section) {
            inside = lower(line.name) == lower(section);
        } else if (inside && line.kind == IniLine::Kind::entry && lower(line.name) == lower(key)) {
            entries.push_back(at);
        }
    }
    return entries;
}

void IniEditor::remove_everywhere(std::string_view section, std::string_view key) {
    std::vector<size_t> entries = entries_of(section, key);
    for (require_few(entries.size(), key); !entries.empty(); entries.pop_back()) {
        remove(entries.back(), Form::path);
    }
}

std::optional<std::string> IniEditor::value_of(std::string_view section, std::string_view key) const {
    const std::vector<size_t> entries = entries_of(section, key);
    if (entries.empty()) {
        return std::nullopt;
    }
    const std::string& value = m_lines[entries.back()].value;
    try {
        return read_path(value, Written::in_ini);
    } catch (const Error&) {
        return value.substr(0, size_without_comment(value, Form::path)); // The game has other rules for quotes.
    }
}

} // namespace preheat::config
