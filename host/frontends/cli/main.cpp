#include "host/core/base/error.hpp"
#include "host/core/platform/channel.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/frontends/cli/background_process.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/precompile/executors/worker.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/timed_tasks.hpp"
#include "host/tools/plugin_check/check.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace preheat::cli {
namespace {

precompile::Shard parse_shard(const std::string& text) {
    const auto read = [](std::string_view digits, uint32_t& number) {
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return error == std::errc{} && end == digits.data() + digits.size();
    };
    precompile::Shard shard;
    const size_t slash = text.find('/');
    if (slash == std::string::npos || !read(text.substr(0, slash), shard.number) ||
        !read(text.substr(slash + 1), shard.count) || shard.number == 0 || shard.number > shard.count) {
        throw CLI::ValidationError{"--shard", format("\"{}\" is not I/N with I from 1 to N, such as 2/4", text)};
    }
    return shard;
}

bool looks_like_option(const std::string& word) {
    return word.size() > 1 && word[0] == '-' && word != "--" && (word[1] < '0' || word[1] > '9');
}

// Returns the words that a command's parser has left over, without the "--" that ends the options. Throws a
// CLI::ParseError if an unknown option is among them.
std::vector<std::string> further_operands(const CLI::App& parser) {
    std::vector<std::string> words = parser.remaining();
    const auto options_end = parser.get_prefix_command()
                                 ? words.begin() + (!words.empty() && looks_like_option(words[0]) ? 1 : 0)
                                 : std::ranges::find(words, "--");
    if (std::any_of(words.begin(), options_end, looks_like_option)) {
        throw CLI::ExtrasError{words};
    }
    if (options_end != words.end() && *options_end == "--") {
        words.erase(options_end);
    }
    return words;
}

std::string explain(const CLI::ParseError& error, const CLI::App& parser) {
    std::vector<std::string> unknown = parser.remaining(true);
    std::erase_if(unknown, [&](const std::string& word) {
        return word == "--" || (parser.get_allow_extras() && !looks_like_option(word));
    });
    return unknown.empty() ? error.what() : format("\"{}\" is not understood", unknown.front());
}

struct RunHelp : CLI::Formatter {
    std::string make_usage(const CLI::App* /*parser*/, std::string name) const override {
        return format("Usage: {} [OPTIONS] -- COMMAND [ARGUMENT...]\n", name);
    }
};

// Each command has a parser of its own, and m_app only lists them. CLI11 would take a file named "++" for the end of a
// subcommand, and one named "[a, b]" for two items of a list. So a list of operands is what the parser leaves over.
class CommandLine {
public:
    CommandLine() {
        m_app.allow_windows_style_options(false);
        m_app.set_version_flag("--version", PREHEAT_VERSION);
        m_app.require_subcommand(1);
        add_shader_commands();
        add_upkeep_commands();
        add_recipe_commands();
        add_bundle_commands();
        add_catalog_commands();
        // The commands start these as child processes. They have no help text, and are not listed.
        m_checker = add(m_app, checker_command, "", nullptr);
        m_background = add(m_app, background_command, "", nullptr);
        CLI::App* worker = add(m_app, "worker", "", nullptr);
        worker->add_flag_callback(precompile::idle_worker_flag, platform::run_only_when_idle);
        for (CLI::App* child : {worker, m_checker, m_background}) {
            child->add_option("CHANNEL", m_channels)->required();
        }
    }

