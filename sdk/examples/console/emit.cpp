// The IR has no jumps, so a register is just the id of the value that was last put there.
#include "emit.hpp"

#include "agreement.hpp"
#include "module.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace console {
namespace {

class Emitter : Module {
public:
    explicit Emitter(const Ir& ir) : m_ir(ir) {}

    std::string run() {
        const Id main = compute(SpvOpFunction, type(SpvOpTypeVoid),
                                {SpvFunctionControlMaskNone, type(SpvOpTypeFunction, {type(SpvOpTypeVoid)})});
        add(code, SpvOpLabel, {new_id()});
        if (m_ir.stage != PREHEAT_STAGE_COMPUTE) {
            // Stages are built alone and linked later, so all must agree on set 0, whether they read it or not.
            buffer(frame_buffer);
        }
        m_registers.fill(splat(number(0)));
        for (const Instruction& instruction : m_ir.code) {
            if (const Id result = translate(instruction); result != 0) {
                m_registers[instruction.to] = result;
            }
        }
        add(code, SpvOpReturn, {});
        add(code, SpvOpFunctionEnd, {});
        add_preamble(main);
        return bytes();
    }

private:
    // 0 for an instruction without a result.
    Id translate(const Instruction& instruction) {
        const auto [op, to, a, b, value] = instruction;
        const Id first = m_registers[a];
        const Id second = m_registers[b];
        switch (op) {
        case Op::constant:
            return splat(constant(m_float, value));
        case Op::shuffle:
            return compute(SpvOpVectorShuffle, m_vec4,
                           {first, second, value & 7, value >> 8 & 7, value >> 16 & 7, value >> 24});
        case Op::add:
            return compute(SpvOpFAdd, m_vec4, {first, second});
        case Op::subtract:
            return compute(SpvOpFSub, m_vec4, {first, second});
        case Op::multiply:
            return compute(SpvOpFMul, m_vec4, {first, second});
        case Op::maximum:
            return compute(SpvOpExtInst, m_vec4, {m_glsl, GLSLstd450FMax, first, second});
        case Op::power:
            return compute(SpvOpExtInst, m_vec4, {m_glsl, GLSLstd450Pow, first, second});
        case Op::dot:
            return splat(compute(SpvOpDot, m_float, {first, second}));
        case Op::sine:
            return compute(SpvOpExtInst, m_vec4, {m_glsl, GLSLstd450Sin, first});
        case Op::normalize:
            return compute(SpvOpExtInst, m_vec4, {m_glsl, GLSLstd450Normalize, first});
        case Op::input:
            return compute(SpvOpLoad, m_vec4, {port(SpvStorageClassInput, SpvDecorationLocation, a, m_vec4)});
        case Op::default_input:
            return compute(SpvOpCompositeConstruct, m_vec4, {number(0), number(0), number(0), number(1)});
        case Op::uniform:
            return uniform(a, value);
        case Op::sample:
        case Op::sample_depth:
            return sample(b, op == Op::sample_depth, static_cast<TextureType>(value), first);
        case Op::thread_id:
            return thread_id();
        case Op::output:
            add(code, SpvOpStore, {port(SpvStorageClassOutput, SpvDecorationLocation, to, m_vec4), first});
            break;
        case Op::position:
            add(code, SpvOpStore,
                {port(SpvStorageClassOutput, SpvDecorationBuiltIn, SpvBuiltInPosition, m_vec4), first});
            break;
        case Op::store:
            store(first, second);
            break;
        case Op::discard_below:
            discard_below(first, constant(m_float, value));
            break;
        case Op::skip_unless_word:
        case Op::skip_if_null:
            break;
        }
        return 0;
    }

    Id number(float value) { return constant(m_float, std::bit_cast<uint32_t>(value)); }
    Id splat(Id value) { return compute(SpvOpCompositeConstruct, m_vec4, {value, value, value, value}); }
    Id vector(Id component, uint32_t size) { return type(SpvOpTypeVector, {component, size}); }

    // An input or an output.
    Id port(SpvStorageClass storage, SpvDecoration decoration, uint32_t which, Id content) {
        Id& id = m_ports[{storage, decoration, which}];
        if (id == 0) {
            id = variable(storage, content);
            decorate(id, decoration, which);
        }
        return id;
    }

    Id resource(SpvStorageClass storage, uint32_t set, uint32_t binding, Id content) {
        Id& id = m_resources[{set, binding, content}];
        if (id == 0) {
            id = variable(storage, content);
            decorate(id, SpvDecorationDescriptorSet, set);
            decorate(id, SpvDecorationBinding, binding);
        }
        return id;
    }

    // It ends with the last row that is read, so the game need not bind more.
    Id buffer(uint32_t which) {
        Id& id = m_buffers[which];
        if (id != 0) {
            return id;
        }
        uint32_t row_count = 1;
        for (const Instruction& instruction : m_ir.code) {
            if (instruction.op == Op::uniform && instruction.a == which) {
                row_count = std::max(row_count, instruction.value + 1);
            }
        }
        const Id rows = new_id();
        const Id block = new_id();
        add(declarations, SpvOpTypeArray, {rows, m_vec4, constant(m_uint, row_count)});
        add(declarations, SpvOpTypeStruct, {block, rows});
        decorate(rows, SpvDecorationArrayStride, 16);
        add(decorations, SpvOpDecorate, {block, SpvDecorationBlock});
        add(decorations, SpvOpMemberDecorate, {block, 0, SpvDecorationOffset, 0});
        id = which == draw_buffer    ? variable(SpvStorageClassPushConstant, block)
             : which == frame_buffer ? resource(SpvStorageClassUniform, 0, 0, block)
                                     : resource(SpvStorageClassUniform, 1, material_buffer_binding, block);
        return id;
    }

