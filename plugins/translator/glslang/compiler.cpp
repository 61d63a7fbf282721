#include "compiler.hpp"

#include "find.hpp"
#include "hlsl_dialect.hpp"
#include "hlsl_outline.hpp"
#include "includes.hpp"
#include "messages.hpp"
#include "version.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>

namespace preheat::translator {
namespace {

// glslang counts its users, but starting and ending at the same time is a race.
std::mutex glslang_lifetime;

// By preheat_stage_kind, from PREHEAT_STAGE_VERTEX.
constexpr std::array languages{EShLangVertex,   EShLangTessControl, EShLangTessEvaluation, EShLangGeometry,
                               EShLangFragment, EShLangCompute,     EShLangTask,           EShLangMesh,
                               EShLangRayGen,   EShLangIntersect,   EShLangAnyHit,         EShLangClosestHit,
                               EShLangMiss,     EShLangCallable};

// By Vulkan's minor version.
constexpr std::array clients{glslang::EShTargetVulkan_1_0, glslang::EShTargetVulkan_1_1, glslang::EShTargetVulkan_1_2,
                             glslang::EShTargetVulkan_1_3, glslang::EShTargetVulkan_1_4};
constexpr std::array spirv_versions{glslang::EShTargetSpv_1_0, glslang::EShTargetSpv_1_3, glslang::EShTargetSpv_1_5,
                                    glslang::EShTargetSpv_1_6, glslang::EShTargetSpv_1_6};

constexpr int dialect_version = 100; // Of GL_KHR_vulkan_glsl.

struct Source {
    std::string converted;
    std::string_view text;
    std::string_view version_line; // Empty if the text has its own.
    bool is_hlsl = false;
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    std::string entry;
};

Status read_source(const preheat_program& program, const Options& options, Source& source) {
    source.text = view(program.bytes);
    if (Status status = decode_source(source.text, source.converted); !status.ok()) {
        return status;
    }
    if (source.text.empty()) {
        return failure("the source is empty");
    }
    // glslang refuses an #include on a last line that has no end.
    if (!source.text.ends_with('\n')) {
        source.converted = std::string{source.text} + '\n';
        source.text = source.converted;
    }
    source.is_hlsl = std::string_view{program.format} == "hlsl";
    source.entry = program.entry != nullptr && *program.entry != '\0' ? program.entry : "main";
    source.stage = program.stage != PREHEAT_STAGE_UNKNOWN ? program.stage : pragma_stage(source.text);
    if (source.stage == PREHEAT_STAGE_UNKNOWN || source.stage > languages.size()) {
        return failure("the source's stage is not known. Give one, or add #pragma shader_stage(...).");
    }
    if (source.is_hlsl) {
        // glslang's HLSL parser would make modules without the stage's capability or execution modes.
        return source.stage < PREHEAT_STAGE_TASK
                   ? Status{}
                   : failure(std::string{"glslang has no task, mesh or ray tracing stages in HLSL. "} + hlsl_remedy);
    }
    if (source.entry != "main") {
        return failure("a GLSL program starts at \"main\", so it cannot have the entry \"" + source.entry + "\"");
    }
    // That is invalid, and glslang 15 crashes instead of saying so.
    if (const std::string name{block_named_like_a_function(source.text)}; !name.empty()) {
        return failure("'" + name + "' : a block has the name of a function");
    }
    if (const std::string_view own = version_directive(source.text); !own.empty()) {
        return check_version(own, source.stage);
    }
    source.version_line = options.version_line;
    if (source.version_line.empty()) {
        return failure(HlslOutline{source.text}.is_surely_hlsl()
                           ? "it is HLSL, but was given the format \"glsl\". Give it the format \"hlsl\"."
                           : "there is no #version line. If the game adds one, put it in translator.glslang.preamble. "
                             "If the file is HLSL, name it in translator.glslang.file_formats.");
    }
    return check_version(source.version_line, source.stage);
}

void configure(glslang::TShader& shader, const Source& source, const Options& options) {
    int minor = options.vulkan_minor;
    auto spirv_version = spirv_versions.at(minor);
    if (source.stage >= PREHEAT_STAGE_TASK) {
        minor = std::max(minor, 1);
        spirv_version = std::max(spirv_version, glslang::EShTargetSpv_1_4);
    }
    shader.setEnvInput(source.is_hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, shader.getStage(),
                       glslang::EShClientVulkan, dialect_version);
    shader.setEnvClient(glslang::EShClientVulkan, clients.at(minor));
    shader.setEnvTarget(glslang::EShTargetSpv, spirv_version);
    // In HLSL a register is optional.
    shader.setAutoMapBindings(options.auto_bind || source.is_hlsl);
    shader.setAutoMapLocations(options.auto_bind || source.is_hlsl);
    if (!source.is_hlsl) {
        if (options.relaxed) {
            shader.setEnvInputVulkanRulesRelaxed();
        }
        return;
    }
    shader.setEntryPoint(source.entry.c_str());
    shader.setHlslIoMapping(true);
    for (const auto& [letter, shift] : options.register_shifts) {
        shader.setShiftBinding(letter == 'b'   ? glslang::EResUbo
                               : letter == 's' ? glslang::EResSampler
                               : letter == 't' ? glslang::EResTexture
                                               : glslang::EResUav,
                               shift);
    }
}

Status generate(glslang::TShader& shader, const Source& source, const Options& options, EShMessages rules,
                Words& module) {
    glslang::TProgram linked;
    linked.addShader(&shader);
    const bool is_linked = linked.link(rules) && (!(options.auto_bind || source.is_hlsl) || linked.mapIO());
    // For HLSL glslang words this as a warning.
    if (std::string_view{linked.getInfoLog()}.find("Entry point not found") != std::string_view::npos) {
        return failure("there is no function \"" + source.entry + "\" to start at");
    }
    if (!is_linked) {
        return failure(errors_in(linked.getInfoLog()));
    }
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*linked.getIntermediate(shader.getStage()), module, &logger);
    const std::string log = logger.getAllMessages();
    const size_t trouble = std::min(log.find("Missing functionality: "), log.find("error: "));
    if (trouble != std::string::npos) {
        return failure("glslang cannot express this in SPIR-V: " +
                       log.substr(trouble, log.find('\n', trouble) - trouble));
    }
    return {};
}

EShMessages rules_for(const Source& source) {
    return static_cast<EShMessages>(
        EShMsgSpvRules | EShMsgVulkanRules |
        (source.is_hlsl ? EShMsgReadHlsl | EShMsgHlslOffsets | EShMsgHlslLegalization : EShMsgDefault));
}

std::string preamble_for(const Source& source, const Options& options, const Macros& macros) {
    std::string preamble = source.is_hlsl ? "" : "#extension GL_GOOGLE_include_directive : enable\n";
    preamble += macros.definitions();
    if (!options.preamble.empty()) {
        preamble += std::string{"#line 1 \""} + preamble_name + "\"\n" + options.preamble + "\n";
    }
    return preamble;
}

// A glslang::TShader, with the strings that it points at. glslang counts the lines of each string from 1.
class Shader {
public:
    // `source` and `text` outlive this object.
    Shader(const Source& source, const Options& options, std::string preamble, std::string_view text)
        : m_preamble(std::move(preamble)), m_strings{source.version_line.data(), text.data()},
          m_sizes{static_cast<int>(source.version_line.size()), static_cast<int>(text.size())},
          m_shader(languages.at(source.stage - PREHEAT_STAGE_VERTEX)) {
        const int first = source.version_line.empty() ? 1 : 0;
        m_shader.setStringsWithLengthsAndNames(&m_strings.at(first), &m_sizes.at(first), &names.at(first), 2 - first);
        m_shader.setPreamble(m_preamble.c_str());
        configure(m_shader, source, options);
    }

