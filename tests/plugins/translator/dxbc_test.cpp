#include "tests/plugins/translator/disassemble.hpp"
#include "tests/plugins/translator/shipped.hpp"
#include "tests/support/lavapipe.hpp"

#include <boost/test/unit_test.hpp>
#include <vkd3d_shader.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <cstring>
#include <map>
#include <random>
#include <set>
#include <span>

using namespace preheat;
using namespace preheat::test;

namespace {

using Found = std::vector<std::tuple<uint64_t, preheat_stage_kind, Bytes>>;

const char* const gears = "/usr/bin/vkd3d-gears";
const char* const triangle = "/usr/bin/vkd3d-triangle";

const plugins::Translator& dxbc_translator() {
    static const plugins::Translator translator = shipped_translator("dxbc");
    return translator;
}

// Each piece reaches `step` bytes further than the last.
Found programs_in(ByteView file, size_t step = 64 << 10) {
    Found found;
    size_t end = 64 << 10;
    for (uint64_t offset = 0; offset != PREHEAT_FIND_DONE; end += step) {
        const Bytes bytes{file.substr(offset, end - offset)};
        const preheat_file_piece piece{sizeof piece, end >= file.size(), "a", offset, {bytes.data(), bytes.size()}};
        offset = dxbc_translator().find(piece, [&](uint64_t at, const Program& program) {
            found.emplace_back(at, program.id.stage, program.bytes);
        });
    }
    return found;
}

Bytes words(const std::vector<uint32_t>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(uint32_t)};
}

Bytes take(vkd3d_shader_code& code) {
    Bytes bytes{static_cast<const char*>(code.code), code.size};
    vkd3d_shader_free_shader_code(&code);
    return bytes;
}

Bytes container_of(const char* tag, const Bytes& content) {
    vkd3d_shader_dxbc_section_desc chunk{.data = {content.data(), content.size()}};
    std::memcpy(&chunk.tag, tag, sizeof chunk.tag);
    vkd3d_shader_code container{};
    BOOST_TEST_REQUIRE(vkd3d_shader_serialize_dxbc(1, &chunk, &container, nullptr) == VKD3D_OK);
    return take(container);
}

Bytes compiled_hlsl(const char* profile, std::string_view text) {
    const vkd3d_shader_hlsl_source_info hlsl{.type = VKD3D_SHADER_STRUCTURE_TYPE_HLSL_SOURCE_INFO, .profile = profile};
    const vkd3d_shader_compile_info info{.type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                         .next = &hlsl,
                                         .source = {text.data(), text.size()},
                                         .source_type = VKD3D_SHADER_SOURCE_HLSL,
                                         .target_type = VKD3D_SHADER_TARGET_DXBC_TPF};
    vkd3d_shader_code container{};
    BOOST_TEST_REQUIRE(vkd3d_shader_compile(&info, &container, nullptr) == VKD3D_OK);
    return take(container);
}

// Shader model 5. `type` counts from 0: pixel, vertex, geometry, hull, domain, compute.
Bytes shader_of(uint32_t type, const std::vector<uint32_t>& tokens) {
    constexpr uint32_t ret = 0x0100003e;
    return container_of("SHEX", words({type << 16 | 0x50, static_cast<uint32_t>(tokens.size() + 3)}) + words(tokens) +
                                    words({ret}));
}

// A pixel shader in which the input that is marked MODE has `mode`, and perhaps another system value. The library's
// compiler cannot write every mode, so the declaration is changed afterwards.
Bytes with_mode(const std::string& mode, std::string inputs, const std::string& result, uint32_t system_value = 0) {
    const std::vector<std::string> modes{"",         "nointerpolation",      "linear",
                                         "centroid", "noperspective",        "noperspective centroid",
                                         "sample",   "noperspective sample", "unknown"};
    inputs.replace(inputs.find("MODE"), 4, "noperspective");
    const Bytes whole = compiled_hlsl("ps_5_0", "float4 main(" + inputs + ") : SV_Target { return " + result + "; }");
    const vkd3d_shader_code source{whole.data(), whole.size()};
    vkd3d_shader_dxbc_desc parsed{};
    BOOST_TEST_REQUIRE(vkd3d_shader_parse_dxbc(&source, 0, &parsed, nullptr) == VKD3D_OK);
    std::vector<uint32_t> code;
    for (vkd3d_shader_dxbc_section_desc& chunk : std::span{parsed.sections, parsed.section_count}) {
        if (words({chunk.tag}) != "SHEX" && words({chunk.tag}) != "SHDR") {
            continue;
        }
        code.resize(chunk.data.size / sizeof(uint32_t));
        std::memcpy(code.data(), chunk.data.code, chunk.data.size);
        chunk.data.code = code.data();
        const auto declaration =
            std::ranges::find_if(code, [](uint32_t word) { return word == 0x03002062 || word == 0x04002064; });
        BOOST_TEST_REQUIRE((declaration != code.end()));
        *declaration = (*declaration & ~0x7800U) | (std::ranges::find(modes, mode) - modes.begin()) << 11;
        if (system_value != 0) {
            declaration[3] = system_value;
        }
    }
    vkd3d_shader_code container{};
    BOOST_TEST_REQUIRE(vkd3d_shader_serialize_dxbc(parsed.section_count, parsed.sections, &container, nullptr) ==
                       VKD3D_OK);
    vkd3d_shader_free_dxbc(&parsed);
    return take(container);
}

