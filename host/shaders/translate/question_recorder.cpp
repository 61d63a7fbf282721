#include "host/shaders/translate/question_recorder.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"

namespace preheat::translate {

constexpr size_t max_questions = 65536;

Answer QuestionRecorder::ask(const Question& question) {
    const Hash key = hash_of(question);
    if (const auto earlier = m_answers.find(key); earlier != m_answers.end()) {
        return earlier->second;
    }
    if (m_steps.size() == max_questions) {
        fail("the translator asked more than {} questions", max_questions);
    }
    Answer answer = m_source(question);
    m_steps.push_back(step_of(question, answer));
    return m_answers.emplace(key, std::move(answer)).first->second;
}

} // namespace preheat::translate
