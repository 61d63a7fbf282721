#include "host/core/platform/layer_files.hpp"
#include "host/tools/bundle/bundle.hpp"
#include "host/tools/files/unpack.hpp"
#include "tests/host/tools/shipping.hpp"

using namespace preheat;
using namespace preheat::test;

namespace {

const std::string players_data = "what the player has bought";
const std::string zero_hash(64, '0');

std::string hash_of_file(const fs::path& file) {
    return files::entry_of_file(file).sha256.hex();
}

void must_run(const Command& command) {
    const Outcome outcome = run(command);
    BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
}

void replace_in(const fs::path& file, const std::string& old_text, const std::string& text) {
    std::string content = read_file(file);
    write_file(file, content.replace(content.find(old_text), old_text.size(), text));
}

// A distributor's folder, with a draw policy that Preheat does not ship.
struct Bundling : Shipping {
    fs::path work = folder / "a set";
    fs::path set_file = work / "set.ini";
    fs::path recipe_file = work / "tables/recipe.ini";
    fs::path bundle = folder / "share.tar.zst";
    fs::path sets = home / "data/preheat/sets";

    Bundling() {
        write_file(work / "LICENSE", "Free for all.\n");
        write_file(work / "share.ini", "[shaders]\nwhen_not_ready = share\n[draw_policy.share]\npercent = 40\n");
        copy(build_folder() / "tests/lib/sdk_plugins/sdk_draw_policy.so", work / "share.so");
        write_file(set_file, "[set]\nformat = 1\nname = Share\nversion = 1.0\nini = share.ini\n"
                             "[plugin.share]\nfile = share.so\nlicence = LICENSE\n");
    }

    void add(const std::string& lines) const { write_file(set_file, read_file(set_file) + lines); }

    // Returns the archive's hash.
    [[nodiscard]] std::string pack_tool() const {
        create_directories(work / "tables");
        create_directories(folder / "tool/bin");
        copy("/usr/bin/lua5.4", folder / "tool/bin/lua", fs::copy_options::skip_existing);
        must_run({"tar", "-cf", work / "tables/lua.tar", "-C", folder / "tool", "."});
        return hash_of_file(work / "tables/lua.tar");
    }

    void add_recipe() const {
        write_file(work / "tables/scripts/make.lua", "io.write(io.open('data'):read('a'):upper())");
        write_file(recipe_file, format("[recipe]\nformat = 1\nname = tables\nsources = scripts\nproducts = table.txt\n"
                                       "[input.data]\nsha256 = {}\n"
                                       "[tool.lua]\narchive = lua.tar\nsha256 = {}\nprogram = bin/lua\n"
                                       "[step.make]\nrun = lua, scripts/make.lua\nreads = scripts, data\n"
                                       "stdout = table.txt\n",
                                       files::sha256_of(players_data).hex(), pack_tool()));
        add("[recipe.tables]\nfile = tables/recipe.ini\nlicence = LICENSE\n[tool.lua]\nlicence = LICENSE\n");
    }

    [[nodiscard]] Command creation() const { return {"bundle", "create", set_file, "--output", bundle}; }
    Result create() const { return preheat(creation()); }
    Result install() const { return preheat({"bundle", "install", bundle}); }
    [[nodiscard]] Result setting(const std::string& name, const std::string& game_name = "any") const {
        return preheat({"config", "get", name, "--game", game_name});
    }

    [[nodiscard]] std::string not_created(int status = 1) const {
        write_file(bundle, "the last release");
        const std::string names = names_in(folder.path());
        std::string message = preheat(creation(), status).err;
        BOOST_TEST(read_file(bundle) == "the last release");
        BOOST_TEST(names_in(folder.path()) == names);
        return message;
    }
    [[nodiscard]] std::string not_created_with(const fs::path& file, const std::string& old_text,
                                               const std::string& text, int status) const {
        const std::string before = read_file(file);
        replace_in(file, old_text, text);
        std::string message = not_created(status);
        write_file(file, before);
        return message;
    }

    // Of both commands, which leave the installed set alone.
    [[nodiscard]] std::string rejection(const fs::path& file, const Command& flags = {}, int status = 1) const {
        const std::string before = state_of(home);
        Command words{"bundle", "verify", file};
        words.insert(words.end(), flags.begin(), flags.end());
        std::string message = preheat(words, status).err;
        words[1] = "install";
        BOOST_TEST(preheat(words, status).err == message);
        BOOST_TEST(state_of(home) == before);
        return message;
    }

