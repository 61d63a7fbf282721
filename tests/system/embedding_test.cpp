// libpreheat in this process, for what the sample game does not do.
#include "tests/plugins/translator/newer_modules.hpp"
#include "tests/system/embedded.hpp"

#include <preheat/plugin.hpp>

#include <thread>

using namespace preheat::test;

BOOST_FIXTURE_TEST_CASE(a_bad_setting_is_logged_and_passed_over_unless_the_game_is_strict, Opened) {
    BOOST_TEST(open({"cache.backend=sqlit"}, 1) == PREHEAT_INVALID);
    BOOST_TEST(contains(preheat_last_error(), "\"sqlite\""));
    for (const uint64_t expected : {1, 0}) {
        REQUIRE_OK(open({"cache.backend=sqlit"}));
        (void)stage(PREHEAT_STAGE_COMPUTE, empty_main);
        BOOST_TEST(translated_live() == expected);
    }
    BOOST_TEST(contains(log(), "cache.backend"));
}

BOOST_FIXTURE_TEST_CASE(each_answer_of_the_game_gets_its_own_stage, Opened) {
    preheat_reply reply = PREHEAT_REPLY_GIVEN;
    const preheat_answerer answerer{&reply, [](void* context, const preheat_question*, const preheat_sink*) {
                                        return *static_cast<preheat_reply*>(context);
                                    }};
    const auto has_fog = [&](preheat_reply given) {
        reply = given;
        const Stage resolved = stage(PREHEAT_STAGE_FRAGMENT, "#ifdef FOG\nint fog;\n#endif\n" + empty_main, &answerer);
        return contains(preheat::view(preheat_stage_get(resolved.get()).spirv), "fog");
    };
    for (int round = 0; round != 2; ++round) {
        BOOST_TEST(has_fog(PREHEAT_REPLY_GIVEN));
        BOOST_TEST(!has_fog(PREHEAT_REPLY_NONE));
        BOOST_TEST(!has_fog(PREHEAT_REPLY_DEFAULT));
        BOOST_TEST(translated_live() == 2U);
    }
}

BOOST_FIXTURE_TEST_CASE(a_game_gets_back_its_module_that_is_newer_than_the_validator, Opened) {
    const std::string newer = NewerModule{.capability = unassigned_number}.bytes();
    preheat_stage* found = nullptr;
    REQUIRE_OK(preheat_resolve_file(handle, write_file(game / "newer.spv", newer).string().c_str(), nullptr, &found));
    BOOST_TEST((preheat::view(preheat_stage_get(found).spirv) == newer));
    preheat_stage_release(found);
    BOOST_TEST(contains(log(), "the capability 65000"));

    const auto invalid = write_file(game / "invalid.spv", NewerModule{.opcode = SpvOpKill}.bytes());
    BOOST_TEST(preheat_resolve_file(handle, invalid.string().c_str(), nullptr, &found) == PREHEAT_FAILED);
}

BOOST_FIXTURE_TEST_CASE(a_file_is_resolved_inside_an_archive_and_an_error_names_it, Opened) {
    preheat_stage* found = nullptr;
    REQUIRE_OK(
        preheat_resolve_file(handle, "/usr/share/games/warzone2100/base.wz/shaders/vk/rect.frag", nullptr, &found));
    BOOST_TEST(preheat_stage_get(found).spirv.size > 400U);
    preheat_stage_release(found);

    for (const auto& [path, cause] : {std::pair{write_file(game / "bad.frag", "#version 450\n\nnonsense here;"), "3"},
                                      std::pair{game / "missing.frag", "no such file"},
                                      std::pair{std::filesystem::path{"/usr/bin/vkcube"}, "several programs"}}) {
        BOOST_TEST(preheat_resolve_file(handle, path.string().c_str(), nullptr, &found) != PREHEAT_OK);
        const std::string message = preheat_last_error();
        BOOST_TEST((message.starts_with(path.string()) && contains(message.substr(path.string().size()), cause)),
                   message);
        BOOST_TEST(found == nullptr);
    }
}

BOOST_FIXTURE_TEST_CASE(a_resolved_file_includes_only_from_its_folder_and_the_scanned_paths, Attached) {
    write_file(folder / "token.h", "int token;");
    write_file(game / "common.h", "int shared_by_all;");
    write_file(game / "fx/own.h", "int own;");
    const auto error_for = [&](const std::string& name) -> std::string {
        shader("fx/a.frag", "x", "#include \"" + name + '"');
        preheat_stage* found = nullptr;
        const preheat_status status =
            preheat_resolve_file(handle, (game / "fx/a.frag").string().c_str(), nullptr, &found);
        const Stage owner{found, preheat_stage_release};
        return status == PREHEAT_OK ? "" : preheat_last_error();
    };
    BOOST_TEST(error_for("own.h") == "");
    BOOST_TEST(contains(error_for("../common.h"), "translate.include_folders"));
    start();
    BOOST_TEST(error_for("../common.h") == "");
    quit();
    precompile();
    restart();
    BOOST_TEST(error_for("../common.h") == "");
    BOOST_TEST(contains(error_for("../../token.h"), "token.h is outside the scanned paths"));
}

