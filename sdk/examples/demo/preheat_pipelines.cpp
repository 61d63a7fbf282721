#include "preheat_pipelines.hpp"

#include "pipeline_state.hpp"

#include <console/agreement.hpp>
#include <preheat/menu.h>

#include <cstdio>
#include <cstdlib>

namespace demo {
namespace {

void require(preheat_status status, const std::string& subject) {
    if (status != PREHEAT_OK) {
        throw std::runtime_error(subject + ": " + preheat_last_error());
    }
}

const char* or_null(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
}

preheat_gpu describe_gpu(const Gpu& gpu) {
    return {sizeof(preheat_gpu), vkGetInstanceProcAddr, &gpu.application, gpu.instance, gpu.physical_device};
}

// A shader from memory has no folder that Preheat could look in, so the game answers for its includes.
struct Surroundings {
    std::filesystem::path folder;
    const Files& includes;

    static preheat_reply ask(void* context, const preheat_question* question, const preheat_sink* answer) {
        if (std::string_view{question->topic} != PREHEAT_TOPIC_INCLUDE) {
            return PREHEAT_REPLY_DEFAULT;
        }
        const auto& self = *static_cast<const Surroundings*>(context);
        const auto path = self.folder / question->name;
        const auto file = self.includes.find(path.lexically_normal().generic_string());
        if (file == self.includes.end()) {
            return PREHEAT_REPLY_NONE;
        }
        answer->write(answer->context, {file->second.data(), file->second.size()});
        return PREHEAT_REPLY_GIVEN;
    }
};

preheat_stage_kind kind_of(const std::filesystem::path& file) {
    return file.extension() == ".vert"   ? PREHEAT_STAGE_VERTEX
           : file.extension() == ".frag" ? PREHEAT_STAGE_FRAGMENT
                                         : PREHEAT_STAGE_COMPUTE;
}

bool bind(preheat_pipeline* pipeline, VkCommandBuffer commands, Target target) {
    if (target == Target::made_once) {
        return preheat_bind(pipeline, commands) == PREHEAT_OK;
    }
    preheat_draw_flags flags = PREHEAT_DRAW_TARGET_REDRAWN | PREHEAT_DRAW_NO_SHADER_STORES;
    flags |= target == Target::new_in_this_frame ? PREHEAT_DRAW_TARGET_NEW : 0;
    flags |= target == Target::read_back ? PREHEAT_DRAW_TARGET_READ_BACK : 0;
    return preheat_bind_draw(pipeline, commands, flags, nullptr) == PREHEAT_BOUND;
}

std::string spirv_in(const preheat_stage* stage) {
    const preheat_bytes spirv = preheat_stage_get(stage).spirv;
    return {static_cast<const char*>(spirv.data), spirv.size};
}

} // namespace

PreheatPipelines::PreheatPipelines(const Options& options)
    : m_wants_own_layouts(options.own_layouts), m_wants_own_device_info(options.own_device_info) {
    std::vector<const char*> overrides;
    overrides.reserve(options.overrides.size() + 4);
    for (const std::string& setting : options.overrides) {
        overrides.push_back(setting.c_str());
    }
    if (options.cold) {
        overrides.insert(overrides.end(), {"cache.backend=memory", "cache.shared=", "shaders.when_not_ready=wait"});
    }
    overrides.push_back(nullptr);

    const std::array<const preheat_library*, 2> linked_in{console_translator(), nullptr};
    const preheat_options settings{
        .struct_size = sizeof(preheat_options),
        .strict = 1,
        .game = or_null(options.game),
        .config_file = or_null(options.config_file),
        .cache_dir = or_null(options.cache_dir),
        .overrides = overrides.data(),
        .linked_in = options.console ? linked_in.data() : nullptr,
        .log = [](void*, preheat_log_level, const char* line) { std::fprintf(stderr, "preheat: %s\n", line); }};
    preheat_game* game = nullptr;
    const preheat_status status = preheat_open(&settings, &game);
    if (status == PREHEAT_INVALID) {
        throw WrongCall(preheat_last_error());
    }
    require(status, "opening Preheat");
    m_game.reset(game);
}

void PreheatPipelines::complete_device_info(const Gpu& gpu, VkDeviceCreateInfo& info) {
    if (!m_wants_own_device_info) {
        const preheat_gpu described = describe_gpu(gpu);
        require(preheat_complete_device_info(m_game.get(), &described, &info), gpu.name);
    }
}

void PreheatPipelines::attach(const Gpu& gpu, const VkDeviceCreateInfo& info) {
    const preheat_gpu described = describe_gpu(gpu);
    require(preheat_attach(m_game.get(), &described, &info, gpu.device, &m_device), gpu.name);
    if (m_wants_own_layouts) {
        m_own_layouts.emplace(gpu.device, [this](uint64_t handle, const void* create_info) {
            require(preheat_describe(m_device, handle, create_info), "describing a layout");
        });
    }
}

void PreheatPipelines::detach() {
    m_own_layouts.reset();
    if (preheat_detach(m_device) == PREHEAT_BUSY) {
        // The device cannot be destroyed under a worker, and all is saved.
        std::fprintf(stderr, "preheat-demo: %s\n", preheat_last_error());
        std::_Exit(1);
    }
    m_device = nullptr;
}

void PreheatPipelines::start(const std::filesystem::path& folder, Progress progress) {
    const std::string folder_text = folder.string();
    const std::array<const char*, 2> paths{folder_text.c_str()};
    const auto tell = [](void* context, uint64_t done, uint64_t total) -> uint32_t {
        return (*static_cast<Progress*>(context))(done, total) ? 1 : 0;
    };
    const preheat_start_options options{sizeof options, paths.data(), tell, &progress};
    require(preheat_start(m_device, &options), "starting play");
    preheat_hold(m_device);
    m_started = true;
}

void PreheatPipelines::enter_area(uint32_t area) {
    const std::string name = "terrace " + std::to_string(area + 1);
    const std::string next = "terrace " + std::to_string(area + 2);
    require(preheat_set_area(m_device, name.c_str(), std::array<const char*, 2>{next.c_str()}.data()), name);
}

bool PreheatPipelines::end_frame(std::chrono::microseconds frame_time) {
    return preheat_end_frame(m_device, static_cast<uint32_t>(frame_time.count()), 0) != 0;
}

PreheatPipelines::Stage PreheatPipelines::resolve(const std::filesystem::path& file) {
    preheat_stage* stage = nullptr;
    require(m_started ? preheat_request_file(m_game.get(), file.string().c_str(), kind_of(file), nullptr, &stage)
                      : preheat_resolve_file(m_game.get(), file.string().c_str(), nullptr, &stage),
            file.string());
    return {stage, preheat_stage_release};
}

PreheatPipelines::Stage PreheatPipelines::resolve(const PackedShader& shader, const Files& includes) {
    const preheat_program program{.struct_size = sizeof(preheat_program),
                                  .stage = kind_of(shader.path),
                                  .format = "glsl",
                                  .bytes = {shader.glsl.data(), shader.glsl.size()}};
    Surroundings surroundings{std::filesystem::path{shader.path}.parent_path(), includes};
    preheat_stage* stage = nullptr;
    if (m_started) {
        const preheat_snapshot snapshot{sizeof snapshot,
                                        {new Surroundings{surroundings}, Surroundings::ask},
                                        [](void* copy) { delete static_cast<Surroundings*>(copy); }};
        require(preheat_request(m_game.get(), &program, &snapshot, &stage), shader.path);
    } else {
        const preheat_answerer answerer{&surroundings, Surroundings::ask};
        require(preheat_resolve(m_game.get(), &program, &answerer, &stage), shader.path);
    }
    return {stage, preheat_stage_release};
}

Pipeline PreheatPipelines::declare(const Look& look, std::span<preheat_stage* const> stages, const std::string& name) {
    // A null handle asks for Preheat's layout.
    Layout layout = m_own_layouts ? m_own_layouts->of(look) : Layout{};
    preheat_pipeline* pipeline = nullptr;
    if (look.pass == Pass::bake) {
        const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                               .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                         .stage = VK_SHADER_STAGE_COMPUTE_BIT},
                                               .layout = layout.handle};
        require(preheat_declare_compute(m_device, stages[0], &info, &pipeline), name);
    } else {
        PipelineState state{look};
        state.info.layout = layout.handle;
        state.info.stageCount = static_cast<uint32_t>(stages.size());
        require(preheat_declare_graphics(m_device, stages.data(), state.info.stageCount, &state.info, &pipeline), name);
    }
    preheat_name_pipeline(pipeline, name.c_str());
    return {[pipeline, layout](VkCommandBuffer commands, Target target) mutable -> const Layout* {
                if (!bind(pipeline, commands, target)) {
                    return nullptr;
                }
                if (layout.handle == VK_NULL_HANDLE) {
                    layout.handle = preheat_pipeline_layout(pipeline);
                    layout.sets = {preheat_pipeline_set_layout(pipeline, 0), preheat_pipeline_set_layout(pipeline, 1)};
                }
                return &layout;
            },
            [pipeline] { preheat_hurry(pipeline); }};
}

