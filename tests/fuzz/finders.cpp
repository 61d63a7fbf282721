// The shipped translators' finders, through the ABI.
#include "host/core/plugins/translator.hpp"
#include "host/vulkan/reflection/shader_reflection.hpp"
#include "tests/fuzz/targets.hpp"

#include <algorithm>

namespace preheat::fuzz {
namespace {

using plugins::Translator;

struct Place {
    uint64_t offset;
    ProgramId id;
    Bytes bytes;

    bool operator==(const Place&) const = default;
};

Translator translator_named(const char* name) {
    const plugins::Plugin* plugin = built_plugins().find(PREHEAT_KIND_TRANSLATOR, name);
    require(plugin != nullptr, "each translator is built");
    return {*plugin, default_config()};
}

// Each piece reaches `step` bytes further than the last.
std::vector<Place> find_in(const Translator& finder, const Bytes& name, ByteView file, size_t step) {
    std::vector<Place> places;
    for (uint64_t offset = 0, end = 0; offset != PREHEAT_FIND_DONE;) {
        end = std::min(std::max(end, offset) + step, file.size());
        // A copy, so that the sanitizer sees a read past its end.
        const std::vector<char> bytes(file.data() + offset, file.data() + end);
        const preheat_file_piece piece{
            sizeof piece, end == file.size(), name.c_str(), offset, {bytes.data(), bytes.size()}};
        const uint64_t resume = finder.find(piece, [&](uint64_t at, const Program& program) {
            require(at + program.bytes.size() <= file.size(), "a program lies within its file");
            places.push_back({at, program.id, Bytes{program.bytes}});
        });
        require(resume == PREHEAT_FIND_DONE || (piece.ends_file == 0 && resume >= offset && resume <= end),
                "a finder resumes within its piece, and is done at the file's end");
        offset = resume;
    }
    return places;
}

// The input is a file's name and its content.
std::vector<Place> find_binaries(const Translator& finder, ByteView input) {
    const Bytes name = next_part(input);
    std::vector<Place> places;
    if (accepts([&] { places = find_in(finder, name, input, input.size()); })) {
        require(find_in(finder, name, input, 32 + input.size() / 8) == places,
                "where the pieces end does not change what is found");
    }
    return places;
}

bool spirv_finder(ByteView input) {
    static const Translator finder = translator_named("spirv");
    const std::vector<Place> places = find_binaries(finder, input);
    for (const Place& place : places) {
        accepts([&] { vulkan::reflect(place.bytes); });
    }
    return !places.empty();
}

Seeds spirv_files() {
    const Bytes module = sample_module(0);
    Bytes swapped = module;
    for (auto word = swapped.begin(); word != swapped.end(); word += 4) {
        std::reverse(word, word + 4);
    }
    return {format("a.spv{}{}", seam, module), format("a.pak{}odd{}{}end", seam, module.substr(0, 50), swapped)};
}

bool dxbc_finder(ByteView input) {
    static const Translator finder = translator_named("dxbc");
    return !find_binaries(finder, input).empty();
}

Seeds dxbc_files() {
    // The version, the size, one chunk and its offset, then "SHEX" with a vertex shader's first two words.
    constexpr std::array<uint32_t, 8> words{1, 52, 1, 36, 0x58454853, 8, 0x10050, 2};
    const Bytes container = format("DXBC{:16}{}", "", ByteView{reinterpret_cast<const char*>(&words), sizeof words});
    return {format("a.cso{}{}", seam, container), format("a.pak{0}{2:1001}{1}{1}{2:600}", seam, container, "")};
}

bool source_finder(ByteView input) {
    static const Translator finder = translator_named("glslang");
    const Bytes name = next_part(input);
    const auto entries_in = [&](ByteView file) {
        std::vector<std::pair<preheat_stage_kind, std::string>> entries;
        for (const Place& place : find_in(finder, name, file, file.size())) {
            require(place.bytes == file, "a source program is its whole file");
            entries.emplace_back(place.id.stage, place.id.entry);
        }
        return entries;
    };
    const auto entries = entries_in(input);
    if (std::ranges::all_of(input, [](char letter) { return letter > 0 && letter != '\r'; })) {
        Bytes saved = "\xEF\xBB\xBF";
        for (const char letter : input) {
            saved.append(letter == '\n' ? 1 : 0, '\r').push_back(letter);
        }
        require(entries_in(saved) == entries, "a byte order mark and CRLF do not change what is found");
    }
    return !entries.empty();
}

Seeds source_files() {
    return {
        format("sky.frag{}#version 450 core // why\n/* and\n */ void \\\n main() {{}}\n", seam),
        format("SkyVertexShader.glsl{}#pragma shader_stage(compute)\nvoid main() {{}}\n", seam),
        format(
            "sky.fx{}{}", seam,
            "#pragma once\n#include <a.fxh>\nstruct A { float4 a : SV_Position; };\nstruct B : A { A b; };\n"
            "B f(uint i : X, out vector<float, 2> o : Y, uniform bool b = true) { g(); }\n"
            "technique T { pass { VertexShader = compile vs_4_0 f(); SetPixelShader(CompileShader(ps_4_0, g())); } }"),
        format("sky.vs{}#version 310 es\n", seam),
        format("sky_ps.hlsl{}{}", seam,
               "[numthreads(8, 1, 1)] [outputtopology(\"line\")] void a(uint i : X) { { } }\n#if A\n"
               "[shader(\"pixel\")] float4 b() : SV_Target {}\n[maxvertexcount(3)] void c() {}\n"
               "[domain(\"tri\")] [patchconstantfunc(\"f\")] void d() {}\nvoid VSMain() {}\nvoid main_cs() {};"),
    };
}

} // namespace

std::vector<Target> finder_targets() {
    return {{"spirv_finder", spirv_finder, spirv_files},
            {"dxbc_finder", dxbc_finder, dxbc_files},
            {"source_finder", source_finder, source_files}};
}

} // namespace preheat::fuzz
