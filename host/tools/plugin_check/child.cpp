// One pass, in a process of its own, and the rules that hold for every kind.
#include "host/core/base/packing.hpp"
#include "host/core/config/given.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/core/plugins/checks.hpp"
#include "host/tools/plugin_check/check.hpp"
#include "host/tools/plugin_check/environment.hpp"
#include "host/tools/plugin_check/subject.hpp"

#include <boost/dll/library_info.hpp>

#include <algorithm>

namespace preheat::plugin_check {
namespace {

// In the order of preheat_kind, which starts at 1.
constexpr std::array contracts{check_cache,       check_translator, check_scheduler,
                               check_draw_policy, check_deployer,   check_container};
constexpr const char* entry_name = "preheat_entry";
constexpr size_t names_shown = 5;

class Library {
public:
    Library(Probe& probe, const Task& task) : m_probe(probe), m_task(task) {}

    void load(bool from_a_copy = false) {
        using platform::SharedLibrary;
        call("load",
             [&] { m_code = from_a_copy ? SharedLibrary::private_copy(m_task.file) : SharedLibrary{m_task.file}; });
        m_entry = reinterpret_cast<const preheat_library* (*)()>(m_code->function(entry_name));
        expect(m_entry != nullptr, "load", "it is not a plugin, because it does not export {}.", entry_name);
        // A bad pointer in what it returns is its fault too.
        call(entry_name, [&] { plugins::check_library(m_abi = m_entry()); });
    }

    void unload() {
        m_probe.call("unload", [&] { m_code.reset(); });
        expect(platform::module_holding(reinterpret_cast<const void*>(m_entry)) != m_task.file, "unload",
               "it stays in memory, so a newer file could not take its place. Link it with the SDK's version script, "
               "and give no thread_local a destructor.");
    }

    [[nodiscard]] const preheat_library& abi() const { return *m_abi; }

    [[nodiscard]] plugins::Plugin plugin(uint32_t place) const {
        plugins::Plugin plugin;
        call(entry_name, [&] {
            const preheat_plugin* abi = m_abi->plugins[place];
            plugins::check_plugin(abi);
            plugin = {.kind = abi->kind,
                      .name = abi->name,
                      .version = abi->version != nullptr ? abi->version : "",
                      .path = m_task.file,
                      .settings = plugins::checked_settings(*abi),
                      .abi = abi};
        });
        return plugin;
    }

    void check_entry() const {
        on_threads(thread_count, [&](unsigned) {
            bool same = false;
            m_probe.call(entry_name, [&] { same = m_entry() == m_abi; });
            expect(same, entry_name, "another call returned another table.");
        });
    }

private:
    void call(const char* name, const std::function<void()>& work) const {
        as_violation(name, [&] { m_probe.call(name, work); });
    }

