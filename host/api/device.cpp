// <preheat/device.h>
#include "host/api/boundary.hpp"
#include "host/api/handles.hpp"
#include "host/config/host_settings.hpp"
#include "host/vulkan/gpu.hpp"

using namespace preheat;
using namespace preheat::api;

namespace {

vulkan::Gpu gpu_of(const preheat_gpu* gpu) {
    const preheat_gpu given = read_struct(&required(gpu, "gpu"));
    if (given.get_proc_addr == nullptr || given.instance == VK_NULL_HANDLE || given.physical_device == VK_NULL_HANDLE) {
        refuse("`gpu` needs its get_proc_addr, instance and physical_device");
    }
    return {given.get_proc_addr, given.instance, required(given.application, "gpu->application"),
            given.physical_device};
}

vulkan::Code code_of(const preheat_stage* stage) {
    const auto& resolved = required(stage, "stage").resolved;
    return {{resolved.id.module, resolved.stage->spirv}, resolved.stage, resolved.stored};
}

vulkan::Pipeline* inside(const preheat_pipeline* pipeline) {
    return reinterpret_cast<vulkan::Pipeline*>(const_cast<preheat_pipeline*>(pipeline));
}

preheat_pipeline* outside(vulkan::Pipeline& pipeline) {
    return reinterpret_cast<preheat_pipeline*>(&pipeline);
}

void log_summary(const Log& log, const prepare::Summary& summary) {
    for (const std::string& problem : summary.problems) {
        log.warn("{}", problem);
    }
    for (const prepare::Outcome& remark : summary.remarks) {
        if (remark.verdict == prepare::Verdict::failed) {
            log.warn("{}: {}", remark.path, remark.reason);
        } else {
            log.info("{}: {}", remark.path, remark.reason);
        }
    }
}

} // namespace

preheat_device::preheat_device(preheat_game& owner, PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice handle,
                               vulkan::DeviceProfile profile)
    : driver(get_proc_addr, handle, std::move(profile)),
      parts(
          driver, owner.game->store(), owner.game->usage(), owner.setup.log(),
          [&owner](const Hash& module) { return owner.game->translations().stages().spirv(module); },
          static_cast<uint64_t>(owner.setup.config().number(config::host_settings().preload_mib)) << 20),
      pipelines(driver, parts, owner.game->store(), owner.game->usage(), owner.setup.log(),
                owner.setup.config().flag(config::host_settings().optimised_link)) {}

preheat_status preheat_complete_device_info(preheat_game* game, const preheat_gpu* gpu, VkDeviceCreateInfo* info) {
    return guarded([&] {
        const vulkan::Abilities advice = gpu_of(gpu).advice(required(game, "game").setup.vulkan_options());
        game->device_info_additions.emplace_back(required(info, "info"), advice);
    });
}

preheat_status preheat_attach(preheat_game* game, const preheat_gpu* gpu, const VkDeviceCreateInfo* info,
                              VkDevice handle, preheat_device** device) {
    return guarded([&] {
        required(device, "device") = nullptr;
        if (handle == VK_NULL_HANDLE) {
            refuse("`handle` is null");
        }
        const vulkan::Gpu physical = gpu_of(gpu);
        const vulkan::Options options = required(game, "game").setup.vulkan_options();
        game->game->remember(physical.choice(required(info, "info"), options));
        *device = new preheat_device{*game, physical.get_device_proc_addr(), handle, physical.profile(*info, options)};
    });
}

preheat_status preheat_detach(preheat_device* device) {
    delete device;
    return PREHEAT_OK;
}

preheat_status preheat_describe(preheat_device* device, uint64_t handle, const void* create_info) {
    return guarded([&] {
        const auto& info = required(static_cast<const VkBaseInStructure*>(create_info), "create_info");
        required(device, "device").pipelines.game_objects().add(handle, &info);
    });
}

preheat_status preheat_declare_graphics(preheat_device* device, preheat_stage* const* stages, uint32_t stage_count,
                                        const VkGraphicsPipelineCreateInfo* info, preheat_pipeline** pipeline) {
    return guarded([&] {
        required(pipeline, "pipeline") = nullptr;
        std::vector<vulkan::Code> code(stage_count);
        std::ranges::transform(std::span{&required(stages, "stages"), stage_count}, code.begin(), code_of);
        VkGraphicsPipelineCreateInfo given = required(info, "info");
        given.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
        *pipeline = outside(required(device, "device").pipelines.declare(given, code));
    });
}

preheat_status preheat_declare_compute(preheat_device* device, preheat_stage* stage,
                                       const VkComputePipelineCreateInfo* info, preheat_pipeline** pipeline) {
    return guarded([&] {
        required(pipeline, "pipeline") = nullptr;
        VkComputePipelineCreateInfo given = info != nullptr ? *info : VkComputePipelineCreateInfo{};
        given.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
        *pipeline = outside(required(device, "device").pipelines.declare(given, code_of(stage)));
    });
}

VkPipelineLayout preheat_pipeline_layout(const preheat_pipeline* pipeline) {
    return pipeline != nullptr ? inside(pipeline)->layout() : VK_NULL_HANDLE;
}

VkDescriptorSetLayout preheat_pipeline_set_layout(const preheat_pipeline* pipeline, uint32_t set) {
    return pipeline != nullptr ? inside(pipeline)->set_layout(set) : VK_NULL_HANDLE;
}

preheat_status preheat_wait(preheat_pipeline* pipeline) {
    if (pipeline != nullptr && inside(pipeline)->ready()) {
        return PREHEAT_OK;
    }
    return guarded([&] { required(inside(pipeline), "pipeline").wait(); });
}

preheat_status preheat_bind(preheat_pipeline* pipeline, VkCommandBuffer commands) {
    const preheat_status status = preheat_wait(pipeline);
    if (status == PREHEAT_OK) {
        inside(pipeline)->bind(commands);
    }
    return status;
}

preheat_status preheat_precompile(preheat_game* game, preheat_device* device, const preheat_precompile_options* options,
                                  preheat_counts* counts) {
    return guarded([&] {
        const preheat_precompile_options given = read_struct(options);
        const game::Setup& setup = required(game, "game").setup;
        if (game->game->store().backend() == nullptr) {
            setup.log().info("there is no cache, so nothing is precompiled");
            return write_struct(preheat_counts{}, counts);
        }
        prepare::Order order{.roots = read_list<std::filesystem::path>(given.paths),
                             .jobs = given.jobs != 0 ? given.jobs : setup.jobs()};
        if (given.progress != nullptr) {
            order.progress = [&](const prepare::Progress& progress) {
                const bool known = progress.phase == prepare::Progress::Phase::making;
                return given.progress(given.progress_context, known ? progress.done : 0, known ? progress.total : 0) !=
                       0;
            };
        }
        prepare::LocalWorkshop workshop{setup.translators(), [&]() -> vulkan::Builder& {
                                            return device != nullptr ? device->driver : throw Error{"none was given"};
                                        }};
        const prepare::Summary summary = game->game->precompile(std::move(order), workshop);
        log_summary(setup.log(), summary);
        write_struct(preheat_counts{.programs = summary.programs.all,
                                    .translated = summary.translated,
                                    .reused = summary.reused,
                                    .failed = summary.programs.failed,
                                    .unsupported = summary.programs.unsupported,
                                    .needs_pipeline = summary.programs.needs_pipeline,
                                    .built = summary.built},
                     counts);
        if (summary.stopped) {
            throw Error{"stopped as asked; what is done is kept", PREHEAT_STOPPED};
        }
    });
}
