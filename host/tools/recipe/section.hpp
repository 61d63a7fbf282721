// A recipe's INI as sections whose values can say where they were written.
#pragma once
#include "host/core/base/error.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace preheat::recipe {

// "[kind.name]" and its keys, whose letter case is ignored. What is wrong is an Error with the code PREHEAT_INVALID
// that names the file, the line and the key.
class Section {
public:
    struct Line {
        std::string key; // In the letter case in which it was written.
        std::string value;
        uint32_t number = 0;
    };

    // Refuses a line that cannot be read, and a section that is there twice.
    static std::vector<Section> read_all(const std::filesystem::path& file);

    [[nodiscard]] const std::string& kind() const { return m_kind; } // In lower case.
    [[nodiscard]] const std::string& name() const { return m_name; } // As it was written.
    [[nodiscard]] const std::vector<Line>& lines() const { return m_lines; }

    // Refuses a missing or newer "format". Call it before allow_only(), for a newer format may have more keys.
    void require_format(int64_t known) const;
    void allow_only(const std::vector<std::string>& keys) const;
    [[nodiscard]] bool has(std::string_view key) const { return !lines_of(key).empty(); }

    // These refuse a key that is there twice. A missing one is empty, or `fallback`.
    [[nodiscard]] std::string text(std::string_view key) const;
    [[nodiscard]] std::string path(std::string_view key) const;
    [[nodiscard]] bool flag(std::string_view key, bool fallback) const;
    // The place in `choices`; 0 if it is missing.
    [[nodiscard]] size_t choice(std::string_view key, const std::vector<std::string>& choices) const;
    // A key that is there again continues the list.
    [[nodiscard]] std::vector<std::string> list(std::string_view key) const;

    // Without "./" at its start or '/' at its end, and checked (check_path).
    [[nodiscard]] std::string inner_path(std::string_view key, std::string_view path) const;
    [[nodiscard]] int64_t whole_number(std::string_view key, std::string_view text, int64_t max) const;

    // An empty `key` stands for the heading.
    [[noreturn]] void refuse_key(std::string_view key, std::string_view cause) const;
    // Returns what `work` returns. If that throws an Error, the key is refused with its message.
    template <class Work> auto at_key(std::string_view key, const Work& work) const {
        try {
            return work();
        } catch (const Error& error) {
            refuse_key(key, error.what());
        }
    }

private:
    [[nodiscard]] std::vector<const Line*> lines_of(std::string_view key) const;
    [[nodiscard]] std::string_view only_value(std::string_view key) const;
    [[noreturn]] void refuse_line(uint32_t number, std::string_view key, std::string_view cause) const;

    std::string m_file;
    std::string m_heading;
    std::string m_kind;
    std::string m_name;
    uint32_t m_number = 0;
    std::vector<Line> m_lines;
};

} // namespace preheat::recipe
