#pragma once
#include "host/plugins/translator.hpp"
#include "host/translate/records.hpp"
#include "host/translate/stages.hpp"

namespace preheat::translate {

struct Resolved {
    StageId id;
    Stage stage;
};

// Serves a stored stage only if the game still gives every answer that made it. [any thread]
class Translations {
public:
    // Both outlive this object.
    Translations(const plugins::Translators& translators, store::Store& store);

    // A use: the stored stage, or else one that is translated now, on this thread, and stored.
    [[nodiscard]] std::shared_ptr<const Resolved> resolve(const Program& program, const Answerer& game);
    [[nodiscard]] uint64_t hits() const { return m_hits; }
    [[nodiscard]] uint64_t translated_live() const { return m_translated_live; }

    // The steps of a use, for those who translate elsewhere. A root stands for a program and its translator.
    [[nodiscard]] Hash root_of(const ProgramId& program) const;
    [[nodiscard]] std::optional<StageId> find(const Hash& root, const Answerer& game) const;
    [[nodiscard]] StageId learn(const Hash& root, std::vector<Step> steps, const Stage& stage) const;
    [[nodiscard]] const Stages& stages() const { return m_stages; }

private:
    const plugins::Translators& m_translators;
    Records m_records;
    Stages m_stages;
    std::atomic<uint64_t> m_hits = 0;
    std::atomic<uint64_t> m_translated_live = 0;
};

} // namespace preheat::translate
