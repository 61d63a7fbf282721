#pragma once
#include "host/vulkan/game_objects.hpp"
#include "host/vulkan/lifted_state.hpp"
#include "host/vulkan/live_parts.hpp"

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
    Pipeline(Pipelines& owner, ByteView description, Plan plan, std::span<const Code> code, Stores stores);

    [[nodiscard]] const Hash& name() const { return m_name; }
    [[nodiscard]] bool is_stored() const { return m_is_stored; }
    [[nodiscard]] Stores stores() const { return m_stores; }
    [[nodiscard]] VkPipelineLayout layout() const { return m_layout; }
    [[nodiscard]] VkDescriptorSetLayout set_layout(uint32_t set) const {
        return set < m_set_layouts.size() ? m_set_layouts[set] : VK_NULL_HANDLE;
    }

    // Without `may_compile` it gives none rather than wait for a compiler. A failure is the same Error each time.
    std::optional<Origin> build(bool may_compile);
    // Only once it is built.
    void bind(VkCommandBuffer commands) const;

    // True once, for a pipeline that is a fast link. Whoever gets that may call optimise().
    [[nodiscard]] bool claim_optimising() { return m_can_be_optimised.exchange(false); }
    // Replaces the fast link, and returns it, for the GPU may still use it.
    [[nodiscard]] Driver::Object optimise();

private:
    std::optional<Origin> make(bool may_compile);

    Pipelines& m_owner;
    const Hash m_name;
    const bool m_is_stored;
    const Stores m_stores;
    VkPipelineBindPoint m_bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    VkPipelineLayout m_layout = VK_NULL_HANDLE;
    std::vector<VkDescriptorSetLayout> m_set_layouts;
    LiftedState m_lifted;
    std::atomic<VkPipeline> m_ready = VK_NULL_HANDLE;
    std::atomic<bool> m_can_be_optimised = false;

    std::mutex m_building;
    Plan m_plan; // This and the code are given up once the pipeline is built.
    std::vector<Code> m_code;
    std::vector<VkPipeline> m_libraries;
    Hash m_libraries_hash; // Of their descriptions.
    Driver::Object m_link;
    std::exception_ptr m_failure;
};

// The pipelines that a game declares on its device. Each declaration is stored, for `precompile`. [any thread]
class Pipelines {
public:
    // The references outlive this object.
    Pipelines(Driver& driver, LiveParts& parts, store::Store& store, store::Usage& usage, const Log& log);

    [[nodiscard]] GameObjects& game_objects() { return m_game_objects; }

    // A create info of preheat_declare_graphics or preheat_declare_compute, as a description that lacks its code.
    // `kinds` are those of the stages, in the game's order.
    [[nodiscard]] Bytes draft(const VkGraphicsPipelineCreateInfo& info,
                              std::span<const preheat_stage_kind> kinds) const;
    [[nodiscard]] Bytes draft(VkComputePipelineCreateInfo info) const;
    // `code` is in that order. Without `may_reflect` it gives null rather than read a module for the first time.
    Pipeline* declare(ByteView draft, std::span<const Code> code, bool may_reflect);

    // That of the entry point which `stage` names.
    [[nodiscard]] preheat_stage_kind kind_of(const Code& code, const VkPipelineShaderStageCreateInfo& stage);

private:
    friend class Pipeline;

    const Interface* interface_of(const Code& code, bool may_reflect = true);
    Pipeline& declare(const Bytes& description, std::span<const Code> code, Stores stores);

    Driver& m_driver;
    LiveParts& m_parts;
    store::Store& m_store;
    store::Usage& m_usage;
    const Log& m_log;
    GameObjects m_game_objects;

    std::mutex m_mutex; // For the maps; their elements stay where they are.
    std::unordered_map<Hash, Interface> m_interfaces;
    std::unordered_map<Hash, std::unique_ptr<Pipeline>> m_pipelines;
};

} // namespace preheat::vulkan
