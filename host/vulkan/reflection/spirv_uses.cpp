#include "host/vulkan/reflection/spirv_uses.hpp"

#include "host/core/base/format.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>

namespace preheat::vulkan::spirv {
namespace {

bool is_between(uint32_t opcode, SpvOp first, SpvOp last) {
    return opcode >= static_cast<uint32_t>(first) && opcode <= static_cast<uint32_t>(last);
}

bool is_subgroup_operation(uint32_t opcode) {
    return is_between(opcode, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap) ||
           opcode == SpvOpGroupNonUniformRotateKHR || opcode == SpvOpGroupNonUniformQuadAllKHR ||
           opcode == SpvOpGroupNonUniformQuadAnyKHR;
}

// Returns the range of operands that may name a variable. It leaves out the common literals, which could equal an id.
std::pair<size_t, size_t> pointer_operands(const Instruction& instruction) {
    switch (instruction.opcode) {
    case SpvOpStore:
    case SpvOpCopyMemory:
        return {0, 2};
    case SpvOpLoad:
    case SpvOpArrayLength:
        return {2, 3};
    case SpvOpCooperativeMatrixLoadKHR:
    case SpvOpCooperativeMatrixStoreKHR:
        return {0, 3};
    case SpvOpVariable:
        return {3, instruction.size()};
    case SpvOpExtInst:
        return {4, instruction.size()};
    case SpvOpLine:
    case SpvOpFunction:
    case SpvOpVectorShuffle:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return {};
    default:
        const bool takes_no_pointer =
            is_between(instruction.opcode, SpvOpSampledImage, SpvOpImageQuerySamples) ||
            is_between(instruction.opcode, SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseTexelsResident) ||
            instruction.opcode == SpvOpImageSparseRead || is_subgroup_operation(instruction.opcode);
        return {0, takes_no_pointer ? 0 : instruction.size()};
    }
}

} // namespace

void StaticUseFinder::add(const Instruction& instruction) {
    if (instruction.opcode == SpvOpFunction) {
        m_current = &m_functions[instruction[1]];
    } else if (instruction.opcode == SpvOpFunctionCall && m_current != nullptr) {
        m_current->callees.push_back(instruction[2]);
    }
    if (m_current == nullptr) {
        return add_declaration(instruction);
    }
    add_variables(instruction, m_current->use);
    add_needs(instruction, m_current->use);
    // An instruction with a result starts with the result's type and id.
    if (instruction.size() >= 2 && instruction.opcode != SpvOpLine) {
        if (const auto type = m_pointer_types.find(instruction[0]); type != m_pointer_types.end()) {
            m_pointers[instruction[1]] = type->second;
        }
    }
}

StaticUse StaticUseFinder::of_function(uint32_t id) const {
    StaticUse all;
    std::unordered_set seen{id};
    for (std::vector left{id}; !left.empty();) {
        const auto function = m_functions.find(left.back());
        left.pop_back();
        if (function == m_functions.end()) {
            continue;
        }
        const StaticUse& use = function->second.use;
        all.variables.insert(use.variables.begin(), use.variables.end());
        all.features.insert(use.features.begin(), use.features.end());
        all.subgroup_operations |= use.subgroup_operations;
        all.quad_operations |= use.quad_operations;
        all.task_payload |= use.task_payload;
        std::ranges::copy_if(function->second.callees, std::back_inserter(left),
                             [&](uint32_t callee) { return seen.insert(callee).second; });
    }
    return all;
}

void StaticUseFinder::add_declaration(const Instruction& instruction) {
    switch (instruction.opcode) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        m_scalars[instruction[0]] = {instruction[1], instruction.opcode == SpvOpTypeFloat};
        return;
    case SpvOpTypeVector:
        if (m_scalars.contains(instruction[1])) {
            m_scalars.emplace(instruction[0],
                              Scalar{m_scalars.at(instruction[1]).bits, m_scalars.at(instruction[1]).is_float, true});
        }
        return;
    case SpvOpTypePointer:
        m_pointer_types[instruction[0]] = {instruction[1], instruction[2]};
        return;
    case SpvOpVariable:
        m_variables[instruction[1]] = {instruction[2], instruction.size() > 3};
        if (const auto type = m_pointer_types.find(instruction[0]); type != m_pointer_types.end()) {
            m_pointers[instruction[1]] = type->second;
        }
        return;
    default:
        return;
    }
}

