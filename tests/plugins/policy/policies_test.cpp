// The shipped schedulers and draw policies, through their tables.
#include "host/core/plugins/selected_policies.hpp"
#include "tests/support/files.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;

namespace {

plugins::SelectedPolicies choose(std::vector<std::string> overrides) {
    static const auto plugin_list =
        plugins::PluginList{{}, std::array{build_folder() / "lib/preheat"}}.with_current_policies();
    plugins::SelectedPolicies choice{plugin_list, config::Config{{.overrides = std::move(overrides)}}};
    BOOST_TEST_REQUIRE(choice.failures().empty());
    return choice;
}

const std::array<std::string, 3> schedulers{"all", "most", "later"};

uint32_t workers(const plugins::SelectedPolicies& choice, uint32_t playing, uint32_t cores, uint32_t memory_mib = 8192,
                 uint32_t pressure_percent = 0) {
    return choice.workers({sizeof(preheat_machine), playing, cores, memory_mib, pressure_percent});
}

uint32_t wait_us(const plugins::SelectedPolicies& choice, uint32_t frame_us, uint32_t waited_us,
                 uint32_t waits_in_vain = 0) {
    return choice.wait_us({.struct_size = sizeof(preheat_late_draw),
                           .frame_us = frame_us,
                           .waited_us = waited_us,
                           .waits_in_vain = waits_in_vain});
}

} // namespace

BOOST_AUTO_TEST_CASE(behind_play_there_is_one_worker_up_to_6_cores_and_else_3_cores_stay_free_with_at_most_6) {
    for (const std::string& scheduler : schedulers) {
        const plugins::SelectedPolicies choice = choose({"shaders.compile=" + scheduler});
        for (const auto& [cores, expected] :
             {std::pair{1U, 1U}, {4, 1}, {6, 1}, {7, 4}, {8, 5}, {9, 6}, {10, 6}, {128, 6}}) {
            BOOST_TEST(workers(choice, 1, cores) == expected, scheduler << " on " << cores);
            BOOST_TEST(workers(choice, 0, cores) == cores, scheduler << " on " << cores);
        }
    }
}

BOOST_AUTO_TEST_CASE(low_memory_or_pressure_leaves_one_worker_and_then_none_unless_the_player_waits) {
    for (const std::string& scheduler : schedulers) {
        const plugins::SelectedPolicies choice = choose({"shaders.compile=" + scheduler});
        for (const auto& [mib, expected] : {std::pair{1024U, 6U}, {1023, 1}, {512, 1}, {511, 0}}) {
            BOOST_TEST(workers(choice, 1, 16, mib) == expected, scheduler << " with " << mib << " MiB");
        }
        for (const auto& [percent, expected] : {std::pair{9U, 6U}, {10, 1}, {29, 1}, {30, 0}}) {
            BOOST_TEST(workers(choice, 1, 16, 8192, percent) == expected, scheduler << " at " << percent << '%');
        }
        BOOST_TEST(workers(choice, 0, 16, 0, 100) == 1U);
    }
}

BOOST_AUTO_TEST_CASE(each_scheduler_has_its_draw_policy) {
    BOOST_TEST(choose({"shaders.compile=all"}).draw_policy_name() == "skip");
    BOOST_TEST(choose({"shaders.compile=later"}).draw_policy_name() == "wait_briefly");
    BOOST_TEST((choose({}).scheduler_name() == "most" && choose({}).draw_policy_name() == "wait_briefly"));
    BOOST_TEST(wait_us(choose({"shaders.when_not_ready=skip"}), 16667, 0) == 0U);
    BOOST_TEST(wait_us(choose({"shaders.when_not_ready=wait"}), 16667, 99999, 9) == PREHEAT_WAIT_UNTIL_READY);
}

BOOST_AUTO_TEST_CASE(the_draws_of_a_frame_share_15_percent_of_it_and_no_pipeline_is_waited_for_in_vain_twice) {
    const plugins::SelectedPolicies briefly = choose({"shaders.when_not_ready=wait_briefly"});
    BOOST_TEST(wait_us(briefly, 16667, 0) == 2500U);
    BOOST_TEST(wait_us(briefly, 33333, 0) == 4999U);
    BOOST_TEST(wait_us(briefly, 16667, 2000) == 500U);
    BOOST_TEST(wait_us(briefly, 16667, 2500) == 0U);
    BOOST_TEST(wait_us(briefly, 16667, UINT32_MAX) == 0U);
    BOOST_TEST(wait_us(briefly, 16667, 0, 1) == 0U);
    BOOST_TEST(wait_us(briefly, 4'000'000'000, 0) == 600'000'000U);
    BOOST_TEST(wait_us(choose({"draw_policy.wait_briefly.frame_percent=50"}), 10000, 1000) == 4000U);
    BOOST_TEST(wait_us(choose({"draw_policy.wait_briefly.frame_percent=0"}), 10000, 0) == 0U);
}
