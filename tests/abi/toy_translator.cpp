// Uses what differs between compilers and their libraries: strings, exceptions and the types of those.
#include <preheat/translator.hpp>

#include <stdexcept>

namespace {

// A program is "TOY:" and the width of a compute shader, in one byte.
class Toy {
public:
    static constexpr const char* formats = "toy";
    static constexpr preheat::TextSetting topic{.key = "topic", .fallback = "a_topic_too_long_for_a_short_string"};

    explicit Toy(const preheat::Settings& settings) : m_topic(settings.get(topic)) {}

    preheat::Status find(const preheat_file_piece& piece, const preheat::Finds& finds, uint64_t& resume) const {
        if (preheat::view(piece.bytes).starts_with("TOY:")) {
            finds.add(0, formats, PREHEAT_STAGE_COMPUTE, preheat::view(piece.bytes));
        }
        resume = PREHEAT_FIND_DONE;
        return {};
    }

    preheat::Status translate(const preheat_program& program, const preheat::Questions& host,
                              const preheat_stage_sinks& stage) const {
        const std::string_view bytes = preheat::view(program.bytes);
        const uint32_t width = static_cast<uint8_t>(bytes.at(4));
        if (!bytes.starts_with("TOY:") || width == 0) {
            throw std::runtime_error{"a width of " + std::to_string(width) + " is no width, or this is no toy"};
        }
        // clang-format off
        const uint32_t words[] = {0x07230203, 0x10000, 0, 5, 0, 0x20011, 1, 0x3000e, 0, 1, 0x5000f, 5, 1, 0x6e69616d, 0,
                                  0x60010, 1, 17, width, 1, 1, 0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200f8,
                                  4, 0x100fd, 0x10038};
        // clang-format on
        preheat::write(stage.spirv, {reinterpret_cast<const char*>(words), sizeof words});
        preheat::write(stage.own, host.ask({.topic = m_topic.c_str(), .fallback = preheat::given(m_topic)}).bytes);
        return {};
    }

private:
    std::string m_topic;
};

} // namespace

PREHEAT_TRANSLATOR(Toy, "toy", "1", Toy::topic)