    template <class Change> fs::path repacked(Change change, Command tar_flags = {}) const {
        const fs::path unpacked = folder / "unpacked";
        remove_all(unpacked);
        files::unpack_archive(bundle, unpacked);
        change(unpacked);
        tar_flags.insert(tar_flags.begin(), {"tar", "-cf", folder / "changed.tar", "-C", unpacked});
        tar_flags.emplace_back(".");
        must_run(tar_flags);
        return folder / "changed.tar";
    }

    // As 1.0 or another program might have made it.
    [[nodiscard]] fs::path with_file(const std::string& path, const std::string& content) const {
        return repacked([&](const fs::path& root) {
            write_file(root / path, content);
            remove(root / "preheat-bundle.json");
            write_file(root / "preheat-bundle.json",
                       bundle::manifest_text("share", "1.0", files::manifest_of_folder(root)));
        });
    }

    [[nodiscard]] std::string unlike_installed(const fs::path& file) const {
        return files::difference(files::read_archive(file), files::manifest_of_folder(sets / "share")).value_or("");
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(bundles, Bundling)

BOOST_AUTO_TEST_CASE(equal_sets_give_equal_bundles) {
    for (const char* name : {"share.tar.zst", "share.zip"}) {
        bundle = folder / name;
        const Result created = create();
        BOOST_TEST(created.counts({"name", "version", "files"}) == "name share, version 1.0, files 4");
        BOOST_TEST(created.text("sha256") == hash_of_file(bundle));
        BOOST_TEST(read_file(bundle).starts_with("PK") == (bundle.extension() == ".zip"));

        const TempFolder elsewhere;
        copy(work, elsewhere.path());
        permissions(elsewhere / "share.so", fs::perms::owner_read);
        preheat_abroad({"bundle", "create", elsewhere / "set.ini", "--output", elsewhere / "new" / name});
        preheat({"bundle", "verify", elsewhere / "new" / name, "--sha256", created.text("sha256")});
    }
}

BOOST_AUTO_TEST_CASE(a_set_file_as_people_save_it_reads_like_a_clean_one) {
    const std::string clean = create().text("sha256");
    write_file(set_file,
               "\xEF\xBB\xBF; note\r\n[ Plugin.SHARE ]\r\n  FILE=\"share.so\" ; ours\r\nLicence = ./LICENSE\r\n\r\n"
               "[SET]\r\nformat=1\r\nname = share\r\nversion = 1.0\r\nini = share.ini");
    BOOST_TEST(create().text("sha256") == clean);
    CHECK_SAYS(not_created_with(set_file, "format=1", "format=2", 2), "set.ini:7: [SET] format: it is 2");
    CHECK_SAYS(not_created_with(set_file, "Licence", "license", 2), "Did you mean \"licence\"?");
    CHECK_SAYS(not_created_with(set_file, "name = share", "name = ../x", 2), "cannot be a set's name");
    CHECK_SAYS(not_created_with(set_file, "Plugin.SHARE", "plugin.../x", 2), "it needs a name");
    CHECK_SAYS(not_created_with(set_file, "ini =", "preheat_plugins = cache_sqlit\nini =", 2), "\"cache_sqlite\"?");
    CHECK_SAYS(preheat({"bundle", "create", set_file, "--output", work / "share.so"}, 2).err, "is made from");
    CHECK_SAYS(preheat({"bundle", "create", set_file, "--output", work / "a.tar.gz"}, 2).err, "ends in .tar.zst or");
}

BOOST_AUTO_TEST_CASE(nothing_goes_into_a_bundle_without_its_licence) {
    add_recipe();
    CHECK_SAYS(not_created_with(set_file, "share.so\nlicence = LICENSE", "share.so", 2), "[plugin.share] licence");
    CHECK_SAYS(not_created_with(set_file, "recipe.ini\nlicence = LICENSE", "recipe.ini\nlicence =", 2),
               "[recipe.tables] licence");
    CHECK_SAYS(not_created_with(set_file, "[tool.lua]\nlicence = LICENSE", "", 2), "\"lua\" has no licence");
    CHECK_SAYS(not_created_with(set_file, "LICENSE", "COPYING", 2), "COPYING: cannot be read");
    CHECK_SAYS(not_created_with(work / "LICENSE", "Free for all.", " ", 2), "LICENSE is empty");

    // An install that has no licence texts.
    create_directories(folder / "bare/lib/preheat");
    for (const char* path : {"bin/preheat", platform::layer_library_path, platform::layer_manifest_path}) {
        create_directories((folder / "bare" / path).parent_path());
        copy(build_folder() / path, folder / "bare" / path);
    }
    const auto bare = [&] { return run_program((folder / "bare/bin/preheat").c_str(), creation(), 2).err; };
    CHECK_SAYS(bare(), "would carry preheat without its licence");
}

BOOST_AUTO_TEST_CASE(a_hash_that_does_not_match_and_a_tool_that_has_none_are_refused) {
    CHECK_SAYS(not_created_with(set_file, "file =", format("sha256 = {}\nfile =", zero_hash), 1),
               "share.so: its SHA-256 is " + hash_of_file(work / "share.so"));
    add_recipe();
    const std::string pin = hash_of_file(work / "tables/lua.tar");
    CHECK_SAYS(not_created_with(recipe_file, pin, zero_hash, 1), "lua.tar: its SHA-256 is " + pin);
    CHECK_SAYS(not_created_with(recipe_file, format("archive = lua.tar\nsha256 = {}\nprogram = bin/lua", pin), "", 2),
               "takes only pinned ones");
    CHECK_SAYS(not_created_with(recipe_file, "[input.data]", "[input.data]\nplayer_owned = no\npath = lua.tar", 1),
               "which [input.data] does not allow");
    CHECK_SAYS(not_created_with(recipe_file, "run = lua", "run = perl", 2), "no tool named \"perl\"");
    add("[tool.other]\nfile = tables/lua.tar\nlicence = LICENSE\n");
    CHECK_SAYS(not_created(2), "that file's sha256");
}

BOOST_AUTO_TEST_CASE(a_plugin_that_does_not_load_and_an_ini_that_is_wrong_are_refused) {
    const auto with_plugin = [&](const fs::path& file, int status = 1) {
        return not_created_with(set_file, "share.so", file, status);
    };
    const fs::path samples = build_folder() / "tests/lib/sample_plugins";
    CHECK_SAYS(with_plugin(write_file(work / "text.so", "text")), "text.so: not loaded");
    CHECK_SAYS(with_plugin(samples / "unresolved.so"), "unresolved.so: not loaded");
    CHECK_SAYS(with_plugin(samples / "other_major.so"), "other_major.so: not loaded");
    copy(work / "share.so", work / "share.plugin");
    CHECK_SAYS(with_plugin("share.plugin", 2), "would never be loaded");

    const fs::path ini = work / "share.ini";
    CHECK_SAYS(not_created_with(ini, "40", "400", 2), "share.ini:4: draw_policy.share.percent");
    CHECK_SAYS(not_created_with(ini, "[shaders]", "[game.x]\nplugins.set = other\n[shaders]", 2), "only the player");
    CHECK_SAYS(not_created_with(ini, "[shaders]", "[shaders]\nlists = mine", 2), "[list.NAME]");

    copy(work / "share.so", work / "twin.so");
    add("[plugin.twin]\nfile = twin.so\nlicence = LICENSE\n");
    CHECK_SAYS(not_created(), "has the plugin draw_policy.share, as does");
}

BOOST_AUTO_TEST_CASE(a_derived_product_is_refused) {
    add_recipe();
    const fs::path scripts = work / "tables/scripts";
    const auto with = [&](const fs::path& stray) {
        std::string message = not_created();
        remove_all(stray);
        return message;
    };
    write_file(folder / "out/table.txt", "derived");
    stamp_folder(folder / "out", {.name = "other", .preset = "default"});
    create_symlink(folder / "out/table.txt", scripts / "link");
    CHECK_SAYS(with(scripts / "link"), "link: is a derived product in " + (folder / "out").string());
    const fs::path deployed = write_file(scripts / "tables-high-0123456789abcdef/table.txt", "derived");
    CHECK_SAYS(with(deployed.parent_path()), "table.txt: is a derived product");

    rename(folder / "out", work / "out");
    CHECK_SAYS(with(write_file(scripts / "renamed", "derived")), "renamed: is a copy of the derived product");

    const std::string pin = hash_of_file(work / "tables/lua.tar");
    write_file(folder / "tool/old" / files::stamp_file_name, "{}");
    replace_in(recipe_file, pin, pack_tool());
    CHECK_SAYS(not_created(), "lua.tar: old/preheat-stamp.json: is the stamp of derived products");
}

BOOST_AUTO_TEST_CASE(an_input_that_the_player_owns_is_refused) {
    add_recipe();
    const fs::path stray = write_file(work / "tables/scripts/sample", players_data);
    CHECK_SAYS(not_created(), "sample: is the input \"data\" of the recipe \"tables\", which the player owns");

    write_file(stray, "another edition");
    const auto with_input = [&](const std::string& line) {
        return not_created_with(recipe_file, "[tool.lua]", format("[input.more]\n{}\n[tool.lua]", line), 1);
    };
    CHECK_SAYS(with_input("path = " + write_file(game / "data/a.pak", "another edition").string()),
               "sample: is the input \"more\"");
    CHECK_SAYS(with_input("path = " + game.string()), "sample: is a copy of data/a.pak in the input \"more\"");
    CHECK_SAYS(with_input("path = ../../a set"), "is the input \"more\"");
    CHECK_SAYS(with_input("sha256 = " + files::sha256_of(files::manifest_of_folder(stray.parent_path())).hex()),
               "scripts: is the input \"more\"");

    const std::string pin = hash_of_file(work / "tables/lua.tar");
    write_file(folder / "tool/test.dat", players_data);
    replace_in(recipe_file, pin, pack_tool());
    CHECK_SAYS(not_created(), "lua.tar: test.dat: is the input \"data\"");
}

BOOST_AUTO_TEST_CASE(a_folder_is_known_by_the_pin_that_a_build_accepts) {
    add_recipe();
    write_file(game / "more/start", "#!/bin/sh\n");
    const std::string pin = files::sha256_of(files::manifest_of_folder(game / "more")).hex();
    permissions(game / "more/start", fs::perms::owner_all);
    replace_in(recipe_file, "[tool.lua]", format("[input.more]\nsha256 = {}\n[tool.lua]", pin));
    preheat({"build", recipe_file, "--output", folder / "out", "--input", "more=" + (game / "more").string(), "--input",
             "data=" + write_file(game / "data", players_data).string()});

    copy(game / "more", folder / "tool/more");
    const std::string old_tool = hash_of_file(work / "tables/lua.tar");
    replace_in(recipe_file, old_tool, pack_tool());
    CHECK_SAYS(not_created(), "lua.tar: more: is the input \"more\"");
}

BOOST_AUTO_TEST_CASE(a_bundle_that_is_not_as_it_was_made_is_neither_verified_nor_installed) {
    const std::string hash = create().text("sha256");
    install();
    CHECK_SAYS(rejection(bundle, {"--sha256", zero_hash}), "its SHA-256 is " + hash);
    CHECK_SAYS(rejection(bundle, {"--sha256", "abc"}, 2), "64 hexadecimal digits");
    CHECK_SAYS(rejection(write_file(folder / "cut", read_file(bundle).substr(0, file_size(bundle) / 2))), "cut: ");

    const auto in_manifest = [&](const char* old_text, const char* text) {
        return repacked([&](const fs::path& root) { replace_in(root / "preheat-bundle.json", old_text, text); });
    };
    const auto without = [&](const char* path) { return repacked([&](const fs::path& root) { remove(root / path); }); };
    CHECK_SAYS(rejection(repacked([](const fs::path& root) { replace_in(root / "preheat.ini", "40", "41"); })),
               "preheat.ini has changed");
    CHECK_SAYS(rejection(repacked([](const fs::path& root) { write_file(root / "plugins/more.so", ""); })),
               "plugins/more.so is extra");
    CHECK_SAYS(rejection(without("plugins/share.so")), "plugins/share.so is missing");
    CHECK_SAYS(rejection(without("preheat-bundle.json")), "is not a bundle");
    CHECK_SAYS(rejection(in_manifest("\"share\"", "\"../share\"")), "cannot be a set's name");
    CHECK_SAYS(rejection(in_manifest("\"format\": 1", "\"format\": 2"), {}, 2), "Update Preheat");
}

BOOST_AUTO_TEST_CASE(a_path_or_a_link_that_leaves_the_target_and_a_size_past_the_limit_are_refused) {
    create();
    install();
    CHECK_SAYS(rejection(repacked([](const fs::path&) {}, {"-P", "--transform", "s,./preheat.ini,../../out.ini,"})),
               "leaves its folder");
    CHECK_SAYS(rejection(repacked([&](const fs::path& root) { create_symlink(work, root / "out"); })), "out is a link");
    CHECK_SAYS(rejection(repacked([](const fs::path& root) { fs::create_symlink("plugins", root / "in"); })),
               "in is a link");
    const auto with_size = [&](const char* path, uint64_t bytes) {
        return repacked([&](const fs::path& root) { resize_file(root / path, bytes); }, {"--sparse"});
    };
    CHECK_SAYS(rejection(with_size("preheat.ini", (uint64_t{4} << 30) + 1)), "past the limit of 4294967296 bytes");
    CHECK_SAYS(rejection(with_size("preheat-bundle.json", (64 << 20) + 1)), "past the limit of 67108864 bytes");
}

BOOST_AUTO_TEST_CASE(what_is_huge_no_archive_or_no_regular_file_is_refused_unread) {
    create();
    install();
    const fs::path image = write_file(folder / "disk.img", "");
    resize_file(image, uint64_t{4} << 30);
    CHECK_SAYS(rejection(image, {"--sha256", zero_hash}), "it is no archive");
    resize_file(bundle, uint64_t{200} << 30);
    CHECK_SAYS(rejection(bundle), "it has 214748364800 bytes");
    must_run({"mkfifo", folder / "pipe"});
    CHECK_SAYS(rejection(folder / "pipe"), "not a regular file");
    CHECK_SAYS(rejection("/dev/zero"), "not a regular file");
}

BOOST_AUTO_TEST_CASE(an_ini_that_reaches_outside_its_set_is_neither_packed_nor_installed_nor_obeyed) {
    create();
    install();
    for (const auto& [key, value] : {std::pair{"log.file", "~/save.dat"},
                                     {"cache.shared", "redis"},
                                     {"cache.redis.password_file", "/token"},
                                     {"cache.redis.port", "1"}}) {
        const std::string ini = format("[game.x]\n{} = {}\n[log]\nlevel = off\n[shaders]\n", key, value);
        CHECK_SAYS(not_created_with(work / "share.ini", "[shaders]\n", ini, 2), format("share.ini:2: {}: ", key));
        create();
        CHECK_SAYS(rejection(with_file("preheat.ini", ini)), format("preheat.ini:2: {}: ", key));

        write_file(sets / "share/preheat.ini", ini);
        const Result loaded = preheat({"config", "get", key, "--game", "x", "--set", "plugins.set=share"});
        BOOST_TEST(loaded.text("origin") == "default");
        CHECK_SAYS(loaded.err, format("preheat.ini:2: {}: ", key));
    }
    CHECK_SAYS(rejection(with_file("preheat.ini", "draw_policy.share.table = ~/a")), "draw_policy.share.table: ");
}

BOOST_AUTO_TEST_CASE(an_install_says_whether_the_set_holds_code) {
    const auto verdict = [&](const fs::path& file) {
        return run({build_folder() / "bin/preheat", "bundle", "install", file}, variables).out;
    };
    create();
    CHECK_SAYS(verdict(bundle), "It holds code (plugins)");
    write_file(set_file, "[set]\nformat = 1\nname = share\nversion = 1.0\n");
    BOOST_TEST(create().text("holds_code") == "false");
    CHECK_SAYS(verdict(bundle), "It holds no code.");
    CHECK_SAYS(verdict(with_file("lists/hidden.so", "a")), "It holds code (plugins)");
    CHECK_SAYS(verdict(with_file("anywhere", "preheat list\nof a later format")), "Its lists hold shader code");
    CHECK_SAYS(verdict(with_file("recipes/a/recipe.ini", "a")), "It holds code (recipes)");
    CHECK_SAYS(verdict(with_file("tools/a/a.tar", "a")), "It holds code (programs)");
}

BOOST_AUTO_TEST_CASE(an_older_version_is_installed_only_when_that_is_asked_for) {
    fs::path older;
    for (const std::string version : {"", "1.9", "1.10-beta", "1.10-rc2", "v1.10", "1.10.1"}) {
        write_file(set_file, format("[set]\nformat = 1\nname = share\nversion = {}\n", version));
        bundle = folder / format("share {}.zip", version);
        create();
        install();
        if (!older.empty()) {
            CHECK_SAYS(preheat({"bundle", "install", older}, 1).err, "add --allow-downgrade");
            BOOST_TEST(unlike_installed(bundle) == "");
        }
        older = bundle;
    }
    BOOST_TEST(preheat({"bundle", "install", folder / "share 1.9.zip", "--allow-downgrade"}).text("changed") == "true");
}

BOOST_AUTO_TEST_CASE(a_set_is_chosen_by_one_key_and_ranks_below_the_player) {
    write_file(work / "a.list", "a");
    replace_in(set_file, "ini =", "preheat_plugins = cache_memory\nini =");
    add("[list.common]\nfile = a.list\n[list.tanks]\nfile = a.list\ngame = Tanks\n");
    create();
    CHECK_SAYS(preheat({"config", "set", "plugins.set", "share"}, 2).err, "no set named \"share\" is installed");
    CHECK_SAYS(install().err, "preheat config set plugins.set share");
    BOOST_TEST(!contains(preheat({"plugins", "list"}).out, sets.string()));

    preheat({"config", "set", "plugins.set", "share"});
    BOOST_TEST(setting("shaders.when_not_ready").counts({"value", "origin"}) ==
               format("value share, origin {}/share/preheat.ini:2", sets.string()));
    BOOST_TEST(setting("shaders.lists").text("value") == sets / "share/lists/common");
    BOOST_TEST(setting("shaders.lists", "tanks").text("value") ==
               format("{0}/share/lists/tanks, {0}/share/lists/common", sets.string()));
    BOOST_TEST(setting("draw_policy.share.percent").text("value") == "40");
    preheat({"config", "set", "draw_policy.share.percent", "7"});
    BOOST_TEST(setting("draw_policy.share.percent").text("value") == "7");
    BOOST_TEST(unlike_installed(bundle) == "");

    const Result listed = preheat({"plugins", "list", "--set", "log.level=info"});
    const std::string hidden = build_folder() / "lib/preheat/cache_memory.so";
    CHECK_SAYS(listed.out, (sets / "share/plugins/cache_memory.so").string());
    BOOST_TEST(!contains(listed.out, hidden));
    CHECK_SAYS(listed.err, hidden);
    BOOST_TEST(
        contains(read_file(sets / "share/share/preheat/licences/preheat.txt"), read_file(source_folder() / "LICENSE")));
}

BOOST_AUTO_TEST_CASE(one_games_set_and_its_settings_do_not_disturb_another_game) {
    create();
    install();
    preheat({"config", "set", "plugins.set", "share", "--game", "tanks"});
    preheat({"config", "set", "draw_policy.share.percent", "7", "--game", "tanks"});
    BOOST_TEST(setting("draw_policy.share.percent", "tanks").text("value") == "7");
    BOOST_TEST(setting("shaders.when_not_ready", "boats").text("origin") == "default");
}

BOOST_AUTO_TEST_CASE(a_set_is_upgraded_mended_and_removed) {
    create();
    install();
    const std::string installed = state_of(sets / "share");
    BOOST_TEST(install().text("changed") == "false");
    BOOST_TEST(state_of(sets / "share") == installed);
    write_file(sets / "share/preheat-bundle.json", "damaged");
    BOOST_TEST(install().text("changed") == "true");

    preheat({"config", "set", "plugins.set", "share"});
    write_file(set_file, "[set]\nformat = 1\nname = share\nversion = 2\n");
    create();
    install();
    BOOST_TEST(unlike_installed(bundle) == "");
    BOOST_TEST(setting("shaders.when_not_ready").text("origin") == "default");

    CHECK_SAYS(preheat({"bundle", "remove", "shar"}, 1).err, "Did you mean \"share\"?");
    CHECK_SAYS(preheat({"bundle", "remove", "SHARE"}).err, "still chooses it");
    BOOST_TEST(names_in(sets) == "");
    CHECK_SAYS(install().err, "preheat.ini:2: plugins.set: no set named \"share\" is installed");
}

BOOST_AUTO_TEST_CASE(what_is_not_a_set_of_ours_is_neither_replaced_nor_removed) {
    create();
    const auto refusal = [&](int status) {
        const std::string before = state_of(sets);
        std::string message = preheat({"bundle", "install", bundle}, status).err;
        BOOST_TEST(preheat({"bundle", "remove", "share"}, status).err == message);
        BOOST_TEST(state_of(sets) == before);
        return message;
    };
    install();
    write_file(sets / "share/plugins/notes.txt", "the user's");
    CHECK_SAYS(preheat({"bundle", "install", bundle}, 1).err, "notes.txt: is no part of the set");
    CHECK_SAYS(preheat({"bundle", "remove", "share"}, 1).err, "notes.txt: is no part of the set");
    BOOST_TEST(exists(sets / "share/plugins/notes.txt"));
    remove_all(sets / "share");
    write_file(sets / "share/letter.txt", "the user's");
    CHECK_SAYS(refusal(1), "is not the folder of an installed set");
    write_file(sets / "share/preheat-bundle.json", R"({"format": 2})");
    CHECK_SAYS(refusal(2), "Update Preheat");
    rename(sets / "share", sets / "checkout");
    create_symlink("checkout", sets / "share");
    CHECK_SAYS(refusal(1), "is not the folder of an installed set");
    CHECK_SAYS(preheat({"bundle", "remove", ".."}, 2).err, "cannot be a set's name");
}

BOOST_AUTO_TEST_CASE(a_kill_at_any_point_leaves_the_old_set_or_the_new) {
    const fs::path old_bundle = folder / "old.tar.zst";
    rename(create().text("path"), old_bundle);
    replace_in(work / "share.ini", "40", "50");
    replace_in(set_file, "1.0", "2.0");
    create();
    const auto for_each_kill = [&](const Command& words, bool from_old, bool may_be_absent) {
        for (int call = 1;; ++call) {
            BOOST_TEST_INFO_SCOPE(words[1] << " killed at call " << call);
            remove_all(sets);
            if (from_old) {
                files::unpack_archive(old_bundle, sets / "share");
            }
            if (!killed_at(call, words)) {
                return call;
            }
            if (exists(sets / "share") || !may_be_absent) {
                BOOST_TEST((unlike_installed(old_bundle).empty() || unlike_installed(bundle).empty()));
            }
            install();
            BOOST_TEST(unlike_installed(bundle) == "");
            BOOST_TEST(names_in(sets) == "share");
        }
    };
    BOOST_TEST(for_each_kill({"bundle", "install", bundle}, false, true) > 10);
    BOOST_TEST(for_each_kill({"bundle", "install", bundle}, true, false) > 10);
    BOOST_TEST(for_each_kill({"bundle", "remove", "share"}, true, true) > 5);
}

BOOST_AUTO_TEST_CASE(a_bundle_with_tools_carries_a_preheat_that_gives_the_same_products_with_an_empty_path) {
    add_recipe();
    create();
    const fs::path root = folder / "any f\xC3\xB6lder";
    create_directories(root);
    must_run({"cmake", "-E", "chdir", root, "cmake", "-E", "tar", "xf", bundle});
    const auto carried = [&](const Command& words, const std::string& variable = "LANG=") {
        Command line{"env", "-i", "-C", "/", "PATH=", variable, root / "bin/preheat"};
        line.insert(line.end(), words.begin(), words.end());
        const Outcome outcome = run(line);
        BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
        return outcome.out;
    };

    // The loader lists what it would load. Only the system's own may come from the system.
    std::istringstream libraries{carried({}, "LD_TRACE_LOADED_OBJECTS=1")};
    int listed_libraries = 0;
    for (std::string name, rest; libraries >> name && std::getline(libraries, rest);) {
        name.resize(name.find('.'));
        if (contains(rest, "=>") && !contains("libc libm libgcc_s libstdc++ libasan libtsan libubsan", name)) {
            CHECK_SAYS(rest, root.string());
            BOOST_TEST(file_size(root / "share/preheat/licences" / (name + ".txt")) > 500);
        }
        ++listed_libraries;
    }
    BOOST_TEST(listed_libraries > 3);
    BOOST_TEST(carried({"config", "get", "shaders.when_not_ready"}) == "share\n");

    const std::string input = "data=" + write_file(game / "data", players_data).string();
    preheat({"build", recipe_file, "--output", folder / "ours", "--input", input});
    carried({"build", root / "recipes/tables/recipe.ini", "--output", folder / "theirs", "--input", input,
             "--cache-dir", folder / "their cache"});
    BOOST_TEST(read_file(folder / "theirs/table.txt") == "WHAT THE PLAYER HAS BOUGHT");
    files::verify_folder(folder / "theirs", files::manifest_of_folder(folder / "ours"));
    carried({"deploy", folder / "theirs", "--runtime", game});
    CHECK_SAYS(names_in(game), "tables-default-");
}

BOOST_AUTO_TEST_CASE(a_carried_preheat_runs_a_game_under_its_own_layer) {
    add_recipe();
    create();
    install();
    run_program("preheat-demo", {"write", game, "--materials", "2"});
    const Outcome played =
        run({sets / "share/bin/preheat", "run", "--cache-dir", cache, "--game", "garden", "--",
             build_folder() / "bin/preheat-demo", "play", game, "--plain", "--frames", "3", "--size", "160x90"},
            variables);
    BOOST_TEST_REQUIRE(played.status == 0, played.err);
    BOOST_TEST(preheat({"status", "--game", "garden"}).number("pipelines") > 0);
}

BOOST_AUTO_TEST_CASE(the_curated_sets_are_created_installed_and_chosen) {
    for (const auto& [name, key] : {std::pair{"player", "shaders.compile"},
                                    {"integrator", "translate.verify_percent"},
                                    {"build-farm", "cache.shared"}}) {
        set_file = source_folder() / format("config/sets/{}.ini", name);
        create();
        install();
        preheat({"config", "set", "plugins.set", name});
        CHECK_SAYS(setting(key).text("origin"), (sets / name).string());
        BOOST_TEST(preheat({"plugins", "list"}).number("refused") == 0);
        BOOST_TEST(!exists(sets / name / "bin"));
        BOOST_TEST(!exists(sets / name / "lib"));
    }
}

BOOST_AUTO_TEST_CASE(a_set_with_no_tool_carries_preheat_if_it_asks_for_that) {
    replace_in(set_file, "[set]", "[set]\ncarry_preheat = yes");
    create();
    install();
    BOOST_TEST(exists(sets / "share/bin"));
    if (const fs::path helper = "libexec/preheat/dxvk-helper"; exists(build_folder() / helper)) {
        BOOST_TEST_REQUIRE(exists(sets / "share" / helper));
        BOOST_TEST(((fs::status(sets / "share" / helper).permissions() & fs::perms::owner_exec) != fs::perms::none));
    }
}

BOOST_AUTO_TEST_CASE(the_sample_game_uses_a_sets_draw_policy) {
    create();
    install();
    preheat({"config", "set", "plugins.set", "share"});
    run_program("preheat-demo", {"write", game, "--materials", "4"});
    const Result played = run_program("preheat-demo", {"play", game, "--frames", "5", "--size", "160x90"});
    BOOST_TEST(played.counts({"frames", "draw_policy"}) == "frames 5, draw_policy share");
}

BOOST_AUTO_TEST_CASE(a_sets_list_spares_the_sample_game_its_live_builds) {
    run_program("preheat-demo", {"write", game, "--materials", "2"});
    // Stages that are built alone do not fit the game's own layouts, so only the list can help.
    const auto live_builds = [&] {
        remove_all(cache);
        return run_program("preheat-demo", {"play", game, "--own-layouts", "--frames", "5", "--size", "160x90", "--set",
                                            "shaders.when_not_ready=wait"})
            .number("compiled_live");
    };
    BOOST_TEST(live_builds() > 0);
    preheat({"cache", "export", work / "garden.list"});
    add("[list.garden]\nfile = garden.list\n");
    create();
    install();
    preheat({"config", "set", "plugins.set", "share"});
    BOOST_TEST(live_builds() == 0);
    BOOST_TEST(install().text("holds_shader_code") == "false");

    // A set's shader code is named, and the game leaves it to the command's workers.
    preheat({"cache", "export", work / "garden.list", "--with-code"});
    BOOST_TEST(create().text("holds_shader_code") == "true");
    for (const char* command : {"verify", "install"}) {
        CHECK_SAYS(run({build_folder() / "bin/preheat", "bundle", command, bundle}, variables).out,
                   "Its lists hold shader code");
    }
    BOOST_TEST(preheat({"bundle", "list"}).text("sets/0/holds_shader_code") == "true");
    BOOST_TEST(live_builds() > 0);
}

BOOST_AUTO_TEST_CASE(config_set_mends_a_bad_value_and_says_what_still_stands_in_the_way) {
    const fs::path ini = write_file(home / "config/preheat/preheat.ini", "[log]\nlevel = loud ; why\n[cache]\nx = 1\n");
    preheat({"config", "get", "log.level"}, 2);
    const Result saved = preheat({"config", "set", "log.level", "Error"});
    BOOST_TEST(read_file(ini) == "[log]\nlevel = error ; why\n[cache]\nx = 1\n");
    CHECK_SAYS(saved.err, "log.level needs a restart");
    CHECK_SAYS(saved.err, "preheat.ini:4: cache.x: there is no such setting");

    write_file(ini, "");
    variables["PREHEAT_SHADERS_COMPILE"] = "later";
    BOOST_TEST(preheat({"config", "set", "shaders.compile", "all"}).err ==
               "PREHEAT_SHADERS_COMPILE outranks the INI, so the value that counts here is still \"later\".\n");
}

BOOST_AUTO_TEST_SUITE_END()
