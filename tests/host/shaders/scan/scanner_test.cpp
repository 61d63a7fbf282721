#include "host/core/base/error.hpp"
#include "host/shaders/scan/scanner.hpp"
#include "tests/host/shaders/scan/archives.hpp"
#include "tests/plugins/translator/shipped.hpp"
#include "tests/support/warzone.hpp"

#include <preheat/translator.hpp>

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;

namespace {

using Texts = std::vector<std::string>;

const Bytes glsl = "#version 450\nvoid main() {}\n";

const plugins::Translators& shipped() {
    static const plugins::Translators translators{shipped_plugin_list(), config::Config{{}}};
    return translators;
}

// "maps.tar/sky.frag@0"
std::string text_of(const scan::Place& place) {
    return place.member + "@" + std::to_string(place.offset);
}

struct Scanned {
    Texts places;
    std::string problems;
};

// Also checks that read() gives what list() named.
Scanned scan_file(const std::string& name, ByteView bytes, const scan::Limits& limits = {},
                  const plugins::Translators& translators = shipped()) {
    const TempFolder folder;
    const auto file = write_file(folder / name, bytes);
    const scan::Scanner scanner{translators, limits};
    const scan::Listing listing = scanner.list(file);
    Scanned scanned;
    Texts members;
    std::map<scan::Place, Hash> listed;
    for (const scan::Find& find : listing.finds) {
        scanned.places.push_back(text_of(find.place));
        members.push_back(find.place.member);
        listed[find.place] = find.program.content;
    }
    for (const std::string& problem : listing.problems) {
        BOOST_TEST(problem.starts_with(file.string()), problem);
        scanned.problems += problem.substr(folder.path().string().size() + 1) + "\n";
    }
    std::map<scan::Place, Hash> read;
    scanner.read(file, members, [&](const scan::Place& place, const Program& program) {
        read[place] = hash_bytes(program.bytes);
        return true;
    });
    BOOST_TEST((read == listed), name);
    return scanned;
}

void expect(const Scanned& scanned, const Texts& places, std::string_view problem = "") {
    BOOST_TEST(scanned.places == places, boost::test_tools::per_element());
    BOOST_TEST((problem.empty() ? scanned.problems.empty() : contains(scanned.problems, problem)), scanned.problems);
}

// A file's first 8 bytes say what it does.
struct ScriptedFinder {
    static constexpr uint64_t far_offset = 1'000'000;

    Status find(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) const {
        const std::string_view bytes = view(piece.bytes);
        resume = bytes.starts_with("jump far") ? far_offset : PREHEAT_FIND_DONE;
        if (piece.offset == far_offset) {
            finds.add(far_offset, "own", PREHEAT_STAGE_VERTEX, bytes.substr(0, 4));
        }
        if (bytes == glsl) {
            finds.add(0, "glsl", PREHEAT_STAGE_VERTEX, bytes);
        }
        return bytes.starts_with("fail now") ? failure("its table is damaged") : Status{};
    }
};

size_t count_of(const char* format, const scan::Listing& listing) {
    BOOST_TEST(listing.problems == Texts{}, boost::test_tools::per_element());
    return std::count_if(listing.finds.begin(), listing.finds.end(),
                         [&](const scan::Find& find) { return find.program.format == format; });
}

} // namespace

PREHEAT_TRANSLATOR(ScriptedFinder, "scripted", "1")

BOOST_AUTO_TEST_SUITE(scanner)

