// Variants and the `cache` commands, through the built programs.
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat::test;

namespace {

// Code that tests each macro, and differs with each.
std::string testing(std::string_view macros) {
    std::string code;
    for (const char macro : macros) {
        code += std::string{"#ifdef "} + macro + "\nint has_" + macro + ";\n#endif\n";
    }
    return code;
}

struct OpenMacros : Sandbox {
    int games = 0;

    OpenMacros() { variables["PREHEAT_TRANSLATOR_GLSLANG_OPEN_MACROS"] = "A B C D E F G H"; }

    // In a new cache.
    std::string made_with(const std::string& setting = "log.level=warning") {
        variables["PREHEAT_GAME"] = std::to_string(++games);
        const std::string built = precompile({"--set", setting}).counts({"failed", "built"});
        BOOST_TEST(precompile({"--set", setting}).counts({"translated", "built"}) == "translated 0, built 0");
        return preheat({"status", "--set", setting}).counts({"records", "percent"}) + ", " + built;
    }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(every_variant_is_made_up_to_six_open_questions_and_the_edges_beyond, OpenMacros) {
    shader("a.frag", "a", testing("ABCDEFX"));
    BOOST_TEST(made_with() == "records 64, percent 100, failed 0, built 64");
    BOOST_TEST(made_with("variants.open_questions=5") == "records 8, percent 100, failed 0, built 8");
    BOOST_TEST(made_with("variants.open_questions=0") == "records 1, percent 100, failed 0, built 1");
    shader("a.frag", "a", testing("ABCDEFG"));
    BOOST_TEST(made_with() == "records 9, percent 100, failed 0, built 9");
}

BOOST_FIXTURE_TEST_CASE(variants_follow_the_questions_really_asked_and_settings_say_which_are_built, OpenMacros) {
    write_file(game / "more.glsl", testing("BC"));
    shader("a.frag", "a", "#ifdef A\n#include \"more.glsl\"\n#endif");
    shader("b.comp", "b", testing("A"));
    BOOST_TEST(made_with() == "records 7, percent 100, failed 0, built 6");
    BOOST_TEST(made_with("variants.build=compute") == "records 7, percent 100, failed 0, built 3");
    BOOST_TEST(made_with("variants.build=base") == "records 7, percent 100, failed 0, built 2");
    BOOST_TEST(made_with("stages.fragment=off") == "records 2, percent 100, failed 0, built 2");
}

BOOST_FIXTURE_TEST_CASE(the_configuration_gives_default_answers_and_only_the_base_variant_can_fail_a_program,
                        OpenMacros) {
    shader("a.frag", "a", "#ifndef A\n#error needs A\n#endif\n#if SIZE != 4\n#error needs SIZE\n#endif");
    BOOST_TEST(made_with() == "records 0, percent 100, failed 1, built 0");
    BOOST_TEST(made_with("translate.answers=Macro  A = 1, macro SIZE=4") ==
               "records 1, percent 100, failed 0, built 1");
    BOOST_TEST(contains(precompile({"--set", "translate.answers=macro A=1, macro SIZE=4", "--game", "new"}).err,
                        "a.frag: the variant that flips macro A is left out"));
}

BOOST_FIXTURE_TEST_CASE(a_game_section_gives_sources_their_preamble_and_macros, Sandbox) {
    write_file(game / "a.frag",
               "layout(binding = 0) uniform sampler2D all[COUNT];\nvoid main() { texture(all[PICK(1)], vec2(0)); }");
    const auto ini =
        write_file(folder / "my.ini", "[game.kart]\n"
                                      "translator.glslang.preamble = \"#version 450\\n#define PICK(id) int(id)\"\n"
                                      "translator.glslang.macros = COUNT=8\n");
    BOOST_TEST(precompile({"--config", ini}).counts({"failed", "built"}) == "failed 1, built 0");
    BOOST_TEST(precompile({"--config", ini, "--game", "kart"}).counts({"failed", "built"}) == "failed 0, built 1");
}

BOOST_FIXTURE_TEST_CASE(verify_finds_damage_and_drops_it, Sandbox) {
    write_file(game / "a.frag", "no version");
    precompile();
    BOOST_TEST(preheat({"cache", "verify"}).number("entries") > 1);

    // The game's path is too short to be compressed.
    std::string bytes = read_file(cache / "default/cache.sqlite");
    bytes.at(bytes.find(game.string())) = '!';
    write_file(cache / "default/cache.sqlite", bytes);
    BOOST_TEST(preheat({"cache", "verify"}, 1).number("damaged") == 1);
    BOOST_TEST(preheat({"cache", "verify"}).number("damaged") == 0);
}

BOOST_FIXTURE_TEST_CASE(upkeep_makes_no_cache_for_a_game_that_has_none, Sandbox) {
    BOOST_TEST(preheat({"cache", "verify"}).number("entries") == 0);
    BOOST_TEST(preheat({"cache", "prune"}).number("erased") == 0);
    BOOST_TEST(!exists(cache / "default"));
}

BOOST_FIXTURE_TEST_CASE(remove_takes_one_games_cache_and_no_other_file, Sandbox) {
    shader("a.frag", "a");
    for (const char* name : {"one", "two", "notes"}) {
        precompile({"--game", name});
    }
    write_file(cache / "notes/mine.txt", "mine");
    BOOST_TEST(preheat({"cache", "remove", "--game", "one"}).number("bytes_removed") > 0);
    preheat({"cache", "remove", "--game", "notes"});
    BOOST_TEST(!exists(cache / "one"));
    BOOST_TEST(read_file(cache / "notes/mine.txt") == "mine");
    BOOST_TEST(preheat({"status", "--game", "two"}).number("games") == 1);
    BOOST_TEST(precompile({"--game", "two"}).number("built") == 0);
}

BOOST_FIXTURE_TEST_CASE(pruning_takes_a_replaced_drivers_data_but_not_another_gpus, Sandbox) {
    shader("a.frag", "a");
    precompile();
    for (const char* other : {"TEST_LAYER_DRIVER", "TEST_LAYER_GPU"}) {
        variables[other] = "2";
        precompile();
    }
    BOOST_TEST(preheat({"cache", "prune"}).number("erased") == 2);
    BOOST_TEST(precompile().number("built") == 0);
    variables.erase("TEST_LAYER_GPU");
    BOOST_TEST(precompile().number("built") == 0);
    variables.erase("TEST_LAYER_DRIVER");
    BOOST_TEST(precompile().counts({"translated", "built"}) == "translated 0, built 1");
}

BOOST_FIXTURE_TEST_CASE(no_limit_takes_a_declared_pipeline_or_its_code, Sandbox) {
    run_program("preheat-demo", {"write", folder / "demo", "--materials", "2"});
    run_program("preheat-demo", {"precompile", folder / "demo"});
    const double pipelines = preheat({"status"}).number("pipelines");
    // Room that no erasing gives back, so that all goes that may.
    write_file(cache / "default/cache.ballast", "");
    resize_file(cache / "default/cache.ballast", 1U << 30);
    shader("a.frag", "a");
    BOOST_TEST(contains(precompile({"--set", "cache.limit_mib=1"}).err, "past cache.limit_mib"));
    remove(game / "a.frag");
    BOOST_TEST(preheat({"status"}).counts({"records", "percent"}) == "records 0, percent 0");

    const Result replayed = preheat({"precompile"});
    BOOST_TEST(replayed.counts({"percent", "remarks"}) == "percent 100, remarks []");
    BOOST_TEST((replayed.number("pipelines") == pipelines && replayed.number("built") > pipelines));
}

BOOST_FIXTURE_TEST_CASE(neither_a_damaged_file_nor_a_look_with_other_settings_costs_the_live_cache, Sandbox) {
    shader("a.frag", "a");
    resize_file(write_file(cache / "default/cache.sqlite.damaged-1", ""), 1U << 30);
    precompile({"--set", "cache.limit_mib=1"});
    preheat({"status", "--set", "translator.glslang.target=vulkan1.3"});
    BOOST_TEST(preheat({"cache", "prune", "--set", "cache.limit_mib=1"}).number("erased") == 0);
    BOOST_TEST(precompile().counts({"translated", "built"}) == "translated 0, built 0");
}

BOOST_FIXTURE_TEST_CASE(a_cache_folder_that_was_there_before_becomes_private, Sandbox) {
    shader("a.frag", "a");
    write_file(cache / "default/cache.sqlite.damaged-1", "");
    precompile();
    BOOST_TEST((status(cache / "default").permissions() == std::filesystem::perms::owner_all));
}

BOOST_FIXTURE_TEST_CASE(a_variant_that_the_device_cannot_take_does_not_speak_for_its_program, OpenMacros) {
    shader("a.comp", "a", "#ifdef A\nshared vec4 tile[1 << 20];\n#endif");
    BOOST_TEST(precompile().counts({"unsupported", "built"}) == "unsupported 0, built 1");
}
