#include "host/frontends/api/declared_pipelines.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/pipelines/draft.hpp"
#include "host/vulkan/pipelines/invariance.hpp"
#include "host/vulkan/pipelines/layouts.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"

#include <algorithm>
#include <utility>

namespace preheat::api {

using namespace vulkan;
using runtime::Code;

namespace {

const Code& find_code(std::span<const Code> code, const Hash& module) {
    return *std::ranges::find(code, module, [](const Code& one) { return one.module.hash; });
}

// In a draft, a module is the stage's place in the game's order.
VkPipelineShaderStageCreateInfo draft_stage(VkPipelineShaderStageCreateInfo stage, preheat_stage_kind kind,
                                            size_t place, PlaceholderHandles& placeholders) {
    if (find_chained<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO) != nullptr) {
        refuse("stage {} chains code of its own; its code is the preheat_stage", place);
    }
    stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    stage.stage = stage_flag(kind);
    stage.module = placeholders.add<VkShaderModule>(pack(place));
    if (stage.pSpecializationInfo != nullptr && stage.pSpecializationInfo->mapEntryCount == 0) {
        stage.pSpecializationInfo = nullptr;
    }
    return stage;
}

} // namespace

DeclaredPipelines::DeclaredPipelines(ObjectFactory& driver, runtime::PreloadedPipelines& preloaded, store::Store& store,
                                     store::LruOrder& usage, const Log& log, Checks checks, bool uses_optimised_links)
    : m_driver(driver), m_store(store), m_log(log), m_checks(checks), m_objects(driver, checks == Checks::none),
      m_cache_data(store, usage, driver.profile()), m_libraries(driver, m_cache_data, preloaded, log),
      m_context{driver, m_cache_data, m_libraries, m_methods, log, uses_optimised_links && store.backend() != nullptr} {
    usage.note_version(driver.profile().model, driver.profile().key);
}

const ShaderReflection* DeclaredPipelines::reflection_of(const Code& code, bool may_reflect) {
    const ModuleCode& module = code.module;
    {
        const std::lock_guard lock{m_mutex};
        if (const auto known = m_reflections.find(module.hash); known != m_reflections.end()) {
            return &known->second;
        }
    }
    const store::Key key{store::tables::interfaces, reflection_key(module.hash)};
    const auto stored = m_store.get(key);
    if (!stored && !may_reflect) {
        return nullptr;
    }
    ShaderReflection reflection = stored ? unpack<ShaderReflection>(*stored) : reflect(module.spirv);
    if (!stored && code.stored) {
        m_store.put(key, pack(reflection));
    }
    const std::lock_guard lock{m_mutex};
    return &m_reflections.emplace(module.hash, std::move(reflection)).first->second;
}

const ShaderReflection& DeclaredPipelines::reflection_of(const Hash& module) {
    const std::lock_guard lock{m_mutex};
    return m_reflections.at(module);
}

preheat_stage_kind DeclaredPipelines::kind_of(const Code& code, const VkPipelineShaderStageCreateInfo& stage) {
    return entry_point_of(*reflection_of(code), stage).stage;
}

template <class Describe> std::optional<Bytes> DeclaredPipelines::try_to(Describe describe) const {
    try {
        return describe();
    } catch (const Error& reason) {
        if (!m_objects.is_created_as_given(reason)) {
            throw;
        }
        m_log.info("a pipeline is created without the cache: {}", reason.what());
        return std::nullopt;
    }
}

std::optional<Bytes> DeclaredPipelines::draft(const VkGraphicsPipelineCreateInfo& info,
                                              std::span<const preheat_stage_kind> kinds) const {
    PlaceholderHandles placeholders;
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    const VkShaderStageFlags allowed = pipeline_kind_of(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO).stages;
    VkShaderStageFlags seen = 0;
    for (const preheat_stage_kind kind : kinds) {
        const size_t place = stages.size();
        stages.push_back(draft_stage(info.pStages != nullptr ? info.pStages[place] : VkPipelineShaderStageCreateInfo{},
                                     kind, place, placeholders));
        if ((stages.back().stage & allowed & ~seen) == 0) {
            refuse("stage {} of a graphics pipeline is no graphics stage, or the second of its kind", place);
        }
        seen |= stages.back().stage;
    }
    if (!libraries_of(info).empty()) {
        m_log.info("a pipeline is created without the cache: it links libraries of the game's own");
        return std::nullopt;
    }
    if ((seen & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT)) == 0) {
        refuse("a graphics pipeline needs a vertex or a mesh stage");
    }
    return try_to([&] { return m_objects.descriptions().describe(info, stages); });
}

std::optional<Bytes> DeclaredPipelines::draft(VkComputePipelineCreateInfo info) const {
    PlaceholderHandles placeholders;
    info.stage = draft_stage(info.stage, PREHEAT_STAGE_COMPUTE, 0, placeholders);
    return try_to([&] { return m_objects.descriptions().describe(info); });
}

std::shared_ptr<SharedPipeline> DeclaredPipelines::declare(ByteView draft, std::span<const Code> code,
                                                           bool may_reflect) {
    std::vector<DraftStage> stages;
    for (const Code& one : code) {
        stages.push_back({one.module.hash, reflection_of(one, may_reflect)});
        if (stages.back().reflection == nullptr) {
            return nullptr;
        }
    }
    auto stores = MemoryWrites::none;
    const auto find_stage = [&](ByteView place) { return stages[unpack<size_t>(place)]; };
    const Bytes description = complete_draft(draft, find_stage, &stores);
    return declare(description, code, stores);
}

