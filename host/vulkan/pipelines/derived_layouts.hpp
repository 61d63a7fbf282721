// Many games make a pipeline layout for each pair of shaders, so play has not shown those of the shaders that it has
// not used. Reflection says which bindings such a layout has. It does not say how they are declared: that is taken from
// the layouts that play has shown.
#pragma once
#include "host/vulkan/reflection/shader_reflection.hpp"

#include <optional>
#include <span>

namespace preheat::vulkan {

// What a VkDescriptorSetLayoutBinding says beyond the shader's own declaration.
struct BindingStyle {
    uint32_t type = 0; // A VkDescriptorType, which may be a dynamic buffer.
    uint32_t stages = 0;
    Bytes sampler; // The description of its immutable sampler, if it has one.

    bool operator==(const BindingStyle&) const = default;
};

// The layouts that have the same bindings and push constants, in every combination of some styles.
struct LayoutFamily {
    std::vector<Binding> bindings;                 // In order of set and binding.
    std::vector<std::vector<BindingStyle>> styles; // For each binding, with the likeliest first.
    uint32_t push_constant_stages = 0;
    uint32_t push_constant_bytes = 0;
    uint32_t min_set_count = 0; // Sets past the last binding are empty.

    [[nodiscard]] size_t size() const;
    [[nodiscard]] Bytes layout(size_t index) const;
    // Returns whether every device allows its dynamic buffers.
    [[nodiscard]] bool has_few_dynamic_buffers() const;
    // Returns whether each layout has all that the stage declares.
    [[nodiscard]] bool takes(const EntryPoint& entry) const;
};

struct ExactBinding {
    Binding binding;
    uint32_t stages = 0;
};

// Returns the family whose one layout has exactly these bindings, sets and push constants, which nobody has checked.
// Returns none if that would not be a valid layout on a device without extensions.
std::optional<LayoutFamily> exact_family(std::vector<ExactBinding> bindings, uint32_t set_count,
                                         uint32_t push_constant_stages, uint32_t push_constant_bytes);

// How a game declares its bindings. [one thread]
class LayoutConventions {
public:
    static constexpr size_t max_family_size = 128;

    // The game has used `layout` for `entry`. A layout with flags or extension structs teaches nothing.
    void add(ByteView layout, const EntryPoint& entry);

    // Returns whether the game has several layouts, and one that has exactly the bindings of its shader.
    [[nodiscard]] bool fits_layouts_to_shaders() const { return m_has_exact_layout && m_layouts.size() > 1; }
    // Returns none if the stages disagree, or one declares what the game has no style for.
    [[nodiscard]] std::optional<LayoutFamily> family_for(std::span<const EntryPoint* const> stages) const;

private:
    struct CountedStyle {
        BindingStyle style;
        uint64_t layouts = 0;
    };

    void add_style(const BindingStyle& style, uint64_t layouts);

    std::vector<CountedStyle> m_styles; // The most used come first.
    std::set<Hash> m_layouts;
    bool m_has_exact_layout = false;
};

} // namespace preheat::vulkan
