#include "host/vulkan/pipelines/derived_layouts.hpp"

#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/layouts.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// Every device allows this many in a layout.
constexpr uint64_t max_dynamic_uniform_buffers = 8;
constexpr uint64_t max_dynamic_storage_buffers = 4;
// A driver may allocate for every number up to the highest.
constexpr uint32_t max_binding_number = 65'535;

std::pair<uint32_t, uint32_t> place_of(const Binding& binding) {
    return {binding.set, binding.binding};
}

// Returns none if a binding of the layout could not be described by a BindingStyle, or be valid in another layout.
std::optional<std::vector<BindingStyle>> styles_in(ByteView layout) {
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(layout);
    const auto& info = read.as<VkPipelineLayoutCreateInfo>();
    const auto is_plain = [](const auto& object) { return object.flags == 0 && object.pNext == nullptr; };
    const auto sets = span_of(info.pSetLayouts, info.setLayoutCount);
    if (!is_plain(info) || std::ranges::count(sets, VkDescriptorSetLayout{}) != 0) {
        return std::nullopt;
    }
    std::vector<BindingStyle> styles;
    for (VkDescriptorSetLayout set : sets) {
        const CreateInfo read_set = placeholders.read(PlaceholderHandles::name_of(set));
        const auto& set_info = read_set.as<VkDescriptorSetLayoutCreateInfo>();
        if (!is_plain(set_info)) {
            return std::nullopt;
        }
        for (const VkDescriptorSetLayoutBinding& binding : span_of(set_info.pBindings, set_info.bindingCount)) {
            BindingStyle& style = styles.emplace_back();
            style = {static_cast<uint32_t>(binding.descriptorType), binding.stageFlags};
            if (binding.pImmutableSamplers != nullptr && *binding.pImmutableSamplers != VK_NULL_HANDLE) {
                style.sampler = PlaceholderHandles::name_of(*binding.pImmutableSamplers);
            }
            if (style.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ||
                (!style.sampler.empty() && !is_plain(placeholders.read(style.sampler).as<VkSamplerCreateInfo>()))) {
                return std::nullopt;
            }
        }
    }
    return styles;
}

// A game's menus clamp their textures, and its world repeats them.
std::optional<BindingStyle> with_repeating_sampler(BindingStyle style) {
    if (style.sampler.empty()) {
        return std::nullopt;
    }
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(style.sampler);
    auto& sampler = read.as<VkSamplerCreateInfo>();
    for (VkSamplerAddressMode* mode : {&sampler.addressModeU, &sampler.addressModeV, &sampler.addressModeW}) {
        if (*mode != VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE || sampler.unnormalizedCoordinates != VK_FALSE) {
            return std::nullopt;
        }
        *mode = VK_SAMPLER_ADDRESS_MODE_REPEAT;
    }
    style.sampler = PlaceholderHandles::describe(&sampler);
    return style;
}

bool serves(const BindingStyle& style, const Binding& declared, const EntryPoint& entry) {
    return descriptor_serves(style.type, declared.type) &&
           (!declared.is_used || (style.stages & stage_flag(entry.stage)) != 0);
}

// Drops the least likely styles of the bindings that have the most.
void limit_size(LayoutFamily& family) {
    while (family.size() > LayoutConventions::max_family_size) {
        const size_t most = std::ranges::max_element(family.styles, {}, &std::vector<BindingStyle>::size)->size();
        for (std::vector<BindingStyle>& styles : family.styles) {
            styles.resize(std::min(styles.size(), most - 1));
        }
    }
}

uint64_t most_descriptors_of(VkDescriptorType type, const LayoutFamily& family) {
    uint64_t sum = 0;
    for (size_t index = 0; index != family.bindings.size(); ++index) {
        const bool may_be = std::ranges::count(family.styles[index], uint32_t{type}, &BindingStyle::type) != 0;
        sum += may_be ? family.bindings[index].count : 0;
    }
    return sum;
}

} // namespace

size_t LayoutFamily::size() const {
    size_t product = 1;
    for (const std::vector<BindingStyle>& choices : styles) {
        product = std::min(product * choices.size(), LayoutConventions::max_family_size + 1);
    }
    return product;
}

Bytes LayoutFamily::layout(size_t index) const {
    PlaceholderHandles placeholders;
    std::deque<VkSampler> samplers;
    std::vector<SetBindings> sets(std::max(min_set_count, bindings.empty() ? 0 : bindings.back().set + 1));
    for (size_t at = 0; at != bindings.size(); ++at) {
        const BindingStyle& style = styles[at][index % styles[at].size()];
        index /= styles[at].size();
        const Binding& declared = bindings[at];
        sets[declared.set][declared.binding] = {
            declared.binding, static_cast<VkDescriptorType>(style.type), declared.count, style.stages,
            style.sampler.empty() ? nullptr : &samplers.emplace_back(placeholders.add<VkSampler>(style.sampler))};
    }
    std::vector<VkDescriptorSetLayout> set_layouts(sets.size());
    std::ranges::transform(sets, set_layouts.begin(), [&](const SetBindings& set) {
        return placeholders.add<VkDescriptorSetLayout>(describe_set(set));
    });
    const VkPushConstantRange range{push_constant_stages, 0, push_constant_bytes};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = static_cast<uint32_t>(set_layouts.size()),
                                          .pSetLayouts = set_layouts.data(),
                                          .pushConstantRangeCount = push_constant_stages != 0 ? 1U : 0U,
                                          .pPushConstantRanges = &range};
    return PlaceholderHandles::describe(&info);
}

