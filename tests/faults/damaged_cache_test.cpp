// The cache's file, damaged or taken away, as the host sees it through the sqlite plugin.
#include "host/core/base/error.hpp"
#include "host/core/store/envelope.hpp"
#include "tests/host/tools/recipe/kill_at_call.hpp"
#include "tests/plugins/cache/cache.hpp"
#include "tests/support/scratch_cache.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <random>
#include <thread>

using namespace preheat;
using namespace preheat::test;
namespace fs = std::filesystem;
namespace tables = store::tables;

namespace {

constexpr size_t page_bytes = 4096;
constexpr char index_leaf = 10;

using Entry = store::Backend::Entry;

struct Damage : ScratchCache {
    fs::path file = folder / "cache.sqlite";
    std::vector<Entry> lasting;
    std::vector<Entry> local;
    Bytes whole;

    // Values of every length that a page treats in its own way. Like the host's, two local tables share their keys.
    Damage() {
        for (const size_t size : {0, 4000, 4026, 4030, 4600, 8000, 13000}) {
            lasting.push_back({{tables::modules, hash_bytes(std::to_string(size))}, noise(size, size)});
        }
        for (size_t number = 0; number != 50; ++number) {
            const Hash hash = hash_bytes(noise(number, 20));
            lasting.push_back({{tables::pipelines, hash}, noise(1000 + number, 30 + 9 * number)});
            local.push_back({{tables::parts, hash}, noise(2000 + number, 40)});
            local.push_back({{tables::driver_data, hash}, noise(3000 + number, 60)});
        }
        fill();
        whole = read_file(file);
    }

    static void put(store::Store& store, std::span<const Entry> entries) {
        for (const Entry& entry : entries) {
            store.put(entry.key, entry.value);
        }
    }

    void fill() const {
        store::Store store = open();
        put(store, lasting);
        put(store, local);
    }

    void lay_down(const Bytes& bytes) const {
        remove_all(folder.path());
        write_file(file, bytes);
    }

    // Any other is a miss: no value may be wrong.
    static size_t hits(store::Store& store, std::span<const Entry> entries) {
        return static_cast<size_t>(std::ranges::count_if(entries, [&](const Entry& entry) {
            const auto value = store.get(entry.key);
            if (value && *value != entry.value) {
                BOOST_ERROR("a wrong value from " << entry.key.table.name);
            }
            return value.has_value();
        }));
    }
    [[nodiscard]] size_t hits(std::span<const Entry> entries) const {
        store::Store store = open();
        return hits(store, entries);
    }

    // A run that reads, lists and compacts everything, and so meets whatever damage there is.
    void use() const {
        store::Store store = open();
        hits(store, lasting);
        hits(store, local);
        try {
            BOOST_TEST(store.keys(tables::pipelines).size() <= lasting.size());
            store.backend()->compact();
        } catch (const Error& error) {
            BOOST_TEST(contains(error.what(), file.string()));
        }
    }

    // One more run may find damage that only a write meets.
    [[nodiscard]] bool heals() const {
        for (int runs = 0; runs != 2; ++runs) {
            fill();
            store::Store store = open();
            if (hits(store, lasting) + hits(store, local) == lasting.size() + local.size()) {
                return true;
            }
        }
        return false;
    }

    // Those that lie in one piece, which all small ones do.
    [[nodiscard]] std::vector<Entry> readable_in(const Bytes& bytes) const {
        std::vector<Entry> readable;
        std::ranges::copy_if(lasting, std::back_inserter(readable), [&](const Entry& entry) {
            return contains(bytes, Bytes{entry.key.hash.view()} + store::seal(entry.key.hash, entry.value));
        });
        return readable;
    }

    [[nodiscard]] Bytes flipped(size_t at, unsigned bit) const {
        Bytes bytes = whole;
        bytes.at(at) = static_cast<char>(bytes.at(at) ^ (1 << bit));
        return bytes;
    }

    [[nodiscard]] Command user(Command words) const {
        words.insert(words.begin(), {build_folder() / "tests/bin/cache_user", folder.path()});
        return words;
    }
};

std::string failure_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no failure)";
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(damaged_cache, Damage)

