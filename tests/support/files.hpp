#pragma once
#include <filesystem>
#include <string>

namespace preheat::test {

// Holds bin/ (the programs), lib/preheat/ (the shipped plugins) and tests/lib/ (what only tests load).
std::filesystem::path build_folder();
std::filesystem::path source_folder();

std::string read_file(const std::filesystem::path& file);
// Makes the folders on the way. Returns `file`.
std::filesystem::path write_file(const std::filesystem::path& file, std::string_view content);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// A new folder, removed with all in it.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return m_path / name; }

private:
    std::filesystem::path m_path;
};

} // namespace preheat::test
