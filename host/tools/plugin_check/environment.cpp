#include "host/tools/plugin_check/environment.hpp"

#include "host/core/base/format.hpp"
#include "host/core/config/given.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/shared_library.hpp"
#include "host/core/platform/this_process.hpp"

#include <algorithm>
#include <fstream>
#include <set>

namespace preheat::plugin_check {
namespace {

constexpr uint64_t max_plugin_bytes = uint64_t{2} << 30;
constexpr size_t max_variables = 20'000;
constexpr size_t max_files = 500;

constexpr std::string_view variable_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view file_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_abcdefghijklmnopqrstuvwxyz-.";

// The runs of `letters` that end a C string, are long enough not to be there by chance, and are `wanted`.
std::set<std::string> words_in(ByteView code, std::string_view letters, size_t limit, bool (*wanted)(ByteView)) {
    std::set<std::string> words;
    for (size_t end = code.find('\0', 1); end != ByteView::npos && words.size() != limit;
         end = code.find('\0', end + 1)) {
        const size_t start = code.find_last_not_of(letters, end - 1) + 1;
        if (const ByteView word = code.substr(start, end - start);
            word.size() > 3 && word.size() < 99 && wanted(word)) {
            words.emplace(word);
        }
    }
    return words;
}

// A false library in the working folder could be taken for one that the plugin needs.
bool could_name_a_file(ByteView word) {
    const ByteView suffix = word.substr(word.rfind('.') + 1);
    return word.front() != '.' && suffix.size() < word.size() && suffix.size() >= 3 && suffix.size() <= 6 &&
           std::ranges::all_of(suffix, [](char letter) { return letter >= 'a'; }) &&
           !platform::SharedLibrary::has_library_suffix(word);
}

} // namespace

void isolate_environment(const Task& task) {
    const auto home = std::filesystem::path{task.folder} / format("home-{}-{}", task.plugin, task.pass);
    platform::make_folders(home);
    current_path(home);
    for (const char* name :
         {"HOME", "PWD", "TMPDIR", "TMP", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CACHE_HOME",
          "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
        platform::set_variable(name, home.string());
    }
    for (const config::Setting& setting : config::host_settings().all()) {
        platform::set_variable(config::variable_of(setting.name), "");
    }
}

void scramble_environment(const Task& task) {
    const Bytes code = platform::read_file(task.file, max_plugin_bytes);
    std::set<std::string> variables =
        words_in(code, variable_letters, max_variables, [](ByteView word) { return word.front() >= 'A'; });
    // A linker may store a short word as the end of a longer one.
    variables.insert(
        {"USER", "USERNAME", "LOGNAME", "HOSTNAME", "LANG", "LC_ALL", "SHELL", "TERM", "DISPLAY", "DEBUG"});
    // The system may need it to find the plugin's libraries.
    variables.erase("PATH");
    for (const std::string& name : variables) {
        platform::set_variable(name, platform::environment_variable(name) == "1" ? "0" : "1");
    }
    platform::set_variable("PATH", platform::environment_variable("PATH").value_or("") + "/.");
    platform::set_variable("TZ", "FAR-13:30");
    isolate_environment(task);
    for (const std::string& name : words_in(code, file_letters, max_files, could_name_a_file)) {
        std::ofstream{name} << "1\n";
    }
}

} // namespace preheat::plugin_check
