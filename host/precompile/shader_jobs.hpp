#pragma once
#include "host/precompile/context.hpp"
#include "host/precompile/pipeline_jobs.hpp"

namespace preheat::precompile {

// A program in the game's files. Equal programs share one.
struct ScannedProgram {
    ProgramId program;
    // Where it was first found, and one more for each other folder, since includes may differ there.
    std::vector<std::string> paths;
    size_t file = 0;
    scan::Place place;
    Outcome outcome;
    uint32_t queued_items = 0;
};

inline bool is_spirv(const ProgramId& program) {
    return program.format == "spirv";
}

// Translates a program's variants with the default answers, stores them, and checks which are built. A translation that
// failed is not tried again until its program, its translator or an answer changes. [any thread]
class ShaderJobs {
public:
    // Both outlive this object. Without `pipeline_jobs` there is no device, and a translated program counts as left.
    ShaderJobs(const Context& context, PipelineJobs* pipeline_jobs, bool retry_failed);

    // Translates only if it is given the `source`. It builds nothing.
    [[nodiscard]] Outcome process(const ScannedProgram& scanned, std::optional<ByteView> source) const;

private:
    // Why a variant has no stage.
    struct Obstacle {
        Verdict verdict = Verdict::left;
        std::string reason;
    };
    struct Attempt {
        std::optional<translate::StageId> stage;
        Obstacle obstacle;
        bool translated = false; // The translator has just run, with or without success.
    };

    [[nodiscard]] Attempt stage_of(const ProgramId& program, std::optional<ByteView> source,
                                   const Answerer& answers) const;
    void keep_as_shipped(const Hash& module, std::optional<ByteView> source) const;

    const Context& m_context;
    translate::Records m_failures;
    PipelineJobs* m_pipeline_jobs;
    bool m_retry_failed;
};

} // namespace preheat::precompile
