// The console example's translator, with a setting that stands for its version and changes every module.
#include <console/decode.hpp>
#include <console/emit.hpp>
#include <console/pack.hpp>

#include <bit>

namespace {

class Emulator {
public:
    static constexpr const char* formats = "emulator";
    static constexpr preheat::IntSetting version{.key = "version", .fallback = 1, .min = 1, .max = 100};

    explicit Emulator(const preheat::Settings& settings) : m_version(static_cast<float>(settings.get(version))) {}

    preheat::Status find(const preheat_file_piece& piece, const preheat::Finds& finds, uint64_t& resume) const {
        std::string_view rest = preheat::view(piece.bytes);
        const auto offset = [&] { return piece.offset + piece.bytes.size - rest.size(); };
        while (const auto entry = console::take_entry(rest)) {
            finds.add(offset() - entry->code.size(), formats, entry->stage, entry->code);
        }
        resume = piece.ends_file != 0 ? PREHEAT_FIND_DONE : offset();
        return {};
    }

    // Each program starts with a constant.
    preheat::Status translate(const preheat_program& program, const preheat::Questions& questions,
                              const preheat_stage_sinks& stage) const {
        console::Ir ir = console::decode(program, questions);
        ir.code.at(0).value = std::bit_cast<uint32_t>(m_version);
        preheat::write(stage.spirv, console::emit(ir));
        return {};
    }

private:
    float m_version;
};

} // namespace

PREHEAT_TRANSLATOR(Emulator, "emulator", "1", Emulator::version)
