// <preheat/device.h>
#include "host/core/config/host_settings.hpp"
#include "host/frontends/api/boundary.hpp"
#include "host/frontends/api/handles.hpp"
#include "host/vulkan/device/physical_device.hpp"
#include "host/vulkan/pipelines/layouts.hpp"

using namespace preheat;
using namespace preheat::api;

namespace {

constexpr size_t max_name_bytes = 256;

vulkan::PhysicalDevice gpu_of(const preheat_gpu* gpu) {
    const preheat_gpu given = read_struct(&required(gpu, "gpu"));
    if (given.get_proc_addr == nullptr || given.instance == VK_NULL_HANDLE || given.physical_device == VK_NULL_HANDLE) {
        refuse("`gpu` needs its get_proc_addr, instance and physical_device");
    }
    vulkan::PhysicalDevice physical{given.get_proc_addr, given.instance,
                                    required(given.application, "gpu->application"), given.physical_device};
    physical.require_version_1_1();
    return physical;
}

preheat_pipeline::Stages stages_of(std::span<preheat_stage* const> stages) {
    preheat_pipeline::Stages requested(stages.size());
    std::ranges::transform(stages, requested.begin(),
                           [](const preheat_stage* stage) { return required(stage, "stage").stage; });
    return requested;
}

// Without its kind, nothing tells which of a create info's pointers may be read.
preheat_stage_kind kind_of(runtime::RequestedStage& stage, const VkPipelineShaderStageCreateInfo& info,
                           preheat_device& device) {
    return stage.kind() != PREHEAT_STAGE_UNKNOWN ? stage.kind()
                                                 : device.pipelines.kind_of(code_of(*stage.get(true)), info);
}

std::vector<runtime::Code> translate_now(const preheat_pipeline::Stages& stages) {
    std::vector<runtime::Code> code(stages.size());
    std::ranges::transform(stages, code.begin(), [](const auto& stage) { return code_of(*stage->get(true)); });
    return code;
}

std::shared_ptr<preheat_pipeline> from_draft(preheat_device& device, Bytes draft,
                                             const preheat_pipeline::Stages& stages) {
    // If all its code is translated, errors are reported by this call, and an equal pipeline is found.
    const bool has_code = std::ranges::all_of(stages, [](const auto& stage) { return stage->peek() != nullptr; });
    const auto target = has_code ? device.pipelines.declare(draft, translate_now(stages), true) : nullptr;
    auto pipeline = std::make_shared<preheat_pipeline>(device, std::move(draft), stages);
    if (target != nullptr) {
        pipeline->advance(frame::Pipeline::Effort::full, frame::Pipeline::Goal::translated);
    }
    return pipeline;
}

// Without a `draft`, the pipeline is created now, as the game has given it.
template <class Info>
preheat_pipeline* declare(preheat_device& device, const Info& info, std::optional<Bytes> draft,
                          const preheat_pipeline::Stages& stages) {
    const bool is_created_now = !draft;
    const auto pipeline = draft ? from_draft(device, std::move(*draft), stages)
                                : std::make_shared<preheat_pipeline>(
                                      device, device.pipelines.create_as_given(info, translate_now(stages)), stages);
    preheat_pipeline* handle = device.declarations.add(pipeline);
    if (is_created_now) {
        // The game has waited for it, so it counts as late.
        device.session.frames().wait(*pipeline);
    }
    if (handle == pipeline.get()) {
        device.session.declared(*pipeline, vulkan::takes_reflected_layout(info) ||
                                               device.driver.profile().conventions.own_layouts);
    }
    return handle;
}

void log_summary(const Log& log, const precompile::Summary& summary) {
    for (const std::string& problem : summary.problems) {
        log.warn("{}", problem);
    }
    for (const precompile::Outcome& remark : summary.remarks) {
        if (remark.verdict >= precompile::Verdict::failed) {
            log.warn("{}: {}", remark.path, remark.reason);
        } else {
            log.info("{}: {}", remark.path, remark.reason);
        }
    }
}

} // namespace

