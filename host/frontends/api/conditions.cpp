#include "host/frontends/api/conditions.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/pipelines/generic_form.hpp"
#include "host/vulkan/pipelines/layouts.hpp"
#include "host/vulkan/pipelines/library_split.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>

namespace preheat::api {

using namespace vulkan;
using runtime::OfferedData;

namespace {

struct Texts {
    const char* key;
    const char* reason;
    const char* remedy = nullptr;
    bool list_helps = true;
};

// In the order of Condition.
constexpr Texts texts[] = {
    {"not_describable",
     "it links the game's own libraries, or has a structure or dynamic state that Preheat does not know",
     "Declare a whole pipeline, or update Preheat.", false},
    {"stage_not_cached", "one of its stages is not kept in the cache",
     "Answer all of the translator's questions, and leave translate.learn and caching for that kind of stage on.",
     false},
    {"driver_keeps_nothing", "this driver keeps no compiled code",
     "It was precompiled, and no change to the game would help.", false},
    {"data_refused", "the driver stores no compiled code, or did not accept what it had stored",
     "Precompile with the environment variables with which the game runs.", false},
    {"invariance", "it must give the same fragments as a pipeline that is an optimised link",
     "Set vulkan.optimised_link to off, or play it once.", false},
    {"known_not_built", "it is known from a list or an earlier play, but its turn had not come",
     "Run `preheat precompile` before play, or set shaders.compile to all.", false},
    {"no_libraries", "the device has no pipeline libraries with fast linking",
     "Use Vulkan 1.3, call preheat_complete_device_info, and leave vulkan.libraries on."},
    {"monolithic", "its create flags, pNext chain, dynamic state or rasteriser discard make it monolithic",
     "Leave those out if it can do without them."},
    {"more_stages", "it has a tessellation, geometry or task stage"},
    {"specialised", "a stage has specialisation constants or create flags",
     "Use macros instead of the constants, or pass none where the defaults will do."},
    {"own_layout", "it has the game's own layout, and stages are precompiled with Preheat's",
     "Set vulkan.own_layouts to on before precompiling."},
    {"preheats_layout", "it has Preheat's layout, and stages are precompiled with guesses at the game's",
     "Give it a layout of the game's, or set vulkan.own_layouts to off."},
    {"render_pass", "it uses a render pass, and stages are precompiled for dynamic rendering",
     "Set vulkan.render_passes to on before precompiling."},
    {"dynamic_rendering", "it uses dynamic rendering, and stages are precompiled for render passes",
     "Set vulkan.render_passes to off if most pipelines do."},
    {"multiview", "it draws to several views"},
    {"multisampling", "it uses sample shading, or a render pass with several samples or alpha to coverage",
     "With dynamic rendering and no sample shading, any sample count will do."},
    {"input_attachment", "it reads an input attachment"},
    {"similar_refused",
     "this driver tells its state, layout or render pass from those that its stage was precompiled with",
     "Preheat's layouts with dynamic rendering, one viewport and filled polygons fit on every driver."},
    {"colour_attachments", "its subpass has another number of colour attachments than its fragment stage writes",
     "Declare an output for each attachment, and no more."},
    {"layout_not_guessed", "its layout is none of those that were guessed from its shaders",
     "Give the layout just the bindings and push constants that its stages declare, used or not, or those of all "
     "stages "
     "in their folder, with no dynamic buffers, immutable samplers or flags. Name its stages' files alike."},
    {"pair_not_guessed", "its stages declare different parts of a descriptor set, and were not precompiled as a pair",
     "Name their files alike, as in water.vert and water.frag, or declare the set in an include file of both."},
    {"device_features", "the device has other features than `preheat precompile` enables before the first play",
     "Call preheat_complete_device_info and enable no robustness, or precompile again now that the features are "
     "stored."},
    {"not_precompiled", "one of its stages had not been precompiled",
     "Run `preheat precompile FOLDER` on the game's shaders, with the game's usual answers in translate.answers."},
};
static_assert(std::size(texts) == static_cast<size_t>(Condition::not_precompiled) + 1);

class Conditions {
public:
    void add_if(bool is_missed, Condition condition) {
        if (is_missed) {
            m_missed.push_back(condition);
        }
    }
    [[nodiscard]] const std::vector<Condition>& missed() const { return m_missed; }

private:
    std::vector<Condition> m_missed;
};

const EntryPoint& entry_of(const VkPipelineShaderStageCreateInfo& stage, const Compilation& compilation) {
    return entry_point_of(compilation.find_reflection(unpack<Hash>(PlaceholderHandles::name_of(stage.module))), stage);
}

void check_state(const VkComputePipelineCreateInfo& info, const Compilation&, const DeviceProfile&,
                 Conditions& conditions) {
    conditions.add_if(info.flags != 0 || info.pNext != nullptr, Condition::monolithic);
}

void check_state(const VkGraphicsPipelineCreateInfo& info, const Compilation& compilation, const DeviceProfile& device,
                 Conditions& conditions) {
    constexpr VkShaderStageFlags built_alone =
        VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT | VK_SHADER_STAGE_FRAGMENT_BIT;
    const auto is_other = [](const auto& stage) { return (stage.stage & built_alone) == 0; };
    const auto reads_attachment = [&](const auto& stage) {
        return std::ranges::count(entry_of(stage, compilation).bindings, uint32_t{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT},
                                  &Binding::type) != 0;
    };
    const bool has_pass = info.renderPass != VK_NULL_HANDLE;
    const auto* rendering =
        find_chained<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    const auto* samples = info.pMultisampleState;
    conditions.add_if(!device.libraries, Condition::no_libraries);
    conditions.add_if(!can_split(info), Condition::monolithic);
    conditions.add_if(std::ranges::any_of(stages_of(info), is_other), Condition::more_stages);
    conditions.add_if(has_pass && !device.conventions.render_passes, Condition::render_pass);
    conditions.add_if(!has_pass && device.conventions.render_passes, Condition::dynamic_rendering);
    conditions.add_if(!has_pass && rendering != nullptr && rendering->viewMask != 0, Condition::multiview);
    conditions.add_if(samples != nullptr && (samples->sampleShadingEnable != VK_FALSE ||
                                             (has_pass && (samples->rasterizationSamples > 1 ||
                                                           samples->alphaToCoverageEnable != VK_FALSE))),
                      Condition::multisampling);
    conditions.add_if(std::ranges::any_of(stages_of(info), reads_attachment), Condition::input_attachment);
}

bool has_other_attachments(const VkComputePipelineCreateInfo&, const Compilation&) {
    return false;
}

bool has_other_attachments(const VkGraphicsPipelineCreateInfo& info, const Compilation& compilation) {
    uint32_t written = 0;
    for (const VkPipelineShaderStageCreateInfo& stage : stages_of(info)) {
        written = stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? entry_of(stage, compilation).output_locations : written;
    }
    return info.renderPass != VK_NULL_HANDLE && colour_attachments_of(info) != written;
}

// Returns whether the compiled stage is in the cache as it is built alone, and the pipeline has asked for another form.
bool was_built_otherwise(const Compilation& compilation, const DeviceProfile& device, store::Store& store) {
    const BuildUnit& unit = compilation.compiled.unit;
    const ShaderReflection& reflection = compilation.find_reflection(unit.modules.front());
    PlaceholderHandles placeholders;
    const CreateInfo info = placeholders.read(unit.description);
    try {
        const BuildUnit alone =
            plan_alone(unit.modules.front(), reflection, entry_point_of(reflection, stages_of(info).front()), device);
        return alone.description != unit.description && store.holds(driver_data_key(device, alone));
    } catch (const Error&) {
        return true; // No layout can be derived from it.
    }
}

template <class Info>
std::vector<Condition> missed_by(const Info& info, const Compilation& compilation, const DeviceProfile& device,
                                 store::Store& store) {
    const auto is_specialised = [](const VkPipelineShaderStageCreateInfo& stage) {
        return stage.pSpecializationInfo != nullptr || stage.flags != 0 || stage.pNext != nullptr;
    };
    const bool has_own_layout = info.layout != VK_NULL_HANDLE;
    Conditions conditions;
    check_state(info, compilation, device, conditions);
    conditions.add_if(std::ranges::any_of(stages_of(info), is_specialised), Condition::specialised);
    conditions.add_if(has_own_layout && !device.conventions.own_layouts, Condition::own_layout);
    conditions.add_if(takes_reflected_layout(info) && device.conventions.own_layouts, Condition::preheats_layout);
    if (!conditions.missed().empty()) {
        return conditions.missed();
    }
    if (compilation.compiled.offered == OfferedData::similar) {
        return {Condition::similar_refused};
    }
    if (!was_built_otherwise(compilation, device, store)) {
        return {compilation.has_other_features ? Condition::device_features : Condition::not_precompiled};
    }
    if (has_other_attachments(info, compilation)) {
        return {Condition::colour_attachments};
    }
    return {has_own_layout ? Condition::layout_not_guessed : Condition::pair_not_guessed};
}

} // namespace

frame::MissedCondition describe(Condition condition) {
    const auto& [key, reason, remedy, list_helps] = texts[static_cast<size_t>(condition)];
    constexpr const char* list = "ship a list from `preheat cache export`.";
    if (remedy == nullptr) {
        return {key, reason, format("To have it built before the first play, {}", list)};
    }
    return {key, reason, list_helps ? format("{} Or {}", remedy, list) : remedy};
}

std::vector<Condition> missed_conditions(const Compilation& compilation, const DeviceProfile& device,
                                         store::Store& store) {
    if (!compilation.is_stored) {
        return {Condition::stage_not_cached};
    }
    if (compilation.compiled.unit.modules.empty()) {
        return {Condition::invariance};
    }
    if (compilation.compiled.offered == OfferedData::empty) {
        return {Condition::driver_keeps_nothing};
    }
    if (compilation.compiled.offered == OfferedData::own) {
        return {Condition::data_refused};
    }
    if (compilation.was_known) {
        return {Condition::known_not_built};
    }
    PlaceholderHandles placeholders;
    return visit_declared_pipeline(placeholders.read(compilation.description),
                                   [&](const auto& info) { return missed_by(info, compilation, device, store); });
}

} // namespace preheat::api
