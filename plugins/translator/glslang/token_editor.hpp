#pragma once
#include "source.hpp"

#include <map>

namespace preheat::translator {

// Changes a preprocessed source token by token. Every line keeps its number, and directives stay as they are.
class TokenEditor {
public:
    // `text` outlives this object.
    explicit TokenEditor(std::string_view text);

    [[nodiscard]] size_t size() const { return m_tokens.size(); }
    // Empty outside the text, as for the place before the first token.
    [[nodiscard]] std::string_view operator[](size_t at) const {
        return at < size() ? m_tokens[at] : std::string_view{};
    }
    // The number of braces and parentheses around a token. Those two count as outside themselves.
    [[nodiscard]] int depth(size_t at) const { return m_depths.at(at); }
    // The place of the bracket that closes the one at `open`, which is one of ( [ { <. size() if there is none.
    [[nodiscard]] size_t closing(size_t open) const;
    // The original text from `first` up to but without `end`, on one line.
    [[nodiscard]] std::string text(size_t first, size_t end) const;

    void replace(size_t at, std::string text) { m_edits[at] = std::move(text); }
    void erase(size_t first, size_t last);
    // Empty if nothing was changed.
    [[nodiscard]] std::string result() const;

private:
    std::string_view m_text;
    Tokens m_tokens;
    std::vector<int> m_depths;
    std::vector<size_t> m_closing;
    std::map<size_t, std::string> m_edits;
};

} // namespace preheat::translator
