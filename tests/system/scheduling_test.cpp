// What is made before play and behind it, and in which order.
#define PREHEAT_ENTRY counted_entry
#include "tests/support/cores.hpp"
#include "tests/system/embedded.hpp"

#include <preheat/scheduler.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <iterator>
#include <random>
#include <set>
#include <utility>

using namespace preheat::test;

namespace {

// Everything behind play, in the order of first use, with as many workers as its setting says.
class Counted {
public:
    static constexpr const char* default_draw_policy = "skip";
    static constexpr preheat::IntSetting count{.key = "workers", .max = 9, .applies_at_once = true};
    static inline std::atomic<int> questions = 0;

    explicit Counted(const preheat::Settings& settings) : m_count(static_cast<uint32_t>(settings.get(count))) {}

    static preheat_placement place(const preheat_work_item&) noexcept { return {}; }
    [[nodiscard]] uint32_t workers(const preheat_machine&) const noexcept {
        ++questions;
        return m_count;
    }

private:
    uint32_t m_count;
};

} // namespace

PREHEAT_SCHEDULER(Counted, "counted", "1", Counted::count)

namespace {

struct Scheduling : Attached {
    // With two cores the shipped schedulers have one worker, so the order shows.
    Scheduling() {
        linked_in = {counted_entry()};
        keep_two_cores();
    }

    void add(const std::string& name, const std::string& extension = ".comp", const std::string& head = "") const {
        write_file(game / (name + extension), "#version 450\n" + head + gated(name));
    }
    // With a second variant, which the test layer knows as NAME_x.
    void add_with_variant(const std::string& name, const std::string& extension) const {
        add(name, extension, "#ifdef X\nint test_layer_gate_" + name + "_x;\n#endif\n");
    }
    void set(const char* name, const char* value) const { REQUIRE_OK(preheat_set(handle, name, value, 0)); }
    void wait_for_all() const {
        BOOST_TEST_REQUIRE(eventually([&] { return figures().percent == 100; }), log());
    }
    // By then any work that could start has started.
    static void wait_until_the_scheduler_has_been_asked() {
        const int before = Counted::questions;
        BOOST_TEST_REQUIRE(eventually([&] { return Counted::questions >= before + 3; }));
    }
    [[nodiscard]] std::set<std::string> compiled() const {
        std::istringstream names{names_in("gate")};
        return {std::istream_iterator<std::string>{names}, {}};
    }
    [[nodiscard]] std::string state() const { return preheat({"status"}).counts({"percent", "prepared"}); }
};

using Names = std::set<std::string>;

} // namespace

BOOST_FIXTURE_TEST_SUITE(scheduling, Scheduling)

BOOST_AUTO_TEST_CASE(each_scheduler_puts_its_part_before_play) {
    write_file(ini, "[translator.glslang]\nopen_macros = X\n");
    restart();
    add_with_variant("used", ".comp");
    add_with_variant("other", ".comp");
    add_with_variant("lone", ".frag");
    add("drawn", ".frag");
    write_file(game / "a.vert", "#version 450\n" + empty_main);
    REQUIRE_OK(preheat_wait(compute_file("used.comp")));
    REQUIRE_OK(preheat_wait(graphics(gated("drawn"))));
    quit();

    const auto before_play = [&](const std::string& scheduler) {
        variables["TEST_LAYER_DRIVER"] = scheduler;
        return precompile({"--before-play", "--set", "shaders.compile=" + scheduler});
    };
    BOOST_TEST(before_play("later").counts({"translated", "built"}) == "translated 0, built 0");
    BOOST_TEST(before_play("most").counts({"translated", "prepared"}) == "translated 3, prepared false");
    const Names most{"drawn", "other", "used", "used_x"};
    BOOST_TEST(compiled() == most);
    BOOST_TEST(before_play("all").counts({"percent", "prepared"}) == "percent 100, prepared true");
    BOOST_TEST(compiled().size() == 7U);

    // The game's start does the same, and the rest follows behind play.
    variables["TEST_LAYER_DRIVER"] = "the game's";
    restart();
    Names at_start;
    const auto progress = [](void* context, uint64_t, uint64_t) -> uint32_t {
        (*static_cast<std::function<void()>*>(context))();
        return 1;
    };
    std::function<void()> look = [&] { at_start = compiled(); };
    const preheat_start_options options{sizeof options, nullptr, progress, &look};
    REQUIRE_OK(preheat_start(device, &options));
    BOOST_TEST(at_start == most);
    wait_for_all();
    BOOST_TEST(compiled().size() == 7U);
    BOOST_TEST(preheat_start(device, nullptr) == PREHEAT_INVALID);
}