std::shared_ptr<SharedPipeline> DeclaredPipelines::declare(const Bytes& description, std::span<const Code> code,
                                                           MemoryWrites stores) {
    const Hash hash = hash_bytes(description);
    {
        const std::lock_guard lock{m_mutex};
        const auto known = m_pipelines.find(hash);
        if (auto alive = known != m_pipelines.end() ? known->second.lock() : nullptr) {
            return alive;
        }
    }
    Plan plan = plan_pipeline(
        description,
        [&](const Hash& module) -> const ShaderReflection& { return *reflection_of(find_code(code, module)); },
        m_driver.profile(), m_checks);
    SharedPipeline::Properties properties{.name = hash,
                                          .is_stored = std::ranges::all_of(code, &Code::stored),
                                          .stores = stores,
                                          .layout = m_objects.create_layout(plan.layout),
                                          .description = description};
    runtime::LinkedPipeline::BuildRequest request{hash, std::move(plan), {{code.begin(), code.end()}}};
    PlaceholderHandles placeholders;
    const CreateInfo info = placeholders.read(description);
    properties.bind_point = pipeline_kind_of(info.type()).bind_point;
    if (request.plan.links()) {
        properties.dynamic_state = DynamicState{info.as<VkGraphicsPipelineCreateInfo>()};
        request.invariance_key = invariance_key(description);
    }
    auto pipeline = std::make_shared<SharedPipeline>(m_context, m_builds, std::move(properties), std::move(request));
    if (pipeline->properties().is_stored) {
        m_store.put_if_absent({store::tables::pipelines, hash}, description);
    }
    const std::lock_guard lock{m_mutex};
    if (auto earlier = m_pipelines[hash].lock()) {
        return earlier;
    }
    m_pipelines[hash] = pipeline;
    // The entries of released pipelines are removed whenever the table has doubled.
    if (m_pipelines.size() > m_size_of_next_sweep) {
        std::erase_if(m_pipelines, [](const auto& entry) { return entry.second.expired(); });
        m_size_of_next_sweep = 2 * m_pipelines.size();
    }
    return pipeline;
}

// `stages` are those that `info` points to.
template <class Info>
std::shared_ptr<SharedPipeline> DeclaredPipelines::create_as_given(Info& info,
                                                                   std::span<VkPipelineShaderStageCreateInfo> stages,
                                                                   std::span<const Code> code) {
    if ((flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
        refuse("declare a whole pipeline; Preheat makes the libraries");
    }
    // The stages in a game's own libraries are not known.
    const bool links = find_chained<void>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) != nullptr;
    auto stores = links ? MemoryWrites::maybe : MemoryWrites::none;
    std::vector<ReflectedStage> shaders;
    std::vector<SharedHandle> modules;
    Hash name;
    for (VkPipelineShaderStageCreateInfo& stage : stages) {
        const Code& stage_code = code[shaders.size()];
        const ShaderReflection* reflection = reflection_of(stage_code);
        const EntryPoint& entry = entry_point_of(*reflection, stage);
        stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
        stage.stage = stage_flag(entry.stage);
        stage.pName = entry.name.c_str();
        stage.module = handle_of<VkShaderModule>(
            modules.emplace_back(m_driver.create_module(stage_code.module.hash, {&stage_code.module, 1})));
        shaders.push_back({stage, stage_code.module.hash, reflection, &entry});
        stores = std::max(stores, memory_writes_of(*reflection, entry));
        name = hash_after(name, stage_code.module.hash.view());
    }
    PipelineLayout layout = takes_reflected_layout(info) && !shaders.empty()
                                ? m_objects.create_layout(reflected_layout(shaders, m_driver.profile(), false))
                                : m_objects.equal_of(info.layout);
    info.layout = layout.handle;
    // Behind an unknown struct the flags stay as they are, and the driver may then decline.
    ChainCopy copies;
    std::ignore = change_flags(info, 0, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT, copies);
    SharedHandle created = m_driver.create_object(&info);

    // Nothing tells whether two such pipelines are equal.
    name = hash_of(name, m_created_as_given++);
    SharedPipeline::Properties properties{name, false, stores, pipeline_kind_of(info.sType).bind_point,
                                          std::move(layout)};
    return std::make_shared<SharedPipeline>(m_context, m_builds, std::move(properties), std::move(created));
}

std::shared_ptr<SharedPipeline> DeclaredPipelines::create_as_given(VkGraphicsPipelineCreateInfo info,
                                                                   std::span<const Code> code) {
    std::vector<VkPipelineShaderStageCreateInfo> stages(code.size());
    std::ranges::copy(span_of(info.pStages, code.size()), stages.begin());
    info.stageCount = static_cast<uint32_t>(stages.size());
    info.pStages = stages.data();
    info.renderPass =
        to_handle<VkRenderPass>(m_objects.equal_of(VK_OBJECT_TYPE_RENDER_PASS, to_number(info.renderPass)));
    return create_as_given(info, stages, code);
}

std::shared_ptr<SharedPipeline> DeclaredPipelines::create_as_given(VkComputePipelineCreateInfo info,
                                                                   std::span<const Code> code) {
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    return create_as_given(info, {&info.stage, 1}, code);
}

} // namespace preheat::api
