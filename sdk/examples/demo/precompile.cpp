#include "commands.hpp"
#include "console_content.hpp"

#include <boost/json/object.hpp>

namespace demo {

// Scanning finds a game's stages, but only the game knows its own layouts and which stages make a whole pipeline.
boost::json::object precompile(const Options& options) {
    const uint32_t material_count = read_material_count(options.folder);
    PreheatPipelines preheat{options};
    const std::unique_ptr<Content> content = open_content(preheat, options, material_count);
    const Gpu gpu{preheat, {}};

    for (size_t fixed = 0; fixed < fixed_pipelines.size(); ++fixed) {
        content->fixed(static_cast<Fixed>(fixed));
    }
    for (uint32_t index = 0; index < material_count; ++index) {
        content->material(index);
    }

    const preheat_counts counts = preheat.precompile();
    return {{"device", gpu.name},
            {"programs", counts.programs},
            {"translated", counts.translated},
            {"reused", counts.reused},
            {"failed", counts.failed},
            {"unsupported", counts.unsupported},
            {"needs_pipeline", counts.needs_pipeline},
            {"built", counts.built}};
}

} // namespace demo
