#pragma once
#include "host/base/log.hpp"
#include "host/base/program.hpp"
#include "host/config/config.hpp"
#include "host/scan/game_files.hpp"

#include <map>

namespace preheat::prepare {

// What a program's surroundings are when no game says: what the configuration says, else the files beside it
// and the translator's fallbacks. [any thread]
class DefaultAnswers {
public:
    DefaultAnswers(const config::Config& config, const Log& log); // `log` outlives this object.

    // `program` is the program's path, or empty for one from memory. Never throws an Error.
    [[nodiscard]] Answer answer(const Question& question, const std::filesystem::path& program);
    // Of the settings that it goes by.
    [[nodiscard]] Hash identity() const;

private:
    Answer include(const std::filesystem::path& name, const std::filesystem::path& program);

    const Log& m_log;
    std::vector<std::string> m_include_folders;
    std::map<std::string, Answer> m_configured; // By the question's text.
    scan::GameFiles m_files;
};

} // namespace preheat::prepare
