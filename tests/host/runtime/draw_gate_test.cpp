#include "host/runtime/frame/draw_gate.hpp"
#include "host/runtime/setup.hpp"
#include "tests/support/files.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::frame;
using namespace std::chrono_literals;

namespace {

constexpr Draw skippable{.target_redrawn = true};

// A stored one is ready after a quick step. Any other compiles until `compiler_may_end` is set.
class ScriptedPipeline final : public Pipeline {
public:
    ScriptedPipeline(Observers& observers, const std::atomic<bool>& compiler_may_end, bool is_stored)
        : Pipeline(observers, {}), m_compiler_may_end(compiler_may_end), m_is_stored(is_stored) {}

    bool claim_optimising() override { return false; }
    void optimise() override {}

    std::atomic<bool> had_quick_step = false;

private:
    std::optional<Cause> translate(Effort /*effort*/, Facts& facts) override {
        facts.stores = MemoryWrites::none;
        return Cause::loaded;
    }
    std::optional<Cause> build(Effort effort) override {
        if (effort == Effort::quick) {
            had_quick_step = true;
            return m_is_stored ? std::optional{Cause::loaded} : std::nullopt;
        }
        m_compiler_may_end.wait(false);
        return Cause::compiled;
    }

    const std::atomic<bool>& m_compiler_may_end;
    const bool m_is_stored;
};

// Under wait_briefly, with the whole of a frame as its budget.
struct Gate {
    ~Gate() { let_compiler_end(); }

    std::shared_ptr<ScriptedPipeline> pipeline(bool is_stored = false) {
        return std::make_shared<ScriptedPipeline>(observers, compiler_may_end, is_stored);
    }
    void let_compiler_end() {
        compiler_may_end = true;
        compiler_may_end.notify_all();
    }
    [[nodiscard]] uint64_t waited_ms() const { return gate.totals().wait_ns / 1'000'000; }

    test::TempFolder folder;
    config::Flags flags{
        .game = "game",
        .file = test::write_file(folder / "preheat.ini", ""),
        .overrides = {"shaders.when_not_ready=wait_briefly", "draw_policy.wait_briefly.frame_percent=100"}};
    runtime::Setup setup{{.flags = flags, .plugin_folders = {test::build_folder() / "lib/preheat"}}};
    plugins::Policies policies{setup.plugin_list(), setup.config(), flags, setup.log()};
    std::atomic<bool> compiler_may_end = false;
    Observers observers{setup.log()};
    UseTracker uses;
    threads::ThreadPool workers{{}};
    DrawGate gate{policies, workers, uses, false};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(the_late_draws_of_a_frame_share_one_budget_and_the_next_frame_has_its_own, Gate) {
    gate.end(200'000);
    for (int draw = 0; draw != 20; ++draw) {
        BOOST_TEST((gate.draw(*pipeline(), skippable, nullptr) == Binding::left_out));
    }
    const uint64_t first_frame_ms = waited_ms();
    BOOST_TEST(first_frame_ms >= 199);
    BOOST_TEST(first_frame_ms < 2000); // With a budget for each draw it would be 4000.

    gate.end(200'000);
    BOOST_TEST((gate.draw(*pipeline(), skippable, nullptr) == Binding::left_out));
    BOOST_TEST(waited_ms() >= first_frame_ms + 199);
    BOOST_TEST(gate.totals().left_out == 21);
}

BOOST_FIXTURE_TEST_CASE(time_in_creation_calls_is_taken_from_the_budget, Gate) {
    gate.end(60'000'000);
    gate.waited_in_creation(60s, {}, std::nullopt);
    BOOST_TEST((gate.draw(*pipeline(), skippable, nullptr) == Binding::left_out));
    BOOST_TEST(waited_ms() < 90'000);
}

BOOST_FIXTURE_TEST_CASE(a_frame_loads_stored_pipelines_itself_for_one_millisecond, Gate) {
    gate.end(1);
    BOOST_TEST((gate.draw(*pipeline(true), skippable, nullptr) == Binding::pipeline));

    gate.waited_in_creation(1ms, {}, std::nullopt);
    const auto too_late = pipeline(true);
    BOOST_TEST((gate.draw(*too_late, skippable, nullptr) == Binding::left_out));
    BOOST_TEST(!too_late->had_quick_step);

    gate.end(1);
    BOOST_TEST((gate.draw(*pipeline(true), skippable, nullptr) == Binding::pipeline));
}

BOOST_FIXTURE_TEST_CASE(a_draw_that_may_not_be_left_out_is_built_whatever_is_left_of_the_budget, Gate) {
    gate.waited_in_creation(1s, {}, std::nullopt);
    let_compiler_end();
    for (const Draw& draw : {Draw{}, Draw{.target_redrawn = true, .target_new = true},
                             Draw{.target_redrawn = true, .target_read_back = true},
                             Draw{.target_redrawn = true, .writes_memory = true}}) {
        BOOST_TEST((gate.draw(*pipeline(), draw, nullptr) == Binding::pipeline));
    }
    BOOST_TEST(gate.totals().left_out == 0);
}

BOOST_FIXTURE_TEST_CASE(a_late_pipeline_that_the_game_has_destroyed_is_freed_and_stays_in_the_report, Gate) {
    let_compiler_end();
    auto late = pipeline();
    const std::weak_ptr<Pipeline> watched = late;
    gate.wait(*late);
    BOOST_TEST(late_pipelines(gate.last_play()) == 1);

    late.reset();
    BOOST_TEST(late_pipelines(gate.last_play()) == 1);
    BOOST_TEST(watched.expired());
    BOOST_TEST(gate.last_play().worst.size() == 1);
}
