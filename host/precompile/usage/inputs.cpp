#include "host/precompile/usage/inputs.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;

store::Key last_import_key() {
    return {tables::prepared, hash_bytes("last import of inputs")};
}

} // namespace

uint64_t question_key(const Question& question) {
    return (hash_bytes(question.topic).short_form() & topic_bits) |
           (hash_of(question.topic, question.name, question.indices).short_form() & ~topic_bits);
}

std::optional<Hash> note_pipeline_name(store::Store& store, History& history, ByteView draft, const Hash& name) {
    const store::Key key{tables::pipeline_inputs, hash_bytes(draft)};
    const auto stored = store.get(key);
    PipelineInputs inputs = stored ? unpack<PipelineInputs>(*stored) : PipelineInputs{Bytes{draft}};
    const auto replaced = inputs.names.empty() ? std::nullopt : std::optional{inputs.names.back()};
    if (replaced == name) {
        return std::nullopt;
    }
    if (replaced) {
        if (auto count = store.get({tables::list_counts, *replaced})) {
            store.put_if_absent({tables::list_counts, name}, std::move(*count));
        }
        history.copy(*replaced, name);
    }
    std::erase(inputs.names, name);
    inputs.names.push_back(name);
    store.put(key, pack(inputs));
    return replaced;
}

uint64_t drop_replaced_pipelines(store::Store& store, History& history) {
    store.flush();
    std::unordered_set<Hash> replaced;
    std::vector<Hash> current;
    std::vector<Hash> renamed_drafts;
    store.for_each(tables::pipeline_inputs, [&](const Hash& key, ByteView stored) {
        const std::vector<Hash> names = unpack<PipelineInputs>(stored).names;
        current.push_back(names.at(names.size() - 1));
        replaced.insert(names.begin(), names.end() - 1);
        if (names.size() > 1) {
            renamed_drafts.push_back(key);
        }
    });
    // Two drafts may have given one pipeline, and only one of them a new one.
    for (const Hash& name : current) {
        replaced.erase(name);
    }
    if (!replaced.empty()) {
        history.erase_pipelines(std::vector(replaced.begin(), replaced.end()));
    }
    for (const Hash& key : renamed_drafts) {
        if (const auto stored = store.get({tables::pipeline_inputs, key})) {
            auto inputs = unpack<PipelineInputs>(*stored);
            inputs.names.erase(inputs.names.begin(), inputs.names.end() - 1);
            store.put({tables::pipeline_inputs, key}, pack(inputs));
        }
    }
    store.flush();
    return replaced.size();
}

uint64_t drop_stage_inputs(store::Store& store, History& history, const std::unordered_set<Hash>& keys) {
    store.flush();
    std::vector<Bytes> drafts;
    store.for_each(tables::pipeline_inputs, [&](const Hash&, ByteView stored) {
        Bytes draft = unpack<PipelineInputs>(stored).draft;
        if (std::ranges::any_of(vulkan::modules_if_readable(draft),
                                [&](const Hash& one) { return keys.contains(one); })) {
            drafts.push_back(std::move(draft));
        }
    });
    // Another draft may give the same pipeline, which then stays.
    std::vector<Hash> draft_keys;
    for (const Bytes& draft : drafts) {
        note_pipeline_name(store, history, draft, draft_keys.emplace_back(hash_bytes(draft)));
    }
    drop_replaced_pipelines(store, history);
    history.erase_pipelines(draft_keys);
    for (const Hash& key : draft_keys) {
        store.erase({tables::pipeline_inputs, key});
    }
    for (const Hash& key : keys) {
        store.erase({tables::stage_inputs, key});
        store.erase({tables::list_counts, key});
    }
    return drafts.size();
}

Hash last_import_of_inputs(store::Store& store) {
    const auto stored = store.get(last_import_key());
    return stored ? unpack<Hash>(*stored) : Hash{};
}

void note_import_of_inputs(store::Store& store) {
    store.put(last_import_key(), pack(unique_id()));
}

} // namespace preheat::precompile
