#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/save_setting.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/plugins/plugin_list.hpp"
#include "host/tools/bundle/bundle.hpp"
#include "host/tools/bundle/install_files.hpp"
#include "host/tools/bundle/unshippable.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/files/relative_path.hpp"
#include "host/tools/recipe/plan.hpp"

#include <algorithm>
#include <set>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using config::host_settings;
using Mode = Contents::Mode;

// Loads the bundle's plugin files. Returns the settings that they and this install declare.
std::vector<config::Setting> check_plugins(const Contents& contents) {
    std::vector<plugins::LoadedFile> files;
    std::vector<const preheat_library*> libraries;
    std::map<std::string, fs::path> names;
    for (const auto& [path, source] : contents.sources()) {
        if (!files::is_within(path, config::set_plugins)) {
            continue;
        }
        try {
            files.push_back(plugins::load_plugin_file(source));
        } catch (const Error& error) {
            fail("{}: not loaded: {}", source.string(), error.what());
        }
        libraries.push_back(files.back().abi);
        const plugins::PluginList alone{std::span{libraries}.last(1), {}};
        if (!alone.refusals().empty()) {
            fail("{}", alone.refusals().front());
        }
        for (const plugins::Plugin& plugin : alone.plugins()) {
            const std::string name = format("{}.{}", plugins::kind_name(plugin.kind), plugin.name);
            if (const auto [other, is_first] = names.emplace(name, source); !is_first) {
                fail("{}: has the plugin {}, as does {}.", source.string(), name, other->second.string());
            }
        }
    }
    return plugins::PluginList{libraries, std::array{platform::install_plugin_folder()}}.settings();
}

// A mistake in the INI would stop every command of every player who chose the set.
void check_ini(const config::IniEditor& ini, const std::vector<config::Setting>& declared, const Contents& contents) {
    std::string prefix;
    for (const config::IniLine& line : ini.lines()) {
        const std::string name = config::lower(line.name);
        if (line.kind == config::IniLine::Kind::section) {
            prefix = name.starts_with("game") ? "" : name + '.';
        } else if (prefix + name == host_settings().lists.name) {
            refuse("{}:{}: {}: give each list a [list.NAME] in the set file.", ini.file().string(), line.number,
                   host_settings().lists.name);
        }
    }
    const auto refusals = config::refused_entries(ini.lines(), ini.file(), declared, facts_of(contents.manifest()));
    if (!refusals.empty()) {
        refuse("{}", refusals.front());
    }
    for (const config::Problem& problem : config::Config{{.file = ini.file()}}.problems(declared)) {
        if (problem.origin.source == config::Origin::Source::players_ini) {
            refuse("{}", problem.message());
        }
    }
}

// Returns the lists' paths for each game, and under the empty name those for all games.
std::map<std::string, std::vector<std::string>> add_lists(Contents& contents, const SetFile& set) {
    std::map<std::string, std::vector<std::string>> lists;
    for (const Part& list : set.lists) {
        std::string game = config::lower(list.section.text("game"));
        if (!game.empty()) {
            game = list.section.at_key("game", [&] { return *config::game_of_section(format("game.{}", game)); });
        }
        lists[game].push_back("lists/" + list.name);
        contents.add_pinned(lists[game].back(), list);
        contents.add_licences(list);
    }
    // A game's section outranks the general one, so it names those too.
    for (auto& [game, paths] : lists) {
        if (!game.empty() && lists.contains("")) {
            paths.insert(paths.end(), lists[""].begin(), lists[""].end());
        }
    }
    return lists;
}

void add_ini_and_lists(Contents& contents, const SetFile& set) {
    const std::vector<config::Setting> declared = check_plugins(contents);
    config::IniEditor ini{"", config::set_ini};
    if (!set.head.file.empty()) {
        ini = config::IniEditor::open(set.head.file);
        check_ini(ini, declared, contents);
    }
    for (const auto& [game, paths] : add_lists(contents, set)) {
        config::write_setting(ini, game, host_settings().lists, paths);
    }
    contents.add_text(config::set_ini, ini.text());
}

// Adds the recipes of a set to a bundle, with their files and tools, and then checks that all in it may be shipped.
class Recipes {
public:
    Recipes(Contents& contents, const SetFile& set) : m_contents(contents), m_set(set) {
        for (const Part& part : set.recipes) {
            add_recipe(part);
        }
        for (const Part& tool : set.tools) {
            if (!m_used_tools.contains(tool.name)) {
                add_lone_tool(tool);
            }
        }
        refuse_unshippable(contents, set, m_recipes, m_archives);
    }

private:
    void add_recipe(const Part& part) {
        const recipe::Recipe& loaded = m_recipes.emplace_back(recipe::load_recipe(part.file));
        for (const recipe::Preset& preset : loaded.presets) {
            recipe::make_plan(loaded, preset.name);
        }
        const std::string folder = format("recipes/{}/", part.name);
        m_contents.add_pinned(folder + part.file.filename().string(), part);
        m_contents.add_licences(part);
        for (const recipe::Tool& tool : loaded.tools) {
            add_tool(part, tool, folder + tool.file);
        }
        for (const std::string& path : loaded.own_files()) {
            const auto may_be_absent = [&](const recipe::Input& input) {
                return input.optional && input.default_path == path && !exists(loaded.folder() / path);
            };
            if (std::ranges::count(loaded.tools, path, &recipe::Tool::file) == 0 &&
                std::ranges::none_of(loaded.inputs, may_be_absent)) {
                m_contents.add(folder + path, loaded.folder() / path);
            }
        }
        for (const recipe::Input& input : loaded.inputs) {
            check_pins(loaded, input);
        }
    }

