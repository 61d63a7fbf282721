// `config list`, `config get`, `config set` and `plugins list`.
#include "host/core/config/save_setting.hpp"
#include "host/core/config/words.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

using config::Type;

boost::json::object json_of(const config::Setting& setting, const config::Value& value) {
    constexpr std::array type_names{"boolean", "integer", "text", "choice", "path", "list", "paths"};
    boost::json::object entry{{"name", setting.name},        {"value", value.text},
                              {"origin", value.origin.text}, {"type", type_names[static_cast<size_t>(setting.type)]},
                              {"default", setting.fallback}, {"applies_at_once", setting.applies_at_once},
                              {"label", setting.label},      {"help", setting.help}};
    if (setting.type == Type::integer) {
        entry.insert({{"min", setting.min}, {"max", setting.max}});
    } else if (setting.type == Type::choice) {
        entry["choices"] = boost::json::array(setting.choices.begin(), setting.choices.end());
    }
    return entry;
}

} // namespace

ExitStatus list_settings(const Options& options, const runtime::Setup& setup) {
    boost::json::array settings;
    for (const config::Setting& setting : setup.settings()) {
        const config::Value value = setup.config().value(setting);
        if (options.json) {
            settings.push_back(json_of(setting, value));
        } else {
            print(format("{:<56} ({})", format("{} = {}", setting.name, value.text), value.origin.text));
            print(format("    {}", setting.help));
        }
    }
    if (options.json) {
        print(boost::json::object{{"settings", std::move(settings)}});
    }
    return done;
}

ExitStatus get_setting(const Options& options, const runtime::Setup& setup) {
    const config::Setting& setting = config::find_setting(setup.settings(), options.setting);
    const config::Value value = setup.config().value(setting);
    if (options.json) {
        print(json_of(setting, value));
    } else if (setting.type == Type::text && !value.text.empty()) {
        for (const std::string& line : config::split(value.text, '\n')) {
            print(line);
        }
    } else {
        print(value.text);
    }
    return done;
}

ExitStatus set_setting(const Options& options, const runtime::Setup& setup) {
    const config::Setting& setting = config::find_setting(setup.settings(), options.setting);
    const config::Saved saved = config::save_setting(setup.config(), setting, options.value);
    const runtime::Setup now{{options.flags}};
    const std::string file = now.config().file().string();

    if (options.json) {
        boost::json::object result = json_of(setting, now.config().value(setting));
        result.insert({{"file", file}, {"changed", saved.changed}, {"outranked_by", saved.outranked_by}});
        print(result);
    } else {
        print(format("{}: {} {} for {}.", file, setting.name, saved.changed ? "is saved" : "had this value already",
                     saved.for_one_game ? now.config().game() : "all games"));
    }
    if (!saved.outranked_by.empty()) {
        print_stderr(format("{} outranks the INI, so the value that counts here is still \"{}\".", saved.outranked_by,
                            now.config().text(setting)));
    }
    if (saved.changed && !setting.applies_at_once) {
        print_stderr(format("{} needs a restart: a game that is running keeps the old value.", setting.name));
    }
    for (const std::string& problem : now.problems()) {
        print_stderr(problem);
    }
    return done;
}

ExitStatus list_plugins(const Options& options, const runtime::Setup& setup) {
    boost::json::array list;
    for (const plugins::Plugin& plugin : setup.plugin_list().plugins()) {
        const char* kind = plugins::kind_name(plugin.kind);
        if (options.json) {
            list.push_back(
                {{"kind", kind}, {"name", plugin.name}, {"version", plugin.version}, {"path", plugin.path.string()}});
        } else {
            print(format("{:<12} {:<14} {:<8} {}", kind, plugin.name, plugin.version, plugin.path.string()));
        }
    }
    if (options.json) {
        const auto& refusals = setup.plugin_list().refusals();
        print(boost::json::object{{"plugins", std::move(list)},
                                  {"refused", boost::json::array(refusals.begin(), refusals.end())}});
    }
    return done;
}

} // namespace preheat::cli
