#include "compiler.hpp"
#include "find.hpp"
#include "text.hpp"
#include "version.hpp"

#include <charconv>

namespace preheat::translator {
namespace {

class Glslang {
public:
    static constexpr const char* formats = "glsl|hlsl";
    static constexpr TextSetting preamble{
        .key = "preamble",
        .label = "Preamble",
        .help = "Text that is inserted before every source, as the game would, with \\n between its lines. A #version "
                "line in it applies to sources that have none."};
    static constexpr TextSetting macros{.key = "macros",
                                        .label = "Macros",
                                        .help = "Macros that are defined unless the game says otherwise, such as "
                                                "\"LIGHTS=4, FOG\". A name without a value is defined as 1."};
    static constexpr TextSetting open_macros{
        .key = "open_macros",
        .label = "Open macros",
        .help = "Macros that the game turns on and off. Shaders are precompiled both with and without each of them."};
    static constexpr TextSetting target{
        .key = "target",
        .fallback = "vulkan1.1",
        .choices = "vulkan1.0|vulkan1.1|vulkan1.2|vulkan1.3|vulkan1.4",
        .label = "Target",
        .help = "The Vulkan version to translate for. Task, mesh and ray tracing stages get at least SPIR-V 1.4."};
    static constexpr BoolSetting auto_bind{.key = "auto_bind",
                                           .label = "Automatic bindings",
                                           .help = "Whether to assign bindings and locations to GLSL resources, inputs "
                                                   "and outputs that have none. This is always done for HLSL."};
    static constexpr BoolSetting relaxed{.key = "relaxed",
                                         .label = "Accept OpenGL sources",
                                         .help = "Whether to accept OpenGL features in GLSL, such as uniforms outside "
                                                 "a block and gl_VertexID. Such sources usually need auto_bind too."};
    static constexpr TextSetting register_shifts{
        .key = "register_shifts",
        .label = "HLSL register shifts",
        .help = "The offset that is added to each type of HLSL register to get its binding, such as \"t=16, s=32, "
                "u=48\". Without offsets, b0, t0, s0 and u0 are all binding 0."};
    static constexpr TextSetting file_formats{
        .key = "file_formats",
        .label = "File formats",
        .help =
            "The format of the files whose names match a pattern, and perhaps their stage, such as \"*.shader=hlsl, "
            "*.vprog=glsl:vertex, *_inc.frag=none\". The first pattern that matches counts."};

    explicit Glslang(const Settings& settings)
        : m_options{.vulkan_minor = settings.get(target).back() - '0',
                    .optimize = settings.get(optimize_setting),
                    .auto_bind = settings.get(auto_bind),
                    .relaxed = settings.get(relaxed)} {
        read_preamble(settings.get(preamble));
        read_macros(settings);
        read_shifts(settings.get(register_shifts));
        read_file_formats(settings.get(file_formats));
    }

    Status start() { return m_refusal; }

    Status find(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) const {
        return find_sources(piece, m_file_formats, finds, resume);
    }

    Status translate(const preheat_program& program, const Questions& host, const preheat_stage_sinks& stage) const {
        Words module;
        Status status = m_compiler.compile(program, m_options, host, module);
        if (status.ok()) {
            write(stage.spirv, bytes_in(module));
        }
        return status;
    }

private:
    void refuse(const TextSetting& setting, const ListItem& item, const char* expected) {
        const std::string text = item.name + (item.value ? "=" + *item.value : "");
        m_refusal = failure(std::string{setting.key} + ": \"" + text + "\" is not " + expected, PREHEAT_INVALID);
    }

    void read_preamble(std::string text) {
        for (size_t at = text.find("\\n"); at != std::string::npos; at = text.find("\\n", at)) {
            text.replace(at, 2, "\n");
        }
        if (const std::string_view version = version_directive(text); !version.empty()) {
            m_options.version_line = std::string{version} + "\n";
            text.erase(version.data() - text.data(), version.size());
        }
        m_options.preamble = std::move(text);
    }

    void read_macros(const Settings& settings) {
        for (const ListItem& item : parse_list(settings.get(macros))) {
            if (!is_askable(item.name)) {
                refuse(macros, item, "NAME or NAME=VALUE, with a name that GLSL does not reserve");
            }
            m_options.macros[item.name].value = item.value.value_or("1");
        }
        for (const ListItem& item : parse_list(settings.get(open_macros))) {
            if (!is_askable(item.name) || item.value) {
                refuse(open_macros, item, "a macro's bare name, or GLSL reserves it");
            }
            m_options.macros[item.name].is_open = true;
        }
    }

    void read_shifts(const std::string& list) {
        for (const ListItem& item : parse_list(lower_case(list))) {
            const std::string value = item.value.value_or("");
            uint16_t shift = 0;
            const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), shift);
            if (item.name.size() != 1 || item.name.find_first_of("bstu") != 0 || error != std::errc{} || *end != '\0') {
                refuse(register_shifts, item, "b, s, t or u with a number up to 65535, such as t=16");
            }
            m_options.register_shifts[item.name[0]] = shift;
        }
    }

    void read_file_formats(const std::string& list) {
        for (const ListItem& item : parse_list(list)) {
            if (const auto format = read_file_format(item.name, item.value.value_or(""))) {
                m_file_formats.push_back(*format);
            } else {
                refuse(file_formats, item,
                       "a pattern without folders, and then glsl, hlsl or none with an optional stage, such as "
                       "*.vprog=glsl:vertex");
            }
        }
    }

    Options m_options;
    std::vector<FileFormat> m_file_formats;
    Status m_refusal;
    Compiler m_compiler;
};

} // namespace
} // namespace preheat::translator

using namespace preheat::translator;
PREHEAT_TRANSLATOR(Glslang, "glslang", PREHEAT_VERSION, Glslang::preamble, Glslang::macros, Glslang::open_macros,
                   Glslang::target, optimize_setting, Glslang::auto_bind, Glslang::relaxed, Glslang::register_shifts,
                   Glslang::file_formats)
