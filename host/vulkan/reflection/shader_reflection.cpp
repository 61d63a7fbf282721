#include "host/vulkan/reflection/shader_reflection.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/program.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/reflection/spirv_declarations.hpp"
#include "host/vulkan/reflection/spirv_resources.hpp"
#include "host/vulkan/reflection/spirv_uses.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>

namespace preheat::vulkan {
namespace {

// Raise it when reflect() could give another result for the same module.
constexpr ByteView reflection_version = "3";
constexpr ByteView version_in_1_0 = "2";

constexpr uint32_t spirv_1_4 = 0x10400;

preheat_stage_kind stage_of(uint32_t model) {
    constexpr std::pair<uint32_t, preheat_stage_kind> stages[] = {
        {SpvExecutionModelVertex, PREHEAT_STAGE_VERTEX},
        {SpvExecutionModelTessellationControl, PREHEAT_STAGE_TESS_CONTROL},
        {SpvExecutionModelTessellationEvaluation, PREHEAT_STAGE_TESS_EVALUATION},
        {SpvExecutionModelGeometry, PREHEAT_STAGE_GEOMETRY},
        {SpvExecutionModelFragment, PREHEAT_STAGE_FRAGMENT},
        {SpvExecutionModelGLCompute, PREHEAT_STAGE_COMPUTE},
        {SpvExecutionModelTaskEXT, PREHEAT_STAGE_TASK},
        {SpvExecutionModelTaskNV, PREHEAT_STAGE_TASK},
        {SpvExecutionModelMeshEXT, PREHEAT_STAGE_MESH},
        {SpvExecutionModelMeshNV, PREHEAT_STAGE_MESH},
        {SpvExecutionModelRayGenerationKHR, PREHEAT_STAGE_RAY_GENERATION},
        {SpvExecutionModelIntersectionKHR, PREHEAT_STAGE_INTERSECTION},
        {SpvExecutionModelAnyHitKHR, PREHEAT_STAGE_ANY_HIT},
        {SpvExecutionModelClosestHitKHR, PREHEAT_STAGE_CLOSEST_HIT},
        {SpvExecutionModelMissKHR, PREHEAT_STAGE_MISS},
        {SpvExecutionModelCallableKHR, PREHEAT_STAGE_CALLABLE},
    };
    const auto* found = std::ranges::find_if(stages, [&](const auto& pair) { return pair.first == model; });
    return found != std::end(stages) ? found->second : preheat_stage_kind{PREHEAT_STAGE_UNKNOWN};
}

EntryPoint name_and_stage(const spirv::Instruction& entry_point) {
    return {.name = std::string{entry_point.text(2)}, .stage = stage_of(entry_point[0])};
}

// Reads a module once, and then each of its entry points.
class Reflector {
public:
    explicit Reflector(ByteView module) : m_declarations(m_constants, module.size()) {
        spirv::Instructions instructions{module};
        m_lists_all_variables = instructions.version() >= spirv_1_4;
        bool is_in_code = false;
        while (const auto instruction = instructions.next()) {
            is_in_code = is_in_code || instruction->opcode == SpvOpFunction;
            if (!is_in_code) {
                m_constants.add(*instruction);
                m_declarations.add(*instruction);
                note(*instruction);
            }
            m_uses.add(*instruction);
        }
    }

    // `reflection` comes from read_preamble(), and is unchanged if this throws.
    void complete(ShaderReflection& reflection) const {
        spirv::Resources resources{m_declarations.module()};
        std::vector<EntryPoint> entry_points;
        entry_points.reserve(m_entry_points.size());
        for (const spirv::Instruction& declaration : m_entry_points) {
            entry_points.push_back(entry_point(declaration, resources));
        }
        std::ranges::sort(entry_points, {}, [](const EntryPoint& one) { return std::tie(one.stage, one.name); });
        reflection.constant_bytes = resources.constant_bytes();
        reflection.entry_points = std::move(entry_points);
    }

private:
    void note(const spirv::Instruction& instruction) {
        if (instruction.opcode == SpvOpEntryPoint) {
            m_entry_points.push_back(instruction);
        } else if (instruction.opcode == SpvOpExecutionMode || instruction.opcode == SpvOpExecutionModeId) {
            m_modes.emplace(instruction[0], instruction);
        } else if (instruction.opcode == SpvOpVariable) {
            m_variables.insert(instruction[1]);
        } else if (instruction.opcode == SpvOpDecorate && instruction[1] == SpvDecorationBuiltIn &&
                   instruction[2] == SpvBuiltInWorkgroupSize) {
            m_group_size = instruction[0];
        }
    }

