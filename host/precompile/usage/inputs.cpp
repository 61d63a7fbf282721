#include "host/precompile/usage/inputs.hpp"

#include "host/core/base/packing.hpp"

#include <unordered_set>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;

store::Key last_import_key() {
    return {tables::prepared, hash_bytes("last import of inputs")};
}

} // namespace

uint64_t question_key(const Question& question) {
    return hash_of(question.topic, question.name, question.indices).short_form();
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

Hash last_import_of_inputs(store::Store& store) {
    const auto stored = store.get(last_import_key());
    return stored ? unpack<Hash>(*stored) : Hash{};
}

void note_import_of_inputs(store::Store& store) {
    store.put(last_import_key(), pack(unique_id()));
}

} // namespace preheat::precompile
