// A step's program, which does what its first argument says:
//
//   echo WORD...   prints each word, and then each variable, on a line of its own
//   crash          reads from an address that is not there
//   sleep          never ends
//   leave, stay    starts a sleeper, prints its number, and ends; or sleeps too
//   supervise LOG  runs "stay" as a step
#include "host/core/platform/child_process.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/core/platform/windows/process.hpp"

#include <span>

int main() {
    using namespace preheat::platform;
    const Handle output{GetStdHandle(STD_OUTPUT_HANDLE)};
    const auto print = [&](const std::string& line) { std::ignore = output.write(line + '\n'); };
    const std::vector<std::string> words = own_arguments();
    if (words[1] == "echo") {
        for (const std::string& word : std::span{words}.subspan(2)) {
            print(word);
        }
        for (const auto& [name, value] : own_environment()) {
            print(narrow(name).append("=").append(narrow(value)));
        }
    } else if (words[1] == "crash") {
        return *reinterpret_cast<volatile int*>(words.size());
    } else if (words[1] == "supervise") {
        run_isolated({.program = own_program(),
                      .arguments = {"actor", "stay"},
                      .log = words[2],
                      .time_limit = std::chrono::minutes{10}});
    } else if (words[1] != "sleep") {
        const Process sleeper{{.program = own_program(), .arguments = {"actor", "sleep"}, .in_job = false}};
        print(std::to_string(GetProcessId(sleeper.handle())));
    }
    Sleep(words[1] == "sleep" || words[1] == "stay" ? INFINITE : 0);
}
