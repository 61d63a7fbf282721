// A translator that does what a program's text tells it to, in `find` or in `translate`.
#include <preheat/translator.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <tuple>

namespace {

// NOLINTNEXTLINE(misc-no-recursion)
size_t use_stack(size_t mib) {
    volatile char block[1 << 20];
    block[0] = 1;
    return mib == 0 ? 0 : use_stack(mib - 1) + block[0];
}

struct Faulty {
    static constexpr const char* formats = "faulty";

    preheat::Status find(const preheat_file_piece& piece, const preheat::Finds& finds, uint64_t& resume) const {
        const std::string_view text = preheat::view(piece.bytes);
        if (text == "crash in find") {
            std::abort();
        }
        if (std::string_view{piece.name}.ends_with(".faulty")) {
            finds.add(0, "faulty", PREHEAT_STAGE_COMPUTE, text);
        }
        resume = PREHEAT_FIND_DONE;
        return {};
    }

    preheat::Status translate(const preheat_program& program, const preheat::Questions& host,
                              const preheat_stage_sinks&) const {
        const std::string_view text = preheat::view(program.bytes);
        if (text == "crash") {
            std::abort();
        }
        for (uint64_t number = 0; text == "ask for ever"; ++number) {
            std::ignore = host.ask({.topic = "number", .indices = {number}, .fallback = {PREHEAT_REPLY_NONE}});
        }
        while (text == "hang") {
            pause();
        }
        return preheat::failure("used " + std::to_string(use_stack(32)) + " MiB of stack at niceness " +
                                std::to_string(getpriority(PRIO_PROCESS, 0)));
    }
};

} // namespace

PREHEAT_TRANSLATOR(Faulty, "faulty", "1")