    Probe& m_probe;
    const Task& m_task;
    std::optional<platform::SharedLibrary> m_code;
    const preheat_library* (*m_entry)() = nullptr;
    const preheat_library* m_abi = nullptr;
};

void check_exports(const Task& task) {
    std::vector<std::string> names;
    try {
        names = boost::dll::library_info{task.file}.symbols();
    } catch (const std::exception& error) {
        throw Violation{"load", format("its list of symbols cannot be read: {}", error.what())};
    }
    // A symbol that it imports from a library with versions is listed as "NAME@VERSION".
    std::erase_if(names, [](const auto& name) { return name == entry_name || name.find('@') != std::string::npos; });
    std::ranges::sort(names);
    const size_t count = names.size();
    names.resize(std::min(count, names_shown));
    expect(count == 0, "load", "it exports {}{} besides {}. Link it with the SDK's version script.",
           config::join(names), count > names_shown ? format(" and {} more", count - names_shown) : "", entry_name);
}

// The INI may hold settings of plugins that are not loaded here.
void require_known_settings(const Task& task, const std::vector<plugins::Plugin>& offered) {
    std::vector<config::Setting> declared = config::host_settings().all();
    for (const plugins::Plugin& plugin : offered) {
        declared.insert(declared.end(), plugin.settings.begin(), plugin.settings.end());
    }
    for (const config::Problem& problem : config::Config{flags_of(task)}.problems(declared)) {
        const auto is_about = [&](const plugins::Plugin& plugin) {
            return problem.setting.starts_with(format("{}.{}.", plugins::kind_name(plugin.kind), plugin.name));
        };
        using Source = config::Origin::Source;
        const Source source = problem.origin.source;
        if (source == Source::flag || (source == Source::players_ini && std::ranges::any_of(offered, is_about))) {
            refuse("{}", problem.message());
        }
    }
}

void check_file(Probe& probe, const Task& task) {
    Library library{probe, task};
    if (!probe.rule("load", [&] { library.load(); })) {
        return;
    }
    probe.rule("exports", [&] { check_exports(task); });
    probe.rule("threads", [&] { library.check_entry(); });

    std::vector<plugins::Plugin> offered;
    bool is_whole = true;
    for (uint32_t place = 0; place != library.abi().plugin_count; ++place) {
        is_whole &= probe.rule("tables", [&] {
            const preheat_plugin* abi = library.abi().plugins[place];
            if (library.abi().abi_minor > PREHEAT_ABI_MINOR && abi != nullptr && abi->kind > contracts.size()) {
                return probe.unchecked(format("plugin {} is of a kind that only a newer Preheat knows.", place + 1));
            }
            plugins::Plugin plugin = library.plugin(place);
            const auto has_same_name = [&](const auto& other) {
                return other.kind == plugin.kind && other.name == plugin.name;
            };
            expect(std::ranges::none_of(offered, has_same_name), entry_name, "it lists the {} \"{}\" twice.",
                   plugins::kind_name(plugin.kind), plugin.name);
            probe.send(pack(Message::offered, place, plugin.kind,
                            Checked{plugins::kind_name(plugin.kind), plugin.name, plugin.version}));
            offered.push_back(std::move(plugin));
        });
    }
    if (is_whole) {
        require_known_settings(task, offered);
    }
    // A game loads a policy from a copy, where $ORIGIN finds nothing. Unloading first also unloads its libraries.
    if (std::ranges::any_of(offered, &plugins::Plugin::is_policy)) {
        probe.rule("private_copy", [&] {
            try {
                library.unload();
            } catch (const Violation&) {
                return; // The pass for the plugin reports it.
            }
            library.load(true);
        });
    }
}

bool could_name_a_place(const config::Setting& setting) {
    const std::string key = setting.name.substr(setting.name.rfind('.') + 1);
    const auto is_in_key = [&](const char* word) { return key.find(word) != std::string::npos; };
    return setting.type == config::Type::text && !setting.fallback.empty() && setting.fallback != "\"\"" &&
           (setting.fallback.find_first_of("/\\:.~") != std::string::npos || setting.fallback == "localhost" ||
            std::ranges::any_of(std::array{"host", "server", "addr", "endpoint", "url", "socket", "bucket"},
                                is_in_key));
}

// Only the user may point a check at a server or at files.
bool may_run(const Subject& subject) {
    const bool writes = subject.plugin.kind == PREHEAT_KIND_CACHE || subject.plugin.kind == PREHEAT_KIND_DEPLOYER;
    for (const config::Setting& setting : subject.plugin.settings) {
        if (writes && could_name_a_place(setting) && !subject.is_given(setting)) {
            subject.probe.unchecked(format("it was not run, because the default of {0}, {1}, may name a server or real "
                                           "data. Give one that is meant for tests, with --set {0}=VALUE.",
                                           setting.name, setting.fallback));
            return false;
        }
    }
    return true;
}

void check_extension(const Subject& subject) {
    on_threads(thread_count, [&](unsigned) {
        for (const char* name : {"preheat.no_such_ability/1", ""}) {
            const void* table = nullptr;
            subject.probe.call("extension", [&] { table = subject.plugin.abi->extension(name); });
            expect(table == nullptr, "extension", "gave a table for \"{}\", which it cannot know.", name);
        }
    });
}

std::optional<Bytes> run_contract(const Subject& subject) {
    Probe& probe = subject.probe;
    try {
        if (subject.task.pass == 1 && subject.plugin.abi->extension != nullptr) {
            probe.rule("extension", [&] { check_extension(subject); });
        }
        const auto create_two = [&] { const std::array instances{subject.create(), subject.create()}; };
        if (subject.task.pass == 1 && !probe.rule("create", create_two)) {
            return std::nullopt;
        }
        return contracts[subject.plugin.kind - 1](subject);
    } catch (const Declined& declined) {
        if (std::ranges::any_of(subject.plugin.settings, [&](const auto& one) { return subject.is_given(one); })) {
            refuse("{}", declined.message);
        }
        expect(!subject.plugin.settings.empty(), "create", "it has no settings to refuse, yet: {}", declined.message);
        probe.unchecked(format("it does not run with its default settings, so give others with --set. It says: {}",
                               declined.message));
        return std::nullopt;
    }
}

void check_plugin(Probe& probe, const Task& task) {
    Library library{probe, task};
    library.load();
    plugins::Plugin plugin = library.plugin(task.plugin);
    for (const config::Setting& setting : plugin.settings) {
        platform::set_variable(config::variable_of(setting.name), "");
    }
    const Subject subject{probe, task, std::move(plugin)};
    if (!may_run(subject)) {
        probe.leave(std::nullopt);
    }
    // A game's threads outlive a policy, which is swapped under them. Other kinds stay until the end.
    std::optional<Bytes> carried_state;
    const auto run = [&](unsigned) { carried_state = run_contract(subject); };
    subject.plugin.is_policy() ? run(0) : on_threads(1, run);

    if (task.pass == 1) {
        probe.rule("unload", [&] {
            library.unload();
            library.load();
            try {
                (void)Subject{probe, task, library.plugin(task.plugin)}.create();
            } catch (const Declined&) {
                // run_contract() has reported it.
            }
            library.unload();
        });
    }
    probe.leave(carried_state);
}

[[noreturn]] void run_task(Probe& probe, const Task& task) {
    try {
        const bool scrambles = task.kind == PREHEAT_KIND_TRANSLATOR && task.pass > 1;
        (scrambles ? scramble_environment : isolate_environment)(task);
        (task.pass == 0 ? check_file : check_plugin)(probe, task);
    } catch (const Violation& violation) {
        probe.finding(violation);
    } catch (const Error& error) {
        probe.send(pack(Message::failed, error.code(), error.what()));
    } catch (const std::exception& error) {
        probe.send(pack(Message::failed, PREHEAT_FAILED, error.what()));
    }
    probe.leave(std::nullopt);
}

} // namespace

void serve(const platform::Channel& parent) {
    const auto task = unpack<Task>(parent.receive());
    Probe probe{parent};
    const auto work = [&] {
        try {
            run_task(probe, task);
        } catch (...) {
            std::_Exit(EXIT_FAILURE); // The command has gone.
        }
    };
    const platform::WorkThread thread{work, {platform::WorkThread::Priority::as_creator}};
    // A plugin that hangs must not outlive the command.
    parent.wait_until_closed();
    std::_Exit(EXIT_FAILURE);
}

} // namespace preheat::plugin_check
