#include "smolv_codings.hpp"

#include <spirv/unified1/spirv.h>

#include <array>
#include <cstddef>

namespace preheat::container {
namespace {

constexpr bool numbers = true;
constexpr bool words = false;

constexpr OperandCoding typed(uint8_t relative_ids, bool rest) {
    return {true, true, relative_ids, rest};
}

constexpr OperandCoding untyped(uint8_t relative_ids, bool rest) {
    return {false, true, relative_ids, rest};
}

constexpr OperandCoding no_result(uint8_t relative_ids, bool rest) {
    return {false, false, relative_ids, rest};
}

struct Range {
    SpvOp first;
    SpvOp last;
    OperandCoding coding;
};

// The opcodes between these ranges are `typed(0, words)`.
constexpr std::array ranges{
    Range{SpvOpNop, SpvOpNop, no_result(0, words)},
    Range{SpvOpSourceContinued, SpvOpSourceContinued, no_result(0, words)},
    Range{SpvOpSource, SpvOpSource, no_result(0, numbers)},
    Range{SpvOpSourceExtension, SpvOpString, no_result(0, words)},
    Range{SpvOpLine, SpvOpLine, no_result(0, numbers)},
    Range{SpvOpExtension, SpvOpExtension, no_result(0, words)},
    Range{SpvOpExtInstImport, SpvOpExtInstImport, untyped(0, words)},
    Range{SpvOpExtInst, SpvOpExtInst, typed(0, numbers)},
    Range{SpvOpMemoryModel, SpvOpCapability, no_result(0, numbers)},
    Range{SpvOpTypeVoid, SpvOpTypePipe, untyped(0, numbers)},
    Range{SpvOpTypeForwardPointer, SpvOpTypeForwardPointer, no_result(0, numbers)},
    Range{SpvOpConstantComposite, SpvOpConstantComposite, typed(9, words)},
    Range{SpvOpConstantSampler, SpvOpConstantSampler, typed(0, numbers)},
    Range{SpvOpSpecConstantComposite, SpvOpSpecConstantComposite, typed(9, words)},
    Range{SpvOpFunction, SpvOpFunction, typed(0, numbers)},
    Range{SpvOpFunctionEnd, SpvOpFunctionEnd, no_result(0, words)},
    Range{SpvOpFunctionCall, SpvOpFunctionCall, typed(9, words)},
    Range{SpvOpVariable, SpvOpVariable, typed(0, numbers)},
    Range{SpvOpLoad, SpvOpLoad, typed(1, numbers)},
    Range{SpvOpStore, SpvOpStore, no_result(2, numbers)},
    Range{SpvOpCopyMemory, SpvOpCopyMemorySized, no_result(0, words)},
    Range{SpvOpAccessChain, SpvOpAccessChain, typed(0, numbers)},
    Range{SpvOpDecorate, SpvOpMemberDecorate, no_result(0, numbers)},
    Range{SpvOpDecorationGroup, SpvOpDecorationGroup, untyped(0, words)},
    Range{SpvOpGroupDecorate, SpvOpGroupMemberDecorate, no_result(0, words)},
    Range{SpvOpVectorExtractDynamic, SpvOpVectorExtractDynamic, typed(1, numbers)},
    Range{SpvOpVectorInsertDynamic, SpvOpVectorShuffle, typed(2, numbers)},
    Range{SpvOpCompositeConstruct, SpvOpCompositeConstruct, typed(9, words)},
    Range{SpvOpCompositeExtract, SpvOpCompositeExtract, typed(1, numbers)},
    Range{SpvOpCompositeInsert, SpvOpCompositeInsert, typed(2, numbers)},
    Range{SpvOpCopyObject, SpvOpCopyObject, typed(1, words)},
    Range{SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod, typed(2, numbers)},
    Range{SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod, typed(3, numbers)},
    Range{SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod, typed(2, numbers)},
    Range{SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod, typed(3, numbers)},
    Range{SpvOpImageFetch, SpvOpImageFetch, typed(2, numbers)},
    Range{SpvOpImageGather, SpvOpImageDrefGather, typed(3, numbers)},
    Range{SpvOpImageRead, SpvOpImageRead, typed(2, numbers)},
    Range{SpvOpImageWrite, SpvOpImageWrite, no_result(3, numbers)},
    Range{SpvOpImage, SpvOpImageQueryOrder, typed(1, words)},
    Range{SpvOpImageQuerySizeLod, SpvOpImageQuerySizeLod, typed(2, words)},
    Range{SpvOpImageQuerySize, SpvOpImageQuerySize, typed(1, words)},
    Range{SpvOpImageQueryLod, SpvOpImageQueryLod, typed(2, words)},
    Range{SpvOpImageQueryLevels, SpvOpImageQuerySamples, typed(1, words)},
    Range{SpvOpConvertFToU, SpvOpGenericCastToPtr, typed(1, words)},
    Range{SpvOpGenericCastToPtrExplicit, SpvOpGenericCastToPtrExplicit, typed(1, numbers)},
    Range{SpvOpBitcast, SpvOpBitcast, typed(1, words)},
    Range{SpvOpSNegate, SpvOpFNegate, typed(1, words)},
    Range{SpvOpIAdd, SpvOpSMulExtended, typed(2, words)},
    Range{SpvOpAny, SpvOpSignBitSet, typed(1, words)},
    Range{SpvOpLessOrGreater, SpvOpLogicalAnd, typed(2, words)},
    Range{SpvOpLogicalNot, SpvOpLogicalNot, typed(1, words)},
    Range{SpvOpSelect, SpvOpSelect, typed(3, words)},
    Range{SpvOpIEqual, SpvOpFUnordGreaterThanEqual, typed(2, words)},
    Range{SpvOpShiftRightLogical, SpvOpBitwiseAnd, typed(2, words)},
    Range{SpvOpNot, SpvOpNot, typed(1, words)},
    Range{SpvOpBitFieldInsert, SpvOpBitFieldInsert, typed(4, words)},
    Range{SpvOpBitFieldSExtract, SpvOpBitFieldUExtract, typed(3, words)},
    Range{SpvOpBitReverse, SpvOpBitCount, typed(1, words)},
    Range{SpvOpEmitVertex, SpvOpEndStreamPrimitive, no_result(0, words)},
    Range{SpvOpControlBarrier, SpvOpControlBarrier, no_result(3, words)},
    Range{SpvOpMemoryBarrier, SpvOpMemoryBarrier, no_result(2, words)},
    Range{SpvOpAtomicStore, SpvOpAtomicStore, no_result(0, words)},
    Range{SpvOpLoopMerge, SpvOpLoopMerge, no_result(2, numbers)},
    Range{SpvOpSelectionMerge, SpvOpSelectionMerge, no_result(1, numbers)},
    Range{SpvOpLabel, SpvOpLabel, untyped(0, words)},
    Range{SpvOpBranch, SpvOpBranch, no_result(1, words)},
    Range{SpvOpBranchConditional, SpvOpBranchConditional, no_result(3, numbers)},
    Range{SpvOpSwitch, SpvOpLifetimeStop, no_result(0, words)},
    Range{SpvOpGroupWaitEvents, SpvOpGroupWaitEvents, no_result(0, words)},
    Range{SpvOpCommitReadPipe, SpvOpCommitWritePipe, no_result(0, words)},
    Range{SpvOpGroupCommitReadPipe, SpvOpGroupCommitWritePipe, no_result(0, words)},
    Range{SpvOpRetainEvent, SpvOpReleaseEvent, no_result(0, words)},
    Range{SpvOpSetUserEventStatus, SpvOpCaptureEventProfilingInfo, no_result(0, words)},
    Range{SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseSampleExplicitLod, typed(2, numbers)},
    Range{SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSparseSampleDrefExplicitLod, typed(3, numbers)},
    Range{SpvOpImageSparseSampleProjImplicitLod, SpvOpImageSparseSampleProjExplicitLod, typed(2, numbers)},
    Range{SpvOpImageSparseSampleProjDrefImplicitLod, SpvOpImageSparseSampleProjDrefExplicitLod, typed(3, numbers)},
    Range{SpvOpImageSparseFetch, SpvOpImageSparseFetch, typed(2, numbers)},
    Range{SpvOpImageSparseGather, SpvOpImageSparseDrefGather, typed(3, numbers)},
    Range{SpvOpImageSparseTexelsResident, SpvOpImageSparseTexelsResident, typed(1, words)},
    Range{SpvOpNoLine, SpvOpNoLine, no_result(0, words)},
    Range{SpvOpAtomicFlagClear, SpvOpAtomicFlagClear, no_result(0, words)},
    Range{SpvOpNamedBarrierInitialize, SpvOpNamedBarrierInitialize, typed(0, numbers)},
    Range{SpvOpMemoryNamedBarrier, SpvOpMemoryNamedBarrier, no_result(2, numbers)},
    Range{SpvOpExecutionModeId, SpvOpDecorateId, no_result(0, numbers)},
    Range{SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap, typed(1, numbers)},
};

constexpr auto codings = [] {
    std::array<OperandCoding, size_t{SpvOpGroupNonUniformQuadSwap} + 1> table{};
    table.fill(typed(0, words));
    for (const Range& range : ranges) {
        for (size_t opcode = range.first; opcode <= size_t{range.last}; ++opcode) {
            table[opcode] = range.coding;
        }
    }
    return table;
}();

// An opcode that is its own index has kept its place.
constexpr std::array<uint32_t, 16> frequent_opcodes{SpvOpDecorate,      SpvOpLoad,
                                                    SpvOpStore,         SpvOpAccessChain,
                                                    SpvOpVectorShuffle, SpvOpName,
                                                    SpvOpMemberName,    SpvOpMemberDecorate,
                                                    SpvOpLabel,         SpvOpVariable,
                                                    SpvOpFMul,          SpvOpFAdd,
                                                    SpvOpExtInst,       13,
                                                    SpvOpTypePointer,   SpvOpFNegate};

constexpr auto unswapped = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t opcode = 0; opcode != table.size(); ++opcode) {
        table[opcode] = opcode;
    }
    for (uint32_t place = 0; place != frequent_opcodes.size(); ++place) {
        table[place] = frequent_opcodes[place];
        table[frequent_opcodes[place]] = place;
    }
    return table;
}();

} // namespace

OperandCoding operand_coding(uint32_t opcode, uint32_t smolv_version) {
    const uint32_t last_known = smolv_version == 0 ? SpvOpModuleProcessed : SpvOpGroupNonUniformQuadSwap;
    return opcode <= last_known ? codings[opcode] : no_result(0, words);
}

uint32_t unswapped_opcode(uint32_t stored) {
    return stored < unswapped.size() ? unswapped[stored] : stored;
}

} // namespace preheat::container