BOOST_AUTO_TEST_CASE(the_start_does_not_wait_under_later_or_once_the_player_skips) {
    add("long");
    shut("long");
    restart({"shaders.compile=later"});
    start();
    BOOST_TEST(eventually([&] { return events("gate long") == 1; }));
    release("long");
    wait_for_all();

    add("longer");
    shut("longer");
    restart({"shaders.compile=all"});
    const preheat_start_options options{sizeof options, nullptr,
                                        [](void*, uint64_t done, uint64_t) -> uint32_t { return done == 0; }};
    REQUIRE_OK(preheat_start(device, &options));
    BOOST_TEST((figures().percent == 50 && figures().preparing == 1));
    release("longer");
    BOOST_TEST(eventually([&] { return figures().preparing == 0; }));
    BOOST_TEST(figures().percent == 100U);
}

BOOST_AUTO_TEST_CASE(what_a_frame_needs_runs_at_normal_priority_and_no_background_item_starts_until_it_is_done) {
    for (const char* name : {"a", "b", "c"}) {
        add(name);
    }
    restart({"shaders.compile=counted", "shaders.dispatch_wait_ms=0"});
    start();
    wait_until_the_scheduler_has_been_asked();
    BOOST_TEST(events("compile") == 0);

    shut("c");
    preheat_pipeline* needed = compute_file("c.comp");
    BOOST_TEST(preheat_bind_dispatch(needed, commands) != PREHEAT_BOUND);
    BOOST_TEST(eventually([&] { return events("gate c " + std::to_string(nice(0)) + ' ') == 1; }));
    set("scheduler.counted.workers", "1");
    wait_until_the_scheduler_has_been_asked();
    BOOST_TEST(names_in("gate") == "c ");

    // Once background work has begun again, the very next frame has it.
    release("c");
    BOOST_TEST(eventually([&] { return events("gate a") == 1; }));
    BOOST_TEST(preheat_bind_dispatch(needed, commands) == PREHEAT_BOUND);
    wait_for_all();
    BOOST_TEST(names_in("gate") == "c a b ");
    BOOST_TEST(events("gate a " + std::to_string(std::max(nice(0), 10)) + ' ') == 1);
}

BOOST_AUTO_TEST_CASE(a_draw_that_was_left_out_is_built_before_any_background_work_and_is_in_the_next_frame) {
    for (const char* name : {"a", "b"}) {
        add(name);
        shut(name);
    }
    restart({"shaders.compile=counted", "scheduler.counted.workers=1"});
    start();
    BOOST_TEST(eventually([&] { return events("gate a") == 1; }));
    shut("late");
    preheat_pipeline* late = graphics(gated("late"));
    BOOST_TEST(preheat_bind_draw(late, commands, skippable, nullptr) == PREHEAT_LEFT_OUT);
    end_frame();
    BOOST_TEST(eventually([&] { return events("gate late") == 1; }));
    release("a");
    wait_until_the_scheduler_has_been_asked();
    BOOST_TEST(names_in("gate") == "a late ");

    // No frame asks for it meanwhile.
    release("late");
    BOOST_TEST(eventually([&] { return events("gate b") == 1; }));
    BOOST_TEST(preheat_bind_draw(late, commands, skippable, nullptr) == PREHEAT_BOUND);
}

BOOST_AUTO_TEST_CASE(the_scheduler_says_how_many_workers_run_and_a_swap_loses_no_item) {
    for (const char* name : {"a", "b", "c", "d"}) {
        add(name);
        shut(name);
    }
    restart({"shaders.compile=counted", "scheduler.counted.workers=1"});
    start();
    BOOST_TEST(eventually([&] { return names_in("gate") == "a "; }));
    set("scheduler.counted.workers", "0");
    release("a");
    wait_until_the_scheduler_has_been_asked();
    BOOST_TEST((names_in("gate") == "a " && figures().percent == 25));

    set("scheduler.counted.workers", "2");
    BOOST_TEST(eventually([&] { return compiled().size() == 3; }));
    set("shaders.compile", "all");
    remove_all(folder / "gates");
    wait_for_all();
    BOOST_TEST(events("compile") == 4);
}

