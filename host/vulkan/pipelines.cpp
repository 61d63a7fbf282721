#include "host/vulkan/pipelines.hpp"

#include "host/base/packing.hpp"
#include "host/vulkan/shaders.hpp"

#include <algorithm>
#include <utility>

namespace preheat::vulkan {
namespace {

const Code& find_code(std::span<const Code> code, const Hash& module) {
    return *std::ranges::find(code, module, [](const Code& one) { return one.module.hash; });
}

// In a draft, a module is the stage's place in the game's order.
VkPipelineShaderStageCreateInfo draft_stage(VkPipelineShaderStageCreateInfo stage, preheat_stage_kind kind,
                                            size_t place, StandIns& stand_ins) {
    if (find_chained<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO) != nullptr) {
        refuse("stage {} chains code of its own; its code is the preheat_stage", place);
    }
    stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    stage.stage = stage_flag(kind);
    stage.module = stand_ins.add<VkShaderModule>(pack(place));
    if (stage.pSpecializationInfo != nullptr && stage.pSpecializationInfo->mapEntryCount == 0) {
        stage.pSpecializationInfo = nullptr;
    }
    return stage;
}

std::span<VkPipelineShaderStageCreateInfo> stages_of(const CreateInfo& info) {
    if (info.type() == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO) {
        return {&info.as<VkComputePipelineCreateInfo>().stage, 1};
    }
    const auto& graphics = info.as<VkGraphicsPipelineCreateInfo>();
    return {const_cast<VkPipelineShaderStageCreateInfo*>(graphics.pStages), graphics.stageCount};
}

} // namespace

Pipeline::Pipeline(Pipelines& owner, ByteView description, Plan plan, std::span<const Code> code, Stores stores)
    : m_owner(owner), m_name(hash_bytes(description)), m_is_stored(std::ranges::all_of(code, &Code::stored)),
      m_stores(stores), m_plan(std::move(plan)), m_code(code.begin(), code.end()) {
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

std::optional<Origin> Pipeline::make(bool may_compile) {
    const auto start = std::chrono::steady_clock::now();
    Origin origin = Origin::loaded;
    size_t compiled_stages = 0;
    m_libraries.clear();
    m_libraries_hash = {};
    for (const Part& part : m_plan.parts) {
        std::vector<Module> modules;
        bool keep = true;
        for (const Hash& module : part.modules) {
            const Code& code = find_code(m_code, module);
            modules.push_back(code.module);
            keep = keep && code.stored;
        }
        const auto got = m_owner.m_parts.use(part, modules, keep, may_compile);
        if (!got) {
            return std::nullopt;
        }
        m_libraries.push_back(got->pipeline);
        m_libraries_hash = hash_after(m_libraries_hash, part.description);
        origin = std::max(origin, got->origin);
        compiled_stages += got->origin == Origin::compiled ? modules.size() : 0;
    }
    m_link = m_plan.links() ? m_owner.m_driver.link(m_libraries, m_layout) : nullptr;
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    m_owner.m_log.debug("pipeline {}: {} in {:.2f} ms, with {} of {} stages compiled", m_name.hex(),
                        m_link ? "linked" : "built whole", time.count(), compiled_stages, m_code.size());
    m_ready = m_link ? static_cast<VkPipeline>(m_link.get()) : m_libraries.front();
    m_can_be_optimised = m_plan.links();
    return origin;
}

std::optional<Origin> Pipeline::build(bool may_compile) {
    if (m_ready != VK_NULL_HANDLE) {
        return Origin::loaded;
    }
    std::unique_lock lock{m_building, std::try_to_lock};
    std::optional origin = lock ? Origin::loaded : Origin::awaited;
    if (!lock && !may_compile) {
        return std::nullopt;
    }
    if (!lock) {
        lock.lock();
    }
    if (m_ready == VK_NULL_HANDLE && !m_failure) {
        try {
            origin = make(may_compile);
        } catch (...) {
            m_failure = std::current_exception();
        }
        if (origin) {
            m_plan = {};
            m_code.clear();
        }
    }
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    return origin;
}

Driver::Object Pipeline::optimise() {
    const DeviceProfile& device = m_owner.m_driver.profile();
    const Part part{Bytes{m_libraries_hash.view()}, {}};
    const store::Key key = driver_data_key(device, part);
    auto [link, new_data, compiled] =
        m_owner.m_driver.link_optimised(m_libraries, m_layout, m_owner.m_store.get(key).value_or(Bytes{}));
    if (m_is_stored) {
        m_owner.m_usage.note(key.hash);
    }
    if (m_is_stored && new_data) {
        keep_driver_data(m_owner.m_store, device, part, Basis::plan, std::move(*new_data));
    }
    m_ready = static_cast<VkPipeline>(link.get());
    return std::exchange(m_link, std::move(link));
}

void Pipeline::bind(VkCommandBuffer commands) const {
    const Functions& vk = m_owner.m_driver.functions();
    vk.vkCmdBindPipeline(commands, m_bind_point, m_ready.load(std::memory_order_acquire));
    m_lifted.set(vk, commands);
}

Pipelines::Pipelines(Driver& driver, LiveParts& parts, store::Store& store, store::Usage& usage, const Log& log)
    : m_driver(driver), m_parts(parts), m_store(store), m_usage(usage), m_log(log) {
    usage.note_version(driver.profile().model, driver.profile().key);
}

const Interface* Pipelines::interface_of(const Code& code, bool may_reflect) {
    const Module& module = code.module;
    {
        const std::lock_guard lock{m_mutex};
        if (const auto known = m_interfaces.find(module.hash); known != m_interfaces.end()) {
            return &known->second;
        }
    }
    const store::Key key{store::tables::interfaces, interface_key(module.hash)};
    const auto stored = m_store.get(key);
    if (!stored && !may_reflect) {
        return nullptr;
    }
    Interface interface = stored ? unpack<Interface>(*stored) : reflect(module.spirv);
    if (!stored && code.stored) {
        m_store.put(key, pack(interface));
    }
    const std::lock_guard lock{m_mutex};
    return &m_interfaces.emplace(module.hash, std::move(interface)).first->second;
}

preheat_stage_kind Pipelines::kind_of(const Code& code, const VkPipelineShaderStageCreateInfo& stage) {
    return entry_point_of(*interface_of(code), stage).stage;
}

Bytes Pipelines::draft(const VkGraphicsPipelineCreateInfo& info, std::span<const preheat_stage_kind> kinds) const {
    StandIns stand_ins;
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    VkShaderStageFlags seen = VK_SHADER_STAGE_COMPUTE_BIT;
    for (const preheat_stage_kind kind : kinds) {
        const size_t place = stages.size();
        stages.push_back(draft_stage(info.pStages != nullptr ? info.pStages[place] : VkPipelineShaderStageCreateInfo{},
                                     kind, place, stand_ins));
        if ((stages.back().stage & ~seen) == 0) {
            refuse("stage {} of a graphics pipeline is no graphics stage, or the second of its kind", place);
        }
        seen |= stages.back().stage;
    }
    if ((seen & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT)) == 0) {
        refuse("a graphics pipeline needs a vertex or a mesh stage");
    }
    return m_game_objects.describe(info, stages);
}

