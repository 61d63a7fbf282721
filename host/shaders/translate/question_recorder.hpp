#pragma once
#include "host/shaders/translate/records.hpp"

#include <unordered_map>

namespace preheat::translate {

// Passes on the questions of one translation, and records each with its answer.
class QuestionRecorder {
public:
    explicit QuestionRecorder(const Answerer& source) : m_source(source) {} // `source` outlives this object.

    // A question that is asked again gets its first answer, and makes no new step. Throws past 65,536 questions.
    Answer ask(const Question& question);
    // The result lasts as long as this object.
    [[nodiscard]] Answerer answerer() { return std::bind_front(&QuestionRecorder::ask, this); }
    [[nodiscard]] const std::vector<Step>& steps() const { return m_steps; }

private:
    const Answerer& m_source;
    std::vector<Step> m_steps;
    std::unordered_map<Hash, Answer> m_answers;
};

} // namespace preheat::translate
