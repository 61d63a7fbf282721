#include "host/core/platform/paths.hpp"
#include "host/precompile/usage/list_merger.hpp"
#include "host/precompile/usage/listed_configurations.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/device_choice.hpp"
#include "host/runtime/listed_targets.hpp"
#include "tests/host/precompile/sample_lists.hpp"
#include "tests/support/scratch_cache.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <random>

using namespace preheat;
using namespace preheat::precompile;
using namespace preheat::test;

namespace {

const ListOrigin now{this_month(), hash_bytes("version 2")};

ListMerger::Merged merged(std::vector<List> lists) {
    ListMerger merger;
    for (List& list : lists) {
        merger.add(std::move(list));
    }
    return std::move(merger).finish();
}

// "3x2 1x1": the numbers of the pipelines by their rank, each with its count of lists.
std::string ranking_of(const List& list) {
    std::string text;
    uint32_t rank = 0;
    for (const ListEntry& entry : list.entries) {
        for (uint32_t number = 0; number != 10 && entry.kind == EntryKind::pipeline; ++number) {
            if (entry.hash == pipeline_entry(number).hash) {
                BOOST_TEST(entry.usage.first_use == rank++);
                text += format("{}{}x{}", text.empty() ? "" : " ", number, entry.usage.lists);
            }
        }
    }
    return text;
}

std::string refusal_of(ByteView bytes) try {
    std::ignore = decode_list(bytes);
    return "it was accepted";
} catch (const Error& error) {
    return error.what();
}

void require_refused(const ListEntry& entry, const char* cause) {
    const std::string refusal = refusal_of(encode_list({{entry}}));
    BOOST_TEST(refusal.find(cause) != std::string::npos, refusal);
}

Bytes file_of(char version, const Bytes& value) {
    const Bytes body = Bytes{version, 0} + value;
    return format("preheat list\n{}{}", hash_after({}, body).view().substr(0, 8), body);
}

List with_code(uint32_t pipeline) {
    List list = players_list({pipeline}, now);
    list.entries.push_back(module_entry(pipeline));
    return list;
}

struct Cache : ScratchCache {
    store::Store store = open();
    History history{store};

    [[nodiscard]] bool is_strangers(uint32_t number) {
        return is_strangers_pipeline(store, pipeline_entry(number).hash);
    }
};

} // namespace

BOOST_AUTO_TEST_CASE(a_list_is_read_as_it_was_written_but_for_the_kinds_that_are_not_known) {
    List list = players_list({2, 1}, now);
    list.entries[0].usage.areas = {"cave", "hill"};
    list.entries.push_back({EntryKind::program, hash_bytes("a program"), {}, {7, 1'000'000, {12}, {"hill"}}});
    list.entries.push_back(module_entry(1));
    BOOST_TEST((decode_list(encode_list(list)) == list));

    List newer = list;
    newer.entries.insert(newer.entries.begin() + 1, {EntryKind{99}, hash_bytes("x"), "of a later release", {3, 9}});
    BOOST_TEST((decode_list(encode_list(newer)) == list));
    BOOST_TEST(refusal_of(file_of(3, "")) == "a newer Preheat wrote it");
    BOOST_TEST(
        (without(list, {list.entries[0].hash}).entries == std::vector(list.entries.begin() + 1, list.entries.end())));
}

