#include "tests/plugins/translator/disassemble.hpp"
#include "tests/plugins/translator/shipped.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>
#include <console/assembler.hpp>
#include <console/pack.hpp>

#include <random>
#include <set>

using namespace preheat;
using namespace preheat::test;
using console::Assembler;
using console::Op;

namespace {

struct ConsoleGame : Sandbox {
    ConsoleGame() { demo("write"); }

    Result demo(const char* verb, Command flags = {}, int status = 0) const {
        flags.insert(flags.begin(), {verb, game, "--console"});
        return run_program("preheat-demo", flags, status);
    }

    Result play(Command flags = {}) const {
        flags.insert(flags.end(), {"--hash-frames", "--size", "160x90", "--set", "shaders.when_not_ready=wait"});
        Result played = demo("play", flags);
        BOOST_TEST(played.number("draws_skipped") == 0);
        return played;
    }

    // Plays a copy of the game whose translator has another code_id.
    Result play_older_release() {
        const preheat_plugin& plugin = *shipped_plugin_list().find(PREHEAT_KIND_TRANSLATOR, "console")->abi;
        const std::string code_id = static_cast<const preheat_translator*>(plugin.table)->code_id;
        Bytes older = read_file(build_folder() / "bin/preheat-demo");
        older.at(older.find(code_id)) = 'x';
        const std::filesystem::path file = folder / "bin/older";
        write_file(file, older);
        permissions(file, std::filesystem::perms::owner_all);
        create_directory_symlink(build_folder() / "lib", folder / "lib");
        return run_program(file.string().c_str(), {"play", game, "--console", "--hash-frames", "--size", "160x90",
                                                   "--set", "shaders.when_not_ready=wait"});
    }
};

const plugins::Translator& translator() {
    static const plugins::Translator instance = shipped_translator("console");
    return instance;
}

Stage stage_of(preheat_stage_kind stage, const Bytes& program, ScriptedHost& host) {
    return translator().translate({{"console", stage}, program}, std::ref(host));
}

bool is_valid(ByteView module) {
    std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
    module.copy(reinterpret_cast<char*>(words.data()), module.size());
    return spvtools::SpirvTools{SPV_ENV_VULKAN_1_1}.Validate(words);
}

// If a pointer is set and then a word is 1, it samples a texture.
Bytes fragment_program() {
    Assembler program;
    const console::Value colour = program.input(2);
    program.unless_null({8, 3}, [&] {
        program.assign(colour, colour * 2);
        program.if_word_is({20, 3}, 1, [&] { program.assign(colour, program.sample(Op::sample, 0, {32, 1}, colour)); });
    });
    program.output(0, colour);
    return program.bytes();
}

Stage vertex_stage(uint8_t output) {
    Assembler program;
    program.output(output, program.input(0));
    ScriptedHost host;
    return stage_of(PREHEAT_STAGE_VERTEX, program.bytes(), host);
}

} // namespace

BOOST_AUTO_TEST_SUITE(console_translator)

BOOST_AUTO_TEST_CASE(each_answer_changes_the_code_and_decides_what_is_asked_next) {
    auto asked = [seen = std::set<Bytes>{}](ScriptedHost host) mutable {
        BOOST_TEST(seen.insert(stage_of(PREHEAT_STAGE_FRAGMENT, fragment_program(), host).spirv).second);
        return host.questions();
    };
    const std::string all = "pointer_is_null 3 8, buffer_word 3 20, texture_type 1 32";
    BOOST_TEST(asked({}) == "pointer_is_null 3 8, buffer_word 3 20");
    BOOST_TEST(asked({{{"pointer_is_null 3 8", "yes"}}}) == "pointer_is_null 3 8");
    BOOST_TEST(asked({{{"buffer_word 3 20", "1"}}}) == all);
    BOOST_TEST(asked({{{"buffer_word 3 20", "1"}, {"texture_type 1 32", "rect"}}}) == all);

    ScriptedHost launch{{{"work_group_size", "16 4 1"}}};
    BOOST_TEST(contains(disassemble(stage_of(PREHEAT_STAGE_COMPUTE, "", launch).spirv), "LocalSize 16 4 1"));
    launch.answers["work_group_size"] = "16 4";
    BOOST_TEST(contains(error_of([&] { return stage_of(PREHEAT_STAGE_COMPUTE, "", launch); }), "not three numbers"));
}

