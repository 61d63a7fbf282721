#pragma once
#include "host/core/base/program.hpp"
#include "host/tools/recipe/input_hashes.hpp"
#include "host/tools/recipe/step_cache.hpp"

namespace preheat::recipe {

// Translates where a crash or a hang does no harm. Either, like a failure, is an Error. [any thread]
using Translate = std::function<Stage(const Program&, const Answerer&, std::chrono::seconds time_limit)>;

// Runs each step in a fresh folder, and adds what it wrote to the tree. [any thread]
class StepRunner {
public:
    struct Settings {
        std::filesystem::path scratch;
        std::filesystem::path logs;
        bool takes_cached = false;
        Translate translate;
    };

    enum class Outcome { ran, cached, skipped };

    // The references outlive this object.
    StepRunner(Settings settings, InputHashes& input_hashes, StepCache& cache);

    // `number` is this step's alone. A failure is an Error with the step's name, its log's name and that log's tail.
    Outcome run(const Step& step, size_t number);

private:
    // Returns why it failed, if it did.
    std::optional<std::string> execute(const Step& step, const files::Manifest& reads,
                                       const std::filesystem::path& folder, const std::filesystem::path& log);
    void translate(const Step& step, const files::Manifest& reads, const std::filesystem::path& folder) const;
    [[nodiscard]] std::optional<std::string> problem_with_output(const Step& step, const files::Manifest& written,
                                                                 const std::filesystem::path& folder) const;
    void accept(const Step& step, const files::Manifest& written, const std::filesystem::path& folder);

    const Settings m_settings;
    InputHashes& m_input_hashes;
    StepCache& m_cache;
};

} // namespace preheat::recipe
