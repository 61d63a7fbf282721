#include "host/tools/recipe/plan.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/program.hpp"
#include "host/core/config/words.hpp"
#include "host/tools/recipe/expansion.hpp"
#include "host/tools/recipe/step_order.hpp"

#include <boost/algorithm/string/trim_all.hpp>

#include <algorithm>

namespace preheat::recipe {
namespace {

using config::excerpt;
using config::lower;

constexpr std::chrono::seconds default_time_limit{600};
constexpr int64_t max_time_limit_s = 7 * 24 * 3600;
constexpr size_t max_steps = 20'000;

template <class Things> std::string unknown(const char* kind, std::string_view name, const Things& things) {
    std::vector<std::string> names;
    names.reserve(things.size());
    for (const auto& thing : things) {
        if constexpr (requires { thing.first; }) {
            names.push_back(thing.first);
        } else {
            names.push_back(thing.name);
        }
    }
    return format("the recipe has no {} named \"{}\".{}", kind, excerpt(name), config::suggestion(name, names));
}

// "NAME=VALUE", or "NAME" alone.
std::pair<std::string, std::optional<std::string>> assignment_of(const std::string& text) {
    const size_t equals = text.find('=');
    return {boost::algorithm::trim_all_copy(text.substr(0, equals)),
            equals == std::string::npos ? std::nullopt : std::optional{text.substr(equals + 1)}};
}

class Planner {
public:
    Planner(const Recipe& recipe, Plan& plan) : m_recipe(recipe), m_plan(plan) {}

    void read_head() {
        const Section& head = m_recipe.head;
        m_plan.variables = variables(head, {});
        m_plan.time_limit = time_limit(head, default_time_limit);
        add_reads(head, "products", Read::IfAbsent::fail, m_plan.products);
        add_reads(head, "optional_products", Read::IfAbsent::go_on, m_plan.products);
        if (!head.has("products") && !head.has("optional_products")) {
            head.refuse_key("products", "it is missing.");
        }
        for (const std::string& pattern : list(head, "run_time_files")) {
            m_plan.stamp.run_time_files.push_back(head.inner_path("run_time_files", pattern));
        }
        if (head.has("game_ini") == m_recipe.enable.empty()) {
            head.refuse_key("game_ini", "it names the file that the [enable] sections edit, so they go together.");
        }
        m_plan.stamp.game_ini = path(head, "game_ini");
    }

    void read_edits(const Section& section) {
        // No recipe and no argument can hold this byte.
        m_local_names = {{"folder", std::string(1, '\0')}};
        for (const Section::Line& line : section.lines()) {
            const std::string value = text(section, line.key);
            if (std::ranges::any_of(section.name() + line.key + value, [](char c) { return c > 0 && c < ' '; })) {
                section.refuse_key(line.key, "an INI cannot hold a line end or another control character.");
            }
            m_plan.stamp.enable.push_back({section.name(), line.key, config::split(value, '\0')});
        }
        m_local_names.clear();
    }

    // Returns how many there are.
    size_t read_steps(const Section& section) {
        if (!section.has("for_each")) {
            add_step(section, lower(section.name()));
            return 1;
        }
        const std::vector<std::string> items = list(section, "for_each");
        std::set<std::string_view> seen;
        for (const std::string& item : items) {
            if (!seen.insert(item).second) {
                section.refuse_key("for_each", format("\"{}\" is there twice.", excerpt(item)));
            }
            m_local_names = {{"item", item}};
            add_step(section, format("{}[{}]", lower(section.name()), item));
        }
        m_local_names.clear();
        return items.size();
    }

private:
    const Tool& tool_named(std::string_view name) const {
        const auto tool = std::ranges::find(m_recipe.tools, name, &Tool::name);
        if (tool == m_recipe.tools.end()) {
            const bool is_command_line = name.find(' ') != std::string::npos;
            fail("{}{}", unknown("tool", name, m_recipe.tools),
                 is_command_line ? " Put commas between arguments." : "");
        }
        return *tool;
    }

    std::string look_up(const std::string& name) {
        for (const Parameters* names : {&m_local_names, &m_plan.parameters}) {
            if (const auto found = names->find(name); found != names->end()) {
                return found->second;
            }
        }
        if (name.starts_with("tool.") && m_run != nullptr) {
            const Tool& tool = tool_named(name.substr(name.find('.') + 1));
            m_run->tools.insert(tool.name);
            return format("{}/{}/{}", tools_folder_name, tool.name, tool.program);
        }
        if (name != "preset") {
            fail("{} For the text \"${{\", write \"$${{\".", unknown("parameter", name, m_plan.parameters));
        }
        return m_plan.stamp.preset;
    }

    std::string text(const Section& section, std::string_view key) {
        return section.at_key(key, [&, pattern = section.text(key)] { return m_expander.text(pattern); });
    }

    std::vector<std::string> list(const Section& section, std::string_view key) {
        std::vector<std::string> items;
        for (const std::string& pattern : section.list(key)) {
            section.at_key(key, [&] { m_expander.list(pattern, items); });
        }
        return items;
    }

    std::string path(const Section& section, std::string_view key) {
        return section.has(key) ? section.inner_path(key, text(section, key)) : "";
    }

    std::chrono::seconds time_limit(const Section& section, std::chrono::seconds fallback) {
        constexpr const char* key = "time_limit_s";
        return section.has(key) ? std::chrono::seconds{section.whole_number(key, text(section, key), max_time_limit_s)}
                                : fallback;
    }

