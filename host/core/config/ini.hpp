// The syntax of an INI file, apart from what its keys mean.
//
// A line is blank, a comment (from ';' or '#'), "[section]" or "key = value", and may be indented. A comment may
// follow a value: it starts at ';', or at '#' and a blank, that has a blank before it and is outside quotes. So
// "#version 450" and "Disc #2" are values.
#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace preheat::config {

inline constexpr uint64_t max_ini_bytes = 1 << 20;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct IniLine {
    enum class Kind { section, entry, unreadable };

    Kind kind = Kind::unreadable;
    uint32_t number = 0; // From 1.
    std::string name;    // Of the section or the key, in its own letter case.
    std::string value;   // As written, with its quotes and comment: where it ends depends on its type.
    std::string problem; // Why it is unreadable.
    size_t start = 0;    // In the file's bytes, without the blanks around the line.
    size_t end = 0;
};

// Returns the lines that are neither blank nor comments. Entries below an unreadable heading are left out, as they
// belong to no known section. Throws an Error that names the file if it cannot be read, is too large or is not text.
std::vector<IniLine> read_ini(const std::filesystem::path& file);
// Does the same for text that was already read from `file`.
std::vector<IniLine> parse_ini(std::string_view text, const std::filesystem::path& file);

// A flag's or a variable's value has no comment, and keeps the blanks at its ends.
enum class Written { in_ini, as_argument };

// These three throw an Error that gives the cause, but not the place.

// Inside double quotes, \n, \" and \\ are escapes and any other backslash stays. Single quotes have no escapes.
std::string read_text(std::string_view value, Written written);
// No quotes have escapes, for "C:\new\" and "\\server" mean what they say.
std::string read_path(std::string_view value, Written written);
// Items with commas between them, each read as a path is. Empty ones are left out.
std::vector<std::string> read_list(std::string_view value, Written written);

// Which of those three reads a value.
enum class Form { text, path, list };
// Measures an IniLine::value up to its comment. If its quotes are wrong, they count as plain text.
size_t size_without_comment(std::string_view value, Form form);

// These return what to write in an INI so that the same value is read back. Quotes are added only where they are
// needed.
std::string write_text(std::string_view text);
// Throws an Error if no quotes can hold it.
std::string write_path(std::string_view path);
std::string write_list(const std::vector<std::string>& items);

} // namespace preheat::config
