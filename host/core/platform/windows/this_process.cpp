#include "host/core/platform/this_process.hpp"

#include "host/core/platform/windows/process.hpp"

#include <psapi.h>
#include <shellapi.h>

#include <algorithm>
#include <array>

namespace preheat::platform {
namespace {

using Function = void (*)();

Function function_in(HMODULE module, const char* name) {
    return module != nullptr ? reinterpret_cast<Function>(GetProcAddress(module, name)) : nullptr;
}

} // namespace

std::vector<std::string> own_arguments() {
    int count = 0;
    wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> arguments(count);
    std::transform(words, words + count, arguments.begin(), [](const wchar_t* word) { return narrow(word); });
    LocalFree(static_cast<void*>(words));
    return arguments;
}

std::map<std::string, std::string> own_variables() {
    std::map<std::string, std::string> variables;
    for (const auto& [name, value] : own_environment()) {
        variables.emplace(narrow(name), narrow(value));
    }
    return variables;
}

void (*global_function(const char* name))() {
    std::array<HMODULE, 1024> modules{};
    DWORD needed_bytes = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &needed_bytes);
    for (HMODULE module : modules) {
        if (const Function function = function_in(module, name)) {
            return function;
        }
    }
    return nullptr;
}

void set_variable(const std::string& name, const std::string& value) {
    SetEnvironmentVariableW(widen(name).c_str(), widen(value).c_str());
}

// Not the idle class or the background mode: a starved worker could not be told from one that hangs.
void run_only_when_idle() {
    SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
}

// A DLL's own atexit() runs its steps when the other threads have been killed. So the step goes to the C libraries
// that a program may share with others.
void at_exit(void (*step)()) {
    HMODULE own = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<const wchar_t*>(step), &own);
    for (const auto& [library, name] : {std::pair{L"ucrtbase.dll", "_crt_atexit"}, {L"msvcrt.dll", "atexit"}}) {
        if (const Function add = function_in(GetModuleHandleW(library), name)) {
            reinterpret_cast<int (*)(Function)>(add)(step);
        }
    }
}

// A DLL's static objects are destroyed only after the other threads have been killed, so nothing needs this.
bool at_start_of_exit(void (* /*step*/)()) {
    return true;
}

// Windows has neither fork() nor signals for threads.
void after_fork(void (* /*in_child*/)()) {}

void without_signals(const std::function<void()>& step) {
    step();
}

// The C library has no such locale. Instead packaging/windows/libraries.bash builds libarchive to take names as UTF-8.
std::shared_ptr<void> scoped_utf8_locale() {
    return {};
}

} // namespace preheat::platform
