#pragma once
#include "host/vulkan/game_objects.hpp"
#include "host/vulkan/lifted_state.hpp"
#include "host/vulkan/live_parts.hpp"
#include "host/vulkan/optimiser.hpp"

namespace preheat::vulkan {

// A module, with whatever keeps its bytes alive.
struct Code {
    Module module;
    std::shared_ptr<const void> owner;
    bool stored = true; // If not, it may never come again, so nothing that is made from it is stored.
};

class Pipelines;

// A pipeline that a game has declared. [any thread]
class Pipeline {
public:
    Pipeline(Pipelines& owner, ByteView description, Plan plan, std::span<const Code> code);

    [[nodiscard]] VkPipelineLayout layout() const { return m_layout; }
    [[nodiscard]] VkDescriptorSetLayout set_layout(uint32_t set) const {
        return set < m_set_layouts.size() ? m_set_layouts[set] : VK_NULL_HANDLE;
    }

    [[nodiscard]] bool ready() const { return m_ready.load(std::memory_order_acquire) != VK_NULL_HANDLE; }
    // Throws the same Error each time if the build fails.
    void wait();
    // Only once ready.
    void bind(VkCommandBuffer commands) const;

private:
    void build();

    Pipelines& m_owner;
    Hash m_name;
    VkPipelineBindPoint m_bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    VkPipelineLayout m_layout = VK_NULL_HANDLE;
    std::vector<VkDescriptorSetLayout> m_set_layouts;
    LiftedState m_lifted;
    std::atomic<VkPipeline> m_ready = VK_NULL_HANDLE;

    std::mutex m_building;
    Plan m_plan; // This and the code are given up once the pipeline is built.
    std::vector<Code> m_code;
    Driver::Object m_fast_link; // Stays after it is replaced, for the GPU may still use it.
    std::exception_ptr m_failure;
};

// The pipelines that a game declares on its device. Each declaration is stored, for `precompile`. [any thread]
class Pipelines {
public:
    // The references outlive this object.
    Pipelines(Driver& driver, LiveParts& parts, store::Store& store, store::Usage& usage, const Log& log,
              bool optimised_links);

    [[nodiscard]] GameObjects& game_objects() { return m_game_objects; }

    // As preheat_declare_graphics and preheat_declare_compute.
    Pipeline& declare(const VkGraphicsPipelineCreateInfo& info, std::span<const Code> code);
    Pipeline& declare(VkComputePipelineCreateInfo info, const Code& code);

private:
    friend class Pipeline;

    const Interface& interface_of(const Code& code);
    VkPipelineShaderStageCreateInfo complete(VkPipelineShaderStageCreateInfo stage, const Code& code,
                                             StandIns& stand_ins);
    Pipeline& declare(const Bytes& description, std::span<const Code> code);

    Driver& m_driver;
    LiveParts& m_parts;
    store::Store& m_store;
    const Log& m_log;
    GameObjects m_game_objects;

    std::mutex m_mutex; // For the maps; their elements stay where they are.
    std::unordered_map<Hash, Interface> m_interfaces;
    std::unordered_map<Hash, std::unique_ptr<Pipeline>> m_pipelines;
    std::optional<Optimiser> m_optimiser; // Ends before the pipelines that it writes to.
};

} // namespace preheat::vulkan
