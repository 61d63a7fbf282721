#include "host/core/plugins/instance.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/deployer.h>
#include <preheat/draw_policy.h>
#include <preheat/plugin.hpp>
#include <preheat/scheduler.h>

using namespace preheat;
using namespace preheat::test;

namespace {

plugins::Instance create(preheat_kind kind, const char* name, const std::vector<std::string>& overrides = {}) {
    const auto plugin_list =
        plugins::PluginList{{}, std::array{build_folder() / "tests/lib/sdk_plugins"}}.with_current_policies();
    const plugins::Plugin* plugin = plugin_list.find(kind, name);
    BOOST_TEST_REQUIRE(plugin != nullptr);
    return {*plugin, config::Config{{.overrides = overrides}}};
}

} // namespace

BOOST_AUTO_TEST_CASE(a_scheduler_made_with_the_helper_answers_through_its_table) {
    const auto plugin = create(PREHEAT_KIND_SCHEDULER, "compute_first", {"scheduler.compute_first.cores=ALL"});
    const auto& table = plugin.table<preheat_scheduler>();
    BOOST_TEST(table.default_draw_policy == "share");

    const preheat_work_item item{.struct_size = sizeof item, .stage = PREHEAT_STAGE_COMPUTE, .variant = 3};
    preheat_placement placement{};
    table.place(plugin.self(), &item, &placement);
    BOOST_TEST(placement.before_play == 1U);
    BOOST_TEST(placement.rank == 3);
    const preheat_machine machine{.struct_size = sizeof machine, .cores = 8};
    BOOST_TEST(table.workers(plugin.self(), &machine) == 8U);
}

BOOST_AUTO_TEST_CASE(two_instances_of_a_draw_policy_keep_their_own_settings) {
    const auto usual = create(PREHEAT_KIND_DRAW_POLICY, "share");
    const auto patient = create(PREHEAT_KIND_DRAW_POLICY, "share", {"draw_policy.share.percent=50"});
    const preheat_late_draw draw{.struct_size = sizeof draw, .frame_us = 1000};
    BOOST_TEST(usual.table<preheat_draw_policy>().wait_us(usual.self(), &draw) == 150U);
    BOOST_TEST(patient.table<preheat_draw_policy>().wait_us(patient.self(), &draw) == 500U);
    BOOST_TEST(usual.plugin().settings.at(0).applies_at_once);
}

BOOST_AUTO_TEST_CASE(a_deployer_made_with_the_helper_runs_a_job_through_its_table) {
    const auto plugin = create(PREHEAT_KIND_DEPLOYER, "one_product");
    const auto& table = plugin.table<preheat_deployer>();
    std::string text;
    preheat_sink sink = sink_into(text);
    uint32_t exists = 0;
    void* job = nullptr;
    const auto begin = [&](const char* version) {
        const preheat_deploy_target target{sizeof target, "/game", version};
        return table.begin(plugin.self(), &target, &exists, &job, &sink);
    };

    BOOST_TEST(begin("") == preheat_status{PREHEAT_INVALID});
    BOOST_TEST(std::exchange(text, "") == "no version");
    BOOST_TEST_REQUIRE((begin("old") == PREHEAT_OK && exists == 1));
    table.abort(job);

    BOOST_TEST_REQUIRE((begin("new") == PREHEAT_OK && exists == 0));
    std::string_view content = "content of ";
    const preheat_product product{sizeof product, PREHEAT_PRODUCT_FILE, "a/b", content.size()};
    const preheat_product_source source{
        &content, [](void* rest) { return bytes_of(std::exchange(*static_cast<std::string_view*>(rest), "")); }};
    const preheat_product_visitor visitor{
        &sink, [](void* context, const preheat_product*) { return static_cast<const preheat_sink*>(context); }};
    BOOST_TEST((table.put(job, &product, &source, &sink) == PREHEAT_OK));
    BOOST_TEST((table.read_back(job, &visitor, &sink) == PREHEAT_OK));
    BOOST_TEST((table.commit(job, &sink, &sink) == PREHEAT_OK));
    BOOST_TEST(text == "content of new");
}

BOOST_AUTO_TEST_CASE(each_shipped_plugin_exports_only_its_entry) {
    int plugins = 0;
    for (const auto& file : std::filesystem::directory_iterator{build_folder() / "lib/preheat"}) {
        const Outcome symbols = run({NM, "--dynamic", "--defined-only", "--format=just-symbols", file.path()});
        BOOST_TEST(symbols.out == "preheat_entry\n", file.path() << " exports " << symbols.out << symbols.err);
        ++plugins;
    }
    BOOST_TEST(plugins >= 4);
}
