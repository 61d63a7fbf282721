#include "host/vulkan/pipelines/draft.hpp"

#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// `edit` returns the stage's new module.
template <class Edit> Bytes with_edited_stages(ByteView draft, const Edit& edit) {
    PlaceholderHandles placeholders;
    const CreateInfo info = placeholders.read(draft);
    for (VkPipelineShaderStageCreateInfo& stage : stages_of(info)) {
        const Hash module = edit(PlaceholderHandles::name_of(stage.module), stage);
        stage.module = placeholders.add<VkShaderModule>(module.view());
    }
    return PlaceholderHandles::describe(&info.as<VkBaseInStructure>());
}

} // namespace

Bytes complete_draft(ByteView draft, const std::function<DraftStage(ByteView name)>& find_stage, MemoryWrites* stores) {
    return with_edited_stages(draft, [&](ByteView name, VkPipelineShaderStageCreateInfo& stage) {
        const auto [module, reflection] = find_stage(name);
        const EntryPoint& entry = entry_point_of(*reflection, stage);
        stage.pName = entry.name.c_str();
        if (stores != nullptr) {
            *stores = std::max(*stores, memory_writes_of(*reflection, entry));
        }
        return module;
    });
}

Bytes rename_stages(ByteView draft, const std::function<Hash(ByteView name)>& new_name) {
    return with_edited_stages(draft, [&](ByteView name, VkPipelineShaderStageCreateInfo&) { return new_name(name); });
}

} // namespace preheat::vulkan
