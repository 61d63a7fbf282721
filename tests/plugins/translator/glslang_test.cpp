#include "tests/plugins/translator/disassemble.hpp"
#include "tests/plugins/translator/found_in.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/test/unit_test.hpp>

#include <future>

using namespace preheat;
using namespace preheat::test;
using namespace std::string_literals;

namespace {

const ProgramId fragment{"glsl", PREHEAT_STAGE_FRAGMENT};
const std::string version = "#version 450\n";
const std::string empty_main = "void main() {}\n";
const std::string paints_red = "layout(location = 0) out float red;\nvoid main() { red = RED; }\n";

const std::string textured_hlsl = R"(
cbuffer Frame : register(b0) { float4x4 view; };
Texture2D albedo : register(t0);
SamplerState linear_wrap : register(s0);
RWStructuredBuffer<float> counts;
struct Both { Texture2D image; SamplerState state; };
float4 read(Both both) { return both.image.Sample(both.state, float2(0, 0)); }
// float4 GSMain() {}
float4 VSMain(float4 at : POSITION) : SV_Position { return mul(view, at); }
float4 PSMain() : SV_Target { Both both; both.image = albedo; both.state = linear_wrap; return read(both); }
[numthreads(8, 1, 1)]
void count(uint3 id : SV_DispatchThreadID) { counts[id.x] = 1; }
)";

std::string reason(const std::string& source, const plugins::Translator& translator = default_glslang(),
                   ScriptedHost host = {}) {
    const std::string error = error_of([&] { return translate(translator, fragment, source, &host); });
    return error.substr(0, error.find('\n'));
}

std::string utf16(const std::string& text) {
    std::string wide = "\xff\xfe";
    for (const char letter : text) {
        wide += {letter, '\0'};
    }
    return wide;
}

} // namespace

BOOST_AUTO_TEST_SUITE(glslang)

BOOST_AUTO_TEST_CASE(sources_are_found_by_the_names_that_people_give_them) {
    const std::string glsl = version + empty_main;
    for (const char* name : {"a.vert", "A.VERT", "a.vert.glsl", "a_vs.glsl", "vertex.glsl", "a.vs", "SkyVS.glsl"}) {
        BOOST_TEST(found_in(name, glsl) == "glsl vertex", name);
    }
    for (const char* name : {"a.frag.hlsl", "a.ps.hlsl", "a_ps.HLSL", "PixelShader.hlsl"}) {
        BOOST_TEST(found_in(name, "float4 main() : SV_Target { return 1; }") == "hlsl fragment", name);
    }
    BOOST_TEST(found_in("a.mesh", glsl) == "glsl mesh");
    BOOST_TEST(found_in("a.glsl", "#pragma shader_stage(compute)\n" + glsl) == "glsl compute");
    BOOST_TEST(found_in("a.frag", utf16(glsl)) == "glsl fragment");
    BOOST_TEST(found_in("a.hlsl", textured_hlsl) == "hlsl vertex VSMain, hlsl fragment PSMain, hlsl compute count");
    BOOST_TEST(found_in("a.hlsl", "[shader(\"pixel\")] float4 shade() : SV_Target { return 1; }") ==
               "hlsl fragment shade");
}

BOOST_AUTO_TEST_CASE(headers_models_and_other_languages_are_no_programs) {
    BOOST_TEST(found_in("common.glsl", "float half_of(float x) { return x / 2; }") == "");
    BOOST_TEST(found_in("common_vertex.glsl", "// Call it from void main().\nvoid skin() {}") == "");
    BOOST_TEST(found_in("lights.hlsl", "float lit(float x) { return x; }") == "");
    BOOST_TEST(found_in("ship.mesh", "\0\x10[MeshSerializer]"s) == "");
    BOOST_TEST(found_in("ship.mesh", "MeshVersionFormatted 1") == "");
    BOOST_TEST(found_in("a.frag", compute_module(1)) == "");
    BOOST_TEST(found_in("Game.cs", "class Game { static void Main() {} }") == "");
}

