#pragma once
#include "console_state.hpp"
#include "content.hpp"
#include "preheat_pipelines.hpp"

namespace demo {

// The game as an emulator runs it: the bake and the materials are console programs, in memory.
class ConsoleContent final : public Content {
public:
    ConsoleContent(PreheatPipelines& preheat, const std::filesystem::path& folder, uint32_t material_count);

    Pipeline fixed(Fixed which) override;
    Pipeline material(uint32_t index) override;

private:
    PreheatPipelines& m_preheat;
    std::filesystem::path m_shader_folder;
    std::string m_pack;
    std::vector<preheat_program> m_programs; // Their bytes are in m_pack.
    ConsoleState m_state;
};

// The console game or the GLSL one, as `options` say.
std::unique_ptr<Content> open_content(PreheatPipelines& preheat, const Options& options, uint32_t material_count);

} // namespace demo
