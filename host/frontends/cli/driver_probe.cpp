#include "host/frontends/cli/driver_probe.hpp"

#include "host/shaders/spirv_codec/empty_shader.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

namespace preheat::cli {

std::optional<bool> has_compiled_data(store::Store& store, const vulkan::DeviceProfile& device) {
    const std::optional<Bytes> sample = vulkan::sample_driver_data(store, device);
    return sample ? std::optional{!vulkan::is_empty_cache_data(*sample)} : std::nullopt;
}

bool driver_keeps_nothing(precompile::Executor& executor, const vulkan::DeviceProfile& device) {
    const ByteView spirv = spirv_codec::empty_compute_shader();
    const vulkan::ModuleCode module{hash_bytes(spirv), spirv};
    try {
        const vulkan::ShaderReflection reflection = executor.reflect(spirv);
        const vulkan::BuildUnit unit =
            vulkan::plan_alone(module.hash, reflection, reflection.entry_points.at(0), device);
        return vulkan::is_empty_cache_data(executor.build(unit.description, {&module, 1}, {}));
    } catch (const std::runtime_error&) {
        return false;
    }
}

} // namespace preheat::cli