    EntryPoint entry_point(const spirv::Instruction& declaration, spirv::Resources& resources) const {
        EntryPoint entry = name_and_stage(declaration);
        spirv::StaticUse use = m_uses.of_function(declaration[1]);
        std::unordered_set<uint32_t> listed;
        for (size_t at = 3 + entry.name.size() / sizeof(uint32_t); at < declaration.size(); ++at) {
            listed.insert(declaration[at]);
        }
        // Unused resources count, so that stages which include the same declarations get the same set layout.
        const bool is_alone = m_entry_points.size() == 1;
        const auto& all = m_lists_all_variables ? listed : m_variables;
        resources.add_resources(entry, is_alone ? all : use.variables, use.variables);
        // The other stages' inputs and outputs are arrays over vertices, and are only built in a whole pipeline.
        if (entry.stage == PREHEAT_STAGE_VERTEX || entry.stage == PREHEAT_STAGE_FRAGMENT) {
            resources.add_locations(entry, is_alone ? all : listed);
        }
        entry.reads_task_payload = entry.stage == PREHEAT_STAGE_MESH && use.task_payload;
        entry.needs = std::move(use.features);
        if (use.subgroup_operations) {
            entry.needs.insert(subgroups_in(entry.stage));
        }
        if (use.quad_operations && entry.stage != PREHEAT_STAGE_FRAGMENT && entry.stage != PREHEAT_STAGE_COMPUTE) {
            entry.needs.emplace("subgroupQuadOperationsInAllStages");
        }
        add_modes(entry, declaration[1]);
        return entry;
    }

    void add_modes(EntryPoint& entry, uint32_t function) const {
        const auto [first, end] = m_modes.equal_range(function);
        for (const auto& [target, mode] : std::ranges::subrange{first, end}) {
            if (mode[1] == SpvExecutionModeLocalSize) {
                entry.group_size = {mode[2], mode[3], mode[4]};
            } else if (mode[1] == SpvExecutionModeLocalSizeId) {
                entry.group_size = {size_of(mode[2]), size_of(mode[3]), size_of(mode[4])};
                entry.needs.emplace("maintenance4");
            } else if (mode[1] == SpvExecutionModeOutputVertices) {
                entry.output_vertices = mode[2];
            } else if (mode[1] == SpvExecutionModeOutputPrimitivesEXT) {
                entry.output_primitives = mode[2];
            }
        }
        if (m_group_size != 0 && !m_variables.contains(m_group_size)) {
            entry.group_size = {size_of(m_group_size, 0), size_of(m_group_size, 1), size_of(m_group_size, 2)};
        }
    }

    [[nodiscard]] uint32_t size_of(uint32_t constant, size_t component = 0) const {
        const auto value = m_constants.value_of(constant, component);
        if (!value) {
            fail("the size of its work groups cannot be evaluated");
        }
        return static_cast<uint32_t>(std::min<uint64_t>(*value, UINT32_MAX));
    }

    spirv::Constants m_constants;
    spirv::Declarations m_declarations;
    spirv::StaticUseFinder m_uses{m_constants};
    std::vector<spirv::Instruction> m_entry_points;
    std::multimap<uint32_t, spirv::Instruction> m_modes; // By their functions.
    std::unordered_set<uint32_t> m_variables;
    uint32_t m_group_size = 0; // The constant that takes the place of every entry point's own size.
    bool m_lists_all_variables = false;
};

bool is_known(uint32_t capability) {
    return std::ranges::count(registry::spirv_capabilities, capability, &registry::SpirvNeed::capability) != 0;
}

} // namespace

MemoryWrites memory_writes_of(const ShaderReflection& reflection, const EntryPoint& entry) {
    const auto has = [&](uint32_t capability) { return std::ranges::count(reflection.capabilities, capability) != 0; };
    if (entry.writes_memory || has(SpvCapabilityTransformFeedback)) {
        return MemoryWrites::some;
    }
    // A capability that we do not know may bring a new way to write.
    const bool sees_every_write =
        reflection.why_unreadable.empty() && std::ranges::all_of(reflection.capabilities, is_known) &&
        !has(SpvCapabilityPhysicalStorageBufferAddresses) && !has(SpvCapabilityBindlessTextureNV);
    return sees_every_write ? MemoryWrites::none : MemoryWrites::maybe;
}

ShaderReflection reflect(ByteView spirv) {
    ShaderReflection reflection = read_preamble(spirv);
    try {
        Reflector{spirv}.complete(reflection);
    } catch (const std::runtime_error& error) {
        reflection.why_unreadable = format("its SPIR-V cannot be reflected: {}", error.what());
    }
    return reflection;
}

ShaderReflection read_preamble(ByteView spirv) {
    spirv::Instructions instructions{spirv};
    ShaderReflection reflection{.spirv_version = instructions.version()};
    while (const auto instruction = instructions.next()) {
        if (instruction->opcode == SpvOpCapability) {
            reflection.capabilities.push_back((*instruction)[0]);
        } else if (instruction->opcode == SpvOpExtension) {
            reflection.extensions.emplace_back(instruction->text(0));
        } else if (instruction->opcode == SpvOpEntryPoint) {
            reflection.entry_points.push_back(name_and_stage(*instruction));
        } else if (!reflection.entry_points.empty()) {
            return reflection;
        }
    }
    if (reflection.entry_points.empty()) {
        fail("its SPIR-V has no entry point");
    }
    return reflection;
}

std::string subgroups_in(preheat_stage_kind stage) {
    return format("subgroupSupportedStages.{}", stage_name(stage));
}

Hash reflection_key(const Hash& module) {
    return hash_after(module, reflection_version);
}

Hash earlier_reflection_key(const Hash& module) {
    return hash_after(module, version_in_1_0);
}

} // namespace preheat::vulkan
