// The rules of <preheat/cache.h>.
#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/tools/plugin_check/subject.hpp"

#include <preheat/cache.hpp>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

namespace preheat::plugin_check {
namespace {

namespace fs = std::filesystem;

constexpr size_t large_bytes = 16 << 20;
constexpr uint32_t many = 2000;
constexpr uint32_t thread_rounds = 40;

// Each rule has tables of its own.
struct Key {
    std::string_view table; // A literal.
    uint32_t number = 0;
    preheat_table_class table_class = PREHEAT_TABLE_SHAREABLE;

    auto operator<=>(const Key&) const = default;

    // Neighbours differ only in their second half, and every hash has a zero byte.
    [[nodiscard]] preheat_key abi() const {
        preheat_key key{{table.data(), table_class}, {}};
        std::copy_n(hash_of(number / 2).bytes.begin(), 7, key.hash);
        std::copy_n(hash_of(number).bytes.begin(), 8, key.hash + 8);
        return key;
    }
};

struct Entry {
    Key key;
    Bytes value;
    bool keep_existing = false;
};

using Value = std::optional<Bytes>;
using Values = std::vector<Value>;

std::vector<preheat_key> abi_of(const std::vector<Key>& keys) {
    std::vector<preheat_key> result(keys.size());
    std::ranges::transform(keys, result.begin(), &Key::abi);
    return result;
}

// An open instance. [any thread]
class Cache {
public:
    explicit Cache(const Subject& subject, const char* place = "a cache \xC3\xA9/game")
        : m_probe(subject.probe), m_instance(subject.create()), m_table(m_instance->table<preheat_cache>()),
          m_folder(subject.place(place)) {
        const std::string game = flags_of(subject.task).game + '-' + m_folder.filename().string();
        const std::string folder = m_folder.string();
        const preheat_cache_place where{sizeof where, game.c_str(), folder.c_str()};
        const Outcome outcome =
            m_probe.attempt("open", [&](auto error) { return m_table.open(self(), &where, error); });
        if (outcome.status == PREHEAT_INVALID) {
            throw Declined{format("{}: {}", subject.name(), outcome.message)};
        }
        expect(outcome.ok(), "open", "failed: {}", outcome.message);
    }

    [[nodiscard]] const fs::path& folder() const { return m_folder; }

    Outcome try_get(const std::vector<Key>& keys, Values& values) const {
        struct Found {
            Values& values;
            bool is_wrong = false;
        } found{values = Values(keys.size())};
        const preheat_cache_reader reader{&found, [](void* context, uint32_t index, preheat_bytes value) {
                                              auto& into = *static_cast<Found*>(context);
                                              into.is_wrong |= index >= into.values.size() || into.values[index];
                                              if (!into.is_wrong) {
                                                  into.values[index] = view(value);
                                              }
                                          }};
        const auto list = abi_of(keys);
        Outcome outcome = m_probe.attempt(
            "get", [&](auto error) { return m_table.get(self(), list.data(), count_of(list), &reader, error); });
        expect(!found.is_wrong, "get", "called `found` twice for one index, or with one past the keys.");
        return outcome;
    }

    [[nodiscard]] Values get(const std::vector<Key>& keys) const {
        Values values;
        const Outcome outcome = try_get(keys, values);
        expect(outcome.ok(), "get", "failed: {}", outcome.message);
        return values;
    }

    [[nodiscard]] Value get_one(const Key& key) const { return get({key}).front(); }

    // The values are copies that end with the call, so a plugin that keeps their address shows.
    void put(std::vector<Entry> entries) {
        std::vector<preheat_cache_entry> list;
        list.reserve(entries.size());
        for (const Entry& entry : entries) {
            list.push_back({entry.key.abi(), entry.value.empty() ? preheat_bytes{} : bytes_of(entry.value),
                            entry.keep_existing ? 1U : 0U});
            const std::lock_guard lock{m_mutex};
            m_written.insert(entry.key);
        }
        m_probe.require("put", [&](auto error) { return m_table.put(self(), list.data(), count_of(list), error); });
        for (Entry& entry : entries) {
            std::ranges::fill(entry.value, '?');
        }
    }