BOOST_AUTO_TEST_CASE(finishing_fits_a_stage_to_the_one_before_it_and_to_the_state) {
    ScriptedHost host;
    const Stage fragment = stage_of(PREHEAT_STAGE_FRAGMENT, fragment_program(), host);
    const Stage fitting = vertex_stage(2);
    const Stage lacking = vertex_stage(1);
    BOOST_TEST((translator().finish(fragment, &fitting, "").spirv == fragment.spirv));
    BOOST_TEST(contains(disassemble(fragment.spirv), "Location 2"));
    BOOST_TEST(!contains(disassemble(translator().finish(fragment, &lacking, "").spirv), "Location 2"));
    BOOST_TEST(contains(disassemble(translator().finish(fragment, &fitting, "alpha_test 128").spirv), "OpKill"));
    BOOST_TEST(contains(error_of([&] { return translator().finish(fragment, nullptr, "alpha_test 256"); }), "255"));
}

BOOST_AUTO_TEST_CASE(any_program_is_refused_or_gives_valid_spirv_that_finishing_reproduces) {
    std::mt19937 random{1};
    const auto below = [&](unsigned limit) { return static_cast<uint8_t>(random() % limit); };
    int accepted = 0;
    for (const auto stage : {PREHEAT_STAGE_VERTEX, PREHEAT_STAGE_FRAGMENT, PREHEAT_STAGE_COMPUTE}) {
        for (int round = 0; round != 10; ++round) {
            Assembler program;
            for (int tries = 0; tries != 40; ++tries) {
                Assembler longer = program;
                longer.run({static_cast<Op>(below(24)), static_cast<uint8_t>(below(3) * below(6)), below(4), below(3),
                            below(10)});
                ScriptedHost host{{{"texture_type 0 1", "rect"}, {"texture_type 0 2", "rect"}}};
                Stage made;
                if (const std::string error = error_of([&] { return made = stage_of(stage, longer.bytes(), host); });
                    !error.empty()) {
                    BOOST_TEST_REQUIRE(contains(error, "instruction "), error);
                    continue;
                }
                program = longer;
                ++accepted;
                BOOST_TEST_REQUIRE(is_valid(made.spirv), disassemble(made.spirv));
                BOOST_TEST_REQUIRE((translator().finish(made, nullptr, "").spirv == made.spirv));
                BOOST_TEST_REQUIRE(is_valid(translator().finish(made, nullptr, "alpha_test 9").spirv));
            }
        }
    }
    BOOST_TEST(accepted > 500);
}

