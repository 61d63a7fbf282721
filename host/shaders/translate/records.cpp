#include "host/shaders/translate/records.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/store/shared.hpp"

#include <boost/algorithm/hex.hpp>

#include <algorithm>

namespace preheat::translate {
namespace {

constexpr size_t max_plain_answer_bytes = 32;

// It writes into `digest`, so that a lookup can use one string for all its answers.
void set_digest(Bytes& digest, const Answer& answer) {
    if (answer.reply != PREHEAT_REPLY_GIVEN) {
        digest.clear();
    } else if (answer.bytes.size() <= max_plain_answer_bytes) {
        digest = answer.bytes;
    } else {
        // The padding makes a hash longer than any plain answer, so that the two cannot be confused.
        digest.assign(hash_bytes(answer.bytes).view()).resize(max_plain_answer_bytes + 1);
    }
}

// The keys of a tree share their first half, so that an ordered index finds a whole path on one page.
Hash key_below(const Hash& key, ByteView packed_steps) {
    Hash below = hash_after(key, packed_steps);
    std::copy_n(key.bytes.begin(), key.bytes.size() / 2, below.bytes.begin());
    return below;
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
        return value ? std::optional{unpack<Record>(*value)} : std::nullopt;
    } catch (const Error&) {
        store.erase(key);
        return std::nullopt;
    }
}

// Unpacks a run step by step, as a lookup mostly leaves one long before its end. One that is damaged ends early and
// has no result; learning erases it.
class RunReader {
public:
    explicit RunReader(ByteView run) : m_unpacker(run) {}

    // False after the last.
    bool read(Step& step) {
        try {
            if (m_read == 0) {
                m_steps = m_unpacker.count();
                m_from_first = m_unpacker.rest();
            }
            if (m_read++ == m_steps) {
                m_result = unpack<Bytes>(m_unpacker.rest());
                return false;
            }
            m_earlier_bytes = m_from_first.size() - m_unpacker.rest().size();
            step.question.indices.clear();
            m_unpacker.read(step);
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    std::optional<Bytes> result() { return std::move(m_result); }

    // What pack() gives for the steps so far, with `last` in place of the last.
    [[nodiscard]] Bytes packed_up_to(const Step& last) const {
        Packer packer;
        packer.number(m_read);
        packer.raw(m_from_first.substr(0, m_earlier_bytes));
        packer.add(last);
        return packer.take();
    }

private:
    Unpacker m_unpacker;
    ByteView m_from_first;
    size_t m_steps = 0;
    size_t m_read = 0;
    size_t m_earlier_bytes = 0;
    std::optional<Bytes> m_result;
};

enum class Fit { left_out, replaces, goes_below };

// What becomes of `ours` at a key that holds `theirs`. If it goes below, `key` and `ours` are changed to match.
Fit fit(const Record& theirs, Hash& key, Record& ours) {
    std::vector<Step>& steps = ours.steps;
    const auto [their_step, our_step] = std::ranges::mismatch(theirs.steps, steps);
    if (their_step == theirs.steps.end() && our_step == steps.end()) {
        return theirs.result != ours.result ? Fit::replaces : Fit::left_out;
    }
    if (their_step == theirs.steps.end() || our_step == steps.end() || their_step->question != our_step->question) {
        return Fit::left_out;
    }
    key = key_below(key, pack(std::span{steps.begin(), our_step + 1}));
    steps.erase(steps.begin(), our_step + 1);
    return Fit::goes_below;
}

void insert(store::Store& store, const store::Table& table, Hash key, Record ours) {
    while (const auto theirs = read_run(store, {table, key})) {
        const Fit outcome = fit(*theirs, key, ours);
        if (outcome == Fit::replaces) {
            store.put({table, key}, pack(ours));
        }
        if (outcome != Fit::goes_below) {
            return;
        }
    }
    // Another thread or process may take the key first. Then this record goes below that one.
    Bytes value = pack(ours);
    store.put_if_absent({table, key}, std::move(value), [&store, table, key, ours = std::move(ours)] {
        if (store.holds({table, key})) {
            insert(store, table, key, ours);
        }
    });
}

bool merge_with_shared(store::Shared::Write& write, ByteView theirs) {
    Record ours = unpack<Record>(write.value);
    Fit outcome = Fit::replaces;
    try {
        outcome = fit(unpack<Record>(theirs), write.key.hash, ours);
    } catch (const Error&) {
        // The server's entry is damaged, so ours replaces it.
    }
    write.value = pack(ours);
    write.keep_existing = outcome != Fit::replaces;
    return outcome != Fit::left_out;
}

bool offer(store::Shared& shared, const store::Key& root, const Record& record) {
    return shared.offer({root, pack(record), true, merge_with_shared});
}

template <class Cache> Lookup walk(Cache& cache, const store::Table& table, const Hash& root, const Answerer& game) {
    Hash key = root;
    Step stored; // After a run has been left, the step at which it was.
    Step live;
    while (const std::optional<Bytes> value = cache.get({table, key})) {
        RunReader run{*value};
        do {
            if (!run.read(stored)) {
                return {run.result()};
            }
            const Answer answer = game(stored.question);
            live.reply = answer.reply;
            set_digest(live.digest, answer);
        } while (live.reply == stored.reply && live.digest == stored.digest);
        live.question = stored.question;
        key = key_below(key, run.packed_up_to(live));
    }
    if (key == root) {
        return {};
    }
    return {std::nullopt, Mismatch{stored.question.text(), text_of(stored), text_of(live)}};
}

} // namespace

Step step_of(Question question, const Answer& answer) {
    Step step{std::move(question), answer.reply};
    set_digest(step.digest, answer);
    return step;
}

const Question* first_unanswered(std::span<const Step> steps) {
    const auto found = std::ranges::find(steps, preheat_reply{PREHEAT_REPLY_UNKNOWN}, &Step::reply);
    return found != steps.end() ? &found->question : nullptr;
}

Records::Records(store::Store& store, const store::Table& table)
    : m_store(store), m_table(table),
      m_shared(table.table_class == PREHEAT_TABLE_SHAREABLE ? store.shared() : nullptr) {}

Lookup Records::find(const Hash& root, const Answerer& game) const {
    if (m_shared == nullptr) {
        return walk(m_store, m_table, root, game);
    }
    std::vector<Step> steps;
    const Answerer noting = [&](const Question& question) {
        Answer answer = game(question);
        steps.push_back(step_of(question, answer));
        return answer;
    };
    Lookup lookup = walk(m_store, m_table, root, noting);
    if (!lookup.result) {
        steps.clear();
        lookup.result = walk(*m_shared, m_table, root, noting).result;
        if (!lookup.result) {
            return lookup;
        }
        insert(m_store, m_table, root, {steps, *lookup.result});
    } else if (!offer(*m_shared, {m_table, root}, {std::move(steps), *lookup.result})) {
        return lookup;
    }
    // Pruning tells by a program's family whether its translator was replaced, so that goes where a record goes.
    const store::Key family_key{store::tables::families, root};
    if (auto family = m_store.get(family_key)) {
        m_shared->offer({family_key, std::move(*family), true});
    }
    return {std::move(lookup.result)};
}

void Records::learn(const Hash& root, Record record) const {
    if (m_shared != nullptr) {
        offer(*m_shared, {m_table, root}, record);
    }
    insert(m_store, m_table, root, std::move(record));
}

} // namespace preheat::translate
