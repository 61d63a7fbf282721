#pragma once
#include "host/prepare/builds.hpp"
#include "host/prepare/default_answers.hpp"
#include "host/translate/translations.hpp"

namespace preheat::prepare {

// Equal programs, as one unit of work.
struct Unit {
    ProgramId program;
    // Where it was first found, and one more for each other folder, since includes may differ there.
    std::vector<std::string> paths;
    size_t file = 0;
    scan::Place place;
    Outcome outcome;
};

// Sees that the store has a program's translation, with the default answers, and has its stage built. A translation
// that failed is not tried again until its program, its translator or an answer changes. [any thread]
class Programs {
public:
    // All outlive this object. Without `builds` there is no device, and a translated program is left.
    Programs(Workshop& workshop, store::Store& store, const translate::Translations& translations,
             DefaultAnswers& defaults, Builds* builds, bool retry_failed);

    // Translates only with Effort::make and `source`.
    [[nodiscard]] Outcome advance(const Unit& unit, Effort effort, std::optional<ByteView> source) const;

private:
    [[nodiscard]] std::optional<translate::StageId> stage_of(const ProgramId& program, std::optional<ByteView> source,
                                                             const Answerer& surroundings, Outcome& outcome) const;

    Workshop& m_workshop;
    const translate::Translations& m_translations;
    translate::Records m_failures;
    DefaultAnswers& m_defaults;
    Builds* m_builds;
    bool m_retry_failed;
};

} // namespace preheat::prepare
