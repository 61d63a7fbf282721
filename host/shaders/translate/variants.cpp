#include "host/shaders/translate/variants.hpp"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <deque>
#include <optional>
#include <set>

namespace preheat::translate {

void for_each_variant(const Answerer& defaults, unsigned max_open, const VisitVariant& visit) {
    using Questions = std::vector<std::string>; // By their text, in the order of asking.
    std::set<std::string> open_questions;
    // Returns the open questions that were asked. With no `flipped`, every one of them is flipped.
    const auto visit_variant = [&](const Questions* flipped) {
        Questions asked;
        const auto answer = [&](const Question& question) {
            Answer usual = defaults(question);
            if (question.alternative.reply == PREHEAT_REPLY_UNKNOWN) {
                return usual;
            }
            const std::string text = question.text();
            if (std::ranges::count(asked, text) == 0) {
                asked.push_back(text);
                open_questions.insert(text);
            }
            if (flipped != nullptr && std::ranges::count(*flipped, text) == 0) {
                return usual;
            }
            // The configuration may have made the translator's alternative the default.
            return usual == question.alternative ? question.fallback : question.alternative;
        };
        visit(answer, flipped != nullptr ? boost::algorithm::join(*flipped, ", ") : "every open question");
        return asked;
    };

    std::deque<Questions> waiting{{}};
    std::optional<Questions> all_flipped;
    for (; !waiting.empty(); waiting.pop_front()) {
        const Questions& flipped = waiting.front();
        if (flipped.size() > 1) {
            // That variant may ask what no other has yet, so it comes before the count is judged.
            all_flipped = all_flipped ? all_flipped : visit_variant(nullptr);
            if (open_questions.size() > max_open) {
                return;
            }
        }
        const Questions asked = flipped == all_flipped ? flipped : visit_variant(&flipped);
        // Flipping only what is asked after the last flip reaches each variant once.
        auto next = flipped.empty() ? asked.begin() : std::ranges::find(asked, flipped.back());
        for (next += !flipped.empty() && next != asked.end() ? 1 : 0; next != asked.end() && max_open != 0; ++next) {
            waiting.emplace_back(flipped).push_back(*next);
        }
    }
}

} // namespace preheat::translate
