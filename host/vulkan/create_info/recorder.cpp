#include "host/vulkan/create_info/recorder.hpp"

#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/pipelines/library_split.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

using Cause = Unrecorded::Cause;

// The memory that m_identified and m_identifiers use for one identifier.
constexpr size_t bytes_per_identifier = 256;

template <class Steps> Described or_why_not(const Steps& steps) try {
    return steps();
} catch (const Indescribable& error) {
    return error.why;
} catch (const Error& error) {
    return Unrecorded{Cause::invalid, 0, error.what()};
}

std::shared_ptr<const Spirv> copy_of(const VkShaderModuleCreateInfo& info) {
    if (info.pCode == nullptr || info.codeSize == 0 || info.codeSize % sizeof(uint32_t) != 0) {
        refuse("a module's code is not SPIR-V");
    }
    const ByteView code{reinterpret_cast<const char*>(info.pCode), info.codeSize};
    return std::make_shared<const Spirv>(Spirv{hash_bytes(code), Bytes{code}});
}

std::shared_ptr<const Spirv> module_of(const VkShaderModuleCreateInfo& info) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr; link = link->pNext) {
        if (std::ranges::count(registry::dropped_structs, link->sType) == 0) {
            throw Indescribable{link->sType};
        }
    }
    return copy_of(info);
}

// This must run before any pointer is followed, since an unknown struct may change what the rest means.
template <class Info> void require_recordable(const Info& info) {
    const auto* binaries =
        find_chained<VkPipelineBinaryInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (binaries != nullptr || (flags_of(info) & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) != 0) {
        throw Indescribable{{Cause::binaries, 0, "it is made from pipeline binaries, or to give them"}};
    }
    require_describable(info.pNext);
}

} // namespace

void PipelineRecorder::created(uint64_t handle, const void* info) {
    const VkObjectType type = object_type_of(info);
    const auto result = or_why_not([&] {
        if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
            created(to_handle<VkShaderModule>(handle), module_of(*static_cast<const VkShaderModuleCreateInfo*>(info)));
        } else {
            m_objects.add(handle, info);
        }
        return Recording{};
    });
    if (const auto* failure = std::get_if<Unrecorded>(&result)) {
        m_objects.add(type, handle, std::make_shared<const TrackedObject>(TrackedObject{.failure = *failure}));
    }
}

void PipelineRecorder::created(VkShaderModule module, std::shared_ptr<const Spirv> code) {
    m_objects.add(VK_OBJECT_TYPE_SHADER_MODULE, to_number(module),
                  std::make_shared<const TrackedObject>(TrackedObject{.code = std::move(code)}));
}

void PipelineRecorder::created(VkPipeline pipeline, const Described& described) {
    if (const auto* recording = std::get_if<Recording>(&described); recording != nullptr && recording->library) {
        m_objects.add(VK_OBJECT_TYPE_PIPELINE, to_number(pipeline), recording->library);
    }
}

void PipelineRecorder::destroyed(VkObjectType type, uint64_t handle) {
    m_objects.remove(type, handle);
}

std::shared_ptr<const Spirv> PipelineRecorder::code_of(VkShaderModule module) const {
    return m_objects.find(VK_OBJECT_TYPE_SHADER_MODULE, to_number(module))->code;
}

void PipelineRecorder::identify(const VkShaderModuleIdentifierEXT& identifier,
                                const std::shared_ptr<const Spirv>& code) {
    Bytes name{reinterpret_cast<const char*>(identifier.identifier),
               std::min<size_t>(identifier.identifierSize, sizeof identifier.identifier)};
    const size_t bytes = code->bytes.size() + bytes_per_identifier;
    const std::lock_guard lock{m_mutex};
    if (!m_identified.try_emplace(name, code).second) {
        return;
    }
    m_identifiers.push_back(std::move(name));
    for (m_identified_bytes += bytes; m_identified_bytes > max_identified_bytes; m_identifiers.pop_front()) {
        m_identified_bytes -= m_identified.extract(m_identifiers.front()).mapped()->bytes.size() + bytes_per_identifier;
    }
}

void PipelineRecorder::identified(const VkShaderModuleIdentifierEXT& identifier, VkShaderModule module) try {
    identify(identifier, code_of(module));
} catch (const Error&) {
    return; // The failure is reported for the pipelines that use the identifier.
}

void PipelineRecorder::identified(const VkShaderModuleIdentifierEXT& identifier,
                                  const VkShaderModuleCreateInfo& info) try {
    identify(identifier, module_of(info));
} catch (const Error&) {
    return;
}

