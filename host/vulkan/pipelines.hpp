#pragma once
#include "host/store/store.hpp"
#include "host/vulkan/driver.hpp"
#include "host/vulkan/game_objects.hpp"
#include "host/vulkan/lifted_state.hpp"
#include "host/vulkan/plan.hpp"

namespace preheat::vulkan {

// A module, with whatever keeps its bytes alive.
struct Code {
    Module module;
    std::shared_ptr<const void> owner;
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

    [[nodiscard]] bool ready() const { return m_ready.load(std::memory_order_acquire); }
    // Throws the same Error each time if the build fails.
    void wait();
    // Only once ready.
    void bind(VkCommandBuffer commands) const;

private:
    void build();

    Pipelines& m_owner;
    VkPipelineBindPoint m_bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    VkPipelineLayout m_layout = VK_NULL_HANDLE;
    std::vector<VkDescriptorSetLayout> m_set_layouts;
    LiftedState m_lifted;
    std::atomic<bool> m_ready = false;

    std::mutex m_building;
    Plan m_plan; // This and the code are given up once the pipeline is built.
    std::vector<Code> m_code;
    Driver::Object m_pipeline;
    std::exception_ptr m_failure;
};

// The pipelines on a game's device, made with the driver's stored data. What has to be compiled is stored in turn.
// [any thread]
class Pipelines {
public:
    Pipelines(Driver& driver, store::Store& store); // Both outlive this object.

    [[nodiscard]] GameObjects& game_objects() { return m_game_objects; }

    // As preheat_declare_graphics and preheat_declare_compute.
    Pipeline& declare(const VkGraphicsPipelineCreateInfo& info, std::span<const Code> code);
    Pipeline& declare(VkComputePipelineCreateInfo info, const Code& code);

private:
    friend class Pipeline;

    struct BuiltPart {
        std::mutex building;
        Driver::Object object;
    };

    const Interface& interface_of(const Module& module);
    VkPipelineShaderStageCreateInfo complete(VkPipelineShaderStageCreateInfo stage, const Code& code,
                                             StandIns& stand_ins);
    Pipeline& declare(const Bytes& description, std::span<const Code> code);
    Driver::Object build(const Part& part, std::span<const Code> code);

    Driver& m_driver;
    store::Store& m_store;
    GameObjects m_game_objects;

    std::mutex m_mutex; // For the maps; their elements stay where they are.
    std::unordered_map<Hash, Interface> m_interfaces;
    std::unordered_map<Hash, BuiltPart> m_parts;
    std::unordered_map<Hash, std::unique_ptr<Pipeline>> m_pipelines; // Destroyed before their libraries.
};

} // namespace preheat::vulkan
