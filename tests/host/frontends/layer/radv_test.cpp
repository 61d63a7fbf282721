// The hand-over on AMD's real compiler. The driver tells the game whether each pipeline hit.
#include "host/vulkan/pipelines/cache_data.hpp"
#include "tests/host/frontends/layer/drawing.hpp"
#include "tests/host/frontends/layer/library_game.hpp"
#include "tests/support/scratch_cache.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;

namespace {

// Opens the cache of a game that is not running.
struct StoredData : ScratchCache {
    explicit StoredData(const Layered& game)
        : store(std::make_unique<store::Backend>(*plugin_list.find(PREHEAT_KIND_CACHE, "sqlite"), config,
                                                 game.cache / game.program.filename()),
                log) {
        for (const Hash& key : store.keys(store::tables::driver_data)) {
            keys.push_back({store::tables::driver_data, key});
        }
    }

    store::Store store;
    std::vector<store::Key> keys;
};

struct OnRadv : Layered {
    const std::string both = spirv("a,b");
    const std::string games_cache = "cache=" + (folder / "games.cache").string();

    OnRadv() { use(fetched_driver("radv")); }

    // As after a change of the driver's options that no key shows: the data is whole, and is for something else.
    void make_data_stale() const {
        StoredData stored{*this};
        BOOST_TEST_REQUIRE(stored.keys.size() == 2U);
        const Bytes first = stored.store.get(stored.keys[0]).value();
        stored.store.put(stored.keys[0], stored.store.get(stored.keys[1]).value());
        stored.store.put(stored.keys[1], first);
    }
    void record_both() const {
        play({"device", games_cache, both, "end"});
        BOOST_TEST_REQUIRE(ask({"precompile", "--strict"}).number("built") == 2);
    }
    // Leaves a cache that has never seen the game, with both pipelines compiled for a list's configuration.
    void precompile_both_from_list() const {
        play({"device", both, "end"});
        ask({"cache", "export", folder / "game.list", "--with-code"});
        remove_all(cache);
        ask({"cache", "import", folder / "game.list"});
        BOOST_TEST_REQUIRE(ask({"precompile", "--strict"}).number("built") == 2);
    }
    [[nodiscard]] bool both_hit() const { return play({"device", "ready", both, "end"}) == "0:yy "; }
    [[nodiscard]] double compiled_in_play() const { return ask({"status"}).number("last_play/pipelines_compiled"); }
};

struct DrawingOnRadv : Drawing {
    DrawingOnRadv() { use(fetched_driver("radv")); }

