#include "host/shaders/scan/game_files.hpp"
#include "host/shaders/scan/walk.hpp"
#include "tests/host/shaders/scan/archives.hpp"
#include "tests/plugins/translator/shipped.hpp"
#include "tests/support/files.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>

#include <sys/stat.h>

using namespace preheat;
using namespace preheat::test;
namespace fs = std::filesystem;

namespace {

const plugins::Containers& shipped_containers() {
    static const plugins::Containers containers{shipped_plugin_list(), config::Config{{}}};
    return containers;
}

std::optional<Bytes> content_at(scan::GameFiles& files, const fs::path& path,
                                scan::LetterCase letter_case = scan::LetterCase::exact) {
    const auto place = scan::split_path(path);
    return place ? files.read(*place, letter_case) : std::nullopt;
}

} // namespace

BOOST_AUTO_TEST_SUITE(files)

BOOST_AUTO_TEST_CASE(a_walk_names_a_link_that_leads_out_and_follows_one_that_the_user_names) {
    const TempFolder folder;
    const fs::path game = folder / "named";
    write_file(folder / "game/own", "");
    write_file(folder / "game2/private", "");
    fs::create_directory_symlink("game", game);
    fs::create_symlink("own", game / "alias");
    fs::create_symlink("../game2/private", game / "file");
    fs::create_directory_symlink(folder / "game2", game / "folder");
    fs::create_directory_symlink("/", game / "z:");

    const scan::Walk walk = scan::walk(std::vector{game});
    BOOST_TEST(walk.files == (std::vector{game / "alias", game / "own"}), boost::test_tools::per_element());
    BOOST_TEST_REQUIRE(walk.problems.size() == 3U);
    for (size_t i = 0; const char* name : {"file", "folder", "z:"}) {
        BOOST_TEST(walk.problems[i].starts_with((game / name).string() + ": not followed"), walk.problems[i]);
        BOOST_TEST(contains(walk.problems[i++], "outside the scanned paths"));
    }
    BOOST_TEST(scan::walk(std::vector{game / "file"}).files.size() == 1U);
    BOOST_TEST(scan::walk(std::vector{game, game / "folder"}).problems.size() == 1U);
}

BOOST_AUTO_TEST_CASE(an_entry_is_read_as_tar_would_leave_it) {
    const TempFolder folder;
    const char* script = "echo 1 | tee changed linked twice; ln twice other; tar -cf x.tar changed linked twice twice;"
                         "echo 2 > changed; ln -sf changed linked; tar -rf x.tar ./changed linked";
    BOOST_TEST_REQUIRE(run({"env", "-C", folder.path(), "sh", "-ec", script}).status == 0);
    scan::GameFiles files{shipped_containers()};
    BOOST_TEST(content_at(files, folder / "x.tar/changed").value() == "2\n");
    BOOST_TEST(content_at(files, folder / "x.tar/twice").value() == "1\n");
    BOOST_CHECK_EXCEPTION(content_at(files, folder / "x.tar/linked"), std::runtime_error,
                          [](const auto& error) { return contains(error.what(), "x.tar/linked: not read: a later"); });
}

BOOST_AUTO_TEST_CASE(a_name_in_another_case_is_taken_only_if_it_is_the_only_one) {
    const TempFolder folder;
    const Entries entries{{"Lib/Fog.h", "fog"}, {"two.h", "lower"}, {"TWO.h", "upper"}};
    write_file(folder / "Packed", archive_of("zip", entries));
    for (const auto& [name, content] : entries) {
        write_file(folder / "Loose" / name, content);
    }
    scan::GameFiles files{shipped_containers()};
    for (const std::string place : {"packed", "loose"}) {
        const auto content = [&](const char* name) {
            return content_at(files, scan::with_case_on_disk(folder / place / name), scan::LetterCase::any);
        };
        BOOST_TEST(content("lib/FOG.H").value() == "fog");
        BOOST_TEST(content("two.h").value() == "lower");
        BOOST_TEST(!content("Two.h").has_value());
    }
    BOOST_TEST(!content_at(files, folder / "Packed/lib/fog.h").has_value());
}