Pipeline PreheatPipelines::from_files(const FixedPipeline& fixed, const std::filesystem::path& folder) {
    const Stage first = resolve(folder / fixed.files[0]);
    if (fixed.files[1] == nullptr) {
        return declare(fixed.look, std::array{first.get()}, fixed.files[0]);
    }
    const Stage second = resolve(folder / fixed.files[1]);
    return declare(fixed.look, std::array{first.get(), second.get()}, fixed.files[1]);
}

Pipeline PreheatPipelines::from_memory(const Look& look, const MaterialShaders& shaders, const Files& includes) {
    const Stage vertex = resolve(shaders.vertex, includes);
    const Stage fragment = resolve(shaders.fragment, includes);
    return declare(look, std::array{vertex.get(), fragment.get()}, shaders.fragment.path);
}

Pipeline PreheatPipelines::from_programs(const Look& look, std::span<const preheat_program> programs,
                                         const preheat_answerer& answerer, std::string_view state,
                                         const std::string& name) {
    std::vector<Stage> held;
    std::vector<preheat_stage*> stages;
    for (const preheat_program& program : programs) {
        preheat_stage* translated = nullptr;
        require(preheat_resolve(m_game.get(), &program, &answerer, &translated), name);
        held.emplace_back(translated, preheat_stage_release);

        const preheat_stage* previous = stages.empty() ? nullptr : stages.back();
        preheat_stage* finished = nullptr;
        require(preheat_finish(m_game.get(), translated, previous, {state.data(), state.size()}, &finished), name);
        held.emplace_back(finished, preheat_stage_release);
        stages.push_back(finished);
    }
    return declare(look, stages, name);
}

