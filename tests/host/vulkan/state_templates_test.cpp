#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/state_templates.hpp"
#include "tests/host/vulkan/reflected.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::test;
using namespace preheat::vulkan;

namespace {

constexpr VkShaderStageFlags compute = VK_SHADER_STAGE_COMPUTE_BIT;
const std::string uniform = "layout(binding = 0) uniform U { float u; };";

// Compute pipelines, each with one set.
struct Guessing {
    struct Recorded {
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        VkPushConstantRange push_constants{};
        bool is_specialised = false;
    };

    StateTemplates templates;

    static BuildUnit part_of(const Recorded& recorded, const Hash& module) {
        PlaceholderHandles names;
        const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                                       static_cast<uint32_t>(recorded.bindings.size()),
                                                       recorded.bindings.data()};
        const auto set = names.add<VkDescriptorSetLayout>(PlaceholderHandles::describe(&set_info));
        const VkPipelineLayoutCreateInfo layout{
            VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &recorded.push_constants};
        const uint32_t value = 1;
        const VkSpecializationMapEntry entry{0, 0, sizeof value};
        const VkSpecializationInfo values{1, &entry, sizeof value, &value};
        const VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                      names.add<VkShaderModule>(module.view()), "main", recorded.is_specialised ? &values : nullptr},
            .layout = names.add<VkPipelineLayout>(PlaceholderHandles::describe(&layout))};
        return {PlaceholderHandles::describe(&info), {module}};
    }

    void record(const Recorded& recorded, const std::string& declarations = "", const std::string& body = "") {
        const auto [module, interface] = reflected(PREHEAT_STAGE_COMPUTE, declarations, body);
        templates.add(part_of(recorded, module), interface);
    }

    // Whether the guesses are just what the game would ask for with these, in this order.
    [[nodiscard]] bool guesses(const std::string& declarations, const std::string& value,
                               const std::vector<Recorded>& expected) const {
        const auto [module, interface] =
            reflected(PREHEAT_STAGE_COMPUTE, declarations + "shared float s;", "s = " + value + ';');
        return std::ranges::equal(templates.guesses(module, interface, 4), expected,
                                  [&, &module = module](const auto& guess, const Recorded& one) {
                                      return guess.unit.description == part_of(one, module).description;
                                  });
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(templates, Guessing)

BOOST_AUTO_TEST_CASE(a_module_is_guessed_only_into_a_layout_that_has_all_that_it_uses) {
    const Recorded layout{{{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, compute},
                           {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2, compute},
                           {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT}},
                          {compute, 4, 8}};
    record(layout);
    BOOST_TEST(guesses(uniform, "u", {layout}));
    BOOST_TEST(guesses("layout(binding = 0) buffer B { float b; };", "b", {}));
    BOOST_TEST(guesses("layout(binding = 0) buffer B { float unused; };", "1", {layout}));
    BOOST_TEST(guesses("layout(set = 1, binding = 0) uniform U { float u; };", "u", {}));
    BOOST_TEST(guesses("layout(binding = 2) uniform U { float u; };", "u", {}));
    BOOST_TEST(guesses("layout(binding = 1) uniform sampler2D t[2];", "textureLod(t[1], vec2(0), 0).x", {layout}));
    BOOST_TEST(guesses("layout(binding = 1) uniform sampler2D t[3];", "textureLod(t[1], vec2(0), 0).x", {}));
    BOOST_TEST(guesses("layout(push_constant) uniform P { layout(offset = 4) float a; float p; };", "p", {layout}));
    BOOST_TEST(guesses("layout(push_constant) uniform P { float p; };", "p", {}));
    BOOST_TEST(guesses("layout(push_constant) uniform P { layout(offset = 12) float p; };", "p", {}));

    const auto [module, fragment] = reflected(PREHEAT_STAGE_FRAGMENT, "", "");
    BOOST_TEST(templates.guesses(module, fragment, 4).empty());
}

BOOST_AUTO_TEST_CASE(the_layouts_of_stages_just_like_it_are_taken_alone_and_else_the_tightest_comes_first) {
    const VkDescriptorSetLayoutBinding first{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, compute};
    const Recorded tight{{first}};
    const Recorded loose{{first, {1, VK_DESCRIPTOR_TYPE_SAMPLER, 1, compute}}};
    record(loose);
    record(loose);
    record(tight);
    BOOST_TEST(guesses(uniform, "u", {tight, loose}));
    record(loose, uniform);
    BOOST_TEST(guesses(uniform, "u", {loose}));
}

BOOST_AUTO_TEST_CASE(specialisation_is_guessed_only_for_a_module_with_the_same_constants) {
    const Recorded specialised{.is_specialised = true};
    const std::string constant = "layout(constant_id = 0) const float c = 0;";
    record(specialised, constant + "shared float s;", "s = 2 * c;");
    BOOST_TEST(guesses(constant, "c", {specialised}));
    BOOST_TEST(guesses("layout(constant_id = 0) const double c = 0;", "float(c)", {}));
}

BOOST_AUTO_TEST_CASE(derived_layouts_declare_bindings_as_the_game_does_and_are_few_and_valid) {
    const auto family_with = [&](int buffers) {
        std::string declarations;
        for (int index = 0; index != buffers; ++index) {
            declarations += preheat::format("layout(binding = {0}) uniform U{0} {{ float u{0}; }};", index);
        }
        const ShaderReflection stage = reflected(PREHEAT_STAGE_COMPUTE, declarations, "").second;
        return templates.conventions().family_for(std::array{stage.entry_points.data()});
    };
    BOOST_TEST(!family_with(1));
    record({{{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, compute}}}, uniform);
    BOOST_TEST(family_with(8).value().size() == 1U);
    BOOST_TEST(!family_with(9)); // A device may allow only 8 dynamic uniform buffers.

    record({{{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, compute}}}, uniform);
    BOOST_TEST(family_with(7).value().size() == 128U);
    BOOST_TEST(family_with(8).value().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
