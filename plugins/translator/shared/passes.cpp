#include "spirv_tools.hpp"
#include "spirv_tools_setup.hpp"

#include <spirv-tools/optimizer.hpp>

namespace preheat::translator {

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
    forget_unknown_source_languages(module);
    Words result;
    if (!optimizer.Run(module.data(), module.size(), &result, options)) {
        return failure("the SPIR-V optimiser failed: " + reason);
    }
    module = std::move(result);
    return {};
}

} // namespace preheat::translator
