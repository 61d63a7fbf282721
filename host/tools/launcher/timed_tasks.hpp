// Runs tasks that may block, as on a locked cache or a disk that does not answer, and leaves behind those that do.
#pragma once
#include "host/core/base/bytes.hpp"

#include <chrono>
#include <functional>
#include <span>
#include <vector>

namespace preheat::launcher {

struct TaskLimits {
    unsigned at_once = 1;
    // A task that has run for this long no longer counts towards `at_once`.
    std::chrono::milliseconds slow_after{};
    // No task starts after this much time, except the first.
    std::chrono::milliseconds last_start = std::chrono::hours{1};
    // No task is waited for once it has run for this long.
    std::chrono::milliseconds left_after{};
};

struct TaskResult {
    enum class State { not_started, running, failed, done };

    State state = State::not_started;
    Bytes value; // For a task that has failed, its exception's message.
};

// A task may outlast the call, so it must own all that it uses.
using Task = std::function<Bytes()>;
// Says whether a task's result is still of use, given the results so far. If not, it is neither started nor waited for.
using IsNeeded = std::function<bool(size_t task, std::span<const TaskResult> results)>;

// Starts the tasks in order, each on a thread of its own.
std::vector<TaskResult> run_timed(std::vector<Task> tasks, const TaskLimits& limits, const IsNeeded& is_needed = {});

// While this returns true, static destructors must not run.
bool has_running_tasks();

} // namespace preheat::launcher
