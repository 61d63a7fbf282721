#include "host/core/plugins/abi.hpp"
#include "host/core/plugins/translator.hpp"
#include "tests/support/files.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/translator.hpp>

using namespace preheat;
using namespace preheat::plugins;

namespace {

const Bytes header = Bytes{"\x03\x02\x23\x07"} + Bytes(16, '\0');

// Its programs are their own SPIR-V, and its own bytes tell what it was given.
class Echo {
public:
    static constexpr const char* formats = "echo|other";
    static constexpr const char* code_id = "echo 1";
    static constexpr TextSetting motto{.key = "motto", .fallback = " \"a\" ; \\n\n"};
    static constexpr BoolSetting starts{.key = "starts", .fallback = true};

    explicit Echo(const Settings& settings) : m_motto(settings.get(motto)), m_starts(settings.get(starts)) {}

    [[nodiscard]] Status start() const { return m_starts ? Status{} : failure("told not to", PREHEAT_INVALID); }

    Status find(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) const {
        finds.add(3, "echo", PREHEAT_STAGE_MESH, view(piece.bytes).substr(3), "main");
        finds.add(4, "echo", PREHEAT_STAGE_MESH, view(piece.bytes).substr(4), nullptr);
        resume = 5;
        return {};
    }

    [[nodiscard]] Status translate(const preheat_program& program, const Questions& questions,
                                   const preheat_stage_sinks& stage) const {
        if (view(program.bytes) == "wrong") {
            return failure("line 1: wrong\n", 77);
        }
        const auto answer =
            questions.ask({.topic = "word", .name = nullptr, .indices = {1, 32}, .fallback = given("0")});
        write(stage.spirv, view(program.bytes));
        write(stage.own, m_motto + std::to_string(answer.reply) + answer.bytes);
        return {};
    }

    [[nodiscard]] Status finish(const preheat_finish_inputs& inputs, const preheat_stage_sinks& stage) const {
        write(stage.spirv, view(inputs.stage.spirv));
        for (const preheat_bytes bytes : {inputs.stage.own, inputs.previous.own, inputs.state}) {
            write(stage.own, view(bytes));
        }
        return {};
    }

private:
    std::string m_motto;
    bool m_starts;
};

} // namespace

PREHEAT_TRANSLATOR(Echo, "echo", "1", Echo::motto, Echo::starts)

namespace {

struct WithEcho {
    PluginList plugin_list{std::array{preheat_entry()}, {}};
    Translators translators{plugin_list, config::Config{{}}};
    const Translator& echo = translators.for_format("echo");
    Bytes motto = Echo::motto.fallback;
    preheat_file_piece piece{sizeof piece, 1, "pack", 0, bytes_of("abcdef")};

