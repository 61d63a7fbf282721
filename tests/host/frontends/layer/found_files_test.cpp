// `preheat run` finds a game's files by itself.
#include "host/core/platform/paths.hpp"
#include "host/tools/launcher/game_folder.hpp"
#include "tests/host/frontends/layer/many_modules.hpp"
#include "tests/plugins/cache/redis_server.hpp"

#include <boost/test/unit_test.hpp>

#include <cstdlib>

using namespace preheat::test;
namespace fs = std::filesystem;

namespace {

// A home folder in which programs are installed.
struct Home {
    TempFolder temp;
    const fs::path home = canonical(temp.path()) / "player";
    std::map<std::string, std::optional<std::string>> before;

    Home() {
        create_directories(home);
        set("HOME", home);
        for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "SteamAppId", "STEAM_COMPAT_APP_ID"}) {
            set(name, "");
        }
    }
    ~Home() {
        for (const auto& [name, value] : before) {
            std::ignore = value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
        }
    }

    void set(const char* name, const std::string& value) {
        const char* old = getenv(name);
        before.try_emplace(name, old != nullptr ? std::optional<std::string>{old} : std::nullopt);
        setenv(name, value.c_str(), 1);
    }

    fs::path install(const fs::path& program) const {
        permissions(write_file(home / program, "\177ELF"), fs::perms::owner_all);
        return home / program;
    }
    // Returns the folder that is found for a new program, relative to the home.
    std::string folder_of(const fs::path& program) const { return found_for(install(program)); }
    std::string found_for(const fs::path& executable) const {
        const auto found = preheat::launcher::own_folder_of_game(executable);
        return found ? found->lexically_relative(home).string() : "none";
    }
    void add_steam_app(const fs::path& library, const std::string& id, const std::string& name) const {
        write_file(home / library / "steamapps" / ("appmanifest_" + id + ".acf"),
                   "\"AppState\"\n{\n\"installdir\" \"" + name + "\"\n}\n");
        create_directories(home / library / "steamapps/common" / name);
    }
};

struct Finding : ManyModules {
    const fs::path hill = folder / "Hill 2";
    const fs::path log = folder / "log";
    const fs::path go = folder / "go";

    Finding() { install(hill / "bin/hill"); }

