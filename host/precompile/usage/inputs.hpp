// The inputs from which a game that embeds Preheat has made its stages and pipelines. They do not depend on a
// translator's version, so after an update Preheat makes all of it again ahead of play. [any thread]
#pragma once
#include "host/core/base/program.hpp"
#include "host/precompile/usage/history.hpp"

#include <unordered_set>

namespace preheat::precompile {

// A longer answer is stored in the table `programs`, and never goes into a list.
inline constexpr size_t max_short_answer_bytes = 32;

// A game finishes each of a pipeline's five stages once. The limit is for inputs from a list, which may say anything.
inline constexpr int max_finish_depth = 12;

struct StoredAnswer {
    uint64_t question = 0; // See question_key().
    preheat_reply reply = PREHEAT_REPLY_DEFAULT;
    bool is_content = false;     // See plugins::Translator::is_content().
    Bytes bytes;                 // A short answer.
    std::optional<Hash> content; // The hash of a long one.

    auto operator<=>(const StoredAnswer&) const = default;
};

// Stands for the question's topic, name and indices, so that a list has none of them.
uint64_t question_key(const Question& question);
// The questions of one topic have these bits of their keys in common.
inline constexpr uint64_t topic_bits = uint64_t{0xffff} << 48;

struct TranslateInputs {
    ProgramId program;
    std::string path;                  // It is empty for a program from memory.
    std::vector<StoredAnswer> answers; // They are sorted.
};

// The hashes are keys of other StageInputs.
struct FinishInputs {
    Hash stage;
    std::optional<Hash> previous;
    Bytes state;
};

// It has one of the two. Its key is the hash of its packed form, but with the path relative to the game's executable: a
// game may be in another folder at each start, as an AppImage is.
struct StageInputs {
    std::optional<TranslateInputs> translate;
    std::optional<FinishInputs> finish;
};

// Its key is the hash of the draft.
struct PipelineInputs {
    Bytes draft; // Each stage is named by the key of its StageInputs.
    // The last is the pipeline's name in the table `pipelines` and in the history. Those before it wait for
    // drop_replaced_pipelines(). While no translator makes its stages, its name is its own key.
    std::vector<Hash> names;
};

// Stores that the draft now gives the pipeline `name`, which takes over the history and the list count of the one that
// it replaces. Returns that one's name.
std::optional<Hash> note_pipeline_name(store::Store& store, History& history, ByteView draft, const Hash& name);
// Erases the pipelines, and their history, that no draft gives any more. Returns how many.
uint64_t drop_replaced_pipelines(store::Store& store, History& history);
// Erases these stage inputs, and the drafts that name one of them, with their pipelines. Returns how many drafts.
uint64_t drop_stage_inputs(store::Store& store, History& history, const std::unordered_set<Hash>& keys);

// This hash changes when a list brings new inputs, and is part of a work list's identity. Those that play adds need no
// work.
Hash last_import_of_inputs(store::Store& store);
void note_import_of_inputs(store::Store& store);

} // namespace preheat::precompile
