// A translator for a console's shaders, as an emulator would write it. Start here, then read decode.cpp, which asks the
// questions. It has no cache of its own: Preheat stores each result with its answers, and checks them on every use.
#include "agreement.hpp"
#include "decode.hpp"
#include "emit.hpp"
#include "pack.hpp"

#include <charconv>
#include <stdexcept>

namespace console {
namespace {

using preheat::failure;
using preheat::Status;
using preheat::view;

Status write_stage(const Ir& ir, const preheat_stage_sinks& stage) {
    preheat::write(stage.spirv, emit(ir));
    preheat::write(stage.own, save(ir));
    return {};
}

std::optional<float> least_alpha_in(std::string_view state) {
    if (!state.starts_with(alpha_test)) {
        return std::nullopt;
    }
    state.remove_prefix(std::string_view{alpha_test}.size());
    uint8_t least = 0;
    const auto [end, error] = std::from_chars(state.data(), state.data() + state.size(), least);
    if (error != std::errc{} || end != state.data() + state.size()) {
        return std::nullopt;
    }
    return static_cast<float>(least) / 255;
}

// The helper turns an exception into a failure with its message.
class Console {
public:
    static constexpr const char* formats = format_name;
    static constexpr const char* code_id = CONSOLE_CODE_ID;

    // Every piece after the first starts where the last call said, which is at an entry.
    Status find(const preheat_file_piece& piece, const preheat::Finds& finds, uint64_t& resume) const {
        std::string_view rest = view(piece.bytes);
        if (piece.offset == 0) {
            if (!rest.starts_with(pack_signature)) {
                resume = PREHEAT_FIND_DONE;
                return {};
            }
            rest.remove_prefix(pack_signature.size());
        }
        const auto offset = [&] { return piece.offset + piece.bytes.size - rest.size(); };
        try {
            while (const std::optional<PackEntry> entry = take_entry(rest)) {
                finds.add(offset() - entry->code.size(), format_name, entry->stage, entry->code);
            }
        } catch (const std::runtime_error& error) {
            return failure("at byte " + std::to_string(offset()) + ": " + error.what());
        }
        if (piece.ends_file != 0 && !rest.empty()) {
            return failure("at byte " + std::to_string(offset()) + ": the pack is cut inside a program");
        }
        resume = piece.ends_file != 0 ? PREHEAT_FIND_DONE : offset();
        return {};
    }

    Status translate(const preheat_program& program, const preheat::Questions& questions,
                     const preheat_stage_sinks& stage) const {
        return write_stage(decode(program, questions), stage);
    }

    // With no previous stage and no state the IR stays as it is, and so does the SPIR-V.
    Status finish(const preheat_finish_inputs& inputs, const preheat_stage_sinks& stage) const {
        std::optional<Ir> ir = load(view(inputs.stage.own));
        if (!ir) {
            return failure("the stage is not from this translator");
        }
        if (const std::optional<Ir> previous = load(view(inputs.previous.own))) {
            default_unwritten_inputs(*ir, *previous);
        }
        if (const std::string_view state = view(inputs.state); !state.empty()) {
            const std::optional<float> least_alpha = least_alpha_in(state);
            if (!least_alpha) {
                return failure("the state \"" + std::string{state} + "\" is not alpha_test and a number up to 255");
            }
            if (ir->stage == PREHEAT_STAGE_FRAGMENT) {
                add_alpha_test(*ir, *least_alpha);
            }
        }
        return write_stage(*ir, stage);
    }
};

} // namespace
} // namespace console

PREHEAT_TRANSLATOR(console::Console, "console", "1.0.0")