Stage translated(const Bytes& container) {
    ScriptedHost host;
    return dxbc_translator().translate({{"dxbc", PREHEAT_STAGE_UNKNOWN}, container}, std::ref(host));
}

std::string error_for(const Bytes& container) {
    return error_of([&] { return translated(container); });
}

Outcome precompile(const TempFolder& folder, const Command& paths) {
    Command command{build_folder() / "bin/preheat", "precompile", "--json", "--cache-dir", folder / "cache"};
    command.insert(command.end(), paths.begin(), paths.end());
    Variables variables = checked_lavapipe(folder / "layer.log");
    variables["VKD3D_SHADER_DEBUG"] = "trace";
    variables["VKD3D_SHADER_DUMP_PATH"] = folder.path();
    return run(command, variables);
}

} // namespace

BOOST_AUTO_TEST_SUITE(dxbc)

BOOST_AUTO_TEST_CASE(the_shaders_inside_real_programs_are_found_and_translated) {
    std::multiset<preheat_stage_kind> stages;
    for (const auto& [offset, stage, bytes] : programs_in(read_file(gears) + read_file(triangle))) {
        stages.insert(stage);
        const char* model = stage == PREHEAT_STAGE_VERTEX ? "OpEntryPoint Vertex" : "OpEntryPoint Fragment";
        BOOST_TEST(contains(disassemble(translated(bytes).spirv), model));
    }
    BOOST_TEST(stages.count(PREHEAT_STAGE_VERTEX) == 2U);
    BOOST_TEST(stages.count(PREHEAT_STAGE_FRAGMENT) == 3U);
}

BOOST_AUTO_TEST_CASE(containers_are_found_whole_at_any_offset_and_piece_boundary) {
    const Found samples = programs_in(read_file(gears));
    BOOST_TEST_REQUIRE(samples.size() == 3U);
    for (unsigned seed = 0; seed != 40; ++seed) {
        std::mt19937 random{seed};
        Bytes file((64 << 10) - random() % 600, '\0');
        Found expected;
        for (int part = 0; part != 20; ++part) {
            const auto& [offset, stage, sample] = samples[random() % samples.size()];
            switch (random() % 6) {
            case 0:
                std::generate_n(std::back_inserter(file), random() % 400, [&] { return static_cast<char>(random()); });
                break;
            case 1:
                file += "DXBC" + Bytes(random() % 40, ' ');
                break;
            case 2:
                file += container_of("RTS0", words({1, 0, 24, 0, 24, 0}));
                break;
            case 3:
                expected.emplace_back(file.size() + 44, stage, sample);
                file += container_of("FX10", sample);
                break;
            default:
                expected.emplace_back(file.size(), stage, sample);
                file += sample;
            }
        }
        BOOST_TEST((programs_in(file, 1 + random() % (seed % 2 == 0 ? 9 : 2000)) == expected), "seed " << seed);
    }
}

BOOST_AUTO_TEST_CASE(no_offset_in_a_block_of_the_search_hides_a_container) {
    const Bytes shader = shader_of(1, {});
    for (size_t offset = 0; offset != 1100; ++offset) {
        const Bytes file = Bytes(offset, '\0') + shader + Bytes(600, '\0');
        BOOST_TEST((programs_in(file) == Found{{offset, PREHEAT_STAGE_VERTEX, shader}}), offset);
    }
}

