#include "console_content.hpp"

#include <console/agreement.hpp>
#include <console/pack.hpp>

namespace demo {
namespace {

std::vector<preheat_program> programs_in(std::string_view pack, uint32_t material_count) {
    if (!pack.starts_with(console::pack_signature)) {
        throw std::runtime_error("it is not a pack");
    }
    pack.remove_prefix(console::pack_signature.size());
    std::vector<preheat_program> programs;
    while (const std::optional<console::PackEntry> entry = console::take_entry(pack)) {
        programs.push_back({.struct_size = sizeof(preheat_program),
                            .stage = entry->stage,
                            .format = console::format_name,
                            .bytes = {entry->code.data(), entry->code.size()}});
    }
    if (programs.size() < 1 + 2 * material_count) {
        throw std::runtime_error("it ends before the last material");
    }
    return programs;
}

} // namespace

ConsoleContent::ConsoleContent(PreheatPipelines& preheat, const std::filesystem::path& folder, uint32_t material_count)
    : m_preheat(preheat), m_shader_folder(folder / "shaders") {
    const std::filesystem::path file = folder / pack_name;
    if (!exists(file)) {
        throw WrongCall(folder.string() + ": holds no console game. Make one with `preheat-demo write --console`.");
    }
    m_pack = read_file(file);
    try {
        m_programs = programs_in(m_pack, material_count);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(file.string() + ": " + error.what() + ". Write the game again.");
    }
}

Pipeline ConsoleContent::fixed(Fixed which) {
    if (which != bake) {
        return m_preheat.from_files(fixed_pipelines[which], m_shader_folder);
    }
    return m_preheat.from_programs(fixed_pipelines[bake].look, std::span{m_programs}.first(1), m_state.answerer(), "",
                                   std::string{pack_name} + ": the bake");
}

Pipeline ConsoleContent::material(uint32_t index) {
    const ConsoleMaterial material = console_material(index);
    m_state.set_up(material);
    const std::string state = material.tests_alpha ? console::alpha_test + std::to_string(80) : "";
    return m_preheat.from_programs(look_of_material(index), std::span{m_programs}.subspan(1 + 2 * index, 2),
                                   m_state.answerer(), state,
                                   std::string{pack_name} + ": material " + std::to_string(index));
}

std::unique_ptr<Content> open_content(PreheatPipelines& preheat, const Options& options, uint32_t material_count) {
    if (options.console) {
        return std::make_unique<ConsoleContent>(preheat, options.folder, material_count);
    }
    if (exists(options.folder / pack_name) && !exists(options.folder / archive_name)) {
        throw WrongCall(options.folder.string() + ": holds a console game. Add --console.");
    }
    return std::make_unique<GlslContent>(preheat, options.folder, material_count);
}

} // namespace demo
