#pragma once
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

// A game's folder:
//   game.json           how many materials there are
//   shaders/            the fixed passes, as GLSL, each with its SPIR-V beside it in NAME.spv
//   materials.tar.zst   include/, then materials/ in the order of the route, each as GLSL and as SPIR-V
//   programs.cpak       with --console, in place of the archive: the bake and the materials as console programs
namespace demo {

constexpr const char* archive_name = "materials.tar.zst";
constexpr const char* pack_name = "programs.cpak";
constexpr uint32_t max_materials = 99999;

// A wrong call or configuration, which has an exit status of its own.
struct WrongCall : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Contents by path.
using Files = std::map<std::string, std::string>;

// A shader that the game has read from its archive.
struct PackedShader {
    std::string path;
    std::string glsl;
    std::string spirv;
};

struct MaterialShaders {
    PackedShader vertex;
    PackedShader fragment;
};

std::string read_file(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view content);

uint32_t read_material_count(const std::filesystem::path& folder);
void write_material_count(const std::filesystem::path& folder, uint32_t count);

// The path in the archive, without its extension.
std::string material_path(uint32_t index);

} // namespace demo
