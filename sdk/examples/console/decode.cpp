#include "decode.hpp"

#include "agreement.hpp"

#include <cstring>
#include <sstream>
#include <stdexcept>

namespace console {
namespace {

using preheat::given;
using preheat::Questions;

void require(bool holds, const std::string& problem) {
    if (!holds) {
        throw std::runtime_error{problem};
    }
}

// All that the translator learns about the running game. Ahead of play, the fallbacks are the answers.
class Surroundings {
public:
    explicit Surroundings(const Questions& questions) : m_questions(questions) {}

    [[nodiscard]] uint32_t word(Place place) const {
        return numbers<1>(
            ask({.topic = topic::buffer_word, .indices = {place.buffer, place.offset}, .fallback = given("0")}))[0];
    }

    [[nodiscard]] TextureType texture_type(Place handle) const {
        const std::string type =
            ask({.topic = topic::texture_type, .indices = {handle.buffer, handle.offset}, .fallback = given("2d")});
        require(type == "2d" || type == "rect", "a texture's type is 2d or rect, not \"" + type + '"');
        return type == "rect" ? TextureType::rectangle : TextureType::normalized;
    }

    [[nodiscard]] bool is_null(Place pointer) const {
        const std::string reply = ask({.topic = topic::pointer_is_null,
                                       .indices = {pointer.buffer, pointer.offset},
                                       .fallback = given("no"),
                                       .alternative = given("yes")});
        require(reply == "no" || reply == "yes", "whether a pointer is null is yes or no, not \"" + reply + '"');
        return reply == "yes";
    }

    [[nodiscard]] std::array<uint32_t, 3> work_group_size() const {
        const auto size = numbers<3>(ask({.topic = topic::work_group_size, .fallback = given("8 8 1")}));
        require(size[0] != 0 && size[1] != 0 && size[2] != 0, "a work group's size cannot be 0");
        return size;
    }

private:
    [[nodiscard]] std::string ask(const Questions::Question& question) const {
        Questions::Answer answer = m_questions.ask(question);
        require(answer.reply == PREHEAT_REPLY_GIVEN, std::string{"the game has no answer to "} + question.topic);
        return std::move(answer.bytes);
    }

    template <size_t count> static std::array<uint32_t, count> numbers(const std::string& answer) {
        std::istringstream text{answer};
        text.imbue(std::locale::classic());
        std::array<uint32_t, count> result{};
        for (uint32_t& number : result) {
            text >> number;
        }
        require(!text.fail() && text.eof() && answer.find('-') == std::string::npos,
                "the answer \"" + answer + "\" is not " + (count == 1 ? "a number" : "three numbers"));
        return result;
    }

    const Questions& m_questions;
};

// Whatever passes here gives valid SPIR-V.
bool is_valid(const Instruction& instruction, preheat_stage_kind stage) {
    const auto [op, to, a, b, value] = instruction;
    const bool draws = stage != PREHEAT_STAGE_COMPUTE;
    switch (op) {
    case Op::shuffle:
        return (value & 0xf8f8f8f8) == 0;
    case Op::input:
        return draws && a < location_count;
    case Op::output:
        return draws && to < (stage == PREHEAT_STAGE_VERTEX ? location_count : 1);
    case Op::uniform:
        return draws && a < uniform_buffer_count && value < (a == draw_buffer ? max_draw_rows : max_rows);
    case Op::sample:
    case Op::sample_depth:
        return draws && b < texture_slot_count;
    case Op::position:
        return stage == PREHEAT_STAGE_VERTEX;
    case Op::thread_id:
    case Op::store:
        return !draws;
    default:
        return op <= Op::skip_if_null;
    }
}

// Returns how many instructions to skip.
size_t follow(Instruction instruction, const Surroundings& surroundings, Ir& ir) {
    require(is_valid(instruction, ir.stage), "this stage has no such operation, or an operand is out of range");
    const auto place = std::bit_cast<Place>(instruction.value);
    switch (instruction.op) {
    case Op::skip_unless_word:
        return surroundings.word(place) == instruction.a ? 0 : instruction.to;
    case Op::skip_if_null:
        return surroundings.is_null(place) ? instruction.to : 0;
    case Op::sample:
    case Op::sample_depth:
        instruction.value = static_cast<uint32_t>(surroundings.texture_type(place));
        break;
    case Op::output:
        ir.outputs |= 1U << instruction.to;
        break;
    default:
        break;
    }
    ir.code.push_back(instruction);
    return 0;
}

} // namespace

Ir decode(const preheat_program& program, const Questions& questions) {
    const std::string_view bytes = preheat::view(program.bytes);
    require(bytes.size() <= max_program_bytes, "the program has more than the limit of 1 MiB");
    require(bytes.size() % sizeof(Instruction) == 0, "the program is cut: its bytes are not whole instructions");
    require(program.stage == PREHEAT_STAGE_VERTEX || program.stage == PREHEAT_STAGE_FRAGMENT ||
                program.stage == PREHEAT_STAGE_COMPUTE,
            "the console has only vertex, fragment and compute programs");

    const Surroundings surroundings{questions};
    Ir ir{.stage = program.stage};
    if (ir.stage == PREHEAT_STAGE_COMPUTE) {
        ir.work_group_size = surroundings.work_group_size();
    }
    for (size_t index = 0; index < bytes.size() / sizeof(Instruction); ++index) {
        Instruction instruction;
        std::memcpy(&instruction, &bytes[index * sizeof instruction], sizeof instruction);
        try {
            index += follow(instruction, surroundings, ir);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error{"instruction " + std::to_string(index) + ": " + error.what()};
        }
    }
    return ir;
}

} // namespace console