    // No player could build with a shipped input that does not match its pin.
    static void check_pins(const recipe::Recipe& loaded, const recipe::Input& input) {
        const fs::path path = loaded.folder() / input.default_path;
        if (input.player_owned || input.pins.empty() || !exists(path)) {
            return;
        }
        const files::Sha256 found = is_directory(path) ? pin_of(files::manifest_of_folder(path, {.follow_links = true}))
                                                       : files::entry_of_file(path).sha256;
        if (std::ranges::count(input.pins, found) == 0) {
            fail("{}: its SHA-256 is {}, which [input.{}] does not allow.", path.string(), found.hex(), input.name);
        }
    }

    void add_tool(const Part& recipe_part, const recipe::Tool& tool, const std::string& path) {
        if (!tool.is_pinned()) {
            recipe_part.section.refuse_key(
                "file", format("its tool \"{}\" is found on PATH, and a bundle takes only pinned ones.", tool.name));
        }
        const Part* listed = find_part(m_set.tools, tool.name);
        // Players download such a tool, so the distributor need not have the right to pass it on.
        if (listed == nullptr && !tool.url.empty()) {
            return;
        }
        if (listed == nullptr) {
            recipe_part.section.refuse_key(
                "file", format("its tool \"{0}\" has no licence. Add [tool.{0}] with the key licence.", tool.name));
        }
        Part part = *listed;
        part.file = part.file.empty() ? recipe_part.file.parent_path() / tool.file : part.file;
        m_contents.add_pinned(path, part, Mode::as_found);
        part.pin = tool.pin;
        m_contents.add_pinned(path, part, Mode::as_found);
        m_contents.add_licences(part);
        m_used_tools.insert(part.name);
        if (tool.origin == recipe::Tool::Origin::archive) {
            m_archives.push_back(path);
        }
    }

    void add_lone_tool(const Part& tool) {
        if (tool.file.empty() || !tool.pin) {
            tool.section.refuse_key("", "no recipe of the set has this tool, so it needs an archive as its file, and "
                                        "that file's sha256.");
        }
        m_archives.push_back(format("tools/{}/{}", tool.name, tool.file.filename().string()));
        m_contents.add_pinned(m_archives.back(), tool);
        m_contents.add_licences(tool);
    }

    Contents& m_contents;
    const SetFile& m_set;
    std::vector<recipe::Recipe> m_recipes;
    std::vector<std::string> m_archives;
    std::set<std::string> m_used_tools;
};

Contents contents_of(const SetFile& set) {
    Contents contents;
    contents.add_licences(set.head);
    contents.add_folder(config::set_plugins);
    add_installed_plugins(contents, set);
    for (const Part& plugin : set.plugins) {
        if (!platform::SharedLibrary::has_library_suffix(plugin.file)) {
            plugin.section.refuse_key("file", "its name lacks a library's suffix, so it would never be loaded.");
        }
        contents.add_pinned(format("{}/{}", config::set_plugins, plugin.file.filename().string()), plugin);
        contents.add_licences(plugin);
    }
    add_ini_and_lists(contents, set);
    const Recipes recipes{contents, set};
    if (set.carry_preheat || !set.tools.empty()) {
        add_installed_command(contents, set);
    }
    contents.add_text(config::set_manifest, manifest_text(set.head.name, set.version, contents.manifest()));
    return contents;
}

// A key that is kept among a recipe's sources would be published with them.
signature::SecretKey key_outside(const Contents& contents, const fs::path& key_file) {
    const signature::SecretKey key = signature::read_secret_key(key_file);
    const files::Sha256 sha256 = files::entry_of_file(key_file).sha256;
    for (const auto& [path, source] : contents.sources()) {
        if (contents.manifest().at(path).sha256 == sha256) {
            fail("{}: is the secret key, and a bundle must not hold that.", source.string());
        }
    }
    return key;
}

} // namespace

Bundle create_bundle(const fs::path& set_file, const fs::path& output, const std::optional<fs::path>& secret_key_file) {
    const Contents contents = contents_of(read_set_file(set_file));
    const auto is_output = [&](const auto& source) {
        return files::lies_in(source.second, output) || files::lies_in(source.second, signature_file_of(output));
    };
    if (is_directory(output) || files::lies_in(set_file, output) ||
        std::ranges::any_of(contents.sources(), is_output)) {
        refuse("--output: {} is a folder, or a file that the bundle is made from.", output.string());
    }
    if (const std::string kind = config::lower(output.extension().string()); kind != ".zst" && kind != ".zip") {
        refuse("--output: {}: a bundle's name ends in .tar.zst or .zip.", output.string());
    }
    const auto key = secret_key_file ? std::optional{key_outside(contents, *secret_key_file)} : std::nullopt;
    const files::Publication publication{output};
    const fs::path draft = publication.scratch_folder() / output.filename();
    contents.pack(draft);
    Bundle bundle = verify_bundle(local_bundle(draft));
    if (key) {
        platform::write_file_atomically(signature_file_of(output), sign_archive(draft, bundle.name, *key).file_text());
        bundle.key = key->public_key();
    } else if (std::error_code ignored; is_regular_file(signature_file_of(output), ignored)) {
        platform::remove_tree(signature_file_of(output));
    }
    publication.replace_with_file(draft);
    return bundle;
}

} // namespace preheat::bundle