BOOST_AUTO_TEST_CASE(every_stage_translates_with_the_default_target) {
    const std::string mesh = "#extension GL_EXT_mesh_shader : require\n";
    const std::string ray = "#extension GL_EXT_ray_tracing : require\n";
    const std::vector<std::pair<std::string, std::string>> stages{
        {"Vertex", ""},
        {"TessellationControl", "layout(vertices = 3) out;"},
        {"TessellationEvaluation", "layout(triangles) in;"},
        {"Geometry", "layout(points) in; layout(points, max_vertices = 1) out;"},
        {"Fragment", ""},
        {"GLCompute", ""},
        {"TaskEXT", mesh},
        {"MeshEXT", mesh + "layout(triangles, max_vertices = 3, max_primitives = 1) out;"},
        {"RayGeneration", ray},
        {"Intersection", ray},
        {"AnyHit", ray},
        {"ClosestHit", ray},
        {"Miss", ray},
        {"Callable", ray}};
    preheat_stage_kind stage = PREHEAT_STAGE_VERTEX;
    for (const auto& [model, declarations] : stages) {
        const std::string source = "#version 460\n" + declarations + "void main() {}";
        const std::string text = disassemble(translate(default_glslang(), {"glsl", stage}, source));
        BOOST_TEST(contains(text, "OpEntryPoint " + model), text);
        BOOST_TEST(contains(text, stage++ < PREHEAT_STAGE_TASK ? "Version: 1.3" : "Version: 1.4"), model);
    }
}

BOOST_AUTO_TEST_CASE(a_source_as_editors_save_it_translates_like_a_clean_one) {
    const std::string clean = version + "#define RED \\\n 0.5\n" + paints_red;
    const std::string saved = "\xef\xbb\xbf" + boost::replace_all_copy(clean, "\n", "\r\n");
    BOOST_TEST((translate(default_glslang(), fragment, saved) == translate(default_glslang(), fragment, clean)));
    std::string big_endian = utf16(clean);
    for (size_t at = 0; at != big_endian.size(); at += 2) {
        std::swap(big_endian[at], big_endian[at + 1]);
    }
    for (const std::string& wide : {utf16(clean), big_endian}) {
        BOOST_TEST((translate(default_glslang(), fragment, wide) == translate(default_glslang(), fragment, clean)));
    }
    BOOST_TEST(contains(reason(utf16(clean).substr(2)), "UTF-16 without a byte order mark"));
    BOOST_TEST(contains(reason("\xff\xfe\0\0#\0\0\0"s), "UTF-32"));
}

BOOST_AUTO_TEST_CASE(a_last_line_needs_no_end_even_if_it_is_an_include) {
    const ScriptedHost host{{{"include a.h", "#include \"b.h\""}, {"include b.h", "void main() {}"}}};
    BOOST_TEST(reason(version + "#include \"a.h\"", default_glslang(), host) == "");
}

BOOST_AUTO_TEST_CASE(an_include_may_be_utf16_and_name_another_beyond_ascii) {
    // utf16() widens Latin-1.
    ScriptedHost host{
        {{"include a.h", utf16("#include \"gr\xfcn.h\"\n")}, {"include gr\xc3\xbcn.h", "#define RED 0.25"}}};
    const std::string source = version + "#include \"a.h\"\n" + paints_red;
    BOOST_TEST(contains(disassemble(translate(default_glslang(), fragment, source, &host)), "0.25"));
}

BOOST_AUTO_TEST_CASE(a_setting_gives_any_name_a_format_and_a_stage) {
    const auto finder = shipped_translator(
        "glslang",
        {"file_formats=*_inc.*=none, *.VProg=glsl:vertex, sky?=hlsl:Tess_Control *.shader=hlsl *.frag=hlsl"});
    BOOST_TEST(found_in("a.b.vprog", empty_main, finder) == "glsl vertex");
    BOOST_TEST(found_in("a_inc.vprog", empty_main, finder) == "");
    BOOST_TEST(found_in("Sky2", empty_main, finder) == "hlsl tess_control");
    BOOST_TEST(found_in("sky", empty_main, finder) == "");
    BOOST_TEST(found_in("a.shader", "float4 paint() : SV_Target {}", finder) == "hlsl fragment paint");
    BOOST_TEST(found_in("a.frag", empty_main, finder) == "hlsl fragment");
    BOOST_TEST(found_in("a.vert", empty_main, finder) == "glsl vertex");
}

