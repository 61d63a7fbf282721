#include "tests/plugins/cache/cache.hpp"
#include "tests/plugins/cache/redis_server.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/plugin.hpp>

#include <atomic>
#include <csignal>
#include <list>
#include <thread>

using namespace preheat;
using namespace preheat::test;
namespace fs = std::filesystem;

namespace {

struct Memory {
    Cache cache{"memory"};
};
struct Sqlite {
    Cache cache{"sqlite"};
};
#ifdef PREHEAT_HAS_REDIS
struct Redis {
    RedisServer server;
    Cache cache{"redis", {server.setting()}};
};
using Backends = std::tuple<Memory, Sqlite, Redis>;
#else
using Backends = std::tuple<Memory, Sqlite>;
#endif

struct Place {
    TempFolder temp;
    fs::path folder = temp / "caches/my game";
    fs::path file = folder / "cache.sqlite";

    [[nodiscard]] Command user(Command words) const {
        words.insert(words.begin(), {build_folder() / "tests/bin/cache_user", folder});
        return words;
    }

    void fill(uint64_t batches) const {
        Cache cache{"sqlite"};
        cache.open(folder);
        for (uint64_t number = 0; number != batches; ++number) {
            cache.put(batch(0, number));
        }
    }

    [[nodiscard]] uint64_t bytes_on_disk() const {
        uint64_t bytes = 0;
        for (const auto& entry : fs::directory_iterator{folder}) {
            bytes += entry.file_size();
        }
        return bytes;
    }
};

bool holds(const Cache& cache, const std::vector<Cache::Entry>& entries) {
    return std::all_of(entries.begin(), entries.end(),
                       [&](const auto& entry) { return cache.get(entry.key) == entry.value; });
}

std::string failure_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "(no failure)";
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(every_cache, Place)

BOOST_AUTO_TEST_CASE_TEMPLATE(get_gives_what_was_put_under_that_table_and_key, Backend, Backends) {
    Backend backend;
    Cache& cache = backend.cache;
    const Bytes large = noise(1, 300'000);
    const Bytes zeros(3, '\0');
    cache.open(folder).put({{key(1), large}, {key(2), ""}, {key(3), zeros}, {key(1, "other"), "elsewhere"}});
    const auto values = cache.get_all({key(9), key(1), key(2), key(3), key(1, "other"), key(2, "other"), key(3)});
    BOOST_TEST((values == std::map<uint32_t, Bytes>{{1, large}, {2, ""}, {3, zeros}, {4, "elsewhere"}, {6, zeros}}));
    cache.put({});
    BOOST_TEST(cache.get_all({}).empty());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(entries_replace_or_keep_a_value_in_their_order, Backend, Backends) {
    Backend backend;
    Cache& cache = backend.cache;
    cache.open(folder).put({{key(1), "old"}, {key(2), "old"}});
    cache.put({{key(1), "new"}, {key(2), "new", true}, {key(3), "first", true}, {key(3), "second", true}});
    cache.put({{key(4), "first"}, {key(4), "second"}});
    BOOST_TEST(holds(cache, {{key(1), "new"}, {key(2), "old"}, {key(3), "first"}, {key(4), "second"}}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(erase_removes_only_its_keys, Backend, Backends) {
    Backend backend;
    Cache& cache = backend.cache;
    cache.open(folder).put({{key(1), "a"}, {key(2), "b"}, {key(1, "other"), "c"}});
    cache.erase({key(1), key(7), key(1, "never_written")});
    cache.compact();
    BOOST_TEST(holds(cache, {{key(1), "(miss)"}, {key(2), "b"}, {key(1, "other"), "c"}}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_walk_visits_each_entry_of_one_table_until_it_is_ended, Backend, Backends) {
    Backend backend;
    Cache& cache = backend.cache;
    cache.open(folder).put({{key(1, "stage"), "before"}, {key(1, "stages_2"), "after"}});
    const auto entries = batch(0, 0);
    cache.put(entries);
    for (const bool wants_values : {true, false}) {
        auto left = entries;
        cache.iterate("stages", wants_values, [&](const preheat_key& seen, preheat_bytes value) {
            BOOST_TEST(seen.table.name == "stages");
            BOOST_TEST(std::erase_if(left, [&](const Cache::Entry& entry) {
                           return std::memcmp(entry.key.hash, seen.hash, sizeof seen.hash) == 0 &&
                                  entry.value.size() == value.size && (!wants_values || entry.value == view(value));
                       }) == 1U);
            return true;
        });
        BOOST_TEST(left.empty());
    }
    int visits = 0;
    cache.iterate("stages", true, [&](const preheat_key&, preheat_bytes) { return ++visits < 3; });
    BOOST_TEST(visits == 3);
    BOOST_TEST(cache.count("never_written") == 0U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_thread_sees_half_of_a_put, Backend, Backends) {
    Backend backend;
    Cache& cache = backend.cache;
    cache.open(folder).put({{key(1), "start"}, {key(2), "start"}});
    std::atomic<int> torn = 0;
    std::vector<std::jthread> threads;
    for (uint64_t thread = 0; thread != 4; ++thread) {
        threads.emplace_back([&, thread] {
            for (uint64_t round = 0; round != 300; ++round) {
                const Bytes value = noise(thread * 1000 + round, 200);
                cache.put({{key(1), value}, {key(2), value}});
                const auto values = cache.get_all({key(1), key(3), key(4), key(5), key(2)});
                torn += values.at(0) != values.at(4);
            }
        });
    }
    threads.clear();
    BOOST_TEST(torn == 0);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(the_sqlite_cache, Place)

BOOST_AUTO_TEST_CASE(entries_last_in_folders_that_only_the_user_can_read) {
    fill(1);
    BOOST_TEST(holds(Cache{"sqlite"}.open(folder), batch(0, 0)));
    BOOST_TEST((fs::status(folder).permissions() == fs::perms::owner_all));
    BOOST_TEST((fs::status(folder.parent_path()).permissions() == fs::perms::owner_all));
}

BOOST_AUTO_TEST_CASE(processes_that_race_to_begin_the_file_lose_nothing) {
    for (const bool damaged : {false, true}) {
        if (damaged) {
            write_file(file, noise(0, 5000));
        }
        std::list<Process> writers;
        for (int writer = 0; writer != 6; ++writer) {
            writers.emplace_back(user({"write", std::to_string(writer), "20"}));
        }
        for (Process& writer : writers) {
            const Outcome outcome = writer.wait();
            BOOST_TEST(outcome.status == 0, outcome.out);
        }
        Cache cache{"sqlite"};
        BOOST_TEST(cache.open(folder).count() == 6 * 20 * batch(0, 0).size());
        BOOST_TEST(holds(cache, batch(5, 19)));
        BOOST_TEST(!exists(folder / "cache.sqlite.damaged-2"));
    }
}

BOOST_AUTO_TEST_CASE(a_kill_keeps_every_put_that_returned_and_no_part_of_another) {
    size_t before = 0;
    for (const size_t writer : {1, 30, 150}) {
        Process process{user({"write", std::to_string(writer), "100000"})};
        BOOST_TEST_REQUIRE(eventually([&] { return process.err_so_far().size() >= writer; }));
        kill(process.id(), SIGKILL);
        const Outcome outcome = process.wait();
        BOOST_TEST_REQUIRE(outcome.status == 128 + SIGKILL);

        Cache cache{"sqlite"};
        cache.open(folder);
        size_t whole = 0;
        while (holds(cache, batch(writer, whole))) {
            ++whole;
        }
        BOOST_TEST(whole >= outcome.err.size());
        before += whole * batch(0, 0).size();
        BOOST_TEST(cache.count() == before);
    }
}

BOOST_AUTO_TEST_CASE(a_held_lock_fails_a_write_in_time_and_holds_up_no_read) {
    fill(1);
    Process holder{user({"hold"})};
    BOOST_TEST_REQUIRE(eventually([&] { return !holder.err_so_far().empty(); }));
    Cache cache{"sqlite", {"cache.sqlite.lock_wait_ms=20"}};
    BOOST_TEST(holds(cache.open(folder), batch(0, 0)));
    BOOST_TEST(
        contains(failure_of([&] { cache.put(batch(0, 1)); }), "another process has held it for more than 20 ms"));

    kill(holder.id(), SIGKILL);
    holder.wait();
    cache.put(batch(0, 1));
    BOOST_TEST(holds(cache, batch(0, 1)));
}

BOOST_AUTO_TEST_CASE(a_slow_reader_holds_up_no_other_call) {
    fill(1);
    Cache cache{"sqlite"};
    bool served = false;
    cache.open(folder).iterate("stages", true, [&](const preheat_key&, preheat_bytes) {
        const std::jthread other{[&] {
            cache.put(batch(0, 1));
            served = holds(cache, batch(0, 1));
        }};
        return false;
    });
    BOOST_TEST(served);
}

BOOST_AUTO_TEST_CASE(a_newer_format_is_refused_and_left_as_it_is) {
    fill(1);
    BOOST_TEST_REQUIRE(run(user({"sql", "PRAGMA user_version = 2; ALTER TABLE entries RENAME TO later"})).status == 0);
    const Bytes before = read_file(file);
    BOOST_TEST(contains(failure_of([&] { Cache{"sqlite"}.open(folder); }), file.string() + ": has format 2"));
    BOOST_TEST((read_file(file) == before));
}

BOOST_AUTO_TEST_CASE(a_file_that_is_no_cache_is_set_aside_and_a_new_one_begun) {
    fill(4);
    const Bytes good = read_file(file);
    remove(file);
    BOOST_TEST_REQUIRE(run(user({"sql", "CREATE TABLE entries (theirs)"})).status == 0);
    const Bytes foreign = read_file(file);

    int number = 0;
    for (const Bytes& bad : {noise(0, 5000), Bytes{"some text"}, good.substr(0, good.size() / 2),
                             good.substr(0, 4096) + noise(0, good.size() - 4096), foreign}) {
        write_file(file, bad);
        write_file(folder / "cache.sqlite.lock", bad);
        Cache cache{"sqlite"};
        cache.open(folder).put(batch(1, 0));
        BOOST_TEST(holds(cache, batch(1, 0)));
        BOOST_TEST((read_file(folder / ("cache.sqlite.damaged-" + std::to_string(++number))) == bad));
    }
}

BOOST_AUTO_TEST_CASE(damage_that_is_met_in_use_is_gone_at_the_next_start) {
    fill(40);
    Bytes bytes = read_file(file);
    const size_t quarter = bytes.size() / 4;
    write_file(file, bytes.replace(2 * quarter, quarter, noise(0, quarter)));
    {
        Cache cache{"sqlite"};
        BOOST_TEST(holds(cache.open(folder), batch(0, 0)));
        BOOST_TEST(contains(failure_of([&] { holds(cache, batch(0, 25)); }), "The next start sets it aside"));
    }
    fill(40);
    BOOST_TEST(holds(Cache{"sqlite"}.open(folder), batch(0, 25)));
    BOOST_TEST(!exists(folder / "cache.sqlite.damaged-2"));
}

BOOST_AUTO_TEST_CASE(equal_values_add_nothing_and_compact_gives_room_back) {
    fill(100);
    const Bytes before = read_file(file);
    fill(100);
    BOOST_TEST((read_file(file) == before));

    Cache cache{"sqlite"};
    cache.open(folder);
    for (uint64_t number = 0; number != 99; ++number) {
        for (const Cache::Entry& entry : batch(0, number)) {
            cache.erase({entry.key});
        }
    }
    cache.compact();
    BOOST_TEST(bytes_on_disk() < before.size() / 10);
    BOOST_TEST(holds(cache, batch(0, 99)));
}

BOOST_AUTO_TEST_CASE(erasing_much_gives_room_back_as_it_goes) {
    Cache{"sqlite"}.open(folder).put({{key(1), Bytes(5 << 20, 'a')}, {key(2), "stays"}});
    Cache{"sqlite"}.open(folder).erase({key(1)});
    BOOST_TEST(file_size(file) < 1U << 20);
    BOOST_TEST(Cache{"sqlite"}.open(folder).get(key(2)) == "stays");
}

BOOST_AUTO_TEST_CASE(a_full_disk_fails_one_whole_put_and_names_the_file) {
    const Outcome outcome = run(user({"fill"}));
    BOOST_TEST(contains(outcome.out, file.string() + ": "), outcome.out);
    BOOST_TEST(contains(outcome.out, "full"), outcome.out);
    BOOST_TEST(!outcome.err.empty());
    BOOST_TEST(Cache{"sqlite"}.open(folder).count() == outcome.err.size() * batch(0, 0).size());
}

BOOST_AUTO_TEST_CASE(a_path_that_is_too_long_for_sqlite_is_named_as_that) {
    const auto folder_of = [&](size_t bytes) {
        const fs::path parent = temp.path() / std::string(200, 'a') / std::string(200, 'b');
        return parent / std::string(bytes - parent.string().size() - 1, 'c');
    };
    const size_t longest = 504 - std::strlen("/cache.sqlite.lock");
    Cache{"sqlite"}.open(folder_of(longest)).put(batch(0, 0));
    BOOST_TEST(holds(Cache{"sqlite"}.open(folder_of(longest)), batch(0, 0)));
    BOOST_TEST(contains(failure_of([&] { Cache{"sqlite"}.open(folder_of(longest + 1)); }), "more than the 504 bytes"));
}

BOOST_AUTO_TEST_CASE(a_folder_that_cannot_be_written_is_named) {
    constexpr auto read_only = fs::perms{0555};
    permissions(temp.path(), read_only);
    BOOST_TEST(
        contains(run(user({"unprivileged"})).out, "caches: the cache's folder cannot be made: Permission denied"));

    permissions(temp.path(), fs::perms{0755});
    create_directories(folder);
    permissions(folder, read_only);
    const std::string message = run(user({"unprivileged"})).out;
    BOOST_TEST((contains(message, folder.string()) && contains(message, "read-only")), message);
}

BOOST_AUTO_TEST_SUITE_END()