BOOST_AUTO_TEST_CASE(a_frame_shares_the_build_that_a_background_worker_has_begun) {
    add("a");
    shut("a");
    restart({"shaders.compile=later", "vulkan.preload_mib=0"});
    start();
    BOOST_TEST(eventually([&] { return events("gate a") == 1; }));
    preheat_pipeline* pipeline = compute_file("a.comp");
    BOOST_TEST(preheat_bind_dispatch(pipeline, commands) == PREHEAT_TIMED_OUT);
    release("a");
    REQUIRE_OK(preheat_wait(pipeline));
    BOOST_TEST((events("compile") == 1 && events("hit") == 0));
}

BOOST_AUTO_TEST_CASE(a_pipeline_that_is_only_declared_is_built_behind_play) {
    start();
    preheat_pipeline* pipeline = graphics(gated("early"));
    BOOST_TEST(eventually([&] { return events("link") == 1; }));
    REQUIRE_OK(preheat_wait(pipeline));
    BOOST_TEST(events("gate early " + std::to_string(std::max(nice(0), 10))) == 1);
}

BOOST_AUTO_TEST_CASE(what_is_declared_before_the_start_is_the_schedulers_to_place_too) {
    restart({"shaders.compile=all"});
    (void)graphics(gated("requested"));
    (void)compute(stage(PREHEAT_STAGE_COMPUTE, gated("resolved")));
    start();
    BOOST_TEST(compiled() == (Names{"requested", "resolved"}));
}

BOOST_AUTO_TEST_CASE(no_stage_is_built_alone_for_a_game_that_has_only_ever_used_its_own_layouts) {
    const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    const auto play_with_own_layout = [&] {
        restart();
        vkCreatePipelineLayout(vulkan, &layout, nullptr, &info.layout);
        REQUIRE_OK(preheat_describe(device, reinterpret_cast<uint64_t>(info.layout), &layout));
        REQUIRE_OK(preheat_wait(graphics(gated("own"))));
        vkDestroyPipelineLayout(vulkan, std::exchange(info.layout, VK_NULL_HANDLE), nullptr);
        quit();
    };
    play_with_own_layout();
    add("lone", ".frag");
    BOOST_TEST(precompile().counts({"translated", "built", "needs_pipeline", "prepared"}) ==
               "translated 1, built 0, needs_pipeline 1, prepared true");

    restart();
    REQUIRE_OK(preheat_wait(graphics(gated("ours"))));
    play_with_own_layout();
    BOOST_TEST(precompile().counts({"built", "needs_pipeline"}) == "built 1, needs_pipeline 0");
}

BOOST_AUTO_TEST_CASE(with_the_cache_past_its_limit_nothing_is_made_ahead_and_the_figure_tells_what_is_there) {
    std::mt19937 random{1};
    for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
        std::string noise;
        for (int i = 0; i != 250; ++i) {
            noise += "int x";
            std::generate_n(std::back_inserter(noise), 990, [&] { return 'a' + random() % 26; });
            noise += ';';
        }
        add(name, ".comp", noise);
    }
    quit();
    precompile();
    // Within one run the order of pruning is arbitrary, so this is the only program that is sure to stay ready.
    add("latest");
    preheat({"precompile", game / "latest.comp"});
    restart({"shaders.compile=all", "cache.limit_mib=1"});
    start();
    BOOST_TEST(eventually([&] { return figures().preparing == 0; }));
    const uint32_t percent = figures().percent;
    BOOST_TEST((percent > 0 && percent < 100 && events("compile") == 0), percent);
    quit();
    BOOST_TEST(preheat({"status"}).number("percent") == percent);
}