BOOST_FIXTURE_TEST_CASE(a_game_precompiles_its_files_in_its_own_process, Attached) {
    shader("a.vert", "a");
    shader("b.comp", "b");
    write_file(game / "c.frag", "nonsense");
    const std::string game_text = game.string();
    const std::array<const char*, 2> paths{game_text.c_str()};
    const preheat_precompile_options options{.struct_size = sizeof options, .paths = paths.data()};
    preheat_counts counts{sizeof counts};
    REQUIRE_OK(preheat_precompile(handle, nullptr, &options, &counts));
    BOOST_TEST((counts.programs == 3 && counts.translated == 2 && counts.failed == 1 && counts.built == 0));
    BOOST_TEST(contains(log(), "c.frag"));
    REQUIRE_OK(preheat_precompile(handle, device, nullptr, &counts));
    BOOST_TEST((counts.reused == 2 && counts.built == 2));
    BOOST_TEST(precompile().counts({"translated", "built"}) == "translated 0, built 0");
}

BOOST_FIXTURE_TEST_CASE(stored_stages_are_loaded_before_the_game_asks_and_only_once, Attached) {
    const std::array names{"a", "b", "c", "d"};
    for (const std::string name : names) {
        shader(name + ".comp", name);
    }
    precompile();
    // The first declaration starts it.
    (void)compute_file("a.comp");
    BOOST_TEST(eventually([&] { return events("hit") == 4; }));
    for (const std::string name : names) {
        REQUIRE_OK(preheat_wait(compute_file(name + ".comp")));
    }
    // A frame does not wait for the last one to be put away.
    BOOST_TEST(events("hit") <= 5);
    BOOST_TEST(events("compile") == 4);
}

BOOST_FIXTURE_TEST_CASE(threads_that_ask_for_one_pipeline_build_it_once_and_a_specialised_one_is_another, Attached) {
    const Stage code = stage(PREHEAT_STAGE_COMPUTE, "layout(local_size_x_id = 0) in;" + empty_main);
    std::array<preheat_pipeline*, 4> pipelines{};
    {
        std::vector<std::jthread> threads;
        threads.reserve(pipelines.size());
        for (preheat_pipeline*& pipeline : pipelines) {
            threads.emplace_back([&] {
                preheat_declare_compute(device, code.get(), nullptr, &pipeline);
                preheat_wait(pipeline);
            });
        }
    }
    BOOST_TEST(std::ranges::count(pipelines, pipelines[0]) == 4);
    BOOST_TEST(events("compile") == 1);

    const uint32_t size = 8;
    const VkSpecializationMapEntry entry{0, 0, sizeof size};
    const VkSpecializationInfo values{1, &entry, sizeof size, &size};
    const VkComputePipelineCreateInfo specialised{.stage = {.pSpecializationInfo = &values}};
    REQUIRE_OK(preheat_declare_compute(device, code.get(), &specialised, &pipelines[1]));
    REQUIRE_OK(preheat_wait(pipelines[1]));
    BOOST_TEST(events("compile") == 2);
}

BOOST_FIXTURE_TEST_CASE(a_render_pass_of_the_games_is_described_and_may_then_be_destroyed, Attached) {
    const VkSubpassDescription subpass{};
    const VkRenderPassCreateInfo pass{
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1, .pSubpasses = &subpass};
    vkCreateRenderPass(vulkan, &pass, nullptr, &info.renderPass);
    const Stage vertex = stage(PREHEAT_STAGE_VERTEX, empty_main);
    const Stage fragment = stage(PREHEAT_STAGE_FRAGMENT, empty_main);
    preheat_pipeline* pipeline = nullptr;
    BOOST_TEST(declare(vertex, fragment, pipeline) == PREHEAT_INVALID);
    BOOST_TEST(contains(preheat_last_error(), "preheat_describe"));

    REQUIRE_OK(preheat_describe(device, reinterpret_cast<uint64_t>(info.renderPass), &pass));
    REQUIRE_OK(declare(vertex, fragment, pipeline));
    vkDestroyRenderPass(vulkan, info.renderPass, nullptr);
    REQUIRE_OK(preheat_wait(pipeline));
    BOOST_TEST(events("link") == 1);
    BOOST_TEST(eventually([&] { return events("optimise") == 1; }));
}

BOOST_FIXTURE_TEST_CASE(an_input_attachment_in_a_shared_set_gets_a_valid_layout, Attached) {
    preheat_pipeline* pipeline = nullptr;
    REQUIRE_OK(declare(stage(PREHEAT_STAGE_VERTEX, empty_main),
                       stage(PREHEAT_STAGE_FRAGMENT,
                             "layout(input_attachment_index = 0, binding = 0) uniform subpassInput s;" + empty_main),
                       pipeline));
    BOOST_TEST(preheat_pipeline_set_layout(pipeline, 0) != VK_NULL_HANDLE);
}

