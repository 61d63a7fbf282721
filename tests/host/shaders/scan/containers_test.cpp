// What the host does for any container, shown with a toy and with the SDK's example.
#include "host/shaders/scan/game_files.hpp"
#include "host/shaders/scan/scanner.hpp"
#include "tests/host/shaders/scan/archives.hpp"
#include "tests/host/shaders/scan/toy_pack.hpp"
#include "tests/plugins/translator/shipped.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

using Texts = std::vector<std::string>;

const Bytes glsl = "#version 450\nvoid main() {}\n";

plugins::Translators with_toy(const std::string& fault = "") {
    const std::vector folders{toy_container_folder(), build_folder() / "tests/lib/example_container",
                              build_folder() / "lib/preheat"};
    return {plugins::PluginList{{}, folders}, config::Config{{.overrides = {"container.broken.fault=" + fault}}}};
}

Bytes indexed_pack(const Entries& entries) {
    Bytes pack = "indexed 1\n";
    Bytes index;
    for (const auto& [name, content] : entries) {
        index += format("file {} {} {}\n", pack.size(), content.size(), name);
        pack += content;
    }
    return pack + index + format("{:020}", pack.size());
}

struct Packs {
    const TempFolder folder;
    const plugins::Translators translators = with_toy();
    scan::GameFiles game_files{translators.containers()};

    [[nodiscard]] scan::Listing list(const Bytes& pack, const scan::Limits& limits = {}) const {
        return scan::Scanner{translators, limits}.list(write_file(folder / "game/x", pack));
    }
    [[nodiscard]] std::optional<Bytes> include(const std::string& member) {
        return game_files.read({folder / "game/x", member}, scan::LetterCase::exact);
    }
};