    glslang::TShader& get() { return m_shader; }

private:
    static constexpr std::array names{preamble_name, source_name};

    std::string m_preamble;
    std::array<const char*, 2> m_strings;
    std::array<int, 2> m_sizes;
    glslang::TShader m_shader;
};

// The source with its preamble, includes and macros expanded. Empty if that fails, for the parser to say why.
std::string preprocessed(const Source& source, const Options& options, const Macros& macros, Includes& includes) {
    const std::string text = (std::string{"#line 1 \""} + source_name + "\"\n").append(source.text);
    std::string expanded;
    bool is_whole = false;
    do {
        Shader shader{source, options, preamble_for(source, options, macros), text};
        includes.begin_parse();
        try {
            is_whole = shader.get().preprocess(GetDefaultResources(), dialect_version, ENoProfile, false, false,
                                               rules_for(source), &expanded, includes);
        } catch (const std::length_error&) {
            return {}; // glslang indents each line by its first token's column less one, without checking for 0.
        }
    } while (includes.found_new_macro());
    return is_whole ? expanded : std::string{};
}

Status parse_and_generate(const Source& source, const Options& options, const Questions& host, Words& module) {
    Macros macros{options.macros, host};
    macros.read(options.preamble);
    macros.read(source.text);
    Includes includes{host, macros};

    const std::string expanded = source.is_hlsl ? preprocessed(source, options, macros, includes) : std::string{};
    AdaptedHlsl adapted;
    if (Status status = adapt_hlsl(expanded, adapted); !status.ok()) {
        return status;
    }
    while (true) {
        Shader shader = adapted.text.empty()
                            ? Shader{source, options, preamble_for(source, options, macros), source.text}
                            : Shader{source, options, "", adapted.text};
        includes.begin_parse();
        const bool parsed =
            shader.get().parse(GetDefaultResources(), dialect_version, false, rules_for(source), includes);
        if (includes.found_new_macro()) {
            continue;
        }
        if (!parsed) {
            std::string errors = errors_in(shader.get().getInfoLog());
            return failure(expanded.empty() ? errors : with_advice(std::move(errors), cause_of_errors(expanded)));
        }
        const Status status = generate(shader.get(), source, options, rules_for(source), module);
        return status.ok() ? join_buffer_arrays(adapted.buffer_arrays, module) : status;
    }
}

bool has_shared_binding(const Words& module) {
    std::map<uint32_t, std::pair<uint32_t, uint32_t>> places; // Set and binding, by variable.
    for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
        if (opcode == SpvOpDecorate && words[2] == SpvDecorationDescriptorSet) {
            places[words[1]].first = words[3];
        } else if (opcode == SpvOpDecorate && words[2] == SpvDecorationBinding) {
            places[words[1]].second = words[3];
        }
    });
    std::set<std::pair<uint32_t, uint32_t>> taken;
    return std::any_of(places.begin(), places.end(),
                       [&](const auto& place) { return !taken.insert(place.second).second; });
}

} // namespace

