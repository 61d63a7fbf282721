#include "host/core/base/error.hpp"
#include "tests/plugins/translator/disassemble.hpp"
#include "tests/plugins/translator/found_in.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;

namespace {

const ProgramId compute{"hlsl", PREHEAT_STAGE_COMPUTE};

const std::string varyings = "struct Corner { float3 at : POSITION; };\n"
                             "struct Pixel { float4 at : SV_Position; float2 uv : TEXCOORD0; };\n";

const std::string effect = varyings + R"(
Texture2D cloth < string ResourceName = "cloth.dds"; >;
SamplerState edge : register(s1) { Filter = MIN_MAG_MIP_LINEAR; BorderColor = float4(0, 0, 0, 1); };
BlendState Glow { BlendEnable[0] = TRUE; };
Pixel Wave(Corner corner) { return (Pixel)corner.at.x; }
float4 Dye(Pixel pixel, uniform bool is_dark) : SV_Target { return is_dark ? 0 : cloth.Sample(edge, pixel.uv); }
VertexShader waved = CompileShader(vs_4_0, Wave());
technique11 Flag < string Author = "a"; > {
    pass First { SetVertexShader(waved); SetPixelShader(CompileShader(ps_4_0, Dye(true))); }
}
)";

std::string kernel(const std::string& declarations, const std::string& statements) {
    return "RWBuffer<float> result : register(u7);\n" + declarations +
           "\n[numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) { " + statements + " }\n";
}

std::string spirv_of(const std::string& source, const plugins::Translator& translator = default_glslang()) {
    return disassemble(translate(translator, compute, source));
}

std::string reason(const std::string& source, const ProgramId& id = compute, ScriptedHost host = {}) {
    const std::string error = error_of([&] { return translate(default_glslang(), id, source, &host); });
    return error.substr(0, error.find('\n'));
}

void expect_parts(const std::string& text, std::initializer_list<const char*> parts) {
    for (const char* part : parts) {
        BOOST_TEST(contains(text, part), part << " is not in " << text);
    }
}

} // namespace

BOOST_AUTO_TEST_SUITE(hlsl)

BOOST_AUTO_TEST_CASE(semantics_tell_the_stage_of_an_entry_point_of_any_name) {
    for (const auto& [function, expected] : std::map<std::string, std::string>{
             {"float4 place(float3 at : POSITION) : sv_position {}", "vertex place"},
             {"Pixel place(Corner corner) {}", "vertex place"},
             {"void place(uint id : SV_VertexID, out float4 at : SV_Position) {}", "vertex place"},
             {"Corner PassVS(Corner corner) {}", "vertex PassVS"},
             {"half4 paint(Pixel pixel) : SV_Target1 {}", "fragment paint"},
             {"float4 paint(float2 uv : TEXCOORD0) : COLOR {}", "fragment paint"},
             {"struct Both { float4 a : SV_Target0; }; struct All : Both {}; All fill(Pixel pixel) {}",
              "fragment fill"},
             {"void ClipPS(Pixel pixel) {}", "fragment ClipPS"},
             {"float4 main() : SV_Target {}", "fragment"},
             {"[RootSignature(ROOT)] THREADS(8) void main(uint3 id : SV_DispatchThreadID) {}", "compute"},
             {"#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n}\nPixel place(Corner c) {}", "vertex place"}}) {
        BOOST_TEST(found_in("a.hlsl", varyings + function) == "hlsl " + expected, function);
    }
}

BOOST_AUTO_TEST_CASE(helpers_are_no_entry_points_whatever_they_take_and_return) {
    for (const char* function :
         {"float3 NormalVS(float3 normal) {}", "Pixel blank() {}", "Pixel flipped(Pixel pixel) {}",
          "Pixel moved(Corner corner, float by) {}", "void reduce(uint i : SV_GroupIndex) {}",
          "struct Edges { float e[3] : SV_TessFactor; }; Edges EdgesVS(Corner corner) {}",
          "float4 shade(Pixel p) : SV_Target {}\n#define SHADE shade(pixel)"}) {
        BOOST_TEST(found_in("a.hlsl", varyings + function) == "", function);
    }
    BOOST_TEST(found_in("a_ps.hlsl", varyings + "float4 shade(Pixel p) : SV_Target {}\n"
                                                "float4 main(Pixel p) : SV_Target { return shade(p); }") ==
               "hlsl fragment");
}

