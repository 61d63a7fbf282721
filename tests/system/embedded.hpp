// This process as a game that embeds libpreheat.
#pragma once
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/frame.h>
#include <preheat/menu.h>

#include <mutex>

#define REQUIRE_OK(call) BOOST_TEST_REQUIRE((call) == PREHEAT_OK, preheat_last_error())

namespace preheat::test {

using Stage = std::unique_ptr<preheat_stage, decltype(&preheat_stage_release)>;
using Overrides = std::vector<const char*>;

inline const std::string empty_main = "void main() {}";
inline constexpr preheat_draw_flags skippable = PREHEAT_DRAW_TARGET_REDRAWN | PREHEAT_DRAW_NO_SHADER_STORES;

// A shader's body that the test layer knows by `name`.
std::string gated(const std::string& name);

struct Opened : Sandbox {
    std::filesystem::path ini = folder / "settings/preheat/preheat.ini";
    std::vector<const preheat_library*> linked_in;
    preheat_game* handle = nullptr;

    Opened();
    ~Opened();

    preheat_status open(Overrides overrides = {}, uint32_t strict = 0);
    [[nodiscard]] std::string log() const;
    [[nodiscard]] Stage stage(preheat_stage_kind kind, const std::string& code,
                              const preheat_answerer* answerer = nullptr) const;
    [[nodiscard]] Stage request(preheat_stage_kind kind, const std::string& code,
                                const preheat_snapshot* snapshot = nullptr) const;
    [[nodiscard]] uint64_t translated_live() const;
    // Its value, and " chosen", " restart" or " unused" where those hold.
    [[nodiscard]] std::string setting(const std::string& name) const;

private:
    mutable std::mutex m_mutex;
    std::string m_log;
};

struct Attached : Opened {
    std::string validation;
    VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    preheat_gpu gpu{sizeof gpu, vkGetInstanceProcAddr, &application};
    VkDevice vulkan = VK_NULL_HANDLE;
    preheat_device* device = nullptr;
    VkCommandBuffer commands = VK_NULL_HANDLE;

    const VkViewport viewport{0, 0, 8, 8, 0, 1};
    const VkRect2D scissor{{0, 0}, {8, 8}};
    VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly{.sType =
                                                        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    VkPipelineRasterizationStateCreateInfo raster{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                  .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                 .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkGraphicsPipelineCreateInfo info{.pVertexInputState = &input,
                                      .pInputAssemblyState = &assembly,
                                      .pViewportState = &view,
                                      .pRasterizationState = &raster,
                                      .pMultisampleState = &samples};

    Attached();
    ~Attached();

    // The game's next run, with `variables` as they are now. The test layer's log starts anew.
    void restart(const Overrides& overrides = {});
    void quit();
    // With the game's folder.
    void start() const;
    // A new command buffer that is being recorded.
    [[nodiscard]] VkCommandBuffer begin_commands();
    // The GPU is done with all frames.
    bool end_frame();

    preheat_status declare(const Stage& first, const Stage& second, preheat_pipeline*& pipeline) const;
    // Of requested stages.
    [[nodiscard]] preheat_pipeline* graphics(const std::string& fragment_code) const;
    [[nodiscard]] preheat_pipeline* compute(const Stage& stage) const;
    [[nodiscard]] preheat_pipeline* compute_file(const std::string& name) const;
    [[nodiscard]] preheat_play_figures figures() const;

    // While a gate is shut, the driver does not finish compiling the shader of that name.
    void shut(const std::string& gate) const { write_file(folder / "gates" / gate, ""); }
    void release(const std::string& gate) const { remove(folder / "gates" / gate); }
    // The names in the test layer's events of one kind, in order: "a b ".
    [[nodiscard]] std::string names_in(const std::string& event) const;

private:
    void attach();

    VkDebugUtilsMessengerEXT m_messenger = VK_NULL_HANDLE;
    std::vector<VkCommandPool> m_pools;
};

} // namespace preheat::test
