#pragma once
#include "host/tools/recipe/tool_set.hpp"
#include "host/tools/recipe/tree.hpp"

namespace preheat::recipe {

// Where each input is looked for, by its name. An optional one with no place is left out.
using InputPaths = std::map<std::string, std::filesystem::path>;

// `assignments` are "NAME=PATH". Refuses an unknown name, and a required input with no path.
InputPaths find_inputs(const Recipe& recipe, const std::vector<std::string>& assignments);

// All that a build depends on, read once and by content alone. What cannot be read, is missing though required, or
// does not match its pin is an Error.
struct InputHashes {
    // `translators` has the identity of each format's translator. See ToolSet for `scratch`.
    InputHashes(const Recipe& recipe, const Plan& plan, const InputPaths& inputs, const files::Facts& translators,
                std::function<std::filesystem::path()> scratch);

    files::Facts facts;
    Tree tree;
    ToolSet tools;
};

// Returns nothing if they are equal, and else the first that differs: "the input game/a.txt has changed (and 2 more)".
std::optional<std::string> difference(const files::Facts& before, const files::Facts& now);

} // namespace preheat::recipe
