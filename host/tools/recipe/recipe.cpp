#include "host/tools/recipe/recipe.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/ini.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/download/url.hpp"
#include "host/tools/files/relative_path.hpp"

#include <algorithm>

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;
using config::lower;

constexpr int64_t recipe_format = 1;

std::string plain_name(const Section& section, std::string_view key, const std::string& name) {
    if (!files::is_plain_name(name)) {
        section.refuse_key(key, format("\"{}\" is not a name: that is 1 to 64 letters, digits, '_', '-', '+' and '.'.",
                                       config::excerpt(name)));
    }
    return name;
}

std::string name_of(const Section& section) {
    return lower(plain_name(section, "", section.name()));
}

std::vector<files::Sha256> pins_of(const Section& section) {
    std::vector<files::Sha256> pins;
    for (const std::string& text : section.list("sha256")) {
        const auto pin = files::Sha256::from_hex(text);
        if (!pin) {
            section.refuse_key("sha256", format("\"{}\" is not 64 hexadecimal digits.", config::excerpt(text)));
        }
        pins.push_back(*pin);
    }
    if (pins.empty() && section.has("sha256")) {
        section.refuse_key("sha256", "it is empty.");
    }
    return pins;
}

Input read_input(const Section& section) {
    section.allow_only({"path", "as", "sha256", "optional", "player_owned"});
    Input input{.name = name_of(section),
                .default_path = section.path("path"),
                .place = section.has("as") ? section.inner_path("as", section.path("as")) : section.name(),
                .pins = pins_of(section),
                .optional = section.flag("optional", false),
                .player_owned = section.flag("player_owned", true)};
    if (!input.player_owned) {
        input.default_path = section.inner_path("path", input.default_path);
    }
    return input;
}

Tool read_tool(const Section& section) {
    section.allow_only({"file", "archive", "url", "sha256", "program", "probe"});
    Tool tool{.name = name_of(section), .probe = section.list("probe")};
    const std::vector<files::Sha256> pins = pins_of(section);
    if (section.has("url")) {
        tool.url = section.at_key("url", [text = section.text("url")] { return download::checked_url(text); });
        if (!section.has("file") && !section.has("archive")) {
            section.refuse_key("url", "add the key archive or file, with the name that the download would have in the "
                                      "recipe's folder.");
        }
    }
    for (const char* key : {"file", "archive"}) {
        if (download::is_url(section.text(key))) {
            section.refuse_key(key, "it is a path in the recipe's folder. Give the URL in the key url.");
        }
    }
    if (section.has("file")) {
        if (section.has("archive") || section.has("program")) {
            section.refuse_key("file", "a pinned file is the program itself, and has no archive.");
        }
        tool.origin = Tool::Origin::file;
        tool.file = section.inner_path("file", section.path("file"));
        tool.program = fs::path{tool.file}.filename().string();
    } else if (section.has("archive")) {
        tool.origin = Tool::Origin::archive;
        tool.file = section.inner_path("archive", section.path("archive"));
        tool.program = section.inner_path("program", section.path("program"));
    } else {
        tool.program = section.has("program") ? section.path("program") : section.name();
        if (tool.program.empty() || tool.program.find_first_of("/\\") != std::string::npos) {
            section.refuse_key("program", "a program on PATH has a bare name. Pin any other, with file and sha256.");
        }
    }
    if (pins.size() != (tool.is_pinned() ? 1 : 0)) {
        section.refuse_key("sha256", "a file or an archive needs one SHA-256, and a program on PATH takes none.");
    }
    tool.pin = pins.empty() ? files::Sha256{} : pins.front();
    return tool;
}

Parameters read_parameters(const Section& section) {
    Parameters parameters;
    for (const Section::Line& line : section.lines()) {
        const std::string name = lower(plain_name(section, line.key, line.key));
        if (name == "item" || name == "preset" || name == "folder" || name.starts_with("tool.")) {
            section.refuse_key(line.key, "Preheat gives this name its meaning. Choose another.");
        }
        parameters[name] = section.text(line.key);
    }
    return parameters;
}

Preset read_preset(const Section& section, const Parameters& defaults) {
    Preset preset{name_of(section), defaults};
    for (auto& [name, value] : read_parameters(section)) {
        if (!defaults.contains(name)) {
            section.refuse_key(name, "[parameters] does not have it.");
        }
        preset.parameters[name] = std::move(value);
    }
    return preset;
}

void check_step(const Section& section) {
    name_of(section);
    std::vector<std::string> keys{"for_each", "reads", "may_read", "only_with", "writes", "time_limit_s"};
    if (section.has("translate")) {
        keys.insert(keys.end(), {"translate", "format", "stage", "entry", "answers"});
    } else {
        keys.insert(keys.end(), {"run", "tools", "variables", "may_write", "stdin", "stdout"});
    }
    section.allow_only(keys);
}

void read_head(const Section& head, Recipe& recipe) {
    head.require_format(recipe_format);
    head.allow_only({"format", "name", "on_failure", "sources", "products", "optional_products", "run_time_files",
                     "variables", "time_limit_s", "game_ini"});
    recipe.head = head;
    recipe.name = plain_name(head, "name", head.text("name"));
    recipe.keeps_last_output = head.choice("on_failure", {"keep", "remove"}) == 0;
    for (const std::string& path : head.list("sources")) {
        recipe.sources.push_back(head.inner_path("sources", path));
    }
}

} // namespace

Recipe load_recipe(const fs::path& file) try {
    Recipe recipe;
    recipe.file = fs::absolute(file);
    // Hashed first: an edit after this is then found when the build looks again.
    recipe.sha256 = files::sha256_of(platform::read_file(file, config::max_ini_bytes));
    const std::vector<Section> sections = Section::read_all(file);
    const auto find = [&](std::string_view kind) {
        return std::ranges::find_if(sections, [&](const Section& s) { return s.kind() == kind && s.name().empty(); });
    };
    if (find("recipe") == sections.end()) {
        refuse("{}: is not a recipe, because it has no section [recipe].", file.string());
    }
    read_head(*find("recipe"), recipe);
    const Parameters defaults =
        find("parameters") == sections.end() ? Parameters{} : read_parameters(*find("parameters"));

    for (const Section& section : sections) {
        const std::string& kind = section.kind();
        if (kind == "input") {
            recipe.inputs.push_back(read_input(section));
        } else if (kind == "tool") {
            recipe.tools.push_back(read_tool(section));
        } else if (kind == "preset") {
            recipe.presets.push_back(read_preset(section, defaults));
        } else if (kind == "step") {
            check_step(section);
            recipe.steps.push_back(section);
        } else if (kind == "enable") {
            recipe.enable.push_back(section);
        } else if ((kind != "recipe" && kind != "parameters") || !section.name().empty()) {
            const std::string kinds[] = {"recipe", "parameters", "preset", "input", "tool", "step", "enable"};
            section.refuse_key("", format("a recipe has no such section.{}", config::suggestion(kind, kinds)));
        }
    }
    if (recipe.presets.empty()) {
        recipe.presets.push_back({"default", defaults});
    }
    return recipe;
} catch (const Error& error) {
    throw Error{error.what(), PREHEAT_INVALID};
}

std::vector<std::string> Recipe::own_files() const {
    std::vector<std::string> paths = sources;
    paths.push_back(file.filename().string());
    for (const Tool& tool : tools) {
        if (tool.is_pinned()) {
            paths.push_back(tool.file);
        }
    }
    for (const Input& input : inputs) {
        if (!input.player_owned) {
            paths.push_back(input.default_path);
        }
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    return paths;
}

} // namespace preheat::recipe
