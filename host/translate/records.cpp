#include "host/translate/records.hpp"

#include "host/base/error.hpp"
#include "host/base/packing.hpp"

#include <algorithm>

namespace preheat::translate {
namespace {

constexpr size_t max_plain_answer_bytes = 32;

Bytes digest_of(const Answer& answer) {
    if (answer.reply != PREHEAT_REPLY_GIVEN) {
        return {};
    }
    // The padding makes a hash longer than any plain answer, so that the two cannot be confused.
    return answer.bytes.size() <= max_plain_answer_bytes
               ? answer.bytes
               : Bytes{hash_bytes(answer.bytes).view()}.append(max_plain_answer_bytes + 1 - sizeof(Hash), '\0');
}

Hash key_after(const Hash& key, std::span<const Step> steps) {
    return hash_of(key, steps);
}

std::optional<Record> read_run(store::Store& store, const store::Key& key) {
    const std::optional<Bytes> value = store.get(key);
    try {
        return value ? std::optional{unpack<Record>(*value)} : std::nullopt;
    } catch (const Error&) {
        store.erase(key);
        return std::nullopt;
    }
}

void insert(store::Store& store, const store::Table& table, Hash key, Record rest) {
    while (const auto run = read_run(store, {table, key})) {
        const auto [theirs, ours] = std::ranges::mismatch(run->steps, rest.steps);
        if (theirs == run->steps.end() && ours == rest.steps.end()) {
            if (run->result != rest.result) {
                store.put({table, key}, pack(rest));
            }
            return;
        }
        if (theirs == run->steps.end() || ours == rest.steps.end() || theirs->question != ours->question) {
            return;
        }
        key = key_after(key, {rest.steps.begin(), ours + 1});
        rest.steps.erase(rest.steps.begin(), ours + 1);
    }
    // Another thread or process may take the key first. Then this record goes below that one.
    Bytes value = pack(rest);
    store.put_if_absent({table, key}, std::move(value), [&store, table, key, rest = std::move(rest)] {
        if (store.holds({table, key})) {
            insert(store, table, key, rest);
        }
    });
}

} // namespace

Step step_of(Question question, const Answer& answer) {
    return {std::move(question), answer.reply, digest_of(answer)};
}

bool all_answered(std::span<const Step> steps) {
    return std::ranges::count(steps, preheat_reply{PREHEAT_REPLY_UNKNOWN}, &Step::reply) == 0;
}

Records::Records(store::Store& store, const store::Table& table) : m_store(store), m_table(table) {}

std::optional<Bytes> Records::find(const Hash& root, const Answerer& game) const {
    Hash key = root;
    while (auto run = read_run(m_store, {m_table, key})) {
        auto step = run->steps.begin();
        for (; step != run->steps.end(); ++step) {
            const Answer answer = game(step->question);
            Bytes digest = digest_of(answer);
            if (answer.reply != step->reply || digest != step->digest) {
                step->reply = answer.reply;
                step->digest = std::move(digest);
                break;
            }
        }
        if (step == run->steps.end()) {
            return std::move(run->result);
        }
        key = key_after(key, {run->steps.begin(), step + 1});
    }
    return std::nullopt;
}

void Records::learn(const Hash& root, Record record) const {
    if (all_answered(record.steps)) {
        insert(m_store, m_table, root, std::move(record));
    }
}

} // namespace preheat::translate