BOOST_AUTO_TEST_CASE(an_error_starts_with_the_users_own_line_and_the_cause) {
    const auto with_preamble = shipped_translator("glslang", {R"(preamble=#version 450\n#define A\n#define B)"});
    BOOST_TEST(reason(version + paints_red) == "line 3: 'RED' : undeclared identifier");
    BOOST_TEST(reason(paints_red, with_preamble) == "line 2: 'RED' : undeclared identifier");
    BOOST_TEST(reason(version + paints_red, with_preamble) == "line 3: 'RED' : undeclared identifier");
    BOOST_TEST(reason(version + "#include \"a.h\"\n" + paints_red, default_glslang(), {{{"include a.h", "\n\n\n"}}}) ==
               "line 4: 'RED' : undeclared identifier");
    BOOST_TEST(reason(version + "#include \"a.h\"\n", default_glslang(), {{{"include a.h", "\nfloat x = y;"}}}) ==
               "a.h:2: 'y' : undeclared identifier");
    BOOST_TEST(reason(empty_main, shipped_translator("glslang", {R"(preamble=#version 450\nfloat x = y;)"})) ==
               "preamble:2: 'y' : undeclared identifier");
    BOOST_TEST(contains(reason(paints_red), "no #version line"));
}

BOOST_AUTO_TEST_CASE(a_source_can_use_what_vulkan_1_4_added) {
    const std::string source = version + "#extension GL_KHR_shader_subgroup_rotate : require\n"
                                         "layout(location = 0) out float red;\n"
                                         "void main() { red = subgroupRotate(gl_FragCoord.x, 1u); }\n";
    const std::string text =
        disassemble(translate(shipped_translator("glslang", {"target=vulkan1.4"}), fragment, source));
    BOOST_TEST(contains(text, "OpGroupNonUniformRotateKHR"), text);
}

BOOST_AUTO_TEST_CASE(a_block_named_like_a_function_is_refused_before_glslang_can_crash) {
    const std::string function = "float light() { return 1; }\n";
    const std::string block = "layout(binding = 0) uniform light { vec4 colour; };\n";
    BOOST_TEST(reason(version + function + block + empty_main) == "'light' : a block has the name of a function");
    const std::string only_one = version + "#if 0\n" + function + "#endif\n" + block + empty_main;
    BOOST_CHECK_NO_THROW(translate(default_glslang(), {"glsl", PREHEAT_STAGE_FRAGMENT}, only_one));
}

BOOST_AUTO_TEST_CASE(a_version_too_old_for_the_stage_is_refused_before_glslang_can_print) {
    for (const std::string old : {"110", "140", "300 es", "150 compatibility", "999"}) {
        const std::string source = std::string{"#version "}.append(old).append("\nvoid main() {}");
        const auto error = error_of([&] {
            return translate(default_glslang(), {"glsl", PREHEAT_STAGE_GEOMETRY}, source);
        });
        BOOST_TEST(contains(error, old + " is not valid for Vulkan: this stage needs core GLSL 150"), error);
    }
}

BOOST_AUTO_TEST_CASE(a_preamble_serves_sources_with_and_without_a_version) {
    const auto translator = shipped_translator("glslang", {R"(preamble=#version 450\n#include "engine.h")"});
    for (const std::string& source : {paints_red, "#version 310 es\nprecision highp float;\n" + paints_red}) {
        ScriptedHost host{{{"include engine.h", "#define RED 0.25"}}};
        BOOST_TEST(contains(disassemble(translate(translator, fragment, source, &host)), "0.25"));
    }
}

BOOST_AUTO_TEST_CASE(includes_are_asked_for_once_each_by_their_path_from_the_program) {
    ScriptedHost host{{{"include lib/a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\n#include <top.h>\n#endif\n"},
                       {"include lib/b.h", "\xef\xbb\xbf#pragma once\r\nfloat b() { return 0.5; }"},
                       {"include top.h", "#define RED b()"}}};
    const std::string includes = "#include \"./x/../lib/a.h\"\n#include \"lib/a.h\"\n#include \"lib/b.h\"\n";
    translate(default_glslang(), fragment, version + includes + "#if 0\n#include \"no.h\"\n#endif\n" + paints_red,
              &host);
    BOOST_TEST(host.questions() == "include lib/a.h, include lib/b.h, include lib/top.h, include top.h");
}

