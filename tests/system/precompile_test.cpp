#include "tests/plugins/translator/newer_modules.hpp"
#include "tests/support/warzone.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>
#include <sqlite3.h>

using namespace preheat::test;

namespace {

std::string work_of(const Result& result) {
    return result.counts({"translated", "reused", "failed", "built"});
}

struct ThreeShaders : Sandbox {
    ThreeShaders() {
        shader("a.vert", "a");
        shader("b.frag", "b");
        shader("c.comp", "c");
    }

    void damage(const std::string& table) const {
        sqlite3* database = nullptr;
        sqlite3_open((cache / "default/cache.sqlite").string().c_str(), &database);
        const std::string update =
            "UPDATE entries SET value = zeroblob(length(value)) WHERE CAST(name AS TEXT) = '" + table + "'";
        sqlite3_exec(database, update.c_str(), nullptr, nullptr, nullptr);
        BOOST_TEST(sqlite3_changes(database) == 3);
        sqlite3_close(database);
    }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_real_game_is_built_once_and_its_opengl_shaders_are_named, Sandbox) {
    game = warzone_archive;
    const WarzoneShaders known;
    BOOST_TEST(known.for_vulkan.size() >= 47U);
    const Result first = precompile();
    BOOST_TEST(first.counts({"reused", "unsupported", "needs_pipeline", "percent"}) ==
               "reused 0, unsupported 0, needs_pipeline 0, percent 100");
    BOOST_TEST(first.number("programs") == known.for_vulkan.size() + known.for_opengl.size());
    const double guessed = first.number("predicted");
    for (const double count :
         {first.number("translated"), first.number("built") - guessed, events("compile") - guessed}) {
        BOOST_TEST(count == known.for_vulkan.size());
    }
    BOOST_TEST(first.number("failed") == known.for_opengl.size());
    BOOST_TEST(contains(first.err, "base.wz/shaders/rect.frag: failed: "));
    BOOST_TEST(contains(first.err, "#version"));
    BOOST_TEST(!contains(first.err, "shaders/vk/"));

    const Result second = precompile({"--strict"}, 1);
    BOOST_TEST(second.counts({"translated", "built"}) == "translated 0, built 0");
    BOOST_TEST(second.number("reused") == known.for_vulkan.size());
    BOOST_TEST(events("compile") == 0);
    BOOST_TEST(second.err == first.err);
    const Result status = preheat({"status"});
    BOOST_TEST(status.counts({"pipelines", "percent"}) == "pipelines 0, percent 100");
    BOOST_TEST(status.number("records") == known.for_vulkan.size());
}

BOOST_FIXTURE_TEST_CASE(a_module_that_is_newer_than_this_build_is_unsupported_and_not_failed, Sandbox) {
    write_file(game / "language.spv", NewerModule{.language = unassigned_number}.bytes());
    write_file(game / "version.spv", NewerModule{.version = 0x10900}.bytes());
    write_file(game / "capability.spv", NewerModule{.capability = unassigned_number}.bytes());
    write_file(game / "extension.spv", NewerModule{.extension = "SPV_TEST_unknown"}.bytes());
    write_file(game / "opcode.spv", NewerModule{.opcode = unassigned_number}.bytes());
    // The validation layer does not know that language either.
    variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_PREHEAT_test";
    for (const std::string built : {"1", "0"}) {
        const Result result = precompile({"--strict"});
        BOOST_TEST(result.counts({"programs", "failed", "unsupported", "built"}) ==
                   "programs 5, failed 0, unsupported 4, built " + built);
        BOOST_TEST(!contains(result.err, "not valid"), result.err);
    }
}

BOOST_FIXTURE_TEST_CASE(an_edit_redoes_just_what_depends_on_it, ThreeShaders) {
    for (const std::string place : {"one", "two"}) {
        shader(place + "/same.frag", "x", "#include \"local.glsl\"");
        write_file(game / place / "local.glsl", "int " + place + ";");
    }
    BOOST_TEST(work_of(precompile()) == "translated 4, reused 0, failed 0, built 5");
    write_file(game / "two/local.glsl", "int three;");
    BOOST_TEST(work_of(precompile()) == "translated 1, reused 3, failed 0, built 1");

    remove(game / "two/local.glsl");
    const Result missing = precompile();
    BOOST_TEST(missing.text("remarks/0/path") == game / "two/same.frag");
    write_file(game / "local.glsl", "int four;");
    BOOST_TEST(work_of(precompile({"--set", "translate.include_folders=.."})) ==
               "translated 1, reused 3, failed 0, built 1");
    BOOST_TEST(precompile({"--set", "translator.glslang.target=vulkan1.2"}).number("reused") == 0);
}

BOOST_FIXTURE_TEST_CASE(a_games_files_cannot_include_the_players, Sandbox) {
    const auto secret = write_file(folder / "private/token.h", "int token;");
    write_file(game / "lib/Own.h", "int own;");
    create_symlink(secret, game / "file.h");
    create_directory_symlink("../private", game / "folder");
    create_directory_symlink("lib", game / "within");
    const std::vector<std::string> names{
        "../private/token.h", "..\\private\\token.h", "../PRIVATE/Token.h", "file.h", "FILE.H",
        "folder/token.h",     secret.string()};
    for (size_t i = 0; i != names.size(); ++i) {
        shader("bad" + std::to_string(i) + ".frag", "x", "#include \"" + names[i] + '"');
    }
    shader("mod/packed.frag", "x", "#include \"../../private/token.h\"");
    shader("mod/good.frag", "x", "#include \"../within/own.h\"");
    BOOST_TEST_REQUIRE(
        run({"tar", "--remove-files", "-cf", game / "mod.pak", "-C", game / "mod", "packed.frag"}).status == 0);

    const auto check_refusals = [&](const Command& flags) {
        const Result result = precompile(flags);
        BOOST_TEST(result.counts({"programs", "failed"}) == "programs 9, failed 8");
        for (int i = 0; i != result.number("remarks"); ++i) {
            const std::string reason = result.text("remarks/" + std::to_string(i) + "/reason");
            BOOST_TEST((contains(reason, "is refused") && contains(reason, "translate.include_folders")), reason);
        }
    };
    check_refusals({});
    check_refusals({"--set", "translate.include_folders=folder"});
    // Only the absolute name is left.
    BOOST_TEST(precompile({"--set", "translate.include_folders=" + secret.parent_path().string()}).number("failed") ==
               1);
    // The records of that run do not help.
    check_refusals({});
}

BOOST_FIXTURE_TEST_CASE(a_file_that_is_scanned_alone_includes_only_what_is_near_it, Sandbox) {
    for (const char* name : {"beside.h", "below/a.h", ".hidden", "../above.h"}) {
        write_file(game / name, "int a;");
    }
    const auto translates = [&](const std::string& name) {
        shader("a.frag", "x", "#include \"" + name + '"');
        return preheat({"precompile", game / "a.frag"}).number("failed") == 0;
    };
    BOOST_TEST(translates("beside.h"));
    BOOST_TEST(translates("below/a.h"));
    BOOST_TEST(!translates(".hidden"));
    BOOST_TEST(!translates("../above.h"));
    variables["HOME"] = variables["USERPROFILE"] = game;
    BOOST_TEST(!translates("below/a.h"));
    BOOST_TEST(translates("beside.h"));
}

BOOST_FIXTURE_TEST_CASE(an_archive_that_is_scanned_alone_includes_only_its_own_entries, Sandbox) {
    write_file(game / "beside.h", "int a;");
    shader("a.frag", "x", "#include \"beside.h\"");
    shader("b.frag", "x", "#include \"../beside.h\"");
    BOOST_TEST_REQUIRE(run({"tar", "-cf", game / "mod.pak", "-C", game, "a.frag", "b.frag", "beside.h"}).status == 0);
    BOOST_TEST(preheat({"precompile", game / "mod.pak"}).counts({"programs", "failed"}) == "programs 2, failed 1");
}

BOOST_FIXTURE_TEST_CASE(a_large_file_that_changes_is_read_again, Sandbox) {
    const std::string padding = "//" + std::string(100'000, 'x');
    shader("large.frag", "a", padding);
    BOOST_TEST(work_of(precompile()) == "translated 1, reused 0, failed 0, built 1");
    shader("large.frag", "b", padding);
    BOOST_TEST(work_of(precompile()) == "translated 1, reused 0, failed 0, built 1");
}

BOOST_FIXTURE_TEST_CASE(what_cannot_be_built_is_counted_and_is_no_failure, ThreeShaders) {
    shader("huge.comp", "x", "shared vec4 tile[1 << 20]; void use() { tile[0] = vec4(0); }");
    shader("mesh.mesh", "x",
           "#extension GL_EXT_mesh_shader : require\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;");
    shader("patch.tesc", "x", "layout(vertices = 3) out;");
    const Result result = precompile({"--strict"});
    BOOST_TEST(result.number("needs_pipeline") == 1);
    BOOST_TEST(result.number("unsupported") + result.number("built") == 5);
    BOOST_TEST(contains(result.err, "huge.comp: unsupported: needs 16777216 bytes of shared memory"));

    variables["TEST_LAYER_NO_FAST_LINKING"] = "1";
    BOOST_TEST(precompile().number("built") == 1);
    BOOST_TEST(events("compile compute") == 1);
}

BOOST_FIXTURE_TEST_CASE(two_gpus_keep_their_data_side_by_side_and_translations_survive_a_new_driver, ThreeShaders) {
    BOOST_TEST(work_of(precompile()) == "translated 3, reused 0, failed 0, built 3");
    for (const char* other : {"TEST_LAYER_GPU", "TEST_LAYER_DRIVER"}) {
        variables[other] = "2";
        BOOST_TEST(preheat({"status"}).counts({"percent", "left"}) == "percent 0, left 3");
        BOOST_TEST(work_of(preheat({"precompile"})) == "translated 0, reused 3, failed 0, built 3");
        BOOST_TEST(precompile().number("built") == 0);
        variables.erase(other);
        BOOST_TEST(precompile().number("built") == 0);
    }
}

BOOST_FIXTURE_TEST_CASE(without_a_device_it_translates_and_says_what_is_left, ThreeShaders) {
    const Variables with_driver = variables;
    variables["VK_DRIVER_FILES"] = folder / "none.json";
    const Result result = precompile();
    BOOST_TEST(result.counts({"translated", "built", "left", "device"}) ==
               "translated 3, built 0, left 3, device null");
    BOOST_TEST(contains(result.err, "There is no Vulkan device"));
    variables = with_driver;
    BOOST_TEST(work_of(precompile()) == "translated 0, reused 3, failed 0, built 3");
}

BOOST_FIXTURE_TEST_CASE(damaged_values_are_made_again, ThreeShaders) {
    precompile();
    for (const auto& [table, work] : {std::pair{"driver_data", "translated 0, reused 3, failed 0, built 3"},
                                      std::pair{"modules", "translated 3, reused 0, failed 0, built 0"},
                                      std::pair{"records", "translated 3, reused 0, failed 0, built 0"},
                                      std::pair{"interfaces", "translated 0, reused 3, failed 0, built 0"}}) {
        damage(table);
        BOOST_TEST(work_of(precompile()) == work);
    }
    BOOST_TEST(work_of(precompile()) == "translated 0, reused 3, failed 0, built 0");
}

BOOST_FIXTURE_TEST_CASE(games_have_private_caches_of_their_own_and_memory_keeps_nothing, ThreeShaders) {
    for (int round = 0; round != 2; ++round) {
        BOOST_TEST(precompile({"--set", "cache.backend=memory"}).number("built") == 3);
    }
    BOOST_TEST(precompile({"--game", "one"}).number("built") == 3);
    BOOST_TEST(precompile({"--game", "two"}).number("built") == 3);
    BOOST_TEST(precompile({"--game", "ONE"}).number("built") == 0);
    BOOST_TEST((status(cache / "one").permissions() == std::filesystem::perms::owner_all));
}

BOOST_FIXTURE_TEST_CASE(several_commands_share_one_cache, ThreeShaders) {
    std::vector<std::unique_ptr<Process>> commands(4);
    std::ranges::generate(commands, [&] {
        return std::make_unique<Process>(command("preheat", {"precompile", game}), variables);
    });
    for (const auto& process : commands) {
        BOOST_TEST(Result{process->wait()}.number("percent") == 100);
    }
    BOOST_TEST(work_of(precompile()) == "translated 0, reused 3, failed 0, built 0");
}

BOOST_FIXTURE_TEST_CASE(progress_comes_as_json_lines_or_a_bar, ThreeShaders) {
    const std::string lines = precompile({"--progress", "json"}).err;
    const Result last{{0, lines.substr(lines.rfind('{')), ""}};
    BOOST_TEST(last.counts({"phase", "done", "total"}) == "phase compile, done 3, total 3");
    BOOST_TEST(contains(precompile({"--progress", "bar", "--game", "other"}).err, "######] 3/3"));
}

BOOST_FIXTURE_TEST_CASE(a_program_inside_a_larger_file_is_named_with_its_place, Sandbox) {
    game = "/usr/bin/vkcube";
    const std::string offset = preheat({"scan", game}).text("programs/0/offset");
    BOOST_TEST(
        precompile({"--set", "vulkan.libraries=off"}).text("remarks/0/reason").starts_with("at byte " + offset + ": "));
}
