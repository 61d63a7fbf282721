#include "messages.hpp"

#include <algorithm>

namespace preheat::translator {
namespace {

constexpr int max_errors = 8;
constexpr size_t none = std::string_view::npos;

void replace_first(std::string& text, std::string_view part, std::string_view replacement) {
    if (const size_t at = text.find(part); at != none) {
        text.replace(at, part.size(), replacement);
    }
}

bool is_noise(std::string_view line) {
    return line.find("compilation terminated") != none || line.find("compilation errors.") != none;
}

std::string tidy(std::string line) {
    replace_first(line, std::string{source_name} + ":", "line ");
    replace_first(line, "'' : ", "");
    if (line.find("'#include' : ") != none) {
        line.erase(std::min(line.find(" for header name: "), line.size()));
    }
    replace_first(line, ":  ", ": ");
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
}

} // namespace

std::string errors_in(std::string_view log) {
    std::string errors;
    int count = 0;
    for (std::string_view rest = log; !rest.empty() && count != max_errors;) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        for (const std::string_view mark : {"ERROR: ", "INTERNAL ERROR: ", "UNIMPLEMENTED: "}) {
            if (line.starts_with(mark) && !is_noise(line)) {
                errors += (count++ == 0 ? "" : "\n") + tidy(std::string{line.substr(mark.size())});
            }
        }
    }
    return errors.empty() ? "glslang failed: " + std::string{log} : errors;
}

} // namespace preheat::translator