Bytes Pipelines::draft(VkComputePipelineCreateInfo info) const {
    StandIns stand_ins;
    info.stage = draft_stage(info.stage, PREHEAT_STAGE_COMPUTE, 0, stand_ins);
    return m_game_objects.describe(info);
}

Pipeline* Pipelines::declare(ByteView draft, std::span<const Code> code, bool may_reflect) {
    StandIns stand_ins;
    const CreateInfo info = stand_ins.read(draft);
    auto stores = Stores::none;
    for (VkPipelineShaderStageCreateInfo& stage : stages_of(info)) {
        const Code& own = code[unpack<size_t>(StandIns::name_of(stage.module))];
        const Interface* interface = interface_of(own, may_reflect);
        if (interface == nullptr) {
            return nullptr;
        }
        const EntryPoint& entry = entry_point_of(*interface, stage);
        stage.module = stand_ins.add<VkShaderModule>(own.module.hash.view());
        stage.pName = entry.name.c_str();
        stores = std::max(stores, stores_of(*interface, entry));
    }
    return &declare(StandIns::describe(&info.as<VkBaseInStructure>()), code, stores);
}

Pipeline& Pipelines::declare(const Bytes& description, std::span<const Code> code, Stores stores) {
    const Hash hash = hash_bytes(description);
    {
        const std::lock_guard lock{m_mutex};
        if (const auto known = m_pipelines.find(hash); known != m_pipelines.end()) {
            return *known->second;
        }
    }
    Plan plan = plan_pipeline(
        description, [&](const Hash& module) -> const Interface& { return *interface_of(find_code(code, module)); },
        m_driver.profile());
    auto pipeline = std::make_unique<Pipeline>(*this, description, std::move(plan), code, stores);
    if (pipeline->is_stored()) {
        m_store.put_if_absent({store::tables::pipelines, hash}, description);
    }
    const std::lock_guard lock{m_mutex};
    return *m_pipelines.emplace(hash, std::move(pipeline)).first->second;
}

} // namespace preheat::vulkan
