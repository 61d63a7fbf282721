#include "host/tools/launcher/timed_tasks.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace preheat::launcher {
namespace {

using Clock = std::chrono::steady_clock;
using State = TaskResult::State;

std::atomic<size_t> running_tasks = 0;

struct Shared {
    std::mutex mutex;
    std::condition_variable task_ended;
    std::vector<TaskResult> results;
};

// The task is destroyed before it counts as ended.
TaskResult result_of(Task& task) try {
    return {State::done, std::exchange(task, nullptr)()};
} catch (const std::exception& error) {
    return {State::failed, error.what()};
}

// Call it with the mutex locked.
void start(Task task, size_t index, const std::shared_ptr<Shared>& shared) {
    std::thread{[task = std::move(task), index, shared]() mutable {
        TaskResult result = result_of(task);
        const std::lock_guard lock{shared->mutex};
        shared->results[index] = std::move(result);
        --running_tasks;
        shared->task_ended.notify_one();
    }}.detach();
    ++running_tasks;
    shared->results[index].state = State::running;
}

} // namespace

std::vector<TaskResult> run_timed(std::vector<Task> tasks, const TaskLimits& limits, const IsNeeded& is_needed) {
    const auto shared = std::make_shared<Shared>();
    shared->results.resize(tasks.size());
    const auto needs = [&](size_t task) { return !is_needed || is_needed(task, shared->results); };
    std::vector<std::pair<size_t, Clock::time_point>> awaited; // With their start times, the oldest first.
    std::unique_lock lock{shared->mutex};
    // Returns once fewer than `count` of them are running and younger than `age`.
    const auto wait_for_fewer_than = [&](size_t count, Clock::duration age) {
        while (true) {
            std::erase_if(awaited, [&](const auto& one) {
                return shared->results[one.first].state != State::running || !needs(one.first);
            });
            if (awaited.size() < count) {
                return;
            }
            const Clock::time_point deadline = awaited[awaited.size() - count].second + age;
            if (Clock::now() >= deadline) {
                return;
            }
            shared->task_ended.wait_until(lock, deadline);
        }
    };

    const Clock::time_point last_start = Clock::now() + limits.last_start;
    for (size_t task = 0; task != tasks.size(); ++task) {
        wait_for_fewer_than(limits.at_once, limits.slow_after);
        if (task != 0 && Clock::now() >= last_start) {
            break;
        }
        if (needs(task)) {
            start(std::move(tasks[task]), task, shared);
            awaited.emplace_back(task, Clock::now());
        }
    }
    wait_for_fewer_than(1, limits.left_after);
    return shared->results;
}

bool has_running_tasks() {
    return running_tasks != 0;
}

} // namespace preheat::launcher
