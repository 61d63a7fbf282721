#include "host/vulkan/pipelines/state_templates.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/layouts.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/similar_data.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// The create info of a BuildUnit, whose one stage can be given other code and another layout.
struct EditableUnit {
    explicit EditableUnit(ByteView description) : info(placeholders.read(description)) {
        if (const auto stages = stages_of(info); stages.size() == 1) {
            stage = stages.data();
            layout = visit_pipeline(info, [&]<class Info>(const Info&) { return &info.as<Info>().layout; });
        }
    }

    Bytes with_code(const Hash& module, const std::string& entry) {
        stage->module = placeholders.add<VkShaderModule>(module.view());
        stage->pName = entry.c_str();
        return PlaceholderHandles::describe(&info.as<VkBaseInStructure>());
    }

    PlaceholderHandles placeholders;
    CreateInfo info;
    VkPipelineShaderStageCreateInfo* stage = nullptr; // Null unless it has just one.
    VkPipelineLayout* layout = nullptr;
};

// What a layout offers to one stage.
struct VisibleResources {
    std::vector<Binding> bindings;
    uint32_t push_constants_start = UINT32_MAX;
    uint32_t push_constants_end = 0;
};

VisibleResources resources_visible_to(ByteView layout, VkShaderStageFlagBits stage) {
    VisibleResources resources;
    PlaceholderHandles placeholders;
    const CreateInfo read = placeholders.read(layout);
    const auto& info = read.as<VkPipelineLayoutCreateInfo>();
    for (uint32_t set = 0; set != info.setLayoutCount; ++set) {
        if (info.pSetLayouts[set] == VK_NULL_HANDLE) {
            continue;
        }
        const CreateInfo read_set = placeholders.read(PlaceholderHandles::name_of(info.pSetLayouts[set]));
        const auto& set_info = read_set.as<VkDescriptorSetLayoutCreateInfo>();
        for (const VkDescriptorSetLayoutBinding& one : span_of(set_info.pBindings, set_info.bindingCount)) {
            if ((one.stageFlags & stage) != 0 && one.descriptorCount != 0) {
                resources.bindings.push_back(
                    {set, one.binding, static_cast<uint32_t>(one.descriptorType), one.descriptorCount});
            }
        }
    }
    // A stage is in at most one range.
    for (const VkPushConstantRange& range : span_of(info.pPushConstantRanges, info.pushConstantRangeCount)) {
        if ((range.stageFlags & stage) != 0) {
            resources.push_constants_start = range.offset;
            resources.push_constants_end = range.offset + range.size;
        }
    }
    return resources;
}

// Returns a hash that is equal for stages with the same interface.
Hash shape_of(const ShaderReflection& reflection, const EntryPoint& entry) {
    std::set<std::array<uint32_t, 4>> bindings;
    for (const Binding& one : entry.bindings) {
        bindings.insert({one.set, one.binding, one.type, one.count});
    }
    return hash_of(bindings, entry.push_constant_bytes, entry.input_locations, entry.output_locations, entry.group_size,
                   reflection.constant_bytes);
}

} // namespace

struct StateTemplates::StateTemplate {
    Bytes description;
    Hash similarity;
    Hash similarity_without_layout;
    VkShaderStageFlagBits stage{};
    VisibleResources resources;
    bool is_particular = false; // Its specialisation or subgroups mean nothing for a stage of another shape.
    std::set<Hash> shapes;      // This and output_locations come from the modules that the game used with it.
    std::set<uint32_t> output_locations;
    uint64_t models = 0;

    // These return whether the stage is valid with this state, and also with its layout. A driver may crash otherwise.
    [[nodiscard]] bool has_state_for(const EntryPoint& entry, bool is_alike) const {
        return stage_flag(entry.stage) == stage && (is_alike || !is_particular) &&
               (stage != VK_SHADER_STAGE_FRAGMENT_BIT || output_locations.contains(entry.output_locations));
    }
    [[nodiscard]] bool takes(const EntryPoint& entry, bool is_alike) const {
        const auto is_offered = [&](const Binding& wanted) {
            return std::ranges::any_of(resources.bindings, [&](const Binding& one) {
                return one.set == wanted.set && one.binding == wanted.binding &&
                       descriptor_serves(one.type, wanted.type) &&
                       (wanted.count != 0 ? one.count >= wanted.count : is_alike);
            });
        };
        const bool has_push_constants = entry.push_constants_start >= resources.push_constants_start &&
                                        entry.push_constant_bytes <= resources.push_constants_end;
        return has_state_for(entry, is_alike) && (!entry.uses_push_constants || has_push_constants) &&
               std::ranges::all_of(entry.bindings, [&](const Binding& one) { return !one.is_used || is_offered(one); });
    }
};

StateTemplates::StateTemplates() = default;
StateTemplates::~StateTemplates() = default;

