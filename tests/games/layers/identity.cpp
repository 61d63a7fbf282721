#include "identity.hpp"

#include "chain.hpp"

#include <mutex>
#include <set>
#include <string_view>

namespace games {
namespace {

template <typename Handle, typename Value> class ByHandle {
public:
    void set(Handle handle, const Value& value) {
        const std::scoped_lock lock{m_mutex};
        m_values[handle] = value;
    }

    Value get(Handle handle) {
        const std::scoped_lock lock{m_mutex};
        return m_values[handle];
    }

private:
    std::mutex m_mutex;
    std::unordered_map<Handle, Value> m_values;
};

// Never destroyed, since a game's threads may outlive main().
ByHandle<VkShaderModule, uint64_t>& modules() {
    static auto& hashes = *new ByHandle<VkShaderModule, uint64_t>;
    return hashes;
}

ByHandle<VkPipeline, Identity>& libraries() {
    static auto& identities = *new ByHandle<VkPipeline, Identity>;
    return identities;
}

uint64_t hash_bytes(const void* bytes, size_t size) {
    return std::hash<std::string_view>{}({static_cast<const char*>(bytes), size});
}

template <typename... Numbers> uint64_t hash_of(Numbers... numbers) {
    const uint64_t words[] = {static_cast<uint64_t>(numbers)...};
    return hash_bytes(words, sizeof words);
}

// Where order does not matter, hashes are added. The hash of the code is appended to `module_list`.
uint64_t hash_stage(const VkPipelineShaderStageCreateInfo& stage, std::string& module_list) {
    const auto* code =
        find_in_chain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const uint64_t code_hash =
        !stage.module && code ? hash_bytes(code->pCode, code->codeSize) : modules().get(stage.module);
    module_list += std::to_string(code_hash) + ' ';
    uint64_t constants = 0;
    if (const VkSpecializationInfo* values = stage.pSpecializationInfo) {
        for (const auto& entry : std::span{values->pMapEntries, values->mapEntryCount}) {
            const char* value = static_cast<const char*>(values->pData) + entry.offset;
            constants += hash_of(entry.constantID, hash_bytes(value, entry.size));
        }
    }
    return hash_of(stage.stage, code_hash, std::hash<std::string_view>{}(stage.pName), constants);
}

uint64_t hash_state(const VkGraphicsPipelineCreateInfo& info) {
    std::set<VkDynamicState> dynamic;
    if (const auto* states = info.pDynamicState) {
        dynamic.insert(states->pDynamicStates, states->pDynamicStates + states->dynamicStateCount);
    }
    uint64_t sum = 0;
    for (const VkDynamicState state : dynamic) {
        sum += hash_of('d', state);
    }
    if (const auto* input = info.pVertexInputState; input && !dynamic.contains(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
        for (const auto& each :
             std::span{input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount}) {
            sum += hash_of('a', each.location, each.binding, each.format, each.offset);
        }
    }
    if (info.pInputAssemblyState && !dynamic.contains(VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY)) {
        sum += hash_of('t', info.pInputAssemblyState->topology);
    }
    if (info.pRasterizationState && !dynamic.contains(VK_DYNAMIC_STATE_CULL_MODE)) {
        sum += hash_of('c', info.pRasterizationState->cullMode);
    }
    const auto* formats =
        find_in_chain<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (formats && !info.renderPass) {
        sum += hash_of('z', formats->depthAttachmentFormat, formats->stencilAttachmentFormat);
        for (uint32_t index = 0; index < formats->colorAttachmentCount; ++index) {
            sum += hash_of('f', index, formats->pColorAttachmentFormats[index]);
        }
    }
    return sum;
}

// These say how the call behaves, and not what it builds.
constexpr VkPipelineCreateFlags2 flags_of_the_call =
    VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT |
    VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT;

} // namespace

VkPipelineCreateFlags2 effective_flags(const void* chain, VkPipelineCreateFlags flags) {
    const auto* wide =
        find_in_chain<VkPipelineCreateFlags2CreateInfo>(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return wide ? wide->flags : flags;
}

Identity identify(const VkComputePipelineCreateInfo& info) {
    std::string code;
    const uint64_t stage = hash_stage(info.stage, code);
    return {"compute", hash_of(stage, effective_flags(info.pNext, info.flags) & ~flags_of_the_call), stage, code};
}

Identity identify(const VkGraphicsPipelineCreateInfo& info) {
    const VkPipelineCreateFlags2 flags = effective_flags(info.pNext, info.flags) & ~flags_of_the_call;
    uint64_t stages = 0;
    std::string code;
    for (const auto& stage : std::span{info.pStages, info.stageCount}) {
        stages += hash_stage(stage, code);
    }
    const auto* linked =
        find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const bool is_link = linked && linked->libraryCount > 0;
    if (is_link) {
        for (VkPipeline library : std::span{linked->pLibraries, linked->libraryCount}) {
            const Identity part = libraries().get(library);
            stages += part.stages_hash;
            code += part.modules;
        }
    }
    if (is_link && (flags & VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT)) {
        return {"optimised-link", hash_of(stages, flags), stages, code};
    }
    if (is_link && info.stageCount == 0) {
        return {"fast-link", hash_of(stages, flags), stages, code};
    }
    if (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) {
        return {info.stageCount > 0 ? "library" : "interface", hash_of(stages, flags), stages, code};
    }
    return {"whole", hash_of(stages, flags, is_link ? 0 : hash_state(info)), stages, code};
}

Identity identify(const VkRayTracingPipelineCreateInfoKHR& info) {
    const VkPipelineCreateFlags2 flags = effective_flags(info.pNext, info.flags) & ~flags_of_the_call;
    uint64_t stages = 0;
    std::string code;
    for (const auto& stage : std::span{info.pStages, info.stageCount}) {
        stages = hash_of(stages, hash_stage(stage, code));
    }
    for (const auto& group : std::span{info.pGroups, info.groupCount}) {
        stages = hash_of(stages, group.type, group.generalShader, group.closestHitShader, group.anyHitShader,
                         group.intersectionShader);
    }
    if (const auto* linked = info.pLibraryInfo) {
        for (VkPipeline library : std::span{linked->pLibraries, linked->libraryCount}) {
            const Identity part = libraries().get(library);
            stages = hash_of(stages, part.stages_hash);
            code += part.modules;
        }
    }
    return {flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR ? "ray-tracing-library" : "ray-tracing",
            hash_of(stages, flags, info.maxPipelineRayRecursionDepth), stages, code};
}

Identity identify(const VkShaderCreateInfoEXT& info) {
    const uint64_t code = hash_bytes(info.pCode, info.codeSize);
    const uint64_t stage = hash_of(info.stage, code);
    return {"shader-object", stage, stage, std::to_string(code)};
}

void remember(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
    modules().set(module, hash_bytes(info.pCode, info.codeSize));
}

void remember(VkPipeline pipeline, const Identity& identity) {
    libraries().set(pipeline, identity);
}

} // namespace games
