#include "host/core/config/set_rules.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/config.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/shared_library.hpp"

#include <algorithm>

namespace preheat::config {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_refusals = 100;
constexpr size_t nowhere = std::string_view::npos;
constexpr const char* only_the_player =
    "only the player chooses this, because it may name a file, a program or a server.";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// A plugin's setting is named "KIND.NAME.KEY". The host's settings have one dot.
bool is_plugin_setting(const Setting& setting) {
    return std::ranges::count(setting.name, '.') == 2;
}

// The text settings of these translators hold only source code and macros.
bool is_of_shipped_translator(std::string_view name) {
    return is_one_of(name.substr(0, name.rfind('.')), {"translator.glslang", "translator.spirv"});
}

// Whether it stays in the folder that it starts at, on every system and whatever the variables are.
bool only_descends(const std::string& path) {
    const std::vector<std::string> parts = split(path, '/');
    // Windows drops the spaces at the end of a name.
    const auto goes_up = [](const std::string& part) { return trim(part) == ".."; };
    return path.find_first_of("/~") != 0 && path.find_first_of("$%:\\") == nowhere &&
           std::ranges::none_of(parts, goes_up);
}

bool passes_link(fs::path folder, const fs::path& path) {
    for (const fs::path& part : path) {
        folder /= part;
        if (std::error_code ignored; is_symlink(folder, ignored)) {
            return true;
        }
    }
    return false;
}

bool looks_like_path(std::string_view text) {
    return text.find_first_of("/\\") != nowhere || text.find_first_of("~$%") == 0;
}

// Words and numbers, with nothing in them that a path, a file's name or an address needs.
bool is_plain_text(std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    for (size_t dot = text.find('.'); dot != nowhere; dot = text.find('.', dot + 1)) {
        const size_t end = text.find_first_not_of(digits, dot + 1);
        if (end == dot + 1 || dot + 1 == text.size() || (end != nowhere && text[end] == '.')) {
            return false;
        }
    }
    return !looks_like_path(text) && text.find_first_of(":@") == nowhere;
}

std::string refusal_for_paths(const Setting& setting, const std::vector<std::string>& paths, const SetFacts& set) {
    const HostSettings& host = host_settings();
    // The others hold the player's data, which the next install of the set would remove with its folder.
    if (!is_one_of(setting.name, {host.lists.name, host.plugin_folders.name, host.log_file.name})) {
        return only_the_player;
    }
    for (const std::string& path : paths) {
        if (!only_descends(path) || (!set.folder.empty() && passes_link(set.folder, path))) {
            return format("\"{}\" may lead out of the set. A set's path is relative, and has no \"..\", \"~\", "
                          "variable or link.",
                          excerpt(path));
        }
        // A file there would make it a set with plugins.
        if (setting.type == Type::path && lower(fs::path{path}.lexically_normal().string()).starts_with(set_plugins)) {
            return "a set writes nothing among its plugins.";
        }
    }
    return {};
}

std::string refusal_for_include_folders(const std::vector<std::string>& folders) {
    const auto outside = std::ranges::find_if_not(folders, only_descends);
    return outside == folders.end()
               ? ""
               : format("\"{}\" is not below the program's folder. Only the player chooses another.",
                        excerpt(*outside));
}

// A cache or a deployer decides where the game's code goes.
std::string refusal_for_destination(const Setting& setting, const std::string& plugin, const SetFacts& set) {
    if (setting.name == host_settings().cache_shared.name) {
        const auto is_its_file = [&](const std::string& file) { return file == plugin || file == "cache_" + plugin; };
        return std::ranges::any_of(set.plugins, is_its_file)
                   ? ""
                   : "it sends the game's shaders to a server, so a set chooses only a shared cache that it carries.";
    }
    return !set.plugins.empty() || is_one_of(plugin, {"sqlite", "memory", "directory", "archive"})
               ? ""
               : format("\"{}\" may reach a server, so a set without plugins cannot choose it.", excerpt(plugin));
}

std::string refusal_for_host_setting(const Setting& setting, const std::vector<std::string>& items,
                                     const SetFacts& set) {
    const HostSettings& host = host_settings();
    if (is_one_of(setting.name, {host.cache_backend.name, host.cache_shared.name, host.deployer.name})) {
        return refusal_for_destination(setting, lower(trim(items.front())), set);
    }
    if (setting.name == host.include_folders.name) {
        return refusal_for_include_folders(items);
    }
    if (setting.type == Type::path || setting.type == Type::paths) {
        return refusal_for_paths(setting, items, set);
    }
    if (setting.type == Type::boolean || setting.type == Type::integer || setting.type == Type::choice) {
        return {};
    }
    return is_one_of(setting.name, {host.scheduler.name, host.draw_policy.name, host.answers.name}) ? ""
                                                                                                    : only_the_player;
}

// A plugin does not declare what its text or number means. A set with plugins runs as the player in any case, so the
// rules can only keep it from a mistake; a set without them gets nothing that is in doubt.
bool allows_plugin_setting(const Setting& setting, const std::string& value, const SetFacts& set) {
    const bool is_of_cache = setting.name.starts_with("cache.");
    const bool is_of_destination = is_of_cache || setting.name.starts_with("deployer.");
    const std::string last_word = setting.name.substr(setting.name.find_last_of("._") + 1);
    if (setting.type == Type::integer) {
        return is_of_destination ? is_one_of(last_word, {"us", "ms", "s", "bytes", "kib", "mib", "percent", "level"})
                                 : last_word != "port";
    }
    if (setting.type == Type::boolean || setting.type == Type::choice) {
        return !is_of_cache || !set.plugins.empty();
    }
    return is_of_shipped_translator(setting.name) ||
           (!is_of_destination && !set.plugins.empty() && is_plain_text(value));
}

// Returns the items with no variable replaced.
std::vector<std::string> items_as_written(Type type, const Given& given) {
    try {
        if (form_of(type) == Form::list) {
            return read_list(given.value, given.written);
        }
        std::string item = (type == Type::path ? read_path : read_text)(given.value, given.written);
        return item.empty() ? std::vector<std::string>{} : std::vector{std::move(item)};
    } catch (const Error&) {
        return {};
    }
}

std::string why_unknown_key_is_refused(const Given& given, const SetFacts& set) {
    const bool is_suspect = set.folder.empty() && !is_of_shipped_translator(given.name) &&
                            std::ranges::any_of(items_as_written(Type::text, given), looks_like_path);
    return is_suspect ? only_the_player : "";
}

std::string key_prefix_of(const std::string& section) {
    try {
        return game_of_section(section) ? "" : section + '.';
    } catch (const Error&) {
        return {};
    }
}

} // namespace

