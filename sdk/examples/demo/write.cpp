#include "archive.hpp"
#include "commands.hpp"
#include "console_source.hpp"
#include "material_source.hpp"
#include "preheat_pipelines.hpp"
#include "shader_files.hpp"

#include <boost/json/object.hpp>

#include <deque>
#include <future>

namespace demo {
namespace {

void write_fixed_shaders(const std::filesystem::path& folder, const Files& shaders, PreheatPipelines& preheat) {
    create_directories(folder);
    for (const auto& [name, content] : shaders) {
        write_file(folder / name, content);
    }
    for (const auto& [name, content] : shaders) {
        if (!name.ends_with(".glsl")) {
            write_file(folder / (name + ".spv"), preheat.spirv_of(folder / name));
        }
    }
}

void write_materials(const Options& options, const Files& shaders, PreheatPipelines& preheat) {
    Files includes;
    for (const auto& [name, content] : shaders) {
        if (name.ends_with(".glsl")) {
            includes["include/" + name] = content;
        }
    }
    const auto make = [&](uint32_t index) {
        MaterialShaders material = generate_material(index, options.seed, options.heavy);
        material.vertex.spirv = preheat.spirv_of(material.vertex, includes);
        material.fragment.spirv = preheat.spirv_of(material.fragment, includes);
        return material;
    };

    // Materials are made on all cores and packed in order.
    ArchiveWriter archive{options.folder / archive_name, includes};
    std::deque<std::future<MaterialShaders>> making;
    const size_t at_once = 2 * size_t{std::thread::hardware_concurrency()} + 1;
    for (uint32_t started = 0; started < options.materials || !making.empty(); making.pop_front()) {
        while (started < options.materials && making.size() < at_once) {
            making.push_back(std::async(std::launch::async, make, started++));
        }
        archive.add(making.front().get());
    }
    archive.finish();
}

} // namespace

boost::json::object write(Options options) {
    // Preheat is only the compiler here, and must leave the game's cache cold.
    options.cold = true;
    PreheatPipelines preheat{options};
    const Files shaders = shader_files();
    write_fixed_shaders(options.folder / "shaders", shaders, preheat);
    if (options.console) {
        write_file(options.folder / pack_name, generate_pack(options.materials, options.seed));
    } else {
        write_materials(options, shaders, preheat);
    }
    write_material_count(options.folder, options.materials);
    const std::filesystem::path archive = options.folder / (options.console ? pack_name : archive_name);
    return {{"materials", options.materials}, {"archive_bytes", file_size(archive)}};
}

} // namespace demo
