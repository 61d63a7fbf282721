#pragma once
#include "host/core/base/log.hpp"
#include "host/core/base/program.hpp"
#include "host/core/config/config.hpp"
#include "host/shaders/translate/include_files.hpp"

#include <map>

namespace preheat::translate {

// Answers a translator's questions when no game does: from the configuration, and otherwise from the files beside the
// program and the translator's fallbacks. [any thread]
class DefaultAnswers {
public:
    // `containers` and `log` outlive this object.
    DefaultAnswers(const config::Config& config, const plugins::Containers& containers, const Log& log);

    // `program` is the program's path, or empty for one from memory. Never throws an Error. If an include is
    // refused, there is no such file, and the cause goes to `refusal`, or without that to the log.
    [[nodiscard]] Answer answer(const Question& question, const std::filesystem::path& program,
                                std::string* refusal = nullptr);
    // From now on, includes may lie anywhere in these files and folders.
    void add_scanned(std::span<const std::filesystem::path> paths) { m_includes.add_scanned(paths); }
    // Returns a hash of the settings that the answers depend on.
    [[nodiscard]] Hash identity() const;

private:
    const Log& m_log;
    IncludeFiles m_includes;
    std::map<std::string, Answer> m_configured; // By the question's text.
};

} // namespace preheat::translate