    // Plays under `run`, behind a wrapper, until `is_done` holds.
    void play_until(const std::string& call, Command flags, const std::function<bool()>& is_done) const {
        remove(go);
        write_file(log, "");
        flags.insert(flags.end(), {"--set", "log.level=info", "--set", "log.file=" + log.string()});
        Process playing{under_run({"env", program, "device", call, "await=" + go.string(), "end"}, flags), variables};
        BOOST_TEST(eventually([&] { return contains(playing.err_so_far(), "waiting") && is_done(); }),
                   playing.err_so_far());
        write_file(go, "");
        BOOST_TEST(playing.wait().status == 0);
    }
    [[nodiscard]] bool logged(std::string_view text) const { return contains(read_file(log), text); }
    [[nodiscard]] Result status() const { return ask({"status"}); }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(games_folder, Home)

BOOST_AUTO_TEST_CASE(a_folder_that_is_named_after_the_program_is_the_games_own) {
    BOOST_TEST(folder_of("Games/Hill-1.2/hill.x86_64") == "Games/Hill-1.2");
    BOOST_TEST(folder_of("Downloads/0ad/bin/0ad") == "Downloads/0ad");
    BOOST_TEST(folder_of(".wine/drive_c/Program Files/Dale/Binaries/Win64/Dale-Win64-Shipping.exe") ==
               ".wine/drive_c/Program Files/Dale");
    BOOST_TEST(folder_of("stuff/hill") == "none");
    BOOST_TEST(folder_of("abc/abcdef") == "none");
    BOOST_TEST(found_for(home / "Hill/missing/hill") == "none");
    BOOST_TEST(found_for("") == "none");
}

BOOST_AUTO_TEST_CASE(a_folder_with_another_purpose_is_never_taken_whatever_the_program_is_called) {
    write_file(home / ".config/user-dirs.dirs", "# A comment.\nXDG_DOWNLOAD_DIR=\"$HOME/Descargas\"\n");
    for (const char* program :
         {"player", "bin/player", "Downloads/download", "Descargas/descargas", "Desktop/desktop", "Games/game",
          "tmp/tmp", ".wine/drive_c/windows/explorer/explorer.exe", "python3.11/bin/python3.11", "java-17/bin/java",
          "node-v20/bin/node", "wine-9.0/bin/wine", ".local/bin/localsend", "julia-1.10/bin/julia", "racket/bin/racket",
          "Godot/Godot_v4.2-stable_linux.x86_64", "RetroArch/retroarch"}) {
        BOOST_TEST(folder_of(program) == "none", program);
    }
    BOOST_TEST(found_for(install("../" + temp.path().filename().string())) == "none");

    BOOST_TEST(folder_of("scratch/scratch") == "scratch");
    permissions(home / "scratch", fs::perms::sticky_bit, fs::perm_options::add);
    BOOST_TEST(folder_of("scratch/scratch") == "none");
    for (const char* system : {"/usr/lib/apt", "/opt", "/", "/dev/shm"}) {
        BOOST_TEST(preheat::platform::is_special_folder(system), system);
    }
}

BOOST_AUTO_TEST_CASE(a_folder_of_several_games_is_not_one_games) {
    BOOST_TEST(folder_of("Doom/doom") == "Doom");
    install("Doom/Heretic/heretic");
    install("Doom/Hexen/Hexen.exe");
    BOOST_TEST(folder_of("Doom/doom") == "none");

    install("Quake/Hill/bin/hill");
    BOOST_TEST(folder_of("Quake/quake") == "Quake");
    install("Quake/Dale/Binaries/Win64/Dale.exe");
    BOOST_TEST(folder_of("Quake/quake") == "none");
}

BOOST_AUTO_TEST_CASE(a_folder_that_is_too_large_to_check_is_not_taken) {
    for (int number = 0; number != 10'001; ++number) {
        write_file(home / "Hill/things" / std::to_string(number), "");
    }
    BOOST_TEST(folder_of("Hill/hill") == "none");
}

BOOST_AUTO_TEST_CASE(links_are_judged_by_where_they_lead) {
    create_directories(home / "links");
    create_directory_symlink(install("Downloads/hill").parent_path(), home / "links/hill");
    BOOST_TEST(found_for(home / "links/hill/hill") == "none");
    create_symlink(install("Dale/dale"), home / "Downloads/start");
    BOOST_TEST(found_for(home / "Downloads/start") == "Dale");
}

BOOST_AUTO_TEST_CASE(steam_knows_a_games_folder_whatever_runs_it) {
    const fs::path steam = ".local/share/Steam";
    add_steam_app("disk", "10", "The Hill");
    BOOST_TEST(folder_of("disk/steamapps/common/The Hill/engine/x") == "disk/steamapps/common/The Hill");

    add_steam_app(steam, "20", "Proton 9");
    write_file(home / steam / "steamapps/common/Proton 9/toolmanifest.vdf", "");
    const fs::path wine = steam / "steamapps/common/Proton 9/files/bin/wine";
    BOOST_TEST(folder_of(wine) == "none");
    set("SteamAppId", "10");
    BOOST_TEST(folder_of(wine) == "none");
    write_file(home / steam / "steamapps/libraryfolders.vdf", "\"path\" \"" + (home / "disk").string() + '"');
    BOOST_TEST(folder_of(wine) == "disk/steamapps/common/The Hill");

    set("SteamAppId", "30");
    add_steam_app(steam, "30", "..");
    BOOST_TEST(folder_of(wine) == "none");
    create_directory_symlink(home, home / steam / "steamapps/common/Link");
    add_steam_app(steam, "30", "Link");
    BOOST_TEST(folder_of(wine) == "none");
}

BOOST_AUTO_TEST_CASE(heroic_knows_the_folder_of_a_game_from_a_store) {
    const fs::path executable = "Games/Heroic/The Hill/Client/Binaries/Win64/Client.exe";
    set("STEAM_COMPAT_INSTALL_PATH", home / "Games/Heroic/The Hill");
    set("HEROIC_APP_RUNNER", "legendary");
    BOOST_TEST(folder_of(executable) == "Games/Heroic/The Hill");
    BOOST_TEST(folder_of("Games/Heroic/Other/x.exe") == "none");
    set("HEROIC_APP_RUNNER", "sideload");
    BOOST_TEST(folder_of(executable) == "Games/Heroic/The Hill/Client");
    set("STEAM_COMPAT_INSTALL_PATH", home / "Games");
    set("HEROIC_APP_RUNNER", "gog");
    BOOST_TEST(folder_of("Games/Heroic/Other/x.exe") == "none");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(found_files, Finding)

BOOST_AUTO_TEST_CASE(a_first_play_guesses_from_the_games_folder_and_from_nothing_that_a_link_leads_to) {
    const std::string later = modules(hill / "data", 1, 3);
    create_directory_symlink(fs::path{made_at_run_time(100, 1)}.parent_path(), hill / "link");
    write_file(hill / "data/broken.spv", read_file(hill / "data/1.spv").replace(12, 1, "\1"));
    play_until(modules(hill / "data", 0, 1), {}, [&] { return status().number("predictions") == 3; });
    BOOST_TEST(logged("has 3 SPIR-V modules that are new"));
    BOOST_TEST(status().text("found_folder") == canonical(hill).string());
    BOOST_TEST(status().counts({"programs", "percent"}) == "programs 0, percent 100");

    play({"device", later, "end"});
    BOOST_TEST(work() == "0 compiled, 3 hit");
}

BOOST_AUTO_TEST_CASE(a_file_is_listed_once_and_the_limit_holds_over_all_plays) {
    modules(hill / "data", 1, 6);
    const std::string first = modules(hill / "data", 0, 1);
    const Command limit{"--set", "predict.limit=2"};
    play_until(first, limit, [&] { return logged("has 2 SPIR-V modules that are new"); });

    write_file(hill / "saved game", "level 2");
    play_until(first, limit, [&] { return logged("SPIR-V modules"); });
    BOOST_TEST((logged("shaders in 1 files") && logged("has no further SPIR-V modules")), read_file(log));
}

BOOST_AUTO_TEST_CASE(guesses_from_the_files_start_again_when_play_uses_them_after_a_splash_screen) {
    modules(game, 0, 4);
    ask({"precompile", game});
    const Command script{"device",
                         made_at_run_time(100, 4),
                         "await=" + go.string(),
                         modules(game, 0, 1),
                         "await=" + (folder / "end").string(),
                         "end"};
    Process playing{
        under_run(game_with(script), {"--set", "log.level=info", "--set", "log.file=" + write_file(log, "").string()}),
        variables};
    BOOST_TEST(eventually([&] { return logged("it has 0 of the 4 modules"); }));
    write_file(go, "");
    BOOST_TEST(eventually([&] { return status().number("predictions") == 3; }));
    write_file(folder / "end", "");
    BOOST_TEST(playing.wait().status == 0);
}

BOOST_AUTO_TEST_CASE(nothing_is_taken_from_files_that_play_does_not_use) {
    modules(hill / "data", 0, 3);
    play_until(made_at_run_time(100, 4), {},
               [&] { return contains(status().text("skipped_work"), "it has 0 of the 4 modules"); });
    BOOST_TEST(ask({"precompile"}).number("predicted") == 0);
    BOOST_TEST(!logged("new to the cache"));
}

BOOST_AUTO_TEST_CASE(the_setting_and_named_files_turn_the_search_off) {
    modules(hill / "data", 1, 3);
    const std::string first = modules(hill / "data", 0, 1);
    const auto has_worked = [&] { return logged("items are queued") && status().number("left") == 0; };
    play_until(first, {"--set", "run.find_files=off"}, has_worked);
    BOOST_TEST((!logged("looking for") && status().text("found_folder") == "null"));

    modules(game, 50, 1);
    ask({"precompile", game});
    play_until(modules(hill / "data", 4, 1), {"--set", "shaders.compile=later"},
               [&] { return status().number("pipelines") == 2 && status().text("prepared") == "true"; });
    BOOST_TEST(!logged("looking for"));
    BOOST_TEST(status().number("predictions") == 1);
}

#ifdef PREHEAT_HAS_REDIS
BOOST_AUTO_TEST_CASE(a_found_module_goes_to_no_shared_cache_and_no_list_until_the_user_names_it) {
    const RedisServer server;
    const Command sharing{"--set", "cache.shared=redis", "--set", server.setting()};
    const auto precompile_shared = [&](Command words) {
        words.insert(words.end(), sharing.begin(), sharing.end());
        return ask(words);
    };
    modules(hill / "data", 1, 3);
    play_until(modules(hill / "data", 0, 1), sharing, [&] { return status().number("predictions") == 3; });
    variables["TEST_LAYER_DRIVER"] = "newer";
    BOOST_TEST(precompile_shared({"precompile"}).number("predicted") == 3);
    // One module was played.
    BOOST_TEST(server.keys("modules").size() <= 1U);
    BOOST_TEST(server.keys("interfaces").size() <= 1U);
    BOOST_TEST(server.keys("records").empty());
    BOOST_TEST(ask({"cache", "export", folder / "list"}).counts({"pipelines", "programs"}) ==
               "pipelines 1, programs 0");

    precompile_shared({"precompile", hill / "data"});
    BOOST_TEST(server.keys("modules").size() == 4U);
}
#endif

BOOST_AUTO_TEST_CASE(a_list_without_code_gets_it_from_the_folder_that_is_found) {
    const std::string all = modules(hill / "shaders", 0, 4);
    play({"device", all, "end"});
    ask({"cache", "export", folder / "list"});
    ask({"cache", "remove"});
    ask({"cache", "import", folder / "list"});
    BOOST_TEST(status().number("remarks") == 4);
    play_until(modules(hill / "shaders", 0, 1), {}, [&] {
        return status().counts({"pipelines", "left", "remarks"}) == "pipelines 4, left 0, remarks []";
    });
    BOOST_TEST(play({"device", "ready", all, "end"}) == "0:yyyy ");
}

BOOST_AUTO_TEST_SUITE_END()
