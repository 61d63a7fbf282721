#include "host/vulkan/device/support.hpp"

#include "host/core/base/error.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// Two names may share one capability's number, each with enablers of its own.
template <class Matches>
void require_listed(const DeviceProfile& device, std::span<const registry::SpirvNeed> table, Matches matches,
                    Checks checks, const std::function<std::string()>& unlisted) {
    const registry::SpirvNeed* unmet = nullptr;
    for (const registry::SpirvNeed& need : table) {
        if (matches(need)) {
            if (has_any(device.enabled, need.enablers)) {
                return;
            }
            unmet = &need;
        }
    }
    if (unmet != nullptr) {
        require_feature(device, unmet->enablers, format("SPIR-V's {}", unmet->name));
    } else if (checks == Checks::all) {
        unsupported(format("{} is not one that this build knows Vulkan to allow", unlisted()));
    }
}

void require_version(uint32_t version, const DeviceProfile& device, Checks checks) {
    constexpr std::array enablers{
        "VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_2|VK_KHR_spirv_1_4",
        "VK_VERSION_1_2", "VK_VERSION_1_3"};
    const uint32_t major = version >> 16;
    const uint32_t minor = (version >> 8) & 0xff;
    if (major != 1 || minor >= enablers.size()) {
        if (checks == Checks::all) {
            unsupported(format("SPIR-V {}.{} is newer than this build knows", major, minor));
        }
    } else if (!has_any(device.enabled, enablers[minor])) {
        require_feature(device, enablers[minor], format("SPIR-V 1.{}", minor));
    }
}

void require_work_group(const EntryPoint& entry, const WorkGroupLimits& limits) {
    uint64_t invocations = 1;
    for (size_t axis = 0; axis != 3; ++axis) {
        require_at_most(entry.group_size[axis], limits.size[axis], "invocations along one axis of a work group");
        invocations *= entry.group_size[axis];
    }
    require_at_most(invocations, limits.invocations, "invocations in a work group");
    require_at_most(entry.shared_bytes, limits.shared_bytes, "bytes of shared memory");
}

} // namespace

void unsupported(const std::string& reason) {
    throw Error{reason, PREHEAT_UNSUPPORTED};
}

bool has_any(const FeatureSet& features, std::string_view any_of) {
    for (size_t start = 0; start < any_of.size();) {
        const size_t end = std::min(any_of.find('|', start), any_of.size());
        if (features.contains(any_of.substr(start, end - start))) {
            return true;
        }
        start = end + 1;
    }
    return false;
}

void require_feature(const DeviceProfile& device, std::string_view any_of, std::string_view what) {
    if (!has_any(device.enabled, any_of)) {
        unsupported(format("{} needs {}, which the device lacks or has not enabled", what, any_of));
    }
}

void require_at_most(uint64_t used, uint64_t limit, std::string_view what) {
    if (used > limit) {
        unsupported(format("needs {} {}, and the device's limit is {}", used, what, limit));
    }
}

void require_support(const ShaderReflection& module, const DeviceProfile& device, Checks checks) {
    if (checks == Checks::none) {
        return;
    }
    require_version(module.spirv_version, device, checks);
    for (const uint32_t capability : module.capabilities) {
        require_listed(
            device, registry::spirv_capabilities, [&](const auto& need) { return need.capability == capability; },
            checks, [&] { return format("SPIR-V capability {}", capability); });
    }
    for (const std::string& extension : module.extensions) {
        require_listed(
            device, registry::spirv_extensions, [&](const auto& need) { return need.name == extension; }, checks,
            [&] { return extension; });
    }
}

void require_support(const ShaderReflection& module, const EntryPoint& entry, const DeviceProfile& device,
                     Checks checks) {
    if (checks == Checks::none) {
        return;
    }
    require_support(module, device, checks);
    // Drivers take such code without the feature being enabled, and games rely on that.
    if (checks == Checks::all) {
        for (const std::string& need : entry.needs) {
            require_feature(device, need, "its code");
        }
    }
    const Limits& limits = device.limits;
    require_at_most(entry.push_constant_bytes, limits.push_constant_bytes, "bytes of push constants");
    if (entry.writes_memory && entry.stage <= PREHEAT_STAGE_FRAGMENT) {
        require_feature(device,
                        entry.stage == PREHEAT_STAGE_FRAGMENT ? "fragmentStoresAndAtomics"
                                                              : "vertexPipelineStoresAndAtomics",
                        "writing to memory");
    }
    switch (entry.stage) {
    case PREHEAT_STAGE_VERTEX:
        require_at_most(entry.input_locations, limits.vertex_inputs, "input locations");
        require_at_most(entry.output_locations, limits.vertex_outputs, "output locations");
        break;
    case PREHEAT_STAGE_FRAGMENT:
        require_at_most(entry.input_locations, limits.fragment_inputs, "input locations");
        require_at_most(entry.output_locations, limits.fragment_outputs, "output locations");
        break;
    case PREHEAT_STAGE_COMPUTE:
        require_work_group(entry, limits.compute);
        break;
    case PREHEAT_STAGE_TASK:
        require_feature(device, "taskShader", "a task stage");
        require_work_group(entry, limits.task);
        break;
    case PREHEAT_STAGE_MESH:
        require_feature(device, "meshShader", "a mesh stage");
        require_work_group(entry, limits.mesh);
        require_at_most(entry.output_vertices, limits.mesh_vertices, "output vertices");
        require_at_most(entry.output_primitives, limits.mesh_primitives, "output primitives");
        break;
    default:
        break;
    }
}

FeatureSet subgroup_features(uint32_t supported_stages, bool has_quads_in_all_stages) {
    FeatureSet features;
    for (preheat_stage_kind stage = PREHEAT_STAGE_VERTEX; stage <= PREHEAT_STAGE_CALLABLE; ++stage) {
        // A ray tracing stage has no flag here, and is never built alone.
        if (stage_flag(stage) == 0 || (supported_stages & stage_flag(stage)) != 0) {
            features.insert(subgroups_in(stage));
        }
    }
    if (has_quads_in_all_stages) {
        features.emplace("subgroupQuadOperationsInAllStages");
    }
    return features;
}

void require_room_for_resources(const EntryPoint& entry, const DeviceProfile& device) {
    const Limits& limits = device.limits;
    const auto count = [&](std::initializer_list<uint32_t> types) {
        uint64_t sum = 0;
        for (const Binding& binding : entry.bindings) {
            sum += std::ranges::count(types, binding.type) != 0 ? binding.count : 0;
        }
        return sum;
    };
    for (const Binding& binding : entry.bindings) {
        require_at_most(uint64_t{binding.set} + 1, limits.sets, "descriptor sets");
    }
    require_at_most(count({VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}), limits.samplers,
                    "samplers");
    require_at_most(count({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC}),
                    limits.uniform_buffers, "uniform buffers");
    require_at_most(count({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC}),
                    limits.storage_buffers, "storage buffers");
    require_at_most(count({VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                           VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}),
                    limits.sampled_images, "sampled images");
    require_at_most(count({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER}),
                    limits.storage_images, "storage images");
    require_at_most(count({VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR}), limits.acceleration_structures,
                    "acceleration structures");
}

} // namespace preheat::vulkan
