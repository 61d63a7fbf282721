#include "host/core/config/typed_path.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/given.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"

#include <algorithm>

namespace preheat::config {
namespace {

namespace fs = std::filesystem;

// The variable's name that `text` starts with, or nothing.
std::string_view name_at(std::string_view text) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    if (text.find_first_of("0123456789") == 0) {
        return {};
    }
    return text.substr(0, text.find_first_not_of(letters));
}

struct Reference {
    std::string_view written; // Empty if there is none.
    std::string_view name;    // Empty if it has a form that only a shell knows.
};

Reference reference_at(std::string_view text) {
    if (text.starts_with("${") || text.starts_with("$(")) {
        const std::string_view name = name_at(text.substr(2));
        const bool is_plain = text[1] == '{' && text.substr(2 + name.size()).starts_with('}');
        return is_plain ? Reference{text.substr(0, name.size() + 3), name} : Reference{text, {}};
    }
    const std::string_view name = text.starts_with('$') || text.starts_with('%') ? name_at(text.substr(1)) : "";
    if (name.empty()) {
        return {};
    }
    if (text.starts_with('$')) {
        return {text.substr(0, name.size() + 1), name};
    }
    // Windows has %ProgramFiles(x86)%.
    const size_t size = name.size() + (text.substr(1 + name.size()).starts_with("(x86)") ? 5 : 0);
    return text.substr(1 + size).starts_with('%') ? Reference{text.substr(0, size + 2), text.substr(1, size)}
                                                  : Reference{};
}

bool starts_with_doubled_sign(std::string_view text) {
    return text.starts_with("$$") || text.starts_with("%%");
}

std::string value_of(const Reference& reference) {
    if (reference.name.empty()) {
        refuse("\"{}\" needs a shell. Write $NAME or ${{NAME}}, or give the whole path.", excerpt(reference.written));
    }
    std::string value = reference.name == "HOME"
                            ? platform::home_folder().string()
                            : platform::environment_variable(std::string{reference.name}).value_or("");
    if (value.empty()) {
        refuse("the variable {0} is not set. Give the whole path, or write {1}{1} for a {1} in a name.",
               excerpt(reference.written), reference.written.front());
    }
    return value;
}

} // namespace

std::string expand_path(std::string_view typed) {
    std::string path;
    if (typed.starts_with('~')) {
        if (*fs::path{typed}.begin() != "~") {
            refuse("\"{}\": only ~/ stands for a home, your own. Give the whole path, or start it with ./ instead.",
                   excerpt(typed));
        }
        path = platform::home_folder().string();
        if (path.empty()) {
            refuse("the folder at which \"{}\" starts is not known. Give the whole path.", excerpt(typed));
        }
        typed.remove_prefix(1);
    }
    while (!typed.empty()) {
        if (const Reference reference = reference_at(typed); !reference.written.empty()) {
            path += value_of(reference);
            typed.remove_prefix(reference.written.size());
        } else {
            path += typed.front();
            typed.remove_prefix(starts_with_doubled_sign(typed) ? 2 : 1);
        }
    }
    return path;
}

void require_no_curly_quotes(std::string_view item) {
    constexpr std::string_view opening = "\u201C";
    constexpr std::string_view closing = "\u201D";
    if (starts_with_curly_quote(item) || (item.ends_with(closing) && item.find(opening) == std::string_view::npos)) {
        refuse("{} has curly quotes. Write straight ones (\") in their place.", excerpt(item));
    }
}

void require_no_unseen_blank(const fs::path& path) {
    fs::path start;
    for (const fs::path& part : path) {
        start /= part;
        if (std::error_code ignored; has_unseen_blank(part.string()) && !exists(symlink_status(start, ignored))) {
            refuse("there is no \"{}\". Type that name again with plain spaces, or make the folder first.",
                   excerpt(part.string()));
        }
    }
}

std::string escape_path(std::string_view path) {
    bool is_literal = true;
    std::string doubled;
    for (std::string_view rest = path; !rest.empty(); rest.remove_prefix(1)) {
        is_literal = is_literal && reference_at(rest).written.empty() && !starts_with_doubled_sign(rest);
        doubled.append(rest.front() == '$' || rest.front() == '%' ? 2 : 1, rest.front());
    }
    return is_literal ? std::string{path} : doubled;
}

std::vector<std::string> typed_items(const Setting& setting, std::vector<std::string> items) {
    if (holds_paths(setting)) {
        std::ranges::transform(items, items.begin(), escape_path);
    }
    return items;
}

std::string typed_argument(const Setting& setting, const std::vector<std::string>& items) {
    const std::vector<std::string> typed = typed_items(setting, items);
    std::string argument;
    if (form_of(setting.type) == Form::list) {
        argument = write_list(typed);
    } else {
        argument = setting.type == Type::text ? write_text(typed.front()) : typed.front();
    }
    // An empty variable counts as unset.
    return argument.empty() ? "\"\"" : argument;
}

bool holds_paths(const Setting& setting) {
    // That one is a plain list only because its relative paths start at each program's folder.
    return setting.type == Type::path || setting.type == Type::paths ||
           setting.name == host_settings().include_folders.name;
}

} // namespace preheat::config
