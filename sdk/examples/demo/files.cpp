#include "files.hpp"

#include <boost/json/parse.hpp>

#include <cstring>
#include <fstream>
#include <sstream>

namespace demo {

std::string read_file(const std::filesystem::path& file) {
    const std::ifstream stream{file, std::ios::binary};
    if (!stream) {
        throw std::runtime_error(file.string() + ": cannot be read: " + std::strerror(errno));
    }
    std::ostringstream content;
    content << stream.rdbuf();
    return content.str();
}

void write_file(const std::filesystem::path& file, std::string_view content) {
    std::ofstream stream{file, std::ios::binary};
    if (!(stream << content << std::flush)) {
        throw std::runtime_error(file.string() + ": cannot be written: " + std::strerror(errno));
    }
}

uint32_t read_material_count(const std::filesystem::path& folder) {
    const std::filesystem::path file = folder / "game.json";
    if (!exists(file)) {
        throw WrongCall(folder.string() + ": holds no game. Make one with `preheat-demo write`.");
    }
    boost::json::error_code error;
    const boost::json::value game = boost::json::parse(read_file(file), error);
    const boost::json::value* count = game.find_pointer("/materials", error);
    if (count == nullptr || !count->is_int64() || count->get_int64() < 1 || count->get_int64() > max_materials) {
        throw std::runtime_error(file.string() + ": gives no number of materials. Write the game again.");
    }
    return static_cast<uint32_t>(count->get_int64());
}

void write_material_count(const std::filesystem::path& folder, uint32_t count) {
    write_file(folder / "game.json", "{\"materials\": " + std::to_string(count) + "}\n");
}

std::string material_path(uint32_t index) {
    return "materials/" + std::to_string(max_materials + 1 + index).substr(1);
}

} // namespace demo
