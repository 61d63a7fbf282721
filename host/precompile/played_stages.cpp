#include "host/precompile/played_stages.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/usage/listed_inputs.hpp"
#include "host/shaders/scan/game_files.hpp"

#include <algorithm>
#include <unordered_set>

namespace preheat::precompile {
namespace {

// A newer translator has asked more questions, and the game has answered them too.
bool is_superseded_by(const TranslateInputs& older, const TranslateInputs& newer) {
    return (older.path.empty() || older.path == newer.path) && std::ranges::includes(newer.answers, older.answers);
}

} // namespace

void PlayedStages::load() {
    std::unordered_map<Hash, std::vector<std::pair<Hash, Node*>>> by_program;
    const std::unordered_set<Hash> left_to_workers = m_context.executor.runs_in_this_process()
                                                         ? strangers_stage_inputs(m_context.store, m_context.history)
                                                         : std::unordered_set<Hash>{};
    m_context.store.for_each(store::tables::stage_inputs, [&](const Hash& key, ByteView stored) {
        if (left_to_workers.contains(key)) {
            return;
        }
        Node& node = m_nodes.emplace_back(Node{unpack<StageInputs>(stored)});
        if (node.inputs.translate) {
            by_program[node.inputs.translate->program.hash()].emplace_back(key, &node);
        } else if (node.inputs.finish) {
            m_by_key[key] = &node;
        }
    });
    for (auto& [program, translations] : by_program) {
        add_translations(std::move(translations));
    }
    const auto add_input = [&](Node& node, const Hash& key) {
        const auto input = m_by_key.find(key);
        node.finish_inputs.push_back(input != m_by_key.end() ? input->second : nullptr);
        if (input != m_by_key.end()) {
            input->second->finished_from_this.push_back(&node);
        }
    };
    for (Node& node : m_nodes) {
        if (const auto& finish = node.inputs.finish; finish && !node.inputs.translate) {
            add_input(node, finish->stage);
            if (finish->previous) {
                add_input(node, *finish->previous);
            }
        }
    }
}

// The key of superseded inputs leads to the newer ones, so that no stage is made from guessed answers for ever.
void PlayedStages::add_translations(std::vector<std::pair<Hash, Node*>> of_program) {
    std::ranges::sort(of_program, std::greater{}, [](const auto& one) {
        const TranslateInputs& inputs = *one.second->inputs.translate;
        return std::tuple{inputs.answers.size(), inputs.path.size(), one.first};
    });
    Translations& kept = m_programs[of_program.front().second->inputs.translate->program.hash()];
    for (const auto& [key, node] : of_program) {
        const TranslateInputs& inputs = *node->inputs.translate;
        const auto newer = std::ranges::find_if(
            kept, [&](const Node* other) { return is_superseded_by(inputs, *other->inputs.translate); });
        m_by_key[key] = newer != kept.end() ? *newer : kept.emplace_back(node);
    }
}

Answer PlayedStages::answer(const TranslateInputs& inputs, const Question& question, const std::string& path) const {
    const uint64_t key = question_key(question);
    const auto given = std::ranges::lower_bound(inputs.answers, key, {}, &StoredAnswer::question);
    if (given == inputs.answers.end() || given->question != key || given->reply == PREHEAT_REPLY_DEFAULT) {
        // The game's folder may have been moved.
        const bool has_own_path =
            question.topic == PREHEAT_TOPIC_INCLUDE && !inputs.path.empty() && scan::split_path(inputs.path);
        return m_context.defaults.answer(question, has_own_path ? inputs.path : path);
    }
    if (!given->content) {
        return {given->reply, given->bytes};
    }
    auto content = m_context.store.get({store::tables::programs, *given->content});
    return content ? Answer{given->reply, std::move(*content)} : Answer{};
}

const PlayedStages::Node* PlayedStages::find(const Hash& key) const {
    const auto found = m_by_key.find(key);
    return found != m_by_key.end() ? found->second : nullptr;
}

PlayedStages::Result PlayedStages::result_of(const Hash& key) const {
    return result_of(find(key));
}

PlayedStages::Result PlayedStages::result_of(const Node* node, int depth) const {
    if (node == nullptr || depth > max_finish_depth) {
        return {};
    }
    if (const std::lock_guard lock{m_mutex}; node->result || node->finish_inputs.empty()) {
        return node->result.value_or(Result{});
    }
    State state = State::made;
    for (const Node* input : node->finish_inputs) {
        state = std::max(state, result_of(input, depth + 1).state);
    }
    return {state == State::made ? State::left : state};
}

void PlayedStages::add_programs_of(const Hash& key, std::set<Hash>& programs) const {
    std::unordered_set<const Node*> seen{nullptr};
    for (std::vector<const Node*> waiting{find(key)}; !waiting.empty();) {
        const Node* node = waiting.back();
        waiting.pop_back();
        if (!seen.insert(node).second) {
            continue;
        }
        if (node->inputs.translate) {
            programs.insert(node->inputs.translate->program.hash());
        }
        waiting.insert(waiting.end(), node->finish_inputs.begin(), node->finish_inputs.end());
    }
}

// Returns none until its inputs are made.
std::optional<PlayedStages::Result> PlayedStages::finish(const Node& node, JobMode mode) const {
    const Result stage = result_of(node.finish_inputs.front());
    const Result previous = result_of(node.finish_inputs.back());
    if (stage.state != State::made || previous.state != State::made) {
        return std::nullopt;
    }
    if (!stage.subject.translator->finishes()) {
        return stage;
    }
    const translate::Translations& translations = m_context.translations;
    const FinishInputs& inputs = *node.inputs.finish;
    const translate::FinishRequest request{stage.subject, stage.id,
                                           inputs.previous ? std::optional{previous.id} : std::nullopt, inputs.state};
    Result finished = stage;
    if (const auto id = translations.find(request); id && translations.stages().holds(*id)) {
        finished.id = *id;
        return finished;
    }
    if (mode == JobMode::check) {
        return Result{State::left};
    }
    const auto read = [&](const translate::StageId& id) {
        const auto found = translations.stages().get(id);
        return found ? *found : throw GivenUp{"a stage that was just stored cannot be read"};
    };
    const Stage made =
        m_context.executor.finish({stage.program->format, read(stage.id),
                                   inputs.previous ? std::optional{read(previous.id)} : std::nullopt, inputs.state});
    finished.id = translate::id_of(made);
    translations.keep(request, finished.id, made);
    return finished;
}

void PlayedStages::set_replaced(Node& node) {
    node.result = Result{State::impossible};
    node.is_obsolete = true;
    m_impossible.push_back(&node);
}

std::unordered_set<Hash> PlayedStages::take_obsolete() {
    const std::lock_guard lock{m_mutex};
    const auto stays = [this](const Node* node) {
        const Translations& others = node->inputs.translate ? m_programs.at(node->inputs.translate->program.hash())
                                                            : node->finish_inputs.front()->finished_from_this;
        const auto takes_its_place = [&](const Node* other) {
            return other->result && other->result->state == State::made &&
                   (node->inputs.translate || other->finish_inputs.front() == node->finish_inputs.front());
        };
        return !node->is_obsolete && std::ranges::none_of(others, takes_its_place);
    };
    const auto first_obsolete = std::partition(m_impossible.begin(), m_impossible.end(), stays);
    std::vector<Node*> waiting{first_obsolete, m_impossible.end()};
    m_impossible.erase(first_obsolete, m_impossible.end());
    if (waiting.empty()) {
        return {};
    }
    while (!waiting.empty()) {
        Node* node = waiting.back();
        waiting.pop_back();
        node->is_obsolete = true;
        std::ranges::copy_if(node->finished_from_this, std::back_inserter(waiting),
                             [](const Node* next) { return !next->is_obsolete; });
    }
    std::unordered_set<Hash> keys;
    for (const auto& [key, node] : m_by_key) {
        if (node->is_obsolete) {
            keys.insert(key);
        }
    }
    return keys;
}

void PlayedStages::set_result(Node& node, const Result& result, JobMode mode, Outcome& outcome, std::string_view path) {
    const auto set = [this](Node& target, const Result& value) {
        const std::lock_guard lock{m_mutex};
        target.result = value;
        if (value.state == State::impossible) {
            m_impossible.push_back(&target);
        }
    };
    // Returns true if the stage is newly made.
    const auto try_to_finish = [&](Node& next) {
        try {
            const auto finished = result_of(&next).state == State::left ? finish(next, mode) : std::nullopt;
            if (finished && finished->state == State::made) {
                set(next, *finished);
                return true;
            }
            if (finished) {
                outcome.needs_source = true;
                outcome.worsen(Verdict::left, path);
            }
        } catch (const GivenUp& error) {
            set(next, {State::unknown});
            outcome.worsen(Verdict::given_up, path, error.what());
        } catch (const Error& error) {
            const bool is_unavailable = error.code() == PREHEAT_UNAVAILABLE;
            set(next, {is_unavailable ? State::unknown : State::impossible});
            outcome.worsen(is_unavailable ? Verdict::left : Verdict::failed, path, error.what());
        }
        return false;
    };
    set(node, result);
    // A stage that is made already may still lead to one that is not.
    std::unordered_set<const Node*> seen;
    for (std::vector<Node*> waiting{&node}; result.state == State::made && !waiting.empty();) {
        const Node* input = waiting.back();
        waiting.pop_back();
        for (Node* next : input->finished_from_this) {
            const bool is_new = try_to_finish(*next);
            if (result_of(next).state == State::made && (seen.insert(next).second || is_new)) {
                waiting.push_back(next);
            }
        }
    }
}

} // namespace preheat::precompile
