#include "token_editor.hpp"

#include <algorithm>

namespace preheat::translator {

TokenEditor::TokenEditor(std::string_view text) : m_text(text) {
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        if (line[0] != "#") {
            m_tokens.insert(m_tokens.end(), line.begin(), line.end());
        }
    }
    m_closing.resize(size(), size());
    std::vector<size_t> open;
    int depth = 0;
    for (size_t at = 0; at != size(); ++at) {
        const std::string_view token = m_tokens[at];
        if ((token == ")" || token == "]" || token == "}") && !open.empty()) {
            m_closing[open.back()] = at;
            open.pop_back();
        }
        depth -= static_cast<int>(token == ")" || token == "}");
        m_depths.push_back(depth);
        depth += static_cast<int>(token == "(" || token == "{");
        if (token == "(" || token == "[" || token == "{") {
            open.push_back(at);
        }
    }
}

size_t TokenEditor::closing(size_t open) const {
    if ((*this)[open] != "<") {
        return open < size() ? m_closing[open] : size();
    }
    // '<' is also an operator, so these cannot be paired ahead.
    int depth = 0;
    for (size_t at = open; at != size() && m_tokens[at] != ";"; ++at) {
        depth += static_cast<int>(m_tokens[at] == "<") - static_cast<int>(m_tokens[at] == ">");
        if (depth == 0) {
            return at;
        }
    }
    return size();
}

std::string TokenEditor::text(size_t first, size_t end) const {
    std::string joined;
    for (size_t at = first; at < std::min(end, size()); ++at) {
        const bool touches = at != first && m_tokens[at - 1].data() + m_tokens[at - 1].size() == m_tokens[at].data();
        joined.append(touches ? "" : " ").append(m_tokens[at]);
    }
    return joined + ' ';
}

void TokenEditor::erase(size_t first, size_t last) {
    for (size_t at = first; at <= last && at < size(); ++at) {
        replace(at, "");
    }
}

std::string TokenEditor::result() const {
    std::string edited;
    if (m_edits.empty()) {
        return edited;
    }
    const char* copied_to = m_text.data();
    for (const auto& [at, replacement] : m_edits) {
        const std::string_view token = m_tokens.at(at);
        edited.append(copied_to, token.data()).append(replacement);
        copied_to = token.data() + token.size();
    }
    return edited.append(copied_to, m_text.data() + m_text.size());
}

} // namespace preheat::translator
