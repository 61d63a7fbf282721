#pragma once
#include "host/precompile/context.hpp"
#include "host/precompile/pipeline_jobs.hpp"
#include "host/precompile/played_stages.hpp"

namespace preheat::precompile {

// A program in the game's files, or one that the game has handed over or used. Equal programs share one.
struct ScannedProgram {
    // Where its bytes are. With `store` or `nowhere` it is known only from play or from a list, and has no variants
    // besides those.
    enum class Source { file, added_file, added_program, store, nowhere };

    ProgramId program;
    // Where it was first found, and one more for each other folder, since includes may differ there.
    std::vector<std::string> paths;
    size_t file = 0; // The index of its file, or of the added program.
    scan::Place place;
    Source source = Source::file;
    PlayedStages::Translations played; // The game may have named another stage or entry point for the same bytes.
    Outcome outcome{.verdict = Verdict::left, .needs_source = true, .has_work = true};
    uint32_t queued_items = 0;

    [[nodiscard]] bool is_in_file() const { return source == Source::file || source == Source::added_file; }
};

inline bool is_spirv(const ProgramId& program) {
    return program.format == "spirv";
}

// Translates a program's variants with the default answers and with those that play gave, stores them, and checks which
// are built. A translation that failed is not tried again until its program, its translator or an answer changes.
// [any thread]
class ShaderJobs {
public:
    // All three outlive this object. Without `pipeline_jobs` there is no device, and a translated program counts as
    // left.
    ShaderJobs(const Context& context, PlayedStages& played, PipelineJobs* pipeline_jobs, bool retry_failed);

    // Translates only if it is given the `source`, and finishes stages only with JobMode::build. It builds nothing.
    [[nodiscard]] Outcome process(const ScannedProgram& scanned, JobMode mode, std::optional<ByteView> source) const;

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

    [[nodiscard]] Attempt stage_of(const ProgramId& program, std::optional<ByteView> source, const Answerer& answers,
                                   bool is_from_play = false) const;
    void process_default_variants(const ScannedProgram& scanned, std::optional<ByteView> source,
                                  Outcome& outcome) const;
    void process_played(const ScannedProgram& scanned, PlayedStages::Node& played, JobMode mode,
                        std::optional<ByteView> source, Outcome& outcome) const;
    void add_error(const Error& error, std::string_view path, Outcome& outcome) const;
    void keep_as_shipped(const Hash& module, std::optional<ByteView> source) const;

    const Context& m_context;
    translate::Records m_failures;
    PlayedStages& m_played;
    PipelineJobs* m_pipeline_jobs;
    bool m_retry_failed;
    mutable std::atomic<bool> m_has_warned_unavailable = false;
};

} // namespace preheat::precompile
