#include "host/precompile/usage/inputs_writer.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/paths.hpp"
#include "host/vulkan/pipelines/draft.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;

constexpr std::chrono::milliseconds write_interval{100};
// Past this, the game's thread writes, which bounds the memory.
constexpr size_t max_waiting_bytes = 64 << 20;
// Listing all keys takes longer than looking for a few, and spares a long play all further copies and reads.
constexpr size_t lookups_before_listing = 256;

StageInputs with_relative_path(StageInputs inputs) {
    static const std::filesystem::path game_folder = platform::own_program().parent_path();
    std::string& path = inputs.translate->path;
    path = std::filesystem::path{path}.lexically_proximate(game_folder).string();
    return inputs;
}

} // namespace

void GivenAnswers::add(const Question& question, const Answer& answer, bool is_content) {
    constexpr size_t usual_answers = 24;
    answers.reserve(usual_answers);
    StoredAnswer& stored = answers.emplace_back(StoredAnswer{question_key(question), answer.reply, is_content});
    if (answer.bytes.size() <= max_short_answer_bytes) {
        stored.bytes = answer.bytes;
    } else {
        stored.content = long_answers.emplace_back(hash_bytes(answer.bytes), answer.bytes).first;
    }
}

InputsWriter::InputsWriter(store::Store& store, History& history, const Log& log)
    : m_store(store), m_history(history), m_log(log) {}

// The caller holds m_mutex.
void InputsWriter::add_row(const store::Key& key, ByteView value, bool may_change) {
    const uint64_t name = key.hash.short_form();
    if ((may_change || !std::ranges::binary_search(m_stored, name)) && m_added.insert(name).second) {
        m_rows.push_back({key, Bytes{value}, may_change});
        m_waiting_bytes += value.size();
    }
}

Hash InputsWriter::add_stage(const StageInputs& inputs, const std::function<void()>& add_contents) {
    const Bytes value = pack(inputs);
    const bool has_path = inputs.translate && !inputs.translate->path.empty();
    const Hash key = has_path ? hash_of(with_relative_path(inputs)) : hash_bytes(value);
    {
        const std::lock_guard lock{m_mutex};
        add_contents();
        add_row({tables::stage_inputs, key}, value, has_path);
        if (!m_writer) {
            m_writer.emplace(
                write_interval, [this] { write(); },
                platform::WorkThread::Options{.stack = platform::WorkThread::Stack::ordinary});
        }
    }
    if (m_waiting_bytes > max_waiting_bytes) {
        write();
    }
    return key;
}

Hash InputsWriter::add_translation(const Program& program, std::string path, GivenAnswers given) {
    // A lookup that misses asks some questions again.
    std::ranges::sort(given.answers, [](const StoredAnswer& one, const StoredAnswer& other) {
        return one.question != other.question ? one.question < other.question : one < other;
    });
    given.answers.erase(std::ranges::unique(given.answers).begin(), given.answers.end());
    return add_stage({.translate = TranslateInputs{program.id, std::move(path), std::move(given.answers)}}, [&] {
        add_row({tables::programs, program.id.content}, program.bytes);
        for (const auto& [content, answer] : given.long_answers) {
            add_row({tables::programs, content}, answer);
        }
    });
}

Hash InputsWriter::add_finish(FinishInputs inputs) {
    return add_stage({.finish = std::move(inputs)}, [] {});
}

void InputsWriter::add_pipeline(Bytes draft, std::vector<Hash> stages, const Hash& name) {
    const std::lock_guard lock{m_mutex};
    m_waiting_bytes += draft.size();
    m_pipelines.push_back({std::move(draft), std::move(stages), name});
}

void InputsWriter::list_stored_keys() {
    std::vector<uint64_t> stored;
    for (const store::Table& table : {tables::programs, tables::stage_inputs}) {
        m_store.backend()->list(table, [&](const Hash& key, uint64_t) { stored.push_back(key.short_form()); });
    }
    std::ranges::sort(stored);
    const std::lock_guard lock{m_mutex};
    m_stored = std::move(stored);
}

void InputsWriter::write() noexcept try {
    const std::lock_guard writing{m_writing};
    std::unique_lock lock{m_mutex};
    std::vector<Row> rows = std::exchange(m_rows, {});
    const std::vector<Pipeline> pipelines = std::exchange(m_pipelines, {});
    m_waiting_bytes = 0;
    lock.unlock();
    for (Row& row : rows) {
        if (row.may_change ? m_store.get(row.key) != row.value : !m_store.holds(row.key)) {
            m_store.put(row.key, std::move(row.value));
        } else if (++m_rows_found_stored == lookups_before_listing) {
            list_stored_keys();
        }
    }
    for (const Pipeline& pipeline : pipelines) {
        const auto key_of_stage = [&](ByteView place) { return pipeline.stages.at(unpack<size_t>(place)); };
        note_pipeline_name(m_store, m_history, vulkan::rename_stages(pipeline.draft, key_of_stage), pipeline.name);
    }
} catch (const std::exception& error) {
    m_log.warn("what play has used is not kept for a translator's update: {}", error.what());
}

} // namespace preheat::precompile
