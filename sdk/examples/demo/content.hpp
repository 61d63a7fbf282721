#pragma once
#include "loader.hpp"
#include "pipelines.hpp"

namespace demo {

// A game's shaders, as pipelines.
class Content {
public:
    virtual ~Content() = default;

    virtual Pipeline fixed(Fixed which) = 0;
    // Ask for each material once, in the order of the route.
    virtual Pipeline material(uint32_t index) = 0;
};

// Loose files, and materials from the archive.
class GlslContent final : public Content {
public:
    GlslContent(Pipelines& pipelines, const std::filesystem::path& folder, uint32_t material_count)
        : m_pipelines(pipelines), m_shader_folder(folder / "shaders"), m_loader(folder / archive_name, material_count) {
    }

    Pipeline fixed(Fixed which) override { return m_pipelines.from_files(fixed_pipelines[which], m_shader_folder); }
    Pipeline material(uint32_t index) override {
        return m_pipelines.from_memory(look_of_material(index), m_loader.take(), m_loader.includes());
    }

private:
    Pipelines& m_pipelines;
    std::filesystem::path m_shader_folder;
    Loader m_loader;
};

} // namespace demo