    Id uniform(uint32_t which, uint32_t row) {
        const SpvStorageClass storage = which == draw_buffer ? SpvStorageClassPushConstant : SpvStorageClassUniform;
        const Id pointer = compute(SpvOpAccessChain, type(SpvOpTypePointer, {storage, m_vec4}),
                                   {buffer(which), constant(m_uint, 0), constant(m_uint, row)});
        return compute(SpvOpLoad, m_vec4, {pointer});
    }

    Id sample(uint32_t slot, bool compares, TextureType texture_type, Id place) {
        const Id image = type(SpvOpTypeImage, {m_float, SpvDim2D, compares, 0, 0, 1, SpvImageFormatUnknown});
        const Id combined = type(SpvOpTypeSampledImage, {image});
        const Id texture = compute(SpvOpLoad, combined, {resource(SpvStorageClassUniformConstant, 1, slot, combined)});
        const Id vec2 = vector(m_float, 2);
        Id at = compute(SpvOpVectorShuffle, vec2, {place, place, 0, 1});
        if (texture_type == TextureType::rectangle) {
            m_queries_images = true;
            const Id size = compute(SpvOpImageQuerySizeLod, vector(m_uint, 2),
                                    {compute(SpvOpImage, image, {texture}), constant(m_uint, 0)});
            at = compute(SpvOpFDiv, vec2, {at, compute(SpvOpConvertUToF, vec2, {size})});
        }
        if (!compares) {
            return compute(SpvOpImageSampleExplicitLod, m_vec4, {texture, at, SpvImageOperandsLodMask, number(0)});
        }
        const Id depth = compute(SpvOpCompositeExtract, m_float, {place, 2});
        return splat(compute(SpvOpImageSampleDrefExplicitLod, m_float,
                             {texture, at, depth, SpvImageOperandsLodMask, number(0)}));
    }

    Id thread_id() {
        const Id uvec3 = vector(m_uint, 3);
        const Id id = port(SpvStorageClassInput, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId, uvec3);
        const Id place = compute(SpvOpConvertUToF, vector(m_float, 3), {compute(SpvOpLoad, uvec3, {id})});
        return compute(SpvOpCompositeConstruct, m_vec4, {place, number(0)});
    }

    void store(Id place, Id colour) {
        const Id image = type(SpvOpTypeImage, {m_float, SpvDim2D, 0, 0, 0, 2, SpvImageFormatRgba8});
        const Id target = resource(SpvStorageClassUniformConstant, 0, target_image_binding, image);
        const Id at = compute(SpvOpVectorShuffle, vector(m_float, 2), {place, place, 0, 1});
        add(code, SpvOpImageWrite,
            {compute(SpvOpLoad, image, {target}), compute(SpvOpConvertFToU, vector(m_uint, 2), {at}), colour});
    }

    void discard_below(Id colour, Id least_alpha) {
        const Id alpha = compute(SpvOpCompositeExtract, m_float, {colour, 3});
        const Id is_below = compute(SpvOpFOrdLessThan, type(SpvOpTypeBool), {alpha, least_alpha});
        const Id dropped = new_id();
        const Id kept = new_id();
        add(code, SpvOpSelectionMerge, {kept, SpvSelectionControlMaskNone});
        add(code, SpvOpBranchConditional, {is_below, dropped, kept});
        add(code, SpvOpLabel, {dropped});
        add(code, SpvOpKill, {});
        add(code, SpvOpLabel, {kept});
    }

    void add_preamble(Id main) {
        add(preamble, SpvOpCapability, {SpvCapabilityShader});
        if (m_queries_images) {
            add(preamble, SpvOpCapability, {SpvCapabilityImageQuery});
        }
        add(preamble, SpvOpExtInstImport, with_text({m_glsl}, "GLSL.std.450"));
        add(preamble, SpvOpMemoryModel, {SpvAddressingModelLogical, SpvMemoryModelGLSL450});
        Words ports;
        for (const auto& [key, id] : m_ports) {
            ports.push_back(id);
        }
        const SpvExecutionModel model = m_ir.stage == PREHEAT_STAGE_VERTEX     ? SpvExecutionModelVertex
                                        : m_ir.stage == PREHEAT_STAGE_FRAGMENT ? SpvExecutionModelFragment
                                                                               : SpvExecutionModelGLCompute;
        add(preamble, SpvOpEntryPoint, with_text({model, main}, "main", ports));
        if (model == SpvExecutionModelFragment) {
            add(preamble, SpvOpExecutionMode, {main, SpvExecutionModeOriginUpperLeft});
        } else if (model == SpvExecutionModelGLCompute) {
            const auto [x, y, z] = m_ir.work_group_size;
            add(preamble, SpvOpExecutionMode, {main, SpvExecutionModeLocalSize, x, y, z});
        }
    }

    const Ir& m_ir;
    Id m_glsl = new_id();
    Id m_uint = type(SpvOpTypeInt, {32, 0});
    Id m_float = type(SpvOpTypeFloat, {32});
    Id m_vec4 = vector(m_float, 4);
    std::array<Id, 256> m_registers{};
    std::array<Id, uniform_buffer_count> m_buffers{};
    std::map<std::array<uint32_t, 3>, Id> m_ports;
    std::map<std::array<uint32_t, 3>, Id> m_resources;
    bool m_queries_images = false;
};

} // namespace

std::string emit(const Ir& ir) {
    return Emitter{ir}.run();
}

} // namespace console
