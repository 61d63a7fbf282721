// An emulator's game with many small compute programs, for updates.py. Both commands print one JSON object.
//
//   bench_emulator write PROGRAMS FILE   writes them into a pack
//   bench_emulator play PROGRAMS         uses each from memory and declares its pipeline, with the settings of the
//                                        environment
#include "embedding.hpp"

#include <console/agreement.hpp>
#include <console/assembler.hpp>
#include <console/pack.hpp>
#include <preheat/plugin.hpp>

#include <fstream>
#include <iostream>

namespace {

std::string program_of(uint32_t number) {
    console::Assembler program;
    const console::Value version = program.number(0);
    const console::Value place = program.result(console::Op::thread_id);
    const console::Value colour = place * static_cast<float>(number + 2) + version;
    for (uint16_t word = 0; word != 4; ++word) {
        program.assign(colour, apply(console::Op::sine, colour) * place);
        program.if_word_is({word, 0}, word % 2, [&] { program.assign(colour, colour * colour); });
    }
    program.run({console::Op::store, 0, place.index, colour.index});
    return program.bytes();
}

// With the default answer 0, the other two of the four branches are taken.
preheat_reply answer(void* /*context*/, const preheat_question* question, const preheat_sink* sink) {
    if (std::string_view{question->topic} != console::topic::buffer_word) {
        return PREHEAT_REPLY_DEFAULT;
    }
    preheat::write(*sink, "1");
    return PREHEAT_REPLY_GIVEN;
}

void write_pack(uint32_t programs, const char* file) {
    std::string pack;
    for (uint32_t number = 0; number != programs; ++number) {
        console::append_entry(pack, {PREHEAT_STAGE_COMPUTE, program_of(number)});
    }
    require(static_cast<bool>(std::ofstream{file, std::ios::binary} << pack));
    std::cout << "{}\n";
}

void play(uint32_t programs) {
    preheat_game* game = nullptr;
    require(preheat_open(nullptr, &game) == PREHEAT_OK);
    preheat_device* device = attach(game, vkGetInstanceProcAddr);
    const preheat_answerer answerer{nullptr, answer};
    for (uint32_t number = 0; number != programs; ++number) {
        const std::string code = program_of(number);
        const preheat_program program{sizeof program, PREHEAT_STAGE_COMPUTE, "emulator", nullptr,
                                      preheat::bytes_of(code)};
        preheat_stage* stage = nullptr;
        preheat_pipeline* pipeline = nullptr;
        require(preheat_resolve(game, &program, &answerer, &stage) == PREHEAT_OK &&
                preheat_declare_compute(device, stage, nullptr, &pipeline) == PREHEAT_OK);
        preheat_stage_release(stage);
    }
    preheat_figures figures{sizeof figures};
    preheat_get_figures(game, &figures);
    require(preheat_detach(device) == PREHEAT_OK && preheat_close(game) == PREHEAT_OK);
    std::cout << R"({"translated_live": )" << figures.translated_live << "}\n";
}

} // namespace

int main(int count, char** words) try {
    const auto programs = static_cast<uint32_t>(count > 2 ? std::strtoul(words[2], nullptr, 10) : 0);
    if (count == 4 && words[1] == std::string_view{"write"}) {
        write_pack(programs, words[3]);
    } else if (count == 3 && words[1] == std::string_view{"play"}) {
        play(programs);
    } else {
        std::cerr << "updates.py starts this program\n";
        return 2;
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