void StateTemplates::add(const BuildUnit& unit, const ShaderReflection& model) {
    constexpr VkShaderStageFlags standing_alone =
        VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    EditableUnit editable{unit.description};
    if (editable.stage == nullptr || (editable.stage->stage & standing_alone) == 0 ||
        *editable.layout == VK_NULL_HANDLE || !model.why_unreadable.empty()) {
        return;
    }
    const VkPipelineShaderStageCreateInfo stage = *editable.stage;
    const EntryPoint& entry = entry_point_of(model, stage);
    const Bytes& layout = PlaceholderHandles::name_of(*editable.layout);
    Bytes blank = editable.with_code({}, "");
    const Hash name = hash_bytes(blank);
    if (!m_templates.contains(name)) {
        const Hash similarity = similarity_key(blank);
        *editable.layout = VK_NULL_HANDLE;
        const bool is_specialised =
            stage.pSpecializationInfo != nullptr && stage.pSpecializationInfo->mapEntryCount != 0;
        m_templates[name] = std::make_unique<StateTemplate>(StateTemplate{
            std::move(blank), similarity, similarity_key(editable.with_code({}, "")), stage.stage,
            resources_visible_to(layout, stage.stage), is_specialised || stage.flags != 0 || stage.pNext != nullptr});
    }
    StateTemplate& state_template = *m_templates[name];
    if (state_template.shapes.insert(shape_of(model, entry)).second) {
        ++m_changes;
        m_conventions.add(layout, entry);
    }
    state_template.output_locations.insert(entry.output_locations);
    ++state_template.models;
}

std::vector<StateTemplates::Guess> StateTemplates::guesses(const Hash& module, const ShaderReflection& reflection,
                                                           size_t at_most) const {
    if (!reflection.why_unreadable.empty()) {
        return {};
    }
    struct Fit {
        const StateTemplate* state_template;
        const EntryPoint* entry;
        bool is_alike;
        bool is_repeated = false;
    };
    std::vector<Fit> fits;
    for (const EntryPoint& entry : reflection.entry_points) {
        const Hash shape = shape_of(reflection, entry);
        for (const auto& [name, state_template] : m_templates) {
            if (const bool is_alike = state_template->shapes.contains(shape); state_template->takes(entry, is_alike)) {
                fits.push_back({state_template.get(), &entry, is_alike});
            }
        }
    }
    if (std::ranges::any_of(fits, &Fit::is_alike)) {
        std::erase_if(fits, [](const Fit& fit) { return !fit.is_alike; });
    }
    std::map<Hash, uint64_t> similar_models;
    for (const Fit& fit : fits) {
        similar_models[fit.state_template->similarity] += fit.state_template->models;
    }
    // Among the others, a layout is likelier the less it has to spare.
    std::ranges::stable_sort(fits, {}, [&](const Fit& fit) {
        const StateTemplate& one = *fit.state_template;
        return std::tuple{fit.is_alike ? 0 : one.resources.bindings.size(),
                          UINT64_MAX - similar_models.at(one.similarity), UINT64_MAX - one.models};
    });
    // The data of one guess will probably serve the similar ones too.
    std::set<std::pair<const EntryPoint*, Hash>> seen;
    for (Fit& fit : fits) {
        fit.is_repeated = !seen.emplace(fit.entry, fit.state_template->similarity).second;
    }
    std::ranges::stable_sort(fits, {}, &Fit::is_repeated);
    std::vector<Guess> guesses;
    for (const Fit& fit : std::span{fits}.first(std::min(fits.size(), at_most))) {
        guesses.push_back({unit_from(fit.state_template->description, module, *fit.entry), fit.entry, fit.is_alike});
    }
    return guesses;
}

std::vector<ByteView> StateTemplates::states_for(const EntryPoint& entry) const {
    std::map<Hash, std::pair<uint64_t, ByteView>> by_similarity;
    for (const auto& [name, one] : m_templates) {
        if (one->has_state_for(entry, false)) {
            by_similarity.try_emplace(one->similarity_without_layout, 0, one->description).first->second.first +=
                one->models;
        }
    }
    std::multimap<uint64_t, ByteView, std::greater<>> by_use;
    for (const auto& [similarity, counted] : by_similarity) {
        by_use.insert(counted);
    }
    std::vector<ByteView> states(by_use.size());
    std::ranges::transform(by_use, states.begin(), [](const auto& counted) { return counted.second; });
    return states;
}

BuildUnit unit_from(ByteView state, const Hash& module, const EntryPoint& entry, ByteView layout) {
    EditableUnit editable{state};
    if (!layout.empty()) {
        *editable.layout = editable.placeholders.add<VkPipelineLayout>(layout);
    }
    return {editable.with_code(module, entry.name), {module}};
}

} // namespace preheat::vulkan
