// The design's words as values: program, question, answer, stage.
#pragma once
#include "host/core/base/hash.hpp"

#include <preheat/question.h>

#include <vector>

namespace preheat {

// All that tells one program from another. Equal programs are one unit of work, wherever they lie.
struct ProgramId {
    std::string format;
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    std::string entry;
    Hash content;

    auto operator<=>(const ProgramId&) const = default;
    [[nodiscard]] Hash hash() const;
};

struct Program {
    ProgramId id;
    ByteView bytes;
};

struct Answer {
    preheat_reply reply = PREHEAT_REPLY_UNKNOWN;
    Bytes bytes;

    bool operator==(const Answer&) const = default;
};

// See <preheat/question.h>.
struct Question {
    std::string topic;
    std::string name;
    std::vector<uint64_t> indices;
    Answer fallback;
    Answer alternative;

    bool operator==(const Question&) const = default;
    // "macro FOG", "texture_type 1 32".
    [[nodiscard]] std::string text() const;
};

using Answerer = std::function<Answer(const Question&)>;

struct Stage {
    Bytes spirv;
    Bytes translator_data; // The ABI's `own`: what the translator gives the game and its own `finish`.

    bool operator==(const Stage&) const = default;
};

// "vertex", "tess_control", ...
const char* stage_name(preheat_stage_kind stage);

} // namespace preheat
