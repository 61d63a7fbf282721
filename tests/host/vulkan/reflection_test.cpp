#include "host/core/base/error.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/device/shader_extensions.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/plan.hpp"
#include "tests/host/vulkan/reflected.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/test/unit_test.hpp>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.h>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::vulkan;

namespace {

constexpr auto compute = PREHEAT_STAGE_COMPUTE;

EntryPoint entry_of(const ShaderReflection& interface) {
    BOOST_TEST_REQUIRE(interface.why_unreadable == "");
    return interface.entry_points.at(0);
}

EntryPoint from_glsl(preheat_stage_kind stage, const std::string& declarations, const std::string& body) {
    return entry_of(reflected(stage, declarations, body).second);
}

// A compute shader. In its text, !NUMBER is a word that the assembler does not look at.
struct Assembly {
    std::string capabilities;
    std::string modes = "OpExecutionMode %main LocalSize 1 1 1";
    std::string decorations;
    std::string declarations;
    std::string body;
    std::string functions;

    [[nodiscard]] Bytes spirv() const {
        const std::string text = format(R"(OpCapability Shader
            {}
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            {}
            {}
            %void = OpTypeVoid
            %action = OpTypeFunction %void
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0
            %uint2 = OpTypeVector %uint 2
            %one = OpConstant %uint 1
            {}
            %main = OpFunction %void None %action
            %start = OpLabel
            {}
            OpReturn
            OpFunctionEnd
            {})",
                                        capabilities, modes, decorations, declarations, body, functions);
        spvtools::SpirvTools tools{SPV_ENV_UNIVERSAL_1_3};
        std::string messages;
        tools.SetMessageConsumer([&](auto, auto, auto, const char* message) { messages += message; });
        std::vector<uint32_t> words;
        BOOST_TEST_REQUIRE(tools.Assemble(text, &words), messages);
        return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
    }

    // `declarations` has defined %data.
    Assembly& with_shared_data() {
        declarations += "\n%pointer = OpTypePointer Workgroup %data\n%shared = OpVariable %pointer Workgroup\n";
        body += "\n%copy = OpCopyObject %pointer %shared\n";
        return *this;
    }
    [[nodiscard]] ShaderReflection reflected() const { return reflect(spirv()); }
};

// `line` has {0} for each of the numbers from 1 to `count`, and {1} for the one before.
std::string repeated(int count, const std::string& line) {
    std::string lines;
    for (int number = 1; number <= count; ++number) {
        lines += format(fmt::runtime(line), number, number - 1) + '\n';
    }
    return lines;
}

const std::string storage_decorations = R"(OpDecorate %block BufferBlock
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 3)";
const std::string storage_declarations = R"(%block = OpTypeStruct %uint
    %to_block = OpTypePointer Uniform %block
    %buffer = OpVariable %to_block Uniform
    )";

std::string why_not_built_alone(const ShaderReflection& interface) {
    const DeviceProfile device{.enabled = {"VK_VERSION_1_0", "VK_VERSION_1_1"},
                               .limits = {.sets = 1, .compute = {{1, 1, 1}, 1, 1024}}};
    try {
        plan_alone({}, interface, interface.entry_points.at(0), device);
        return "it is built";
    } catch (const Error& error) {
        return (error.code() == PREHEAT_UNSUPPORTED ? "unsupported: " : "failed: ") + std::string{error.what()};
    }
}

} // namespace

BOOST_AUTO_TEST_SUITE(reflection)

BOOST_AUTO_TEST_CASE(a_buffer_address_may_lead_back_to_its_own_struct) {
    // `Cursor` is declared twice: with the block's offsets, and without them for the local variable.
    const auto [module, interface] = reflected(PREHEAT_STAGE_FRAGMENT, R"(
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Light;
        layout(buffer_reference, std430) buffer Light { Light parent; Light children[2]; float power; };
        struct Cursor { float scale; Light at; };
        layout(push_constant) uniform Draw { Cursor first; Light others[2]; };
        layout(location = 0) out float sum;)",
                                               "Cursor cursor = first; sum = cursor.at.parent.children[1].power;");
    BOOST_TEST(entry_of(interface).push_constant_bytes == 32U);
    BOOST_TEST((memory_writes_of(interface, entry_of(interface)) == MemoryWrites::maybe));
}

BOOST_AUTO_TEST_CASE(a_length_is_evaluated_from_the_defaults_of_specialisation_constants) {
    const std::string constants = R"(layout(local_size_x = 24, local_size_x_id = 0, local_size_y = 2) in;
        layout(constant_id = 1) const int low = -7;
        layout(constant_id = 2) const uint high = 40;
        layout(constant_id = 3) const bool is_on = true;)";
    const std::vector<std::pair<std::string, uint64_t>> lengths{
        {"gl_WorkGroupSize.x * gl_WorkGroupSize.y", 48},
        {"(gl_WorkGroupSize * 2u + uvec3(1, 2, high)).z", 42},
        {"uvec2(high, 2).yx.y", 40},
        {"-low / 2 + 1", 4},
        {"low % 4 + 10", 11},
        {"(low >> 1) + 10", 6},
        {"(high >> 2 | 1u) ^ 2u", 9},
        {"~low << 2", 24},
        {"high % 7u + high / 7u", 10},
        {"(low < 0) == !(high <= 39u) ? 3 : 5", 3},
        {"uint(low) > high == is_on ? 2 : 6", 2},
    };
    for (const auto& [length, expected] : lengths) {
        const EntryPoint entry =
            from_glsl(compute, format("{} shared uint all[{}];", constants, length), "all[0] = 1;");
        BOOST_TEST(entry.shared_bytes == 4 * expected, length << " gives " << entry.shared_bytes / 4);
        BOOST_TEST((entry.group_size == std::array<uint32_t, 3>{24, 2, 1}));
    }
}