BOOST_AUTO_TEST_CASE(without_its_header_and_the_tops_of_its_trees_all_is_kept_but_what_is_local) {
    const Bytes damaged = Bytes{whole}.replace(0, 4 * page_bytes, 4 * page_bytes, '\0');
    lay_down(damaged);
    BOOST_TEST(hits(lasting) == lasting.size());
    BOOST_TEST(hits(local) == 0U);
    BOOST_TEST((read_file(folder / "cache.sqlite.damaged-1") == damaged));

    open().erase(lasting[0].key);
    BOOST_TEST(hits(lasting) == lasting.size() - 1);
}

BOOST_AUTO_TEST_CASE(cut_anywhere_or_with_any_page_zeroed_it_keeps_what_can_be_read) {
    BOOST_TEST_REQUIRE(readable_in(whole).size() > 50U);
    for (size_t at = 0; at != whole.size(); at += page_bytes) {
        for (const Bytes& damaged :
             {whole.substr(0, at + at / page_bytes % 2 * 3000), Bytes{whole}.replace(at, page_bytes, page_bytes, 0)}) {
            BOOST_TEST_INFO_SCOPE("at " << at << " of " << damaged.size());
            lay_down(damaged);
            use();
            const std::vector<Entry> readable = readable_in(damaged);
            BOOST_TEST(hits(readable) == readable.size());
            BOOST_TEST(heals());
        }
    }
}

BOOST_AUTO_TEST_CASE(a_flipped_bit_gives_no_wrong_value_and_costs_at_most_its_page) {
    constexpr size_t most_on_a_page = 25;
    std::mt19937 random{9};
    const size_t schema = whole.find("tableentries");
    for (size_t round = 0; round != 220; ++round) {
        // Each byte of the header, then some of the schema, and of the starts of pages, and of all.
        const size_t at = round < 112   ? round
                          : round < 140 ? schema + random() % (page_bytes - schema)
                          : round < 180 ? random() % whole.size() / page_bytes * page_bytes + random() % 16
                                        : random() % whole.size();
        const unsigned bit = random() % 8;
        BOOST_TEST_INFO_SCOPE("bit " << bit << " at " << at);
        lay_down(flipped(at, bit));
        use();
        const bool has_no_rows = at < page_bytes || whole[at - at % page_bytes] == index_leaf;
        BOOST_TEST(hits(lasting) >= lasting.size() - (has_no_rows ? 0 : most_on_a_page));
        BOOST_TEST(heals());
    }
}

BOOST_AUTO_TEST_CASE(an_index_that_points_at_the_next_row_does_not_pass_that_off_as_driver_data) {
    // In the index a key is followed by its row's number, and the part with the same key has the one before.
    // Local entries are written in the order of their keys' first bytes.
    const Entry& data = std::ranges::min_element(local, {}, [](const Entry& one) { return one.key.hash.bytes[0]; })[1];
    const Bytes key = data.key.table.name + Bytes{data.key.hash.view()};
    const auto number = static_cast<char>(lasting.size() + 2);
    lay_down(boost::replace_all_copy(whole, key + number, key + static_cast<char>(number - 1)));
    BOOST_TEST(!open().get(data.key));
    BOOST_TEST(hits(lasting) == lasting.size());
    BOOST_TEST(heals());
}

BOOST_AUTO_TEST_CASE(a_recording_whose_key_is_damaged_in_the_index_comes_back) {
    const Bytes in_index = Bytes{lasting.back().key.hash.view()} + static_cast<char>(lasting.size());
    lay_down(boost::replace_all_copy(whole, in_index, Bytes{in_index}.replace(14, 2, "??")));
    BOOST_TEST(hits(lasting) == lasting.size() - 1);
    use();
    BOOST_TEST(hits(lasting) == lasting.size());
}

BOOST_AUTO_TEST_CASE(keys_that_a_page_of_the_index_hides_come_back) {
    size_t pages = 0;
    for (size_t at = 0; at != whole.size(); at += page_bytes) {
        if (whole[at] == index_leaf) {
            Bytes damaged = whole;
            damaged[at + 4] = 1; // How many keys it has.
            lay_down(damaged);
            pages += hits(lasting) < lasting.size() ? 1 : 0;
            use();
            BOOST_TEST(hits(lasting) == lasting.size());
        }
    }
    BOOST_TEST(pages != 0U);
}

BOOST_AUTO_TEST_CASE(rows_that_a_wrong_count_or_a_wrong_root_hides_come_back) {
    const size_t count_in_the_tables_root = 2 * page_bytes + 4;
    const size_t root_of_the_index = whole.find("entries\4") + 7;
    for (const size_t at : {count_in_the_tables_root, root_of_the_index}) {
        for (unsigned bit = 0; bit != 8; ++bit) {
            BOOST_TEST_INFO_SCOPE("bit " << bit << " at " << at);
            lay_down(flipped(at, bit));
            use();
            BOOST_TEST(hits(lasting) == lasting.size());
        }
    }
}