    int run(int argc, char** argv) {
        std::vector<std::string> words(argv + 1, argv + argc);
        CLI::App& parser = take_command(words);
        const bool wants_json = std::ranges::find(words, "--json") < std::ranges::find(words, "--");
        try {
            std::ranges::reverse(words);
            parser.parse(words);
            if (&parser == &m_app) {
                throw CLI::RequiredError{"A subcommand as the first word"};
            }
            const std::vector<std::string> operands = further_operands(parser);
            if (&parser == m_run) {
                m_options.command = operands;
            } else {
                m_options.paths.insert(m_options.paths.end(), operands.begin(), operands.end());
            }
        } catch (const CLI::ParseError& error) {
            if (error.get_exit_code() == 0) {
                return parser.exit(error);
            }
            report_failure({format("{}. See preheat --help.", explain(error, parser))}, wants_json);
            return wrong_call;
        }
        if (m_jobs != 0) {
            m_options.flags.overrides.push_back(format("precompile.jobs={}", m_jobs));
        }
        try {
            if (m_checker->parsed()) {
                plugin_check::serve(platform::Channel{m_channels.front()});
            }
            if (m_background->parsed()) {
                return serve_as_background_process(m_channels);
            }
            if (m_run->parsed()) {
                run_game(m_options);
            }
            if (m_check->parsed()) {
                return check_plugin_file(m_options);
            }
            const std::unique_ptr<runtime::Setup> owned_setup = set_up();
            runtime::Setup& setup = *owned_setup;
            if (m_command == nullptr) {
                precompile::serve_as_worker(setup.translators(), m_channels);
            }
            setup.start_log([](Log::Level, const std::string& line) { print_stderr(line); });
            // These commands repair a bad configuration or report it.
            const std::array tolerant{set_setting,   install_bundle, list_bundles,
                                      remove_bundle, verify_bundle,  run_doctor};
            if (std::ranges::count(tolerant, m_command) == 0 && !setup.problems().empty()) {
                report_failure(setup.problems(), m_options.json);
                return wrong_call;
            }
            const ExitStatus status = m_command(m_options, setup);
            finish_output();
            return status;
        } catch (const Error& error) {
            report_failure({error.what()}, m_options.json);
            return error.code() == PREHEAT_INVALID ? wrong_call : work_failed;
        } catch (const std::exception& error) {
            report_failure({error.what()}, m_options.json);
            return work_failed;
        }
    }

private:
    // Removes the command's one or two names from `words`, and returns its parser. Without them it returns m_app.
    CLI::App& take_command(std::vector<std::string>& words) {
        if (words.size() > 1 && (words[0] == "--help" || words[0] == "-h")) {
            std::ranges::rotate(words, words.begin() + 1);
        }
        std::string name = m_app.get_name();
        for (auto word = words.begin(); word != words.end(); ++word) {
            if (const auto found = m_parsers.find(name += ' ' + *word); found != m_parsers.end()) {
                words.erase(words.begin(), word + 1);
                return found->second;
            }
        }
        return m_app;
    }

    std::unique_ptr<runtime::Setup> set_up() {
        auto setup = std::make_unique<runtime::Setup>(runtime::SetupOptions{m_options.flags});
        // The others remove a cache or change the INI, and take a name as it is given.
        const std::array finding{precompile,  show_status,  run_doctor,  write_report,  verify_cache,
                                 prune_cache, import_lists, export_list, fetch_catalogs};
        const auto name = std::ranges::count(finding, m_command) != 0
                              ? launcher::game_with_other_name(m_options.flags, *setup)
                              : std::nullopt;
        if (!name) {
            return setup;
        }
        print_stderr(format("\"{}\" starts the game \"{}\".", setup->config().game(), *name));
        m_options.flags.game = *name;
        setup.reset();
        return std::make_unique<runtime::Setup>(runtime::SetupOptions{m_options.flags});
    }

