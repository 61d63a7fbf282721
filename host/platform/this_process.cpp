#include "host/platform/this_process.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>
#include <fstream>

namespace preheat::platform {

std::vector<std::string> own_arguments() {
    std::vector<std::string> arguments;
    std::ifstream list{"/proc/self/cmdline"};
    for (std::string argument; std::getline(list, argument, '\0');) {
        arguments.push_back(argument);
    }
    return arguments;
}

void (*global_function(const char* name))() {
    return reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, name));
}

void set_variable(const std::string& name, const std::string& value) {
    setenv(name.c_str(), value.c_str(), 1);
}

void after_fork(void (*in_child)()) {
    pthread_atfork(nullptr, nullptr, in_child);
}

} // namespace preheat::platform
