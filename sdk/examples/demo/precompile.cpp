#include "archive.hpp"
#include "commands.hpp"
#include "preheat_pipelines.hpp"

#include <boost/json/object.hpp>

namespace demo {

// Scanning finds a game's stages, but only the game knows its own layouts and which stages make a whole pipeline.
boost::json::object precompile(const Options& options) {
    const uint32_t material_count = read_material_count(options.folder);
    PreheatPipelines preheat{options};
    const Gpu gpu{preheat, {}};

    for (const FixedPipeline& fixed : fixed_pipelines) {
        preheat.from_files(fixed, options.folder / "shaders");
    }
    ArchiveReader archive{options.folder / archive_name};
    for (uint32_t index = 0; index < material_count; ++index) {
        preheat.from_memory(look_of_material(index), archive.next(), archive.includes());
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