preheat_device::preheat_device(preheat_game& game, PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice handle,
                               vulkan::DeviceProfile profile, bool other_features)
    : owner(game), has_other_features(other_features), driver(get_proc_addr, handle, std::move(profile)),
      preloaded(game.setup.preload_bytes()),
      pipelines(driver, preloaded, game.game->store(), game.game->usage(), game.setup.log(),
                game.setup.enabled() ? vulkan::Checks::known : vulkan::Checks::none,
                game.setup.config().flag(config::host_settings().optimised_link)),
      session(*game.game, game.setup, *game.policies, driver, pipelines.libraries(), preloaded) {}

preheat_status preheat_complete_device_info(preheat_game* game, const preheat_gpu* gpu, VkDeviceCreateInfo* info) {
    return guarded([&] {
        const vulkan::FeatureSet advice = gpu_of(gpu).advice(required(game, "game").setup.vulkan_options());
        auto& editor = game->device_info_editors.emplace_back(required(info, "info"),
                                                              vulkan::DeviceInfoEditor::ChainedStructs::written);
        editor.add_all(advice);
        *info = editor.info();
    });
}

preheat_status preheat_attach(preheat_game* game, const preheat_gpu* gpu, const VkDeviceCreateInfo* info,
                              VkDevice handle, preheat_device** device) {
    return guarded([&] {
        required(device, "device") = nullptr;
        if (handle == VK_NULL_HANDLE) {
            refuse("`handle` is null");
        }
        const vulkan::PhysicalDevice physical = gpu_of(gpu);
        const vulkan::Options options = required(game, "game").setup.vulkan_options();
        const vulkan::DeviceChoice choice = physical.choice(required(info, "info"), options);
        game->game->remember(choice);
        const bool has_other_features =
            vulkan::features_in_key(choice.enabled) != vulkan::features_in_key(physical.advice(options));
        *device = new preheat_device{*game, physical.get_device_proc_addr(), handle, physical.profile(*info, options),
                                     has_other_features};
        ++game->attached_devices;
    });
}

preheat_status preheat_detach(preheat_device* device) {
    if (device == nullptr) {
        return PREHEAT_OK;
    }
    return guarded([&] {
        preheat_game& game = device->owner;
        const std::chrono::seconds longest_wait{game.setup.config().number(config::host_settings().close_wait_s)};
        if (!device->session.close(std::chrono::steady_clock::now() + longest_wait)) {
            throw Error{format("a worker is still busy after {} s, so nothing is freed. Do not destroy the device.",
                               longest_wait.count()),
                        PREHEAT_BUSY};
        }
        delete device;
        --game.attached_devices;
    });
}

preheat_status preheat_describe(preheat_device* device, uint64_t handle, const void* create_info) {
    return guarded([&] {
        const auto& info = required(static_cast<const VkBaseInStructure*>(create_info), "create_info");
        required(device, "device").pipelines.objects().add(handle, &info);
    });
}

preheat_status preheat_declare_graphics(preheat_device* device, preheat_stage* const* stages, uint32_t stage_count,
                                        const VkGraphicsPipelineCreateInfo* info, preheat_pipeline** pipeline) {
    return guarded([&] {
        required(pipeline, "pipeline") = nullptr;
        const auto requested = stages_of({&required(stages, "stages"), stage_count});
        VkGraphicsPipelineCreateInfo given = required(info, "info");
        given.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
        std::vector<preheat_stage_kind> kinds(stage_count);
        for (size_t i = 0; i != stage_count; ++i) {
            kinds[i] =
                kind_of(*requested[i], given.pStages != nullptr ? given.pStages[i] : VkPipelineShaderStageCreateInfo{},
                        required(device, "device"));
        }
        *pipeline = declare(required(device, "device"), given, required(device, "device").pipelines.draft(given, kinds),
                            requested);
    });
}

