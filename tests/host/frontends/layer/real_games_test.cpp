// Programs from the system's packages, under the layer.
#include "tests/host/frontends/layer/layered.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <set>
#include <sstream>

using namespace preheat::test;

namespace {

// Some break rules of Vulkan on their own.
std::set<std::string> broken_rules(const Outcome& outcome) {
    std::set<std::string> rules;
    std::istringstream words{outcome.out + outcome.err};
    for (std::string before, word; words >> word; before = word) {
        if (before == "Validation" && word.ends_with(':') && words >> word >> word) {
            rules.insert(word);
        }
    }
    return rules;
}

struct RealGames : Layered {
    RealGames() {
        variables.erase("PREHEAT_VULKAN_PRELOAD_MIB");
        variables.erase("PREHEAT_VULKAN_PARALLEL_COMPILE");
    }

    // On a display of its own.
    [[nodiscard]] Outcome show(Command command) const {
        remove(layer_log);
        command.insert(command.begin(), {"xvfb-run", "--auto-servernum"});
        const Outcome outcome = run(command, variables);
        BOOST_TEST_REQUIRE(outcome.status == 0, outcome.out << outcome.err);
        return outcome;
    }

    void check(const std::string& name, const Command& command) {
        const std::set<std::string> its_own = broken_rules(show(command));
        const int compiles = events("compile");
        BOOST_TEST_REQUIRE(compiles > 0);
        for (const std::string policy : {"skip", "wait_briefly", "wait"}) {
            remove_all(cache);
            const Outcome first_play = show(under_run(command, {"--set", "shaders.when_not_ready=" + policy}));
            BOOST_TEST(std::ranges::includes(its_own, broken_rules(first_play)), policy << first_play.out);
        }

        // On another GPU, all is built from what was recorded.
        variables["TEST_LAYER_GPU"] = "2";
        const Result replayed = ask({"precompile", "--strict"}, name);
        BOOST_TEST(
            (replayed.number("built") > 0 && replayed.number("remarks") == 0 && replayed.number("percent") == 100));
        BOOST_TEST(ask({"status"}, name).text("not_recorded") == "{}");
        BOOST_TEST(std::ranges::includes(its_own, broken_rules(show(under_run(command)))));
        BOOST_TEST((events("compile") == 0 && events("hit") >= compiles), work());
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(real_games, RealGames)

BOOST_AUTO_TEST_CASE(vkcube_is_recorded_replayed_and_handed_its_pipeline) {
    check("vkcube", {"vkcube", "--c", "5"});
}

BOOST_AUTO_TEST_CASE(a_direct3d_12_program_is_too) {
    // It has no end of its own. Escape gives it one, once it has had its last pipeline.
    const char* script = R"sh(
        vkd3d-gears &
        until [ "$(grep -csE '^(compile|hit) fragment' "$TEST_LAYER_LOG")0" -ge 20 ]; do sleep 0.05; done
        while kill -0 $! 2>/dev/null; do xdotool mousemove 100 100 key Escape; sleep 0.05; done
        wait $!)sh";
    check("vkd3d-gears", {"timeout", "120", "sh", "-c", script});
}

BOOST_AUTO_TEST_CASE(opengl_on_zink_is_too) {
    // With its disk cache Zink would load pipelines into caches of its own.
    variables.insert({{"MESA_LOADER_DRIVER_OVERRIDE", "zink"},
                      {"GALLIUM_DRIVER", "zink"},
                      {"LIBGL_ALWAYS_SOFTWARE", "1"},
                      {"MESA_SHADER_CACHE_DISABLE", "true"}});
    check("glmark2",
          {"glmark2", "-s", "64x48", "-b", "build:nframes=2", "-b", "desktop:nframes=2", "-b", "shadow:nframes=2"});
}

BOOST_AUTO_TEST_SUITE_END()
