#include "host/core/base/error.hpp"
#include "host/core/config/config.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/titles.hpp"
#include "host/core/config/typed_path.hpp"
#include "host/core/platform/paths.hpp"
#include "tests/support/files.hpp"

#include <boost/test/unit_test.hpp>

#include <random>

using namespace preheat;
using namespace preheat::config;
using namespace preheat::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

using Texts = std::vector<std::string>;

const Setting cache_dir = host_settings().cache_dir;
const Setting jobs{.name = "precompile.jobs", .type = Type::integer, .fallback = "0", .max = 256};
const Setting fast{.name = "vulkan.fast", .type = Type::boolean, .fallback = "true"};
const Setting preamble{.name = "translator.glsl.preamble"};
const Setting folders{.name = "plugins.folders", .type = Type::paths};
const Setting names{.name = "plugins.names", .type = Type::list};
const Setting policy{
    .name = "shaders.when_not_ready", .type = Type::choice, .choices = {"wait", "wait_briefly", "skip"}};
const std::vector<Setting> declared{cache_dir, jobs, fast, preamble, folders, names, policy};

struct WithIni {
    TempFolder folder;
    fs::path file = folder / "preheat.ini";
    std::map<std::string, std::optional<std::string>> variables_before;

    ~WithIni() {
        for (const auto& [name, value] : variables_before) {
            value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
        }
    }

    void set_variable(const std::string& name, const std::string& value) {
        variables_before.emplace(name, platform::environment_variable(name));
        setenv(name.c_str(), value.c_str(), 1);
    }

    Config read(const std::string& text, Flags flags = {}) {
        flags.file = write_file(file, text);
        return Config{flags};
    }

    // One on each line, with the INI's short name.
    [[nodiscard]] std::string problems(const Config& config) const {
        std::string text;
        for (const std::string& problem : messages_of(config.problems(declared))) {
            text += problem.substr(problem.starts_with(file.string()) ? folder.path().string().size() + 1 : 0) + '\n';
        }
        return text;
    }

    Config clean(const std::string& text, const Flags& flags = {}) {
        Config config = read(text, flags);
        BOOST_TEST(problems(config) == "");
        return config;
    }

