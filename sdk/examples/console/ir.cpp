#include "ir.hpp"

namespace console {
namespace {

constexpr uint32_t signature = 0x52494e43;

// The instructions follow it. It needs no version: other code has another code_id, and so other records.
struct Header {
    uint32_t signature;
    preheat_stage_kind stage;
    std::array<uint32_t, 3> work_group_size;
    uint32_t outputs;
};

} // namespace

std::string save(const Ir& ir) {
    const Header header{signature, ir.stage, ir.work_group_size, ir.outputs};
    std::string bytes{reinterpret_cast<const char*>(&header), sizeof header};
    return bytes.append(reinterpret_cast<const char*>(ir.code.data()), ir.code.size() * sizeof(Instruction));
}

std::optional<Ir> load(std::string_view bytes) {
    Header header{};
    bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
    if (bytes.size() < sizeof header || header.signature != signature) {
        return std::nullopt;
    }
    Ir ir{header.stage, header.work_group_size, header.outputs};
    ir.code.resize((bytes.size() - sizeof header) / sizeof(Instruction));
    bytes.copy(reinterpret_cast<char*>(ir.code.data()), ir.code.size() * sizeof(Instruction), sizeof header);
    return ir;
}

// The console gives such an input a fixed value. Vulkan does not allow it at all.
void default_unwritten_inputs(Ir& ir, const Ir& previous) {
    for (Instruction& instruction : ir.code) {
        if (instruction.op == Op::input && (previous.outputs >> instruction.a & 1) == 0) {
            instruction.op = Op::default_input;
        }
    }
}

// The console tests alpha outside the program. Vulkan has no such state.
void add_alpha_test(Ir& ir, float least_alpha) {
    for (size_t at = ir.code.size(); at-- != 0;) {
        if (ir.code[at].op == Op::output) {
            const Instruction test{
                .op = Op::discard_below, .a = ir.code[at].a, .value = std::bit_cast<uint32_t>(least_alpha)};
            ir.code.insert(ir.code.begin() + static_cast<ptrdiff_t>(at), test);
            return;
        }
    }
}

} // namespace console