BOOST_AUTO_TEST_CASE(a_pack_of_many_pieces_is_read_to_its_end_and_a_cut_one_is_named) {
    const Sandbox sandbox;
    std::string pack{console::pack_signature};
    for (size_t index = 0; index != 40; ++index) {
        console::append_entry(pack, {PREHEAT_STAGE_COMPUTE, Bytes(8 * (30000 + index), '\0')});
    }
    write_file(sandbox.game / "any name", pack);
    const Result scanned = sandbox.preheat({"scan", sandbox.game});
    BOOST_TEST(scanned.number("programs") == 40);
    BOOST_TEST(scanned.text("programs/39/format") == "console");

    write_file(sandbox.game / "any name", pack.substr(0, 300000));
    const Outcome cut = run(sandbox.command("preheat", {"scan", sandbox.game}));
    BOOST_TEST(contains(cut.out + cut.err, "at byte 240016: the pack is cut"), cut.err);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(console_game, ConsoleGame)

BOOST_AUTO_TEST_CASE(precompiling_serves_nearly_every_use_and_one_play_teaches_the_rest) {
    const Result cold = play({"--cold"});
    const double uses = cold.number("hits") + cold.number("translated_live");
    BOOST_TEST(cold.number("translated_live") > 48);

    BOOST_TEST(precompile({"--strict"}).counts({"needs_pipeline", "unsupported"}) == "needs_pipeline 0, unsupported 0");
    const Result first = play({"--set", "translate.verify_percent=100"});
    BOOST_TEST(first.number("hits") >= 0.96 * uses);
    BOOST_TEST(first.counts({"translated_live", "mismatches", "learned", "verify_differences"}) ==
               "translated_live 2, mismatches 2, learned 2, verify_differences 0");
    BOOST_TEST(first.number("verified") == first.number("hits"));
    BOOST_TEST(first.text("frames_sha256") == cold.text("frames_sha256"));

    // Every handle and address is another one now.
    const Result second = play();
    BOOST_TEST(second.number("hits") == uses);
    BOOST_TEST(second.counts({"translated_live", "learned"}) == "translated_live 0, learned 0");
    BOOST_TEST(events("compile") == 0);
    BOOST_TEST(second.text("frames_sha256") == cold.text("frames_sha256"));
}

BOOST_AUTO_TEST_CASE(one_play_serves_the_next_translator_and_another_machine) {
    const std::string frames = play_older_release().text("frames_sha256");
    preheat({"cache", "export", folder / "a.list"});
    const auto expect_nothing_live = [&] {
        const Result played = play({"--set", "translate.verify_percent=100"});
        BOOST_TEST(played.counts({"translated_live", "compiled_live", "verify_differences"}) ==
                   "translated_live 0, compiled_live 0, verify_differences 0");
        BOOST_TEST((played.number("verified") > 48 && events("compile") == 0));
        BOOST_TEST(played.text("frames_sha256") == frames);
    };

    BOOST_TEST(preheat({"precompile"}).number("translated") > 40);
    expect_nothing_live();

    remove_all(cache);
    preheat({"cache", "import", folder / "a.list"});
    precompile();
    expect_nothing_live();
}

BOOST_AUTO_TEST_CASE(each_kind_of_answer_shows_in_the_picture) {
    const Bytes pack = read_file(game / "programs.cpak");
    const Command flags{"--frames", "32"};
    const std::string true_frames = play(flags).text("frames_sha256");
    // At offset 0 is the handle of a 2D texture, and at 24 a zero.
    for (const auto& [op, offset] : {std::pair{Op::sample, 0}, {Op::skip_unless_word, 24}, {Op::skip_if_null, 24}}) {
        // A pack's signature and headers are each as long as an instruction, and start with none of these operations.
        Bytes misled = pack;
        for (size_t at = 0; at != misled.size(); at += sizeof(console::Instruction)) {
            if (static_cast<Op>(misled[at]) == op) {
                misled[at + offsetof(console::Instruction, value)] = static_cast<char>(offset);
            }
        }
        write_file(game / "programs.cpak", misled);
        BOOST_TEST(play(flags).text("frames_sha256") != true_frames, "operation " << static_cast<int>(op));
    }
}

BOOST_AUTO_TEST_CASE(the_game_can_prepare_its_finished_stages_itself) {
    BOOST_TEST(demo("precompile", {"--own-layouts"}).number("built") > 48);
    const Result played = play({"--own-layouts", "--frames", "24", "--set", "translate.verify_percent=100"});
    BOOST_TEST(played.counts({"translated_live", "verify_differences"}) == "translated_live 0, verify_differences 0");
    BOOST_TEST((played.number("compiled_live") == 0 && events("hit") > 24));
}

BOOST_AUTO_TEST_CASE(a_wrong_call_or_a_cut_pack_is_explained) {
    BOOST_TEST(contains(run_program("preheat-demo", {"play", game}, 2).err, "Add --console"));
    write_file(game / "programs.cpak", read_file(game / "programs.cpak").substr(0, 5000));
    BOOST_TEST(contains(demo("play", {}, 1).err, "programs.cpak: it ends before the last material"));
}

BOOST_AUTO_TEST_SUITE_END()
