#pragma once
#include "host/core/threads/periodic_task.hpp"
#include "host/precompile/usage/inputs.hpp"

#include <unordered_set>

namespace preheat::precompile {

// The answers that a game gives during one use of a program.
struct GivenAnswers {
    void add(const Question& question, const Answer& answer, bool is_content);

    std::vector<StoredAnswer> answers;
    std::vector<std::pair<Hash, Bytes>> long_answers;
};

// Stores the inputs of the stages and pipelines that play uses. A caller only copies them: a thread of this object
// looks whether they are stored already. [any thread]
class InputsWriter {
public:
    InputsWriter(store::Store& store, History& history, const Log& log); // All three outlive this object.

    // Both return the key of the StageInputs.
    Hash add_translation(const Program& program, std::string path, GivenAnswers given);
    Hash add_finish(FinishInputs inputs);
    // `draft` names each stage by its place in `stages`, which has such keys. `name` is the description's hash.
    void add_pipeline(Bytes draft, std::vector<Hash> stages, const Hash& name);

    // Hands all that is waiting to the store.
    void write() noexcept;

private:
    struct Row {
        store::Key key;
        Bytes value;
        bool may_change = false;
    };
    struct Pipeline {
        Bytes draft;
        std::vector<Hash> stages;
        Hash name;
    };

    void add_row(const store::Key& key, ByteView value, bool may_change = false);
    Hash add_stage(const StageInputs& inputs, const std::function<void()>& add_contents);
    void list_stored_keys();

    store::Store& m_store;
    History& m_history;
    const Log& m_log;

    std::mutex m_mutex;
    // The short forms of the keys that need no row: this run's, and once they are listed, all that are stored.
    std::unordered_set<uint64_t> m_added;
    std::vector<uint64_t> m_stored; // It is sorted.
    std::vector<Row> m_rows;
    std::vector<Pipeline> m_pipelines;
    std::atomic<size_t> m_waiting_bytes = 0;

    std::mutex m_writing; // It keeps the order, so that nothing is stored before what it names.
    size_t m_rows_found_stored = 0;
    std::optional<threads::PeriodicTask> m_writer; // It starts with the first stage.
};

} // namespace preheat::precompile