BOOST_AUTO_TEST_CASE(the_stages_between_vertex_and_pixel_are_translated_and_take_turns_in_one_set) {
    const auto check = [](uint32_t type, std::vector<uint32_t> tokens, preheat_stage_kind kind, int binding,
                          std::initializer_list<const char*> parts) {
        tokens.insert(tokens.begin() + 1, {0x04000059, 0x00208e46, 3, 1}); // Constant buffer 3.
        const Bytes shader = shader_of(type, tokens);
        BOOST_TEST((programs_in(shader) == Found{{0, kind, shader}}));
        const Stage stage = translated(shader);
        BOOST_TEST(stage.translator_data == "b3 space 0: set 1 binding " + std::to_string(binding) + '\n');
        const std::string text = disassemble(stage.spirv);
        for (const char* part : parts) {
            BOOST_TEST(contains(text, part), part << " is not in " << text);
        }
    };
    // Three control points in and out, triangles in equal parts and clockwise, an empty control point phase, and a fork
    // phase with a register.
    check(3,
          {0x01000071, 0x01001893, 0x01001894, 0x01001095, 0x01000896, 0x01001897, 0x01000072, 0x0100003e, 0x01000073,
           0x02000068, 1},
          PREHEAT_STAGE_TESS_CONTROL, 1, {"OpEntryPoint TessellationControl", "OutputVertices 3", "SpacingEqual"});
    check(4, {0x01001893, 0x01001095}, PREHEAT_STAGE_TESS_EVALUATION, 2,
          {"OpEntryPoint TessellationEvaluation", "Triangles"});
    // A point in, and at most one point out, which it emits.
    check(2, {0x0100085d, 0x0100085c, 0x0200005e, 1, 0x01000013}, PREHEAT_STAGE_GEOMETRY, 3,
          {"OpEntryPoint Geometry", "InputPoints", "OpEmitVertex"});
}

BOOST_AUTO_TEST_CASE(no_two_stages_share_a_binding) {
    // Constant buffer 3, sampler 0 and the 2D texture 5.
    const std::vector<uint32_t> registers{0x04000059, 0x00208e46, 3,          1, 0x0300005a, 0x00106000,
                                          0,          0x04001858, 0x00107000, 5, 0x5555};
    const Stage vertex = translated(shader_of(1, registers));
    BOOST_TEST(vertex.translator_data ==
               "b3 space 0: set 1 binding 0\ns0 space 0: set 1 binding 4\nt5 space 0: set 1 binding 8\n");
    BOOST_TEST(contains(disassemble(vertex.spirv), "OpDecorate %t5 Binding 8"));
    const Stage pixel = translated(shader_of(0, registers));
    BOOST_TEST(pixel.translator_data ==
               "b3 space 0: set 2 binding 0\ns0 space 0: set 2 binding 1\nt5 space 0: set 2 binding 2\n");
    BOOST_TEST(contains(disassemble(pixel.spirv), "OpDecorate %t5 DescriptorSet 2"));

    std::vector<uint32_t> compute = registers;
    compute.insert(compute.end(), {0x0400009b, 4, 2, 1});
    const std::string text = disassemble(translated(shader_of(5, compute)).spirv);
    BOOST_TEST((contains(text, "OpDecorate %t5 DescriptorSet 0") && contains(text, "LocalSize 4 2 1")), text);
}

BOOST_AUTO_TEST_CASE(every_interpolation_mode_is_kept_on_its_own_input) {
    for (const auto& [mode, expected] :
         std::map<std::string, std::string>{{"linear", ""},
                                            {"nointerpolation", "Flat "},
                                            {"centroid", "Centroid "},
                                            {"sample", "Sample "},
                                            {"noperspective", "NoPerspective "},
                                            {"noperspective centroid", "NoPerspective Centroid "},
                                            {"noperspective sample", "NoPerspective Sample "}}) {
        const Bytes shader = with_mode(mode, "float4 a : A, MODE float4 b : B, float4 c : C", "a + b + c");
        const std::string text = disassemble(translated(shader).spirv);
        for (const std::string input : {"%v0", "%v1", "%v2"}) {
            std::string found;
            for (const std::string word : {"Flat", "NoPerspective", "Centroid", "Sample"}) {
                found += contains(text, ("OpDecorate " + input).append(" ").append(word)) ? word + " " : "";
            }
            BOOST_TEST(found == (input == "%v1" ? expected : ""), mode << " gives " << input << " " << found);
        }
    }
}

BOOST_AUTO_TEST_CASE(an_interpolation_mode_that_a_system_value_would_lose_is_refused) {
    const char* position = "MODE float4 p : SV_Position";
    BOOST_TEST(contains(disassemble(translated(with_mode("noperspective", position, "p")).spirv), "FragCoord"));
    for (const std::string mode : {"centroid", "sample", "noperspective centroid", "noperspective sample"}) {
        BOOST_TEST(contains(error_for(with_mode(mode, position, "p")), '"' + mode + "\" of SV_Position"), mode);
    }
    BOOST_TEST(contains(error_for(with_mode("centroid", position, "p", 2)), "\"centroid\" of SV_ClipDistance"));
    BOOST_TEST(contains(error_for(with_mode("unknown", "MODE float4 a : A", "a")), "unknown interpolation mode 8"));
}

