// A program that creates all its pipelines on one thread, as on a loading screen, and then draws one frame with them.
// Usage: games_many_pipelines FOLDER_THAT_PREHEAT_DEMO_WROTE
// The frame shows each of the sample game's materials. It prints "picture HASH COUNT_OF_DISTINCT_COLOURS".
#include "plain_pipelines.hpp"
#include "renderer.hpp"

#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <iostream>
#include <set>

namespace games {
namespace {

using namespace demo;

constexpr VkExtent2D picture_size{640, 360};

// The materials' modules and layouts are destroyed before the first bind. Sets are bound with compatible layouts.
class LoadedContent final : public Content {
public:
    LoadedContent(const Gpu& gpu, Pipelines& pipelines, const std::filesystem::path& folder, uint32_t material_count)
        : m_layouts(gpu.device, [](uint64_t, const void*) {}) {
        ArchiveReader archive{folder / archive_name};
        std::vector<MaterialShaders> materials(material_count);
        std::ranges::generate(materials, [&] { return archive.next(); });

        for (const FixedPipeline& pipeline : fixed_pipelines) {
            m_fixed.push_back(pipelines.from_files(pipeline, folder / "shaders"));
        }
        OwnLayouts layouts{gpu.device, [](uint64_t, const void*) {}};
        for (uint32_t index = 0; index < material_count; ++index) {
            const Look& look = look_of_material(index);
            VkPipeline pipeline =
                create_pipeline(gpu.device, look, layouts.of(look), materials[index].vertex, materials[index].fragment);
            m_cleanup.add([&gpu, pipeline] { vkDestroyPipeline(gpu.device, pipeline, nullptr); });
            m_materials.push_back(pipeline);
        }
    }

    Pipeline fixed(Fixed which) override { return m_fixed[which]; }

    Pipeline material(uint32_t index) override {
        return {[this, index](VkCommandBuffer commands, Target) {
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, m_materials[index]);
            return &m_layouts.of(look_of_material(index));
        }};
    }

private:
    OwnLayouts m_layouts;
    std::vector<Pipeline> m_fixed;
    std::vector<VkPipeline> m_materials;
    Cleanup m_cleanup;
};

// The garden's first frame, with a wall of sculptures in front of the camera. Ten rows are in view.
View view_of_all(uint32_t material_count, uint32_t shadow_size) {
    constexpr uint32_t row_size = 20;
    constexpr float spacing = 0.7F;
    View view = view_of_frame(0, 0, static_cast<float>(picture_size.width) / picture_size.height, shadow_size);
    for (uint32_t index = 0; index < material_count; ++index) {
        const glm::vec3 place = glm::vec3{-7, 0.5F, -10} + spacing * glm::vec3{index % row_size, index / row_size, 0};
        const glm::mat4 to_world = scale(translate(glm::mat4{1}, place), glm::vec3{0.9F * spacing});
        view.sculptures.push_back({static_cast<Shape>(index % sculpture_shape_count), {to_world}});
    }
    return view;
}

void play(const std::filesystem::path& folder) {
    const uint32_t material_count = read_material_count(folder);
    PlainPipelines plain;
    const Gpu gpu{plain, {}};
    LoadedContent content{gpu, plain, folder, material_count};
    Binder binder{content};
    Renderer renderer{gpu, binder, picture_size};
    renderer.render(view_of_all(material_count, renderer.shadow_size()), Renderer::Reading::photo);

    const std::string bytes{reinterpret_cast<const char*>(renderer.pixels().data()), renderer.pixels().size()};
    std::set<std::string> colours;
    for (size_t offset = 0; offset < bytes.size(); offset += 4) {
        colours.insert(bytes.substr(offset, 4));
    }
    std::cout << "picture " << std::hash<std::string>{}(bytes) << ' ' << colours.size() << '\n';
}

} // namespace
} // namespace games

int main(int count, char** arguments) {
    try {
        if (count != 2) {
            throw std::runtime_error{"name a folder that preheat-demo has written"};
        }
        games::play(arguments[1]);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "games_many_pipelines: " << error.what() << '\n';
        return 1;
    }
}
