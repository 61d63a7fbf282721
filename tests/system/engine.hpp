// An ordinary engine: its stages declare different parts of set 0, and it has its own layouts and render pass.
#pragma once
#include "tests/system/embedded.hpp"

namespace preheat::test {

struct Engine : Attached {
    Engine() {
        write_file(game / "water.vert", "#version 450\nlayout(binding = 0) uniform Camera { mat4 view; };"
                                        "layout(push_constant) uniform Draw { vec3 place; };"
                                        "layout(location = 0) out vec2 uv;"
                                        "void main() { gl_Position = view * vec4(place, 1); uv = place.xy; }");
        write_file(game / "water.frag", "#version 450\nlayout(binding = 1) uniform sampler2D waves;"
                                        "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour;"
                                        "void main() { colour = texture(waves, uv); }");
        info.pColorBlendState = &m_blend;
        info.pNext = &m_targets;
    }

    // A first play after `preheat precompile`, both with these settings.
    void install(const Overrides& settings = {}) {
        quit();
        remove_all(cache);
        Command flags;
        for (const char* setting : settings) {
            flags.insert(flags.end(), {"--set", setting});
        }
        precompiled = precompile(flags);
        Overrides overrides = settings;
        overrides.push_back("log.level=info");
        restart(overrides);
    }

    // Declares the pipeline and waits for it.
    preheat_pipeline* water() const {
        preheat_pipeline* pipeline = nullptr;
        REQUIRE_OK(declare(resolve("water.vert"), resolve("water.frag"), pipeline));
        preheat_name_pipeline(pipeline, "water");
        REQUIRE_OK(preheat_wait(pipeline));
        return pipeline;
    }

    // The same with the engine's own objects. Its bindings are out of order, and each is visible to one stage.
    void own_water(VkDescriptorType camera = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
        with_own_objects(camera, 1, [&] { (void)water(); });
    }

    // Draws only depth, with the water's layout, which has more than this one stage declares.
    void own_shadow() {
        with_own_objects(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 0, [&] {
            const Stage vertex = resolve("shadow.vert");
            VkGraphicsPipelineCreateInfo depth_only = info;
            depth_only.pColorBlendState = nullptr;
            preheat_pipeline* pipeline = nullptr;
            REQUIRE_OK(preheat_declare_graphics(device, std::array{vertex.get()}.data(), 1, &depth_only, &pipeline));
            REQUIRE_OK(preheat_wait(pipeline));
        });
    }

    template <class Use> void with_own_objects(VkDescriptorType camera, uint32_t colour_attachments, Use use) {
        const std::array<VkDescriptorSetLayoutBinding, 2> bindings{
            {{1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
             {0, camera, 1, VK_SHADER_STAGE_VERTEX_BIT}}};
        VkDescriptorSetLayout set =
            described(vkCreateDescriptorSetLayout,
                      {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 2, bindings.data()});
        const VkPushConstantRange range{VK_SHADER_STAGE_VERTEX_BIT, 0, 12};
        info.layout = described(vkCreatePipelineLayout,
                                {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &range});
        const VkAttachmentDescription target{.format = m_format,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
        const VkAttachmentReference reference{0, VK_IMAGE_LAYOUT_GENERAL};
        const VkSubpassDescription subpass{.colorAttachmentCount = colour_attachments, .pColorAttachments = &reference};
        info.renderPass = described(vkCreateRenderPass,
                                    {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &target, 1, &subpass});
        info.pNext = nullptr;
        use();
        vkDestroyRenderPass(vulkan, info.renderPass, nullptr);
        vkDestroyPipelineLayout(vulkan, info.layout, nullptr);
        vkDestroyDescriptorSetLayout(vulkan, set, nullptr);
    }

    // Ends the play, and returns the conditions that its report names: "a b ".
    std::string missed_conditions() {
        quit();
        const Result report = preheat({"report", "--output", folder / "report.html"});
        std::string keys;
        for (int index = 0; index != static_cast<int>(report.number("missed_conditions")); ++index) {
            keys += report.text("missed_conditions/" + std::to_string(index) + "/condition") + ' ';
        }
        return keys;
    }

    Result precompiled;

private:
    [[nodiscard]] Stage resolve(const std::string& name) const {
        preheat_stage* resolved = nullptr;
        REQUIRE_OK(preheat_resolve_file(handle, (game / name).string().c_str(), nullptr, &resolved));
        return {resolved, preheat_stage_release};
    }

    template <class Info, class Handle>
    Handle described(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     const Info& given) const {
        Handle object = VK_NULL_HANDLE;
        BOOST_TEST_REQUIRE(create(vulkan, &given, nullptr, &object) == VK_SUCCESS);
        REQUIRE_OK(preheat_describe(device, reinterpret_cast<uint64_t>(object), &given));
        return object;
    }

    const VkFormat m_format = VK_FORMAT_B8G8R8A8_UNORM;
    const VkPipelineColorBlendAttachmentState m_attachment{.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo m_blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                      .attachmentCount = 1,
                                                      .pAttachments = &m_attachment};
    const VkPipelineRenderingCreateInfo m_targets{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1,
                                                  &m_format};
};

inline const Overrides own_objects{"vulkan.own_layouts=on", "vulkan.render_passes=on"};

} // namespace preheat::test