BOOST_AUTO_TEST_CASE(the_text_tells_the_language_of_a_file_that_is_named_for_its_stage) {
    BOOST_TEST(found_in("a.vert", varyings + "Pixel main(Corner corner) {}") == "hlsl vertex");
    BOOST_TEST(found_in("a.frag", "void main([[vk::location(0)]] float2 uv : TEXCOORD0) {}") == "hlsl fragment");
    BOOST_TEST(found_in("a.comp", "[numthreads(1, 1, 1)] void main() {}") == "hlsl compute");
    BOOST_TEST(found_in("a.ps", "float4 Paint() : SV_Target {}") == "hlsl fragment Paint");
    BOOST_TEST(found_in("a.frag", "#define float4 vec4\nfloat4 f(bool b) { return b ? x : y; }\nvoid main() {}") ==
               "glsl fragment");
    BOOST_TEST(found_in("a.frag", "#if HLSL\nfloat4 main() : SV_Target {}\n#else\nvoid main(void) {}\n#endif") ==
               "glsl fragment");
    const std::string error = reason("float4 main() : SV_Target { return 1; }", {"glsl", PREHEAT_STAGE_FRAGMENT});
    BOOST_TEST((error.starts_with("it is HLSL") && !contains(error, "#version")), error);
}

BOOST_AUTO_TEST_CASE(an_effect_is_found_by_its_passes_and_translated_without_them) {
    BOOST_TEST(found_in("flag.FX", effect) == "hlsl vertex Wave, hlsl fragment Dye");
    BOOST_TEST(
        found_in("a.fx", "void Cut(float depth) {}\ntechnique T { pass { PixelShader = compile ps_4_0 Cut(); } }") ==
        "hlsl fragment Cut");
    BOOST_TEST(found_in("stage.fx", "function run() { Stage { title: \"JavaFX\" } }") == "");
    expect_parts(disassemble(translate(default_glslang(), {"hlsl", PREHEAT_STAGE_VERTEX, "Wave"}, effect)),
                 {"BuiltIn Position"});
    expect_parts(disassemble(translate(default_glslang(), {"hlsl", PREHEAT_STAGE_FRAGMENT, "Dye"}, effect)),
                 {"OpImageSampleImplicitLod", "%edge Binding 1"});
    expect_parts(spirv_of(kernel("struct BlendState { float k; };\nBlendState own;", "result[i] = own.k;")),
                 {"\"own\""});

    const std::string old = "float4 main(float4 at : POSITION) : POSITION { return at; }\n"
                            "technique T { pass P { VertexShader = compile vs_2_0 main(); } }";
    expect_parts(reason(old, {"hlsl", PREHEAT_STAGE_VERTEX}), {"an effect for Direct3D 9"});
}

BOOST_AUTO_TEST_CASE(unsigned_is_uint) {
    const auto with = [](const std::string& one, const std::string& two, const std::string& bare) {
        return spirv_of(kernel("#define TWO " + two, one + " a = i; TWO b = a; result[i] = (" + bare + ")b.y >> 1;"));
    };
    BOOST_TEST(with("unsigned int", "unsigned int2", "unsigned") == with("uint", "uint2", "uint"));
}

BOOST_AUTO_TEST_CASE(the_logical_functions_of_hlsl_2021_work_on_each_component_unless_the_source_has_its_own) {
    const std::string vectors = "float2 v = float2(i, 1); float2 r = ";
    BOOST_TEST(
        spirv_of(kernel(
            "", vectors + "select(or(v > 3, and(v > 0, v < 2)), v, select(v == 0, 5, -v)); result[0] = r.x - r.y;")) ==
        spirv_of(kernel("", vectors + "v > 3 || (v > 0 && v < 2) ? v : v == 0 ? 5 : -v; result[0] = r.x - r.y;")));
    expect_parts(
        spirv_of(kernel("float select(bool b, float x, float y) { return 0.75; }", "result[0] = select(true, 1, 2);")),
        {"0.75"});
}

BOOST_AUTO_TEST_CASE(a_rewritten_source_keeps_its_preamble_its_pragmas_and_its_lines) {
    const std::string source =
        "#pragma pack_matrix(row_major)\ncbuffer C { float2x2 m; };\n" + kernel("", "TYPE n = i; result[n] = m[0][1];");
    BOOST_TEST(spirv_of(source, shipped_translator("glslang", {"preamble=#define TYPE unsigned"})) ==
               spirv_of(source, shipped_translator("glslang", {"preamble=#define TYPE uint"})));

    const std::string includer = "static unsigned a;\n#include \"a.hlsli\"\n\nstatic float b = wrong;\n";
    const std::string after = reason(includer, compute, {{{"include a.hlsli", "\n\n\n\n\nstatic float c;"}}});
    BOOST_TEST(after.starts_with("line 4: 'wrong'"), after);
    const std::string inside = reason(includer, compute, {{{"include a.hlsli", "\nstatic float c = bad;\n"}}});
    BOOST_TEST(inside.starts_with("a.hlsli:2: 'bad'"), inside);
}

