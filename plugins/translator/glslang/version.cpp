#include "version.hpp"

#include "source.hpp"

#include <algorithm>

namespace preheat::translator {
namespace {

// Those that Vulkan allows. All have three digits, so they compare as text.
constexpr std::array desktop_versions{"140", "150", "330", "400", "410", "420", "430", "440", "450", "460"};
constexpr std::array es_versions{"310", "320"};

struct Minimum {
    std::string_view desktop;
    std::string_view es; // Empty if ES lacks the stage.
};

Minimum minimum_for(preheat_stage_kind stage) {
    switch (stage) {
    case PREHEAT_STAGE_VERTEX:
    case PREHEAT_STAGE_FRAGMENT:
        return {"140", "310"};
    case PREHEAT_STAGE_TESS_CONTROL:
    case PREHEAT_STAGE_TESS_EVALUATION:
    case PREHEAT_STAGE_GEOMETRY:
        return {"150", "310"};
    case PREHEAT_STAGE_COMPUTE:
        return {"420", "310"};
    case PREHEAT_STAGE_TASK:
    case PREHEAT_STAGE_MESH:
        return {"450", "320"};
    default:
        return {"460", ""};
    }
}

} // namespace

std::string_view version_directive(std::string_view text) {
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        if (is_directive(line, "version")) {
            return {line.front().data(), line.back().data() + line.back().size()};
        }
    }
    return {};
}

Status check_version(std::string_view directive, preheat_stage_kind stage) {
    Tokens tokens;
    Lexer{directive}.next_line(tokens);
    tokens.resize(4);
    const std::string_view number = tokens[2];
    const std::string_view profile = tokens[3];
    const auto is_in = [&](const auto& versions, std::string_view least) {
        return !least.empty() && number >= least && std::count(versions.begin(), versions.end(), number) != 0;
    };
    const auto [desktop, es] = minimum_for(stage);
    if (profile == "es"
            ? is_in(es_versions, es)
            : is_in(desktop_versions, desktop) && (profile.empty() || (profile == "core" && number != "140"))) {
        return {};
    }
    return failure("#version " + std::string{number} + (profile.empty() ? "" : " ") + std::string{profile} +
                   " is not valid for Vulkan: this stage needs core GLSL " + std::string{desktop} + " to " +
                   desktop_versions.back() + (es.empty() ? "" : ", or at least " + std::string{es} + " es"));
}

} // namespace preheat::translator
