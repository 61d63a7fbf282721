// Stores on disks of their own, with one server behind them.
#include "host/core/base/packing.hpp"
#include "host/core/store/envelope.hpp"
#include "host/shaders/translate/question_recorder.hpp"
#include "host/shaders/translate/stages.hpp"
#include "tests/plugins/cache/redis_server.hpp"
#include "tests/support/scratch_cache.hpp"
#include "tests/support/translated_variants.hpp"

#include <boost/test/unit_test.hpp>

#include <list>
#include <numeric>
#include <random>
#include <thread>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::translate;
using store::Key;
using store::Store;
namespace tables = store::tables;

namespace {

const Hash root = hash_bytes("water.frag");
const Key file_key{tables::step_files, hash_bytes("file")};

Key numbered(int number) {
    return {tables::step_files, hash_bytes(std::to_string(number))};
}

struct Machine : ScratchCache {
    config::Config shared_config;
    std::atomic<int> warnings = 0;
    std::atomic<int> failures = 0;

    explicit Machine(const RedisServer& server, const std::string& timeout_ms = "60000")
        : shared_config{{.overrides = {server.setting(), "cache.redis.timeout_ms=" + timeout_ms}}} {
        log.set_level(Log::Level::debug);
        log.add_listener([this](Log::Level level, const std::string& line) {
            warnings += level == Log::Level::warning;
            failures += contains(line, "cache \"redis\"");
        });
    }

