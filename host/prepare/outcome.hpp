#pragma once
#include "host/base/hash.hpp"

#include <vector>

namespace preheat::prepare {

// From best to worst.
enum class Verdict { ready, needs_pipeline, unsupported, left, failed };

// How far a program or a pipeline has come. With several parts, it has the verdict of the worst.
struct Outcome {
    Verdict verdict = Verdict::ready;
    std::string path; // Where the program with that verdict lies.
    std::string reason;
    bool has_stage = false;
    bool translated = false;    // In this run.
    bool needs_source = false;  // It is left for want of a translation.
    bool has_work = false;      // Some part is left, whatever the worst one is.
    std::vector<Hash> awaiting; // Builds that were begun for it, or for an equal part of another item.

    void worsen(Verdict other, std::string_view other_path, std::string_view other_reason = {}) {
        has_work = has_work || other == Verdict::left;
        if (other > verdict) {
            verdict = other;
            path = other_path;
            reason = other_reason;
        }
    }
};

} // namespace preheat::prepare