    void erase(const std::vector<Key>& keys) const {
        const auto list = abi_of(keys);
        m_probe.require("erase", [&](auto error) { return m_table.erase(self(), list.data(), count_of(list), error); });
    }

    // The check must leave nothing behind on a server.
    void erase_what_was_put() const { erase({m_written.begin(), m_written.end()}); }

    // The hash and the value of each visit. Without `wants_values`, the value's size stands for it.
    using Visits = std::multimap<Bytes, Bytes>;
    [[nodiscard]] Visits walk(const char* name, bool wants_values, size_t limit = size_t{2} * many) const {
        struct Walk {
            bool wants_values;
            size_t limit;
            Visits visits;
        } walk{wants_values, limit};
        const auto visit = [](void* context, const preheat_key* key, preheat_bytes value) -> uint32_t {
            auto& into = *static_cast<Walk*>(context);
            if (into.visits.size() <= into.limit) {
                into.visits.emplace(Bytes(key->hash, key->hash + PREHEAT_KEY_SIZE),
                                    into.wants_values ? Bytes{view(value)} : std::to_string(value.size));
            }
            return into.visits.size() < into.limit ? 1 : 0;
        };
        const preheat_table table{name, PREHEAT_TABLE_SHAREABLE};
        const preheat_cache_visitor visitor{&walk, wants_values ? 1U : 0U, visit};
        m_probe.require("iterate", [&](auto error) { return m_table.iterate(self(), &table, &visitor, error); });
        return std::move(walk.visits);
    }

    void compact() const {
        if (m_table.compact != nullptr) {
            m_probe.require("compact", [&](auto error) { return m_table.compact(self(), error); });
        }
    }

private:
    template <class List> static uint32_t count_of(const List& list) { return static_cast<uint32_t>(list.size()); }
    [[nodiscard]] void* self() const { return m_instance->self(); }