preheat_status preheat_declare_compute(preheat_device* device, preheat_stage* stage,
                                       const VkComputePipelineCreateInfo* info, preheat_pipeline** pipeline) {
    return guarded([&] {
        required(pipeline, "pipeline") = nullptr;
        VkComputePipelineCreateInfo given = info != nullptr ? *info : VkComputePipelineCreateInfo{};
        given.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
        const auto requested = stages_of({&stage, 1});
        *pipeline =
            declare(required(device, "device"), given, required(device, "device").pipelines.draft(given), requested);
    });
}

void preheat_release_pipeline(preheat_pipeline* pipeline) {
    if (pipeline != nullptr) {
        preheat_device& device = pipeline->owner();
        guarded([&] {
            for (auto& unused : device.declarations.release(*pipeline)) {
                device.session.released(std::move(unused));
            }
        });
    }
}

preheat_pipeline* preheat_find_pipeline(const preheat_device* device, VkPipeline handle) {
    return device != nullptr ? device->declarations.find(handle) : nullptr;
}

void preheat_name_pipeline(preheat_pipeline* pipeline, const char* name) {
    guarded([&] {
        required(pipeline, "pipeline")
            .set_name(std::string{std::string_view{&required(name, "name")}.substr(0, max_name_bytes)});
    });
}

VkPipelineLayout preheat_pipeline_layout(const preheat_pipeline* pipeline) {
    const SharedPipeline* target = pipeline != nullptr ? pipeline->target() : nullptr;
    return target != nullptr ? target->properties().layout.handle : VK_NULL_HANDLE;
}

VkDescriptorSetLayout preheat_pipeline_set_layout(const preheat_pipeline* pipeline, uint32_t set) {
    const SharedPipeline* target = pipeline != nullptr ? pipeline->target() : nullptr;
    const auto* sets = target != nullptr ? &target->properties().layout.sets : nullptr;
    return sets != nullptr && set < sets->size() ? (*sets)[set] : VK_NULL_HANDLE;
}

preheat_status preheat_precompile(preheat_game* game, preheat_device* device, const preheat_precompile_options* options,
                                  preheat_counts* counts) {
    return guarded([&] {
        const preheat_precompile_options given = read_struct(options);
        const runtime::Setup& setup = required(game, "game").setup;
        if (game->game->store().backend() == nullptr) {
            setup.log().info("there is no cache, so nothing is precompiled");
            return write_struct(preheat_counts{}, counts);
        }
        precompile::Options chosen{.roots = read_list<std::filesystem::path>(given.paths),
                                   .jobs = given.jobs != 0 ? given.jobs : setup.jobs()};
        if (given.progress != nullptr) {
            chosen.progress = [&](const precompile::Progress& progress) {
                const bool known = progress.phase == precompile::Progress::Phase::compiling;
                return given.progress(given.progress_context, known ? progress.done : 0, known ? progress.total : 0) !=
                       0;
            };
        }
        precompile::LocalExecutor executor{setup.translators(), [&]() -> vulkan::PipelineBuilder& {
                                               return device != nullptr ? device->pipelines.libraries()
                                                                        : throw Error{"none was given"};
                                           }};
        const precompile::Summary summary =
            game->game->precompile(std::move(chosen), std::array{game->game->context(executor)});
        log_summary(setup.log(), summary);
        write_struct(preheat_counts{.programs = summary.programs.all,
                                    .translated = summary.translated,
                                    .reused = summary.reused,
                                    .failed = summary.programs.all_failures(),
                                    .unsupported = summary.programs.unsupported,
                                    .needs_pipeline = summary.programs.needs_pipeline,
                                    .built = summary.built},
                     counts);
        if (summary.stopped) {
            throw Error{"stopped as asked; what is done is kept", PREHEAT_STOPPED};
        }
    });
}
