// The built programs, as several machines would run them.
#include "tests/plugins/cache/redis_server.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

#include <list>

using namespace preheat::test;

namespace {

constexpr int programs = 24;

// Has its own disk, and the game in a folder of another name.
struct Machine : Sandbox {
    Machine() {
        write_file(game / "common.glsl", "const int shared_value = 1;\n");
        for (int number = 0; number != programs; ++number) {
            const std::string name = "m" + std::to_string(number);
            shader(name + ".frag", name, "#include \"common.glsl\"\n#ifdef FOG\nfloat fog;\n#endif");
        }
        copy_file(game / "m0.frag", game / (folder.path().filename().string() + ".frag"));
        variables["PREHEAT_TRANSLATOR_GLSLANG_OPEN_MACROS"] = "FOG";
    }
    explicit Machine(const RedisServer& server) : Machine() { join(server); }

    void join(const RedisServer& server) {
        variables["PREHEAT_CACHE_SHARED"] = "redis";
        variables["PREHEAT_CACHE_REDIS_SOCKET"] = server.socket();
    }
    // The product differs with each run of the step, and is kept in two pieces.
    [[nodiscard]] std::string update(const Command& flags = {}) const {
        const auto recipe = write_file(folder / "recipe/recipe.ini",
                                       "[recipe]\nformat = 1\nname = noise\nproducts = noise\n[tool.head]\n"
                                       "[parameters]\nbytes = 1500000\n"
                                       "[step.make]\nrun = head, -c, ${bytes}, /dev/urandom\nstdout = noise\n");
        remove_all(folder / "out");
        Command words{"build", recipe, "--output", folder / "out", "--update"};
        words.insert(words.end(), flags.begin(), flags.end());
        return preheat(words).counts({"steps_run", "steps_cached"});
    }
    [[nodiscard]] std::string product() const { return read_file(folder / "out/noise"); }
    [[nodiscard]] std::string work(const Command& flags = {}) const {
        return precompile(flags).counts({"translated", "reused", "percent"});
    }
};

const std::string all_translated = "translated 24, reused 0, percent 100";
const std::string none_translated = "translated 0, reused 24, percent 100";

const std::string step_ran = "steps_run 1, steps_cached 0";
const std::string step_cached = "steps_run 0, steps_cached 1";

struct Farm {
    RedisServer server;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(several_machines, Farm)

BOOST_AUTO_TEST_CASE(four_shards_translate_each_program_once_and_a_fifth_machine_translates_none) {
    std::list<Machine> machines;
    std::list<Process> shards;
    for (const char* shard : {"1/4", "2/4", "3/4", "4/4"}) {
        const Machine& machine = machines.emplace_back(server);
        shards.emplace_back(machine.command("preheat", {"precompile", machine.game, "--shard", shard, "--jobs", "1"}),
                            machine.variables);
    }
    double translated = 0;
    for (Process& shard : shards) {
        const Result result{shard.wait()};
        BOOST_TEST_REQUIRE((result.status == 0 && result.err.empty()), result.err);
        BOOST_TEST(result.number("translated") == result.number("programs"));
        BOOST_TEST(result.number("programs") > 0);
        translated += result.number("translated");
    }
    BOOST_TEST(translated == programs);
    BOOST_TEST(server.keys("records").size() == 2U * programs);

    const Machine fifth{server};
    BOOST_TEST(fifth.work() == none_translated);
    BOOST_TEST(fifth.events("compile") == 2 * programs);
    BOOST_TEST(fifth.work({"--set", "cache.shared="}) == none_translated);
    BOOST_TEST(Machine{server}.work({"--set", "cache.backend=memory"}) == none_translated);
    size_t shareable = 0;
    for (const char* table : {"records", "families", "modules", "own_bytes", "interfaces"}) {
        shareable += server.keys(table).size();
    }
    BOOST_TEST(server.keys().size() == shareable);
}

BOOST_AUTO_TEST_CASE(a_full_cache_fills_an_empty_server_and_upkeep_leaves_the_server_alone) {
    Machine early;
    BOOST_TEST(early.work() == all_translated);
    early.join(server);
    BOOST_TEST(early.work() == none_translated);
    BOOST_TEST(Machine{server}.work() == none_translated);

    const int before = server.calls();
    BOOST_TEST(early.preheat({"cache", "verify"}).number("entries") > programs);
    early.variables["PREHEAT_TRANSLATOR_GLSLANG_OPEN_MACROS"] = "RAIN";
    early.precompile({"--set", "cache.shared="});
    BOOST_TEST(early.preheat({"cache", "prune"}).number("erased") > programs);
    BOOST_TEST(early.preheat({"cache", "remove"}).number("bytes_removed") > 0);
    BOOST_TEST(server.calls() == before);
}

BOOST_AUTO_TEST_CASE(a_server_that_is_frozen_or_down_costs_one_line) {
    server.freeze();
    for (const char* cause : {"no answer within 100 ms", "cannot connect"}) {
        const Result result = Machine{server}.precompile({"--strict", "--set", "cache.redis.timeout_ms=100"});
        BOOST_TEST(result.counts({"translated", "reused", "percent"}) == all_translated);
        BOOST_TEST((std::ranges::count(result.err, '\n') == 1 && contains(result.err, cause)), result.err);
        if (contains(cause, "no answer")) {
            server.kill();
        }
    }
}

BOOST_AUTO_TEST_CASE(a_server_that_is_killed_in_the_middle_fails_no_run_and_the_next_run_fills_it) {
    const Machine machine{server};
    // Reads are answered and writes are held up, so the run cannot end before the kill.
    server.ask({"client", "pause", "60000", "write"});
    Process process{machine.command("preheat", {"precompile", machine.game, "--set", "cache.redis.timeout_ms=60000"}),
                    machine.variables};
    BOOST_TEST_REQUIRE(eventually([&] { return contains(server.ask({"info", "clients"}), "blocked_clients:1"); }));
    server.kill();
    const Result result{process.wait()};
    BOOST_TEST_REQUIRE(result.status == 0, result.err);
    BOOST_TEST(result.counts({"translated", "reused", "percent"}) == all_translated);
    BOOST_TEST(std::ranges::count(result.err, '\n') == 1, result.err);

    server.start();
    BOOST_TEST(machine.work() == none_translated);
    BOOST_TEST(Machine{server}.work() == none_translated);
}

BOOST_AUTO_TEST_CASE(a_game_plays_from_the_server_and_its_pipelines_fall_to_one_shard_each) {
    Machine first{server};
    const auto demo = first.folder / "demo";
    // Nothing is translated before play, and every frame is complete.
    const Command play{"play",     demo,
                       "--frames", "3",
                       "--size",   "160x90",
                       "--set",    "shaders.compile=later",
                       "--set",    "shaders.when_not_ready=wait"};
    first.run_program("preheat-demo", {"write", demo, "--materials", "4", "--set", "cache.shared="});
    const Result cold = first.run_program("preheat-demo", play);
    BOOST_TEST(!server.keys("records").empty());
    const Result served = Machine{server}.run_program("preheat-demo", play);
    BOOST_TEST(served.number("translated_live") == 0);
    BOOST_TEST(served.text("image_sha256") == cold.text("image_sha256"));

    first.run_program("preheat-demo", {"precompile", demo});
    const double all = first.preheat({"status"}).number("pipelines");
    double sum = 0;
    for (const char* shard : {"1/2", "2/2"}) {
        const double own = first.preheat({"precompile", "--shard", shard}).number("pipelines");
        BOOST_TEST(own < all);
        sum += own;
    }
    BOOST_TEST(sum == all);
}

BOOST_AUTO_TEST_CASE(a_step_runs_on_one_machine_and_a_forced_build_replaces_its_result) {
    const auto serves = [&](const Machine& maker) {
        const Machine fresh{server};
        return fresh.update() == step_cached && fresh.product() == maker.product();
    };
    Machine first;
    BOOST_TEST(first.update() == step_ran);
    first.join(server);
    BOOST_TEST(first.update() == step_cached);
    BOOST_TEST(serves(first));

    Machine second{server};
    second.variables["PREHEAT_FORCE_BUILD"] = "1";
    BOOST_TEST(second.update() == step_ran);
    BOOST_TEST(first.update() == step_cached);
    BOOST_TEST((first.product() != second.product()));
    BOOST_TEST(serves(second));
}

BOOST_AUTO_TEST_CASE(a_step_runs_again_if_the_server_has_lost_a_piece_or_is_down) {
    BOOST_TEST(Machine{server}.update() == step_ran);
    BOOST_TEST_REQUIRE(server.keys("step_files").size() == 2U);
    server.ask({"del", server.keys("step_files").front()});
    BOOST_TEST(Machine{server}.update() == step_ran);
    BOOST_TEST(Machine{server}.update() == step_cached);
    server.kill();
    BOOST_TEST(Machine{server}.update() == step_ran);
}

BOOST_AUTO_TEST_CASE(results_from_the_server_count_towards_the_local_limit) {
    BOOST_TEST(Machine{server}.update() == step_ran);
    const Machine small{server};
    BOOST_TEST(small.update({"--set", "cache.limit_mib=1"}) == step_cached);
    BOOST_TEST(small.update({"--set", "cache.shared="}) == step_ran);
    BOOST_TEST(Machine{server}.update() == step_cached);
}

BOOST_AUTO_TEST_CASE(keeping_to_the_local_limit_sends_nothing_to_the_server) {
    const Machine machine{server};
    BOOST_TEST(machine.update({"--set", "cache.shared="}) == step_ran);
    BOOST_TEST(machine.update({"--parameter", "bytes=10", "--set", "cache.limit_mib=1"}) == step_ran);
    BOOST_TEST(server.keys("step_results").size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_wrong_shard_or_setting_is_refused_with_its_cause) {
    const Machine machine;
    const auto refusal = [&](const Command& flags) { return machine.precompile(flags, 2).err; };
    for (const char* shard : {"0/4", "5/4", "1/0", "1", "1/", "/4", "1/4/2", "-1/4", "a/b", "1/99999999999"}) {
        BOOST_TEST(contains(refusal({"--shard", shard}), "is not I/N with I from 1 to N"), shard);
    }
    BOOST_TEST(contains(refusal({"--set", "cache.shared=redis"}), "has no address"));
    BOOST_TEST(contains(refusal({"--set", "cache.shared=reddis"}), "reddis"));
    BOOST_TEST(contains(refusal({"--set", "cache.shared=sqlite"}), "is the local cache already"));
    BOOST_TEST(contains(refusal({"--set", "cache.backend=redis", "--set", server.setting()}),
                        "Set cache.shared = redis instead"));
    BOOST_TEST(server.calls() == 0);
}

BOOST_AUTO_TEST_CASE(no_setting_shows_the_password) {
    Machine machine{server};
    machine.variables["PREHEAT_CACHE_REDIS_PASSWORD_FILE"] = write_file(machine.folder / "password", "sesame\n");
    const Result refused = machine.precompile({"--shard", "1/8", "--set", "log.level=debug"});
    BOOST_TEST(contains(refused.err, "does not accept"));
    for (const Result& result : {refused, machine.preheat({"config", "list"}),
                                 machine.preheat({"status", "--set", "cache.redis.password=sesame"}, 2)}) {
        BOOST_TEST(!contains(result.out + result.err, "sesame"), result.err);
    }
}

BOOST_AUTO_TEST_SUITE_END()