BOOST_AUTO_TEST_CASE(what_the_library_would_guess_with_only_a_warning_is_refused) {
    // sample_info r0.x, rasterizer
    BOOST_TEST(contains(error_for(shader_of(0, {0x02000068, 1, 0x0400086f, 0x00100012, 0, 0x0000e00a})),
                        "the render target's sample count"));
    // A texture of two floats and two integers.
    BOOST_TEST(contains(error_for(shader_of(0, {0x04001858, 0x00107000, 0, 0x4455})), "data types are different"));
}

BOOST_AUTO_TEST_CASE(what_needs_a_vulkan_extension_is_translated_and_left_for_the_host_to_judge) {
    const Bytes shader = compiled_hlsl(
        "vs_5_0", "void main(out float4 p : SV_Position, out uint l : SV_RenderTargetArrayIndex) { p = 1; l = 1; }");
    BOOST_TEST(contains(disassemble(translated(shader).spirv), "OpCapability ShaderViewportIndexLayer"));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_translated_says_why) {
    const Bytes dxil = container_of("DXIL", words({0x10060, 6, 0x4c495844, 0x100, 16, 0}));
    BOOST_TEST((programs_in(dxil) == Found{{0, PREHEAT_STAGE_VERTEX, dxil}}));
    BOOST_TEST(contains(error_for(dxil), "it is DXIL"));
    BOOST_TEST(contains(error_for(container_of("RTS0", words({1, 0, 24, 0, 24, 0}))), "holds no shader"));

    const Bytes whole = std::get<Bytes>(programs_in(read_file(triangle)).at(0));
    for (size_t size = 32; size < whole.size(); size += 7) {
        BOOST_TEST_REQUIRE(programs_in(whole.substr(0, size)).size() == 1U);
        BOOST_TEST(contains(error_for(whole.substr(0, size)), "cut DXBC"));
    }
    BOOST_TEST(contains(error_for(Bytes{whole}.replace(32, 4, words({~0U}))), "chunk 0 reaches past"));
    BOOST_TEST(contains(error_for(Bytes{whole}.replace(24, 4, words({~0U}))), "limit of 64 MiB"));
    BOOST_TEST(contains(error_for(Bytes{whole}.replace(4, 4, "else")), "checksum"));
}

BOOST_AUTO_TEST_CASE(an_instruction_is_never_left_out_and_the_library_never_aborts) {
    // A label, which only subroutines need.
    BOOST_TEST(contains(error_for(shader_of(0, {0x0300002c, 0x0010a000, 0})), "not yet implemented feature: Label"));
    // A product whose upper half is wanted.
    BOOST_TEST(contains(
        error_for(shader_of(0, {0x02000068, 2, 0x09000026, 0x00100012, 0, 0x00100012, 1, 0x4001, 3, 0x4001, 5})),
        "cannot translate all of it: Extended multiplies"));
    // A vertex for the second stream.
    BOOST_TEST(contains(error_for(shader_of(2, {0x0100085d, 0x0100085c, 0x0200005e, 1, 0x03000075, 0x00110000, 1})),
                        "cannot translate all of it: Multiple streams"));
#ifdef __SANITIZE_ADDRESS__
    // The library frees nothing when it gives up.
    const __lsan::ScopedDisabler may_leak;
#endif
    // A move between temporary registers, of which none is declared.
    BOOST_TEST(contains(error_for(shader_of(0, {0x05000036, 0x001000f2, 0, 0x00100e46, 1})), "gave up on it"));
}

BOOST_AUTO_TEST_CASE(real_programs_are_precompiled_without_a_word_from_the_library_or_the_validation_layer) {
    const TempFolder folder;
    const Outcome outcome = precompile(folder, {"--strict", gears, triangle});
    BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
    // The two programs have one pixel shader in common.
    for (const char* part : {"\"translated\":4,", "\"built\":4", "\"needs_pipeline\":0"}) {
        BOOST_TEST(contains(outcome.out, part), outcome.out);
    }
    for (const char* part : {"Validation ", "trace:", "fixme:"}) {
        BOOST_TEST(!contains(outcome.out + outcome.err, part), outcome.err);
    }
    for (const auto& entry : std::filesystem::directory_iterator{folder.path()}) {
        BOOST_TEST(entry.path().extension() != ".dxbc");
    }
}

BOOST_AUTO_TEST_SUITE_END()