    [[nodiscard]] double compiled_in(const std::string& script) const {
        draw(script);
        return ask({"status"}).number("last_play/pipelines_compiled");
    }
};

struct LibrariesOnRadv : LibraryGame {
    LibrariesOnRadv() : LibraryGame("radv") {}
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(radv, OnRadv)

BOOST_AUTO_TEST_CASE(what_a_worker_has_compiled_hits_in_the_game) {
    play({"device", games_cache, both, "end"});
    BOOST_TEST(compiled_in_play() == 2);
    BOOST_TEST(!both_hit());
    ask({"precompile", "--strict"});
    BOOST_TEST(both_hit());
    BOOST_TEST(compiled_in_play() == 0);
}

BOOST_AUTO_TEST_CASE(a_hit_in_the_games_cache_or_the_drivers_is_no_compile) {
    play({"device", games_cache, both, "end"});
    play({"device", games_cache, spirv("a,b,c"), "end"});
    BOOST_TEST(compiled_in_play() == 1);
    variables["MESA_SHADER_CACHE_DISABLE"] = "false";
    variables["MESA_SHADER_CACHE_DIR"] = folder / "mesa";
    for (const int compiled : {2, 0}) {
        remove_all(cache);
        play({"plain_device", spirv("d,e"), "end"});
        BOOST_TEST(compiled_in_play() == compiled);
    }
}

BOOST_AUTO_TEST_CASE(data_that_misses_is_counted_and_replaced_by_what_the_driver_compiles) {
    record_both();
    make_data_stale();
    BOOST_TEST_REQUIRE(!both_hit());
    BOOST_TEST(play({"device", "hits", spirv("a"), "hits", spirv("b"), "end"}) == "0:c 0:c ");
    BOOST_TEST(compiled_in_play() == 2);
    BOOST_TEST(both_hit());
}

BOOST_AUTO_TEST_CASE(data_that_misses_when_a_pipeline_is_created_ahead_is_replaced_too) {
    record_both();
    make_data_stale();
    {
        Variables preloading = layer_alone();
        preloading.erase("PREHEAT_VULKAN_PRELOAD_MIB");
        const Process idle{game_with({"device", "await=" + (folder / "never").string()}), preloading};
        BOOST_TEST(eventually([&] { return both_hit(); }));
    }
}

BOOST_AUTO_TEST_CASE(after_a_miss_the_games_cache_is_tried_and_a_worker_builds_again_but_only_once) {
    record_both();
    const auto plays_from_its_own_cache = [&] {
        make_data_stale();
        BOOST_TEST(play({"device", games_cache, "hits", spirv("a"), "hits", spirv("b"), "end"}) == "0:h 0:h ");
        BOOST_TEST(compiled_in_play() == 0);
        return ask({"precompile"}).counts({"built", "pipelines_failed"});
    };
    BOOST_TEST(plays_from_its_own_cache() == "built 2, pipelines_failed 0");
    BOOST_TEST(both_hit());
    BOOST_TEST(plays_from_its_own_cache() == "built 2, pipelines_failed 0");
    BOOST_TEST(plays_from_its_own_cache() == "built 0, pipelines_failed 2");
    // What the game itself compiles is right for it.
    play({"device", spirv("a"), spirv("b"), "end"});
    BOOST_TEST(both_hit());
    BOOST_TEST(ask({"status"}).counts({"percent", "pipelines_failed"}) == "percent 100, pipelines_failed 0");
}

BOOST_AUTO_TEST_CASE(a_miss_is_not_hidden_by_another_process_that_took_all_for_done) {
    record_both();
    const store::Table& notes = store::tables::prepared;
    std::map<Hash, Bytes> all_done;
    StoredData{*this}.store.for_each(notes, [&](const Hash& key, ByteView note) { all_done[key] = note; });
    BOOST_TEST_REQUIRE(ask({"status"}).text("prepared") == "true");
    make_data_stale();
    play({"device", games_cache, both, "end"});
    for (const auto& [key, note] : all_done) {
        StoredData{*this}.store.put({notes, key}, note);
    }
    BOOST_TEST(
        run(under_run(game_with({"device", "ready", both, "end"}), {"--set", "shaders.compile=all"}), variables).out ==
        "0:yy ");
}

BOOST_AUTO_TEST_CASE(a_lists_data_serves_a_device_with_other_features_and_is_kept_for_it) {
    precompile_both_from_list();
    BOOST_TEST(play({"int64", "device", "ready", spirv("a"), "end"}) == "0:y ");
    BOOST_TEST(ask({"precompile", "--strict"}).number("built") == 1);
}

BOOST_AUTO_TEST_CASE(a_lists_pipelines_are_created_ahead_on_a_device_with_other_features) {
    precompile_both_from_list();
    Variables preloading = layer_alone();
    preloading.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    const Process idle{game_with({"int64", "device", "await=" + (folder / "never").string()}), preloading};
    BOOST_TEST(eventually([&] { return StoredData{*this}.keys.size() == 4; }));
}

BOOST_AUTO_TEST_CASE(data_still_hits_when_gamescope_names_another_file_for_the_shading_rate) {
    variables["RADV_FORCE_VRS_CONFIG_FILE"] = write_file(folder / "first session", "2x2");
    play({"device", games_cache, both, "end"});
    remove(folder / "first session");
    variables.erase("RADV_FORCE_VRS_CONFIG_FILE");
    ask({"precompile", "--strict"});
    variables["RADV_FORCE_VRS_CONFIG_FILE"] = write_file(folder / "second session", "1x1");
    BOOST_TEST(both_hit());
}

BOOST_AUTO_TEST_CASE(precompile_says_when_the_games_gpu_is_not_there) {
    record_both();
    BOOST_TEST(!contains(ask({"precompile"}).err, "not available"));
    variables["AMDGPU_GPU_ID"] = "vangogh";
    BOOST_TEST(contains(ask({"precompile"}).err, "played on are not available here"));
}

BOOST_AUTO_TEST_CASE(an_empty_cache_is_not_taken_for_data_and_is_built_only_once) {
    variables["RADV_DEBUG"] = "nocache";
    record_both();
    {
        StoredData stored{*this};
        const Bytes data = stored.store.get(stored.keys.at(0)).value();
        BOOST_TEST((data.size() == 36U && vulkan::is_empty_cache_data(data)));
    }
    play({"device", games_cache, both, "end"});
    BOOST_TEST(compiled_in_play() == 2);
    BOOST_TEST(ask({"precompile"}).number("built") == 0);
}

BOOST_FIXTURE_TEST_CASE(a_library_hits_in_the_data_of_one_with_other_state_that_radv_ignores, DrawingOnRadv) {
    draw("+pass device v1,f10 f20 f30 end");
    ask({"precompile", "--strict"});
    BOOST_TEST(compiled_in("+pass +behind device v1,f20 end") == 0);
    BOOST_TEST(compiled_in("+pass +undefined device v1,f10 end") == 0);
    BOOST_TEST(ask({"status"}).counts({"predictions", "predictions_used"}) == "predictions 2, predictions_used 1");
    BOOST_TEST(compiled_in("+pass +culled device v1,f30 end") == 1);
}

BOOST_FIXTURE_TEST_CASE(a_derived_layout_hits_with_a_sampler_that_play_has_not_shown, DrawingOnRadv) {
    draw("device v1,f10 +clamped +texture v1,f20_texture f30_textures end");
    ask({"precompile", "--strict"});
    BOOST_TEST(compiled_in("+textures device v1,f30_textures end") == 0);
    BOOST_TEST(compiled_in("+textures +sampler device v1,f30_textures end") == 1);
}

BOOST_FIXTURE_TEST_CASE(libraries_and_links_with_64_bit_flags_are_recorded_and_hit, LibrariesOnRadv) {
    BOOST_TEST(play(with_shaders({"ready"})) == "ynnynn");
    BOOST_TEST(play(with_shaders({})) == all_created);
    BOOST_TEST(ask({"status"}).counts({"pipelines", "not_recorded"}) == "pipelines 8, not_recorded {}");
    {
        StoredData stored{*this};
        for (const store::Key& key : stored.keys) {
            stored.store.erase(key);
        }
    }
    BOOST_TEST(play(with_shaders({"ready"})) == "ynnynn");
    BOOST_TEST(ask({"precompile", "--strict"}).number("percent") == 100);
    BOOST_TEST(play(with_shaders({"ready"})) == all_created);
    variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
    BOOST_TEST(play(with_shaders({"ready"})) == all_created);
    BOOST_TEST(recorded() == pipelines);
}

BOOST_FIXTURE_TEST_CASE(a_list_of_libraries_and_links_serves_a_first_play_on_another_gpu, LibrariesOnRadv) {
    play(with_shaders({}));
    ask({"cache", "export", folder / "list", "--with-code"});
    ask({"cache", "remove"});
    variables["AMDGPU_GPU_ID"] = "vangogh";
    ask({"cache", "import", folder / "list"});
    BOOST_TEST(ask({"precompile", "--strict"}).number("built") == compiled);
    BOOST_TEST(play(with_shaders({"ready"})) == all_created);
}

BOOST_FIXTURE_TEST_CASE(a_list_of_whole_pipelines_serves_a_first_play_on_another_gpu, DrawingOnRadv) {
    BOOST_TEST(compiled_in("+pass device v1,f10 v1,f20 end") == 2);
    ask({"cache", "export", folder / "list", "--with-code"});
    ask({"cache", "remove"});
    variables["AMDGPU_GPU_ID"] = "polaris10";
    ask({"cache", "import", folder / "list"});
    ask({"precompile", "--strict"});
    BOOST_TEST(compiled_in("+pass device v1,f10 v1,f20 v1,f30 end") == 1);
}

BOOST_AUTO_TEST_SUITE_END()