BOOST_AUTO_TEST_CASE(a_pragma_once_that_is_switched_off_does_not_count) {
    ScriptedHost host{{{"include a.h", "#if 0\n#pragma once\n#endif\nconst float NAME = 0.25;"}}};
    const std::string twice = "#define NAME BLUE\n#include \"a.h\"\n#undef NAME\n#define NAME RED\n#include \"a.h\"\n";
    BOOST_TEST(
        contains(disassemble(translate(default_glslang(), fragment, version + twice + paints_red, &host)), "0.25"));
}

BOOST_AUTO_TEST_CASE(a_pragma_once_in_a_conditional_counts_from_when_it_is_reached) {
    // Each time that it is read, it adds to the sum.
    const std::string header = "#ifdef ONCE\n  # pragma /* why not */ once\n#endif\nsum += 1.0;";
    const std::string again = "#include \"a.h\"\n";
    const std::string body = "float sum = 0.5;\n" + again + "#define ONCE\n" + again + again + "#include \"A.h\"\n";
    const auto translator = shipped_translator("glslang", {"optimize=performance"});
    ScriptedHost host{{{"include a.h", header}, {"include A.h", header}}};
    const std::string glsl = version + "layout(location = 0) out float red;\nvoid main() {\n" + body + "red = sum; }";
    BOOST_TEST(contains(disassemble(translate(translator, fragment, glsl, &host)), "float 2.5"));
    const std::string hlsl = "float main() : SV_Target {\n" + body + "return sum; }";
    BOOST_TEST(
        contains(disassemble(translate(translator, {"hlsl", PREHEAT_STAGE_FRAGMENT}, hlsl, &host)), "float 2.5"));
}

BOOST_AUTO_TEST_CASE(a_pragma_once_belongs_to_its_own_file_and_moves_no_line) {
    const ScriptedHost host{
        {{"include a.h", "#include \"b.h\"\n#pragma once\n#include \"a.h\"\n#include \"b.h\"\nbad;"},
         {"include b.h", "int b;\n#pragma once"}}};
    BOOST_TEST(reason(version + "#include \"a.h\"\n" + empty_main, default_glslang(), host).starts_with("a.h:5:"));
}

BOOST_AUTO_TEST_CASE(a_missing_or_endless_include_is_named) {
    const std::string source = version + "#include \"a.h\"\n" + empty_main;
    BOOST_TEST(reason(source) == "line 2: '#include' : cannot include \"a.h\": there is no such file");
    const ScriptedHost endless{{{"include a.h", "#include \"a.h\"\n#include \"a.h\"\n"}}};
    BOOST_TEST(contains(reason(source, default_glslang(), endless), "nested more than 64 deep"));
}

BOOST_AUTO_TEST_CASE(only_macros_that_can_matter_are_asked_about) {
    const auto translator = shipped_translator("glslang", {"macros=RED=0.5 UNUSED, FOG", "open_macros=FOG,RAIN"});
    ScriptedHost host;
    translate(translator, fragment, version + R"(
#define OWN 1
#define HIGH (QUALITY > 1)
// #ifdef COMMENTED
#if defined(FOG) && OWN && defined GL_EXT_x || __VERSION__ > 1 || VULKAN
#elif HIGH || defined(FOG)
#endif
#ifndef RAIN
#define RAIN vec2(0)
#endif
)" + paints_red,
              &host);
    BOOST_TEST_REQUIRE(host.questions() == "macro FOG, macro QUALITY, macro RAIN, macro RED");
    const Answer one{PREHEAT_REPLY_GIVEN, "1"};
    const Answer none{PREHEAT_REPLY_NONE};
    BOOST_TEST((host.asked[0].fallback == one && host.asked[0].alternative == none));
    BOOST_TEST((host.asked[1].fallback == none && host.asked[1].alternative == Answer{}));
    BOOST_TEST((host.asked[2].fallback == none && host.asked[2].alternative == one));
    BOOST_TEST(host.asked[3].fallback.bytes == "0.5");
}

