#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>

using namespace preheat::test;

namespace {

#ifdef _WIN32
const std::string aborted = "exit status 3";
#else
const std::string aborted = "signal 6";
#endif

struct Faults : Sandbox {
    Faults() {
        variables["TEST_LAYER_FAULTS"] = "1";
        variables["PREHEAT_PRECOMPILE_JOBS"] = "3";
        variables["PREHEAT_PLUGINS_FOLDERS"] = build_folder() / "tests/lib/faulty";
        for (const std::string name : {"a", "b", "c", "x", "y", "z"}) {
            shader(name + ".frag", name);
        }
    }

    // The command, once the six good shaders are done and the driver hangs in a seventh.
    std::unique_ptr<Process> stuck_command() {
        shader("m.frag", "test_layer_hang");
        auto process =
            std::make_unique<Process>(command("preheat", {"precompile", game, "--progress", "json"}), variables);
        BOOST_TEST_REQUIRE(eventually(
            [&] { return events("hang") != 0 && contains(process->err_so_far(), R"("compile","done":6)"); }));
        variables.erase("TEST_LAYER_FAULTS");
        return process;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(faults, Faults)

BOOST_AUTO_TEST_CASE(a_crash_or_an_error_in_the_driver_costs_that_item_until_something_changes) {
    shader("m.frag", "test_layer_crash");
    shader("n.comp", "test_layer_fail");
    const Result first = precompile();
    BOOST_TEST(first.counts({"failed", "left"}) == "failed 2, left 0");
    BOOST_TEST(contains(first.err, "m.frag: failed: the driver crashed with " + aborted));
    BOOST_TEST(contains(first.err, "n.comp: failed: creating a pipeline gave VkResult -13"));

    BOOST_TEST(precompile().counts({"reused", "failed", "built"}) == "reused 6, failed 2, built 0");
    BOOST_TEST(events("crash") + events("fail") == 0);

    variables.erase("TEST_LAYER_FAULTS");
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(precompile().counts({"failed", "built"}) == "failed 0, built 8");
    variables.erase("TEST_LAYER_DRIVER");
    shader("n.comp", "mended");
    BOOST_TEST(precompile().counts({"failed", "built"}) == "failed 1, built 1");
    BOOST_TEST(precompile({"--retry-failed"}).counts({"failed", "built"}) == "failed 0, built 1");
    BOOST_TEST(precompile().counts({"failed", "built"}) == "failed 0, built 0");
}

BOOST_AUTO_TEST_CASE(a_hang_in_the_driver_or_a_translator_costs_that_item) {
    shader("m.frag", "test_layer_hang");
    write_file(game / "n.faulty", "hang");
    const Result first = precompile({"--set", "precompile.time_limit_s=4"});
    BOOST_TEST(first.counts({"failed", "left"}) == "failed 2, left 0");
    BOOST_TEST(contains(first.err, "m.frag: failed: the driver took longer than 4 s"));
    BOOST_TEST(contains(first.err, "n.faulty: failed: the translator took longer than 4 s"));
    BOOST_TEST(precompile().counts({"reused", "failed", "built"}) == "reused 6, failed 2, built 0");
}

BOOST_AUTO_TEST_CASE(a_crash_in_a_translator_costs_that_program_or_file) {
    write_file(game / "m.faulty", "crash");
    write_file(game / "n.bin", "crash in find");
    write_file(game / "o.faulty", "deep");
    const Result first = precompile();
    BOOST_TEST(first.counts({"translated", "failed", "built"}) == "translated 6, failed 2, built 6");
    BOOST_TEST(contains(first.err, "m.faulty: failed: the translator crashed with " + aborted));
    BOOST_TEST(contains(first.err, "n.bin: the scan crashed with " + aborted));
    BOOST_TEST(contains(first.err, "o.faulty: failed: used 32 MiB of stack at niceness 1"));
    // With one job, the file that crashes is asked for together with others.
    const Result scanned = preheat({"scan", game, "--set", "precompile.jobs=1"});
    BOOST_TEST(scanned.number("programs") == 8);
    BOOST_TEST(scanned.number("problems") == 1);
    BOOST_TEST(contains(scanned.err, "n.bin: the scan crashed with " + aborted));

    const auto tries_again = [&](Command flags) {
        flags.insert(flags.end(), {"--set", "log.level=debug"});
        return contains(precompile(flags).err, "trying its item alone");
    };
    BOOST_TEST(!tries_again({}));
    BOOST_TEST(tries_again({"--retry-failed"}));
}

BOOST_AUTO_TEST_CASE(a_translator_that_asks_too_much_costs_no_other_program) {
    write_file(game / "m.faulty", "ask for ever");
    const Result result = precompile({"--jobs", "1"});
    BOOST_TEST(result.counts({"translated", "failed", "built"}) == "translated 6, failed 1, built 6");
    BOOST_TEST(contains(result.err, "the translator asked more than 65536 questions"), result.err);
}

BOOST_AUTO_TEST_CASE(ctrl_c_keeps_what_is_done_and_the_next_run_goes_on) {
    const auto process = stuck_command();
    kill(process->id(), SIGINT);
    const Result stopped{process->wait()};
    BOOST_TEST(stopped.status == 1);
    BOOST_TEST(stopped.counts({"failed", "left", "stopped"}) == "failed 0, left 1, stopped true");
    BOOST_TEST(preheat({"status"}).number("percent") == 85);
    BOOST_TEST(precompile().counts({"translated", "failed", "built"}) == "translated 0, failed 0, built 1");
}

BOOST_AUTO_TEST_CASE(killing_the_command_blames_no_item_and_leaves_no_worker) {
    const auto process = stuck_command();
    const std::vector<int> workers = children_of(process->id());
    BOOST_TEST_REQUIRE(workers.size() == 1U);
    BOOST_TEST_REQUIRE(is_running(workers[0]));
    kill(process->id(), SIGKILL);
    process->wait();
    BOOST_TEST(eventually([&] { return !is_running(workers[0]); }));
    BOOST_TEST(precompile().counts({"failed", "percent"}) == "failed 0, percent 100");
}

BOOST_AUTO_TEST_CASE(a_full_disk_ends_the_run_at_once) {
    precompile({"--set", "stages.fragment=off"});
    for (int number = 0; number != 100; ++number) {
        shader("d" + std::to_string(number) + ".comp", "d" + std::to_string(number));
    }
    shader("m.frag", "test_layer_hang");
    Command words = command("preheat", {"precompile", game});
    words.insert(words.begin(), {"bash", "-c", "trap '' XFSZ; ulimit -f 40; exec \"$@\"", "bash"});
    const Result result{run(words, variables)};
    BOOST_TEST(result.status == 1);
    BOOST_TEST(contains(result.text("error"), "cache.sqlite"));
    BOOST_TEST(contains(result.err, "cache.sqlite"));
}

BOOST_AUTO_TEST_CASE(a_worker_past_the_memory_limit_is_replaced_and_fewer_jobs_run) {
    for (const std::string number : {"1", "2", "3", "4"}) {
        shader("m" + number + ".frag", "test_layer_grow" + number);
    }
    const Result result = precompile({"--set", "precompile.memory_mib=400", "--set", "log.level=info"});
    BOOST_TEST(result.counts({"failed", "built"}) == "failed 0, built 10");
    BOOST_TEST(contains(result.err, "past the memory limit; going on with a new one and 1 jobs"));
}

BOOST_AUTO_TEST_SUITE_END()
