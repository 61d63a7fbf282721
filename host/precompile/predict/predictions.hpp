#pragma once
#include "host/precompile/pipeline_jobs.hpp"
#include "host/precompile/predict/derived_guesses.hpp"

namespace preheat::precompile {

// Why a module that no recorded pipeline has may be used one day. The likelier reason comes first. A module is
// `found` if it is in files that the user has not named.
enum class CandidateModule { created, shipped, found };

// The caller has stored the module already.
void note_candidate_module(store::Store& store, const Hash& module, CandidateModule candidate);
std::optional<CandidateModule> candidate_kind_of(store::Store& store, const Hash& module);
// The caller has stored the driver data. A likelier guess has a lower `unlikeliness`.
void note_guess(store::Store& store, const Hash& driver_data_key, uint32_t unlikeliness);
// Does nothing unless that driver data was made for a guess.
void note_prediction_used(store::Store& store, const Hash& driver_data_key);

struct PredictionCounts {
    uint64_t built = 0;
    uint64_t used = 0;
};
PredictionCounts count_predictions(store::Store& store);
// Returns the keys of the guesses' driver data: first those that the game has used, and then the likeliest.
std::vector<Hash> guesses_by_likeliness(store::Store& store);

// Predicts what an unmodified game may ask for that no recording names: its known stages as pipeline libraries, for new
// pairs and states, and the modules that it has not used yet, in the layouts and states of those that it has. [one
// thread at a time]
class Predictions {
public:
    enum class Evidence { recording, likeness, mere_fit };
    struct Prediction {
        Work work;
        vulkan::BuildUnit unit;
        Evidence evidence = Evidence::recording;
    };

    using MayGuess = std::function<bool(const Hash& module)>;

    // The references outlive this object.
    Predictions(const Context& context, PipelineJobs& pipeline_jobs, const std::atomic<bool>& stop, MayGuess may_guess);

    // Returns the predictions that are not built and that no earlier call has returned, the likeliest first.
    [[nodiscard]] std::vector<Prediction> next();
    // Call it when `may_guess` has new answers. The next call of next() then forgets the guesses so far, so that those
    // which were dropped do not count towards the limit. [any thread]
    void guess_again() { m_guesses_again = true; }
    // Returns true if this call has built it. A wrong guess is nobody's failure, so that is only logged. [any thread]
    bool make(const Prediction& prediction) const;

private:
    // Returns null if the module cannot be read.
    const vulkan::ShaderReflection* reflection_of(const Hash& module);
    void learn_from(ByteView description, std::vector<Prediction>& found);
    void learn_from(const vulkan::BuildUnit& unit);
    // Returns true if there is a new one.
    bool read_candidate_modules();
    void guess(std::vector<Prediction>& found);
    // Adds nothing if no layouts are derived for this game.
    void add_stages(const Hash& module, bool is_alike, std::vector<KnownStage>& stages);
    // `is_alike` has the unused modules that may be guessed. Returns the modules that have got a layout from a hint.
    std::set<Hash> guess_from_hints(const std::map<Hash, bool>& is_alike, std::vector<Prediction>& found);
    void guess_new_layouts(std::vector<KnownStage> stages, std::vector<Prediction>& found);
    bool is_supported(const Hash& module, const vulkan::EntryPoint& entry);
    bool has_room_for(Evidence evidence);
    void offer(Prediction prediction, std::vector<Prediction>& found);
    void share_data_of(const vulkan::BuildUnit& unit) const;

    const Context& m_context;
    PipelineJobs& m_pipeline_jobs;
    const std::atomic<bool>& m_stop;
    const MayGuess m_may_guess;
    std::atomic<bool> m_guesses_again = false;
    vulkan::StateTemplates m_templates;
    std::unordered_set<Hash> m_pipelines;
    std::set<Hash> m_used_modules;
    std::map<Hash, CandidateModule> m_candidate_modules;
    std::unordered_map<Hash, std::optional<vulkan::ShaderReflection>> m_reflections;
    std::unordered_map<Hash, Evidence> m_offered;
    std::map<Evidence, uint64_t> m_counts;
};

} // namespace preheat::precompile
