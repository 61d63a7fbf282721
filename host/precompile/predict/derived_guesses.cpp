#include "host/precompile/predict/derived_guesses.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/device/support.hpp"

#include <algorithm>
#include <deque>

namespace preheat::precompile {
namespace {

using vulkan::EntryPoint;

// This bounds the time to match stages with families. The guesses run out long before.
constexpr size_t max_families = 256;

struct Family {
    vulkan::LayoutFamily layouts;
    std::set<uint32_t> fragment_inputs; // For each fragment stage that is guessed into it, how many locations it reads.
};

// One stage in one state, with each layout of a family.
struct Group {
    const KnownStage* stage;
    const Family* family;
    ByteView state;
    size_t unlikeliness;
};

bool needs_new_layout(const KnownStage& stage) {
    return !stage.is_used && !stage.is_alike &&
           (stage.entry->stage == PREHEAT_STAGE_FRAGMENT || stage.entry->stage == PREHEAT_STAGE_COMPUTE);
}

uint32_t set_count(const std::vector<vulkan::Binding>& bindings) {
    return bindings.empty() ? 0 : std::ranges::max(bindings, {}, &vulkan::Binding::set).set + 1;
}

bool has_room_for(const vulkan::LayoutFamily& family, const vulkan::DeviceProfile& device) try {
    vulkan::require_room_for_resources({.bindings = family.bindings}, device);
    return family.push_constant_bytes <= device.limits.push_constant_bytes &&
           family.min_set_count <= device.limits.sets;
} catch (const Error&) {
    return false;
}

// Returns one stage for each interface among those that are wanted.
template <class IsWanted>
std::vector<const EntryPoint*> distinct_interfaces(std::span<const KnownStage> stages, IsWanted is_wanted) {
    std::set<Hash> seen;
    std::vector<const EntryPoint*> distinct;
    for (const KnownStage& stage : stages) {
        if (is_wanted(stage) && seen.insert(hash_of(*stage.entry)).second) {
            distinct.push_back(stage.entry);
        }
    }
    return distinct;
}

// Returns the families with the fewest bindings first.
std::vector<Family> derive_families(std::span<const KnownStage> stages, const vulkan::LayoutConventions& conventions,
                                    const vulkan::DeviceProfile& device) {
    std::vector<Family> families;
    std::set<Hash> seen;
    const auto derive = [&](std::initializer_list<const EntryPoint*> together) {
        auto family = families.size() < max_families ? conventions.family_for(together) : std::nullopt;
        if (family && !family->bindings.empty() && seen.insert(hash_of(*family)).second &&
            has_room_for(*family, device)) {
            families.push_back({std::move(*family)});
        }
    };
    const auto vertex_stages =
        distinct_interfaces(stages, [](const KnownStage& stage) { return stage.entry->stage == PREHEAT_STAGE_VERTEX; });
    for (const EntryPoint* last : distinct_interfaces(stages, needs_new_layout)) {
        if (last->stage == PREHEAT_STAGE_COMPUTE) {
            derive({last});
            continue;
        }
        for (const EntryPoint* vertex : vertex_stages) {
            if (vertex->output_locations == last->input_locations) {
                derive({vertex, last});
            }
        }
    }
    std::ranges::stable_sort(families, {}, [](const Family& family) { return family.layouts.bindings.size(); });
    return families;
}

// Shaders that share a layout mostly name the same sets, and may leave bindings of them out.
bool is_likely(const EntryPoint& entry, const Family& family) {
    const bool has_partner = entry.stage == PREHEAT_STAGE_VERTEX
                                 ? family.fragment_inputs.contains(entry.output_locations)
                                 : set_count(entry.bindings) == set_count(family.layouts.bindings);
    return has_partner && family.layouts.takes(entry);
}

void add_groups(const KnownStage& stage, std::span<const ByteView> states, std::span<Family> families, size_t at_most,
                std::vector<Group>& groups) {
    size_t count = 0;
    for (size_t state = 0; state != states.size(); ++state) {
        for (Family& family : families) {
            if (count != at_most && is_likely(*stage.entry, family)) {
                ++count;
                groups.push_back(
                    {&stage, &family, states[state], family.layouts.size() * (state + 1) * (stage.is_used ? 2 : 1)});
                if (stage.entry->stage == PREHEAT_STAGE_FRAGMENT) {
                    family.fragment_inputs.insert(stage.entry->input_locations);
                }
            }
        }
    }
}

std::optional<vulkan::LayoutFamily> family_of(const HintedPipeline& pipeline,
                                              const vulkan::LayoutConventions& conventions) {
    if (const scan::LayoutHint* layout = pipeline.layout) {
        std::vector<vulkan::ExactBinding> bindings(layout->bindings.size());
        std::ranges::transform(layout->bindings, bindings.begin(), [](const preheat_layout_binding& one) {
            return vulkan::ExactBinding{{one.set, one.binding, one.type, one.count}, one.stages};
        });
        return vulkan::exact_family(std::move(bindings), layout->set_count, layout->push_constant_stages,
                                    layout->push_constant_bytes);
    }
    const auto is_new = [](const KnownStage& stage) { return !stage.is_used && !stage.is_alike; };
    if (!conventions.fits_layouts_to_shaders() || std::ranges::none_of(pipeline.stages, is_new)) {
        return std::nullopt;
    }
    std::vector<const EntryPoint*> entries(pipeline.stages.size());
    std::ranges::transform(pipeline.stages, entries.begin(), &KnownStage::entry);
    return conventions.family_for(entries);
}

} // namespace

std::set<Hash> guess_hinted_pipelines(std::span<const HintedPipeline> pipelines,
                                      const vulkan::StateTemplates& templates, const vulkan::DeviceProfile& device,
                                      size_t per_stage, const OfferHinted& offer) {
    std::deque<Family> families;
    std::vector<Group> hinted;
    std::vector<Group> derived;
    std::set<Hash> modules;
    for (const HintedPipeline& pipeline : pipelines) {
        std::optional<vulkan::LayoutFamily> layouts = family_of(pipeline, templates.conventions());
        if (!layouts || !has_room_for(*layouts, device) ||
            !std::ranges::all_of(pipeline.stages, [&](const KnownStage& one) { return layouts->takes(*one.entry); })) {
            continue;
        }
        const Family& family = families.emplace_back(Family{std::move(*layouts)});
        for (const KnownStage& stage : pipeline.stages) {
            modules.insert(stage.module);
            const std::vector<ByteView> states = templates.states_for(*stage.entry);
            for (size_t state = 0; state != std::min(states.size(), per_stage); ++state) {
                (pipeline.layout != nullptr ? hinted : derived)
                    .push_back({&stage, &family, states[state], family.layouts.size() * (state + 1)});
            }
        }
    }
    for (std::vector<Group>* groups : {&hinted, &derived}) {
        std::ranges::stable_sort(*groups, {}, &Group::unlikeliness);
        for (const auto& [stage, family, state, unlikeliness] : *groups) {
            for (size_t index = 0; index != family->layouts.size(); ++index) {
                if (!offer(*stage,
                           vulkan::unit_from(state, stage->module, *stage->entry, family->layouts.layout(index)),
                           groups == &hinted)) {
                    return modules;
                }
            }
        }
    }
    return modules;
}

void guess_with_derived_layouts(std::span<const KnownStage> stages, const vulkan::StateTemplates& templates,
                                const vulkan::DeviceProfile& device, size_t per_stage, const OfferGuess& offer) {
    std::vector<Family> families = derive_families(stages, templates.conventions(), device);
    std::vector<Group> groups;
    // A vertex stage follows the fragment stages into their families.
    for (const bool is_vertex_pass : {false, true}) {
        for (const KnownStage& stage : stages) {
            if (is_vertex_pass ? stage.entry->stage == PREHEAT_STAGE_VERTEX : needs_new_layout(stage)) {
                add_groups(stage, templates.states_for(*stage.entry), families, per_stage, groups);
            }
        }
    }
    std::ranges::stable_sort(groups, {}, &Group::unlikeliness);
    for (const auto& [stage, family, state, unlikeliness] : groups) {
        for (size_t index = 0; index != family->layouts.size(); ++index) {
            if (!offer(*stage, vulkan::unit_from(state, stage->module, *stage->entry, family->layouts.layout(index)))) {
                return;
            }
        }
    }
}

} // namespace preheat::precompile