BOOST_AUTO_TEST_CASE(archives_and_compressions_are_looked_into_whatever_their_names) {
    const Entries entries{{"./a/sky.frag", glsl}, {"big", noise(600'001) + compute_module(1)}, {"empty", ""}};
    for (const char* format : {"zip", "7zip", "pax", "gnutar", "v7tar", "newc", "cpio"}) {
        BOOST_TEST_CONTEXT(format) {
            const Bytes archive = archive_of(format, entries);
            expect(scan_file("data.bin", archive), {"a/sky.frag@0", "big@600001"});
            expect(scan_file("data", compressed("zstd", archive_of("pax", {{"in", archive}}))),
                   {"in/a/sky.frag@0", "in/big@600001"});
        }
    }
    for (const auto& [filter, extension] : Entries{{"gzip", "GZ"},
                                                   {"bzip2", "bz2"},
                                                   {"xz", "xz"},
                                                   {"zstd", "zst"},
                                                   {"lz4", "lz4"},
                                                   {"lzip", "lz"},
                                                   {"lzma", "lzma"}}) {
        BOOST_TEST_CONTEXT(filter) {
            expect(scan_file("sky.frag." + extension, compressed(filter.c_str(), glsl)), {"@0"});
        }
    }
    const Bytes skippable_frame{"\x50\x2a\x4d\x18\4\0\0\0skip", 12};
    expect(scan_file("sky.frag.zst", skippable_frame + compressed("zstd", glsl)), {"@0"});
    // One block of literals, whose count is 15 and a byte.
    const Bytes block = Bytes{'\xf0', static_cast<char>(glsl.size() - 15)} + glsl;
    expect(scan_file("sky.frag.lz4", "\x02\x21\x4c\x18" + Bytes{static_cast<char>(block.size()), 0, 0, 0} + block),
           {"@0"});
    expect(scan_file("empty.gz", compressed("gzip", "")), {});
}

BOOST_AUTO_TEST_CASE(the_rarer_archives_are_looked_into_on_disk_and_inside_another) {
    for (const auto& [format, archive] : Entries{{"GNU ar", gnu_ar_of("sky.frag", glsl)},
                                                 {"BSD ar", archive_of("arbsd", {{"sky.frag", glsl}})},
                                                 {"iso", archive_of("iso9660", {{"sky.frag", glsl}})},
                                                 {"cab", cab_of("sky.frag", glsl)},
                                                 {"rar 4", rar4_of("sky.frag", glsl)},
                                                 {"rar 5", rar5_of("sky.frag", glsl)}}) {
        BOOST_TEST_CONTEXT(format) {
            expect(scan_file("data", archive), {"sky.frag@0"});
            expect(scan_file("data", archive_of("zip", {{"in", archive}})), {"in/sky.frag@0"});
            expect(scan_file("cut", archive.substr(0, archive.find(glsl) + 5)), {}, "cut");
        }
    }
}

BOOST_AUTO_TEST_CASE(programs_are_whole_across_pieces) {
    const Bytes module = compute_module(1);
    for (const size_t before_boundary : {1, 23, 24, 100, static_cast<int>(module.size())}) {
        const size_t offset = (256 << 10) - before_boundary;
        expect(scan_file("game", noise(offset) + module), {"@" + std::to_string(offset)});
    }
    expect(scan_file("long.frag", glsl + Bytes(1 << 20, '\n')), {"@0"});
}

BOOST_AUTO_TEST_CASE(an_executable_and_the_zip_appended_to_it_are_both_scanned_once) {
    const Bytes game = "\177ELF" + compute_module(1) + noise(300'000) +
                       archive_of("zip", {{"a.spv", compute_module(2)}}, "compression=store");
    expect(scan_file("game", game), {"@4", "a.spv@0"});
    expect(scan_file("download", archive_of("zip", {{"game", game}})), {"game@4", "game/a.spv@0"});
}

BOOST_AUTO_TEST_CASE(an_appended_zip_may_be_zip64_and_be_followed_by_a_comment_or_a_signature) {
    for (const char* options : {"", "zip64"}) {
        BOOST_TEST_CONTEXT(options) {
            const Bytes zip = archive_of("zip", {{"a.spv", compute_module(2)}}, options);
            const Bytes game = "MZ.." + compute_module(1) + noise(300'000) + zip;
            expect(scan_file("game", game), {"@4", "a.spv@0"});
            expect(scan_file("signed", game + noise(200'000)), {"@4", "a.spv@0"});
            expect(scan_file("script", "#!/bin/sh\n" + zip.substr(0, zip.size() - 2) + "\xff\xff" + noise(0xffff)),
                   {"a.spv@0"});
            // The zip is one of a program's resources.
            const Bytes start = "MZ.." + zip + noise(20'000);
            expect(scan_file("game", start + compute_module(1)), {"@" + std::to_string(start.size()), "a.spv@0"});
        }
    }
}

BOOST_AUTO_TEST_CASE(deflate64_has_longer_and_further_copies) {
    const Bytes module = compute_module(1);
    Bytes stored = module;
    stored += noise(50'000 - stored.size());
    // A stored block, and one with fixed codes that copies the first 40,000 bytes: length code 285, distance code 31.
    const Bytes stream = Bytes{"\0\x50\xc3\xaf\x3c", 5} + stored + Bytes{"\x1b\xed\xe1\xfc\x4f\x03\x00", 7};
    const Bytes content = stored + stored.substr(0, 40'000);
    expect(scan_file("x", deflate64_zip_of("a", stream, content)), {"a@0", "a@50000"});
    expect(scan_file("x", "MZ.." + deflate64_zip_of("a", stream, content)), {"a@0", "a@50000"});
    // With no entry to read, the zip is searched as it is, and the stored block shows.
    expect(scan_file("x", deflate64_zip_of("a", stream, content + '.')), {"@36"}, "x/a: cannot be unpacked: its size");
    expect(scan_file("x", deflate64_zip_of("a", stream, Bytes(content.size(), '.'))), {"@36"}, "checksum");
    expect(scan_file("x", deflate64_zip_of("a", stream.substr(50'005), content)), {},
           "Deflate64 data is cut or damaged");
}

BOOST_AUTO_TEST_CASE(deflate64_reads_the_codes_that_zlib_writes) {
    // Without a copy of 258 bytes, the two formats agree.
    Bytes text = glsl;
    for (const char byte : noise(100'000)) {
        text += format("// {}\n", static_cast<int>(byte));
    }
    Bytes zip = archive_of("zip", {{"a.frag", text}});
    zip[8] = zip[zip.rfind("PK\1\2") + 10] = 9;
    const TempFolder folder;
    const scan::Listing listing = scan::Scanner{shipped()}.list(write_file(folder / "x", zip));
    BOOST_TEST_REQUIRE(count_of("glsl", listing) == 1U);
    BOOST_TEST((listing.finds[0].program.content == hash_bytes(text)));
}

BOOST_AUTO_TEST_CASE(a_file_that_only_looks_like_an_archive_is_scanned_as_it_is) {
    for (Bytes head : {"PK\3\4", "\x1f\x8b\x08", "7z\xbc\xaf\x27\x1c", "#mtree\n", "070701", "LZIP", "PK\5\6"}) {
        head.resize(64, '\xee');
        BOOST_TEST(scan_file("data", head + compute_module(1)).places == Texts{"@64"}, head);
    }
}

BOOST_AUTO_TEST_CASE(a_member_has_the_same_program_however_many_includes_were_asked_for_before_it) {
    constexpr size_t count = 1100;
    Entries entries;
    for (size_t number = 0; number != count; ++number) {
        entries.emplace_back(format("{}CS.hlsl", number), format("#include \"{}.hlsli\"\n", number));
        entries.emplace_back(format("{}.hlsli", number), "[numthreads(1, 1, 1)] void CSMain() {}\n");
    }
    const TempFolder folder;
    const auto file = write_file(folder / "x", archive_of("zip", {{"inner.tar", archive_of("pax", entries)}}));
    const scan::Scanner scanner{shipped()};
    const scan::Listing listing = scanner.list(file);
    BOOST_TEST_REQUIRE(count_of("hlsl", listing) == count);
    BOOST_TEST(listing.finds.back().program.entry == "CSMain");
    std::map<ProgramId, Bytes> alone;
    BOOST_TEST(scanner.read_member(file, listing.finds.back().place.member, alone).empty());
    BOOST_TEST(alone.contains(listing.finds.back().program));
}

BOOST_AUTO_TEST_CASE(a_listing_stays_current_after_a_problem_of_the_content_but_not_after_a_failed_read) {
    const TempFolder folder;
    const scan::Scanner scanner{shipped()};
    const auto cut = write_file(folder / "cut", archive_of("pax", {{"a", noise(600'000)}}).substr(0, 400'000));
    const scan::Listing damaged = scanner.list(cut);
    BOOST_TEST((!damaged.problems.empty() && scan::are_unchanged(damaged.siblings, cut)));
    const scan::File failing{"image", {.size = 100}, [](uint64_t, char*, size_t) -> size_t { fail("no disc"); }};
    const scan::Listing unread = scanner.list(failing);
    BOOST_TEST((!unread.problems.empty() && !scan::are_unchanged(unread.siblings, failing.path)));
}

BOOST_AUTO_TEST_CASE(a_damaged_or_encrypted_entry_is_named_and_the_rest_goes_on) {
    const Entries entries{{"a.frag", glsl}, {"b.frag", glsl + "// marked" + noise(2000)}, {"c.frag", glsl}};
    Bytes stored = archive_of("zip", entries, "compression=store");
    stored[stored.find("marked")] = 'M';
    expect(scan_file("x.zip", stored), {"a.frag@0", "c.frag@0"}, "x.zip/b.frag: cannot be unpacked");

    Bytes deflated = archive_of("zip", entries);
    deflated.replace(deflated.find("b.frag") + 38, 20, 20, '\xff');
    expect(scan_file("x.zip", deflated), {"a.frag@0", "c.frag@0"}, "x.zip/b.frag: cannot be unpacked");
    expect(scan_file("x.zip", archive_of("zip", entries).substr(0, 1000)), {"a.frag@0"}, "x.zip/b.frag");
    expect(scan_file("x.z01", "PK\7\10" + archive_of("zip", entries).substr(0, 1000)), {"a.frag@0"}, "x.z01/b.frag");

    const Bytes locked = archive_of("zip", {{"a.frag", glsl}}, "encryption=zipcrypt");
    expect(scan_file("x.tar", archive_of("pax", {{"locked", locked}, {"c.frag", glsl}})), {"c.frag@0"},
           "x.tar/locked/a.frag: cannot be unpacked: it is encrypted");
    const Bytes tar = archive_of("pax", {{"a.frag", glsl}, {"noise", noise(1 << 20)}});
    expect(scan_file("x.tgz", compressed("gzip", tar).substr(0, 800'000)), {"a.frag@0"}, "x.tgz: cannot be unpacked");
    expect(scan_file("x.7z", archive_of("7zip", entries).substr(0, 1000)), {}, "x.7z");
}

BOOST_AUTO_TEST_CASE(of_two_entries_with_one_name_the_last_counts) {
    const Bytes newer = glsl + "\n";
    const scan::Scanner scanner{shipped()};
    const TempFolder folder;
    for (const char* format : {"gnutar", "pax", "cpio", "zip", "7zip"}) {
        BOOST_TEST_CONTEXT(format) {
            const auto file =
                write_file(folder / format, archive_of(format, {{"a.frag", glsl},
                                                                {"gone", compute_module(1)},
                                                                {"inner", archive_of("zip", {{"old.frag", glsl}})},
                                                                {"./a.frag", newer},
                                                                {"gone", "no program"},
                                                                {"inner", archive_of("zip", {{"new.frag", glsl}})}}));
            const scan::Listing listing = scanner.list(file);
            BOOST_TEST(listing.problems.empty());
            BOOST_TEST_REQUIRE(listing.finds.size() == 2U);
            BOOST_TEST((listing.finds[0].program.content == hash_bytes(newer)));
            BOOST_TEST(listing.finds[1].place.member == "inner/new.frag");

            for (const auto& [member, expected] :
                 Entries{{"a.frag", newer}, {"gone", ""}, {"inner/old.frag", ""}, {"inner/new.frag", glsl}}) {
                std::map<ProgramId, Bytes> programs;
                BOOST_TEST(scanner.read_member(file, member, programs).empty());
                BOOST_TEST(programs.size() <= 1U);
                BOOST_TEST((programs.empty() ? "" : programs.begin()->second) == expected, member);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(names_in_other_scripts_survive_the_c_locale) {
    for (const char* format : {"zip", "7zip", "pax"}) {
        expect(scan_file("data", archive_of(format, {{"тени/空.frag", glsl}})), {"тени/空.frag@0"});
    }
    expect(scan_file("data", archive_of("gnutar", {{"caf\xe9.frag", glsl}})), {"caf%E9.frag@0"});
}

BOOST_AUTO_TEST_CASE(what_lies_past_a_limit_is_named) {
    Bytes nested = archive_of("zip", {{"a.frag", glsl}});
    for (int depth = 1; depth != scan::Limits{}.depth; ++depth) {
        nested = archive_of("zip", {{"z", nested}});
    }
    expect(scan_file("z", nested), {"z/z/z/z/z/z/z/a.frag@0"});
    expect(scan_file("z", archive_of("zip", {{"z", nested}, {"b.frag", glsl}})), {"b.frag@0"}, "more than 8 deep");

    const Bytes bomb = compressed("zstd", archive_of("pax", {{"a.frag", glsl}, {"zeros", Bytes(8 << 20, '\0')}}));
    expect(scan_file("bomb", bomb, {.unpacked_bytes = 1 << 20}), {"a.frag@0"}, "unpacks to more than the limit");
    expect(scan_file("many", compute_module(1) + compute_module(2), {.programs = 1}), {"@0"}, "at most 1 programs");

    const Entries large{{"noise", noise(600'000)}, {"a.frag", glsl}};
    const Bytes both = archive_of("pax", {{"7z", archive_of("7zip", large)}, {"zip", archive_of("zip", large)}});
    expect(scan_file("x", both, {.held_bytes = 300'000}), {"zip/a.frag@0"}, "x/7z: cannot be unpacked: too large");
}

BOOST_AUTO_TEST_CASE(finders_may_jump_agree_and_fail) {
    const std::vector<const preheat_library*> linked_in{preheat_entry()};
    const std::vector<std::filesystem::path> folders{build_folder() / "lib/preheat"};
    const plugins::PluginList plugin_list{linked_in, folders};
    const plugins::Translators translators{plugin_list, config::Config{{}}};
    const Bytes archive = archive_of("zip", {{"jumps", "jump far" + compute_module(1) + noise(2'000'000)},
                                             {"agreed.vert", glsl},
                                             {"bad", "fail now" + compute_module(1)}});
    const Scanned scanned = scan_file("x", archive, {}, translators);
    expect(scanned, {"jumps@8", "jumps@1000000", "agreed.vert@0", "bad@8"}, "x/bad: not searched by scripted");
    BOOST_TEST((scan::Scanner{translators}.identity() != scan::Scanner{shipped()}.identity()));
}

BOOST_AUTO_TEST_CASE(read_touches_only_what_is_wanted) {
    const TempFolder folder;
    const Bytes locked = archive_of("zip", {{"a.frag", glsl}}, "encryption=zipcrypt");
    const Bytes whole =
        archive_of("gnutar", {{"locked", locked}, {"a.frag", glsl}, {"b.frag", glsl}, {"c", noise(9000)}});
    const auto file = write_file(folder / "x.tar", whole.substr(0, whole.size() - 5000));
    const scan::Scanner scanner{shipped()};
    BOOST_TEST(scanner.list(file).problems.size() >= 2U);

    const Texts members{"b.frag", "a.frag"};
    for (const bool goes_on : {true, false}) {
        size_t visits = 0;
        const Texts problems = scanner.read(file, members, [&](auto&&...) { return ++visits != 0 && goes_on; });
        // The cut end might have held a later entry of the same name.
        BOOST_TEST(problems.size() == (goes_on ? 1U : 0U));
        BOOST_TEST(visits == (goes_on ? 2U : 1U));
    }
    BOOST_TEST(error_of([&] { return scanner.read(file, members, [](auto&&...) -> bool { fail("mine"); }); }) ==
               "mine");
    BOOST_TEST(contains(scanner.list(folder / "gone").problems.at(0), "gone: cannot be read"));
}

BOOST_AUTO_TEST_CASE(real_files_give_their_known_programs) {
    const scan::Scanner scanner{shipped()};
    BOOST_TEST(count_of("spirv", scanner.list("/usr/bin/vkcube")) == 2U);

    // Each release of Mesa has its own number of modules, so they are counted here in the simplest way.
    const Bytes driver = read_file(RADEON_DRIVER);
    const Bytes magic_and_version{"\x03\x02\x23\x07\x00", 5};
    size_t modules = 0;
    for (size_t at = driver.find(magic_and_version); at != Bytes::npos; at = driver.find(magic_and_version, at + 1)) {
        modules += static_cast<size_t>(driver.compare(at + 6, 2, "\x01\x00", 2) == 0);
    }
    BOOST_TEST(modules >= 15U);
    BOOST_TEST(count_of("spirv", scanner.list(RADEON_DRIVER)) == modules);
    const Texts itself{""};
    scanner.read(RADEON_DRIVER, itself, [](const scan::Place&, const Program& program) {
        BOOST_TEST(program.bytes.ends_with(ByteView{"\x38\x00\x01\x00", 4}), "it ends with OpFunctionEnd");
        return true;
    });

    const scan::Listing warzone = scanner.list(warzone_archive);
    const WarzoneShaders known;
    BOOST_TEST(known.modules >= 25U);
    BOOST_TEST(count_of("spirv", warzone) == known.modules);
    BOOST_TEST(count_of("glsl", warzone) == known.sources);
}

BOOST_AUTO_TEST_SUITE_END()
