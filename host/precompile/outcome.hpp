#pragma once
#include "host/core/base/hash.hpp"

#include <vector>

namespace preheat::precompile {

// The values go from best to worst. A program that does not translate has failed. What crashed or hung, and what the
// driver would not build, is given up: it is not done, and the game may still need it.
enum class Verdict : uint8_t { ready, needs_pipeline, unsupported, left, failed, given_up };

enum class JobMode { check, build };

struct VariantStage {
    Hash module;
    uint32_t variant = 0;  // 0 is the base variant.
    std::string_view path; // One of ScannedProgram::paths.
    bool left = false;     // The stage has yet to be built.
};

// How far a program or a pipeline has come. If it has several variants or build units, the worst gives the verdict.
struct Outcome {
    Verdict verdict = Verdict::ready;
    std::string path; // Where the program with that verdict lies.
    std::string reason;
    bool has_stage = false;
    bool translated = false;          // It was translated in this run.
    bool needs_source = false;        // It cannot go on until it is translated.
    bool has_work = false;            // Something is left to do, whatever the verdict is.
    std::vector<VariantStage> stages; // Only a program has these.
    std::vector<Hash> awaiting;       // The keys of builds whose results PipelineJobs::await_builds() has yet to add.

    void worsen(Verdict other, std::string_view other_path, std::string_view other_reason = {}) {
        has_work = has_work || other == Verdict::left;
        if (other > verdict) {
            verdict = other;
            path = other_path;
            reason = other_reason;
        }
    }
    // Adds the result of building one of a program's stages. Only `has_work` says that a stage is left.
    void add_stage_result(const Outcome& stage) {
        if (stage.verdict != Verdict::left) {
            worsen(stage.verdict, stage.path, stage.reason);
        }
        has_work = has_work || stage.has_work;
        awaiting.insert(awaiting.end(), stage.awaiting.begin(), stage.awaiting.end());
    }
};

struct Tally {
    uint64_t all = 0;
    uint64_t ready = 0;
    uint64_t needs_pipeline = 0;
    uint64_t unsupported = 0;
    uint64_t left = 0;
    uint64_t failed = 0;
    uint64_t given_up = 0;
    // Those of `needs_pipeline` and `unsupported` that play has used, and so will have to compile again.
    uint64_t needed_anyway = 0;

    uint64_t& of(Verdict verdict) {
        return *std::array{
            &ready, &needs_pipeline, &unsupported, &left, &failed, &given_up}[static_cast<size_t>(verdict)];
    }
    [[nodiscard]] uint64_t not_done() const { return left + given_up + needed_anyway; }
    [[nodiscard]] uint64_t all_failures() const { return failed + given_up; }
};

struct Progress {
    enum class Phase { scanning, compiling } phase = Phase::scanning;
    uint64_t done = 0; // It counts files while scanning, and then the programs and pipelines that were left.
    uint64_t total = 0;
};

// Whether an item with this verdict is neither built nor tried. That is no loss unless play uses it.
inline bool is_passed_over(Verdict verdict) {
    return verdict == Verdict::needs_pipeline || verdict == Verdict::unsupported;
}

// Returns how much is ready, of what can be built and what play has used.
inline unsigned percent_of(uint64_t ready, uint64_t not_done) {
    return not_done == 0 ? 100 : static_cast<unsigned>(100 * ready / (ready + not_done));
}

} // namespace preheat::precompile
