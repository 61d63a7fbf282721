// The parts of the libarchive container that are our own, through the host.
#include "host/shaders/scan/unpacking_reader.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/host/shaders/scan/archives.hpp"

namespace preheat::fuzz {
namespace {

// Returns the hash of each entry that can be read whole, by its name.
std::map<std::string, Hash> entries_of(const Bytes& file, std::optional<scan::Members> wanted) {
    static const plugins::Containers containers{built_plugins(), default_config()};
    const scan::Limits limits{.depth = 1, .unpacked_bytes = 8 << 20, .unpacked_ratio = 0};
    std::map<std::string, Hash> entries;
    scan::UnpackingReader reader{containers, limits, std::move(wanted), [&](const scan::PlainFile& plain) {
                                     plain.input.try_to_hold_all(1 << 20);
                                     if (!plain.member.empty() && plain.input.holds_end()) {
                                         entries[plain.member] = hash_bytes(plain.input.held());
                                     }
                                 }};
    reader.read({"file", {.size = file.size()}, [&](uint64_t offset, char* buffer, size_t size) {
                     return file.copy(buffer, size, offset);
                 }});
    return entries;
}

bool unpacks(const Bytes& file) {
    const std::map<std::string, Hash> all = entries_of(file, std::nullopt);
    if (!all.empty()) {
        require(entries_of(file, scan::Members{all.begin()->first}).contains(all.begin()->first),
                "an entry can be read without the others");
    }
    return !all.empty();
}

bool appended_zip(ByteView input) {
    return unpacks("MZ" + Bytes{input});
}

// One block with fixed codes: "a", and then a copy of 300 bytes with the length code that only Deflate64 has.
const Bytes run_of_letters{"\x4b\x1c\x4d\x09\x00\x00", 6};

Seeds appended_zips() {
    const test::Entries entries{{"a/b", "some text"}, {"c", ""}};
    return {"code" + test::archive_of("zip", entries), test::archive_of("zip", entries, "zip64") + "signature",
            test::deflate64_zip_of("a", run_of_letters, Bytes(301, 'a'))};
}

// The input is the stream. Unless it gives the same letters, it is refused only once it has been decoded.
bool deflate64(ByteView input) {
    return unpacks(test::deflate64_zip_of("a", Bytes{input}, Bytes(301, 'a')));
}

Seeds deflate64_streams() {
    // The second has one stored block.
    return {run_of_letters, Bytes{"\x01\x2d\x01\xd2\xfe"} + Bytes(301, 'a')};
}

} // namespace

std::vector<Target> container_targets() {
    return {{"appended_zip", appended_zip, appended_zips}, {"deflate64", deflate64, deflate64_streams}};
}

} // namespace preheat::fuzz
