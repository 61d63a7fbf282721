#include "host/vulkan/pipelines.hpp"

#include "host/base/packing.hpp"
#include "host/vulkan/shaders.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

const Code& find_code(std::span<const Code> code, const Hash& module) {
    return *std::ranges::find(code, module, [](const Code& one) { return one.module.hash; });
}

} // namespace

Pipeline::Pipeline(Pipelines& owner, ByteView description, Plan plan, std::span<const Code> code)
    : m_owner(owner), m_name(hash_bytes(description)), m_plan(std::move(plan)), m_code(code.begin(), code.end()) {
    // The game may name these handles in declarations of its own.
    const auto share = [&](VkObjectType type, ByteView object) {
        const uint64_t handle = owner.m_driver.shared_object(object);
        owner.m_game_objects.add(type, handle, Bytes{object});
        return handle;
    };
    m_layout = to_handle<VkPipelineLayout>(share(VK_OBJECT_TYPE_PIPELINE_LAYOUT, m_plan.layout));
    const CreateInfo layout{m_plan.layout, share};
    const auto& sets = layout.as<VkPipelineLayoutCreateInfo>();
    m_set_layouts.assign(sets.pSetLayouts, sets.pSetLayouts + sets.setLayoutCount);

    StandIns stand_ins;
    const CreateInfo info = stand_ins.read(description);
    if (info.type() == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        m_bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    }
    if (m_plan.links()) {
        m_lifted = LiftedState{info.as<VkGraphicsPipelineCreateInfo>()};
    }
}

void Pipeline::build() {
    const auto start = std::chrono::steady_clock::now();
    Optimiser::Link link{.layout = m_layout, .take = [this](VkPipeline optimised) { m_ready = optimised; }};
    size_t compiled_stages = 0;
    for (const Part& part : m_plan.parts) {
        std::vector<Module> modules;
        bool keep = true;
        for (const Hash& module : part.modules) {
            const Code& code = find_code(m_code, module);
            modules.push_back(code.module);
            keep = keep && code.stored;
        }
        const LiveParts::Got got = m_owner.m_parts.get(part, modules, keep);
        link.keep = link.keep && keep;
        link.libraries.push_back(got.pipeline);
        link.parts = hash_after(link.parts, part.description);
        compiled_stages += got.compiled ? modules.size() : 0;
    }
    m_fast_link = m_plan.links() ? m_owner.m_driver.link(link.libraries, m_layout) : nullptr;
    m_ready = m_fast_link ? static_cast<VkPipeline>(m_fast_link.get()) : link.libraries.front();
    if (m_fast_link && m_owner.m_optimiser) {
        m_owner.m_optimiser->add(std::move(link));
    }
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    m_owner.m_log.debug("pipeline {}: {} in {:.2f} ms, with {} of {} stages compiled", m_name.hex(),
                        m_fast_link ? "linked" : "built whole", time.count(), compiled_stages, m_code.size());
}

void Pipeline::wait() {
    const std::lock_guard lock{m_building};
    if (!ready() && !m_failure) {
        try {
            build();
        } catch (...) {
            m_failure = std::current_exception();
        }
        m_plan = {};
        m_code.clear();
    }
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

void Pipeline::bind(VkCommandBuffer commands) const {
    const Functions& vk = m_owner.m_driver.functions();
    vk.vkCmdBindPipeline(commands, m_bind_point, m_ready.load(std::memory_order_acquire));
    m_lifted.set(vk, commands);
}

Pipelines::Pipelines(Driver& driver, LiveParts& parts, store::Store& store, store::Usage& usage, const Log& log,
                     bool optimised_links)
    : m_driver(driver), m_parts(parts), m_store(store), m_log(log) {
    usage.note_version(driver.profile().model, driver.profile().key);
    if (optimised_links && driver.profile().libraries) {
        m_optimiser.emplace(driver, store, usage, log);
    }
}

const Interface& Pipelines::interface_of(const Code& code) {
    const Module& module = code.module;
    {
        const std::lock_guard lock{m_mutex};
        if (const auto known = m_interfaces.find(module.hash); known != m_interfaces.end()) {
            return known->second;
        }
    }
    const store::Key key{store::tables::interfaces, interface_key(module.hash)};
    const auto stored = m_store.get(key);
    Interface interface = stored ? unpack<Interface>(*stored) : reflect(module.spirv);
    if (!stored && code.stored) {
        m_store.put(key, pack(interface));
    }
    const std::lock_guard lock{m_mutex};
    return m_interfaces.emplace(module.hash, std::move(interface)).first->second;
}

VkPipelineShaderStageCreateInfo Pipelines::complete(VkPipelineShaderStageCreateInfo stage, const Code& code,
                                                    StandIns& stand_ins) {
    const EntryPoint& entry = entry_point_of(interface_of(code), stage);
    stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    stage.stage = stage_flag(entry.stage);
    stage.module = stand_ins.add<VkShaderModule>(code.module.hash.view());
    stage.pName = entry.name.c_str();
    if (stage.pSpecializationInfo != nullptr && stage.pSpecializationInfo->mapEntryCount == 0) {
        stage.pSpecializationInfo = nullptr;
    }
    return stage;
}

Pipeline& Pipelines::declare(const VkGraphicsPipelineCreateInfo& info, std::span<const Code> code) {
    StandIns stand_ins;
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    VkShaderStageFlags seen = VK_SHADER_STAGE_COMPUTE_BIT;
    for (const Code& one : code) {
        stages.push_back(complete(
            info.pStages != nullptr ? info.pStages[stages.size()] : VkPipelineShaderStageCreateInfo{}, one, stand_ins));
        if ((stages.back().stage & ~seen) == 0) {
            refuse("stage {} of a graphics pipeline is no graphics stage, or the second of its kind",
                   stages.size() - 1);
        }
        seen |= stages.back().stage;
    }
    if ((seen & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT)) == 0) {
        refuse("a graphics pipeline needs a vertex or a mesh stage");
    }
    m_parts.preload(info.layout == VK_NULL_HANDLE);
    return declare(m_game_objects.describe(info, stages), code);
}

Pipeline& Pipelines::declare(VkComputePipelineCreateInfo info, const Code& code) {
    StandIns stand_ins;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage = complete(info.stage, code, stand_ins);
    m_parts.preload(info.layout == VK_NULL_HANDLE);
    return declare(m_game_objects.describe(info), {&code, 1});
}

Pipeline& Pipelines::declare(const Bytes& description, std::span<const Code> code) {
    const Hash hash = hash_bytes(description);
    {
        const std::lock_guard lock{m_mutex};
        if (const auto known = m_pipelines.find(hash); known != m_pipelines.end()) {
            return *known->second;
        }
    }
    Plan plan = plan_pipeline(
        description, [&](const Hash& module) -> const Interface& { return interface_of(find_code(code, module)); },
        m_driver.profile());
    auto pipeline = std::make_unique<Pipeline>(*this, description, std::move(plan), code);
    if (std::ranges::all_of(code, &Code::stored)) {
        m_store.put_if_absent({store::tables::pipelines, hash}, description);
    }
    const std::lock_guard lock{m_mutex};
    return *m_pipelines.emplace(hash, std::move(pipeline)).first->second;
}

} // namespace preheat::vulkan
