// A first play from another machine's list.
#include "tests/host/runtime/configurations/on_radv.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat::test;

namespace {

struct TwoMachines : OnRadv {
    // Exports the plays so far, and goes on with an empty cache.
    Word export_as(const std::string& name, const Command& flags = {"--with-code"}) const {
        Command words{"cache", "export", folder / name};
        words.insert(words.end(), flags.begin(), flags.end());
        preheat(words);
        preheat({"cache", "remove"});
        return folder / name;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(listed, TwoMachines)

BOOST_AUTO_TEST_CASE(a_list_with_code_serves_a_first_play_on_the_same_gpu_and_on_another) {
    play_as("hill", recording({"robust"}, "a,b"), {{"RADV_TEX_ANISO", "16"}});
    const Result exported = preheat({"cache", "export", folder / "list", "--with-code"});
    BOOST_TEST(exported.counts({"pipelines", "modules", "configurations"}) ==
               "pipelines 2, modules 2, configurations 1");
    BOOST_TEST(contains(exported.err, "holds the game's shader code"));
    for (const char* gpu : {"navi21", "vangogh", "polaris10"}) {
        variables["AMDGPU_GPU_ID"] = gpu;
        preheat({"cache", "remove"});
        preheat({"cache", "import", folder / "list"});
        const Result precompiled = preheat({"precompile"});
        BOOST_TEST(precompiled.counts({"built", "percent"}) == "built 2, percent 100");
        BOOST_TEST(!contains(precompiled.err, "was played on"));
        BOOST_TEST(hits_in(play_as("hill", asking({"robust"}, "a,b,c"))) == 2, gpu);
        BOOST_TEST(built() == 0);
    }
}

BOOST_AUTO_TEST_CASE(a_list_without_code_gets_it_from_the_players_files) {
    play_as("hill", recording({"robust"}, "a,b"));
    const Result exported = preheat({"cache", "export", folder / "list"});
    BOOST_TEST((exported.number("modules") == 0 && !contains(exported.err, "shader code")));
    preheat({"cache", "remove"});
    create_directories(game);
    copy_file(spirv("a"), game / "a.spv");
    BOOST_TEST(precompile({"--set", "shaders.lists=" + (folder / "list").string()}).number("built") == 1);
    BOOST_TEST(hits_in(play_as("hill", asking({"robust"}, "a,b"))) == 1);
}

BOOST_AUTO_TEST_CASE(the_configuration_of_the_same_gpu_is_preferred_to_a_more_common_one) {
    variables["AMDGPU_GPU_ID"] = "vangogh";
    play_as("hill", recording({"robust"}, "a"));
    const Word deck = export_as("deck.list");
    variables["AMDGPU_GPU_ID"] = "navi21";
    play_as("hill", recording({}, "b"));
    const Word desktop = export_as("desktop.list");
    for (const auto& [gpu, device] : {std::pair{"vangogh", Command{"robust"}}, {"navi21", {}}}) {
        variables["AMDGPU_GPU_ID"] = gpu;
        preheat({"cache", "import", deck, desktop, desktop});
        BOOST_TEST(built() == 2);
        BOOST_TEST(hits_in(play_as("hill", asking(device, "a,b"))) == 2, gpu);
        preheat({"cache", "remove"});
    }
}

BOOST_AUTO_TEST_CASE(the_real_device_takes_the_place_of_the_listed_one) {
    play_as("hill", recording({"robust"}, "a,b,c"));
    preheat({"cache", "import", export_as("list")});
    BOOST_TEST(built() == 3);
    // The player has renamed the executable, too.
    play_as("dale", recording({}, "a"));
    BOOST_TEST(built() >= 2);
    BOOST_TEST(hits_in(play_as("dale", asking({}, "a,b,c"))) == 3);
    variables["AMDGPU_GPU_ID"] = "vangogh";
    BOOST_TEST(built() == 3);
}

BOOST_AUTO_TEST_CASE(a_launcher_and_its_game_each_get_their_own_pipelines) {
    play_as("launcher", recording({}, "a"));
    play_as("hill", recording({"robust"}, "b,c"));
    const Word list = export_as("list");
    play_as("launcher", recording({}, "a"));
    preheat({"cache", "import", list});
    BOOST_TEST(built() == 3);
    BOOST_TEST(hits_in(play_as("hill", asking({"robust"}, "a,b,c"))) == 2);
    BOOST_TEST(hits_in(play_as("launcher", asking({}, "a,b"))) == 1);
}

BOOST_AUTO_TEST_CASE(a_listed_pipeline_is_checked_even_on_the_gpu_that_recorded_it) {
    std::string code = read_file(spirv("a"));
    code.insert(28, std::string{"\x0a\0\x03\0SPV_new\0", 12});
    write_file(folder / "new.spv", code);
    play_as("hill", recording({}, "new"));
    preheat({"cache", "import", export_as("list")});
    BOOST_TEST(preheat({"precompile"}).counts({"built", "remarks/0/verdict"}) ==
               "built 0, remarks/0/verdict unsupported");
}

BOOST_AUTO_TEST_SUITE_END()
