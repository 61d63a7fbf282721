#pragma once
#include "host/core/threads/single_flight.hpp"
#include "host/shaders/translate/figures.hpp"
#include "host/shaders/translate/translations.hpp"

#include <unordered_map>

namespace preheat::translate {

struct Resolved {
    Subject subject;
    StageId id;
    std::shared_ptr<const Stage> stage;
    bool stored = true; // If not, nothing that is made from it is stored either.
    bool translated_live = false;
    std::optional<Hash> inputs; // Its key in the table `stage_inputs`, which the caller sets if it keeps them.
};

// Turns a game's programs into stages. It returns a stored stage only if the game still gives every answer that made
// it. Otherwise it translates the program on the game's thread, and stores the result. [any thread]
class Resolver {
public:
    struct Settings {
        bool learn = true;
        uint32_t max_learned = 0; // For each program.
        uint32_t verify_percent = 0;
        std::set<preheat_stage_kind> uncached_stages;
    };

    // All but `settings` outlive this object.
    Resolver(const Translations& translations, store::LruOrder& usage, const Log& log, const Settings& settings);

    [[nodiscard]] Resolved resolve(const Program& program, const Answerer& game);
    // `previous` is null for a pipeline's first stage.
    [[nodiscard]] Resolved finish(const Resolved& stage, const Resolved* previous, ByteView state);
    // These do the same, but return none rather than run a translator.
    [[nodiscard]] std::optional<Resolved> resolve_stored(const ProgramId& program, const Answerer& game);
    [[nodiscard]] std::optional<Resolved> finish_stored(const Resolved& stage, const Resolved* previous,
                                                        ByteView state);

    [[nodiscard]] Counters& counters() { return m_counters; }
    [[nodiscard]] const Counters& counters() const { return m_counters; }

private:
    [[nodiscard]] std::optional<Resolved> find(const Subject& subject, const Answerer& game,
                                               std::optional<Mismatch>& mismatch) const;
    [[nodiscard]] Resolved translate(const Program& program, const Subject& subject, const Answerer& game, bool cached);
    [[nodiscard]] Resolved verified(const Program& program, Resolved hit, const Answerer& game);
    [[nodiscard]] bool may_keep_finished(const Hash& root);

    const Translations& m_translations;
    store::LruOrder& m_usage;
    const Log& m_log;
    const Settings m_settings;
    Counters m_counters;
    std::atomic<uint64_t> m_verify_credit = 0;
    threads::SingleFlight m_translating;

    std::mutex m_mutex;
    std::unordered_map<Hash, uint32_t> m_finished_counts;
};

} // namespace preheat::translate
