// What the tests' support needs of Linux.
#include "tests/support/cores.hpp"
#include "tests/support/lavapipe.hpp"

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>

#include <sched.h>

#include <fstream>

namespace preheat::test {

struct Process::Child : boost::process::child {
    using child::child;
};

Process::Process(const Command& command, const Variables& variables) {
    namespace process = boost::process;
    process::environment environment = boost::this_process::environment();
    for (const auto& [name, value] : variables) {
        environment[name] = value;
    }
    // env searches PATH, then becomes the program.
    m_child = std::make_unique<Child>(process::exe = "/usr/bin/env", process::args = command, environment,
                                      process::std_in<process::null, process::std_out>(m_output / "out"),
                                      process::std_err > m_output / "err");
}

Process::~Process() = default;

int Process::id() const {
    return m_child->id();
}

Outcome Process::wait() {
    m_child->wait();
    const int status = m_child->native_exit_code();
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(m_output / "out"),
            err_so_far()};
}

std::filesystem::path build_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path().parent_path();
}

TempFolder::TempFolder() {
    std::string name = std::filesystem::temp_directory_path() / "preheat-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::runtime_error{"cannot make " + name};
    }
    m_path = name;
}

std::vector<int> children_of(int process) {
    std::vector<int> children;
    std::error_code ended;
    for (const auto& task : std::filesystem::directory_iterator{"/proc/" + std::to_string(process) + "/task", ended}) {
        std::ifstream list{task.path() / "children"};
        children.insert(children.end(), std::istream_iterator<int>{list}, {});
    }
    return children;
}

void keep_two_cores() {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int core = CPU_SETSIZE - 1; CPU_COUNT(&cores) > 2; --core) {
        CPU_CLR(core, &cores);
    }
    sched_setaffinity(0, sizeof cores, &cores);
}

bool is_running(int process) {
    std::string status;
    std::getline(std::ifstream{"/proc/" + std::to_string(process) + "/stat"}, status);
    return !status.empty() && !contains(status, ") Z ");
}

Variables checked_lavapipe(const std::filesystem::path& layer_log) {
    std::string driver;
    for (const auto& file : std::filesystem::directory_iterator{"/usr/share/vulkan/icd.d"}) {
        if (file.path().filename().string().starts_with("lvp_icd")) {
            driver += file.path().string() + ':';
        }
    }
    return {{"VK_DRIVER_FILES", driver},
            {"VK_LAYER_PATH", "/usr/share/vulkan/explicit_layer.d:" + (build_folder() / "tests/lib/layers").string()},
            {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation:VK_LAYER_PREHEAT_test"},
            // The layer's own cache would let a module that it has seen once go unchecked.
            {"VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT"},
            {"XDG_RUNTIME_DIR", layer_log.parent_path()},
            {"TEST_LAYER_LOG", layer_log}};
}

} // namespace preheat::test