std::shared_ptr<const Spirv> PipelineRecorder::code_of(const VkPipelineShaderStageCreateInfo& stage) const {
    if (stage.module != VK_NULL_HANDLE) {
        return code_of(stage.module);
    }
    const auto* named = find_chained<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
        stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (named != nullptr && named->identifierSize != 0 && named->pIdentifier != nullptr) {
        const std::lock_guard lock{m_mutex};
        const auto found =
            m_identified.find({reinterpret_cast<const char*>(named->pIdentifier), named->identifierSize});
        if (found == m_identified.end()) {
            throw Indescribable{
                {Cause::unmapped_identifier, 0, "a stage is given by an identifier whose code was not seen"}};
        }
        return found->second;
    }
    const auto* code = find_chained<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code == nullptr) {
        refuse("a stage has no code");
    }
    return copy_of(*code);
}

VkPipelineShaderStageCreateInfo PipelineRecorder::add_stage(VkPipelineShaderStageCreateInfo stage, Recording& recording,
                                                            PlaceholderHandles& placeholders) const {
    if (stage.pName == nullptr) {
        refuse("a stage names no entry point");
    }
    const Hash& hash = recording.code.emplace_back(code_of(stage))->hash;
    recording.unit.modules.push_back(hash);
    stage.module = placeholders.add<VkShaderModule>(hash.view());
    return stage;
}

Described PipelineRecorder::describe(const VkGraphicsPipelineCreateInfo& info) const {
    return or_why_not([&] {
        require_recordable(info);
        Recording recording;
        PlaceholderHandles placeholders;
        std::vector<VkPipelineShaderStageCreateInfo> stages;
        const VkFlags subsets = subsets_of(info) & (pre_raster_shaders | fragment_shader);
        for (const VkPipelineShaderStageCreateInfo& stage : span_of(info.pStages, subsets != 0 ? info.stageCount : 0)) {
            if ((subsets & (stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? fragment_shader : pre_raster_shaders)) != 0) {
                stages.push_back(add_stage(stage, recording, placeholders));
            }
        }
        TrackedObject whole{.modules = std::move(recording.unit.modules)};
        for (VkPipeline handle : libraries_of(info)) {
            const auto library = m_objects.find(VK_OBJECT_TYPE_PIPELINE, to_number(handle));
            whole.pre_raster = library->pre_raster ? library->pre_raster : whole.pre_raster;
            whole.modules.insert(whole.modules.end(), library->modules.begin(), library->modules.end());
        }
        VkGraphicsPipelineCreateInfo recorded = info;
        recorded.stageCount = static_cast<uint32_t>(stages.size());
        recorded.pStages = stages.data();
        recorded.basePipelineIndex = recorded_mark;
        recording.unit = {m_objects.describe_any(recorded, whole.pre_raster),
                          compiles(recorded) ? whole.modules : std::vector<Hash>{}};
        if ((flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
            whole.name = recording.unit.description;
            recording.library = std::make_shared<const TrackedObject>(std::move(whole));
        }
        return recording;
    });
}

Described PipelineRecorder::describe(const VkComputePipelineCreateInfo& info) const {
    return or_why_not([&] {
        require_recordable(info);
        Recording recording;
        PlaceholderHandles placeholders;
        VkComputePipelineCreateInfo recorded = info;
        recorded.stage = add_stage(info.stage, recording, placeholders);
        recorded.basePipelineIndex = recorded_mark;
        recording.unit.description = m_objects.describe_any(recorded);
        return recording;
    });
}

Described PipelineRecorder::describe(const VkRayTracingPipelineCreateInfoKHR& info) const {
    return or_why_not([&] {
        require_recordable(info);
        if (has_replayable_group_handles(info)) {
            refuse("its shader group handles are for a capture tool to replay");
        }
        Recording recording;
        PlaceholderHandles placeholders;
        std::vector<VkPipelineShaderStageCreateInfo> stages;
        for (const VkPipelineShaderStageCreateInfo& stage : span_of(info.pStages, info.stageCount)) {
            stages.push_back(add_stage(stage, recording, placeholders));
        }
        TrackedObject whole{.modules = std::move(recording.unit.modules)};
        for (VkPipeline handle : libraries_of(info)) {
            const auto library = m_objects.find(VK_OBJECT_TYPE_PIPELINE, to_number(handle));
            whole.modules.insert(whole.modules.end(), library->modules.begin(), library->modules.end());
            whole.library_depth = std::max(whole.library_depth, library->library_depth + 1);
        }
        // vkd3d-proton nests them one deeper with each addition to a state object.
        if (whole.library_depth > max_library_depth) {
            refuse("its libraries nest more than {} deep", max_library_depth);
        }
        VkRayTracingPipelineCreateInfoKHR recorded = info;
        recorded.stageCount = static_cast<uint32_t>(stages.size());
        recorded.pStages = stages.data();
        recorded.basePipelineIndex = recorded_mark;
        recording.unit = {m_objects.describe_any(recorded), whole.modules};
        if ((flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
            whole.name = recording.unit.description;
            recording.library = std::make_shared<const TrackedObject>(std::move(whole));
        }
        return recording;
    });
}

} // namespace preheat::vulkan