BOOST_AUTO_TEST_CASE(an_entry_that_is_not_what_it_claims_or_a_list_past_a_limit_is_refused) {
    for (ListEntry entry : {pipeline_entry(1), module_entry(1), configuration_entry(sample_configuration(1, 1))}) {
        entry.hash = hash_bytes("another");
        require_refused(entry, "not what its hash says");
    }
    vulkan::DeviceConfiguration configuration = sample_configuration(1, 1);
    configuration.variables = vulkan::DriverVariables{{"RADV_DEBUG", "nocache"}};
    require_refused(configuration_entry(configuration), "an environment variable");
    configuration = sample_configuration(1, 1);
    configuration.executable = "../tanks";
    require_refused(configuration_entry(configuration), "a path");
    require_refused(pipeline_entry(1, {.areas = {std::string(257, 'a')}}), "more than 256 bytes");

    const Bytes room(max_list_references + 1, '\0');
    BOOST_TEST(refusal_of(file_of(2, pack(0, 0, max_list_entries + 1) + room)) == "it has more than 2000000 entries");
    BOOST_TEST(refusal_of(file_of(2, pack(max_list_references + 1) + room)).starts_with("it has more than 8000000"));
    constexpr size_t references = max_list_bytes / max_area_name_bytes + 1;
    const Bytes one_program = pack(1, Bytes(max_area_name_bytes, 'a'), 1, Hash{}, 1, EntryKind::program, 0, "");
    const Bytes its_usage = pack(1, 0, 0, 0, Bytes(references, '\0'), 0);
    BOOST_TEST(
        refusal_of(file_of(2, one_program + its_usage)).starts_with("it has more than 134217728 bytes of areas"));
    List many;
    for (uint32_t device = 0; device <= max_list_configurations; ++device) {
        many.entries.push_back(configuration_entry(sample_configuration(1, device)));
    }
    BOOST_CHECK_THROW(encode_list(many), Error);
}

BOOST_AUTO_TEST_CASE(merging_counts_the_lists_and_ranks_by_that_and_then_by_first_use) {
    const List first = merged({players_list({0, 1, 2, 3}, now), players_list({0, 4, 3, 3, 3}, now)}).list;
    BOOST_TEST(ranking_of(first).starts_with("0x2 3x2 "));
    BOOST_TEST(ranking_of(first).ends_with(" 2x1"));
    BOOST_TEST(ranking_of(merged({first, players_list({2, 3, 1}, now)}).list) == "3x3 0x2 2x2 1x2 4x1");
}

BOOST_AUTO_TEST_CASE(the_order_of_the_lists_does_not_matter) {
    std::mt19937 random{20};
    std::vector<List> lists;
    for (uint32_t player = 0; player != 100; ++player) {
        std::vector<uint32_t> pipelines(8);
        std::ranges::generate(pipelines, [&] { return random() % 40; });
        lists.push_back(players_list(pipelines, {now.month - player % 9, hash_of(player % 4)},
                                     sample_configuration(player % 3, player)));
    }
    const Bytes expected = encode_list(merged(lists).list);
    std::ranges::shuffle(lists, random);
    BOOST_TEST((encode_list(merged(lists).list) == expected));
}

BOOST_AUTO_TEST_CASE(what_no_recent_list_or_game_version_has_ages_out_with_its_code) {
    const uint32_t recent = now.month - ListMerger::recent_months;
    List old = players_list({0, 1}, {recent - 1, hash_bytes("version 1")});
    old.entries.insert(old.entries.end(), {module_entry(0), module_entry(1)});
    const auto [list, aged_out] = merged({old, players_list({0, 2}, {recent, hash_bytes("version 1")}),
                                          players_list({4, 3}, {1, now.game_version}), players_list({4}, now),
                                          players_list({5}, {1, hash_bytes("version 1")})});
    BOOST_TEST(list.count(EntryKind::pipeline) == 4U);
    BOOST_TEST(aged_out == 2U);
    BOOST_TEST((ranking_of(list).find("1x") == std::string::npos && ranking_of(list).find("5x") == std::string::npos));
    BOOST_TEST((list.count(EntryKind::module) == 1 && list.entries.back() == module_entry(0)));

    const List from_the_future = decode_list(encode_list(players_list({6}, {now.month + 100})));
    BOOST_TEST(merged({from_the_future, players_list({4}, {recent})}).aged_out == 0U);
}