BOOST_AUTO_TEST_CASE(the_pipelines_of_the_area_go_first_then_its_neighbours_then_the_rest_in_order_of_first_use) {
    std::map<std::string, preheat_pipeline*> pipelines;
    for (const std::string name : {"d", "b", "e", "a", "c"}) {
        add(name);
        REQUIRE_OK(preheat_set_area(device, ("the " + name).c_str(), nullptr));
        REQUIRE_OK(preheat_wait(pipelines[name] = compute_file(name + ".comp")));
    }
    // One that is ready belongs to each area in which it is asked for.
    preheat_bind_dispatch(pipelines["e"], commands);
    add("never");

    variables["TEST_LAYER_DRIVER"] = "newer";
    restart({"shaders.compile=counted"});
    REQUIRE_OK(preheat_set_area(device, "the c", std::array<const char*, 2>{"the a"}.data()));
    start();
    wait_until_the_scheduler_has_been_asked();
    set("shaders.compile", "later");
    wait_for_all();
    BOOST_TEST(names_in("gate") == "e c a d b never ");
    BOOST_TEST(preheat_set_area(device, std::string(257, 'x').c_str(), nullptr) == PREHEAT_INVALID);
}

BOOST_AUTO_TEST_CASE(unused_libraries_keep_to_their_budget_and_give_way_to_the_players_area) {
    // Each is some 400 KB of SPIR-V, so two fit.
    std::string bulk;
    for (int i = 0; i != 400; ++i) {
        bulk += "int " + std::string(990, 'x') + std::to_string(i) + ';';
    }
    for (const std::string name : {"a", "b", "c", "d"}) {
        add(name, ".comp", bulk);
        REQUIRE_OK(preheat_set_area(device, name.c_str(), nullptr));
        REQUIRE_OK(preheat_wait(compute_file(name + ".comp")));
    }
    restart({"vulkan.preload_mib=1"});
    (void)compute(request(PREHEAT_STAGE_COMPUTE, empty_main));
    BOOST_TEST(eventually([&] { return names_in("load") == "a b "; }), names_in("load"));
    REQUIRE_OK(preheat_set_area(device, "d", std::array<const char*, 2>{"b"}.data()));
    BOOST_TEST(eventually([&] { return names_in("load") == "a b d "; }), names_in("load"));
    // The one that gave way is loaded again when it is asked for.
    REQUIRE_OK(preheat_wait(compute_file("a.comp")));
    BOOST_TEST(names_in("load") == "a b d a ");
}

BOOST_AUTO_TEST_CASE(prepared_is_noted_only_when_all_is_done_and_only_for_this_work_list) {
    add("a");
    add("b");
    write_file(game / "never.comp", "#version 450\nnonsense");
    const auto play = [&] {
        restart({"shaders.compile=all", "log.level=info"});
        const size_t before = log().size();
        start();
        const std::string did =
            std::to_string(events("compile")) + " compiled, " + std::to_string(figures().percent) + "%";
        quit();
        return did + (contains(log().substr(before), "queued") ? ", looked" : "");
    };
    BOOST_TEST(play() == "2 compiled, 100%, looked");
    BOOST_TEST(state() == "percent 100, prepared true");
    BOOST_TEST(play() == "0 compiled, 100%");

    add("c");
    BOOST_TEST(state() == "percent 66, prepared false");
    BOOST_TEST(play() == "1 compiled, 100%, looked");

    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(state() == "percent 0, prepared false");
    BOOST_TEST(play() == "3 compiled, 100%, looked");

    preheat({"cache", "prune"});
    BOOST_TEST(play() == "0 compiled, 100%, looked");
    add("d");
    precompile();
    BOOST_TEST(play() == "0 compiled, 100%");

    // A run that is closed with work left notes nothing.
    add("unfinished");
    restart({"shaders.compile=counted"});
    start();
    wait_until_the_scheduler_has_been_asked();
    BOOST_TEST(play() == "1 compiled, 100%, looked");
    remove(game / "unfinished.comp");

    shader("e.comp", "test_layer_fail");
    BOOST_TEST(play() == "1 compiled, 80%, looked");
    BOOST_TEST(state() == "percent 80, prepared false");
    restart();
    start();
    BOOST_TEST(eventually([&] { return figures().preparing == 0; }));
    BOOST_TEST(figures().percent == 80U);
}

