// What steps and tools may do, through the built command.
#include "tests/host/tools/recipe/recipe_fixture.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <iterator>

using namespace preheat::test;
namespace fs = std::filesystem;

namespace {

void write_program(const fs::path& file, const std::string& script) {
    fs::permissions(write_file(file, "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
}

// Starts a child, and a grandchild that leaves its session and its parent. All three write their numbers.
std::string family_script(const fs::path& numbers) {
    const std::string note = "echo $$ >> '" + numbers.string() + "'";
    return "#!/bin/sh\n" + note + "\nif [ $# = 1 ]; then exec sleep 600; fi\nsh \"$0\" child &\n" +
           "(setsid sh \"$0\" orphan &)\nuntil [ $(wc -l < '" + numbers.string() + "') = 3 ]; do sleep 0.01; done\n";
}

std::vector<int> numbers_in(const fs::path& file) {
    std::istringstream text{exists(file) ? read_file(file) : ""};
    return {std::istream_iterator<int>{text}, {}};
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(steps, RecipeFixture)

BOOST_AUTO_TEST_CASE(the_example_builds_valid_shaders_and_an_edit_reaches_one_of_them) {
    fs::copy(source_folder() / "config/recipes/example", home, fs::copy_options::recursive);
    BOOST_TEST(build().number("steps_run") >= 48);
    for (const fs::path& module : fs::directory_iterator{output / "spv"}) {
        BOOST_TEST(run({"spirv-val", module}).status == 0);
    }
    BOOST_TEST(!exists(output / "curve.bin"));
    const Snapshot before = snapshot(output / "spv");
    BOOST_TEST(before.size() == 16);

    std::string kernels = read_file(home / "data/kernels.txt");
    write_file(home / "data/kernels.txt", kernels.replace(kernels.find("emboss 0"), 8, "emboss 0.5"));
    BOOST_TEST(update() == "steps_run 6, steps_cached 45");
    BOOST_TEST(product("spv/emboss.spv") != before.at("emboss.spv"));

    const fs::path curve = write_file(folder / "curve", "0 1\r\n1 0\r\n");
    BOOST_TEST(update({"--input", "curve=" + curve.string()}) == "steps_run 1, steps_cached 51");
    BOOST_TEST(product("curve.bin").substr(253) == std::string("\2\1\0", 3));

    build({"--preset", "fast", "--parameter", "filters=gauss7"});
    BOOST_TEST(product("spv/gauss7.spv").size() < before.at("gauss7.spv").size());
}

BOOST_AUTO_TEST_CASE(a_step_has_only_the_files_and_variables_that_it_declared) {
    write_file(home / "parts/wanted", "1");
    write_file(home / "parts/unwanted", "2");
    recipe(R"(sources = parts
        products = seen
        variables = FOR_ALL=yes, UNSET
        [tool.env]
        [tool.ls]
        [step.litter]
        run = sh, -c, touch litter made
        writes = made
        [step.files]
        run = sh, -c, "find . ! -type d | sort; cat"
        reads = parts/wanted, made
        stdout = seen/files
        [step.variables]
        run = env
        variables = PASSED, EMPTY, OWN = a=b
        stdout = seen/variables
        [step.open]
        run = ls, /proc/self/fd
        stdout = seen/open)");
    variables = {{"PASSED", "on"}, {"SECRET", "kept"}};
    Command words = command();
    words.insert(words.begin(), {"sh", "-c", "echo typed | EMPTY= \"$@\" 7</dev/null", "sh"});
    BOOST_TEST_REQUIRE(run(words, variables).status == 0);
    BOOST_TEST(product("seen/files") == "./made\n./parts/wanted\n./seen/files\n");
    BOOST_TEST(product("seen/variables") == "EMPTY=\nFOR_ALL=yes\nOWN=a=b\nPASSED=on\n");
    BOOST_TEST(product("seen/open") == "0\n1\n2\n3\n");
}

BOOST_AUTO_TEST_CASE(arguments_reach_the_program_as_they_are) {
    recipe(R"(products = said
        [parameters]
        word =
        [tool.printf]
        [step.say]
        run = printf, <%s>, "a, b", $HOME *, ${}
        run = ${word}, $${word}
        stdout = said)");
    build({"--parameter", "word=x; touch y, \"${word}\""});
    BOOST_TEST(product("said") == "<a, b><$HOME *><><x; touch y, \"${word}\"><${word}>");
}

BOOST_AUTO_TEST_CASE(a_step_cannot_change_what_it_reads_for_anyone_else) {
    usual_recipe("", "[step.spoil]\nrun = sh, -c, echo x | tee data/a upper/a parts/end\nreads = data, upper, parts");
    build();
    BOOST_TEST(product("upper/a") == "APPLE\n");
    BOOST_TEST(read_file(home / "data/a") == "apple\n");
}

BOOST_AUTO_TEST_CASE(independent_steps_run_at_once_but_no_more_than_the_jobs) {
    const std::string place = "'" + folder.path().string() + "'";
    recipe("products = met\n[step.meet]\nfor_each = a, b\nwrites = met/${item}/\ntime_limit_s = 20\n"
           "run = sh, -c, \"cd " +
           place + "; touch ${item}; until [ -e a -a -e b ]; do sleep 0.01; done\"");
    BOOST_TEST(build({"--jobs", "2"}).number("steps_run") == 2);

    recipe("products = met\n[step.alone]\nfor_each = a, b, c, d\nwrites = met/${item}/\n"
           "run = sh, -c, cd " +
           place + " && mkdir taken && sleep 0.05 && rmdir taken");
    BOOST_TEST(build({"--jobs", "1"}).number("steps_run") == 4);
}

BOOST_AUTO_TEST_CASE(no_process_outlives_its_step_or_its_time_limit_or_the_command) {
    const fs::path numbers = folder / "numbers";
    const auto all_ended = [&] {
        const std::vector<int> processes = numbers_in(numbers);
        return processes.size() == 3 && std::ranges::none_of(processes, is_running);
    };
    const std::string step = "sources = s\nproducts = made\n[step.family]\nrun = sh, s\nreads = s\nstdout = made\n";

    write_file(home / "s", family_script(numbers));
    recipe(step);
    build();
    BOOST_TEST(all_ended());

    remove(numbers);
    write_file(home / "s", family_script(numbers) + "trap '' TERM\nwait\n");
    recipe(step + "time_limit_s = 2");
    CHECK_HAS(failure(), "the step family took longer than 2 s");
    BOOST_TEST(all_ended());

    remove(numbers);
    recipe(step);
    Process building{command()};
    BOOST_TEST_REQUIRE(eventually([&] { return numbers_in(numbers).size() == 3; }));
    kill(building.id(), SIGKILL);
    BOOST_TEST(eventually(all_ended));
}

BOOST_AUTO_TEST_CASE(a_failure_shows_the_tail_of_a_log_that_is_kept_and_starts_no_other_step) {
    recipe("products = made\n[step.loud]\nfor_each = ../x\nrun = sh, -c, \"seq 1000; echo broken >&2; exit 3\"\n"
           "writes = made\n[step.later]\nrun = sh, -c, touch '" +
           (folder / "ran").string() + "'");
    const std::string message = failure({"--jobs", "1"});
    CHECK_HAS(message, "the step loud[../x] ended with exit status 3");
    CHECK_HAS(message, "| 1000\n  | broken");
    BOOST_TEST(!contains(message, "| 900"));
    const size_t start = message.find(cache.string());
    BOOST_TEST(read_file(message.substr(start, message.find('\n') - start)).starts_with("1\n2\n"));
    BOOST_TEST(!exists(folder / "ran"));
    BOOST_TEST(snapshot(outputs_folder).empty());
}

BOOST_AUTO_TEST_CASE(what_a_step_leaves_must_be_whole_plain_and_free_of_its_folder) {
    for (const auto& [script, message] : std::map<std::string, std::string>{
             {"true", "did not write sub/made"},
             {"kill -SEGV $$", "ended with signal 11"},
             {"ln -s ../x sub/made", "left a link at sub/made"},
             {"mkdir real && touch real/made && rmdir sub && ln -s real sub", "left a link at sub,"},
             {"mkdir sub/made && mkfifo sub/made/pipe", "left a special file at sub/made/pipe"},
             {"mkdir sub/made && touch 'sub/made/a\\b'", "has a backslash"},
             {"(head -c 262130 /dev/zero && pwd) > sub/made", "wrote the path of its own folder into sub/made"}}) {
        recipe("products = sub\n[step.only]\nwrites = sub/made\nrun = sh, -c, " + script);
        CHECK_HAS(failure(), message);
    }
}

BOOST_AUTO_TEST_CASE(equal_builds_give_equal_folders_wherever_and_however_they_run) {
    const std::string look = "[step.look]\nrun = sh, -c, stat -c '%n %a %Y' . data data/* && umask\nreads = data\n"
                             "stdout = looked";
    usual_recipe("products = looked", look);
    build();
    const RecipeFixture other;
    other.usual_recipe("products = looked", look);
    fs::permissions(other.home / "data/a", fs::perms::owner_all);
    const mode_t mask = umask(077);
    other.build({"--jobs", "1"});
    umask(mask);
    BOOST_TEST((snapshot(other.output) == snapshot(output)));
    CHECK_HAS(product("looked"), "data/a 644 315619200");
    BOOST_TEST(snapshot(outputs_folder).size() ==
               8); // out, and in it the stamp, all, empty, looked, upper and its two.
}

BOOST_AUTO_TEST_CASE(what_is_optional_may_be_absent_and_nothing_else) {
    const std::string steps = R"(
        [input.extra]
        optional = true
        [step.with]
        only_with = extra
        run = sh, -c, cp extra copy
        writes = copy
        [step.either]
        may_read = copy
        run = sh, -c, "cat copy > seen; true"
        writes = seen
        may_write = never
    )";
    const Command with_extra{"--input", "extra=" + write_file(folder / "given", "here").string()};
    recipe("products = seen\noptional_products = copy, never" + steps);
    BOOST_TEST(build().counts({"steps_run", "steps_skipped", "products"}) ==
               "steps_run 1, steps_skipped 1, products 1");
    CHECK_HAS(build({"--update", "--input", "extra=typo"}).err, "typo: is not there");
    BOOST_TEST(update(with_extra) == "steps_run 2, steps_cached 0");
    BOOST_TEST(product("seen") + product("copy") == "herehere");

    recipe("products = copy" + steps);
    CHECK_HAS(failure(), "the product copy was not made");
    recipe("products = seen" + steps + "[step.needy]\nrun = sh\nreads = copy");
    CHECK_HAS(failure(), "the step needy reads copy, which is absent");
    recipe("products = seen" + steps + "[input.needed]");
    CHECK_HAS(build({}, 2).err, "--input needed=PATH");
    CHECK_HAS(failure({"--input", "needed=" + (folder / "nowhere").string()}), "nowhere: is not there");
}

BOOST_AUTO_TEST_CASE(a_pinned_input_must_have_one_of_its_hashes) {
    const std::string hash = sha256sum(write_file(home / "library/a", "version 1"));
    const std::string listing = sha256sum(write_file(folder / "listing", "file 9 " + hash + " a" + '\0'));
    for (const std::string& pin : {"path = library/a\nsha256 = " + hash, "path = library\nsha256 = " + listing}) {
        write_file(home / "library/a", "version 1");
        recipe("products = made\n[step.s]\nrun = sh\nstdout = made\n[input.vendor]\n" + pin + ", " +
               std::string(64, 'A'));
        build();
        write_file(home / "library/a", "version 2");
        CHECK_HAS(failure(), "is not the input vendor that the recipe pins");
    }
}

BOOST_AUTO_TEST_CASE(pinned_tools_run_with_an_empty_path_and_only_with_their_hash) {
    write_file(home / "tools/single", "#!/bin/sh\necho \"$0\"\n");
    write_program(folder / "kit/bin/real", "read word < \"${0%/*}/../lib/$1\" && echo $word; $2");
    write_file(folder / "kit/lib/package", "packaged\n");
    fs::create_symlink("real", folder / "kit/bin/run");
    BOOST_TEST_REQUIRE(run({"tar", "-C", folder / "kit", "-czf", home / "tools/kit.tgz", "."}).status == 0);
    const std::string tools = "[tool.single]\nfile = tools/single\nsha256 = " + sha256sum(home / "tools/single") +
                              "\n[tool.kit]\narchive = tools/kit.tgz\nprogram = bin/run\nprobe = package\nsha256 = " +
                              sha256sum(home / "tools/kit.tgz");
    write_file(home / "recipe.ini", "[recipe]\nformat = 1\nname = test\nproducts = made\n[step.s]\n"
                                    "run = kit, package, ${tool.single}\nstdout = made\n" +
                                        tools);
    Command words = command();
    words.insert(std::ranges::find(words, "build") - 1, {"env", "PATH="});
    BOOST_TEST_REQUIRE(run(words).err.empty());
    BOOST_TEST(product("made") == "packaged\n.tools/single/single\n");
    build({"--reuse"});

    for (const char* file : {"tools/single", "tools/kit.tgz"}) {
        const std::string good = read_file(home / file);
        write_file(home / file, good + '\n');
        CHECK_HAS(failure({"--reuse"}), "that the recipe pins");
        CHECK_HAS(failure({"--update"}), file);
        write_file(home / file, good);
    }

    const fs::path ran = folder / "ran";
    write_program(home / "tools/other", "touch '" + ran.string() + "'");
    recipe(
        "products = made\n[step.s]\nrun = sh\nstdout = made\n[tool.other]\nfile = tools/other\nprobe = -v\nsha256 = " +
        std::string(64, '0'));
    CHECK_HAS(failure(), "that the recipe pins");
    BOOST_TEST(!exists(ran));

    const std::string use = "products = made\n[step.use]\nrun = kit, package\nreads = first\nstdout = made\n" + tools;
    recipe(use + "\n[step.first]\nrun = sh, -c, echo spoiled > .tools/kit/lib/package\ntools = kit\nstdout = first");
    CHECK_HAS(failure(), "a step changed the tool kit, so nothing is published: lib/package has changed");
    recipe(use + "\n[step.first]\nrun = sh\nstdout = first");
    BOOST_TEST(update() == "steps_run 2, steps_cached 0");
    BOOST_TEST(product("made") == "packaged\n");
}

BOOST_AUTO_TEST_CASE(a_tool_on_path_counts_by_its_content_and_its_probe) {
    const fs::path version = write_file(folder / "version", "1");
    write_program(folder / "bin/maker", "cat '" + version.string() + "'");
    usual_recipe("products = made", "[tool.maker]\nprobe = --version\n[step.make]\nrun = maker\nstdout = made");
    CHECK_HAS(failure(), "needs the program maker, which is not on PATH");
    variables["PATH"] = (folder / "bin").string() + ':' + std::getenv("PATH");
    build();
    CHECK_HAS(product("preheat-stamp.json"), sha256sum(folder / "bin/maker"));

    write_file(version, "2");
    CHECK_HAS(failure({"--reuse"}), "the probe maker has changed");
    BOOST_TEST(update() == "steps_run 1, steps_cached 3");
    BOOST_TEST(product("made") == "2");

    write_program(folder / "bin/maker", "cat  '" + version.string() + "'");
    CHECK_HAS(failure({"--reuse"}), "the tool maker has changed");
    BOOST_TEST(update() == "steps_run 1, steps_cached 3");

    remove(version);
    CHECK_HAS(failure({"--reuse"}), "the probe of the tool maker ended with exit status 1");
}

BOOST_AUTO_TEST_CASE(a_translator_step_sees_its_reads_and_its_answers_alone) {
    write_file(home / "s/main.comp", "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                                     "#include \"../common/size.glsl\"\nlayout(local_size_x = SIZE * scale) in;\n"
                                     "void main() {}\n#ifndef SIZE\n#error no size\n#endif\n");
    write_file(home / "common/size.glsl", "const int scale = 3;\n");
    const std::string step = "sources = s, common\nproducts = spv\n[step.compile]\nfor_each = 5, 7\nformat = glsl\n"
                             "translate = s/main.comp\nstage = compute\nanswers = macro SIZE=${item}\n"
                             "writes = spv/${item}.spv\n";
    recipe(step);
    CHECK_HAS(failure(), "size.glsl");
    recipe(step + "reads = common");
    build();
    CHECK_HAS(run({"spirv-dis", output / "spv/7.spv"}).out, "LocalSize 21 1 1");
    CHECK_HAS(run({"spirv-dis", output / "spv/5.spv"}).out, "LocalSize 15 1 1");
    remove_all(output);
    BOOST_TEST(update() == "steps_run 0, steps_cached 2");

    const std::string setting = "translator.glslang.optimize=size";
    CHECK_HAS(failure({"--reuse", "--set", setting}), "the translator of glsl has changed");
    BOOST_TEST(update({"--set", setting}) == "steps_run 2, steps_cached 0");
}

BOOST_AUTO_TEST_CASE(a_translator_that_crashes_or_hangs_fails_its_step) {
    recipe("sources = p\nproducts = made\n[step.s]\ntranslate = p\nformat = faulty\nstage = compute\nwrites = made\n"
           "time_limit_s = 2");
    const Command faulty{"--set", "plugins.folders=" + (build_folder() / "tests/lib/faulty").string()};
    write_file(home / "p", "crash");
    CHECK_HAS(failure(faulty), "the translator crashed with signal 6");
    write_file(home / "p", "hang");
    CHECK_HAS(failure(faulty), "the translator took longer than 2 s");
}

BOOST_AUTO_TEST_SUITE_END()
