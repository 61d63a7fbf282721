#pragma once
#include "tests/plugins/translator/shipped.hpp"

#include <boost/test/unit_test.hpp>

namespace preheat::test {

// "glsl vertex", "hlsl fragment PSMain", with commas between.
inline std::string found_in(const std::string& name, ByteView bytes,
                            const plugins::Translator& finder = default_glslang()) {
    std::string found;
    const preheat_file_piece piece{sizeof piece, 1, name.c_str(), 0, {bytes.data(), bytes.size()}};
    (void)finder.find(piece, [&](uint64_t, const Program& program) {
        BOOST_TEST(program.bytes == bytes);
        found += (found.empty() ? "" : ", ") + program.id.format + " " + stage_name(program.id.stage) +
                 (program.id.entry.empty() ? "" : " " + program.id.entry);
    });
    return found;
}

} // namespace preheat::test