void expect(const scan::Listing& listing, const Texts& members, std::string_view problem = "") {
    Texts found(listing.finds.size());
    std::ranges::transform(listing.finds, found.begin(), [](const scan::Find& find) { return find.place.member; });
    BOOST_TEST(found == members, boost::test_tools::per_element());
    const std::string first = listing.problems.empty() ? "" : listing.problems.front();
    BOOST_TEST((problem.empty() ? first.empty() : contains(first, problem)), first);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(containers, Packs)

BOOST_AUTO_TEST_CASE(packs_of_different_containers_nest) {
    const Bytes toy = "toy\n" + toy_file("../a.frag", glsl) + toy_file("z", archive_of("zip", {{"b.frag", glsl}}));
    const Bytes pack = indexed_pack({{"noise", noise(600'000)}, {"my toy", toy}});
    expect(list(pack), {"my toy/a.frag", "my toy/z/b.frag"});
    expect(list(compressed("zstd", archive_of("pax", {{"p", pack}}))), {"p/my toy/a.frag", "p/my toy/z/b.frag"});
    expect(list(pack, {.depth = 2}), {"my toy/a.frag"}, "x/my toy/z: not unpacked: archives are nested more than 2");
    expect(list(pack, {.unpacked_bytes = 1000, .unpacked_ratio = 0}), {}, "unpacks to more than the limit");
}

BOOST_AUTO_TEST_CASE(a_pack_inside_another_is_held_in_memory_only_if_that_one_is_in_order) {
    const Bytes inner = indexed_pack({{"noise", noise(900'000)}, {"a.frag", glsl}});
    expect(list(indexed_pack({{"p", inner}}), {.held_bytes = 0}), {"p/a.frag"});
    expect(list(archive_of("zip", {{"p", inner}}), {.held_bytes = 0}), {}, "x/p: cannot be unpacked: too large");
}

BOOST_AUTO_TEST_CASE(what_is_encrypted_or_of_an_unknown_version_is_named_and_passed_over) {
    expect(list("toy\nlocked b.frag\n" + toy_file("a.frag", glsl)), {"a.frag"},
           "x/b.frag: cannot be unpacked: it is encrypted");
    expect(list("toy\n" + toy_file("a.frag", glsl) + "novelty\n"), {"a.frag"},
           "x: the rest cannot be unpacked: a newer");
    // With no entry, it is searched as any other file.
    expect(list("indexed 2\n" + compute_module(1)), {""}, "x: cannot be unpacked: only version 1");
}

BOOST_AUTO_TEST_CASE(entries_serve_includes) {
    const Bytes large = noise(700'000);
    expect(list(indexed_pack({{"lib/fog.h", "fog"}, {"large.h", large}})), {});
    BOOST_TEST(include("lib/fog.h").value() == "fog");
    BOOST_TEST((include("large.h") == large));
    BOOST_TEST(!include("no.h").has_value());
}

BOOST_AUTO_TEST_CASE(a_sibling_is_read_on_disk_and_a_change_of_it_is_seen) {
    const Bytes pack = "toy\npart a.frag x.001\n";
    const scan::Listing without = list(pack);
    expect(without, {}, "x/a.frag: cannot be unpacked: x.001 is missing");
    BOOST_TEST(scan::are_unchanged(without.siblings, folder / "game/x"));

    write_file(folder / "game/x.001", glsl);
    BOOST_TEST(!scan::are_unchanged(without.siblings, folder / "game/x"));
    expect(list(pack), {"a.frag"});
    // Only the members of an old pack are remembered.
    fs::last_write_time(folder / "game/x", fs::file_time_type::clock::now() - std::chrono::hours{1});
    BOOST_TEST(include("a.frag").value() == glsl);
    write_file(folder / "game/x.001", "longer than before, and no shader");
    BOOST_TEST(include("a.frag").value() == "longer than before, and no shader");
}

BOOST_AUTO_TEST_CASE(a_sibling_inside_an_archive_is_given_as_it_is_stored) {
    const Bytes part = compressed("gzip", glsl);
    const Bytes archive = archive_of("zip", {{"d/before", part},
                                             {"d/p", "toy\npart a.frag before\npart b.frag after\npart self p\n"},
                                             {"d/after", part},
                                             {"after", "in another folder"}});
    // The pack is its own sibling too, and that copy lacks the others.
    const scan::Listing listing = list(archive, {.depth = 3});
    expect(listing, {"d/p/a.frag", "d/p/b.frag"}, "x/d/p/self/a.frag");
    expect(list(archive_of("zip", {{"p", "toy\npart a big\n"}, {"big", noise(900'000)}}), {.held_bytes = 1'000'000}),
           {}, "x/big: too large");
}

BOOST_AUTO_TEST_CASE(a_pack_cannot_name_a_sibling_outside_its_folder) {
    write_file(folder / "private", glsl);
    write_file(folder / "game/.hidden", glsl);
    for (const std::string& name : {"../private"s, ".hidden"s, (folder / "private").string()}) {
        expect(list("toy\npart a.frag " + name + '\n'), {}, "hidden or not in the same folder");
    }
}

BOOST_AUTO_TEST_CASE(a_sibling_that_is_a_link_out_of_the_folder_is_not_read) {
    write_file(folder / "private", glsl);
    create_directories(folder / "game");
    fs::create_symlink("../private", folder / "game/link");
    expect(list("toy\npart a.frag link\n"), {}, "link: not read: it is a link that leads out");
}

BOOST_AUTO_TEST_CASE(hints_name_the_programs_of_their_entries) {
    const Bytes pack = "toy\n" + toy_file("a", compute_module(1)) + toy_file("b", compute_module(2)) +
                       toy_file("both", compute_module(3) + compute_module(4)) + toy_file("none", "") +
                       "layout 2 16 32 1 3 7 1 32\npipeline b a\npipeline a both\npipeline a none\npipeline a\n";
    const std::vector<scan::PipelineHint> hints = list(archive_of("zip", {{"in/p", pack}})).pipelines;
    BOOST_TEST_REQUIRE(hints.size() == 2U);
    BOOST_TEST((hints[0].stages == std::vector{hash_bytes(compute_module(2)), hash_bytes(compute_module(1))}));
    const scan::LayoutHint layout = hints[0].layout.value();
    BOOST_TEST((layout.set_count == 2 && layout.push_constant_bytes == 16 && layout.bindings.at(0).binding == 3));
    BOOST_TEST(!hints[1].layout.has_value());
}

BOOST_AUTO_TEST_CASE(a_container_that_goes_back_in_a_compressed_source_gets_no_wrong_bytes) {
    const plugins::Translators broken = with_toy("goes_back");
    const Bytes pack = compressed("gzip", "toy\n" + toy_file("noise", noise(600'000)));
    expect(scan::Scanner{broken}.list(write_file(folder / "x", pack)), {}, "its container went back");
    BOOST_TEST((scan::Scanner{broken}.identity() != scan::Scanner{translators}.identity()));
}

BOOST_AUTO_TEST_SUITE_END()