void StaticUseFinder::add_variables(const Instruction& instruction, StaticUse& use) const {
    const auto [first, end] = pointer_operands(instruction);
    for (size_t at = first; at < end; ++at) {
        const auto variable = m_variables.find(instruction[at]);
        if (variable == m_variables.end()) {
            continue;
        }
        use.variables.insert(variable->first);
        use.task_payload |= variable->second.storage_class == SpvStorageClassTaskPayloadWorkgroupEXT;
        if (variable->second.storage_class == SpvStorageClassWorkgroup && variable->second.is_initialised) {
            use.features.emplace("shaderZeroInitializeWorkgroupMemory");
        }
    }
}

// These are rules of the specification's section "Runtime SPIR-V Validation".
void StaticUseFinder::add_needs(const Instruction& instruction, StaticUse& use) const {
    const uint32_t opcode = instruction.opcode;
    if (is_subgroup_operation(opcode)) {
        use.subgroup_operations = true;
        use.quad_operations |= is_between(opcode, SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap);
        const auto type = m_scalars.find(instruction[0]);
        if (type != m_scalars.end() && type->second.bits != 32 && (!type->second.is_float || type->second.bits != 64)) {
            use.features.emplace("shaderSubgroupExtendedTypes");
        }
        const bool broadcasts = opcode == SpvOpGroupNonUniformBroadcast || opcode == SpvOpGroupNonUniformQuadBroadcast;
        if (broadcasts && !m_constants.value_of(instruction[4])) {
            use.features.emplace("subgroupBroadcastDynamicId");
        }
    } else if (opcode == SpvOpReadClockKHR) {
        const bool of_device = m_constants.value_of(instruction[2]) == uint64_t{SpvScopeDevice};
        use.features.emplace(of_device ? "shaderDeviceClock" : "shaderSubgroupClock");
    } else if (is_between(opcode, SpvOpAtomicLoad, SpvOpAtomicXor) || opcode == SpvOpAtomicFAddEXT ||
               opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT) {
        add_atomic(instruction, use);
    }
}

// One capability stands for an operation on buffers, on shared memory and on images. Each has a feature of its own.
void StaticUseFinder::add_atomic(const Instruction& instruction, StaticUse& use) const {
    const auto pointer = m_pointers.find(instruction[instruction.opcode == SpvOpAtomicStore ? 0 : 2]);
    const auto type = pointer != m_pointers.end() ? m_scalars.find(pointer->second.pointee) : m_scalars.end();
    if (type == m_scalars.end() || type->second.is_vector || (!type->second.is_float && type->second.bits != 64)) {
        return;
    }
    const char* memory = "Buffer";
    if (pointer->second.storage_class == SpvStorageClassImage) {
        memory = "Image";
    } else if (pointer->second.storage_class == SpvStorageClassWorkgroup ||
               pointer->second.storage_class == SpvStorageClassTaskPayloadWorkgroupEXT) {
        memory = "Shared";
    }
    const char* operation = "Atomics";
    if (instruction.opcode == SpvOpAtomicFAddEXT) {
        operation = "AtomicAdd";
    } else if (instruction.opcode == SpvOpAtomicFMinEXT || instruction.opcode == SpvOpAtomicFMaxEXT) {
        operation = "AtomicMinMax";
    }
    use.features.insert(
        format("shader{}{}{}{}", memory, type->second.is_float ? "Float" : "Int", type->second.bits, operation));
}

} // namespace preheat::vulkan::spirv
