// A first play from another machine's list.
#include "tests/host/runtime/configurations/on_radv.hpp"
#include "tests/support/cores.hpp"

#include <boost/test/unit_test.hpp>

#include <sstream>

using namespace preheat::test;

namespace {

// With this feature RADV compiles other code, so data from a device without it misses.
const Command strict{"shader_objects"};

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

// The test layer on lavapipe tells what is compiled, in a worker too.
struct Watched : Layered {
    const std::filesystem::path go = folder / "go";

    Watched() {
        program = build_folder() / "tests/bin/device_game";
        variables["PREHEAT_GAME"] = "hill";
        variables["PREHEAT_PREDICT_LIMIT"] = "0";
    }

    void prepare_from_list_of(const std::string& names) const {
        play({"device", spirv(names), "end"});
        preheat({"cache", "export", folder / "list", "--with-code"});
        preheat({"cache", "remove"});
        preheat({"cache", "import", folder / "list"});
        BOOST_TEST_REQUIRE(preheat({"precompile"}).number("percent") == 100);
    }
    // The shaders that have been compiled, in order: "a b ".
    [[nodiscard]] std::string compiled() const {
        std::istringstream lines{exists(layer_log) ? read_file(layer_log) : ""};
        std::string names;
        for (std::string kind, name, rest; lines >> kind >> name && std::getline(lines, rest);) {
            names += kind == "gate" ? name + ' ' : "";
        }
        return names;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(listed, TwoMachines)

BOOST_AUTO_TEST_CASE(a_list_with_code_serves_a_first_play_on_the_same_gpu_and_on_another) {
    play_as("hill", recording(strict, "a,b"), {{"RADV_TEX_ANISO", "16"}});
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
        BOOST_TEST(hits_in(play_as("hill", asking(strict, "a,b,c"))) == 2, gpu);
        BOOST_TEST(built() == 0);
    }
}

BOOST_AUTO_TEST_CASE(a_list_without_code_gets_it_from_the_players_files) {
    play_as("hill", recording(strict, "a,b"));
    const Result exported = preheat({"cache", "export", folder / "list"});
    BOOST_TEST((exported.number("modules") == 0 && !contains(exported.err, "shader code")));
    preheat({"cache", "remove"});
    create_directories(game);
    copy_file(spirv("a"), game / "a.spv");
    BOOST_TEST(precompile({"--set", "shaders.lists=" + (folder / "list").string()}).number("built") == 1);
    BOOST_TEST(hits_in(play_as("hill", asking(strict, "a,b"))) == 1);
}

BOOST_AUTO_TEST_CASE(a_list_without_code_gets_it_from_the_modules_that_the_game_creates) {
    play_as("hill", recording({}, "a,b,c"));
    preheat({"cache", "import", export_as("list", {})});
    variables.erase("PREHEAT_PREDICT_LIMIT");
    BOOST_TEST(preheat({"precompile"}).counts({"built", "remarks/2/verdict", "prepared"}) ==
               "built 0, remarks/2/verdict needs_pipeline, prepared false");
    const std::filesystem::path go = folder / "go";
    Process playing{under_run({copy_of_game("hill"), "device", "modules", spirv("a,b"), "await=" + go.string(), "ready",
                               spirv("a,b,c"), "end"}),
                    variables};
    BOOST_TEST(eventually([&] {
        const Result status = preheat({"status"});
        return status.number("remarks") == 1 && status.number("left") == 0;
    }));
    write_file(go, "");
    BOOST_TEST(playing.wait().out == "yyn ");
}

BOOST_AUTO_TEST_CASE(run_compiles_a_shipped_list_before_the_first_play) {
    play_as("hill", recording(strict, "a,b"));
    const Command flags{"--set", "shaders.lists=" + export_as("list"), "--set", "run.start_wait_s=600"};
    Command words = asking(strict, "a,b,c");
    words.insert(words.begin(), copy_of_game("hill"));
    BOOST_TEST(run(under_run(words, flags), variables).out == "yyn ");
}

BOOST_AUTO_TEST_CASE(a_pipeline_whose_listed_data_misses_is_compiled_like_a_new_one) {
    play_as("hill", recording({}, "a,b"));
    preheat({"cache", "import", export_as("list")});
    BOOST_TEST(built() == 2);
    play_as("hill", {strict.front(), "device", spirv("a"), "end"});
    BOOST_TEST(preheat({"status"}).number("last_play/pipelines_compiled") == 1);
    BOOST_TEST(play_as("hill", asking(strict, "a,b")) == "yn ");
    BOOST_TEST(built() == 1);
    BOOST_TEST(play_as("hill", asking(strict, "a,b")) == "yy ");
}

BOOST_FIXTURE_TEST_CASE(what_hits_on_the_real_device_is_not_compiled_again, Watched) {
    prepare_from_list_of("a,b,c,d");
    BOOST_TEST(work() == "4 compiled, 0 hit");
    play({"int64", "device", spirv("a"), "end"});
    BOOST_TEST(events("compile") == 0);
    BOOST_TEST(preheat({"precompile"}).counts({"built", "percent"}) == "built 3, percent 100");
    BOOST_TEST(work() == "0 compiled, 3 hit");
    BOOST_TEST(play({"int64", "device", "ready", spirv("a,b,c,d"), "end"}) == "yyyy ");
}

BOOST_FIXTURE_TEST_CASE(what_misses_on_the_real_device_is_compiled_behind_play_in_the_order_of_first_use, Watched) {
    keep_two_cores(); // Then there is one worker.
    prepare_from_list_of("d,b,f,a,e,c");
    remove(layer_log);
    Process playing{under_run(game_with({"robust", "device", spirv("g"), "await=" + go.string(), "ready",
                                         spirv("a,b,c,d,e,f"), "end"})),
                    variables};
    BOOST_TEST(eventually([&] { return compiled().size() >= 14; }));
    BOOST_TEST(compiled() == "g d b f a e c ");
    BOOST_TEST(eventually([&] { return preheat({"status"}).counts({"pipelines", "left"}) == "pipelines 7, left 0"; }));
    write_file(go, "");
    BOOST_TEST(playing.wait().out == "y yyyyyy ");
}

BOOST_FIXTURE_TEST_CASE(a_listed_pipeline_that_crashes_the_driver_never_reaches_the_game, Watched) {
    play({"device", spirv("a,b_test_layer_crash"), "end"});
    preheat({"cache", "export", folder / "list", "--with-code"});
    preheat({"cache", "remove"});
    preheat({"cache", "import", folder / "list"});
    variables["TEST_LAYER_FAULTS"] = "1";
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    const Outcome played =
        run(under_run(game_with({"device", "ready", spirv("a"), "end"}), {"--set", "run.start_wait_s=600"}), variables);
    BOOST_TEST((played.status == 0 && played.out == "y "), played.err);
    BOOST_TEST(events("crash") != 0);
}

BOOST_AUTO_TEST_CASE(the_configuration_of_the_same_gpu_is_preferred_to_a_more_common_one) {
    variables["AMDGPU_GPU_ID"] = "vangogh";
    play_as("hill", recording(strict, "a"));
    const Word deck = export_as("deck.list");
    variables["AMDGPU_GPU_ID"] = "navi21";
    play_as("hill", recording({}, "b"));
    const Word desktop = export_as("desktop.list");
    for (const auto& [gpu, device] : {std::pair{"vangogh", strict}, {"navi21", {}}}) {
        variables["AMDGPU_GPU_ID"] = gpu;
        preheat({"cache", "import", deck, desktop, desktop});
        BOOST_TEST(built() == 2);
        BOOST_TEST(hits_in(play_as("hill", asking(device, "a,b"))) == 2, gpu);
        preheat({"cache", "remove"});
    }
}

BOOST_AUTO_TEST_CASE(the_real_device_takes_the_place_of_the_listed_one) {
    play_as("hill", recording(strict, "a,b,c"));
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
    play_as("hill", recording(strict, "b,c"));
    const Word list = export_as("list");
    play_as("launcher", recording({}, "a"));
    preheat({"cache", "import", list});
    BOOST_TEST(built() == 3);
    BOOST_TEST(hits_in(play_as("hill", asking(strict, "a,b,c"))) == 2);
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
