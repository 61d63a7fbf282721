// An emulator whose translator is updated between plays, through the embedding API.
#include "host/core/base/packing.hpp"
#include "host/precompile/usage/inputs.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "tests/system/embedded.hpp"

#include <console/agreement.hpp>
#include <console/assembler.hpp>
#include <console/pack.hpp>
#include <preheat/sources.h>
#include <preheat/translator.hpp>

#include <atomic>
#include <random>
#include <set>

using namespace preheat;
using namespace preheat::test;

namespace {

// What the tool behind the translator is like in this run.
struct Tool {
    uint32_t version = 1;
    bool is_missing = false;
    bool is_busy = false;
    std::atomic<int> runs = 0;
} tool;

const preheat_plugin& console_plugin() {
    return *console_translator()->plugins[0];
}

// The console's translator, as a tool whose version shows in each module. Odd versions ask one more question, which has
// no default answer from version 5 on.
class Wrapper {
public:
    static constexpr const char* formats = "wrapped";
    static constexpr const char* code_id = "never changes";
    static constexpr const char* content_topics = "guest_memory";

    Status start() { return {console_plugin().create(nullptr, nullptr, &m_console)}; }
    Wrapper() = default;
    Wrapper(const Wrapper&) = delete;
    Wrapper& operator=(const Wrapper&) = delete;
    ~Wrapper() { console_plugin().destroy(m_console); }

    Status identify(const preheat_sink& identity) const {
        write(identity, std::to_string(tool.version));
        return tool.is_missing ? Status{PREHEAT_UNAVAILABLE, "the tool is not installed"} : Status{};
    }

    Status find(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) const {
        std::string_view rest = view(piece.bytes);
        if (std::string_view{piece.name}.ends_with(".wrapped")) {
            while (const auto entry = console::take_entry(rest)) {
                finds.add(piece.bytes.size - rest.size(), formats, entry->stage, entry->code);
            }
        }
        resume = PREHEAT_FIND_DONE;
        return {};
    }

    Status translate(const preheat_program& program, const Questions& questions,
                     const preheat_stage_sinks& stage) const {
        if (tool.is_busy) {
            return {PREHEAT_UNAVAILABLE, "the tool's licence is in use"};
        }
        ++tool.runs;
        std::string told = std::to_string(tool.version);
        if (tool.version % 2 == 1 && tool.version > 1) {
            told +=
                questions.ask({.topic = "fog", .fallback = tool.version < 5 ? given("no") : preheat_answer{}}).bytes;
        }
        if (program.stage == PREHEAT_STAGE_VERTEX) {
            told += questions.ask({.topic = "guest_memory", .fallback = no_such_thing}).bytes;
            told += questions.ask({.topic = "table", .fallback = no_such_thing}).bytes;
        }
        // The console's translator gets a program with one more constant, which stands for all of that.
        console::Assembler more;
        more.number(static_cast<float>(std::hash<std::string>{}(told) % 1000000));
        const std::string code = more.bytes() + std::string{view(program.bytes)};
        preheat_program longer = program;
        longer.bytes = bytes_of(code);
        const preheat_answerer host{const_cast<Questions*>(&questions), pass_on};
        std::string error;
        const preheat_sink sink = sink_into(error);
        return {table().translate(m_console, &longer, &host, &stage, &sink), error};
    }

    Status finish(const preheat_finish_inputs& inputs, const preheat_stage_sinks& stage) const {
        ++tool.runs;
        if (tool.version == 8 && view(inputs.state) == "alpha_test 9") {
            return failure("that state is of an older version");
        }
        std::string error;
        const preheat_sink sink = sink_into(error);
        return {table().finish(m_console, &inputs, &stage, &sink), error};
    }

private:
    static const preheat_translator& table() { return *static_cast<const preheat_translator*>(console_plugin().table); }

    static preheat_reply pass_on(void* context, const preheat_question* question, const preheat_sink* sink) {
        const uint64_t first = question->index_count != 0 ? question->indices[0] : 0;
        const auto answer = static_cast<const Questions*>(context)->ask(
            {question->topic, "", {first}, question->fallback, question->alternative});
        write(*sink, answer.bytes);
        return answer.reply;
    }

