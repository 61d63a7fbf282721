#pragma once
#include "host/shaders/scan/pipeline_hint.hpp"
#include "host/vulkan/device/profile.hpp"
#include "host/vulkan/pipelines/state_templates.hpp"

namespace preheat::precompile {

struct KnownStage {
    Hash module;
    const vulkan::EntryPoint* entry;
    bool is_used;  // A recorded pipeline has it.
    bool is_alike; // A recorded stage has the same interface.
};

// Guesses stages into layouts that no recording has. Each fragment or compute stage that is like no recorded one gives
// a family of layouts, the former with each vertex stage that could precede it. Those stages are then guessed into the
// families that fit them, in at most `per_stage` pairs of a family and a recorded state.
//
// `offer` gets the guesses, beginning with the smallest families, until it returns false.
using OfferGuess = std::function<bool(const KnownStage& stage, vulkan::BuildUnit unit)>;
void guess_with_derived_layouts(std::span<const KnownStage> stages, const vulkan::StateTemplates& templates,
                                const vulkan::DeviceProfile& device, size_t per_stage, const OfferGuess& offer);

// The stages of a pipeline that the game's files name.
struct HintedPipeline {
    std::vector<KnownStage> stages;
    const scan::LayoutHint* layout = nullptr;
};

// Guesses each stage of such a pipeline into the hinted layout, or else into the family that is derived from exactly
// its stages, in at most `per_stage` recorded states. Returns the modules for which it had a layout.
//
// `offer` gets the guesses until it returns false: first those with a hinted layout, and then the smallest families.
using OfferHinted = std::function<bool(const KnownStage& stage, vulkan::BuildUnit unit, bool has_hinted_layout)>;
std::set<Hash> guess_hinted_pipelines(std::span<const HintedPipeline> pipelines,
                                      const vulkan::StateTemplates& templates, const vulkan::DeviceProfile& device,
                                      size_t per_stage, const OfferHinted& offer);

} // namespace preheat::precompile
