#include "source.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

namespace preheat::translator {
namespace {

bool is_digit(char sign) {
    return sign >= '0' && sign <= '9';
}

bool is_word_part(char sign) {
    return (sign >= 'a' && sign <= 'z') || (sign >= 'A' && sign <= 'Z') || is_digit(sign) || sign == '_';
}

bool is_printable(char sign) {
    return (sign >= ' ' && sign <= '~') || sign == '\t' || sign == '\r' || sign == '\n';
}

// The size of the backslash and line end at the start of `text`, or 0.
size_t continuation_size(std::string_view text) {
    return text.starts_with("\\\r\n") ? 3 : text.starts_with("\\\n") || text.starts_with("\\\r") ? 2 : 0;
}

bool has_utf16_mark(std::string_view bytes) {
    return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

// `bytes` start with a byte order mark. A lone surrogate is left out, and so is half a unit at the end.
std::string from_utf16(std::string_view bytes) {
    const size_t low = bytes[0] == '\xff' ? 0 : 1;
    std::u16string units;
    for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
        units += static_cast<char16_t>(static_cast<uint8_t>(bytes[at + low]) | static_cast<uint8_t>(bytes[at + 1 - low])
                                                                                   << 8);
    }
    return boost::locale::conv::utf_to_utf<char>(units);
}

bool has_utf32_mark(std::string_view bytes) {
    using namespace std::string_view_literals;
    return bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv);
}

} // namespace

bool is_utf16(std::string_view bytes) {
    if (has_utf16_mark(bytes) || has_utf32_mark(bytes)) {
        return true;
    }
    constexpr size_t sample_bytes = 16;
    if (bytes.size() < sample_bytes) {
        return false;
    }
    const size_t zero = bytes[0] == '\0' ? 0 : 1;
    for (size_t i = 0; i != sample_bytes; i += 2) {
        if (bytes[i + zero] != '\0' || !is_printable(bytes[i + 1 - zero])) {
            return false;
        }
    }
    return true;
}

Status decode_source(std::string_view& text, std::string& converted) {
    if (text.size() > max_source_bytes) {
        return failure(source_too_large);
    }
    if (has_utf32_mark(text)) {
        return failure("the text is saved as UTF-32. Save it as UTF-8.");
    }
    if (has_utf16_mark(text)) {
        converted = from_utf16(text);
        text = converted;
    } else if (is_utf16(text)) {
        return failure("the text is saved as UTF-16 without a byte order mark. Save it as UTF-8.");
    }
    if (text.starts_with("\xef\xbb\xbf")) {
        text.remove_prefix(3);
    }
    text = text.substr(0, text.find_last_not_of('\0') + 1);
    if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
        const auto line = std::count(text.begin(), text.begin() + zero, '\n') + 1;
        return failure("line " + std::to_string(line) + ": a zero byte, so this is not source text");
    }
    return {};
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::all_of(text.begin(), text.end(), is_word_part);
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool Lexer::next_line(Tokens& tokens) {
    tokens.clear();
    while (!m_rest.empty()) {
        const char next = m_rest[0];
        if (next == '\n' || next == '\r') {
            m_rest.remove_prefix(1);
            if (!tokens.empty()) {
                break;
            }
        } else if (next == ' ' || next == '\t') {
            m_rest.remove_prefix(1);
        } else if (next == '\\' && continuation_size(m_rest) != 0) {
            m_rest.remove_prefix(continuation_size(m_rest));
        } else if (next == '/' && m_rest.starts_with("//")) {
            skip_line_comment();
        } else if (next == '/' && m_rest.starts_with("/*")) {
            m_rest.remove_prefix(std::min(m_rest.find("*/", 2), m_rest.size() - 2) + 2);
        } else {
            tokens.push_back(m_rest.substr(0, token_size()));
            m_rest.remove_prefix(tokens.back().size());
        }
    }
    return !tokens.empty();
}

void Lexer::skip_line_comment() {
    while (!m_rest.empty() && m_rest[0] != '\n' && m_rest[0] != '\r') {
        m_rest.remove_prefix(m_rest[0] == '\\' ? std::max<size_t>(continuation_size(m_rest), 1) : 1);
    }
}

size_t Lexer::token_size() const {
    if (m_rest[0] == '"') {
        const size_t end = m_rest.find_first_of("\"\r\n", 1);
        return end != std::string_view::npos && m_rest[end] == '"' ? end + 1 : 1;
    }
    const auto word_end = std::find_if_not(m_rest.begin(), m_rest.end(), [](char sign) { return is_word_part(sign); });
    return std::max<size_t>(word_end - m_rest.begin(), 1);
}

std::string_view include_guard(std::string_view text) {
    Lexer lexer{text};
    Tokens test;
    while (lexer.next_line(test) && is_directive(test, "pragma")) {
    }
    std::erase_if(test, [](std::string_view token) { return token == "(" || token == ")"; });
    const bool tests_absence = (is_directive(test, "ifndef") && test.size() == 3) ||
                               (is_directive(test, "if") && test.size() == 5 && test[2] == "!" && test[3] == "defined");
    Tokens line;
    if (!tests_absence || !lexer.next_line(line) || !is_directive(line, "define") || line.size() < 3 ||
        line[2] != test.back() || (line.size() > 3 && line[3] != "1")) {
        return {};
    }
    int depth = 1;
    int lines = 0;
    for (; depth != 0 && lexer.next_line(line); ++lines) {
        depth += change_of_nesting(line);
        if (depth == 1 && (is_directive(line, "else") || is_directive(line, "elif"))) {
            return {};
        }
    }
    return lines > 1 && !lexer.next_line(line) ? test.back() : std::string_view{};
}

std::string include_path(std::string_view includer, std::string name) {
    std::replace(name.begin(), name.end(), '\\', '/');
    return (std::filesystem::path{includer}.parent_path() / name).lexically_normal().generic_string();
}

std::string_view block_named_like_a_function(std::string_view text) {
    Tokens global;
    int conditionals = 0;
    int braces = 0;
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        conditionals += change_of_nesting(line);
        for (size_t i = 0; i != line.size() && conditionals == 0 && line[0] != "#"; ++i) {
            if (braces == 0) {
                global.push_back(line[i]);
            }
            braces += line[i] == "{" ? 1 : line[i] == "}" ? -1 : 0;
        }
    }
    std::set<std::string_view> functions;
    for (size_t i = 1; i + 1 < global.size(); ++i) {
        if (global[i + 1] == "(" && is_identifier(global[i - 1]) && is_identifier(global[i])) {
            functions.insert(global[i]);
        } else if (global[i + 1] == "{" && global[i - 1] != "struct" && functions.contains(global[i])) {
            return global[i];
        }
    }
    return {};
}

} // namespace preheat::translator