    [[nodiscard]] std::unique_ptr<store::Backend> server() const {
        return std::make_unique<store::Backend>(*plugin_list.find(PREHEAT_KIND_CACHE, "redis"), shared_config,
                                                folder.path());
    }
    [[nodiscard]] Store join() const {
        auto local = backend();
        local->set_shared(server());
        return {std::move(local), log};
    }
    void set_on_server(const Key& key, Bytes value) const {
        server()->put(std::array{store::Backend::Entry{key, std::move(value)}});
    }
};

struct Farm {
    RedisServer server;
    Machine first{server};
    Machine second{server};
};

// Bit N of `variant` says whether the macro N is defined.
Answerer game_of(unsigned variant) {
    return [variant](const Question& question) {
        return Answer{(variant >> std::stoi(question.name) & 1) != 0 ? PREHEAT_REPLY_GIVEN : PREHEAT_REPLY_NONE, {}};
    };
}

void learn(Store& store, unsigned variant) {
    const Answerer game = game_of(variant);
    QuestionRecorder recorder{game};
    for (const char* name : {"0", "1", "2", "3", "4"}) {
        recorder.ask({"macro", name});
    }
    Records{store, tables::records}.learn(root, {recorder.steps(), std::to_string(variant)});
}

// How many of the 32 variants are found. None may be wrong.
int records_in(Store&& store) {
    int found = 0;
    for (unsigned variant = 0; variant != 32; ++variant) {
        if (const auto result = Records{store, tables::records}.find(root, game_of(variant)).result) {
            BOOST_TEST(*result == std::to_string(variant));
            ++found;
        }
    }
    return found;
}

// Four variants of one material, which are stored as edits to one another.
const std::vector<Stage>& variants() {
    static const std::vector<Stage> stages = [] {
        constexpr auto feature_sets = std::to_array<uint8_t>({0xff, 0xfe, 0xfd, 0xfb});
        std::vector<Stage> made = translated_variants(feature_sets);
        for (size_t i = 0; i < made.size(); ++i) {
            made[i].translator_data = std::to_string(feature_sets.at(i));
        }
        return made;
    }();
    return stages;
}

// The first is the base of the others.
void put_stages(Store&& store, const std::vector<size_t>& order) {
    const Stages stages{store, 0};
    const Hash base = id_of(variants()[order[0]]).module;
    for (const size_t variant : order) {
        const StageId id = id_of(variants()[variant]);
        stages.put(id, variants()[variant], variant != order[0] ? std::optional{base} : std::nullopt);
    }
}

// The variants that are served, as digits. None may be wrong.
std::string stages_in(Store&& store) {
    std::string served;
    for (size_t variant = 0; variant != variants().size(); ++variant) {
        if (const auto stage = Stages{store, 0}.get(id_of(variants()[variant]))) {
            BOOST_TEST((*stage == variants()[variant]));
            served += std::to_string(variant);
        }
    }
    return served;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(the_shared_cache, Farm)

BOOST_AUTO_TEST_CASE(a_put_goes_to_both_and_a_hit_on_the_server_is_kept) {
    Store store = first.join();
    store.put(file_key, "old");
    store.put(file_key, "new");
    store.put_if_absent(file_key, "late");
    store.put_if_absent(numbered(1), "one");
    store.flush();
    BOOST_TEST((first.open().get(file_key) == "new"));
    BOOST_TEST((second.join().get(file_key) == "new"));
    BOOST_TEST(second.join().holds(numbered(1)));
    BOOST_TEST(!second.join().holds(numbered(2)));
    BOOST_TEST((second.open().get(file_key) == "new" && second.open().get(numbered(1)) == "one"));
}

BOOST_AUTO_TEST_CASE(local_and_precious_tables_and_erasing_never_reach_the_server) {
    first.join().put(file_key, "shared");
    const int before = server.calls();
    {
        Store store = first.join();
        for (const store::Table& table : tables::all) {
            if (table.table_class != PREHEAT_TABLE_SHAREABLE) {
                BOOST_TEST(!store.get({table, root}));
                store.put({table, root}, "mine");
                store.flush();
                BOOST_TEST((store.get({table, root}) == "mine"));
            }
        }
        const Records failures{store, tables::failed_translations};
        BOOST_TEST(!failures.find(file_key.hash, game_of(0)).result);
        failures.learn(file_key.hash, {{}, "failed"});
        store.erase(file_key);
        BOOST_TEST(store.keys(tables::step_files).empty());
    }
    BOOST_TEST(server.calls() == before);
    BOOST_TEST(first.warnings == 0);
}

BOOST_AUTO_TEST_CASE(local_damage_shows_to_upkeep_and_is_healed_from_the_server_at_the_next_use) {
    put_stages(first.join(), {0, 1});
    const StageId base = id_of(variants()[0]);
    const std::array damaged{Key{tables::modules, base.module}, Key{tables::own_bytes, *base.translator_data}};
    const int before = server.calls();
    for (const Key& key : damaged) {
        first.set_raw(key, "damaged");
        BOOST_TEST(!first.join().holds(key));
    }
    {
        Store store = first.join();
        BOOST_TEST(!(Stages{store, 0}.spirv(id_of(variants()[1]).module)));
    }
    BOOST_TEST(server.calls() == before);
    BOOST_TEST(stages_in(first.join()) == "01");
}

BOOST_AUTO_TEST_CASE(a_damaged_value_is_a_miss_that_any_write_heals) {
    for (const Bytes& damaged : {Bytes{}, Bytes{"something else"}, store::seal(root, "of another key")}) {
        first.set_on_server(file_key, damaged);
        BOOST_TEST(!Machine{server}.join().get(file_key));
        first.join().put_if_absent(file_key, "value");
        BOOST_TEST((Machine{server}.join().get(file_key) == "value"));
    }
}

BOOST_AUTO_TEST_CASE(a_value_of_a_newer_format_is_a_miss_and_stays) {
    const Bytes newer = newer_envelope(file_key);
    first.set_on_server(file_key, newer);
    BOOST_TEST(!first.join().get(file_key));
    first.join().put(file_key, "ours");
    BOOST_TEST((server.ask({"get", server.keys().at(0)}) == newer));
}

BOOST_AUTO_TEST_CASE(machines_that_race_for_one_tree_lose_no_record) {
    std::mt19937 random{1};
    for (int round = 0; round != 4; ++round) {
        server.ask({"flushall"});
        std::vector<unsigned> order(32);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, random);
        {
            std::list<Machine> machines;
            std::list<std::jthread> threads;
            for (size_t start = 0; start != 32; start += 8) {
                threads.emplace_back([&order, start, &machine = machines.emplace_back(server)] {
                    Store store = machine.join();
                    for (const unsigned variant : std::span{order}.subspan(start, 8)) {
                        learn(store, variant);
                    }
                });
            }
        }
        BOOST_TEST(server.keys("records").size() == 32U);
        BOOST_TEST(records_in(Machine{server}.join()) == 32);
    }
}

BOOST_AUTO_TEST_CASE(a_machine_that_joins_later_gives_what_it_uses_and_takes_the_rest) {
    {
        Store alone = first.open();
        Store joined = second.join();
        for (unsigned variant = 0; variant != 16; ++variant) {
            learn(alone, variant);
            learn(joined, 31 - variant);
        }
        alone.put(file_key, "value");
        alone.put({tables::families, root}, "family");
    }
    put_stages(first.open(), {0, 1, 2});
    put_stages(second.join(), {1, 0, 3});

    BOOST_TEST(records_in(first.join()) == 32);
    BOOST_TEST(stages_in(first.join()) == "0123");
    BOOST_TEST((first.join().get(file_key) == "value"));
    const Machine third{server};
    BOOST_TEST(records_in(third.join()) == 32);
    BOOST_TEST(stages_in(third.join()) == "0123");
    BOOST_TEST((third.join().get(file_key) == "value"));
    for (const Machine* machine : std::array<const Machine*, 2>{&first, &third}) {
        BOOST_TEST(records_in(machine->open()) == 32);
        BOOST_TEST(stages_in(machine->open()) == "0123");
        BOOST_TEST((machine->open().get({tables::families, root}) == "family"));
    }
}

BOOST_AUTO_TEST_CASE(a_variant_comes_with_its_base_and_stays_small) {
    put_stages(first.join(), {0, 1});
    Store store = second.join();
    const Stages stages{store, 0};
    const Hash base = id_of(variants()[0]).module;
    stages.put(id_of(variants()[2]), variants()[2], base);
    for (const size_t variant : {1, 2}) {
        BOOST_TEST(stages.holds(id_of(variants()[variant])));
        BOOST_TEST((stages.modules_needed_by(id_of(variants()[variant]).module) == std::vector{base}));
    }
}

BOOST_AUTO_TEST_CASE(a_variant_whose_base_is_evicted_is_replaced_by_one_with_another_base) {
    put_stages(first.join(), {0, 1});
    server.ask({"del", "preheat:1:default:modules:" + id_of(variants()[0]).module.hex()});
    BOOST_TEST(stages_in(Machine{server}.join()) == "");
    put_stages(second.join(), {2, 1});
    BOOST_TEST(stages_in(Machine{server}.join()) == "12");
}

BOOST_AUTO_TEST_CASE(any_one_key_that_is_evicted_or_damaged_costs_only_misses_until_a_machine_uses_it) {
    for (const unsigned variant : {0, 1, 3, 2}) {
        Store store = first.join();
        learn(store, variant);
    }
    put_stages(first.join(), {0, 1});
    const auto entries_in = [](const Machine& machine) {
        return records_in(machine.join()) + static_cast<int>(stages_in(machine.join()).size());
    };
    const auto keys = server.keys();
    BOOST_TEST(keys.size() == 8U);
    for (const std::string& key : keys) {
        for (const Command& harm : {Command{"del", key}, Command{"append", key, "x"}}) {
            server.ask(harm);
            BOOST_TEST(entries_in(Machine{server}) < 6);
            BOOST_TEST(entries_in(first) == 6);
            BOOST_TEST(entries_in(Machine{server}) == 6);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_frozen_server_costs_no_time_out_for_each_key_and_is_used_again_when_it_answers) {
    first.join().put(file_key, "theirs");
    Machine hasty{server, "100"};
    Store store = hasty.join();
    server.freeze();
    for (int number = 0; number != 200; ++number) {
        BOOST_TEST(!store.get(numbered(number)));
        store.put(numbered(number), "ours");
    }
    store.flush();
    BOOST_TEST((hasty.open().get(numbered(199)) == "ours"));
    BOOST_TEST(hasty.failures < 50);
    BOOST_TEST(!store.get(file_key));

    server.thaw();
    BOOST_TEST(eventually([&] { return store.get(file_key) == "theirs"; }));
    BOOST_TEST(hasty.warnings == 1);
}

BOOST_AUTO_TEST_CASE(a_restarted_server_gets_what_was_made_while_it_was_down) {
    Store store = first.join();
    BOOST_TEST(!store.get(file_key));
    server.kill();
    store.put(file_key, "value");
    learn(store, 5);
    store.flush();
    BOOST_TEST((first.open().get(file_key) == "value"));

    server.start();
    BOOST_TEST(eventually([&] { return server.keys().size() == 2; }));
    BOOST_TEST(records_in(second.join()) == 1);
    BOOST_TEST(first.warnings == 1);
}

BOOST_AUTO_TEST_CASE(writes_past_the_limit_wait_for_a_server_that_works_and_are_left_out_for_one_that_is_down) {
    const auto put_many = [](Store& store) {
        for (int number = 0; number != 50; ++number) {
            store.put(numbered(number), Bytes(2 << 20, 'a'));
        }
        store.flush();
    };
    {
        Store store = first.join();
        put_many(store);
        BOOST_TEST(server.keys().size() == 50U);
        server.kill();
        put_many(store);
        server.start();
    }
    BOOST_TEST(server.keys().size() < 35U);
}

BOOST_AUTO_TEST_CASE(a_server_that_refuses_writes_is_still_read) {
    first.join().put(file_key, "value");
    server.ask({"acl", "setuser", "default", "-@write"});
    Store store = second.join();
    store.put(numbered(1), "refused");
    store.flush();
    BOOST_TEST(second.warnings == 1);
    BOOST_TEST((store.get(file_key) == "value" && store.get(numbered(1)) == "refused"));
}

BOOST_AUTO_TEST_SUITE_END()
