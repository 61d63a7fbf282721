// A translator's three functions, with what must hold of every single call. All throw a Violation. [any thread]
#pragma once
#include "host/core/base/program.hpp"
#include "host/tools/plugin_check/subject.hpp"

namespace preheat::plugin_check {

struct Sample {
    std::string name; // For messages.
    std::string path; // Where its includes are looked for. Empty for a built-in sample.
    ProgramId id;
    Bytes bytes;
};

struct Step {
    Question question;
    Answer answer;

    bool operator==(const Step&) const = default;
};

struct Translation {
    std::vector<Step> steps;
    Outcome outcome;
    Stage stage;
};

// The program lies `shift` bytes off an aligned address.
Translation translate(Probe& probe, const plugins::Instance& translator, const Sample& sample, const Answerer& answerer,
                      size_t shift = 0);
Translation finish(Probe& probe, const plugins::Instance& translator, const Stage& stage, const Stage& previous,
                   ByteView state);

struct Find {
    uint64_t offset = 0;
    ProgramId program;

    auto operator<=>(const Find&) const = default;
};

// Sorted. Nothing if the translator fails, as it may on a damaged file.
using Finds = std::optional<std::vector<Find>>;
// Each piece reaches `step_bytes` further than the last, which must be 64 KiB at least.
Finds find(Probe& probe, const plugins::Instance& translator, const std::string& name, ByteView file,
           size_t step_bytes);

} // namespace preheat::plugin_check