BOOST_AUTO_TEST_CASE(what_glslang_lacks_is_named_with_the_remedy) {
    expect_parts(reason(kernel("template <typename T> T twice(T x) { return x + x; }", "")),
                 {"line 2: ", "has no templates", "dxc -spirv"});
    expect_parts(reason(kernel("ByteAddressBuffer raw;", "result[i] = raw.Load<float>(0);")), {"has no Load<T>"});
    expect_parts(reason(kernel("", "result[i] = dot4add_u8packed(i, i, 0);")),
                 {"'dot4add_u8packed'", "older dialect", "dxc -spirv"});
    expect_parts(reason("void main() {}", {"hlsl", PREHEAT_STAGE_MISS}), {"ray tracing stages", "dxc -spirv"});
    expect_parts(reason("[numthreads(1, 1, 1)] void main(bool is_odd : ODD) { if (is_odd) { AllMemoryBarrier(); } }"),
                 {"not valid SPIR-V", "dxc -spirv"});
    BOOST_TEST(!contains(reason("#include \"gone.hlsli\"\n"), "dxc"));
}

BOOST_AUTO_TEST_CASE(an_array_of_buffers_is_one_binding_and_each_use_picks_its_own_element) {
    const std::string declarations = "struct Gust { float4 force; float age; };\nstatic const int count = 3;\n"
                                     "StructuredBuffer<Gust> gusts[count * 2] : register(t2, space1);\n"
                                     "RWByteAddressBuffer raw[3] : register(u4);\n#define AGE(n) gusts[n][7].age";
    const std::string source = kernel(declarations, "uint size, stride; gusts[2].GetDimensions(size, stride);"
                                                    "raw[1].Store(raw[2].Load(size), AGE(4) - AGE(5));");
    for (const char* target : {"target=vulkan1.0", "target=vulkan1.3"}) {
        const std::string text = spirv_of(source, shipped_translator("glslang", {target}));
        expect_parts(text,
                     {"%gusts DescriptorSet 1", "%gusts Binding 2", "_uint_6 ", "%raw Binding 4", "OpArrayLength",
                      "%gusts %uint_2\n", "%gusts %uint_4\n", "%gusts %uint_5\n", "%raw %uint_1\n", "%raw %uint_2\n"});
        BOOST_TEST(text.find("Binding 2") == text.rfind("Binding 2"), text);
    }
}

BOOST_AUTO_TEST_CASE(an_array_of_buffers_needs_no_length_register_or_constant_index) {
    const std::string text = spirv_of(kernel("typedef RWStructuredBuffer<uint> Counts;\nCounts counts[];",
                                             "InterlockedAdd(counts[counts[0][i]][1], 1); counts[i][2] += 3;"));
    expect_parts(text, {"OpCapability RuntimeDescriptorArray", "%counts Binding", "%counts %uint_0\n", "OpAtomicIAdd"});
    const std::string elsewhere = "ByteAddressBuffer all[];\nuint first(uint n) { return all[n].Load(0); }";
    BOOST_TEST(!contains(spirv_of(kernel(elsewhere, "result[i] = 1;")), "RuntimeDescriptorArray"));
}

BOOST_AUTO_TEST_CASE(any_other_use_of_an_array_of_buffers_is_refused_before_glslang_can_crash) {
    const std::string type = "RWStructuredBuffer<float3> ";
    for (const auto& [declarations, statements] : std::map<std::string, std::string>{
             {type + "all[2][2];", "all[1][1][i] = 0;"},
             {type + "one, all[2];", "all[1][i] = 0;"},
             {type + "all[2];", "all[1].IncrementCounter();"},
             {format("{0}all[2]; void clear({0}one) {{ one[0] = 0; }}", type), "clear(all[1]);"},
             {"void clear(" + type + "all[2]) { all[1][0] = 0; }", ""},
             {"struct Set { " + type + "all[2]; }; static Set set;", "set.all[1][i] = 0;"}}) {
        expect_parts(reason(kernel(declarations, statements)), {"the array of buffers \"all\", because", "dxc -spirv"});
    }
    BOOST_TEST(reason(kernel(type + "one, unused[2];", "result[i] = 1;")) == "");
}

BOOST_AUTO_TEST_SUITE_END()