    void* m_console = nullptr;
};

const preheat_library* wrapper_library() {
    static const auto table = detail::translator_table<Wrapper>();
    return detail::library<Wrapper>(PREHEAT_KIND_TRANSLATOR, &table, "wrapper", "1");
}

// The constant that the wrapper puts first is in register 0, so each program passes that on.
std::string vertex_program(uint8_t location) {
    console::Assembler program;
    const console::Value told = program.input(0);
    std::string bytes = program.bytes();
    program.output(location, told);
    return program.bytes().substr(bytes.size());
}

std::string fragment_program(int number) {
    console::Assembler program;
    const console::Value told = program.input(0);
    const size_t skipped = program.bytes().size();
    const console::Value colour = told * static_cast<float>(number) + program.input(1);
    program.if_word_is({20, 3}, 1, [&] { program.assign(colour, colour * 2); });
    program.output(0, colour);
    return program.bytes().substr(skipped);
}

// What a draw is made of.
struct Draw {
    int fragment = 0;
    uint8_t vertex_output = 1;
    std::string word = "1"; // The default is "0".
    std::string fog = "yes";
    std::string guest_memory;
    std::string table;
    std::string state = "alpha_test 9";

    auto operator<=>(const Draw&) const = default;
};

preheat_reply answer(void* context, const preheat_question* question, const preheat_sink* sink) {
    const Draw& draw = *static_cast<const Draw*>(context);
    const std::map<std::string_view, std::string> answers{{console::topic::buffer_word, draw.word},
                                                          {"fog", draw.fog},
                                                          {"guest_memory", draw.guest_memory},
                                                          {"table", draw.table}};
    write(*sink, answers.at(question->topic));
    return answers.at(question->topic).empty() ? PREHEAT_REPLY_DEFAULT : PREHEAT_REPLY_GIVEN;
}

struct Emulator : Attached {
    std::vector<Draw> draws{{1}, {2}, {2, 2}, {.fragment = 2, .word = "0"}, {.fragment = 3, .state = ""}};

    Emulator() {
        linked_in = {wrapper_library()};
        update(1);
    }

    // The next run, with that version of the tool.
    void update(uint32_t version, Overrides overrides = {}) {
        quit();
        tool.version = version;
        tool.runs = 0;
        overrides.insert(overrides.end(), {"shaders.compile=all", "vulkan.optimised_link=off"});
        restart(overrides);
    }

    [[nodiscard]] test::Stage finished(preheat_stage_kind kind, const std::string& code, const Draw& draw,
                                       const preheat_stage* previous) const {
        const preheat_program program{sizeof program, kind, "wrapped", nullptr, bytes_of(code)};
        const preheat_answerer answerer{const_cast<Draw*>(&draw), answer};
        preheat_stage* resolved = nullptr;
        REQUIRE_OK(preheat_resolve(handle, &program, &answerer, &resolved));
        const test::Stage owner{resolved, preheat_stage_release};
        preheat_stage* result = nullptr;
        REQUIRE_OK(
            preheat_finish(handle, resolved, previous, bytes_of(previous != nullptr ? draw.state : ""), &result));
        return {result, preheat_stage_release};
    }

    // Returns the SPIR-V of both stages.
    std::string draw_with(const Draw& draw) const {
        const auto vertex = finished(PREHEAT_STAGE_VERTEX, vertex_program(draw.vertex_output), draw, nullptr);
        const auto fragment = finished(PREHEAT_STAGE_FRAGMENT, fragment_program(draw.fragment), draw, vertex.get());
        preheat_pipeline* pipeline = nullptr;
        REQUIRE_OK(declare(vertex, fragment, pipeline));
        REQUIRE_OK(preheat_wait(pipeline));
        return std::string{preheat::view(preheat_stage_get(vertex.get()).spirv)}.append(
            preheat::view(preheat_stage_get(fragment.get()).spirv));
    }

    // Returns how often the tool has run and the driver has compiled.
    std::string play() {
        const int runs = tool.runs;
        const int compiles = events("compile");
        for (const Draw& draw : draws) {
            draw_with(draw);
            end_frame();
        }
        return std::to_string(tool.runs - runs) + " runs, " + std::to_string(events("compile") - compiles) +
               " compiles";
    }

