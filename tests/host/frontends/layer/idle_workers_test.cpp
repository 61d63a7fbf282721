// During play, the workers of `preheat run` get only the time that nothing else wants.
#include "tests/host/frontends/layer/layered.hpp"

#include <boost/test/unit_test.hpp>

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

using namespace preheat::test;

namespace {

std::string line_of(int process, const char* file) {
    std::string line;
    std::getline(std::ifstream{"/proc/" + std::to_string(process) + '/' + file}, line);
    return line;
}

struct Playing : Layered {
    // The game records a pipeline with its own cache, so a worker has to compile it too. The gate holds only the
    // worker, which thus stays for as long as it is inspected.
    Process start(const Command& flags) {
        variables.erase("PREHEAT_RUN_IDLE_ONLY");
        write_file(folder / "gates/a", "");
        return Process{under_run({"env", "TEST_LAYER_GATES=" + (folder / "no gates").string(), program, "device",
                                  "cache", spirv("a"), "await=" + (folder / "go").string(), "end"},
                                 flags),
                       variables};
    }

    // An idle worker may not get far on a busy machine, so this waits only for its threads.
    static int worker_of(const Process& command) {
        int found = 0;
        BOOST_TEST_REQUIRE(eventually([&] {
            for (const int child : children_of(command.id())) {
                for (const int worker : children_of(child)) {
                    found = threads_of(worker).size() > 1 ? worker : found;
                }
            }
            return found != 0;
        }));
        return found;
    }

    static std::vector<int> threads_of(int process) {
        std::vector<int> threads;
        std::error_code ended;
        for (const auto& task :
             std::filesystem::directory_iterator{"/proc/" + std::to_string(process) + "/task", ended}) {
            threads.push_back(std::stoi(task.path().filename()));
        }
        return threads;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(idle_workers, Playing)

BOOST_AUTO_TEST_CASE(every_thread_of_a_worker_is_idle_and_the_games_share_is_left_alone) {
    const std::string our_group = line_of(getpid(), "autogroup");
    const Process command = start({});
    const int worker = worker_of(command);
    for (const int thread : threads_of(worker)) {
        BOOST_TEST(getpriority(PRIO_PROCESS, static_cast<id_t>(thread)) == 19);
        constexpr int ioprio_who_process = 1;
        constexpr int ioprio_class_idle = 3;
        BOOST_TEST((syscall(SYS_ioprio_get, ioprio_who_process, thread) >> 13) == ioprio_class_idle);
    }
    BOOST_TEST(sched_getscheduler(worker) == SCHED_IDLE);
    BOOST_TEST(getsid(worker) == worker);
    BOOST_TEST((our_group.empty() || line_of(worker, "autogroup").ends_with(" nice 19")));
    BOOST_TEST(line_of(getpid(), "autogroup") == our_group);
    for (const int child : children_of(command.id())) {
        BOOST_TEST(sched_getscheduler(child) == sched_getscheduler(0));
    }
}

BOOST_AUTO_TEST_CASE(a_setting_gives_them_low_priority_instead) {
    const Process command = start({"--set", "run.idle_only=off"});
    const int worker = worker_of(command);
    BOOST_TEST(sched_getscheduler(worker) == sched_getscheduler(0));
    BOOST_TEST(getpriority(PRIO_PROCESS, static_cast<id_t>(worker)) == std::max(nice(0), 10));
}

BOOST_AUTO_TEST_CASE(the_thread_that_records_preempts_none_of_the_games_and_theirs_keep_their_policy) {
    const Process command = start({});
    std::vector<int> processes;
    const int policy = sched_getscheduler(0) == SCHED_OTHER ? SCHED_BATCH : sched_getscheduler(0);
    const auto has_such_a_thread = [&](int process) {
        return std::ranges::count(threads_of(process), policy, sched_getscheduler) != 0;
    };
    BOOST_TEST(eventually([&] {
        processes = children_of(command.id());
        processes.push_back(command.id());
        return std::ranges::any_of(processes, has_such_a_thread);
    }));
    for (const int process : processes) {
        BOOST_TEST(sched_getscheduler(process) == sched_getscheduler(0));
    }
}

BOOST_AUTO_TEST_CASE(the_work_that_the_player_waits_for_is_not_idle) {
    play({"device", "cache", spirv("a"), "end"});
    remove(layer_log);
    variables.erase("PREHEAT_RUN_IDLE_ONLY");
    run(under_run(game_with({}), {"--set", "run.start_wait_s=60"}), variables);
    BOOST_TEST(events("gate a " + std::to_string(std::max(nice(0), 10))) == 1);
}

BOOST_AUTO_TEST_SUITE_END()