    Probe& m_probe;
    Subject::Instance m_instance;
    const preheat_cache& m_table;
    fs::path m_folder;
    std::mutex m_mutex;
    std::set<Key> m_written;
};

void check_results(Cache& cache) {
    const std::vector<Key> keys{{"plain", 0}, {"plain", 1}, {"plain", 2}, {"other", 0}, {"never", 0}};
    expect(cache.get(keys) == Values(keys.size()), "get", "found a value before any was put.");
    const Bytes value = noise(1000, 1);
    cache.put({{keys[0], value}, {keys[2], "two"}, {keys[3], "in another table"}});
    expect(cache.get(keys) == Values{value, {}, "two", "in another table", {}}, "get",
           "did not give just the values that were put, each at the index of its table and key.");
}

void check_replacing(Cache& cache) {
    const std::vector<Key> keys{{"order", 0}, {"order", 1}, {"order", 2}, {"order", 3}};
    cache.put({{keys[0], "an old value"}, {keys[1], "old", true}});
    cache.put({{keys[0], "new"}, {keys[1], "new", true}});
    expect(cache.get_one(keys[0]) == "new", "put", "did not replace a value.");
    expect(cache.get_one(keys[1]) == "old", "put", "did not heed `keep_existing`.");
    cache.put({{keys[2], "first"}, {keys[2], "last"}, {keys[3], "first"}, {keys[3], "last", true}});
    expect(cache.get({keys[2], keys[3]}) == Values{"last", "first"}, "put", "did not store entries in their order.");
}

void check_erasing(Cache& cache) {
    const std::vector<Key> keys{{"erased", 0}, {"erased", 1}, {"spared", 0}};
    cache.put({{keys[0], "a"}, {keys[1], "b"}, {keys[2], "c"}});
    cache.erase({{"erased", 9}, {"never", 0}, keys[0]});
    expect(cache.get(keys) == Values{{}, "b", "c"}, "erase", "did not erase its keys and no others.");
    cache.compact();
    expect(cache.get(keys) == Values{{}, "b", "c"}, "compact", "changed what the cache holds.");
}

void check_walks(Cache& cache) {
    Cache::Visits values;
    Cache::Visits sizes;
    std::vector<Entry> entries{{{"walked_not", 0}, "in a table whose name starts alike"}};
    for (uint32_t number = 0; number != 20; ++number) {
        const Entry& entry = entries.emplace_back(Entry{{"walked", number}, noise(number + 1, number)});
        const preheat_key key = entry.key.abi();
        const Bytes hash(key.hash, key.hash + PREHEAT_KEY_SIZE);
        values.emplace(hash, entry.value);
        sizes.emplace(hash, std::to_string(entry.value.size()));
    }
    cache.put(entries);
    expect(cache.walk("never", true).empty(), "iterate", "visited entries of a table that was never written to.");
    expect(cache.walk("walked", true) == values, "iterate", "did not visit each entry of one table once.");
    expect(cache.walk("walked", false) == sizes, "iterate", "gave wrong keys or sizes without `wants_values`.");
    expect(cache.walk("walked", true, 3).size() == 3, "iterate", "went on after the visitor had returned 0.");
}

void check_empty(Cache& cache) {
    cache.put({});
    cache.erase({});
    (void)cache.get({});
    cache.put({{{"empty", 0}, ""}});
    expect(cache.get_one({"empty", 0}) == "", "get", "did not find an empty value.");
    expect(cache.walk("empty", true).size() == 1, "iterate", "did not visit an empty value.");
}

void check_large(Cache& cache) {
    const Bytes large = noise(large_bytes, 2);
    cache.put({{{"large", 0}, large}});
    expect(cache.get_one({"large", 0}) == large, "get", "did not give back a value of {} MiB.", large_bytes >> 20);
    std::vector<Entry> entries(many);
    std::vector<Key> keys(many);
    Values values(many);
    for (uint32_t number = 0; number != many; ++number) {
        entries[number] = {keys[number] = {"many", number}, *(values[number] = noise(40, number))};
    }
    cache.put(entries);
    expect(cache.get(keys) == values, "get", "did not give back the {} entries of one put.", many);
    expect(cache.walk("many", false).size() == many, "iterate", "did not visit each of {} entries once.", many);
}

void check_classes(Cache& cache) {
    for (const Key& key : {Key{"local", 0, PREHEAT_TABLE_LOCAL}, Key{"precious", 0, PREHEAT_TABLE_PRECIOUS}}) {
        if (Values values; cache.try_get({key}, values).status != PREHEAT_UNSUPPORTED) {
            cache.put({{key, "kept"}});
            expect(cache.get_one(key) == "kept", "get", "lost a value of a {} table.", key.table);
        }
    }
}

void check_threads(Cache& cache) {
    Values winners(thread_count);
    on_threads(thread_count, [&](unsigned thread) {
        cache.put({{{"race", 0}, std::to_string(thread), true}});
        winners[thread] = cache.get_one({"race", 0});
        for (uint32_t round = 0; round != thread_rounds; ++round) {
            const Key key{"threads", round * thread_count + thread};
            const Bytes value = noise(5000, key.number);
            cache.put({{key, value}});
            expect(cache.get_one(key) == value, "get", "gave a wrong value while other threads made calls.");
            if (round % 2 == 1) {
                cache.erase({key});
            } else if (round % 16 == 0) {
                (void)cache.walk("threads", true);
                cache.compact();
            }
        }
    });
    expect(std::ranges::count(winners, winners[0]) == thread_count, "put",
           "let two threads' values win one key, though both had `keep_existing`.");
    expect(cache.walk("threads", false).size() == thread_count * thread_rounds / 2, "put",
           "entries were lost or came back while several threads made calls.");
}

// A put holds two keys with one rising value. Once either shows, the other must.
void check_all_or_none(Cache& cache) {
    const std::array<Key, 2> keys{{{"pair", 0}, {"pair", 1}}};
    std::atomic<bool> writing = true;
    // Readers that never stopped would hide a writer that hangs.
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{5};
    on_threads(3, [&](unsigned thread) {
        for (uint32_t round = 0; thread == 2 && round != thread_rounds; ++round) {
            cache.put({{keys[0], format("{:04}", round)}, {keys[1], format("{:04}", round)}});
            writing = round + 1 != thread_rounds;
        }
        while (writing && std::chrono::steady_clock::now() < end) {
            const Value first = cache.get_one(keys[thread]);
            expect(cache.get_one(keys[1 - thread]) >= first, "put", "another thread saw a part of its entries.");
        }
    });
}

void check_place(const Subject& subject, Cache& cache) {
    cache.put({{{"place", 0}, "of one game"}});
    expect(!Cache{subject, "other"}.get_one({"place", 0}), "get", "found a value that was put for another game.");
    if (!exists(cache.folder())) {
        return;
    }
    for (const fs::path& file : fs::directory_iterator{cache.folder()}) {
        const std::string name = file.filename().string();
        expect(name.starts_with("cache."), "open", "made \"{}\", whose name does not start with \"cache.\".", name);
    }
    // The check's temporary folder shows how private a folder can be on this system.
    const fs::perms shared = fs::status(cache.folder()).permissions() & ~fs::status(subject.task.folder).permissions();
    expect((shared & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none, "open",
           "made the game's folder open to other users.");
}

void check_errors(const Subject& subject) {
    platform::make_folders(subject.place(""));
    platform::write_new_file(subject.place("a file"), {});
    const Subject::Instance instance = subject.create();
    const std::string game = flags_of(subject.task).game;
    const std::string folder = subject.place("a file/game").string();
    const preheat_cache_place place{sizeof place, game.c_str(), folder.c_str()};
    // A cache that needs no folder may succeed here.
    subject.probe.attempt(
        "open", [&](auto error) { return instance->table<preheat_cache>().open(instance->self(), &place, error); });
}

const Key closed{"lasting", 0};
const Key abandoned{"lasting", 1};

std::optional<Bytes> first_pass(const Subject& subject) {
    Probe& probe = subject.probe;
    std::optional<Cache> cache;
    if (!probe.rule("open", [&] { cache.emplace(subject); }) ||
        !probe.rule("results", [&] { check_results(*cache); })) {
        return std::nullopt;
    }
    const std::initializer_list<std::pair<const char*, void (*)(Cache&)>> rules{
        {"replace", check_replacing}, {"erase", check_erasing},
        {"iterate", check_walks},     {"empty", check_empty},
        {"large", check_large},       {"table_classes", check_classes},
        {"threads", check_threads},   {"all_or_none", check_all_or_none}};
    for (const auto& rule : rules) {
        probe.rule(rule.first, [&] { rule.second(*cache); });
    }
    probe.rule("place", [&] { check_place(subject, *cache); });
    probe.rule("errors", [&] { check_errors(subject); });
    const bool goes_on = probe.rule("lasting", [&] {
        cache->erase_what_was_put();
        cache->put({{closed, "before destroy"}});
    });
    return goes_on ? std::optional<Bytes>{""} : std::nullopt;
}

} // namespace

std::optional<Bytes> check_cache(const Subject& subject) {
    if (subject.task.pass == 1) {
        return first_pass(subject);
    }
    subject.probe.rule("lasting", [&] {
        Cache cache{subject};
        if (subject.task.pass == 3) {
            const Value value = cache.get_one(abandoned);
            cache.erase({closed, abandoned});
            expect(value == "before a kill", "put", "an entry was lost when the process died after the call.");
        } else if (!cache.get_one(closed)) {
            subject.probe.unchecked("it keeps nothing for another process, so that was not tried with a kill.");
        } else {
            Cache{subject}.put({{abandoned, "from another instance"}});
            expect(cache.get_one(abandoned) == "from another instance", "get",
                   "did not find what another instance had put in the same place.");
            cache.put({{abandoned, "before a kill"}});
            subject.probe.leave("");
        }
    });
    return std::nullopt;
}

} // namespace preheat::plugin_check
