#include "host/tools/dxvk/helper_process.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/runtime/run_notes.hpp"
#include "host/tools/dxvk/marker_shader.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/layer_environment.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

#include <algorithm>

namespace preheat::dxvk {

namespace fs = std::filesystem;
namespace tables = store::tables;
using Clock = std::chrono::steady_clock;

struct HelperProcess::WindowSystem {
    const char* name; // As in DXVK_WSI_DRIVER.
    runtime::DxvkLibrary kind;
    const char* system_library;
};

namespace {

constexpr std::chrono::milliseconds poll_period{50};
constexpr std::chrono::hours longest_run{1};
// DXVK's profiles match the end of an executable's path, and none has more parts than this.
constexpr ptrdiff_t matched_path_parts = 5;
constexpr size_t max_errors_quoted = 3;
constexpr size_t log_bytes_read = 64 << 10;

// A Wine prefix takes about a gigabyte, which may be too much for the folder of temporary files.
fs::path scratch_folder(const runtime::Setup& setup) {
    return absolute(setup.cache_folder()).parent_path() /
           format(".dxvk-{:016x}", hash_bytes(setup.config().game()).short_form());
}

platform::FileLock lock_of(const fs::path& scratch) {
    platform::make_folders(scratch.parent_path());
    return platform::FileLock{fs::path{scratch} += ".lock",
                              [] { fail("another Preheat is giving this game's shaders to DXVK"); }};
}

config::Flags flags_for_helper(config::Flags flags, const runtime::Setup& setup, const fs::path& folder) {
    const config::HostSettings& host = config::host_settings();
    flags.game = setup.config().game();
    flags.cache_dir = folder / "cache";
    // Each pipeline is compiled within DXVK's call, and nothing else is.
    flags.overrides.push_back(host.parallel_compile.name + "=false");
    flags.overrides.push_back(format("{}={}", host.draw_policy.name, config::default_draw_policy_of_layer));
    flags.overrides.push_back(host.preload_mib.name + "=0");
    return flags;
}

// Returns the first errors that DXVK or the helper has printed, or else the last line of anything else.
std::string errors_in(const fs::path& log) try {
    Bytes text(log_bytes_read, '\0');
    text.resize(platform::InputFile{log}.read_at(0, text.data(), text.size()));
    std::vector<std::string> errors;
    std::string last;
    for (const std::string& line : config::split(text, '\n')) {
        constexpr std::string_view prefix = "err:";
        if (line.starts_with(prefix) && errors.size() != max_errors_quoted) {
            errors.emplace_back(config::trim(line.substr(prefix.size())));
        }
        last = config::trim(line).empty() ? last : std::string{config::trim(line)};
    }
    return !errors.empty() ? " (" + config::join(errors) + ")" : !last.empty() ? " (" + last + ")" : "";
} catch (const Error&) {
    return "";
}

bool is_marker(store::Store& store, ByteView description) {
    const translate::Stages stages{store, 0};
    return std::ranges::any_of(vulkan::modules_if_readable(description),
                               [&](const Hash& module) { return is_marker_module(stages.spirv(module).value_or("")); });
}

void read_results(store::Store& store, HelperResult& result) {
    for (const auto& [configuration, use] : runtime::configuration_uses(store)) {
        result.device.key = use.device_key;
        result.device.model = use.model;
    }
    for (const Hash& name : store.keys(tables::pipelines)) {
        const store::Key key = driver_data_key_of_hash(result.device, name);
        auto description = store.get({tables::pipelines, name});
        auto data = store.get(key);
        const auto part = store.get({tables::parts, key.hash});
        if (!description || !data || !part) {
            continue;
        }
        result.driver_keeps_data = true;
        result.device.enabled_hash = unpack<vulkan::StoredBuildUnit>(*part).enabled;
        if (!is_marker(store, *description)) {
            CompiledUnit& compiled = result.units.emplace_back();
            compiled.unit = {*description, vulkan::modules_of(*description)};
            compiled.driver_data = std::move(*data);
            // The layer compresses no module against another.
            for (const Hash& module : compiled.unit.modules) {
                compiled.stored_modules.push_back(store.get({tables::modules, module}).value_or(""));
            }
        }
    }
}

} // namespace

void remove_scratch_folder(const runtime::Setup& setup) {
    if (std::error_code missing; exists(scratch_folder(setup), missing)) {
        const platform::FileLock lock = lock_of(scratch_folder(setup));
        platform::remove_tree(scratch_folder(setup));
    }
}

bool has_display() {
    return platform::environment_variable("DISPLAY") || platform::environment_variable("WAYLAND_DISPLAY");
}

HelperProcess::HelperProcess(const runtime::Setup& setup, const Installation& dxvk, Options options,
                             std::string gpu_name, std::stop_token stop)
    : m_dxvk(dxvk), m_options(std::move(options)), m_gpu_name(std::move(gpu_name)), m_stop(std::move(stop)),
      m_folder(scratch_folder(setup)), m_lock(lock_of(m_folder)),
      m_flags(flags_for_helper(m_options.flags, setup, m_folder)), m_setup(launcher::without_translators(m_flags)) {}

HelperProcess::~HelperProcess() {
    std::error_code left_for_next_time;
    remove_all(m_folder, left_for_next_time);
}

void HelperProcess::install_helper() {
    const bool has_wine = !m_dxvk.note.wine.empty();
    const fs::path helper =
        platform::install_folder() / "libexec/preheat" / (has_wine ? "dxvk-helper.exe" : "dxvk-helper");
    if (std::error_code missing; !exists(helper, missing)) {
        fail("{} is missing. It is part of Preheat for Linux{}", helper.string(),
             has_wine ? ", if that was built with MinGW-w64 installed" : "");
    }
    const fs::path name = ("/" / fs::path{m_dxvk.note.executable}).lexically_normal().relative_path();
    const fs::path games = name.has_filename() ? name : helper.filename();
    m_program = m_folder / "game";
    for (auto part = std::ranges::prev(games.end(), matched_path_parts, games.begin()); part != games.end(); ++part) {
        m_program /= *part;
    }
    platform::make_folders(m_program.parent_path());
    platform::OutputFile copy{m_program, true};
    copy.write(platform::read_file(helper, UINT32_MAX));
    copy.close();
    if (has_wine) {
        platform::make_link_or_copy(m_dxvk.d3d11, m_program.parent_path() / "d3d11.dll");
        platform::make_link_or_copy(m_dxvk.dxgi, m_program.parent_path() / "dxgi.dll");
    }
}

// With a display, Wine would show a window in front of the game. Its server saves the registry only as it ends.
std::optional<std::string> HelperProcess::create_wine_prefix() const {
    platform::VariableChanges changes = variables();
    changes["DISPLAY"] = changes["WAYLAND_DISPLAY"] = std::nullopt;
    changes[launcher::layer_off_variable] = "1";
    const auto boot = command({m_dxvk.note.wine, "wineboot", "--init"}, std::move(changes));
    const auto failure = platform::run_isolated(boot, {m_stop, m_options.only_when_idle, true});
    return failure ? std::optional{format("has no Wine prefix: wineboot {}{}", *failure, errors_in(boot.log))}
                   : std::nullopt;
}

HelperResult HelperProcess::start() {
    platform::remove_tree(m_folder);
    install_helper();
    if (!m_dxvk.note.wine.empty()) {
        const auto failure = create_wine_prefix();
        return failure ? HelperResult{.failure = failure} : create({});
    }
    static constexpr WindowSystem window_systems[] = {{"SDL3", runtime::DxvkLibrary::sdl3, "libSDL3.so.0"},
                                                      {"SDL2", runtime::DxvkLibrary::sdl2, "libSDL2-2.0.so.0"},
                                                      {"GLFW", runtime::DxvkLibrary::glfw, "libglfw.so.3"}};
    // Only the game knows which of them its DXVK was built for.
    const auto named = m_dxvk.note.variables.find("DXVK_WSI_DRIVER");
    std::optional<HelperResult> first;
    for (const WindowSystem& system : window_systems) {
        if (named == m_dxvk.note.variables.end() || named->second == system.name) {
            m_window_system = &system;
            HelperResult result = create({});
            if (!result.failure || result.has_stalled) {
                return result;
            }
            first = first ? first : std::move(result);
        }
    }
    return first ? *first : HelperResult{.failure = format("does not know DXVK_WSI_DRIVER={}", named->second)};
}

void HelperProcess::write_inputs(std::span<const Shader> shaders) const {
    for (const char* earlier : {"cache", "done", "shaders", "dxvk.conf"}) {
        platform::remove_tree(m_folder / earlier);
    }
    Bytes batch;
    const auto add = [&](preheat_stage_kind stage, ByteView dxbc) {
        batch += stage == PREHEAT_STAGE_VERTEX ? 'v' : stage == PREHEAT_STAGE_FRAGMENT ? 'p' : 'c';
        for (unsigned shift = 0; shift != 32; shift += 8) {
            batch += static_cast<char>(dxbc.size() >> shift);
        }
        batch += dxbc;
    };
    for (const Shader& shader : shaders) {
        add(shader.stage, shader.dxbc);
    }
    add(PREHEAT_STAGE_COMPUTE, marker_shader());
    platform::write_new_file(m_folder / "shaders", batch);

    // Of N threads, DXVK lets (N - 1) * 5 / 7 compile shaders that no draw has asked for.
    const unsigned threads = (7 * m_options.threads + 4) / 5 + 1;
    platform::write_new_file(m_folder / "dxvk.conf", format("{}\n[{}]\ndxvk.numCompilerThreads = {}\n", m_dxvk.config,
                                                            m_program.filename().string(), threads));
}

platform::VariableChanges HelperProcess::variables() const {
    platform::VariableChanges changes = m_options.variables;
    for (const auto& [name, value] : platform::own_variables()) {
        if (name.starts_with("DXVK_") || name.starts_with("WINE") || name == "SteamDeck") {
            changes[name] = std::nullopt;
        }
    }
    changes[launcher::layer_off_variable] = changes[runtime::play_variable] = std::nullopt;
    for (const auto& given :
         {launcher::layer_variables(std::array{m_program.string()}, m_flags, m_setup), m_dxvk.note.variables,
          launcher::Variables{{"XDG_STATE_HOME", (m_folder / "state").string()},
                              {"DXVK_FILTER_DEVICE_NAME", m_gpu_name},
                              {"DXVK_LOG_LEVEL", "error"},
                              {"DXVK_SHADER_CACHE", "0"},
                              {"DXVK_STATE_CACHE", "0"}}}) {
        for (const auto& [name, value] : given) {
            changes[name] = value;
        }
    }
    // The game's folders come first, and this process's may have the driver.
    if (const auto ours = platform::environment_variable("LD_LIBRARY_PATH");
        ours && changes.contains("LD_LIBRARY_PATH")) {
        changes["LD_LIBRARY_PATH"] = format("{}:{}", changes["LD_LIBRARY_PATH"].value_or(*ours), *ours);
    }
    if (m_window_system != nullptr) {
        changes["DXVK_WSI_DRIVER"] = m_window_system->name;
        if (!has_display()) {
            changes["SDL_VIDEO_DRIVER"] = changes["SDL_VIDEODRIVER"] = "offscreen";
        }
    } else {
        changes["WINEPREFIX"] = (m_folder / "prefix").string();
        changes["WINEDEBUG"] = "-all";
        // Nothing is downloaded, shown, or added to the user's menus.
        changes["WINEDLLOVERRIDES"] = "d3d11,dxgi=n;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=";
    }
    return changes;
}

platform::IsolatedCommand HelperProcess::command(std::vector<std::string> arguments,
                                                 platform::VariableChanges changes) const {
    platform::IsolatedCommand command{.program = arguments.front(),
                                      .arguments = std::move(arguments),
                                      .folder = m_folder,
                                      .log = m_folder / "log",
                                      .time_limit = longest_run};
    for (const auto& [name, value] : platform::own_variables()) {
        changes.try_emplace(name, value);
    }
    for (const auto& [name, value] : changes) {
        if (value) {
            command.variables.push_back(format("{}={}", name, *value));
        }
    }
    return command;
}

void HelperProcess::run_until_marker(store::Store& store, HelperResult& result) const {
    std::vector<std::string> arguments{m_dxvk.note.wine, m_program.string(), "dxgi.dll", "d3d11.dll"};
    if (m_window_system != nullptr) {
        const auto& libraries = m_dxvk.note.libraries;
        const auto games = std::ranges::find(libraries, std::optional{m_window_system->kind},
                                             [](const std::string& file) { return runtime::dxvk_library_kind(file); });
        arguments = {m_program.string(), m_dxvk.dxgi.string(), m_dxvk.d3d11.string(),
                     games != libraries.end() ? *games : m_window_system->system_library};
    }
    const platform::IsolatedCommand helper = command(std::move(arguments), variables());
    const std::chrono::seconds time_limit{m_setup.config().number(config::host_settings().time_limit_s)};

    std::stop_source kill;
    const std::stop_callback kill_at_stop{m_stop, [&] { kill.request_stop(); }};
    const auto run = [&] {
        try {
            result.failure = platform::run_isolated(helper, {kill.get_token(), m_options.only_when_idle});
        } catch (const std::exception& error) {
            result.failure = format("could not be started: {}", error.what());
        }
    };
    std::optional<platform::WorkThread> thread;
    thread.emplace(run, platform::WorkThread::Options{platform::WorkThread::Priority::as_creator,
                                                      platform::WorkThread::Stack::ordinary});
    std::set<Hash> seen;
    bool has_marker = false;
    try {
        for (auto last_progress = Clock::now(); !thread->ends_by(Clock::now() + poll_period);) {
            for (const Hash& name : store.keys(tables::pipelines)) {
                if (!seen.insert(name).second) {
                    continue;
                }
                last_progress = Clock::now();
                if (!has_marker && is_marker(store, store.get({tables::pipelines, name}).value_or(""))) {
                    has_marker = true;
                    platform::write_new_file(m_folder / "done", {});
                }
            }
            if (Clock::now() - last_progress > time_limit && kill.request_stop()) {
                result.has_stalled = true;
            }
        }
    } catch (...) {
        kill.request_stop();
        throw;
    }
    thread.reset();
    if (result.has_stalled) {
        result.failure = format("created no pipeline for {} s", time_limit.count());
    } else if (!result.failure && !has_marker) {
        result.failure = "ended early";
    }
    if (result.failure) {
        *result.failure += errors_in(helper.log);
    }
}

HelperResult HelperProcess::create(std::span<const Shader> shaders) {
    write_inputs(shaders);
    store::Store store{runtime::open_local_cache(m_setup), m_setup.log()};
    HelperResult result;
    run_until_marker(store, result);
    read_results(store, result);
    return result;
}

} // namespace preheat::dxvk
