#include "tests/support/files.hpp"

#include <fstream>
#include <sstream>

namespace preheat::test {

std::filesystem::path source_folder() {
    return PREHEAT_SOURCE_FOLDER;
}

std::string read_file(const std::filesystem::path& file) {
    const std::ifstream input{file, std::ios::binary};
    if (!input) {
        throw std::runtime_error{"cannot read " + file.string()};
    }
    std::ostringstream content;
    content << input.rdbuf();
    return content.str();
}

std::filesystem::path write_file(const std::filesystem::path& file, std::string_view content) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream output{file, std::ios::binary};
    output.exceptions(std::ios::failbit | std::ios::badbit);
    output << content << std::flush;
    return file;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

} // namespace preheat::test
