#pragma once
#include "host/tools/recipe/step_runner.hpp"
#include "host/tools/recipe/tool_download.hpp"

namespace preheat::recipe {

struct BuildOptions {
    enum class Mode {
        build,  // Runs every step.
        update, // Keeps an output that is current, and else runs the steps that the cache lacks.
        reuse,  // Fails unless the output is current, and changes nothing.
    };

    std::filesystem::path recipe;
    std::filesystem::path output;
    Mode mode = Mode::build;
    std::string preset;
    std::vector<std::string> inputs;     // "NAME=PATH"
    std::vector<std::string> parameters; // "NAME=VALUE"
    unsigned jobs = 1;
};

// What a build needs from the rest of the program.
struct BuildContext {
    const Log& log;
    std::filesystem::path cache_folder;
    std::function<std::unique_ptr<store::Backend>()> open_cache; // Called only if there are steps to run.
    std::function<Hash(const std::string& format)> translator_identity;
    Translate translate;
    std::function<void(const std::string& line)> tell;             // Why it builds, and that it waits.
    std::function<void(size_t steps_done, size_t steps)> progress; // [any thread]
    std::filesystem::path downloads_folder;
    DownloadTool download; // Empty unless the user allows downloads.
};

struct Built {
    files::Stamp stamp;
    bool reused = false;
    std::string reason; // Why an update built.
    size_t ran = 0;
    size_t cached = 0;
    size_t skipped = 0;
    std::filesystem::path logs;
};

// Holds a folder of steps' logs for each output.
std::filesystem::path logs_folder(const std::filesystem::path& cache_folder);

// A wrong call or recipe is an Error with the code PREHEAT_INVALID, and has changed nothing.
Built build(const BuildOptions& options, const BuildContext& context);

} // namespace preheat::recipe
