#include "host/precompile/usage/listed_inputs.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/usage/list_kinds.hpp"
#include "host/vulkan/pipelines/draft.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;

// More than these could be a table or code from the game's memory.
constexpr size_t max_distinct_answer_bytes = 256;
constexpr size_t max_finish_state_bytes = 4 << 10;

constexpr size_t max_stage_inputs_bytes = 64 << 10;
// They count towards translate.max_learned.
constexpr uint32_t max_answer_sets_of_one_program = 256;

// Returns none if the answers may hold a part of the game.
std::optional<TranslateInputs> for_list(TranslateInputs inputs, const std::set<uint64_t>& content_topics) {
    inputs.path.clear();
    std::set<ByteView> distinct;
    size_t distinct_bytes = 0;
    for (StoredAnswer& answer : inputs.answers) {
        if (answer.reply != PREHEAT_REPLY_GIVEN) {
            answer = {answer.question, std::min<preheat_reply>(answer.reply, PREHEAT_REPLY_DEFAULT), answer.is_content};
        } else if (answer.is_content || content_topics.contains(answer.question & topic_bits) || answer.content ||
                   answer.bytes.size() > max_short_answer_bytes) {
            return std::nullopt;
        }
        distinct_bytes += distinct.insert(answer.bytes).second ? answer.bytes.size() : 0;
    }
    std::ranges::sort(inputs.answers);
    return distinct_bytes <= max_distinct_answer_bytes ? std::optional{std::move(inputs)} : std::nullopt;
}

// Gives each stored stage the key that it has in a list.
class StageRenamer {
public:
    // Both outlive this object.
    StageRenamer(const std::unordered_map<Hash, StageInputs>& stored, ListedInputs& listed)
        : m_stored(stored), m_listed(listed) {
        // An earlier version of the translator may not have declared a topic.
        for (const auto& [key, inputs] : stored) {
            for (const StoredAnswer& answer :
                 inputs.translate ? std::span{inputs.translate->answers} : std::span<const StoredAnswer>{}) {
                if (answer.is_content) {
                    m_content_topics.insert(answer.question & topic_bits);
                }
            }
        }
    }

    // Adds the stage and its inputs to `listed`. Returns none if one of them cannot be in a list.
    std::optional<Hash> add(const Hash& key, int depth = 0) {
        if (const auto known = m_listed_keys.find(key); known != m_listed_keys.end()) {
            return known->second;
        }
        const auto stored = m_stored.find(key);
        if (stored == m_stored.end() || depth > max_finish_depth) {
            return std::nullopt;
        }
        auto stage = stored->second.translate ? translated(*stored->second.translate)
                     : stored->second.finish  ? finished(*stored->second.finish, depth)
                                              : std::nullopt;
        std::optional<Hash> listed_key;
        if (stage && stage->bytes.size() <= max_stage_inputs_bytes) {
            listed_key = hash_bytes(stage->bytes);
            m_listed.stages.emplace(*listed_key, std::move(*stage));
        }
        return m_listed_keys[key] = listed_key;
    }

private:
    [[nodiscard]] std::optional<ListedInputs::Stage> translated(const TranslateInputs& inputs) const {
        const std::optional<TranslateInputs> listed = for_list(inputs, m_content_topics);
        if (!listed) {
            return std::nullopt;
        }
        return ListedInputs::Stage{pack(StageInputs{.translate = listed}), inputs.program.hash()};
    }

    std::optional<ListedInputs::Stage> finished(const FinishInputs& inputs, int depth) {
        const std::optional<Hash> stage = add(inputs.stage, depth + 1);
        const std::optional<Hash> previous = inputs.previous ? add(*inputs.previous, depth + 1) : std::nullopt;
        if (!stage || (inputs.previous && !previous) || inputs.state.size() > max_finish_state_bytes) {
            return std::nullopt;
        }
        return ListedInputs::Stage{pack(StageInputs{.finish = FinishInputs{*stage, previous, inputs.state}}),
                                   m_listed.stages.at(*stage).program};
    }

    const std::unordered_map<Hash, StageInputs>& m_stored;
    ListedInputs& m_listed;
    std::set<uint64_t> m_content_topics;
    std::unordered_map<Hash, std::optional<Hash>> m_listed_keys;
};

} // namespace

ListedInputs listed_inputs(store::Store& store) {
    std::unordered_map<Hash, StageInputs> stored;
    store.for_each(tables::stage_inputs,
                   [&](const Hash& key, ByteView value) { stored.emplace(key, unpack<StageInputs>(value)); });
    ListedInputs listed;
    StageRenamer renamer{stored, listed};
    for (const auto& [key, inputs] : stored) {
        renamer.add(key);
    }
    store.for_each(tables::pipeline_inputs, [&](const Hash&, ByteView value) {
        const auto [draft, names] = unpack<PipelineInputs>(value);
        const std::vector<Hash> stages = vulkan::modules_if_readable(draft);
        if (!stages.empty() &&
            std::ranges::all_of(stages, [&](const Hash& one) { return renamer.add(one).has_value(); })) {
            Bytes renamed =
                vulkan::rename_stages(draft, [&](ByteView name) { return renamer.add(unpack<Hash>(name)).value(); });
            ListedInputs::Pipeline& pipeline = listed.pipelines[hash_bytes(renamed)];
            pipeline.draft = std::move(renamed);
            pipeline.names.insert(names.at(names.size() - 1));
        }
    });
    return listed;
}