BOOST_AUTO_TEST_CASE(a_walk_names_what_it_steps_over_and_goes_on) {
    const TempFolder folder;
    const fs::path game = folder / "game";
    write_file(game / "z/b", "");
    write_file(game / "a", "");
    write_file(folder / "mods/c", "");
    write_file(folder / "beside", "");
    fs::create_directory_symlink("z", game / "alias");
    fs::create_directory_symlink("../mods", game / "mods");
    fs::create_directory_symlink("../game/z", folder / "mods/same");
    fs::create_directory_symlink("../game", folder / "mods/back");
    fs::create_directory_symlink("..", game / "up");
    fs::create_symlink("self", game / "self");
    fs::create_symlink("nowhere", game / "broken");
    BOOST_TEST_REQUIRE(mkfifo((game / "pipe").c_str(), 0600) == 0);

    const scan::Walk walk = scan::walk(std::vector{game, game / "a", folder / "mods"});
    BOOST_TEST(walk.files == (std::vector{game / "a", game / "mods/c", game / "z/b"}),
               boost::test_tools::per_element());
    const std::vector<std::string> expected{"broken: cannot be read", "mods/back: not followed: a link loop",
                                            "self: cannot be read: a link loop", "up: not followed: a link to"};
    BOOST_TEST_REQUIRE(walk.problems.size() == expected.size());
    for (size_t i = 0; i != expected.size(); ++i) {
        BOOST_TEST(walk.problems[i].starts_with((game / expected[i]).string()), walk.problems[i]);
    }
    BOOST_CHECK_THROW(scan::walk(std::vector{folder / "missing"}), std::runtime_error);
}

BOOST_AUTO_TEST_CASE(a_walk_leaves_out_a_cache_and_nothing_beside_it) {
    const TempFolder folder;
    for (const char* name : {"cache.sqlite", "cache.sqlite-shm", "cache.sqlite.lock"}) {
        write_file(folder / "a" / name, "");
    }
    const std::vector games{write_file(folder / "a/cache.bin", ""), write_file(folder / "a/cache.lock", ""),
                            write_file(folder / "a/cache.sqlite.d/x", ""), write_file(folder / "a/cache.sqlite2", ""),
                            write_file(folder / "b/cache.sqlite", "")};
    BOOST_TEST(scan::walk(std::vector{folder.path()}).files == games, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_path_may_lead_into_and_out_of_archives) {
    const TempFolder folder;
    const Bytes inner = archive_of("pax", {{"./lib/fog.h", "fog"}, {"empty.h", ""}});
    write_file(folder / "base.wz", archive_of("zip", {{"maps.tar", inner}, {"huge.h", Bytes((16 << 20) + 1, ' ')}}));
    write_file(folder / "loose.h", "loose");

    const auto split = scan::split_path(folder / "base.wz/maps.tar/x/.././lib/fog.h").value();
    BOOST_TEST(split.file == folder / "base.wz");
    BOOST_TEST(split.member == "maps.tar/lib/fog.h");

    scan::GameFiles files{shipped_containers()};
    BOOST_TEST(content_at(files, folder / "base.wz/maps.tar/lib/fog.h").value() == "fog");
    BOOST_TEST(content_at(files, folder / "base.wz/maps.tar/empty.h").value().empty());
    BOOST_TEST(content_at(files, folder / "base.wz/maps.tar/../../loose.h").value() == "loose");
    for (const char* missing : {"base.wz/maps.tar/lib", "base.wz/no.h", "loose.h/no.h", "no/no.h", "."}) {
        BOOST_TEST(!content_at(files, folder / missing).has_value(), missing);
    }
    BOOST_CHECK_EXCEPTION(content_at(files, folder / "base.wz/huge.h"), std::runtime_error,
                          [](const auto& error) { return contains(error.what(), "limit of 16 MiB"); });
}

BOOST_AUTO_TEST_CASE(an_edit_is_seen_at_once) {
    const TempFolder folder;
    scan::GameFiles files{shipped_containers()};
    // An old archive's members are remembered, and a new one's are not.
    const auto archive = write_file(folder / "x.tar", archive_of("gnutar", {{"b.h", "0"}}));
    fs::last_write_time(archive, fs::last_write_time(archive) - std::chrono::hours{1});
    BOOST_TEST(!content_at(files, archive / "a.h").has_value());
    for (const std::string content : {"1", "2", "3"}) {
        write_file(folder / "a.h", content);
        write_file(archive, archive_of("gnutar", {{"a.h", content}}));
        BOOST_TEST(content_at(files, folder / "a.h").value() == content);
        BOOST_TEST(content_at(files, archive / "a.h").value() == content);
    }
}

BOOST_AUTO_TEST_SUITE_END()
