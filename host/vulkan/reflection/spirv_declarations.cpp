#include "host/vulkan/reflection/spirv_declarations.hpp"

#include "host/core/base/error.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <array>

namespace preheat::vulkan::spirv {
namespace {

// Real shaders stay below 10. Each level takes stack, on threads that a game may have made small.
constexpr uint32_t max_type_depth = 64;
// These two are SPIR-V's universal limits.
constexpr uint32_t max_id = 4'194'302;
constexpr uint32_t max_struct_members = 16'383;
// SPIRV-Cross allocates for every id up to the highest, so ids may be sparse only below this.
constexpr size_t max_sparse_id = 500'000;

constexpr uint32_t version_1_0 = 0x10000;

bool is_reflected(uint32_t storage_class) {
    constexpr std::array reflected{SpvStorageClassUniformConstant, SpvStorageClassUniform, SpvStorageClassStorageBuffer,
                                   SpvStorageClassPushConstant,    SpvStorageClassInput,   SpvStorageClassOutput,
                                   SpvStorageClassWorkgroup};
    return std::ranges::any_of(reflected, [&](uint32_t one) { return one == storage_class; });
}

bool is_reflected_decoration(uint32_t decoration) {
    constexpr std::array reflected{SpvDecorationSpecId,       SpvDecorationBlock,    SpvDecorationBufferBlock,
                                   SpvDecorationRowMajor,     SpvDecorationColMajor, SpvDecorationArrayStride,
                                   SpvDecorationMatrixStride, SpvDecorationBuiltIn,  SpvDecorationNonWritable,
                                   SpvDecorationLocation,     SpvDecorationBinding,  SpvDecorationDescriptorSet,
                                   SpvDecorationOffset};
    return std::ranges::any_of(reflected, [&](uint32_t one) { return one == decoration; });
}

void require_member(uint32_t member) {
    if (member >= max_struct_members) {
        fail("a struct has more than {} members", max_struct_members);
    }
}

} // namespace

Declarations::Declarations(const Constants& constants, size_t module_bytes)
    : m_constants(constants), m_id_bound(std::clamp<size_t>(module_bytes / sizeof(uint32_t), max_sparse_id, max_id)) {}

void Declarations::add(const Instruction& instruction) {
    switch (instruction.opcode) {
    case SpvOpDecorate:
        if (is_reflected_decoration(instruction[1])) {
            copy(instruction);
        }
        return;
    case SpvOpMemberDecorate:
        require_member(instruction[1]);
        if (is_reflected_decoration(instruction[2])) {
            copy(instruction);
        }
        return;
    case SpvOpGroupMemberDecorate:
        for (size_t at = 2; at < instruction.size(); at += 2) {
            require_member(instruction[at]);
        }
        [[fallthrough]];
    case SpvOpGroupDecorate:
        instruction.require_size(1);
        return copy(instruction);
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeSampler:
    case SpvOpTypeAccelerationStructureKHR:
        return add_type(instruction, 0, 0);
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        // Only the width counts, so an encoding such as bfloat16 does not.
        return add_integer(instruction[0], instruction[1]);
    case SpvOpTypeImage:
        instruction.require_size(8);
        return add_type(instruction, 0, 0);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        instruction.require_size(3);
        [[fallthrough]];
    case SpvOpTypeSampledImage:
    case SpvOpTypeRuntimeArray:
        return add_type(instruction, 1, 2);
    case SpvOpTypeStruct:
        return add_type(instruction, 1, instruction.size());
    case SpvOpTypeArray:
        return add_array(instruction);
    case SpvOpTypeForwardPointer:
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        if (instruction[1] == SpvStorageClassPhysicalStorageBuffer) {
            add_integer(instruction[0], 64);
        } else if (instruction.opcode == SpvOpTypePointer) {
            add_type(instruction, 2, 3);
        }
        return;
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        return add_variable(instruction);
    case SpvOpConstant:
    case SpvOpConstantNull:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstantOp:
        return add_scalar(instruction);
    default:
        return;
    }
}

std::vector<uint32_t> Declarations::module() const {
    // With one entry point, and before SPIR-V 1.4, SPIRV-Cross counts every variable as a part of the interface.
    const uint32_t function = m_highest_id + 1;
    std::vector<uint32_t> words{SpvMagicNumber, version_1_0, 0, function + 1, 0};
    words.insert(words.end(), {4U << SpvWordCountShift | SpvOpEntryPoint, SpvExecutionModelVertex, function, 0});
    words.insert(words.end(), m_words.begin(), m_words.end());
    return words;
}

// The operands from `first_part` up to `end_of_parts` name the types that the new type is made of.
void Declarations::add_type(const Instruction& instruction, size_t first_part, size_t end_of_parts) {
    uint32_t depth = 1;
    for (size_t at = first_part; at < end_of_parts; ++at) {
        const auto part = m_depths.find(instruction[at]);
        if (part == m_depths.end() || part->second == max_type_depth) {
            return;
        }
        depth = std::max(depth, part->second + 1);
    }
    keep(instruction[0], depth);
    copy(instruction);
}

void Declarations::add_integer(uint32_t id, uint32_t bits) {
    if (!is_kept(id) && (bits == 8 || bits == 16 || bits == 32 || bits == 64)) {
        keep(id, 1);
        write(SpvOpTypeInt, {id, bits, 0});
    }
}

void Declarations::add_array(const Instruction& instruction) {
    if (m_constants.value_of(instruction[2])) {
        add_type(instruction, 1, 3);
    }
}

// A specialisation constant that is no integer has no value here, but still has a size.
void Declarations::add_scalar(const Instruction& instruction) {
    const auto type = m_depths.find(instruction[0]);
    if (type == m_depths.end() || type->second != 1) {
        return;
    }
    const bool is_fixed = instruction.opcode == SpvOpConstant || instruction.opcode == SpvOpConstantNull;
    const uint64_t value = std::min<uint64_t>(m_constants.value_of(instruction[1]).value_or(0), UINT32_MAX);
    keep(instruction[1], 0);
    write(is_fixed ? SpvOpConstant : SpvOpSpecConstant,
          {instruction[0], instruction[1], static_cast<uint32_t>(value), 0});
}

void Declarations::add_variable(const Instruction& instruction) {
    if (!is_reflected(instruction[2])) {
        return;
    }
    if (instruction.opcode != SpvOpVariable || !is_kept(instruction[0])) {
        fail("the type of variable %{} is newer than this build, or is nested more than {} deep", instruction[1],
             max_type_depth);
    }
    keep(instruction[1], max_type_depth);
    write(SpvOpVariable, {instruction[0], instruction[1], instruction[2]});
}

void Declarations::write(uint32_t opcode, std::initializer_list<uint32_t> operands) {
    m_words.push_back(static_cast<uint32_t>(operands.size() + 1) << SpvWordCountShift | opcode);
    m_words.insert(m_words.end(), operands);
}

void Declarations::copy(const Instruction& instruction) {
    m_words.push_back(static_cast<uint32_t>(instruction.size() + 1) << SpvWordCountShift | instruction.opcode);
    for (size_t at = 0; at != instruction.size(); ++at) {
        m_words.push_back(instruction[at]);
    }
}

void Declarations::keep(uint32_t id, uint32_t depth) {
    if (id == 0 || id >= m_id_bound || !m_depths.emplace(id, depth).second) {
        fail("the id %{} is out of range, or is defined twice", id);
    }
    m_highest_id = std::max(m_highest_id, id);
}

} // namespace preheat::vulkan::spirv