    std::string value_of(const Setting& setting, const std::string& written) {
        return clean(setting.name + " = " + written + '\n').text(setting);
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(configuration, WithIni)

BOOST_AUTO_TEST_CASE(a_file_as_people_save_it_reads_like_a_clean_one) {
    for (const char* end : {"\n", "\r\n", "\r"}) {
        std::string text = "\xEF\xBB\xBF";
        for (const char* line : {"[ PreCompile ] ; [not this]", "jobs=1", "", "# jobs = 2", "\t JOBS = 3 ; three",
                                 "[vulkan]", "\xEF\xBB\xBF[Shaders]", "  When_Not_Ready : \"SKIP\"# quoted"}) {
            text += line + std::string{end};
        }
        const Config config = clean(text + "[precompile]");
        BOOST_TEST(config.number(jobs) == 3);
        BOOST_TEST(config.value(jobs).origin.text == file.string() + ":5");
        BOOST_TEST(config.text(policy) == "skip");
        BOOST_TEST(config.value(fast).origin.text == "default");
    }
}

BOOST_AUTO_TEST_CASE(byte_order_marks_are_dropped_at_a_lines_start_and_named_elsewhere) {
    const std::string mark = "\xEF\xBB\xBF";
    BOOST_TEST(clean(mark + mark + "[precompile]\njobs = 3").number(jobs) == 3);
    BOOST_TEST(contains(problems(read(' ' + mark + "precompile.jobs = 3")), "<byte order mark>precompile.jobs"));
}

BOOST_AUTO_TEST_CASE(nothing_long_is_cut) {
    for (size_t size = 190; size != 210; ++size) {
        BOOST_TEST(clean("[precompile]\n;" + std::string(size, ' ') + "jobs = 5\n").number(jobs) == 0);
    }
    const std::string longest(max_ini_bytes - preamble.name.size() - 4, 'x');
    BOOST_TEST((value_of(preamble, longest) == longest));

    const std::string game(199, 'g');
    const std::string text = "[game." + game + "1]\nprecompile.jobs = 1\n[game." + game + "2]\nprecompile.jobs = 2\n";
    BOOST_TEST(clean(text, {.game = game + "1"}).number(jobs) == 1);
}

BOOST_AUTO_TEST_CASE(quotes_and_comments_leave_the_text_that_was_meant) {
    const std::vector<std::pair<std::string, std::string>> texts{
        {R"("#version 450\nfloat a ; // \"b\" \\n \d" ; "comment")", "#version 450\nfloat a ; // \"b\" \\n \\d"},
        {R"('a\n" ; b\' # comment)", R"(a\n" ; b\)"},
        {R"(a\n)", R"(a\n)"},
        {"#define A #B # comment", "#define A #B"},
        {"Bob's; a=b: \"c\" ; it's", "Bob's; a=b: \"c\""},
        {"\" \"", " "},
        {"; comment", ""}};
    for (const auto& [written, meant] : texts) {
        BOOST_TEST(value_of(preamble, written) == meant);
    }
    const Config config = clean("", {.overrides = {preamble.name + "= a ; b = c "}});
    BOOST_TEST(config.text(preamble) == " a ; b = c ");
}

BOOST_AUTO_TEST_CASE(any_text_can_be_written_and_read_back) {
    std::mt19937 random{1};
    constexpr std::string_view letters = "an \t\n\\\"';#,=[";
    for (int round = 0; round != 2000; ++round) {
        std::string text;
        for (auto left = random() % 7; left != 0; --left) {
            text += letters[random() % letters.size()];
        }
        BOOST_TEST_REQUIRE(read_text(write_text(text) + " ; comment", Written::in_ini) == text);
    }
}

BOOST_AUTO_TEST_CASE(booleans_are_read_as_people_write_them) {
    for (const char* word : {"yes", "On", "1", "TRUE"}) {
        BOOST_TEST(value_of(fast, word) == "true");
    }
    for (const char* word : {"No", "off", "0", "'false'"}) {
        BOOST_TEST(value_of(fast, word) == "false");
    }
}

BOOST_AUTO_TEST_CASE(a_path_starts_where_it_was_given_and_has_no_escapes) {
    set_variable("HOME", "/home/kim");
    BOOST_TEST(value_of(cache_dir, "./my games/Disc #2") == (folder / "my games/Disc #2").string());
    BOOST_TEST(value_of(cache_dir, "~/cache") == "/home/kim/cache");
    BOOST_TEST(value_of(cache_dir, "\"\"") == "");
    BOOST_TEST(value_of(cache_dir, R"("C:\new\" ; "comment")") == (folder / R"(C:\new\)").string());
    BOOST_TEST(clean("", {.cache_dir = "a ;b"}).text(cache_dir) == (fs::current_path() / "a ;b").string());

    const Config config = clean("[plugins]\nfolders = /a b, , 'c,d' ,\"\", ; comment, e\n"
                                R"(names = "\\server\new", it's, " ; " # comment)");
    BOOST_TEST(config.list(folders) == (Texts{"/a b", (folder / "c,d").string()}));
    BOOST_TEST(config.list(names) == (Texts{R"(\\server\new)", "it's", " ; "}));
    BOOST_TEST(config.text(names) == R"(\\server\new, it's, " ; ")");
    BOOST_TEST(clean("").list(folders).empty());
}

BOOST_AUTO_TEST_CASE(a_variable_in_a_path_is_replaced_or_refused_wherever_it_is_given) {
    const fs::path there = folder / "there";
    set_variable("PLACE", there.string());
    set_variable("WHO", "kim");
    const Setting& includes = host_settings().include_folders;
    for (const std::string typed : {"$PLACE/kim", "${PLACE}/${WHO}", "%PLACE%/$WHO", "\"$PLACE/%WHO%\""}) {
        BOOST_TEST(value_of(cache_dir, typed) == (there / "kim").string(), typed);
        BOOST_TEST(clean("", {.overrides = {"cache.dir= " + typed}}).text(cache_dir) == (there / "kim").string());
        BOOST_TEST(read(includes.name + " = a, " + typed).list(includes) == (Texts{"a", there.string() + "/kim"}));
    }
    BOOST_TEST(value_of(cache_dir, "$HOME/a") == value_of(cache_dir, "~/a"));
    BOOST_TEST(value_of(cache_dir, "50% of C$ $$WHO %%WHO%%") == (folder / "50% of C$ $WHO %WHO%").string());
    BOOST_TEST(value_of(preamble, "$WHO") == "$WHO");
    for (const auto& [typed, cause] : {std::pair{"/a/$NOT_SET", "the variable $NOT_SET is not set"},
                                       {"%NOT_SET%/a", "the variable %NOT_SET% is not set"},
                                       {"${WHO:-x}", "needs a shell"},
                                       {"$(pwd)", "needs a shell"},
                                       {"~kim/a", "only ~/ stands for a home"}}) {
        BOOST_TEST(contains(problems(read("cache.dir = "s + typed)), cause), typed);
    }
}

BOOST_AUTO_TEST_CASE(a_value_that_is_passed_on_to_a_game_reads_back_as_it_was) {
    const std::string odd = (folder / "$PATH %PATH% $$ ${").string();
    BOOST_TEST(clean("", {.cache_dir = odd}).text(cache_dir) == odd);
    for (const auto& [setting, items] : {std::pair{cache_dir, Texts{odd}},
                                         {cache_dir, {""}},
                                         {folders, {odd, odd + ",a"}},
                                         {preamble, {"\"a\" ;\n"}},
                                         {preamble, {"\u201Ca\u201D"}}}) {
        set_variable(variable_of(setting.name), typed_argument(setting, items));
        BOOST_TEST(clean("").list(setting) == items);
    }
}

BOOST_AUTO_TEST_CASE(a_no_break_space_is_a_blank_and_curly_quotes_are_refused) {
    const auto pasted = [](std::string text) {
        for (size_t at = text.find(' '); at != std::string::npos; at = text.find(' ')) {
            text.replace(at, 1, "\u00A0");
        }
        return text;
    };
    const Config config = clean(pasted(" [ cache ] \n dir = a ; why\n[plugins]\nnames = a , \"b\" , c # why\n"));
    BOOST_TEST(config.text(cache_dir) == (folder / "a").string());
    BOOST_TEST(config.list(names) == (Texts{"a", "b", "c"}));

    BOOST_TEST(contains(problems(read(pasted("cache.dir=my ssd/a"))), "there is no \"my<no-break space>ssd\""));
    create_directory(folder / pasted("my ssd"));
    BOOST_TEST(value_of(cache_dir, pasted("my ssd/a")) == (folder / pasted("my ssd") / "a").string());

    for (const std::string& name : {cache_dir.name, folders.name, names.name, preamble.name}) {
        for (const std::string typed : {"\u201C/a, b\u201D", "\u2018/a\u2019", "\u201E/a\u201C"}) {
            BOOST_TEST(contains(problems(read(format("{} = {}", name, typed))), "has curly quotes"), name);
            BOOST_TEST(contains(problems(read("", {.overrides = {format("{}={}", name, typed)}})), "has curly quotes"));
        }
    }
}

BOOST_AUTO_TEST_CASE(each_source_overrides_those_after_it) {
    const std::string text = "[game.Quake]\ncache.dir = /game\n[cache]\ndir = /first\ndir = /ini\n";
    BOOST_TEST(clean(text).text(cache_dir) == "/ini");
    Flags flags{.game = "QUAKE"};
    BOOST_TEST(clean(text, flags).text(cache_dir) == "/game");
    set_variable("PREHEAT_CACHE_DIR", "/variable");
    set_variable("PREHEAT_SOMETHING_ELSE", "1");
    BOOST_TEST(clean(text, flags).value(cache_dir).origin.text == "PREHEAT_CACHE_DIR");
    flags.overrides = {"cache.dir=/first", "Cache.Dir=/set"};
    BOOST_TEST(clean(text, flags).text(cache_dir) == "/set");
    flags.cache_dir = "/flag";
    BOOST_TEST(clean(text, flags).text(cache_dir) == "/flag");
}

BOOST_AUTO_TEST_CASE(the_ini_and_the_game_come_from_flags_variables_or_defaults) {
    set_variable("XDG_CONFIG_HOME", folder.path().string());
    BOOST_TEST(problems(Config{{}}) == "");
    BOOST_TEST(Config{{}}.game() == "default");
    write_file(folder / "preheat/preheat.ini", "precompile.jobs = 1");
    BOOST_TEST(Config{{}}.number(jobs) == 1);

    set_variable("PREHEAT_CONFIG", write_file(folder / "other.ini", "[game.doom]\nprecompile.jobs = 2").string());
    set_variable("PREHEAT_GAME", "Doom");
    BOOST_TEST(Config{{}}.number(jobs) == 2);
    BOOST_TEST(Config{{.game = "quake"}}.number(jobs) == 0);
    BOOST_TEST(problems(Config{{.file = file}}) == "preheat.ini: cannot be read: No such file or directory\n");
}

BOOST_AUTO_TEST_CASE(any_name_that_is_safe_as_a_folders_can_be_a_games) {
    for (const std::string name : {"half-life 2: episode 1.5", "ゼルダ ; #1 [eu]", "..."}) {
        for (const std::string& heading : {"[game." + name + "]", "[Game.\"" + name + "\"] ; comment"}) {
            const Config config = clean(heading + "\nprecompile.jobs = 4", {.game = name});
            BOOST_TEST(config.game() == name);
            BOOST_TEST(config.number(jobs) == 4);
        }
    }
    for (const std::string& name : Texts{" ", ".", " ..", "a/b", "a\\b", "a\nb", "a\x7F", std::string(201, 'a')}) {
        BOOST_CHECK_THROW(Config{{.game = name}}, Error);
    }
}

BOOST_AUTO_TEST_CASE(an_emulators_title_is_found_in_its_arguments) {
    write_file(file, "[game.emu]\npreheat.titles = --title *, *.RVZ, */eboot.bin, --id=*");
    const auto name = [&](Texts command, const std::string& game = "emu") {
        command.insert(command.begin(), "/bin/program.rvz");
        return game_with_title(Config{{.game = game, .file = file}}, command);
    };
    BOOST_TEST(name({"-b", "--exec=games/ Hill Run (EU) [v1.1].rvz"}) == "emu@hill-run-eu-v1-1");
    BOOST_TEST(name({R"(Z:\games\CUSA01\EBOOT.BIN)"}) == "emu@cusa01");
    BOOST_TEST(name({"a.rvz", "--title", "games/ゼルダ@2/"}) == "emu@ゼルダ-2");
    BOOST_TEST(name({"--id", "7"}) == "emu@7");
    for (const Texts& without : {Texts{}, {"--title"}, {"--Title", "a"}, {"a.rvz.txt", ""}, {"../...rvz"}, {"-.rvz"}}) {
        BOOST_TEST(name(without) == "emu");
    }
    BOOST_TEST(name({"a.rvz"}, "other") == "other");
    BOOST_TEST(name({"a.rvz"}, "emu@named") == "emu@named");

    std::string long_title;
    while (long_title.size() < 240) {
        long_title += "ゼ";
    }
    const std::string cut = name({long_title + "1.rvz"});
    BOOST_TEST((cut != name({long_title + "2.rvz"}) && cut.substr(0, cut.size() - 9).ends_with("ゼ")), cut);
    BOOST_TEST(clean("[game." + cut + "]\nprecompile.jobs = 4", {.game = cut}).number(jobs) == 4);

    for (const std::string pattern : {".iso", "**", "games/*", "-a -b *"}) {
        write_file(file, "[game.emu]\npreheat.titles = *.rvz, " + pattern);
        const Texts found = messages_of(Config{{.file = file}}.problems(host_settings().all()));
        BOOST_TEST((found.size() == 1 && contains(found[0], ":2: preheat.titles: \"" + pattern + "\" is not a")));
        BOOST_TEST(name({"a.rvz"}) == "emu");
    }
}

BOOST_AUTO_TEST_CASE(a_title_inherits_what_its_own_section_leaves_out) {
    const std::string ini = "[game.emu@a]\nprecompile.jobs = 1\n[game.emu]\nprecompile.jobs = 2\nvulkan.fast = no\n"
                            "[precompile]\njobs = 3";
    BOOST_TEST(clean(ini, {.game = "emu@a"}).number(jobs) == 1);
    BOOST_TEST(!clean(ini, {.game = "emu@a"}).flag(fast));
    BOOST_TEST(clean(ini, {.game = "emu@b"}).number(jobs) == 2);
    BOOST_TEST(clean(ini, {.game = "emu"}).number(jobs) == 2);
    BOOST_TEST(clean(ini, {.game = "emu2@a"}).number(jobs) == 3);
    // Only the emulator's own plugins declare that setting.
    clean("[game.emu]\nplugins.folders = own\n[game.emu@a]\ntranslator.own.key = 1", {.game = "other"});
}

BOOST_AUTO_TEST_CASE(every_problem_has_its_place_and_a_bad_value_gives_way) {
    set_variable("PREHEAT_VULKAN_FAST", "flase");
    const Config config = read("[precompile]\n"
                               "jobs = 257\n"
                               "jobs = 7\n"
                               "jobs = 8 cores\n"
                               "jobs\n"
                               "= 1\n"
                               "[precompile\n"
                               "jobs = 9\n"
                               "[shadres]\n"
                               "[cache]\n"
                               "jobs = 1\n"
                               "dir = \"/open\n"
                               "dir = \"/a\" b\n"
                               "[game.other]\n"
                               "shaders.when_not_ready = wait_breifly\n"
                               "[game]\n"
                               "precompile.jobs = 10\n",
                               {.overrides = {"precompile.jobs", "precompile.job=1"}});
    BOOST_TEST(config.number(jobs) == 7);
    BOOST_TEST(config.flag(fast));
    const std::string found = problems(config);
    const Texts expected{
        "preheat.ini:2: precompile.jobs: \"257\" is not a whole number from 0 to 256.",
        "preheat.ini:4: precompile.jobs: \"8 cores\" is not a whole number",
        "preheat.ini:5: \"jobs\" is not \"key = value\"",
        "preheat.ini:6: \"= 1\" is not \"key = value\"",
        "preheat.ini:7: \"[precompile\" does not end with ']'",
        "preheat.ini:9: [shadres]: no setting is in such a section. Did you mean \"shaders\"?",
        "preheat.ini:11: cache.jobs: there is no such setting. Did you mean \"precompile.jobs\"?",
        "preheat.ini:12: cache.dir: the closing quote (\") is missing.",
        "preheat.ini:13: cache.dir: b follows the closing quote.",
        "preheat.ini:15: shaders.when_not_ready: \"wait_breifly\" is not among the choices (wait, wait_briefly, skip)."s +
            " Did you mean \"wait_briefly\"?",
        "preheat.ini:16: [game.NAME]: \"\" cannot be a game's name.",
        "--set: \"precompile.jobs\" has no value.",
        "--set: precompile.job: there is no such setting. Did you mean \"precompile.jobs\"?",
        "PREHEAT_VULKAN_FAST: vulkan.fast: \"flase\" is not true or false. Did you mean \"false\"?"};
    for (const std::string& problem : expected) {
        BOOST_TEST(contains(found, problem), found << "lacks " << problem);
    }
    BOOST_TEST(config.problems(declared).size() == expected.size());
}

BOOST_AUTO_TEST_CASE(a_file_that_is_no_ini_gets_a_short_answer_with_the_cause) {
    for (const std::string& text : {"\xFF\xFE[\0a\0]\0"s, "\xFE\xFF\0[\0a\0]"s, "[\0a\0]\0"s, "\0[\0a\0]"s}) {
        BOOST_TEST(problems(read(text)) == "preheat.ini: cannot be read: it seems to be UTF-16. Save it as UTF-8.\n");
    }
    BOOST_TEST(
        problems(read("\n\nprecompile.jobs = 1\0 2"s)).starts_with("preheat.ini:3: cannot be read: it holds a zero"));
    BOOST_TEST(contains(problems(read(std::string(max_ini_bytes + 1, '\n'))), "the limit is 1048576"));
    BOOST_TEST(contains(problems(read('[' + std::string(256, 'a') + "]\nb = c")), "may have 255 bytes"));
    BOOST_TEST(contains(problems(Config{{.file = folder.path()}}), "not a regular file"));

    std::string many;
    for (int line = 0; line != 1000; ++line) {
        many += std::string(line % 2 == 0 ? 1 : 1000, 'k') + " = 1\n";
    }
    const std::string found = problems(read(many));
    BOOST_TEST(found.ends_with("Only the first 100 problems are shown.\n"));
    BOOST_TEST(found.size() < 20'000U);
}

BOOST_AUTO_TEST_SUITE_END()
