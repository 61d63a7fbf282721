// What builds, deployments and bundles share: manifests, publication and unpacking.
#include "host/core/base/error.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/files/relative_path.hpp"
#include "host/tools/files/stamp.hpp"
#include "host/tools/files/unpack.hpp"
#include "tests/support/process.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <boost/json/parse.hpp>
#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::files;
using test::read_file;
using test::write_file;
namespace fs = std::filesystem;

namespace {

void check_fails(const std::function<void()>& work, const std::string& part) {
    std::string message = "no failure";
    try {
        work();
    } catch (const Error& error) {
        message = error.what();
    }
    BOOST_TEST(test::contains(message, part), '"' << part << "\" is not in: " << message);
}

struct Member {
    enum Type { file, executable, symbolic_link, hard_link, pipe };

    std::string path;
    Type type = file;
    std::string content = "content"; // Or a link's target.
};

struct Folders {
    test::TempFolder folder;
    fs::path target = folder / "inner/target";

    [[nodiscard]] fs::path archive_of(const std::vector<Member>& members, const char* name = "a.tar.zst") const {
        archive* writer = archive_write_new();
        // archive_write_set_format_filter_by_ext() would link in formats that need further libraries.
        const fs::path extension = fs::path{name}.extension();
        if (extension == ".zip") {
            archive_write_set_format_zip(writer);
        } else if (extension == ".7z") {
            archive_write_set_format_7zip(writer);
        } else {
            archive_write_set_format_pax_restricted(writer);
        }
        if (extension == ".zst") {
            archive_write_add_filter_zstd(writer);
        } else if (extension == ".gz") {
            archive_write_add_filter_gzip(writer);
        } else if (extension == ".xz") {
            archive_write_add_filter_xz(writer);
        }
        archive_write_open_filename(writer, (folder / name).string().c_str());
        for (const Member& member : members) {
            archive_entry* entry = archive_entry_new();
            archive_entry_set_pathname(entry, member.path.c_str());
            archive_entry_set_mode(entry, member.type == Member::symbolic_link ? AE_IFLNK | 0777
                                          : member.type == Member::pipe        ? AE_IFIFO | 0644
                                          : member.type == Member::executable  ? AE_IFREG | 04755
                                                                               : AE_IFREG | 0644);
            const size_t size = member.type <= Member::executable ? member.content.size() : 0;
            archive_entry_set_size(entry, static_cast<la_int64_t>(size));
            if (member.type == Member::symbolic_link) {
                archive_entry_set_symlink(entry, member.content.c_str());
            } else if (member.type == Member::hard_link) {
                archive_entry_set_hardlink(entry, member.content.c_str());
            }
            BOOST_TEST_REQUIRE(archive_write_header(writer, entry) == ARCHIVE_OK);
            archive_write_data(writer, member.content.data(), size);
            archive_entry_free(entry);
        }
        archive_write_free(writer);
        return folder / name;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(publishing, Folders)

BOOST_AUTO_TEST_CASE(a_files_hash_is_that_of_sha256sum_at_the_edges_of_a_read) {
    for (const size_t size : {0, 1, 65535, 65536, 65537, 131072}) {
        const fs::path file = write_file(folder / "file", std::string(size, 'x'));
        BOOST_TEST(entry_of_file(file).sha256.hex() == test::run({"sha256sum", file}).out.substr(0, 64));
    }
}

BOOST_AUTO_TEST_CASE(a_pattern_fits_by_parts_and_takes_in_what_lies_below) {
    for (const char* path : {"a.log", "a.log/inner", ".log"}) {
        BOOST_TEST(fits_pattern(path, "*.log"), path);
        BOOST_TEST(fits_pattern(path, "**/*.l?g"), path);
    }
    BOOST_TEST(fits_pattern("x/y/a.log", "**/*.log"));
    for (const char* path : {"x/a.log", "a.logs", "log"}) {
        BOOST_TEST(!fits_pattern(path, "*.log"), path);
    }
    BOOST_TEST(!fits_pattern("cache", "cache/*"));
    BOOST_TEST(!fits_pattern(std::string(500, 'a'), "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b"));
}

BOOST_AUTO_TEST_CASE(a_stored_manifest_comes_back_equal_and_names_no_path_outside) {
    fs::permissions(write_file(target / "bin/größe \"1\"", "x"), fs::perms::owner_all);
    create_directory(target / "empty");
    const Manifest manifest = manifest_of_folder(target);
    BOOST_TEST(manifest.size() == 3);
    BOOST_TEST((manifest_from_json(boost::json::parse(write_document(manifest_to_json(manifest)))) == manifest));

    for (const std::string path : {"", "/a", "C:a", "a/../../b", "a\\b", "a//b", "./a", "a/", "a\nb"}) {
        const boost::json::array list{boost::json::object{{"path", path}, {"kind", "folder"}}};
        check_fails([&] { manifest_from_json(list); }, "the path");
    }
    const Stamp escaping{.name = "../up", .preset = "p"};
    write_file(target / stamp_file_name, stamp_text(escaping));
    check_fails([&] { read_stamp(target); }, "not a plain name");
    write_file(target / stamp_file_name, stamp_text({.name = "n", .preset = "p", .game_ini = "../game.ini"}));
    check_fails([&] { read_stamp(target); }, "leaves its folder");
}

BOOST_AUTO_TEST_CASE(only_a_folder_that_matches_its_manifest_is_published) {
    write_file(target / "a", "old");
    {
        Publication publication{target};
        const Manifest expected{{"a", entry_of_bytes("new")}};
        write_file(publication.fresh_folder() / "a", "bad");
        check_fails([&] { publication.replace(expected); }, "a has changed");
        BOOST_TEST(read_file(target / "a") == "old");
        write_file(publication.fresh_folder() / "a", "new");
        publication.sync();
        BOOST_TEST(read_file(target / "a") == "old");
        publication.replace(expected);
    }
    BOOST_TEST(read_file(target / "a") == "new");
    BOOST_TEST(manifest_of_folder(target.parent_path()).size() == 2);
}

BOOST_AUTO_TEST_CASE(large_files_that_are_hashed_side_by_side_each_get_their_own_hash) {
    Manifest expected;
    for (const char letter : std::string{"abcdefg"}) {
        const std::string content(1 << 20, letter);
        write_file(target / std::string{letter}, content);
        expected[{letter}] = entry_of_bytes(content);
    }
    BOOST_TEST((manifest_of_folder(target) == expected));
}

BOOST_AUTO_TEST_CASE(a_sparse_file_keeps_the_hole_at_its_end) {
    resize_file(write_file(folder / "kit/hole", ""), 1 << 20);
    resize_file(write_file(folder / "kit/tail", std::string(64 << 10, 'x')), 1 << 20);
    BOOST_TEST_REQUIRE(test::run({"tar", "--sparse", "-C", folder / "kit", "-cf", folder / "a.tar", "."}).status == 0);
    BOOST_TEST_REQUIRE(file_size(folder / "a.tar") < 1U << 20);
    BOOST_TEST(difference(manifest_of_folder(folder / "kit"), unpack_archive(folder / "a.tar", target)).value_or("") ==
               "");
}

BOOST_AUTO_TEST_CASE(an_archive_is_unpacked_as_it_is_listed) {
    for (const char* name : {"a.tar.zst", "a.tar.gz", "a.tar.xz", "a.zip", "a.7z"}) {
        remove_all(target);
        std::vector<Member> members{
            {"./lib/a"}, {"bin/tool", Member::executable}, {"bin/lib", Member::symbolic_link, "../lib"}};
        if (test::contains(name, ".tar")) {
            members.push_back({"copy", Member::hard_link, "./lib/a"});
        }
        const fs::path file = archive_of(members, name);
        const Manifest unpacked = unpack_archive(file, target);
        BOOST_TEST(unpacked.size() == members.size() + 2, name);
        BOOST_TEST(difference(unpacked, manifest_of_folder(target)).value_or("").empty(), name);
        BOOST_TEST((read_archive(file) == unpacked), name);
        BOOST_TEST(read_file(target / "bin/lib/a") == "content");
        BOOST_TEST(((status(target / "bin/tool").permissions() & fs::perms::set_uid) == fs::perms::none));
    }
}

BOOST_AUTO_TEST_CASE(an_archive_cannot_reach_outside_its_folder) {
    const std::string outside = write_file(folder / "inner/outside", "untouched").string();
    constexpr auto link = Member::symbolic_link;
    for (const auto& [members, cause] : std::vector<std::pair<std::vector<Member>, std::string>>{
             {{{"../escaped"}}, "leaves its folder"},
             {{{(folder / "inner/escaped").generic_string()}}, "is absolute"},
             {{{"up", link, ".."}}, "does not stay inside"},
             {{{"up", link, outside}}, "does not stay inside"},
             {{{"a/top", link, ".."}, {"up", link, "a/top/../outside"}}, "does not stay inside"},
             {{{"a", link, "b"}, {"b", link, "a"}}, "does not stay inside"},
             {{{"up", link, ".."}, {"up/escaped"}}, "lies under the link up"},
             {{{"a", link, "../outside"}, {"a"}}, "is there twice"},
             {{{"a"}, {"./a"}}, "a is there twice"},
             {{{"a", Member::hard_link, "../outside"}}, "not a file of the archive"},
             {{{"a", Member::pipe}}, "a pipe"}}) {
        remove_all(target);
        const fs::path file = archive_of(members);
        check_fails([&] { unpack_archive(file, target); }, cause);
        check_fails([&] { read_archive(file); }, cause);
    }
    BOOST_TEST(!exists(folder / "inner/escaped"));
    BOOST_TEST(read_file(outside) == "untouched");
}

BOOST_AUTO_TEST_CASE(an_archive_that_is_past_a_limit_or_cut_is_refused) {
    const fs::path file =
        archive_of({{"a", Member::file, std::string(5000, 'x')}, {"b", Member::hard_link, "a"}}, "a.tar");
    BOOST_TEST(read_archive(file, {.max_bytes = 10000, .max_entries = 2}).size() == 2);
    check_fails([&] { read_archive(file, {.max_bytes = 9999}); }, "b takes it past the limit of 9999 bytes");
    check_fails([&] { unpack_archive(file, target, {.max_bytes = 4999}); }, "a takes it past the limit");
    BOOST_TEST(fs::is_empty(target));
    check_fails([&] { read_archive(file, {.max_entries = 1}); }, "limit of 1 files");
    check_fails([&] { read_archive(file, {.links = false}); }, "b is a link");
    resize_file(file, 3000);
    check_fails([&] { read_archive(file); }, "a.tar: cannot be unpacked: a: ");
}

BOOST_AUTO_TEST_SUITE_END()
