// A translator for an engine that compiles its shaders' variants offline. A file such as water.frag.variants names
// them, and the first line that applies is taken:
//
//   water_fog.spv  if FOG
//   water.spv
//
// It opens no file itself. It asks, and so the host knows when a stored stage is out of date.
#include <preheat/translator.hpp>

#include <sstream>

using preheat::Status;

struct Variants {
    static constexpr const char* formats = "variants";

    Status find(const preheat_file_piece& piece, const preheat::Finds& finds, uint64_t& resume) const {
        resume = PREHEAT_FIND_DONE;
        const preheat_stage_kind stage = stage_of(piece.name);
        if (stage != PREHEAT_STAGE_UNKNOWN && piece.ends_file == 0) {
            resume = piece.offset; // The next piece reaches further.
        } else if (stage != PREHEAT_STAGE_UNKNOWN) {
            finds.add(0, formats, stage, preheat::view(piece.bytes));
        }
        return {};
    }

    Status translate(const preheat_program& program, const preheat::Questions& host,
                     const preheat_stage_sinks& stage) const {
        const std::string_view text = preheat::view(program.bytes);
        std::istringstream lines{std::string{text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text}};
        std::string line;
        for (int number = 1; std::getline(lines, line); ++number) {
            const auto failure = [&](const std::string& cause) {
                return preheat::failure("line " + std::to_string(number) + ": " + cause);
            };
            std::string file, keyword, macro, more;
            std::istringstream{line} >> file >> keyword >> macro >> more;
            if (!keyword.empty() && (keyword != "if" || macro.empty() || !more.empty())) {
                return failure("it is neither FILE nor FILE if MACRO");
            }
            if (file.empty() || (!macro.empty() && !is_defined(host, macro))) {
                continue;
            }
            const auto answer = host.ask({.topic = PREHEAT_TOPIC_INCLUDE, .name = file.c_str()});
            // The host hands the result to the driver. Validate it if the files are not your own.
            if (!answer.bytes.starts_with("\x03\x02\x23\x07") || answer.bytes.size() % 4 != 0) {
                return failure(file + (answer.reply == PREHEAT_REPLY_GIVEN ? " is not SPIR-V" : " is missing"));
            }
            preheat::write(stage.spirv, answer.bytes);
            return {};
        }
        return preheat::failure("no line applies; end with one that has no condition");
    }

    static preheat_stage_kind stage_of(std::string_view name) {
        return name.ends_with(".vert.variants")   ? PREHEAT_STAGE_VERTEX
               : name.ends_with(".frag.variants") ? PREHEAT_STAGE_FRAGMENT
               : name.ends_with(".comp.variants") ? PREHEAT_STAGE_COMPUTE
                                                  : PREHEAT_STAGE_UNKNOWN;
    }

    // With an alternative the question is open, so precompiling prepares both answers.
    static bool is_defined(const preheat::Questions& host, const std::string& macro) {
        const auto answer = host.ask({.topic = PREHEAT_TOPIC_MACRO,
                                      .name = macro.c_str(),
                                      .fallback = preheat::no_such_thing,
                                      .alternative = preheat::given("1")});
        return answer.reply == PREHEAT_REPLY_GIVEN;
    }
};

PREHEAT_TRANSLATOR(Variants, "variants", "1.0.0")