BOOST_AUTO_TEST_CASE(nothing_ages_out_unless_its_game_version_is_known_to_be_replaced) {
    const Hash earlier = hash_bytes("version 1");
    const auto aged_out = [](const Hash& old, const std::vector<Hash>& newest) {
        std::vector lists{players_list({0, 1}, {1, old})};
        for (const Hash& version : newest) {
            lists.push_back(players_list({2}, {now.month, version}));
        }
        return merged(lists).aged_out;
    };
    BOOST_TEST(aged_out(earlier, {now.game_version, Hash{}}) == 2U);
    BOOST_TEST(aged_out(Hash{}, {Hash{}}) == 0U);
    BOOST_TEST(aged_out(earlier, {Hash{}}) == 0U);
    BOOST_TEST(aged_out(Hash{}, {now.game_version}) == 0U);
    BOOST_TEST(aged_out(earlier, {earlier, now.game_version}) == 0U);
    BOOST_TEST(aged_out(now.game_version, {earlier, now.game_version}) == 0U);
}

BOOST_FIXTURE_TEST_CASE(a_pipeline_names_one_configuration_of_each_application_and_the_list_keeps_all, Cache) {
    vulkan::DeviceConfiguration launcher = sample_configuration(1, 1);
    launcher.executable = "launcher";
    std::vector lists{players_list({0}, now, launcher)};
    for (uint32_t device = 0; device != 100; ++device) {
        lists.push_back(players_list({0, 1}, now, sample_configuration(device % 3, device)));
    }
    const List list = merged(lists).list;
    BOOST_TEST(list.entries.at(0).usage.configurations.size() == 2U);
    BOOST_TEST(list.entries.at(1).usage.configurations.size() == 1U);
    BOOST_TEST(list.count(EntryKind::configuration) == max_list_configurations);
    import_list(list, ListAuthor::trusted, history, store);
    BOOST_TEST((export_list(history, store, {}, Code::left_out) == list));
}

BOOST_AUTO_TEST_CASE(a_merge_keeps_a_configuration_of_each_vendor_and_every_pipeline_still_has_one) {
    std::vector<List> lists{players_list({0}, now, sample_configuration(2, 0))};
    for (uint32_t player = 0; player != 200; ++player) {
        lists.push_back(players_list({1 + player / 2}, now, sample_configuration(1, player / 2)));
    }
    const List list = merged(lists).list;
    const auto kept = configurations_in(list);
    BOOST_TEST(kept.size() == max_list_configurations);
    BOOST_TEST(std::ranges::count(kept, 2U, [](const auto& one) { return one.choice.vendor_id; }) == 1);
    for (const ListEntry& entry : std::span{list.entries}.first(101)) {
        BOOST_TEST_REQUIRE(entry.usage.configurations.size() == 1U);
        BOOST_TEST(std::ranges::count(list.entries, entry.usage.configurations.front(), &ListEntry::hash) == 1);
    }
}

BOOST_FIXTURE_TEST_CASE(counts_last_through_an_import_until_the_game_is_played_here, Cache) {
    const List list = merged({players_list({0, 1}, now), players_list({0}, now)}).list;
    BOOST_TEST(import_list(list, ListAuthor::stranger, history, store).added == 2U);
    BOOST_TEST(import_list(list, ListAuthor::stranger, history, store).added == 0U);
    BOOST_TEST((export_list(history, store, {}, Code::included) == list));

    BOOST_TEST(is_strangers_pipeline(store, pipeline_entry(1).hash));
    history.record(pipeline_entry(1).hash, true, {});
    BOOST_TEST(!is_strangers_pipeline(store, pipeline_entry(1).hash));
    BOOST_TEST(ranking_of(export_list(history, store, {}, Code::left_out)) == "0x0 1x1");
    BOOST_TEST(is_strangers_pipeline(store, pipeline_entry(0).hash));
}

