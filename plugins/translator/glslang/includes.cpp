#include "includes.hpp"

#include <algorithm>
#include <locale>

namespace preheat::translator {
namespace {

constexpr size_t max_depth = 64;
constexpr size_t max_includes = 10'000;

// glslang ignores "#pragma once", and only it knows which branch of a conditional counts. So that line becomes an
// include of this name, for which glslang calls us if it reaches the line.
constexpr std::string_view once_mark = "?pragma once";

// Empty if `text` has no such line. Every line keeps its number.
std::string with_once_marks(std::string_view text) {
    std::string marked;
    if (text.find("once") == std::string_view::npos) {
        return marked;
    }
    const char* copied_to = text.data();
    const auto replace = [&](std::string_view token, std::string_view replacement) {
        marked.append(copied_to, token.data()).append(replacement);
        copied_to = token.data() + token.size();
    };
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        if (is_directive(line, "pragma") && line.size() >= 3 && line[2] == "once") {
            replace(line[1], "include \"" + std::string{once_mark} + '"');
            std::for_each(line.begin() + 2, line.end(), [&](std::string_view token) { replace(token, ""); });
        }
    }
    return marked.empty() ? marked : marked.append(copied_to, text.data() + text.size());
}

// The host may give one file for names that differ in letter case.
std::string in_lower_case(std::string path) {
    std::ranges::transform(path, path.begin(), [](char sign) { return std::tolower(sign, std::locale::classic()); });
    return path;
}

} // namespace

void Includes::begin_parse() {
    m_parse = {.definitions_size = m_macros.definitions().size()};
}

Includes::IncludeResult* Includes::includeLocal(const char*, const char*, size_t) {
    return nullptr; // glslang goes on to includeSystem, so both forms of #include search alike.
}

Includes::IncludeResult* Includes::includeSystem(const char* name, const char*, size_t depth) {
    if (!m_parse.error.empty()) {
        return stop(m_parse.error);
    }
    if (name == once_mark && depth > 1) {
        const std::string& path = m_parse.open_paths.at(depth - 2);
        m_parse.once.emplace(in_lower_case(path), fetch(path).text);
        return new IncludeResult{name, "", 0, nullptr};
    }
    if (depth > max_depth) {
        return stop("includes are nested more than " + std::to_string(max_depth) + " deep; does one include itself?");
    }
    if (++m_parse.include_count > max_includes) {
        return stop("there are more than " + std::to_string(max_includes) + " includes");
    }
    m_parse.open_paths.resize(depth - 1);
    std::string path = include_path(depth > 1 ? m_parse.open_paths.back() : "", name);
    if (fetch(path).answer.reply == PREHEAT_REPLY_NONE) {
        path = include_path({}, name);
    }
    const File& file = fetch(path);
    if (!file.status.ok()) {
        return stop("cannot include \"" + path + "\": " + file.status.message);
    }
    if (found_new_macro()) {
        return stop("a new macro");
    }
    m_parse.open_paths.push_back(path);
    const bool is_repeat = m_parse.once.contains({in_lower_case(path), file.text});
    const std::string_view text = file.text.empty() || is_repeat ? "\n" : file.text;
    return new IncludeResult{path, text.data(), text.size(), nullptr};
}

const Includes::File& Includes::fetch(const std::string& path) {
    const auto [place, is_new] = m_files.try_emplace(path);
    File& file = place->second;
    if (!is_new) {
        return file;
    }
    file.answer = m_host.ask({.topic = PREHEAT_TOPIC_INCLUDE, .name = path.c_str()});
    file.text = file.answer.bytes;
    file.status = file.answer.reply == PREHEAT_REPLY_GIVEN  ? decode_source(file.text, file.converted)
                  : file.answer.reply == PREHEAT_REPLY_NONE ? failure("there is no such file")
                                                            : failure("the game did not supply it");
    if (file.status.ok()) {
        m_macros.read(file.text);
        file.marked = with_once_marks(file.text);
        file.text = file.marked.empty() ? file.text : file.marked;
    }
    return file;
}

Includes::IncludeResult* Includes::stop(const std::string& reason) {
    m_parse.error = reason;
    return new IncludeResult{"", m_parse.error.data(), m_parse.error.size(), nullptr};
}

} // namespace preheat::translator
