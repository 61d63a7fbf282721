#include "host/vulkan/pipelines/replay.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/used_state.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

namespace preheat::vulkan {
namespace {

// Returns the modules of the pipeline and of its libraries.
std::vector<Hash> add_steps(ByteView description, std::vector<ReplayStep>& steps, int depth) {
    if (depth > max_library_depth) {
        fail("its libraries nest more than {} deep", max_library_depth);
    }
    ReplayStep step{{Bytes{description}, {}}, steps.size()};
    std::vector<Hash> modules;
    const CreateInfo info{description, [&](VkObjectType type, ByteView name) {
                              if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
                                  modules.push_back(unpack<Hash>(name));
                              } else if (type == VK_OBJECT_TYPE_PIPELINE) {
                                  const std::vector<Hash> linked = add_steps(name, steps, depth + 1);
                                  modules.insert(modules.end(), linked.begin(), linked.end());
                              }
                              return 0;
                          }};
    bool has_work = !modules.empty();
    switch (pipeline_kind_of(info.type()).kind) {
    case PipelineKind::graphics:
        has_work = has_work && compiles(info.as<VkGraphicsPipelineCreateInfo>());
        step.is_library = (flags_of(info.as<VkGraphicsPipelineCreateInfo>()) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
        break;
    case PipelineKind::compute:
        break;
    case PipelineKind::ray_tracing:
        // Even a link without stages compiles, since the code that traverses the scene depends on all of its groups.
        step.is_library =
            (flags_of(info.as<VkRayTracingPipelineCreateInfoKHR>()) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
        break;
    }
    if (has_work) {
        step.unit.modules = modules;
        steps.push_back(std::move(step));
    }
    return modules;
}

} // namespace

bool is_recorded(ByteView description) {
    // The mark is in basePipelineIndex, which is a pipeline's last field.
    static const Bytes ending = pack(static_cast<uint32_t>(recorded_mark));
    return description.ends_with(ending);
}

std::vector<ReplayStep> plan_replay(ByteView description) {
    std::vector<ReplayStep> steps;
    add_steps(description, steps, 0);
    return steps;
}

} // namespace preheat::vulkan