Compiler::~Compiler() {
    const std::lock_guard lock{glslang_lifetime};
    if (m_started) {
        glslang::FinalizeProcess();
    }
}

void Compiler::start_glslang() const {
    const std::lock_guard lock{glslang_lifetime};
    m_started = m_started || glslang::InitializeProcess();
}

Status Compiler::compile(const preheat_program& program, const Options& options, const Questions& host,
                         Words& module) const {
    Source source;
    Status status = read_source(program, options, source);
    if (!status.ok()) {
        return status;
    }
    start_glslang();
    if (status = parse_and_generate(source, options, host, module); !status.ok()) {
        return status;
    }
    // glslang numbers only the resources in use and leaves the others at binding 0, where no layout could hold them.
    const bool must_drop = (options.auto_bind || source.is_hlsl) && has_shared_binding(module);
    status = run_passes(module, {.legalize = source.is_hlsl, .drop_unused_resources = must_drop});
    if (status.ok()) {
        status = validate(module);
    }
    if (!status.ok() && source.is_hlsl) {
        status.message = with_advice(std::move(status.message), "glslang did not compile this HLSL correctly.");
    }
    if (!status.ok() || options.optimize == "off") {
        return status;
    }
    status = run_passes(module, {.optimize = options.optimize});
    return status.ok() ? validate(module) : status;
}

} // namespace preheat::translator
