#include "host/shaders/translate/default_answers.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"

#include <boost/algorithm/string/trim_all.hpp>

namespace preheat::translate {
namespace {

// A name, such as a macro's, keeps its case.
std::string with_lower_case_topic(const std::string& question) {
    const size_t end = std::min(question.find(' '), question.size());
    return config::lower(question.substr(0, end)) + question.substr(end);
}

} // namespace

DefaultAnswers::DefaultAnswers(const config::Config& config, const plugins::Containers& containers, const Log& log)
    : m_log(log), m_includes(config.list(config::host_settings().include_folders), containers) {
    for (const std::string& item : config.list(config::host_settings().answers)) {
        const size_t equals = item.find('=');
        const std::string question = boost::algorithm::trim_all_copy(item.substr(0, equals));
        if (const size_t comma = item.find(',', equals); item.find('=', comma) != std::string::npos) {
            log.warn("translate.answers: \"{}\" is read as one answer. For several, leave out the quotes.", item);
        }
        m_configured[with_lower_case_topic(question)] =
            equals == std::string::npos
                ? Answer{PREHEAT_REPLY_NONE, {}}
                : Answer{PREHEAT_REPLY_GIVEN, boost::algorithm::trim_copy(item.substr(equals + 1))};
    }
}

Answer DefaultAnswers::answer(const Question& question, const std::filesystem::path& program, std::string* refusal) {
    if (!m_configured.empty()) {
        if (const auto found = m_configured.find(with_lower_case_topic(question.text())); found != m_configured.end()) {
            return found->second;
        }
    }
    if (question.topic != PREHEAT_TOPIC_INCLUDE) {
        return question.fallback;
    }
    try {
        IncludeFiles::Found found = m_includes.find(question.name, program);
        if (found.content) {
            return {PREHEAT_REPLY_GIVEN, std::move(*found.content)};
        }
        if (!found.refusal.empty() && refusal != nullptr) {
            *refusal = std::move(found.refusal);
        } else if (!found.refusal.empty()) {
            m_log.warn("{}: {}", program.string(), found.refusal);
        }
        return {PREHEAT_REPLY_NONE, {}};
    } catch (const Error& error) {
        m_log.warn("{}", error.what());
        return {};
    }
}

Hash DefaultAnswers::identity() const {
    return hash_of(m_includes.folders(), m_configured);
}

} // namespace preheat::translate