BOOST_FIXTURE_TEST_CASE(only_the_games_own_list_clears_the_mark_of_a_stranger, Cache) {
    import_list(with_code(0), ListAuthor::stranger, history, store);
    import_list(players_list({0, 1, 2}, now), ListAuthor::trusted, history, store);
    BOOST_TEST((is_strangers(0) && !is_strangers(1)));
    import_list(players_list({1}, now), ListAuthor::stranger, history, store);
    BOOST_TEST(!is_strangers(1));
    import_list(with_code(1), ListAuthor::stranger, history, store);
    BOOST_TEST(is_strangers(1));

    import_list(players_list({0, 2}, now), ListAuthor::game, history, store);
    import_list(with_code(2), ListAuthor::stranger, history, store);
    BOOST_TEST((!is_strangers(0) && is_strangers(1) && !is_strangers(2)));
}

BOOST_FIXTURE_TEST_CASE(a_history_follows_what_another_has_imported, Cache) {
    const Work work{.kind = PREHEAT_WORK_PIPELINE, .subject = pipeline_entry(1).hash};
    BOOST_TEST(history.item_of(work, {}).listed == 0U);
    const Hash before = last_import(store);
    History of_fetch{store};
    import_list(players_list({0, 1}, now), ListAuthor::stranger, of_fetch, store);
    BOOST_TEST((last_import(store) != before));
    read_imported(history, store);
    BOOST_TEST((history.item_of(work, {}).listed == 1 && history.item_of(work, {}).first_use == 1));
    BOOST_TEST(history.changes() == 2U);
}

BOOST_FIXTURE_TEST_CASE(an_embedding_game_is_listed_under_its_file_name_whatever_a_variable_says, Cache) {
    setenv("MESA_PROCESS_NAME", "kim", 1);
    runtime::remember_device_choice(store, {.application = "tanks"});
    unsetenv("MESA_PROCESS_NAME");
    BOOST_TEST(runtime::chosen_configuration(store).value().executable == "kim");
    BOOST_TEST(runtime::own_plays(store).configurations.at({}).executable ==
               platform::own_program().filename().string());
}

// These entries stand for collisions of the hash, which pass the reader's checks.
BOOST_FIXTURE_TEST_CASE(an_import_replaces_nothing_that_play_has_recorded, Cache) {
    const std::array own{pipeline_entry(0), pipeline_entry(1)};
    const ListEntry code = module_entry(1);
    store.put({store::tables::modules, code.hash}, code.bytes);
    for (const ListEntry& pipeline : own) {
        store.put({store::tables::pipelines, pipeline.hash}, pipeline.bytes);
        history.record(pipeline.hash, true, {});
    }
    const List before = export_list(history, store, {}, Code::included);
    BOOST_TEST_REQUIRE(before.entries.size() == 3U);

    import_list({{{EntryKind::pipeline, own[1].hash, pipeline_entry(2).bytes, {9}},
                  {EntryKind::program, own[0].hash},
                  {EntryKind::module, code.hash, module_entry(2).bytes},
                  module_entry(3)}},
                ListAuthor::stranger, history, store);
    History reread{store};
    BOOST_TEST((export_list(reread, store, {}, Code::included) == before));
}

BOOST_FIXTURE_TEST_CASE(a_list_has_no_path_and_no_environment_variable, Cache) {
    store.put({store::tables::pipelines, pipeline_entry(0).hash}, pipeline_entry(0).bytes);
    history.record(pipeline_entry(0).hash, true, {});
    vulkan::DeviceConfiguration own = sample_configuration(1, 1);
    own.executable = "/home/kim/games/tanks";
    own.choice.application = R"(C:\users\kim\tanks)";
    own.variables = vulkan::DriverVariables{{"RADV_PERFTEST", "kim"}};
    const List list = export_list(history, store, {.configurations = {{Hash{}, own}}}, Code::left_out);
    BOOST_TEST_REQUIRE(list.entries.size() == 2U);
    BOOST_TEST((list.entries.back().bytes == pack(sample_configuration(1, 1))));
}