SetFacts facts_of_set(const fs::path& folder) {
    SetFacts set{.folder = folder};
    std::error_code error;
    for (fs::directory_iterator file{folder / set_plugins, error}, end; !error && file != end; file.increment(error)) {
        if (platform::SharedLibrary::has_library_suffix(file->path())) {
            set.plugins.push_back(file->path().stem().string());
        }
    }
    return set;
}

std::string why_refused(const Setting& setting, const Given& given, const SetFacts& set) {
    if (is_one_of(setting.name, {host_settings().plugin_set.name, host_settings().sets_dir.name})) {
        return "only the player chooses a set.";
    }
    const std::vector<std::string> items = items_as_written(setting.type, given);
    if (items.empty()) {
        return {};
    }
    if (is_plugin_setting(setting)) {
        return allows_plugin_setting(setting, items.front(), set) ? "" : only_the_player;
    }
    return refusal_for_host_setting(setting, items, set);
}

std::vector<std::string> refused_entries(const std::vector<IniLine>& lines, const fs::path& file,
                                         std::span<const Setting> declared, const SetFacts& set) {
    std::vector<Setting> settings = host_settings().all();
    settings.insert(settings.end(), declared.begin(), declared.end());
    std::vector<std::string> refusals;
    std::string prefix;
    for (const IniLine& line : lines) {
        if (line.kind == IniLine::Kind::section) {
            prefix = key_prefix_of(lower(line.name));
        } else if (line.kind == IniLine::Kind::entry && refusals.size() != max_refusals) {
            const Given given{.name = prefix + lower(line.name), .value = line.value, .written = Written::in_ini};
            const auto setting = std::ranges::find(settings, given.name, &Setting::name);
            const std::string why =
                setting != settings.end() ? why_refused(*setting, given, set) : why_unknown_key_is_refused(given, set);
            if (!why.empty()) {
                refusals.push_back(format("{}:{}: {}: {}", file.string(), line.number, excerpt(given.name), why));
            }
        }
    }
    return refusals;
}

std::vector<std::string> refused_entries(const fs::path& folder, std::span<const Setting> declared) {
    if (folder.empty()) {
        return {};
    }
    try {
        return refused_entries(read_ini(folder / set_ini), folder / set_ini, declared, facts_of_set(folder));
    } catch (const Error&) {
        return {}; // It has no INI, or Config::problems() tells why that cannot be read.
    }
}

} // namespace preheat::config