BOOST_AUTO_TEST_CASE(a_macro_that_only_an_include_tests_is_defined_from_the_start) {
    const std::string source = version + "const float early = 0.0;\n#include \"a.h\"\n" + paints_red;
    ScriptedHost host{{{"include a.h", "#ifndef RED\n#define RED 1\n#endif\n"}, {"macro RED", "0.75"}}};
    BOOST_TEST(contains(disassemble(translate(default_glslang(), fragment, source, &host)), "0.75"));
    BOOST_TEST(host.questions() == "include a.h, macro RED");
}

BOOST_AUTO_TEST_CASE(unused_resources_stay_whether_optimised_or_not) {
    const std::string source = version + "layout(binding = 7) uniform sampler2D unused;\n" +
                               "float twice(float x) { return 2 * x; }\n#define RED twice(1.5)\n" + paints_red;
    const std::string plain = disassemble(translate(default_glslang(), fragment, source));
    const std::string fast =
        disassemble(translate(shipped_translator("glslang", {"optimize=performance"}), fragment, source));
    BOOST_TEST((contains(plain, "Binding 7") && contains(plain, "OpFunctionCall")));
    BOOST_TEST((contains(fast, "Binding 7") && !contains(fast, "OpFunctionCall")));
}

BOOST_AUTO_TEST_CASE(an_opengl_source_needs_the_settings_for_it) {
    const std::string source = "#version 330\nuniform sampler2D a; uniform float k; in vec2 uv; out vec4 c;\n"
                               "void main() { c = k * texture(a, uv); }";
    BOOST_TEST(reason(source).starts_with("line 2: "));
    BOOST_TEST(reason(source, shipped_translator("glslang", {"auto_bind=true", "relaxed=true"})) == "");
}

BOOST_AUTO_TEST_CASE(hlsl_is_legalised_and_keeps_its_entry_name) {
    const auto shifted = shipped_translator("glslang", {"register_shifts=t=16, s=32"});
    const std::string text = disassemble(translate(shifted, {"hlsl", PREHEAT_STAGE_FRAGMENT, "PSMain"}, textured_hlsl));
    for (const char* part : {"\"PSMain\"", "%albedo Binding 16", "%linear_wrap Binding 32"}) {
        BOOST_TEST(contains(text, part), part);
    }
    BOOST_TEST(contains(disassemble(translate(shifted, {"hlsl", PREHEAT_STAGE_COMPUTE, "count"}, textured_hlsl)),
                        "LocalSize 8 1 1"));
    BOOST_TEST(error_of([&] {
                   return translate(shifted, {"hlsl", PREHEAT_STAGE_VERTEX}, textured_hlsl);
               }) == "there is no function \"main\" to start at");

    const auto with_preamble = shipped_translator("glslang", {"preamble=#define TWO 2"});
    ScriptedHost host{{{"include a.hlsli", "static const float k = TWO * K;"}, {"macro K", "3"}}};
    const std::string source = "#ifdef K\n#include \"a.hlsli\"\n#endif\nfloat main() : SV_Target { return k; }";
    BOOST_TEST(contains(disassemble(translate(with_preamble, {"hlsl", PREHEAT_STAGE_FRAGMENT}, source, &host)),
                        "OpConstant %float 6"));
}

BOOST_AUTO_TEST_CASE(a_wrong_setting_is_refused_by_name) {
    for (const std::string setting : {"macros=1A", "open_macros=A=1", "register_shifts=x=1", "file_formats=*.a",
                                      "file_formats=*.a=glsl:hall", "file_formats=a/*=hlsl"}) {
        const std::string error = error_of([&] { return shipped_translator("glslang", {setting}); });
        BOOST_TEST(contains(error, setting.substr(0, setting.find('=')) + ": "), error);
    }
}

BOOST_AUTO_TEST_CASE(threads_and_instances_give_the_same_bytes) {
    const std::string source = version + "#define RED sin(gl_FragCoord.x)\n" + paints_red;
    const Bytes expected = translate(default_glslang(), fragment, source);
    const auto shared = shipped_translator("glslang");
    std::vector<std::future<Bytes>> results(8);
    for (auto& result : results) {
        result = std::async(std::launch::async, [&] { return translate(shared, fragment, source); });
    }
    for (auto& result : results) {
        BOOST_TEST((result.get() == expected));
    }
}

BOOST_AUTO_TEST_SUITE_END()
