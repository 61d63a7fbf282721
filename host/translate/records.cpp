#include "host/translate/records.hpp"

#include "host/base/error.hpp"
#include "host/base/packing.hpp"

#include <boost/algorithm/hex.hpp>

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

std::string text_of(const Step& step) {
    if (step.reply != PREHEAT_REPLY_GIVEN) {
        return step.reply == PREHEAT_REPLY_NONE ? "none" : "unknown";
    }
    if (step.digest.size() > max_plain_answer_bytes) {
        return "content " + boost::algorithm::hex_lower(step.digest.substr(0, 4));
    }
    const bool is_text =
        std::ranges::all_of(step.digest, [](unsigned char byte) { return byte >= ' ' && byte < 0x7f; });
    return is_text ? '"' + step.digest + '"' : "bytes " + boost::algorithm::hex_lower(step.digest);
}

std::optional<Record> read_run(store::Store& store, const store::Key& key) {
    const std::optional<Bytes> value = store.get(key);
    try {
        return value ? std::optional{unpack<Run>(*value).rest} : std::nullopt;
    } catch (const Error&) {
        store.erase(key);
        return std::nullopt;
    }
}

void insert(store::Store& store, const store::Table& table, Hash key, Run ours) {
    std::vector<Step>& steps = ours.rest.steps;
    while (const auto theirs = read_run(store, {table, key})) {
        const auto [their_step, our_step] = std::ranges::mismatch(theirs->steps, steps);
        if (their_step == theirs->steps.end() && our_step == steps.end()) {
            if (theirs->result != ours.rest.result) {
                store.put({table, key}, pack(ours));
            }
            return;
        }
        if (their_step == theirs->steps.end() || our_step == steps.end() ||
            their_step->question != our_step->question) {
            return;
        }
        key = key_after(key, {steps.begin(), our_step + 1});
        steps.erase(steps.begin(), our_step + 1);
    }
    // Another thread or process may take the key first. Then this record goes below that one.
    Bytes value = pack(ours);
    store.put_if_absent({table, key}, std::move(value), [&store, table, key, ours = std::move(ours)] {
        if (store.holds({table, key})) {
            insert(store, table, key, ours);
        }
    });
}

} // namespace

Step step_of(Question question, const Answer& answer) {
    return {std::move(question), answer.reply, digest_of(answer)};
}

const Question* first_unanswered(std::span<const Step> steps) {
    const auto found = std::ranges::find(steps, preheat_reply{PREHEAT_REPLY_UNKNOWN}, &Step::reply);
    return found != steps.end() ? &found->question : nullptr;
}

Records::Records(store::Store& store, const store::Table& table) : m_store(store), m_table(table) {}

Lookup Records::find(const Hash& root, const Answerer& game) const {
    std::optional<Record> run = read_run(m_store, {m_table, root});
    for (Hash key = root; run;) {
        Step other; // The live answer, and then the stored one whose place it takes.
        const auto step = std::ranges::find_if(run->steps, [&](const Step& stored) {
            const Answer answer = game(stored.question);
            other.reply = answer.reply;
            other.digest = digest_of(answer);
            return other.reply != stored.reply || other.digest != stored.digest;
        });
        if (step == run->steps.end()) {
            return {std::move(run->result)};
        }
        std::swap(other.reply, step->reply);
        std::swap(other.digest, step->digest);
        key = key_after(key, {run->steps.begin(), step + 1});
        std::optional<Record> next = read_run(m_store, {m_table, key});
        if (!next) {
            return {std::nullopt, Mismatch{step->question.text(), text_of(other), text_of(*step)}};
        }
        run = std::move(next);
    }
    return {};
}

void Records::learn(const Hash& root, Record record) const {
    insert(m_store, m_table, root, {root.short_form(), std::move(record)});
}

} // namespace preheat::translate