    void add_shader_commands() {
        CLI::App* scanning = add(m_app, "scan", "List the shaders in files, folders and archives", scan_files);
        add_paths(*scanning, "The files and folders to search")->required();

        CLI::App* compile = add(m_app, "precompile", "Compile a game's shaders and recorded pipelines now", precompile);
        CLI::Option* files = add_paths(*compile, "The game's files; by default those of earlier runs");
        compile->add_flag("--all", m_options.all_games, "Do it for every game that has something left to compile")
            ->excludes(files)
            ->excludes("--game");
        compile->add_option("--jobs", m_jobs, "How many compiles run in parallel (precompile.jobs)")
            ->check(CLI::Range(1, 256));
        const auto set_shard = [this](const std::string& text) { m_options.shard = parse_shard(text); };
        compile->add_option_function<std::string>("--shard", set_shard, "Compile only part I of N, counted from 1")
            ->type_name("I/N");
        compile->add_option("--dxvk", m_options.dxvk, "The folder of a Direct3D 11 game's DXVK, before its first play")
            ->type_name("FOLDER")
            ->excludes("--all", "--shard");
        compile->add_flag("--before-play", m_options.before_play,
                          "Compile only what shaders.compile wants done before the game starts");
        compile->add_flag("--retry-failed", m_options.retry_failed,
                          "Retry what failed, crashed or hung in earlier runs");
        compile->add_flag("--strict", m_options.strict,
                          "Exit with 1 if any shader or pipeline fails or any file cannot be read");
        add_progress(*compile);

        m_run = add(m_app, "run", "Start a Vulkan program with Preheat's layer enabled", nullptr)->prefix_command();
        m_run->formatter(std::make_shared<RunHelp>());

        CLI::App* doctor = add(m_app, "doctor",
                               "Check the install, the settings, the GPU and the games, and suggest fixes", run_doctor);
        CLI::App* status = add(
            m_app, "status", "Show what is compiled for a game, what is left, and how its last run went", show_status);
        for (CLI::App* command : {compile, status, doctor}) {
            command->add_option("--device", m_options.device, "The GPU, by its index in vkEnumeratePhysicalDevices");
        }

        add(m_app, "games", "List every game, how ready it is, and what to do next", show_games);

        CLI::App* report =
            add(m_app, "report", "Write an HTML report on the frames that waited for shaders in the last run",
                write_report);
        report->add_option("--output", m_options.output, "The page to write")->type_name("FILE.html")->required();
    }