    [[nodiscard]] Stage translate(ByteView bytes, const Answer& answer = {}) const {
        return echo.translate({{.format = "echo"}, bytes}, [&](const Question&) { return answer; });
    }
};

auto says(const std::string& message, preheat_status code = PREHEAT_FAILED) {
    return [=](const Error& error) { return test::contains(error.what(), message) && error.code() == code; };
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(a_translator, WithEcho)

BOOST_AUTO_TEST_CASE(gets_its_settings_and_the_answers_to_its_questions) {
    const Stage stage = echo.translate({{.format = "other"}, header}, [](const Question& question) {
        BOOST_TEST((question == Question{"word", "", {1, 32}, {PREHEAT_REPLY_GIVEN, "0"}, {}}));
        return Answer{PREHEAT_REPLY_GIVEN, "seven"};
    });
    BOOST_TEST((stage == Stage{header, motto + "1seven"}));
    BOOST_TEST(translate(header, {PREHEAT_REPLY_NONE, "stray"}).translator_data == motto + "2");
    BOOST_TEST(translate(header, {PREHEAT_REPLY_DEFAULT}).translator_data == motto + "0");
}

BOOST_AUTO_TEST_CASE(fails_with_its_own_message_or_for_a_result_that_is_not_spirv) {
    BOOST_CHECK_EXCEPTION((void)translate("wrong"), Error, says("line 1: wrong"));
    for (const Bytes& result : {Bytes{}, header.substr(0, 16), header + "x", Bytes(20, 'x')}) {
        BOOST_CHECK_EXCEPTION((void)translate(result), Error, says("is not SPIR-V"));
    }
    BOOST_CHECK_EXCEPTION((void)translators.for_format("ech"), Error, says("no translator takes the format \"ech\""));
}

BOOST_AUTO_TEST_CASE(never_sees_a_callbacks_exception) {
    // The helper would turn it into a status, and so into an Error.
    const auto answerer = [](const Question&) -> Answer { throw std::out_of_range{"ours"}; };
    BOOST_CHECK_THROW((void)echo.translate({{.format = "echo"}, header}, answerer), std::out_of_range);
    int calls = 0;
    const auto found = [&](uint64_t, const Program&) { throw std::out_of_range{std::to_string(++calls)}; };
    BOOST_CHECK_THROW((void)echo.find(piece, found), std::out_of_range);
    BOOST_TEST(calls == 1);
}

BOOST_AUTO_TEST_CASE(reports_programs_and_may_not_go_backwards) {
    std::map<uint64_t, ProgramId> programs;
    const auto found = [&](uint64_t offset, const Program& program) { programs[offset] = program.id; };
    BOOST_TEST(echo.find(piece, found) == 5U);
    BOOST_TEST((programs[3] == ProgramId{"echo", PREHEAT_STAGE_MESH, "main", hash_bytes("def")}));
    BOOST_TEST((programs[4] == ProgramId{"echo", PREHEAT_STAGE_MESH, "", hash_bytes("ef")}));
    piece.offset = 6;
    BOOST_CHECK_EXCEPTION((void)echo.find(piece, found), Error, says("go back"));
}

BOOST_AUTO_TEST_CASE(finishes_from_the_stage_the_one_before_and_the_state) {
    const Stage previous{header, "b"};
    BOOST_TEST(echo.finish({header, "a"}, &previous, "c").translator_data == "abc");
    BOOST_TEST(echo.finish({header, "a"}, nullptr, "c").translator_data == "ac");
}

BOOST_AUTO_TEST_CASE(that_cannot_start_is_left_out_with_its_reason) {
    const Translators none{plugin_list, config::Config{{.overrides = {"translator.echo.starts=no"}}}};
    BOOST_TEST(none.all().empty());
    BOOST_TEST(none.problems() == std::vector<std::string>{"translator.echo: cannot start: told not to"});
}

BOOST_AUTO_TEST_CASE(with_a_code_id_has_one_identity_whatever_file_holds_it) {
    Plugin moved = plugin_list.plugins().at(0);
    moved.code = {"/elsewhere.so", hash_bytes("another version")};
    BOOST_TEST((Translator(moved, config::Config{{}}).identity() == echo.identity()));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_games_reply_is_kept_unless_it_is_nonsense) {
    const auto reply_with = [](preheat_reply reply) {
        const preheat_answerer game{&reply, [](void* context, const preheat_question* asked, const preheat_sink* sink) {
                                        write(*sink, question_from(*asked).text());
                                        return *static_cast<preheat_reply*>(context);
                                    }};
        return ask(game, {"macro", "FOG", {2}});
    };
    BOOST_TEST((reply_with(PREHEAT_REPLY_GIVEN) == Answer{PREHEAT_REPLY_GIVEN, "macro FOG 2"}));
    BOOST_TEST((reply_with(PREHEAT_REPLY_NONE) == Answer{PREHEAT_REPLY_NONE}));
    BOOST_TEST((reply_with(PREHEAT_REPLY_DEFAULT) == Answer{PREHEAT_REPLY_DEFAULT}));
    BOOST_TEST((reply_with(42) == Answer{}));
    BOOST_TEST((ask({}, {"macro"}) == Answer{}));
}

BOOST_AUTO_TEST_CASE(a_program_that_is_not_filled_in_is_a_wrong_call) {
    constexpr uint32_t size = sizeof(preheat_program);
    BOOST_CHECK_EXCEPTION(program_from({}), Error, says("struct_size", PREHEAT_INVALID));
    BOOST_CHECK_EXCEPTION(program_from({size}), Error, says("no format", PREHEAT_INVALID));
    BOOST_CHECK_EXCEPTION(program_from({size, 0, "glsl", "", {nullptr, 4}}), Error, says("null", PREHEAT_INVALID));
}
