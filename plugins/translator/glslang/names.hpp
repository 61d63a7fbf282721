// What the names of files and functions say about their language and stage.
#pragma once
#include <preheat/plugin.hpp>
#include <preheat/program.h>

#include <optional>
#include <vector>

namespace preheat::translator {

// These give PREHEAT_STAGE_UNKNOWN for any other text.
// "vertex", "ps", "raygeneration"
preheat_stage_kind stage_called(std::string_view word);
// "sky_vs", "vs_sky", "SkyVS", "vertex", "sky_vertex_shader", "VertexShader"
preheat_stage_kind stage_hinted_by(std::string_view stem);
// "VSMain", "main_ps", "PS"
preheat_stage_kind stage_of_function(std::string_view name);

enum class Language { none, glsl, hlsl, glsl_or_hlsl };

// An item of the setting `file_formats`.
struct FileFormat {
    std::string pattern; // In lower case, with * and ?.
    Language language = Language::none;
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
};

// `value` is "glsl", "hlsl" or "none", and may go on with a colon and a stage.
std::optional<FileFormat> read_file_format(std::string_view pattern, std::string_view value);

struct FileName {
    Language language = Language::none;
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    bool is_certain = false; // Else a header or another kind of file could have this name.
    bool is_shared_extension = false;
    const char* other_language = nullptr; // The name of a shading language that glslang does not read.
};

// The first of `formats` that matches `name` overrides what its extension says.
FileName read_file_name(std::string_view name, const std::vector<FileFormat>& formats);

} // namespace preheat::translator
