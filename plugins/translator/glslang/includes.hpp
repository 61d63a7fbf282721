#pragma once
#include "macros.hpp"

#include <glslang/Public/ShaderLang.h>

namespace preheat::translator {

// Gets the includes of one translation from the host, each path once.
class Includes : public glslang::TShader::Includer {
public:
    // Both outlive this object.
    Includes(const Questions& host, Macros& macros) : m_host(host), m_macros(macros) {}

    void begin_parse();
    // An include named a macro that the host has, so the parse was stopped and must begin again with it defined.
    [[nodiscard]] bool found_new_macro() const { return m_macros.definitions().size() != m_parse.definitions_size; }

    IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override;
    IncludeResult* includeSystem(const char* name, const char* includer, size_t depth) override;
    void releaseInclude(IncludeResult* result) override { delete result; }

private:
    struct File {
        Questions::Answer answer;
        std::string converted;
        std::string marked;
        std::string_view text; // What glslang gets: a part of one of the three above.
        Status status;
    };
    struct Parse {
        size_t definitions_size = 0;
        size_t include_count = 0;
        std::vector<std::string> open_paths;                     // Outermost first.
        std::set<std::pair<std::string, std::string_view>> once; // Path and text of those that have said so.
        std::string error; // After one, every include fails, which ends a runaway recursion at once.
    };

    const File& fetch(const std::string& path);
    IncludeResult* stop(const std::string& reason);

    const Questions& m_host;
    Macros& m_macros;
    std::map<std::string, File> m_files;
    Parse m_parse;
};

} // namespace preheat::translator
