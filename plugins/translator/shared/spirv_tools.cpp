#include "spirv_tools.hpp"

#include <spirv-tools/optimizer.hpp>

namespace preheat::translator {
namespace {

// It takes every earlier version of SPIR-V too, each by that version's rules.
constexpr spv_target_env environment = SPV_ENV_VULKAN_1_3;

spvtools::MessageConsumer first_error_into(std::string& reason) {
    return [&reason](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR && reason.empty()) {
            reason = message;
            reason.erase(reason.find_last_not_of(" \n") + 1);
        }
    };
}

Status run_validator(const Words& module, bool with_names) {
    spvtools::ValidatorOptions options;
    options.SetScalarBlockLayout(true);
    options.SetWorkgroupScalarBlockLayout(true);
    options.SetUniformBufferStandardLayout(true);
    options.SetAllowLocalSizeId(true);
    options.SetFriendlyNames(with_names);

    std::string reason;
    spvtools::SpirvTools tools{environment};
    tools.SetMessageConsumer(first_error_into(reason));
    if (!tools.Validate(module.data(), module.size(), options)) {
        return failure("not valid SPIR-V for Vulkan: " + reason);
    }
    return {};
}

} // namespace

Status validate(const Words& module) {
    // Names for the ids cost another pass over the module, and only a message needs them.
    return run_validator(module, false).ok() ? Status{} : run_validator(module, true);
}

Status run_passes(Words& module, const Passes& passes) {
    if (!passes.legalize && !passes.drop_unused_resources && passes.optimize == "off") {
        return {};
    }
    std::string reason;
    spvtools::Optimizer optimizer{environment};
    optimizer.SetMessageConsumer(first_error_into(reason));
    if (passes.legalize) {
        optimizer.RegisterLegalizationPasses();
    }
    if (passes.drop_unused_resources) {
        optimizer.RegisterPass(spvtools::CreateAggressiveDCEPass());
    }
    if (passes.optimize != "off") {
        optimizer.RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
        passes.optimize == "size" ? optimizer.RegisterSizePasses() : optimizer.RegisterPerformancePasses();
    }

    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    // Layouts come from reflection, and must not change with a setting.
    options.set_preserve_bindings(!passes.drop_unused_resources);
    options.set_preserve_spec_constants(true);
    Words result;
    if (!optimizer.Run(module.data(), module.size(), &result, options)) {
        return failure("the SPIR-V optimiser failed: " + reason);
    }
    module = std::move(result);
    return {};
}

} // namespace preheat::translator
