#include "includes.hpp"

#include <algorithm>
#include <filesystem>

namespace preheat::translator {
namespace {

constexpr size_t max_depth = 64;
constexpr size_t max_includes = 10'000;

std::string normalized(const std::filesystem::path& folder, std::string name) {
    std::replace(name.begin(), name.end(), '\\', '/');
    return (folder / name).lexically_normal().generic_string();
}

// glslang ignores this pragma. So do we within a conditional, which is mostly there for another compiler.
bool has_pragma_once(std::string_view text) {
    if (text.find("once") == std::string_view::npos) {
        return false;
    }
    Lexer lexer{text};
    int conditionals = 0;
    for (Tokens line; lexer.next_line(line);) {
        conditionals += change_of_nesting(line);
        if (conditionals == 0 && is_directive(line, "pragma") && line.size() == 3 && line[2] == "once") {
            return true;
        }
    }
    return false;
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
    if (depth > max_depth) {
        return stop("includes are nested more than " + std::to_string(max_depth) + " deep; does one include itself?");
    }
    if (++m_parse.include_count > max_includes) {
        return stop("there are more than " + std::to_string(max_includes) + " includes");
    }
    m_parse.open_paths.resize(depth - 1);
    const std::filesystem::path includer = depth > 1 ? m_parse.open_paths.back() : "";
    std::string path = normalized(includer.parent_path(), name);
    if (fetch(path).answer.reply == PREHEAT_REPLY_NONE) {
        path = normalized({}, name);
    }
    const File& file = fetch(path);
    if (!file.status.ok()) {
        return stop("cannot include \"" + path + "\": " + file.status.message);
    }
    if (found_new_macro()) {
        return stop("a new macro");
    }
    m_parse.open_paths.push_back(path);
    const bool is_repeat = !m_parse.included.insert(path).second;
    const std::string_view text = file.text.empty() || (file.is_once && is_repeat) ? "\n" : file.text;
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
    file.status = file.answer.reply == PREHEAT_REPLY_GIVEN  ? trim_source(file.text)
                  : file.answer.reply == PREHEAT_REPLY_NONE ? failure("there is no such file")
                                                            : failure("the game did not supply it");
    if (file.status.ok()) {
        file.is_once = has_pragma_once(file.text);
        m_macros.read(file.text);
    }
    return file;
}

Includes::IncludeResult* Includes::stop(const std::string& reason) {
    m_parse.error = reason;
    return new IncludeResult{"", m_parse.error.data(), m_parse.error.size(), nullptr};
}

} // namespace preheat::translator
