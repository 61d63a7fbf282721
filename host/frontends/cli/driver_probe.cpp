#include "host/frontends/cli/driver_probe.hpp"

#include "host/core/base/packing.hpp"
#include "host/shaders/spirv_codec/empty_shader.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

namespace preheat::cli {
namespace {

constexpr size_t entries_sampled = 64;

} // namespace

std::optional<bool> has_compiled_data(store::Store& store, const vulkan::DeviceProfile& device) {
    const std::vector<Hash> keys = store.keys(store::tables::parts);
    std::optional<bool> found;
    // The default cache lists them in the order in which they were written, so the present driver's are the last.
    for (const Hash& key : std::span{keys}.last(std::min(keys.size(), entries_sampled))) {
        const auto unit = store.get({store::tables::parts, key});
        if (!unit || unpack<vulkan::StoredBuildUnit>(*unit).device != device.key) {
            continue;
        }
        if (const auto data = store.get({store::tables::driver_data, key})) {
            if (!vulkan::is_empty_cache_data(*data)) {
                return true;
            }
            found = false;
        }
    }
    return found;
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