BOOST_AUTO_TEST_CASE(what_was_erased_or_replaced_does_not_come_back) {
    const std::span erased = std::span{lasting}.first(40);
    std::vector<store::Key> keys(erased.size());
    std::ranges::transform(erased, keys.begin(), &Entry::key);
    backend()->erase(keys);
    lasting.back().value = "newer";
    open().put(lasting.back().key, "newer");
    BOOST_TEST_REQUIRE(readable_in(read_file(file)).size() > lasting.size() - erased.size());

    lay_down(read_file(file).replace(0, 16, 16, 'x'));
    BOOST_TEST(hits(erased) == 0U);
    BOOST_TEST(hits(lasting) == lasting.size() - erased.size());
}

BOOST_AUTO_TEST_CASE(a_damaged_log_index_of_a_killed_game_costs_nothing) {
    const std::vector<Entry> late{{{tables::history, hash_bytes("late")}, noise(1, 9000)}};
    Bytes log_bytes;
    Bytes index;
    {
        store::Store store = open();
        put(store, late);
        store.flush();
        log_bytes = read_file(folder / "cache.sqlite-wal");
        index = read_file(folder / "cache.sqlite-shm");
    }
    const auto late_hits = [&](const Bytes& new_log, const Bytes& new_index) {
        lay_down(whole);
        write_file(folder / "cache.sqlite-wal", new_log);
        write_file(folder / "cache.sqlite-shm", new_index);
        BOOST_TEST(hits(lasting) + hits(local) == lasting.size() + local.size());
        return hits(late);
    };
    for (const Bytes& bad : {Bytes{}, index.substr(0, 50), Bytes(index.size(), 0), noise(0, index.size())}) {
        BOOST_TEST(late_hits(log_bytes, bad) == 1U);
    }
    BOOST_TEST(late_hits(Bytes(log_bytes.size(), 0), index) == 0U);
}

BOOST_AUTO_TEST_CASE(a_bad_byte_in_the_log_costs_at_most_its_page_and_a_log_that_is_cut_is_no_damage) {
    constexpr size_t frame_bytes = page_bytes + 24;
    constexpr size_t most_on_a_page = 8;
    std::vector<Entry> late;
    Bytes log_bytes;
    {
        store::Store store = open();
        for (size_t number = 0; number != 100; ++number) {
            late.push_back({{tables::pipelines, hash_bytes(noise(number, 9))}, noise(number, 500)});
            store.put(late.back().key, late.back().value);
            if (number % 25 == 24) {
                store.flush();
            }
        }
        log_bytes = read_file(folder / "cache.sqlite-wal");
    }
    const auto lay_down_log = [&](const Bytes& bytes) {
        lay_down(whole);
        write_file(folder / "cache.sqlite-wal", bytes);
    };
    std::mt19937 random{3};
    for (size_t round = 0; round != 120; ++round) {
        // Each byte of the log's header and of its first frame's, then some of other frames' headers, and of all.
        const size_t at = round < 56   ? round
                          : round < 90 ? 32 + random() % (log_bytes.size() / frame_bytes) * frame_bytes + random() % 24
                                       : random() % log_bytes.size();
        BOOST_TEST_INFO_SCOPE("at " << at);
        Bytes damaged = log_bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ (1 << random() % 8));
        lay_down_log(damaged);
        BOOST_TEST(hits(late) + hits(lasting) >= late.size() + lasting.size() - most_on_a_page);
    }
    for (size_t size = 56; size < log_bytes.size(); size += frame_bytes) {
        // As after a kill between a frame's header and its page, where older bytes follow.
        lay_down_log(log_bytes.substr(0, size) + Bytes(2 * frame_bytes, 'x'));
        BOOST_TEST(hits(local) == local.size());
    }
}

