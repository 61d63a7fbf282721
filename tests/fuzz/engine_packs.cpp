// The containers for Unity's and Godot's files, through the ABI.
#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

#include <pack_lister.hpp>

namespace preheat::fuzz {
namespace {

// The lister itself checks the rules of the ABI.
bool reads_pack(const char* container, ByteView input) {
    const plugins::Plugin* plugin = built_plugins().find(PREHEAT_KIND_CONTAINER, container);
    require(plugin != nullptr, "each container is built");
    test::PackRequest request{.name = "pack", .max_entries = 1000, .max_bytes = 1 << 20};
    const test::PackListing listing = test::list_pack(*plugin->abi, input, request);
    if (!listing.is_complete || listing.files.empty()) {
        return false;
    }
    request.in_order = true;
    require(test::list_pack(*plugin->abi, input, request).files == listing.files,
            "a source that can only be read in order gives the same entries");
    return listing.problems.empty() && !listing.hints.empty();
}

// tests/plugins/engine_packs/write_seeds.py writes them during the build.
Seeds written_seeds(const char* container) {
    Seeds seeds;
    for (const auto& file :
         std::filesystem::directory_iterator{test::build_folder() / "tests/plugins/engine_packs/seeds" / container}) {
        seeds.push_back(test::read_file(file));
    }
    return seeds;
}

} // namespace

std::vector<Target> engine_pack_targets() {
    return {
        {"unity", [](ByteView input) { return reads_pack("unity", input); }, [] { return written_seeds("unity"); }},
        {"godot", [](ByteView input) { return reads_pack("godot", input); }, [] { return written_seeds("godot"); }}};
}

} // namespace preheat::fuzz