bool LayoutFamily::has_few_dynamic_buffers() const {
    return most_descriptors_of(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, *this) <= max_dynamic_uniform_buffers &&
           most_descriptors_of(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, *this) <= max_dynamic_storage_buffers;
}

bool LayoutFamily::takes(const EntryPoint& entry) const {
    const auto is_offered = [&](const Binding& declared) {
        const auto found = std::ranges::find(bindings, place_of(declared), place_of);
        return found != bindings.end() && declared.count != 0 && found->count >= declared.count &&
               std::ranges::all_of(styles[static_cast<size_t>(found - bindings.begin())],
                                   [&](const BindingStyle& style) { return serves(style, declared, entry); });
    };
    const bool has_push_constants =
        (push_constant_stages & stage_flag(entry.stage)) != 0 && entry.push_constant_bytes <= push_constant_bytes;
    return (!entry.uses_push_constants || has_push_constants) && std::ranges::all_of(entry.bindings, is_offered);
}

std::optional<LayoutFamily> exact_family(std::vector<ExactBinding> bindings, uint32_t set_count,
                                         uint32_t push_constant_stages, uint32_t push_constant_bytes) {
    const auto are_stages = [](uint32_t stages) {
        return stages == VK_SHADER_STAGE_ALL ||
               (stages != 0 && (stages & ~uint32_t{VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT}) == 0);
    };
    if (push_constant_bytes % 4 != 0 || (push_constant_bytes != 0 && !are_stages(push_constant_stages))) {
        return std::nullopt;
    }
    LayoutFamily family{.push_constant_stages = push_constant_bytes != 0 ? push_constant_stages : 0,
                        .push_constant_bytes = push_constant_bytes,
                        .min_set_count = set_count};
    std::ranges::sort(bindings, {}, [](const ExactBinding& one) { return place_of(one.binding); });
    for (const auto& [binding, stages] : bindings) {
        const bool is_repeated = !family.bindings.empty() && place_of(family.bindings.back()) == place_of(binding);
        // Input attachments come next in the enum, and no stage that reads one is predicted.
        if (is_repeated || binding.set >= set_count || binding.binding > max_binding_number ||
            binding.type > VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC || (stages != 0 && !are_stages(stages))) {
            return std::nullopt;
        }
        family.bindings.push_back(binding);
        family.styles.push_back({BindingStyle{binding.type, stages}});
    }
    return family.has_few_dynamic_buffers() ? std::optional{std::move(family)} : std::nullopt;
}

void LayoutConventions::add(ByteView layout, const EntryPoint& entry) {
    const auto styles = styles_in(layout);
    if (!styles) {
        return;
    }
    const auto is_visible = [&](const BindingStyle& style) { return (style.stages & stage_flag(entry.stage)) != 0; };
    m_has_exact_layout |=
        !entry.bindings.empty() && std::ranges::count_if(*styles, is_visible) == std::ssize(entry.bindings);
    if (!m_layouts.insert(hash_bytes(layout)).second) {
        return;
    }
    for (const BindingStyle& style : *styles) {
        add_style(style, 1);
        if (const auto repeating = with_repeating_sampler(style)) {
            add_style(*repeating, 0);
        }
    }
    std::ranges::stable_sort(m_styles, std::greater{}, &CountedStyle::layouts);
}

void LayoutConventions::add_style(const BindingStyle& style, uint64_t layouts) {
    const auto known = std::ranges::find(m_styles, style, &CountedStyle::style);
    (known != m_styles.end() ? *known : m_styles.emplace_back(CountedStyle{style})).layouts += layouts;
}

std::optional<LayoutFamily> LayoutConventions::family_for(std::span<const EntryPoint* const> stages) const {
    LayoutFamily family;
    std::map<std::pair<uint32_t, uint32_t>, std::pair<Binding, std::vector<BindingStyle>>> merged;
    for (const EntryPoint* entry : stages) {
        if (entry->uses_push_constants) {
            family.push_constant_stages |= stage_flag(entry->stage);
            family.push_constant_bytes = std::max(family.push_constant_bytes, (entry->push_constant_bytes + 3) & ~3U);
        }
        for (const Binding& declared : entry->bindings) {
            const auto [place, is_new] = merged.try_emplace(place_of(declared));
            auto& [binding, styles] = place->second;
            if (is_new) {
                std::ranges::transform(m_styles, std::back_inserter(styles), &CountedStyle::style);
            }
            binding = {declared.set, declared.binding, declared.type, std::max(binding.count, declared.count)};
            std::erase_if(styles, [&](const BindingStyle& style) {
                return !serves(style, declared, *entry) || (declared.count != 1 && !style.sampler.empty());
            });
            if (styles.empty() || declared.count == 0) {
                return std::nullopt;
            }
        }
    }
    for (auto& [place, choice] : merged) {
        // It may serve an image or a sampler, and then counts against the limits of both.
        constexpr uint32_t combined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        if (std::ranges::count(choice.second, combined, &BindingStyle::type) != 0) {
            choice.first.type = combined;
        }
        family.bindings.push_back(choice.first);
        family.styles.push_back(std::move(choice.second));
    }
    limit_size(family);
    return family.has_few_dynamic_buffers() ? std::optional{std::move(family)} : std::nullopt;
}

} // namespace preheat::vulkan
