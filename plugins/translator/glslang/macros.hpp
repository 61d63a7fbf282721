#pragma once
#include "source.hpp"

#include <preheat/translator.hpp>

#include <map>
#include <optional>
#include <set>

namespace preheat::translator {

// False for what is no name, or is the compiler's own.
bool is_askable(std::string_view name);

// A macro that the settings name.
struct ListedMacro {
    std::optional<std::string> value;
    bool is_open = false;
};
using ListedMacros = std::map<std::string, ListedMacro, std::less<>>;

// Asks the host, once each, about the macros that one translation depends on. glslang cannot say which it looks up,
// so each text is read for them before glslang gets it.
class Macros {
public:
    // Both outlive this object, and so does every text that it reads.
    Macros(const ListedMacros& listed, const Questions& host) : m_listed(listed), m_host(host) {}

    void read(std::string_view text);
    // A #define line for each macro that the host has given so far.
    [[nodiscard]] const std::string& definitions() const { return m_definitions; }

private:
    void read_definition(const Tokens& line);
    void read_conditional(const Tokens& line);
    void evaluate(Tokens names);
    void ask_about_listed(const Tokens& tokens);
    void ask_once(std::string_view name);

    const ListedMacros& m_listed;
    const Questions& m_host;
    std::set<std::string_view> m_settled; // Asked about, or the source's own.
    std::set<std::string_view> m_evaluated;
    std::map<std::string_view, Tokens> m_bodies; // An #if that evaluates a macro also tests these.
    std::map<std::string_view, std::string> m_answers;
    std::string m_definitions;
};

} // namespace preheat::translator
