#pragma once
#include "host/vulkan/pipelines/derived_layouts.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <memory>

namespace preheat::vulkan {

// Remembers the layouts and states with which a game has built its stages. A module that the game has not used yet will
// probably get one of those that fit its interface. [one thread]
class StateTemplates {
public:
    StateTemplates();
    ~StateTemplates();

    // `unit` is a library or a compute pipeline, and `model` is the reflection of its one module.
    void add(const BuildUnit& unit, const ShaderReflection& model);

    struct Guess {
        BuildUnit unit;
        const EntryPoint* entry; // It points into the module's reflection.
        bool is_alike;           // The game used this state for a module with exactly the same interface.
    };
    // Returns the likeliest guesses first. If any is_alike, it returns only such guesses.
    [[nodiscard]] std::vector<Guess> guesses(const Hash& module, const ShaderReflection& reflection,
                                             size_t at_most) const;
    // Returns one of each group of similar states that the stage could have with another layout, the most used first.
    [[nodiscard]] std::vector<ByteView> states_for(const EntryPoint& entry) const;
    [[nodiscard]] const LayoutConventions& conventions() const { return m_conventions; }
    // This number grows whenever a module may get other guesses.
    [[nodiscard]] uint64_t changes() const { return m_changes; }

private:
    struct StateTemplate;

    std::map<Hash, std::unique_ptr<StateTemplate>> m_templates;
    LayoutConventions m_conventions;
    uint64_t m_changes = 0;
};

// Puts a stage into a state from states_for(). A `layout` that is not empty replaces the state's.
BuildUnit unit_from(ByteView state, const Hash& module, const EntryPoint& entry, ByteView layout = {});

} // namespace preheat::vulkan
