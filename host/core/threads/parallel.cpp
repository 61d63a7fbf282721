#include "host/core/threads/parallel.hpp"

#include "host/core/threads/thread_pool.hpp"

#include <algorithm>
#include <optional>

namespace preheat::threads {

void parallel_for(size_t count, size_t max_threads, const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    std::vector<std::exception_ptr> failures(count);
    const auto work_until_done = [&] {
        for (size_t index = next++; index < count; index = next++) {
            try {
                work(index);
            } catch (...) {
                next = count;
                failures[index] = std::current_exception();
            }
        }
    };

    std::optional<ThreadPool> pool;
    if (const auto threads = static_cast<unsigned>(std::min(count, max_threads)); threads > 1) {
        pool.emplace(ThreadPool::Options{threads - 1, platform::WorkThread::Priority::as_creator});
        for (unsigned helper = 1; helper != threads; ++helper) {
            pool->submit(work_until_done);
        }
    }
    work_until_done();
    pool.reset();
    if (const auto first = std::ranges::find_if_not(failures, std::logical_not{}); first != failures.end()) {
        std::rethrow_exception(*first);
    }
}

void parallel_invoke(std::initializer_list<std::function<void()>> tasks) {
    parallel_for(tasks.size(), tasks.size(), [&](size_t index) { tasks.begin()[index](); });
}

} // namespace preheat::threads