BOOST_AUTO_TEST_CASE(the_last_play_is_counted_and_what_it_could_not_record_keeps_the_percent_down) {
    const auto play = [&](const Overrides& overrides) {
        restart(overrides);
        start();
        BOOST_TEST_REQUIRE(eventually([&] { return figures().preparing == 0; }));
        REQUIRE_OK(preheat_wait(compute_file("a.comp")));
        REQUIRE_OK(preheat_wait(graphics(empty_main)));
    };
    const auto counts = [&] {
        quit();
        return preheat({"status"})
            .counts(
                {"last_play/pipelines_created", "last_play/pipelines_compiled", "last_play/pipelines_not_recorded"});
    };
    add("a");
    play({});
    BOOST_TEST(counts() ==
               "last_play/pipelines_created 2, last_play/pipelines_compiled 1, last_play/pipelines_not_recorded 0");
    BOOST_TEST(preheat({"status"}).number("percent") == 100);

    play({"stages.fragment=off"});
    BOOST_TEST(eventually([&] { return figures().percent < 100 && figures().preparing == 0; }));
    BOOST_TEST(counts() ==
               "last_play/pipelines_created 2, last_play/pipelines_compiled 1, last_play/pipelines_not_recorded 1");
    BOOST_TEST(preheat({"status"}).number("percent") < 100);

    remove_all(cache);
    write_file(cache, "a file where the folder should be");
    play({});
    BOOST_TEST(eventually([&] { return figures().percent == 0; }));
}

BOOST_AUTO_TEST_CASE(a_list_has_state_and_areas_but_no_code_and_importing_takes_the_union) {
    const auto play_and_export = [&](const std::string& name) {
        add(name, ".frag");
        restart();
        REQUIRE_OK(preheat_set_area(device, name.c_str(), nullptr));
        REQUIRE_OK(preheat_wait(graphics(gated("both"))));
        REQUIRE_OK(preheat_wait(graphics(gated(name))));
        (void)graphics(gated("only_declared"));
        quit();
        BOOST_TEST(
            preheat({"cache", "export", folder / "lists" / (name + ".list")}).counts({"pipelines", "programs"}) ==
            "pipelines 2, programs 3");
        remove_all(cache);
    };
    play_and_export("north");
    play_and_export("south");
    BOOST_TEST(contains(preheat({"cache", "export", folder / "none.list"}, 1).err, "has not been played"));

    const std::string list = read_file(folder / "lists/north.list");
    for (const auto& [content, cause] :
         {std::pair{list.substr(0, list.size() - 1), "damaged"}, {"[shaders]", "not a list"}}) {
        const Result refused =
            preheat({"cache", "import", folder / "lists/south.list", write_file(folder / "bad", content)}, 1);
        BOOST_TEST((contains(refused.err, (folder / "bad").string()) && contains(refused.err, cause)), refused.err);
    }
    BOOST_TEST(preheat({"cache", "import", folder / "lists"}).counts({"pipelines", "programs", "added"}) ==
               "pipelines 3, programs 4, added 7");
    BOOST_TEST(preheat({"cache", "import", folder / "lists/north.list"}).number("added") == 0);
    BOOST_TEST(preheat({"cache", "export", folder / "union.list"}).number("pipelines") == 3);
    BOOST_TEST_REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    BOOST_TEST(contains(preheat({"cache", "export", folder / "pipe"}, 1).err, "not an ordinary file"));
    BOOST_TEST(is_fifo(folder / "pipe"));
    // With no code in the list, nothing can be built from it alone.
    BOOST_TEST(preheat({"precompile"}).counts({"pipelines", "built"}) == "pipelines 3, built 0");

    remove_all(cache);
    write_file(game / "a.vert", "#version 450\n" + empty_main);
    add("both", ".frag");
    add("unlisted", ".frag");
    precompile({"--before-play", "--set", "shaders.lists=" + (folder / "union.list").string()});
    BOOST_TEST(compiled() == (Names{"both", "north", "south"}));
    BOOST_TEST(contains(precompile({"--strict", "--set", "shaders.lists=gone.list"}, 1).text("problems"), "gone.list"));
}

BOOST_AUTO_TEST_SUITE_END()