BOOST_AUTO_TEST_CASE(an_expression_may_be_of_any_length_and_may_divide_by_zero) {
    Assembly module{.modes = "OpExecutionModeId %main LocalSizeId %n100000 %inserted %undefined"};
    module.declarations =
        "%n0 = OpSpecConstant %uint 0\n" + repeated(100'000, "%n{0} = OpSpecConstantOp %uint IAdd %n{1} %one") + R"(
        %zeros = OpConstantNull %uint2
        %pair = OpSpecConstantOp %uint2 CompositeInsert %n5 %zeros 1
        %inserted = OpSpecConstantOp %uint CompositeExtract %pair 1
        %undefined = OpSpecConstantOp %uint SDiv %n5 %n0)";
    const EntryPoint entry = entry_of(module.reflected());
    BOOST_TEST((entry.group_size == std::array<uint32_t, 3>{100'000, 5, 0}));
    BOOST_TEST(entry.needs.contains("maintenance4"));
}

BOOST_AUTO_TEST_CASE(calls_may_nest_to_any_depth_and_branch_at_each) {
    const std::string function = "%f{0} = OpFunction %void None %action\n%l{0} = OpLabel\n"
                                 "%a{0} = OpFunctionCall %void %f{1}\n%b{0} = OpFunctionCall %void %f{1}\n"
                                 "OpReturn\nOpFunctionEnd";
    Assembly module{.decorations = storage_decorations, .declarations = storage_declarations};
    module.functions = "%f0 = OpFunction %void None %action\n%l0 = OpLabel\n%use = OpCopyObject %to_block %buffer\n"
                       "OpReturn\nOpFunctionEnd\n" +
                       repeated(30'000, function);
    BOOST_TEST(!entry_of(module.reflected()).writes_memory);
    module.body = "%call = OpFunctionCall %void %f30000";
    BOOST_TEST(entry_of(module.reflected()).writes_memory);
}

BOOST_AUTO_TEST_CASE(types_and_constants_that_double_at_each_level_take_no_time) {
    Assembly module;
    module.declarations = "%s0 = OpTypeStruct %uint\n" + repeated(58, "%s{0} = OpTypeStruct %s{1} %s{1}") + R"(
        %billion = OpConstant %uint 1000000000
        %data = OpTypeArray %s58 %billion
        %nothing = OpConstantNull %data)";
    BOOST_TEST(entry_of(module.with_shared_data().reflected()).shared_bytes == UINT32_MAX);
}

BOOST_AUTO_TEST_CASE(a_type_that_is_too_deep_or_unknown_matters_only_in_the_interface) {
    // 65000 is no opcode. The assembler gives %data the id that it would define.
    const std::string unknown = format("%nop = OpUndef %uint\n!{} %data %uint", 3 << 16 | 65000);
    const std::string deep = "%a0 = OpTypeStruct %uint\n" + repeated(100'000, "%a{0} = OpTypeArray %a{1} %one") +
                             "%data = OpTypeStruct %a100000";
    for (const std::string& data : {unknown, deep}) {
        Assembly module{.declarations =
                            data + "\n%to_own = OpTypePointer Private %data\n%own = OpVariable %to_own Private"};
        BOOST_TEST(why_not_built_alone(module.reflected()) == "it is built");

        const ShaderReflection interface = module.with_shared_data().reflected();
        BOOST_TEST(why_not_built_alone(interface).starts_with("unsupported: its SPIR-V cannot be reflected"),
                   why_not_built_alone(interface));
        BOOST_TEST((interface.entry_points.at(0).name == "main" && interface.entry_points.at(0).stage == compute));
        BOOST_TEST((memory_writes_of(interface, interface.entry_points.at(0)) == MemoryWrites::maybe));
    }
}

BOOST_AUTO_TEST_CASE(ids_may_be_sparse_but_not_so_much_that_a_small_module_takes_much_memory) {
    const auto with_type_id = [](uint32_t id) {
        return Assembly{.declarations = format("%nop = OpUndef %uint\n!{} !{} !16 !0", 4 << 16 | SpvOpTypeInt, id)};
    };
    BOOST_TEST(with_type_id(400'000).reflected().why_unreadable == "");
    BOOST_TEST(with_type_id(4'000'000).reflected().why_unreadable.ends_with("out of range, or is defined twice"));
}

BOOST_AUTO_TEST_CASE(push_constants_without_offsets_are_unreadable) {
    const Assembly module{.decorations = "OpDecorate %block Block", .declarations = R"(%block = OpTypeStruct %uint
        %to_block = OpTypePointer PushConstant %block
        %constants = OpVariable %to_block PushConstant)"};
    BOOST_TEST(module.reflected().why_unreadable.ends_with("has no offset"));
}

BOOST_AUTO_TEST_CASE(floats_of_other_encodings_have_their_size) {
    Assembly module;
    module.declarations = format("%nop = OpUndef %uint\n!{0} %bfloat16 !16 !0\n%nop2 = OpUndef %uint\n"
                                 "!{0} %float8 !8 !4214\n%data = OpTypeStruct %bfloat16 %float8",
                                 4 << 16 | SpvOpTypeFloat);
    BOOST_TEST(entry_of(module.with_shared_data().reflected()).shared_bytes == 3U);
}

BOOST_AUTO_TEST_CASE(an_unknown_instruction_or_capability_may_write_memory) {
    Assembly module{.decorations = storage_decorations, .declarations = storage_declarations};
    ShaderReflection interface = module.reflected();
    BOOST_TEST((memory_writes_of(interface, entry_of(interface)) == MemoryWrites::none));

    module.capabilities = "OpCapability !60000";
    interface = module.reflected();
    BOOST_TEST((memory_writes_of(interface, entry_of(interface)) == MemoryWrites::maybe));
    BOOST_TEST(why_not_built_alone(interface).starts_with("unsupported: SPIR-V capability 60000"));

    module.body = format("!{} %one %buffer", 3 << 16 | 65000);
    interface = module.reflected();
    BOOST_TEST((memory_writes_of(interface, entry_of(interface)) == MemoryWrites::some));
}

BOOST_AUTO_TEST_CASE(any_source_language_will_do_and_one_function_may_be_two_entry_points) {
    const Assembly module{.modes = "OpEntryPoint GLCompute %main \"again\"\nOpExecutionMode %main LocalSize 4 1 1",
                          .decorations = "OpSource !999 1"};
    const ShaderReflection interface = module.reflected();
    BOOST_TEST_REQUIRE(interface.entry_points.size() == 2U);
    BOOST_TEST((entry_of(interface).name == "again" && interface.entry_points[1].group_size[0] == 4));
}

BOOST_AUTO_TEST_CASE(what_code_needs_besides_its_capabilities_is_found) {
    const auto needs = [](preheat_stage_kind stage, const std::vector<std::string>& extensions,
                          const std::string& declarations, const std::string& body) {
        std::string head;
        for (const std::string& extension : extensions) {
            head += "#extension GL_" + extension + " : require\n";
        }
        return boost::join(from_glsl(stage, head + declarations, body).needs, " ");
    };
    BOOST_TEST(needs(PREHEAT_STAGE_VERTEX, {"KHR_shader_subgroup_quad"}, "",
                     "gl_Position = subgroupQuadSwapVertical(vec4(gl_VertexIndex));") ==
               "subgroupQuadOperationsInAllStages " + subgroups_in(PREHEAT_STAGE_VERTEX));
    BOOST_TEST(needs(compute,
                     {"KHR_shader_subgroup_arithmetic", "EXT_shader_explicit_arithmetic_types",
                      "EXT_shader_subgroup_extended_types_int16"},
                     "", "int16_t sum = subgroupAdd(int16_t(1));") ==
               "shaderSubgroupExtendedTypes " + subgroups_in(compute));
    BOOST_TEST(needs(compute, {"EXT_shader_atomic_float"},
                     "shared float sum; layout(binding = 0) buffer B { float last; uint count; };",
                     "atomicAdd(sum, 1.0); atomicExchange(last, 1.0); atomicAdd(count, 1u);") ==
               "shaderBufferFloat32Atomics shaderSharedFloat32AtomicAdd");
    BOOST_TEST(needs(compute, {"EXT_shader_realtime_clock"}, "", "uvec2 now = clockRealtime2x32EXT();") ==
               "shaderDeviceClock");
    BOOST_TEST(needs(compute, {"EXT_null_initializer"}, "shared uint sum = {};", "sum += 1;") ==
               "shaderZeroInitializeWorkgroupMemory");
}

BOOST_AUTO_TEST_CASE(a_shader_extension_is_only_chosen_with_all_that_it_needs) {
    FeatureSet all;
    for (const registry::Extension& extension : registry::headless_extensions) {
        all.emplace(extension.name);
    }
    for (uint32_t minor = 1; minor <= 4; ++minor) {
        const FeatureSet chosen = shader_extensions(minor, all);
        for (const registry::Extension& extension : registry::headless_extensions) {
            BOOST_TEST(
                (!chosen.contains(extension.name) || extension.least_version <= format("VK_VERSION_1_{}", minor)),
                extension.name);
        }
    }
    BOOST_TEST(shader_extensions(1, all).contains("VK_EXT_shader_atomic_float2"));
    all.erase("VK_EXT_shader_atomic_float");
    BOOST_TEST(!shader_extensions(1, all).contains("VK_EXT_shader_atomic_float2"));
}

BOOST_AUTO_TEST_SUITE_END()
