#pragma once
#include "host/precompile/context.hpp"
#include "host/precompile/outcome.hpp"
#include "host/precompile/usage/inputs.hpp"

#include <deque>

namespace preheat::precompile {

// The stages that play has used, by their stored inputs, and what today's translators make of each. ShaderJobs
// translates, and this class runs `finish` for each stage whose inputs are then complete. [any thread]
class PlayedStages {
public:
    // A finished stage has the last of these that one of its inputs has.
    enum class State {
        made,
        unknown,    // It cannot be made here and now, so what an earlier run made may still be right.
        left,       // A job of this work list has yet to make it.
        impossible, // The translator refuses it, or asks what only the game can answer.
    };
    struct Result {
        State state = State::unknown;
        const ProgramId* program = nullptr;
        translate::Subject subject;
        translate::StageId id;
    };
    struct Node {
        StageInputs inputs;
        std::vector<const Node*> finish_inputs; // The stage, and then the previous one. A missing one is null.
        std::vector<Node*> finished_from_this;
        std::optional<Result> result; // Use result_of().
        bool is_obsolete = false;     // See take_obsolete().
    };
    using Translations = std::vector<Node*>; // They are of one program.

    explicit PlayedStages(const Context& context) : m_context(context) {} // `context` outlives this object.
    // Reads all stage inputs, but inside a game not those of a stranger. [once, before any other call]
    void load();

    // They are by the program's hash.
    [[nodiscard]] const std::map<Hash, Translations>& programs() const { return m_programs; }
    // Gives the game's answer if it is stored, and otherwise the default one for a program at `path`.
    [[nodiscard]] Answer answer(const TranslateInputs& inputs, const Question& question, const std::string& path) const;
    // Sets a translation's result, and finishes the stages that follow from it. `outcome` is the program's, and gets
    // what is left or has failed.
    void set_result(Node& node, const Result& result, JobMode mode, Outcome& outcome, std::string_view path);

    // Says that the game's file has another program now. [before any job]
    void set_replaced(Node& node);
    // Returns the keys of the inputs that have been found obsolete, if that is so of any since the last call: their
    // program was replaced, or the translator refuses them and takes others for the same program or stage. What is
    // finished from them is obsolete too.
    [[nodiscard]] std::unordered_set<Hash> take_obsolete();

    [[nodiscard]] Result result_of(const Hash& key) const;
    // Adds the hashes of the programs that the stage is made from.
    void add_programs_of(const Hash& key, std::set<Hash>& programs) const;

private:
    void add_translations(std::vector<std::pair<Hash, Node*>> of_program);
    [[nodiscard]] const Node* find(const Hash& key) const;
    [[nodiscard]] Result result_of(const Node* node, int depth = 0) const;
    [[nodiscard]] std::optional<Result> finish(const Node& node, JobMode mode) const;

    const Context& m_context;
    std::deque<Node> m_nodes;
    std::unordered_map<Hash, Node*> m_by_key;
    std::map<Hash, Translations> m_programs;
    mutable std::mutex m_mutex;      // It guards each Node::result and Node::is_obsolete, and what follows.
    std::vector<Node*> m_impossible; // take_obsolete() has not yet returned these.
};

} // namespace preheat::precompile