BOOST_AUTO_TEST_CASE(a_log_that_is_emptied_while_a_game_keeps_its_index_alive_is_damage_and_no_disk_error) {
    store::Store playing = open();
    playing.put(lasting[0].key, Bytes(100'000, 'x'));
    playing.flush();
    resize_file(fs::path{file} += "-wal", 0);
    BOOST_TEST(heals());
}

BOOST_AUTO_TEST_CASE(files_that_are_emptied_under_busy_readers_and_writers_end_no_process) {
    store::Store playing = open();
    std::atomic<bool> is_over = false;
    {
        const std::jthread busy{[&] {
            while (!is_over) {
                playing.put(lasting[0].key, lasting[0].value);
                playing.write_soon();
                for (const Entry& entry : lasting) {
                    std::ignore = playing.get(entry.key);
                }
            }
        }};
        for (int round = 0; round != 300; ++round) {
            std::error_code gone;
            resize_file(fs::path{file} += std::array{"-shm", "-wal", ""}[round % 3], 0, gone);
            std::ignore = playing.get(local[0].key);
        }
        is_over = true;
    }
    std::ignore = failure_of([&] { playing.flush(); });
    BOOST_TEST(heals());
}

BOOST_AUTO_TEST_CASE(a_kill_at_any_point_of_the_rebuilding_loses_nothing) {
    int call = 1;
    for (int status = killed_status; status == killed_status; call += call < 45 ? 1 : 7) {
        BOOST_TEST_INFO_SCOPE("killed at call " << call);
        lay_down(Bytes{whole}.replace(0, 16, 16, 'x'));
        status = run(user({"write", "0", "0"}), kill_at_call(call, folder.path())).status;
        BOOST_TEST(hits(lasting) == lasting.size());
        BOOST_TEST(!exists(folder / "cache.sqlite.damaged-2"));
    }
    BOOST_TEST(call > 45);
}

BOOST_AUTO_TEST_CASE(a_flipped_bit_in_the_version_costs_nothing) {
    for (unsigned bit = 0; bit != 32; ++bit) {
        lay_down(flipped(60 + bit / 8, bit % 8));
        BOOST_TEST(hits(lasting) + hits(local) == lasting.size() + local.size());
        BOOST_TEST(read_file(file).substr(60, 4) == whole.substr(60, 4));
    }
}

BOOST_AUTO_TEST_CASE(a_newer_cache_is_left_untouched_even_if_it_seems_damaged) {
    const Bytes newer = Bytes{whole}.replace(63, 1, "\2");
    for (const Bytes& bytes : {newer, newer.substr(0, 3 * page_bytes), Bytes{newer}.replace(100, 9000, 9000, 'x')}) {
        lay_down(bytes);
        write_file(folder / "cache.sqlite.suspect", "");
        BOOST_TEST(contains(failure_of([&] { use(); }), file.string() + ": has format 2"));
        BOOST_TEST((read_file(file) == bytes && !exists(folder / "cache.sqlite.damaged-1")));
    }
}

BOOST_AUTO_TEST_CASE(a_game_whose_cache_is_set_aside_under_it_loses_nothing_that_was_written_and_goes_on) {
    const std::vector<Entry> late{{{tables::history, hash_bytes("before")}, noise(1, 9000)},
                                  {{tables::history, hash_bytes("after")}, "after"}};
    store::Store playing = open();
    playing.put(late[0].key, late[0].value);
    playing.flush();
    write_file(folder / "cache.sqlite.suspect", "");
    BOOST_TEST(hits(late) == 1U);
    BOOST_TEST(exists(folder / "cache.sqlite.damaged-1-wal"));

    playing.put(late[1].key, late[1].value);
    BOOST_TEST(contains(failure_of([&] { playing.flush(); }), file.string() + ": was deleted or set aside"));
    BOOST_TEST(hits(late) + hits(lasting) == late.size() + lasting.size());
}

BOOST_AUTO_TEST_CASE(a_cache_that_is_deleted_in_use_fails_one_write_and_begins_anew) {
    for (const fs::path& deleted : {file, folder.path()}) {
        for (const bool another_comes_first : {false, true}) {
            lay_down(whole);
            store::Store playing = open();
            playing.put({tables::history, {}}, "in the log");
            playing.flush();
            remove_all(deleted);
            if (another_comes_first) {
                BOOST_TEST(run(user({"write", "0", "3"})).status == 0);
            }
            put(playing, local);
            BOOST_TEST(contains(failure_of([&] { playing.flush(); }), "was deleted"));
            BOOST_TEST(hits(playing, lasting) == 0U);

            put(playing, lasting);
            playing.flush();
            BOOST_TEST((hits(playing, lasting) == lasting.size() && hits(lasting) == lasting.size()));
            BOOST_TEST(Cache{"sqlite"}.open(folder.path()).count() == (another_comes_first ? 24U : 0U));
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()