    preheat_counts precompile_here() const {
        preheat_counts counts{sizeof counts};
        REQUIRE_OK(preheat_precompile(handle, device, nullptr, &counts));
        return counts;
    }

    // As the command counts them, which does not have the translator.
    double stored_pipelines() {
        quit();
        return preheat({"status"}).number("pipelines");
    }

    [[nodiscard]] std::string pack() const {
        std::string bytes;
        for (const Draw& draw : draws) {
            console::append_entry(bytes, {PREHEAT_STAGE_VERTEX, vertex_program(draw.vertex_output)});
            console::append_entry(bytes, {PREHEAT_STAGE_FRAGMENT, fragment_program(draw.fragment)});
        }
        return bytes;
    }
};

const std::string smooth = "0 runs, 0 compiles";

// A file that only the emulator can read.
struct Image {
    std::string content;
    std::atomic<int> reads = 0;
    bool fails = false;

    void add_to(preheat_game* game, std::string_view version) {
        const auto read = [](void* context, uint64_t offset, void* buffer, uint64_t size) -> preheat_status {
            Image& image = *static_cast<Image*>(context);
            ++image.reads;
            const bool is_whole = image.content.copy(static_cast<char*>(buffer), size, offset) == size;
            return is_whole && !image.fails ? PREHEAT_OK : PREHEAT_FAILED;
        };
        const preheat_file file{sizeof file, "romfs/all.wrapped", content.size(), bytes_of(version), this, read};
        REQUIRE_OK(preheat_add_file(game, &file));
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(emulator, Emulator)

BOOST_AUTO_TEST_CASE(after_an_update_all_that_play_used_is_made_again_and_the_old_pipelines_go) {
    draws.push_back({.fragment = 4, .guest_memory = "short", .table = std::string(500, 't')});
    BOOST_TEST(play() != smooth);
    BOOST_TEST(stored_pipelines() == 6);

    update(2);
    BOOST_TEST(precompile_here().translated == 6U);
    BOOST_TEST(play() == smooth);
    BOOST_TEST(stored_pipelines() == 6);

    update(4);
    start();
    BOOST_TEST(figures().percent == 100U);
    BOOST_TEST(play() == smooth);
    BOOST_TEST(stored_pipelines() == 6);

    // Play comes first this time.
    update(6);
    BOOST_TEST(play() != smooth);
    quit();
    const double parts = preheat({"status"}).number("records");
    preheat({"cache", "prune"});
    BOOST_TEST(stored_pipelines() == 6);
    BOOST_TEST(preheat({"status"}).number("records") * 4 == parts);
    update(6);
    BOOST_TEST(play() == smooth);
}

BOOST_AUTO_TEST_CASE(the_command_builds_the_last_pipelines_of_a_translator_that_is_linked_into_the_game) {
    play();
    quit();
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(preheat({"precompile"}).number("built") >= 5);
    update(1);
    BOOST_TEST(play() == smooth);
}

BOOST_AUTO_TEST_CASE(a_list_serves_another_machine_whose_translator_is_newer) {
    play();
    quit();
    const std::filesystem::path first = folder / "first.list";
    BOOST_TEST(preheat({"cache", "export", first}).number("pipelines") == 5);
    BOOST_TEST(preheat({"cache", "import", first}).number("added") == 0);

    // A machine passes on what it has not yet translated.
    remove_all(cache);
    preheat({"cache", "import", first});
    const std::filesystem::path second = folder / "second.list";
    BOOST_TEST(preheat({"cache", "export", second}).number("pipelines") == 5);

    remove_all(cache);
    preheat({"cache", "import", second});
    Image image{pack()};
    update(2);
    image.add_to(handle, "1.0");
    start();
    BOOST_TEST(play() == smooth);
    BOOST_TEST(stored_pipelines() == 5);
    BOOST_TEST(preheat({"cache", "import", first}).number("added") == 0);
    BOOST_TEST(preheat({"cache", "export", second}).number("pipelines") == 5);
}

BOOST_AUTO_TEST_CASE(a_strangers_pipelines_are_not_compiled_ahead_in_the_game) {
    play();
    quit();
    preheat({"cache", "export", folder / "a.list"});
    preheat({"cache", "export", folder / "code.list", "--with-code"});
    precompile::List list = precompile::read_list(folder / "a.list");
    std::ranges::move(precompile::read_list(folder / "code.list").entries, std::back_inserter(list.entries));
    BOOST_TEST_REQUIRE(list.has_code());
    write_file(folder / "a.list", precompile::encode_list(list));
    remove_all(cache);
    preheat({"cache", "import", folder / "a.list"});
    Image image{pack()};
    update(2);
    image.add_to(handle, "1.0");
    start();
    BOOST_TEST(play() != smooth);
    BOOST_TEST(translated_live() != 0U);

    // Play has used them now.
    update(4);
    start();
    BOOST_TEST(play() == smooth);
}

BOOST_AUTO_TEST_CASE(a_list_holds_no_part_of_the_game) {
    const std::string table(33, 't');
    draws = {{.fragment = 1, .table = "short enough"},
             {.fragment = 2, .guest_memory = "guest code"},
             {.fragment = 3, .table = table}};
    play();
    quit();
    BOOST_TEST(preheat({"cache", "export", folder / "a.list"}).number("pipelines") == 3);
    const precompile::List list = precompile::read_list(folder / "a.list");
    BOOST_TEST(list.count(precompile::EntryKind::pipeline_inputs) == 1U);
    std::string all;
    for (const precompile::ListEntry& entry : list.entries) {
        all += entry.bytes;
    }
    BOOST_TEST(contains(all, "short enough"));
    for (const std::string& part :
         {std::string{"guest code"}, table, fragment_program(1), std::string{"guest_memory"}}) {
        BOOST_TEST(!contains(all, part));
    }

    // The reader refuses what the writer leaves out.
    const precompile::StageInputs with_path{.translate = precompile::TranslateInputs{{"wrapped"}, "/etc/hostname"}};
    const Bytes bytes = ::preheat::pack(with_path);
    write_file(folder / "b.list",
               precompile::encode_list({{{precompile::EntryKind::stage_inputs, hash_bytes(bytes), bytes}}}));
    BOOST_TEST(contains(preheat({"cache", "import", folder / "b.list"}, 1).err, "it has a path"));
}

BOOST_AUTO_TEST_CASE(a_new_question_costs_one_play_and_leaves_nothing_behind) {
    for (const uint32_t version : {3U, 5U}) {
        quit();
        remove_all(cache);
        update(1);
        play();
        update(version);
        start();
        BOOST_TEST(play() != smooth);

        update(version + 2);
        start();
        BOOST_TEST(figures().percent == 100U);
        BOOST_TEST(play() == smooth);
        BOOST_TEST(stored_pipelines() == 5);
    }
}

BOOST_AUTO_TEST_CASE(inputs_that_the_translator_refuses_are_erased_once_play_has_replaced_them) {
    draws = {{1}, {2}};
    play();
    update(8);
    BOOST_TEST(precompile_here().failed != 0U);
    update(8);
    BOOST_TEST(precompile_here().failed != 0U);
    draws = {{.fragment = 1, .state = "alpha_test 10"}, {.fragment = 2, .state = "alpha_test 10"}};
    play();
    update(8);
    precompile_here();

    update(8);
    BOOST_TEST(precompile_here().failed == 0U);
    start();
    BOOST_TEST(figures().percent == 100U);
    BOOST_TEST(play() == smooth);
    BOOST_TEST(stored_pipelines() == 2);
}

BOOST_AUTO_TEST_CASE(a_listed_pipeline_is_built_once_play_has_passed_its_programs) {
    draws = {{1}, {.fragment = 1, .word = "0"}};
    play();
    quit();
    preheat({"cache", "export", folder / "a.list"});
    remove_all(cache);
    preheat({"cache", "import", folder / "a.list"});
    update(1);
    start();
    draw_with(draws[0]);
    end_frame();
    update(1);
    start();
    BOOST_TEST_REQUIRE(eventually([&] { return figures().percent == 100; }));
    BOOST_TEST(play() == smooth);
}

BOOST_AUTO_TEST_CASE(a_missing_tool_loses_nothing_and_is_tried_again) {
    play();
    tool.is_missing = true;
    update(1);
    const preheat_counts counts = precompile_here();
    BOOST_TEST(counts.failed + counts.translated == 0U);
    BOOST_TEST(contains(log(), "left for a later run: translator.wrapper: the tool is not installed"), log());
    const preheat_program program{sizeof program, PREHEAT_STAGE_VERTEX, "wrapped"};
    preheat_stage* stage = nullptr;
    BOOST_TEST(preheat_resolve(handle, &program, nullptr, &stage) == PREHEAT_UNAVAILABLE);
    quit();
    preheat({"cache", "prune"});

    tool.is_missing = false;
    update(1);
    BOOST_TEST(play() == smooth);

    tool.is_busy = true;
    update(2);
    BOOST_TEST(precompile_here().failed == 0U);
    tool.is_busy = false;
    update(2);
    start();
    BOOST_TEST(play() == smooth);
}

BOOST_AUTO_TEST_CASE(a_file_that_only_the_game_can_read_is_precompiled_and_then_not_read_again) {
    Image image{pack()};
    image.add_to(handle, "1.0");
    start();
    BOOST_TEST((image.reads != 0 && tool.runs != 0 && events("compile") != 0));
    draws = {{.fragment = 1, .word = "0", .state = ""}};
    play();
    BOOST_TEST(translated_live() == 0U);

    update(1);
    image.reads = 0;
    image.add_to(handle, "1.0");
    start();
    quit();
    BOOST_TEST(image.reads == 0);

    update(1);
    image.fails = true;
    image.add_to(handle, "1.1");
    precompile_here();
    BOOST_TEST(contains(log(), "romfs/all.wrapped: the game cannot read"), log());
    quit();
}

BOOST_AUTO_TEST_CASE(added_programs_are_precompiled_and_not_stored) {
    const std::string code = fragment_program(77);
    preheat_program program{sizeof program, PREHEAT_STAGE_FRAGMENT, "wrapped", nullptr, bytes_of(code)};
    REQUIRE_OK(preheat_add_program(handle, &program, nullptr));
    REQUIRE_OK(preheat_add_program(handle, &program, "the same again"));
    program.bytes = bytes_of("no instructions");
    REQUIRE_OK(preheat_add_program(handle, &program, "water"));
    const preheat_counts counts = precompile_here();
    BOOST_TEST((counts.programs == 2 && counts.translated == 1 && counts.failed == 1 && counts.built == 1));
    BOOST_TEST(contains(log(), "water: "), log());
    program.format = "unheard_of";
    BOOST_TEST(preheat_add_program(handle, &program, nullptr) == PREHEAT_FAILED);

    update(2);
    BOOST_TEST(precompile_here().programs == 0U);
}

BOOST_AUTO_TEST_CASE(no_served_stage_differs_from_the_live_one_whatever_changes_between_plays) {
    std::mt19937 random{19};
    const auto any_of = [&](auto... choices) {
        return std::array{std::move(choices)...}[random() % sizeof...(choices)];
    };
    std::set<Draw> played;
    std::map<std::pair<uint32_t, Draw>, std::string> served;
    for (int run = 0; run != 10; ++run) {
        const uint32_t version = any_of(2U, 3U, 4U, 7U);
        update(version);
        run % 2 == 0 ? start() : static_cast<void>(precompile_here());
        // Without the question about fog, earlier plays have given every answer.
        if (version % 2 == 0) {
            draws.assign(played.begin(), played.end());
            BOOST_TEST_REQUIRE(play() == smooth, "run " << run);
        }
        for (int use = 0; use != 8; ++use) {
            const Draw draw{any_of(1, 2, 3 + run),
                            any_of(uint8_t{1}, uint8_t{2}),
                            any_of("", "0", "1"),
                            any_of("yes", "no"),
                            any_of("", "code"),
                            any_of(std::string{}, std::string(40, 'a'), std::string(40, 'b')),
                            any_of("", "alpha_test 1", "alpha_test 2")};
            played.insert(draw);
        }
        for (const Draw& draw : played) {
            const std::string stages = draw_with(draw);
            BOOST_TEST_REQUIRE((served.try_emplace({version, draw}, stages).first->second == stages));
        }
    }
    for (const uint32_t version : {2U, 3U, 4U, 7U}) {
        update(version, {"preheat.enabled=off"});
        for (const auto& [use, stages] : served) {
            BOOST_TEST_REQUIRE((use.first != version || draw_with(use.second) == stages));
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()

namespace {

// A game whose compute shaders come from files, and whose pipelines differ in a specialisation constant.
struct FileGame : Attached {
    FileGame() {
        write_file(game / "common.h", "layout(constant_id = 0) const int size = 1;\n");
        write_shader("first");
    }

    void write_shader(const std::string& marker) const {
        shader("a.comp", marker, "#extension GL_GOOGLE_include_directive : require\n#include \"common.h\"\n");
    }

    // Returns how often the driver has compiled.
    int play(const std::function<preheat_status(preheat_stage**)>& resolve, std::initializer_list<int> sizes) {
        restart({});
        const int compiles = events("compile");
        preheat_stage* resolved = nullptr;
        REQUIRE_OK(resolve(&resolved));
        const test::Stage stage{resolved, preheat_stage_release};
        for (const int size : sizes) {
            const VkSpecializationMapEntry entry{0, 0, sizeof size};
            const VkSpecializationInfo constants{1, &entry, sizeof size, &size};
            const VkComputePipelineCreateInfo state{
                .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                          .pSpecializationInfo = &constants}};
            preheat_pipeline* pipeline = nullptr;
            REQUIRE_OK(preheat_declare_compute(device, resolved, &state, &pipeline));
            REQUIRE_OK(preheat_wait(pipeline));
            end_frame();
        }
        const int more = events("compile") - compiles;
        quit();
        return more;
    }

    int play(std::initializer_list<int> sizes) {
        return play(
            [&](auto stage) {
                return preheat_resolve_file(handle, (game / "a.comp").string().c_str(), nullptr, stage);
            },
            sizes);
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(files, FileGame)

BOOST_AUTO_TEST_CASE(shards_build_a_lists_new_pipelines_of_a_stage_that_the_player_has_used) {
    play({2, 3, 4, 5, 6});
    preheat({"cache", "export", folder / "a.list"});
    remove_all(cache);
    BOOST_TEST(play({2}) != 0);
    BOOST_TEST(preheat({"cache", "import", folder / "a.list"}).number("added") == 4);
    precompile({"--shard", "1/2"});
    precompile({"--shard", "2/2"});
    BOOST_TEST(play({2, 3, 4, 5, 6}) == 0);
}

BOOST_AUTO_TEST_CASE(a_moved_game_keeps_its_pipelines_and_a_changed_shader_loses_them) {
    play({2, 3});
    rename(game, folder / "moved");
    game = folder / "moved";
    BOOST_TEST(precompile({"--strict"}).counts({"percent", "pipelines"}) == "percent 100, pipelines 2");
    BOOST_TEST(play({2, 3}) == 0);

    write_shader("second");
    precompile();
    BOOST_TEST(preheat({"status"}).counts({"percent", "pipelines"}) == "percent 100, pipelines 0");
}

BOOST_AUTO_TEST_CASE(a_list_serves_a_game_that_passes_a_file_without_naming_its_stage) {
    restart({});
    preheat_stage* translated = nullptr;
    REQUIRE_OK(preheat_resolve_file(handle, (game / "a.comp").string().c_str(), nullptr, &translated));
    const std::string spirv{preheat::view(preheat_stage_get(translated).spirv)};
    preheat_stage_release(translated);
    quit();
    remove_all(cache);
    remove_all(game);
    write_file(game / "a.spv", spirv);
    const preheat_program program{sizeof program, PREHEAT_STAGE_UNKNOWN, "spirv", nullptr, bytes_of(spirv)};
    const auto resolve = [&](auto stage) { return preheat_resolve(handle, &program, nullptr, stage); };
    BOOST_TEST(play(resolve, {2}) != 0);
    preheat({"cache", "export", folder / "a.list"});
    remove_all(cache);
    preheat({"cache", "import", folder / "a.list"});
    precompile();
    BOOST_TEST(play(resolve, {2}) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