    void add_upkeep_commands() {
        CLI::App* config = m_app.add_subcommand("config", "Show and change the settings")->require_subcommand(1);
        add(*config, "list", "List every setting, its value, and where that comes from", list_settings);
        add(*config, "get", "Print one setting's value", get_setting)
            ->add_option("SECTION.KEY", m_options.setting)
            ->required();
        CLI::App* setting = add(*config, "set", "Change one setting in preheat.ini", set_setting);
        setting->add_option("SECTION.KEY", m_options.setting)->required();
        setting->add_option("VALUE", m_options.value)->required();

        CLI::App* plugins = m_app.add_subcommand("plugins", "Show and check plugins")->require_subcommand(1);
        add(*plugins, "list", "List the plugins that load", list_plugins);
        m_check = add(*plugins, "check", "Run the conformance tests on each plugin in a file", nullptr);
        add_path(*m_check, "FILE", "The plugin's file");
        m_check
            ->add_option("--sample", m_options.samples, "A file or folder with shaders or packs to test the plugin on")
            ->type_name("PATH")
            ->allow_extra_args(false);
        m_check
            ->add_option("--time-limit", m_options.time_limit_s,
                         "A call that takes longer counts as a hang; 30 by default")
            ->type_name("SECONDS")
            ->check(CLI::Range(1, 86'400));

        CLI::App* cache = m_app.add_subcommand("cache", "Check, shrink, remove, import or export one game's cache")
                              ->require_subcommand(1);
        add(*cache, "verify", "Check every entry, and drop the damaged ones", verify_cache);
        add(*cache, "prune", "Erase outdated entries, and those that do not fit cache.limit_mib", prune_cache);
        add(*cache, "remove", "Remove the whole cache, including the recorded pipelines", remove_cache);
        add_paths(*add(*cache, "import", "Add pipelines from exported lists or Fossilize archives", import_lists),
                  "A list, a .foz file, a folder of them, or steam:APPID")
            ->required();
        CLI::App* exporting = add(
            *cache, "export", "Write the pipelines that the game has used as a list that is safe to ship", export_list);
        exporting->add_option("FILE", m_options.output, "The list to write, or with --with-code a .foz file")
            ->required();
        exporting->add_flag("--with-code", m_options.with_code,
                            "Add the game's shader code, which you may not be allowed to distribute");
    }

    void add_recipe_commands() {
        CLI::App* build =
            add(m_app, "build", "Run a recipe's build steps, and record the hashes of their products", build_recipe);
        add_path(*build, "RECIPE", "The recipe's INI");
        build->add_option("--output", m_options.output, "The folder for the products")->type_name("DIR")->required();
        build->add_option("--preset", m_options.preset, "One of the recipe's presets")->type_name("NAME");
        build->add_option("--input", m_options.inputs, "The path of one of the recipe's inputs")
            ->type_name("NAME=PATH")
            ->allow_extra_args(false);
        build->add_option("--parameter", m_options.parameters, "Override one of the recipe's parameters")
            ->type_name("NAME=VALUE")
            ->allow_extra_args(false);
        build->add_option("--jobs", m_jobs, "How many steps run in parallel (precompile.jobs)")
            ->check(CLI::Range(1, 256));
        build->add_flag("--reuse", m_options.reuse, "Build nothing; fail unless the output is current")
            ->excludes(build->add_flag("--update", m_options.update, "Run only the steps whose inputs have changed"));
        build->add_flag("--download", m_options.download, "Fetch the pinned tools that are missing and have a URL")
            ->excludes("--reuse");

        CLI::App* deploy =
            add(m_app, "deploy", "Verify a build's products and copy them into a game's folder", deploy_products);
        add_path(*deploy, "DIR", "The output of a build");
        deploy->add_option("--runtime", m_options.runtime, "The game's folder")->type_name("DIR")->required();
        deploy->add_flag("--enable", m_options.enable, "Point the game's INI at this version")
            ->excludes(
                deploy->add_flag("--rollback", m_options.rollback, "Point the game's INI at the previous version"));
    }

    void add_bundle_commands() {
        CLI::App* bundle = m_app.add_subcommand("bundle", "Ship and install plugin sets")->require_subcommand(1);
        CLI::App* create = add(*bundle, "create", "Pack a set of plugins, settings and pipeline lists into one archive",
                               create_bundle);
        add_path(*create, "SET", "The set file");
        create->add_option("--output", m_options.output, "The archive to write")->type_name("FILE")->required();
        add_key(*create, "KEY", "The secret key that signs it, into FILE.minisig");
        CLI::App* verify = add(*bundle, "verify", "Check every file of a bundle", verify_bundle);
        CLI::App* install = add(*bundle, "install", "Verify a bundle, and install its set", install_bundle);
        install->add_flag("--allow-downgrade", m_options.allow_downgrade, "Replace a newer version of the set");
        for (CLI::App* command : {verify, install}) {
            add_path(*command, "FILE", "The bundle, or its URL");
            add_key(*command, "KEY.pub", "The public key that must have signed it");
            const auto keep = [this](const std::string& hash) { m_options.sha256 = hash; };
            command->add_option_function<std::string>("--sha256", keep, "The hash that was published for it")
                ->type_name("HASH");
        }
        add(*bundle, "list", "List the installed sets", list_bundles);
        add(*bundle, "remove", "Remove an installed set", remove_bundle)
            ->add_option("NAME", m_options.set_name)
            ->required();
    }

    void add_catalog_commands() {
        CLI::App* catalog =
            m_app.add_subcommand("catalog", "Fetch and publish other players' recordings")->require_subcommand(1);
        CLI::App* adding = add(*catalog, "add", "Add a catalog, from which run and precompile then fetch", add_catalog);
        adding->add_option("NAME", m_options.catalog_name, "A name of your choice")->required();
        adding->add_option("URL", m_options.catalog_url, "The catalog's folder on its server")->required();
        add_key(*adding, "KEY.pub", "The public key that signs the catalog")->required();
        add(*catalog, "list", "List the catalogs that have been added", list_catalogs);
        add(*catalog, "remove", "Remove a catalog", remove_catalog)
            ->add_option("NAME", m_options.catalog_name)
            ->required();
        add_progress(*add(*catalog, "fetch", "Download and import what the catalogs have gained", fetch_catalogs));

        add(*catalog, "keygen", "Write a new secret key to KEY, and its public key to KEY.pub", generate_catalog_key)
            ->add_option("KEY", m_options.output, "The file for the secret key")
            ->required();
        CLI::App* publish = add(*catalog, "publish", "Merge lists into a catalog, and sign it", publish_catalog);
        publish->add_option("DIR", m_options.output, "The catalog's folder")->required();
        add_paths(*publish, "A list, or a folder of them; with none, the index is only renewed", "LIST...");
        add_key(*publish, "KEY", "The secret key that signs the catalog")->required();
        publish->add_flag("--with-code", m_options.with_code,
                          "Accept lists with shader code, which you must have the right to distribute");
        publish->add_option("--valid-days", m_options.valid_days, "When the index expires; 90 by default")
            ->type_name("N")
            ->check(CLI::Range(1, 3650));
    }

    CLI::Option* add_key(CLI::App& parser, const char* name, const char* help) {
        const auto keep = [this](const std::string& key) { m_options.key = key; };
        return parser.add_option_function<std::string>("--key", keep, help)->type_name(name);
    }

    void add_progress(CLI::App& parser) {
        parser
            .add_option("--progress", m_options.progress,
                        "How to show progress on standard error; by default a bar at a terminal")
            ->check(CLI::IsMember({"bar", "json", "none"}));
    }

    CLI::Option* add_paths(CLI::App& parser, const char* help, const char* name = "PATH...") {
        const auto keep_first = [this](const std::string& path) { m_options.paths.emplace_back(path); };
        return parser.allow_extras()->add_option_function<std::string>(name, keep_first, help);
    }

    void add_path(CLI::App& parser, const char* name, const char* help) {
        const auto keep = [this](const std::string& path) { m_options.paths = {path}; };
        parser.add_option_function<std::string>(name, keep, help)->required();
    }

    // Lists a command under `parent`, and returns its parser.
    CLI::App* add(CLI::App& parent, const std::string& name, const std::string& help, Command* command) {
        if (!help.empty()) {
            parent.add_subcommand(name, help);
        }
        const std::string words = format("{}{} {}", &parent == &m_app ? "" : "preheat ", parent.get_name(), name);
        CLI::App* added = &m_parsers.try_emplace(words, help, words).first->second;
        added->allow_windows_style_options(false)->callback([this, command] { m_command = command; });
        added->add_option("--config", m_options.flags.file, "The preheat.ini to use")->type_name("FILE");
        added->add_option("--game", m_options.flags.game, "The game whose cache and settings to use")
            ->type_name("NAME");
        added->add_option("--cache-dir", m_options.flags.cache_dir, "The folder that holds the caches of all games")
            ->type_name("DIR");
        added->add_option("--set", m_options.flags.overrides, "Override a setting for this command")
            ->type_name("SECTION.KEY=VALUE")
            ->allow_extra_args(false);
        added->add_flag("--json", m_options.json, "Print one JSON object");
        return added;
    }

    CLI::App m_app{"Preheat compiles a Vulkan game's shaders before the game needs them.", "preheat"};
    std::map<std::string, CLI::App> m_parsers; // By the whole name: "preheat cache import".
    Command* m_command = nullptr;
    CLI::App* m_run = nullptr;
    CLI::App* m_background = nullptr;
    CLI::App* m_check = nullptr;
    CLI::App* m_checker = nullptr;
    Options m_options;
    unsigned m_jobs = 0;
    std::vector<int> m_channels;
};

} // namespace
} // namespace preheat::cli

int main(int argc, char** argv) {
    int status = preheat::cli::work_failed;
    try {
        status = preheat::cli::CommandLine{}.run(argc, argv);
    } catch (...) {
        // Not even the error could be printed.
    }
    if (preheat::launcher::has_running_tasks()) {
        std::fflush(nullptr);
        std::_Exit(status); // A cache is as safe from this as from a kill.
    }
    return status;
}