    Variables variables(const Section& section, Variables inherited) {
        for (const std::string& item : list(section, "variables")) {
            auto [name, value] = assignment_of(item);
            if (name.empty() || name.find(' ') != std::string::npos) {
                section.refuse_key("variables", format("\"{}\" is not NAME or NAME=VALUE.", excerpt(item)));
            }
            inherited[name] = value ? std::optional{std::string{config::trim(*value)}} : std::nullopt;
        }
        return inherited;
    }

    void add_reads(const Section& section, const char* key, Read::IfAbsent if_absent, std::vector<Read>& reads) {
        for (const std::string& item : list(section, key)) {
            reads.push_back({section.inner_path(key, item), if_absent});
        }
    }

    void add_writes(const Section& section, const char* key, bool optional, Step& step) {
        for (const std::string& item : list(section, key)) {
            step.writes.push_back({section.inner_path(key, item), optional, item.ends_with('/')});
        }
    }

    void read_run(const Section& section, Step& step) {
        Run& run = step.run.emplace();
        m_run = &run;
        run.arguments = list(section, "run");
        run.variables = variables(section, m_plan.variables);
        m_run = nullptr;
        if (run.arguments.empty()) {
            section.refuse_key("run", "a step needs \"run = TOOL, ARGUMENT, ...\" or \"translate = PROGRAM\".");
        }
        const Tool* tool = section.at_key("run", [&] { return &tool_named(lower(run.arguments[0])); });
        run.tool = tool->name;
        run.arguments.erase(run.arguments.begin());
        if (tool->is_pinned()) {
            run.tools.insert(tool->name);
        }
        for (const std::string& name : list(section, "tools")) {
            run.tools.insert(section.at_key("tools", [&] { return tool_named(lower(name)).name; }));
        }
        if (run.standard_input = path(section, "stdin"); !run.standard_input.empty()) {
            step.reads.push_back({run.standard_input});
        }
        run.standard_output = path(section, "stdout");
        if (section.has("stdout") && std::ranges::count(step.writes, run.standard_output, &Write::path) == 0) {
            step.writes.push_back({run.standard_output});
        }
    }

    void read_translation(const Section& section, Step& step) {
        Translation& translation = step.translation.emplace();
        translation.program = path(section, "translate");
        translation.format = lower(text(section, "format"));
        translation.entry = text(section, "entry");
        if (translation.format.empty() || step.writes.size() != 1 || step.writes[0].is_created_first) {
            section.refuse_key("translate", "a translation needs a format, and writes one file.");
        }
        const std::string stage = lower(text(section, "stage"));
        std::vector<std::string> stages;
        for (preheat_stage_kind kind = PREHEAT_STAGE_VERTEX; kind <= PREHEAT_STAGE_CALLABLE; ++kind) {
            translation.stage = stages.emplace_back(stage_name(kind)) == stage ? kind : translation.stage;
        }
        if (translation.stage == PREHEAT_STAGE_UNKNOWN) {
            section.refuse_key("stage", format("\"{}\" is not one of {}.", excerpt(stage), config::join(stages)));
        }
        for (const std::string& item : list(section, "answers")) {
            auto [question, answer] = assignment_of(item);
            const size_t topic_end = std::min(question.find(' '), question.size());
            question.replace(0, topic_end, lower(question.substr(0, topic_end)));
            translation.answers[question] = answer ? std::optional{std::string{config::trim(*answer)}} : std::nullopt;
        }
        step.reads.push_back({translation.program});
    }

    void add_step(const Section& section, std::string name) {
        if (m_plan.steps.size() == max_steps) {
            section.refuse_key("", format("the recipe is past the limit of {} steps.", max_steps));
        }
        Step step{.name = std::move(name), .time_limit = time_limit(section, m_plan.time_limit)};
        add_reads(section, "only_with", Read::IfAbsent::skip_step, step.reads);
        add_reads(section, "reads", Read::IfAbsent::fail, step.reads);
        add_reads(section, "may_read", Read::IfAbsent::go_on, step.reads);
        add_writes(section, "writes", false, step);
        add_writes(section, "may_write", true, step);
        if (section.has("translate")) {
            read_translation(section, step);
        } else {
            read_run(section, step);
        }
        m_plan.steps.push_back(std::move(step));
    }

    const Recipe& m_recipe;
    Plan& m_plan;
    Expander m_expander{[this](const std::string& name) { return look_up(name); }};
    Parameters m_local_names; // Those that only the section being read has.
    Run* m_run = nullptr;     // The step being read, which gets every tool that a value names.
};

} // namespace

Plan make_plan(const Recipe& recipe, const std::string& preset, const std::vector<std::string>& assignments) {
    const std::string preset_name = lower(config::trim(preset));
    const auto chosen =
        preset.empty() ? recipe.presets.begin() : std::ranges::find(recipe.presets, preset_name, &Preset::name);
    if (chosen == recipe.presets.end()) {
        refuse("--preset: {}", unknown("preset", preset_name, recipe.presets));
    }
    Plan plan{.stamp = {.name = recipe.name, .preset = chosen->name}, .parameters = chosen->parameters};
    for (const std::string& assignment : assignments) {
        const auto [name, value] = assignment_of(assignment);
        if (!value || !plan.parameters.contains(lower(name))) {
            refuse("--parameter: {}", value ? unknown("parameter", lower(name), plan.parameters)
                                            : format("\"{}\" is not NAME=VALUE.", excerpt(assignment)));
        }
        plan.parameters[lower(name)] = *value;
    }

    Planner planner{recipe, plan};
    planner.read_head();
    for (const Section& section : recipe.enable) {
        planner.read_edits(section);
    }
    std::vector<const Section*> sections;
    for (const Section& section : recipe.steps) {
        sections.insert(sections.end(), planner.read_steps(section), &section);
    }
    order_steps(recipe, sections, plan);
    return plan;
}

} // namespace preheat::recipe