std::unordered_set<Hash> strangers_stage_inputs(store::Store& store, History& history) {
    std::unordered_set<Hash> strangers;
    if (store.keys(tables::stage_inputs).empty()) {
        return strangers;
    }
    store.for_each(tables::list_counts, [&](const Hash& entry, ByteView count) {
        if (unpack<ListedCount>(count).is_strangers) {
            strangers.insert(entry);
        }
    });
    std::vector<std::pair<Hash, std::vector<Hash>>> stages_of_pipelines;
    if (!strangers.empty()) {
        store.for_each(tables::pipeline_inputs, [&](const Hash&, ByteView value) {
            const auto [draft, names] = unpack<PipelineInputs>(value);
            stages_of_pipelines.emplace_back(names.at(names.size() - 1), vulkan::modules_if_readable(draft));
        });
    }
    std::vector<Hash> trusted;
    for (const auto& [name, stages] : stages_of_pipelines) {
        if (!strangers.contains(name) || history.was_seen_in_play(name)) {
            trusted.insert(trusted.end(), stages.begin(), stages.end());
        }
    }
    for (std::unordered_set<Hash> seen; !trusted.empty();) {
        const Hash key = trusted.back();
        trusted.pop_back();
        strangers.erase(key);
        const auto stored = seen.insert(key).second ? store.get({tables::stage_inputs, key}) : std::nullopt;
        if (const auto finish = stored ? unpack<StageInputs>(*stored).finish : std::nullopt) {
            trusted.insert(trusted.end(), {finish->stage, finish->previous.value_or(finish->stage)});
        }
    }
    return strangers;
}

void check_stage_inputs(const ListEntry& entry) {
    require_hash(entry, entry.bytes);
    if (entry.bytes.size() > max_stage_inputs_bytes) {
        fail("it has more than {} KiB", max_stage_inputs_bytes >> 10);
    }
    const auto [translate, finish] = unpack<StageInputs>(entry.bytes);
    StageInputs allowed;
    if (translate && translate->program.stage <= PREHEAT_STAGE_CALLABLE) {
        allowed.translate = for_list(*translate, {});
    } else if (finish && finish->state.size() <= max_finish_state_bytes) {
        allowed.finish = finish;
    }
    if ((!translate && !finish) || pack(allowed) != entry.bytes) {
        fail("it has a path, a long answer or a value that Preheat does not write");
    }
}

void export_stage_inputs(ListExport& to) {
    std::unordered_set<Hash> played;
    for (const auto& [subject, uses] : to.history) {
        if (uses.seen_in_play) {
            played.insert(subject);
        }
    }
    for (const auto& [hash, stage] : to.inputs.stages) {
        to.list.entries.push_back(
            {EntryKind::stage_inputs, hash, stage.bytes, to.usage_of(hash, played.contains(stage.program))});
    }
}

void import_stage_inputs(const ListEntry& entry, ListImport& to) {
    const std::optional<TranslateInputs> translate = unpack<StageInputs>(entry.bytes).translate;
    if (translate && ++to.answer_sets[translate->program.hash()] > max_answer_sets_of_one_program) {
        return;
    }
    to.keep_count(entry, to.own_inputs().stages.contains(entry.hash));
    // The cache may have the same inputs with a path, and so under a key that the list's drafts do not name.
    if (const store::Key key{tables::stage_inputs, entry.hash}; !to.store.holds(key)) {
        to.store.put_if_absent(key, entry.bytes);
        to.has_new_inputs = true;
    }
}

void export_pipeline_inputs(ListExport& to) {
    std::unordered_multimap<Hash, Hash> drafts_of;
    for (const auto& [hash, pipeline] : to.inputs.pipelines) {
        for (const Hash& name : pipeline.names) {
            drafts_of.emplace(name, hash);
        }
    }
    std::unordered_set<Hash> exported;
    for (uint32_t place = 0; place != to.history.size(); ++place) {
        const auto [first, end] = drafts_of.equal_range(to.history[place].first);
        std::set<Hash> drafts;
        std::transform(first, end, std::inserter(drafts, drafts.end()), [](const auto& one) { return one.second; });
        for (const Hash& hash : drafts) {
            to.named_by_inputs.insert(to.history[place].first);
            if (exported.insert(hash).second) {
                to.list.entries.push_back({EntryKind::pipeline_inputs, hash, to.inputs.pipelines.at(hash).draft,
                                           to.usage_of_pipeline(place)});
            }
        }
    }
}

// Its history and its count are kept under the pipeline's name, which is its own hash until its stages are translated.
void import_pipeline_inputs(const ListEntry& entry, ListImport& to) {
    const store::Key key{tables::pipeline_inputs, entry.hash};
    ListEntry named{.hash = entry.hash, .usage = entry.usage};
    bool is_known = true;
    if (const auto own = to.own_inputs().pipelines.find(entry.hash); own != to.own_inputs().pipelines.end()) {
        named.hash = *own->second.names.begin();
    } else if (const auto stored = to.store.get(key)) {
        named.hash = unpack<PipelineInputs>(*stored).names.back();
    } else {
        is_known = false;
    }
    to.keep_count(named, is_known);
    if (!is_known) {
        to.store.put_if_absent(key, pack(PipelineInputs{entry.bytes, {entry.hash}}));
        to.has_new_inputs = true;
    }
    note_origins(named, to);
    to.add_to_history(named, true);
}

} // namespace preheat::precompile
