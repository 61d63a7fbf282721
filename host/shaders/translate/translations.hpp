#pragma once
#include "host/core/plugins/translator.hpp"
#include "host/core/store/lru_order.hpp"
#include "host/shaders/translate/records.hpp"
#include "host/shaders/translate/stages.hpp"

namespace preheat::translate {

// What is kept about a program besides its records, under its root.
struct Family {
    Hash translator;            // Its identity.
    std::optional<Hash> module; // The first that was stored, which the others are compressed against.
    uint32_t learned = 0;
};

// What `finish` made of a stage.
struct Finished {
    uint64_t root = 0; // The short form.
    StageId id;
};

// A program as one translator sees it.
struct Subject {
    const plugins::Translator* translator = nullptr;
    Hash root;
    Hash program;
};

// All that the result of `finish` depends on.
struct FinishRequest {
    Subject subject;
    StageId stage;
    std::optional<StageId> previous;
    ByteView state;
};

// The stored translations: records, and the stages that they lead to. [any thread]
class Translations {
public:
    // All but the budget outlive this object.
    Translations(const plugins::Translators& translators, store::Store& store, store::LruOrder& usage,
                 uint64_t memory_budget_bytes);

    // Throws an Error if no translator takes the program, or that translator is unavailable.
    [[nodiscard]] Subject subject(const ProgramId& program) const;

    struct Found {
        std::optional<StageId> id;
        std::optional<Mismatch> mismatch; // The program has records, and none fits.
    };
    [[nodiscard]] Found find(const Subject& subject, const Answerer& game) const;

    // Stores a translation, unless an answer was not known. With `learning_limit` it counts as learned from play, and
    // is stored only if the program has learned fewer records than that. [one thread for each subject]
    bool keep(const Subject& subject, std::vector<Step> steps, const Stage& stage,
              std::optional<uint32_t> learning_limit = std::nullopt) const;

    // These two do the same for the results of `finish`.
    [[nodiscard]] std::optional<StageId> find(const FinishRequest& request) const;
    void keep(const FinishRequest& request, const StageId& id, const Stage& finished) const;

    [[nodiscard]] const Stages& stages() const { return m_stages; }

private:
    const plugins::Translators& m_translators;
    store::Store& m_store;
    store::LruOrder& m_usage;
    Records m_records;
    Stages m_stages;
    mutable std::vector<std::once_flag> m_version_noted; // One for each translator.
};

// Names a program as `preheat scan` shows it.
std::string name_of(const ProgramId& program);

// Translates, and throws an Error if the translator's data does not give the same SPIR-V again.
Stage translate_for_storage(const plugins::Translator& translator, const Program& program, const Answerer& answerer);
bool survives_storage(const plugins::Translator& translator, const Stage& stage);

} // namespace preheat::translate