preheat_figures PreheatPipelines::figures() const {
    preheat_figures figures{.struct_size = sizeof(preheat_figures)};
    preheat_get_figures(m_game.get(), &figures);
    return figures;
}

preheat_play_figures PreheatPipelines::play_figures() const {
    preheat_play_figures figures{.struct_size = sizeof(preheat_play_figures)};
    preheat_get_play_figures(m_device, &figures);
    return figures;
}

std::string PreheatPipelines::setting(const std::string& name) const {
    std::map<std::string, std::string> values;
    const auto keep = [](void* all, const preheat_menu_item* item) {
        static_cast<decltype(values)*>(all)->emplace(item->name, item->value);
    };
    require(preheat_list_settings(m_game.get(), keep, &values), name);
    return values.at(name);
}

preheat_counts PreheatPipelines::precompile() {
    preheat_counts counts{.struct_size = sizeof(preheat_counts)};
    require(preheat_precompile(m_game.get(), m_device, nullptr, &counts), "precompiling");
    return counts;
}

std::string PreheatPipelines::spirv_of(const std::filesystem::path& file) {
    return spirv_in(resolve(file).get());
}

std::string PreheatPipelines::spirv_of(const PackedShader& shader, const Files& includes) {
    return spirv_in(resolve(shader, includes).get());
}

} // namespace demo