BOOST_FIXTURE_TEST_CASE(stages_link_whichever_sets_they_declare, Attached) {
    const auto declaring = [](unsigned sets, int binding) {
        std::string code;
        for (int set = 0; set != 3; ++set) {
            if ((sets >> set & 1) != 0) {
                std::string block = "layout(set = #, binding = " + std::to_string(binding);
                block += ") uniform B# { vec4 v#; }; vec4 use# = v#;";
                std::ranges::replace(block, '#', static_cast<char>('0' + set));
                code += block;
            }
        }
        return code + empty_main;
    };
    for (unsigned pair = 0; pair != 64; ++pair) {
        preheat_pipeline* pipeline = nullptr;
        REQUIRE_OK(declare(stage(PREHEAT_STAGE_VERTEX, declaring(pair % 8, 0)),
                           stage(PREHEAT_STAGE_FRAGMENT, declaring(pair / 8, 1)), pipeline));
        REQUIRE_OK(preheat_wait(pipeline));
        BOOST_TEST((preheat_pipeline_set_layout(pipeline, 2) != VK_NULL_HANDLE) == ((pair & 044) != 0));
        BOOST_TEST_REQUIRE(validation == "", pair << ": " << validation);
    }
}

BOOST_FIXTURE_TEST_CASE(wrong_calls_and_failed_builds_are_errors_and_no_crash, Attached) {
    const Stage vertex = stage(PREHEAT_STAGE_VERTEX, empty_main);
    preheat_pipeline* pipeline = nullptr;
    BOOST_TEST(declare(vertex, vertex, pipeline) == PREHEAT_INVALID);
    BOOST_TEST(declare(vertex, {nullptr, nullptr}, pipeline) == PREHEAT_INVALID);
    BOOST_TEST(preheat_declare_compute(device, vertex.get(), nullptr, &pipeline) == PREHEAT_INVALID);
    BOOST_TEST(preheat_describe(device, 1, &application) == PREHEAT_INVALID);
    BOOST_TEST(preheat_wait(nullptr) == PREHEAT_INVALID);

    const Stage huge = stage(PREHEAT_STAGE_COMPUTE, "shared vec4 tile[1 << 20]; void main() { tile[0].x = 1; }");
    BOOST_TEST(preheat_declare_compute(device, huge.get(), nullptr, &pipeline) == PREHEAT_UNSUPPORTED);

    REQUIRE_OK(declare(vertex, stage(PREHEAT_STAGE_FRAGMENT, "int test_layer_fail;" + empty_main), pipeline));
    BOOST_TEST(preheat_wait(pipeline) == PREHEAT_FAILED);
    BOOST_TEST(preheat_bind(pipeline, VK_NULL_HANDLE) == PREHEAT_FAILED);
    BOOST_TEST(events("fail") == 1);
}

BOOST_FIXTURE_TEST_CASE(what_is_not_learned_leaves_nothing_behind, Attached) {
    restart({"translate.learn=off"});
    REQUIRE_OK(preheat_wait(graphics(empty_main)));
    quit();
    // The device's and the layouts' choice, the versions in use, the driver's variables, the program's name, the
    // figures, the last play with its counts, what it could not keep and why it compiled, that two programs were used,
    // that the game embeds Preheat, and when it was played.
    BOOST_TEST(preheat({"cache", "verify"}).number("entries") == 14);
    BOOST_TEST(preheat({"report", "--output", folder / "report.html"}).text("missed_conditions/0/condition") ==
               "stage_not_cached");
}

BOOST_FIXTURE_TEST_CASE(the_page_of_c_in_the_manual_is_the_example_and_plays, Sandbox) {
    BOOST_TEST(contains(read_file(source_folder() / "docs/embedding.md"),
                        "```c\n" + read_file(source_folder() / "sdk/examples/minimal.c") + "```\n"));
    shader("a.vert", "a");
    shader("a.frag", "b");
    const Outcome played = run({build_folder() / "bin/preheat-minimal", game / "a.vert", game / "a.frag"}, variables);
    BOOST_TEST((played.status == 0 && played.err.empty()), played.err);
    BOOST_TEST(played.out == "60 of 60 frames were whole.\n");
}

BOOST_FIXTURE_TEST_CASE(before_the_first_play_a_stage_is_built_exactly_if_the_device_can_run_it, Attached) {
    VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vkGetPhysicalDeviceProperties2(gpu.physical_device, &properties);
    const int unsupported = (subgroups.supportedStages & VK_SHADER_STAGE_VERTEX_BIT) != 0 ? 0 : 1;
    quit();
    remove_all(cache);

    const std::string votes = "#version 450\n#extension GL_KHR_shader_subgroup_vote : require\n";
    write_file(game / "votes.vert", votes + "void main() { gl_Position = vec4(subgroupAny(gl_VertexIndex == 0)); }");
    write_file(game / "votes.comp", votes + "shared bool any; void main() { any = subgroupAny(any); }");
    shader("feedback.vert", "a", "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float height;");
    const Result result = precompile();
    BOOST_TEST(result.number("unsupported") == unsupported);
    BOOST_TEST(result.number("built") == 3 - unsupported);
}
