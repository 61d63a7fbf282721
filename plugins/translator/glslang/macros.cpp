#include "macros.hpp"

#include <algorithm>

namespace preheat::translator {

bool is_askable(std::string_view name) {
    return is_identifier(name) && !name.starts_with("GL_") && !name.starts_with("__") && name != "VULKAN" &&
           name != "defined";
}

void Macros::read(std::string_view text) {
    // The depth of the conditionals that may leave a line out.
    int depth = 0;
    if (const std::string_view guard = include_guard(text); !guard.empty() && !m_listed.contains(guard)) {
        m_settled.insert(guard);
        depth = -1;
    }
    bool has_included = false;
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        if (opens_conditional(line) || is_directive(line, "elif")) {
            depth += static_cast<int>(line[1] != "elif");
            read_conditional(line);
        } else if (is_directive(line, "endif")) {
            --depth;
        } else if (is_directive(line, "include")) {
            has_included = true;
        } else if (is_directive(line, "define") && line.size() >= 3) {
            // No answer can matter to a macro that is always defined before anything could look at it.
            if (depth == 0 && !has_included) {
                m_settled.insert(line[2]);
            }
            read_definition(line);
        }
        ask_about_listed(line);
    }
}

void Macros::read_definition(const Tokens& line) {
    const std::string_view name = line[2];
    const bool has_parameters = line.size() > 3 && line[3] == "(" && line[3].data() == name.data() + name.size();
    const auto body = has_parameters ? std::find(line.begin(), line.end(), ")") : line.begin() + 3;
    const std::set<std::string_view> parameters{line.begin() + 3, body};
    Tokens names;
    std::copy_if(body, line.end(), std::back_inserter(names),
                 [&](std::string_view token) { return is_askable(token) && !parameters.contains(token); });
    if (m_evaluated.contains(name)) {
        evaluate(std::move(names));
    } else {
        m_bodies[name].insert(m_bodies[name].end(), names.begin(), names.end());
    }
}

void Macros::read_conditional(const Tokens& line) {
    for (size_t i = 2; i != line.size(); ++i) {
        if (line[1].ends_with("def") || line[i - 1] == "defined" || (line[i - 1] == "(" && line[i - 2] == "defined")) {
            ask_once(line[i]);
        } else {
            evaluate({line[i]});
        }
    }
}

void Macros::evaluate(Tokens names) {
    for (size_t i = 0; i != names.size(); ++i) {
        const std::string_view name = names[i];
        if (is_askable(name) && m_evaluated.insert(name).second) {
            ask_once(name);
            names.insert(names.end(), m_bodies[name].begin(), m_bodies[name].end());
        }
    }
}

void Macros::ask_about_listed(const Tokens& tokens) {
    for (const std::string_view token : tokens) {
        if (m_listed.contains(token)) {
            ask_once(token);
        }
    }
}

void Macros::ask_once(std::string_view name) {
    if (!is_askable(name) || !m_settled.insert(name).second) {
        return;
    }
    const std::string terminated{name};
    Questions::Question question{.topic = PREHEAT_TOPIC_MACRO, .name = terminated.c_str(), .fallback = no_such_thing};
    if (const auto listed = m_listed.find(name); listed != m_listed.end()) {
        const auto& [value, is_open] = listed->second;
        question.fallback = value ? given(*value) : no_such_thing;
        if (is_open) {
            question.alternative = value ? no_such_thing : given("1");
        }
    }
    Questions::Answer answer = m_host.ask(question);
    if (answer.reply == PREHEAT_REPLY_UNKNOWN) {
        answer = {question.fallback.reply, std::string{view(question.fallback.bytes)}};
    }
    if (answer.reply != PREHEAT_REPLY_GIVEN) {
        return;
    }
    std::string& value = m_answers[name] = std::move(answer.bytes);
    std::replace_if(
        value.begin(), value.end(), [](char sign) { return sign == '\n' || sign == '\r' || sign == '\0'; }, ' ');
    m_definitions += "#define " + terminated + " " + value + " \n";
    Tokens tokens;
    Lexer{value}.next_line(tokens);
    m_bodies[name].insert(m_bodies[name].end(), tokens.begin(), tokens.end());
    ask_about_listed(tokens);
}

} // namespace preheat::translator
