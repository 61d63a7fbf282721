#include "host/tools/recipe/input_hashes.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/threads/parallel.hpp"

#include <algorithm>

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;

constexpr const char* absent = "absent";

// A link to nothing is not absent, and nor is what we may not look for: both are unreadable.
bool is_absent(const fs::path& path) {
    std::error_code ignored;
    return fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
}

// Adds a file or a folder, read through links, and returns the hash that a pin is compared with. No file counts as
// executable, because that depends on how it was copied.
files::Sha256 add_path(InputHashes& hashes, const fs::path& origin, const std::string& fact, const std::string& place) {
    files::Manifest entries;
    const auto add = [&](const std::string& suffix, files::Entry& entry) {
        entry.kind = entry.is_file() ? files::Kind::file : files::Kind::folder;
        entries[place + suffix] = entry;
        hashes.facts[fact + suffix] = entry.is_file() ? format("file {} {}", entry.size, entry.sha256.hex()) : "folder";
    };
    std::error_code ignored;
    files::Entry root = fs::is_directory(origin, ignored) ? files::Entry{} : files::entry_of_file(origin);
    auto content = root.is_file() ? files::Manifest{} : files::manifest_of_folder(origin, {.follow_links = true});
    add("", root);
    for (auto& [path, entry] : content) {
        if (entry.kind == files::Kind::other) {
            fail("{}: cannot be read: not a regular file", (origin / path).string());
        }
        add('/' + path, entry);
    }
    hashes.tree.add(place, origin, entries);
    return root.is_file() ? root.sha256 : files::sha256_of(content);
}

void add_input(InputHashes& input_hashes, const Input& input, const InputPaths& paths) {
    const auto path = paths.find(input.name);
    if (path == paths.end() || is_absent(path->second)) {
        if (!input.optional) {
            fail("{}: is not there. Say where the input is with --input {}=PATH.", paths.at(input.name).string(),
                 input.name);
        }
        input_hashes.facts["input " + input.name] = absent;
        return;
    }
    const files::Sha256 sha256 = add_path(input_hashes, path->second, "input " + input.name, input.place);
    if (!input.pins.empty() && std::ranges::find(input.pins, sha256) == input.pins.end()) {
        fail("{}: is not the input {} that the recipe pins: its SHA-256 is {}, and should be {}{}",
             path->second.string(), input.name, sha256.hex(), input.pins.front().hex(),
             input.pins.size() == 1 ? "" : " or another of its pins");
    }
}

// Only a hash is kept, since a value may be a path or a secret. The recipe's hash covers the values that it sets.
void add_variables(files::Facts& facts, const Variables& variables) {
    for (const auto& [name, fixed] : variables) {
        if (!fixed) {
            const auto value = platform::exact_variable(name);
            facts["variable " + name] = value ? files::sha256_of(*value).hex() : absent;
        }
    }
}

} // namespace

InputPaths find_inputs(const Recipe& recipe, const std::vector<std::string>& assignments) {
    InputPaths paths;
    std::vector<std::string> names;
    for (const Input& input : recipe.inputs) {
        names.push_back(input.name);
        if (!input.default_path.empty()) {
            paths[input.name] = recipe.folder() / input.default_path;
        }
    }
    for (const std::string& assignment : assignments) {
        const size_t equals = assignment.find('=');
        const std::string name = config::lower(config::trim(assignment.substr(0, equals)));
        if (equals == std::string::npos) {
            refuse("--input: \"{}\" is not NAME=PATH.", config::excerpt(assignment));
        }
        if (std::ranges::find(names, name) == names.end()) {
            refuse("--input: the recipe has no input named \"{}\".{}", config::excerpt(name),
                   config::suggestion(name, names));
        }
        if (equals + 1 == assignment.size()) {
            paths.erase(name);
        } else {
            paths[name] = fs::absolute(assignment.substr(equals + 1));
        }
    }
    for (const Input& input : recipe.inputs) {
        if (!input.optional && !paths.contains(input.name)) {
            refuse("the recipe needs the input {0}. Say where it is with --input {0}=PATH.", input.name);
        }
    }
    return paths;
}

InputHashes::InputHashes(const Recipe& recipe, const Plan& plan, const InputPaths& inputs,
                         const files::Facts& translators, std::function<fs::path()> scratch)
    : tools(std::move(scratch)) {
    const auto add_all_but_tools = [&] {
        if (files::entry_of_file(recipe.file).sha256 != recipe.sha256) {
            fail("{}: changed during the build, so nothing is published", recipe.file.string());
        }
        facts["recipe"] = recipe.sha256.hex();
        for (const auto& [name, value] : plan.parameters) {
            const bool may_be_a_path = value.find_first_of("/\\") != std::string::npos;
            facts["parameter " + name] = may_be_a_path ? "sha256 " + files::sha256_of(value).hex() : value;
        }
        add_variables(facts, plan.variables);
        for (const Step& step : plan.steps) {
            if (step.run) {
                add_variables(facts, step.run->variables);
            }
        }
        for (const auto& [format_name, identity] : translators) {
            facts["translator of " + format_name] = identity;
        }
        for (const std::string& source : recipe.sources) {
            add_path(*this, recipe.folder() / source, "source " + source, source);
        }
        for (const Input& input : recipe.inputs) {
            add_input(*this, input, inputs);
        }
    };
    files::Facts facts_of_tools;
    threads::parallel_invoke({add_all_but_tools, [&] { facts_of_tools = tools.examine(recipe, plan); }});
    facts.merge(facts_of_tools);
}

std::optional<std::string> difference(const files::Facts& before, const files::Facts& now) {
    const auto is_there = [](const files::Facts& facts, const std::string& name) {
        const auto fact = facts.find(name);
        return fact != facts.end() && (fact->second != absent || name.starts_with("parameter "));
    };
    std::set<std::string> names;
    for (const auto& [facts, others] : {std::pair{&before, &now}, std::pair{&now, &before}}) {
        for (const auto& [name, value] : *facts) {
            if (const auto other = others->find(name); other == others->end() || other->second != value) {
                names.insert(name);
            }
        }
    }
    if (names.empty()) {
        return std::nullopt;
    }
    // An edit of the recipe explains the others.
    const std::string first = names.contains("recipe") ? "recipe" : *names.begin();
    const char* change = !is_there(now, first) ? "is gone" : !is_there(before, first) ? "is new" : "has changed";
    return format("the {} {}{}", first, change, names.size() == 1 ? "" : format(" (and {} more)", names.size() - 1));
}

} // namespace preheat::recipe
