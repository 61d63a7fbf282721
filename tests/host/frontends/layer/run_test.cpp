// The command around an unmodified game: run, precompile, doctor.
#include "tests/host/frontends/layer/layered.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <array>
#include <csignal>

using namespace preheat::test;

namespace {

struct Running : Layered {
    const std::filesystem::path go = folder / "go";
    const std::string await = "await=" + go.string();

    Outcome start(const Command& command, const Command& flags = {}) const {
        remove(layer_log);
        return run(under_run(command, flags), variables);
    }
    // With its own cache, so that the layer keeps no driver data.
    void record(const std::string& names) const { play({"device", "cache", spirv(names), "end"}); }
    [[nodiscard]] std::filesystem::path copy_of_game(const std::filesystem::path& place) const {
        create_directories((folder / place).parent_path());
        copy_file(program, folder / place);
        return folder / place;
    }
    [[nodiscard]] std::string game_of(const std::filesystem::path& files) const {
        return preheat({"precompile", files}).text("game");
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(running, Running)

BOOST_AUTO_TEST_CASE(the_games_arguments_output_status_and_signals_are_passed_on) {
    const Outcome shell = start({"sh", "-c", R"(echo "$1|$2"; exit 7)", "sh", "--json", "[a, b]"});
    BOOST_TEST((shell.status == 7 && shell.out == "--json|[a, b]\n"), shell.out << shell.err);
    BOOST_TEST((shell.err.starts_with("Preheat saw no") && std::ranges::count(shell.err, '\n') == 1), shell.err);
    BOOST_TEST(start({"sh", "-c", "kill -KILL $$"}).status == 128 + SIGKILL);
    const Outcome missing = start({"no such program"});
    BOOST_TEST((missing.status == 127 && contains(missing.err, "no such program")));
    BOOST_TEST(start({}).status == 2);

    Process playing{under_run({"sh", "-c", "trap 'exit 9' TERM; echo waiting >&2; while :; do sleep 0.01; done"}),
                    variables};
    BOOST_TEST_REQUIRE(eventually([&] { return contains(playing.err_so_far(), "waiting"); }));
    kill(playing.id(), SIGTERM);
    BOOST_TEST(playing.wait().status == 9);
}

BOOST_AUTO_TEST_CASE(what_a_launcher_ignores_the_game_ignores_and_its_status_still_comes_back) {
    Command ignoring = under_run({"sh", "-c", "kill -INT $$; kill -QUIT $$; exit 7"});
    ignoring.insert(ignoring.begin(), {"env", "--ignore-signal=INT,QUIT,CHLD"});
    BOOST_TEST(run(ignoring, variables).status == 7);
}

BOOST_AUTO_TEST_CASE(switched_off_by_its_variable_it_compiles_nothing_ahead) {
    record("a");
    variables["PREHEAT_DISABLE"] = "1";
    BOOST_TEST(start(game_with({})).status == 0);
    BOOST_TEST(work() == "0 compiled, 0 hit");
}

BOOST_AUTO_TEST_CASE(flags_reach_the_layer_and_steams_container_is_given_our_folders) {
    variables["PRESSURE_VESSEL_FILESYSTEMS_RO"] = "/theirs";
    const std::filesystem::path other =
        write_file(folder / "elsewhere/other.ini", "[plugins]\nfolders = /usr/share/doc\n");
    const Command flags{"--config", other,           "--game",
                        "My Game",  "--set",         "log.file=" + (folder / "log").string(),
                        "--set",    "log.level=info"};
    start(game_with({"device", spirv("a"), "end"}), flags);
    BOOST_TEST(recorded("my game") == 1);
    BOOST_TEST(contains(read_file(folder / "log"), "\"my game\" runs on"));

    const auto variable = [&](const std::string& name) { return start({"printenv", name}, flags).out; };
    BOOST_TEST(variable("PREHEAT_CONFIG") == other.string() + '\n');
    BOOST_TEST(variable("PRESSURE_VESSEL_FILESYSTEMS_RW") == cache.string() + '\n');
    const std::string shared = variable("PRESSURE_VESSEL_FILESYSTEMS_RO");
    BOOST_TEST((shared.starts_with("/theirs:") && contains(shared, other.parent_path().string()) &&
                contains(shared, canonical(build_folder()).string()) && !contains(shared, "/usr/share")),
               shared);
    BOOST_TEST(contains(preheat({"doctor", "--config", other}).out, "cannot see /usr/share/doc"));
}

BOOST_AUTO_TEST_CASE(the_game_gets_this_installs_layer_wherever_another_one_is) {
    const std::filesystem::path other = folder / "other";
    create_directories(other / "lib");
    copy_file(build_folder() / "lib/libVkLayer_preheat.so", other / "lib/libVkLayer_preheat.so");
    const char* manifest = "share/vulkan/implicit_layer.d/preheat.json";
    write_file(other / manifest, read_file(build_folder() / manifest));
    // The other install has no plugins, so its layer records nothing.
    const std::string ours = build_folder() / "share";
    const std::string theirs = other / "share";
    const std::array orders{ours + ':' + theirs, theirs + ':' + ours};
    for (const std::string& folders : orders) {
        remove_all(cache);
        variables["XDG_DATA_DIRS"] = folders;
        start(game_with({"device", spirv("a"), "end"}));
        BOOST_TEST(recorded() == 1, folders);
    }
    // As in Steam's container, which has a /usr of its own.
    variables.erase("XDG_DATA_DIRS");
    variables["PREHEAT_LAYER"] = folder / "not there.so";
    play({"device", spirv("b"), "end"});
    BOOST_TEST(recorded() == 2);
}

BOOST_AUTO_TEST_CASE(an_install_without_its_layer_says_so_and_starts_the_game) {
    Command command = under_run({"echo", "played"});
    create_directories(folder / "half/bin");
    copy_file(command[0], folder / "half/bin/preheat");
    command[0] = folder / "half/bin/preheat";
    const Outcome outcome = run(command, variables);
    BOOST_TEST((outcome.status == 0 && outcome.out == "played\n"));
    BOOST_TEST(contains(outcome.err, "libVkLayer_preheat.so is missing"), outcome.err);
}

BOOST_AUTO_TEST_CASE(a_first_launch_is_found_though_the_clock_was_set_back) {
    const std::string script = R"("$1" device "$2" end; touch -d 2001-01-01 "$3"/*/*)";
    BOOST_TEST(start({"sh", "-c", script, "sh", copy_of_game("hill"), spirv("a"), cache}, {"--json"}).out ==
               "0:y {\"game\":\"hill\",\"status\":0}\n");
}

BOOST_AUTO_TEST_CASE(after_a_driver_update_the_work_is_done_before_play_even_for_a_game_that_a_script_starts) {
    const Command script{"sh",
                         write_file(folder / "start.sh", program.string() + " device cache " + spirv("a,b") + " end")};
    BOOST_TEST(start(script, {"--json"}).out == "0:yy {\"game\":\"scripted_game\",\"status\":0}\n");
    variables["TEST_LAYER_DRIVER"] = "newer";
    start(script, {"--set", "run.start_wait_s=600"});
    BOOST_TEST(work() == "2 compiled, 2 hit");
    BOOST_TEST(start(script).err.starts_with("Preheat: "));
    BOOST_TEST(work() == "0 compiled, 2 hit");
}

BOOST_AUTO_TEST_CASE(with_no_terminal_the_wait_is_capped_and_the_rest_runs_behind_play) {
    record("slow");
    write_file(folder / "gates/slow", "");
    Process playing{under_run(game_with({await}), {"--set", "run.start_wait_s=1"}), variables};
    BOOST_TEST_REQUIRE(eventually([&] { return contains(playing.err_so_far(), "waiting"); }));
    remove(folder / "gates/slow");
    BOOST_TEST(eventually([&] { return ask({"status"}).text("prepared") == "true"; }));
    // Its device is not kept for nothing.
    BOOST_TEST(eventually([&] {
        return std::ranges::all_of(children_of(playing.id()), [](int child) { return children_of(child).empty(); });
    }));
    write_file(go, "");
    BOOST_TEST(playing.wait().status == 0);
}

BOOST_AUTO_TEST_CASE(at_a_terminal_there_is_a_bar_and_a_key_skips_it) {
    record("slow");
    write_file(folder / "gates/slow", "");
    std::string line = "stty cols 80;";
    for (const std::string& word :
         under_run(game_with({"device", spirv("a"), "end"}), {"--set", "run.start_wait_s=600"})) {
        line += " '" + word + '\'';
    }
    // The key is pressed once the bar shows.
    const Word typescript = folder / "typescript";
    const Outcome played = run(
        {"timeout", "60", "sh", "-c",
         R"((until grep -qs 'Compiling \[' "$2"; do sleep 0.01; done; printf x; until grep -qs 0:y "$2"; do sleep 0.01; done) | script -qefc "$1" "$2")",
         "sh", line, typescript},
        variables);
    BOOST_TEST((played.status == 0 && contains(played.out, "Press a key") && contains(played.out, "0/1")), played.out);
}

BOOST_AUTO_TEST_CASE(what_a_first_play_creates_with_the_games_cache_is_added_to_ours_behind_it) {
    Process playing{under_run(game_with({"device", "cache", spirv("a,b"), await, "end"})), variables};
    BOOST_TEST(eventually([&] { return events("compile") == 4; }));
    BOOST_TEST(eventually([&] { return ask({"status"}).number("percent") == 100; }));
    write_file(go, "");
    BOOST_TEST(playing.wait().err.starts_with("waiting\nPreheat: "));
}

BOOST_AUTO_TEST_CASE(a_game_is_named_by_steam_or_its_executable_and_its_folder_means_the_same) {
    const Command script{"device", spirv("a"), "end"};
    const auto played_as = [&](Command command) {
        command.insert(command.end(), script.begin(), script.end());
        const std::string out = start(command, {"--json"}).out;
        return Result{{0, out.substr(out.find('{'))}}.text("game");
    };
    const std::filesystem::path native = copy_of_game("games/Hill Run/Hill.x86_64");
    BOOST_TEST(game_of(native.parent_path()) == "hill.x86_64");
    BOOST_TEST(played_as({native}) == "hill.x86_64");
    (void)copy_of_game("games/Hill Run/crash_handler");
    BOOST_TEST(game_of(native.parent_path()) == "hill.x86_64");

    write_file(folder / "prefix/drive_c/Games/Dale/bin/Dale.EXE", "MZ");
    create_directories(folder / "prefix/dosdevices");
    create_directory_symlink("../drive_c", folder / "prefix/dosdevices/c:");
    variables["WINEPREFIX"] = folder / "prefix";
    BOOST_TEST(played_as({copy_of_game("wine/wine64-preloader"), R"(C:\Games\Dale\bin\Dale.EXE)"}) == "dale.exe");
    BOOST_TEST(game_of(folder / "prefix/drive_c/Games/Dale") == "dale.exe");

    const std::filesystem::path bought = copy_of_game("steamapps/common/The Moor/bin/moor");
    write_file(folder / "steamapps/appmanifest_11.acf",
               "\"AppState\"\n{\n\t\"name\"\t\"The Moor\"\n\t\"installdir\"\t\"Other\"\n}\n");
    write_file(folder / "steamapps/appmanifest_42.acf", "\"AppState\"\n{\n\t\"installdir\"\t\t\"The Moor\"\n}\n");
    BOOST_TEST(game_of(folder / "steamapps/common/The Moor/") == "42");
    variables["SteamAppId"] = "42";
    BOOST_TEST(played_as({bought}) == "42");
    BOOST_TEST(recorded("42") == 1);
    variables["SteamAppId"] = "0";
    BOOST_TEST(played_as({bought}) == "moor");

    shader("a.comp", "a");
    BOOST_TEST(game_of(game) == "default");
}

BOOST_AUTO_TEST_CASE(each_title_of_an_emulator_has_its_own_cache_and_section_with_and_without_run) {
    const auto title = [&](const std::string& file, const std::string& shaders) {
        return Command{"--exec=games/" + file, "device", "cache", spirv(shaders), "end"};
    };
    const auto played_as = [&](const Command& command, Command flags = {}) {
        flags.insert(flags.end(), {"--json", "--set", "run.start_wait_s=600"});
        const std::string out = start(command, flags).out;
        return out.substr(out.find('{'));
    };
    const auto only = [](const std::string& name) { return R"({"game":")" + name + "\",\"status\":0}\n"; };
    const Command hill = game_with(title("Hill [EU].iso", "a"));
    BOOST_TEST(played_as(hill) == only("scripted_game"));

    write_file(ini, "[game.scripted_game]\npreheat.titles = *.iso\nlog.file = log\nlog.level = info\n"
                    "[game.scripted_game@off]\npreheat.enabled = off\n[game.emu]\npreheat.titles = *.iso\n");
    BOOST_TEST(played_as(hill) == only("scripted_game@hill-eu"));
    play(title("Dale.iso", "b,c"));
    play(title("off.iso", "d"));
    BOOST_TEST((recorded() == 1 && recorded("scripted_game@hill-eu") == 1 && recorded("scripted_game@dale") == 2));
    BOOST_TEST(!exists(cache / "scripted_game@off"));
    BOOST_TEST(contains(read_file(ini.parent_path() / "log"), "\"scripted_game@dale\" runs on"));

    // `run` has never started this title, and still prepares it and no other.
    variables["TEST_LAYER_DRIVER"] = "newer";
    Command wrapped = game_with(title("Dale.iso", "b,c"));
    wrapped.insert(wrapped.begin(), "env");
    BOOST_TEST(played_as(wrapped) == only("scripted_game@dale"));
    BOOST_TEST(work() == "2 compiled, 2 hit");

    BOOST_TEST(played_as(hill, {"--game", "Emu"}) == only("emu@hill-eu"));
    BOOST_TEST(played_as(hill, {"--game", "emu@mine"}) == only("emu@mine"));
}

BOOST_AUTO_TEST_CASE(translators_are_loaded_only_to_check_their_settings) {
    const auto maps = [&](const Command& flags) { return start({"sh", "-c", "cat /proc/$PPID/maps"}, flags); };
    const std::string usual = maps({}).out;
    BOOST_TEST((contains(usual, "cache_sqlite") && !contains(usual, "translator_")), usual);
    const Outcome right = maps({"--set", "translator.spirv.optimize=size"});
    BOOST_TEST((contains(right.out, "translator_spirv") && right.err.starts_with("Preheat saw no")), right.err);
    variables["PREHEAT_TRANSLATOR_SPIRV_OPTIMIZE"] = "sise";
    BOOST_TEST(contains(maps({}).err, "Did you mean \"size\"?"));
}

BOOST_AUTO_TEST_CASE(all_does_every_game_that_an_update_has_made_stale_and_says_why) {
    record("a");
    shader("a.comp", "a");
    precompile({"--game", "files"});
    const auto all = [&] {
        const Result result = preheat({"precompile", "--all"});
        return result.text("games/0/why") + "; " + result.text("games/1/why") + "; " +
               std::to_string(events("compile"));
    };
    BOOST_TEST(all() == "null; play has recorded pipelines that are not built; 1");
    BOOST_TEST(all() == "null; null; 0");
    shader("a.comp", "patched");
    BOOST_TEST(all() == "its files have changed, or were not finished; null; 1");
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(contains(ask({"doctor"}).out, "another GPU or driver"));
    write_file(ini, "[game.files]\npreheat.enabled = off\n");
    BOOST_TEST(all() == "null; the driver has changed; 1");
    preheat({"precompile", "--all", game}, 2);
}

BOOST_AUTO_TEST_CASE(the_doctor_names_each_problem_with_a_remedy) {
    const Result well = preheat({"doctor"});
    BOOST_TEST((well.number("problems") == 0 && contains(well.out, "32-bit part is not installed") &&
                contains(well.out, "llvmpipe")));
    BOOST_TEST(!exists(cache / "default"));

    write_file(ini, "[shaders]\ncompile = mots\n[plugins]\nfolders = plugins\n");
    write_file(ini.parent_path() / "plugins/broken.so", "no plugin");
    remove_all(cache);
    write_file(cache, "a file where the folder should be");
    variables["VK_DRIVER_FILES"] = folder / "none.json";
    variables["PREHEAT_DISABLE"] = "1";
    const Result ill = preheat({"doctor"}, 1);
    std::string topics;
    for (int i = 0; i != static_cast<int>(ill.number("findings")); ++i) {
        const std::string finding = "findings/" + std::to_string(i);
        if (ill.text(finding + "/status") == "problem" && !ill.text(finding + "/remedy").empty()) {
            topics += ill.text(finding + "/topic") + ' ';
        }
    }
    BOOST_TEST(topics == "ini plugins cache device layer ");
}

BOOST_AUTO_TEST_SUITE_END()
