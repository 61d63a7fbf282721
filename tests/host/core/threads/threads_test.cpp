#include "host/core/threads/parallel.hpp"
#include "host/core/threads/periodic_task.hpp"
#include "host/core/threads/single_flight.hpp"
#include "host/core/threads/task_group.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>

#include <future>
#include <thread>

using namespace preheat;
using namespace preheat::threads;
using test::eventually;

BOOST_AUTO_TEST_CASE(parallel_tasks_run_at_once_and_the_failure_of_the_first_in_order_is_thrown) {
    std::atomic<bool> second_has_failed = false;
    const auto first = [&] {
        if (eventually([&] { return second_has_failed.load(); })) {
            throw std::range_error{"first"};
        }
    };
    const auto second = [&] {
        second_has_failed = true;
        throw std::logic_error{"second"};
    };
    BOOST_CHECK_THROW(parallel_invoke({first, second}), std::range_error);

    std::vector<int> calls(1000);
    parallel_for(calls.size(), 4, [&](size_t index) { ++calls[index]; });
    BOOST_TEST((calls == std::vector<int>(1000, 1)));
}

BOOST_AUTO_TEST_CASE(a_pool_starts_what_a_frame_waits_for_first_and_the_rest_in_order) {
    std::string order;
    std::atomic<int> idle_calls = 0;
    std::promise<void> started;
    const std::shared_future<void> start = started.get_future();
    std::promise<void> go_on;
    const std::shared_future<void> going_on = go_on.get_future();
    ThreadPool pool{{.on_idle = [&] { ++idle_calls; }}};
    pool.submit([&] {
        started.set_value();
        going_on.wait();
    });
    start.wait();
    for (const char name : std::string{"abXcY"}) {
        pool.submit([&order, name] { order += name; }, name < 'a' ? Priority::frame : Priority::normal);
    }
    BOOST_TEST(pool.is_busy());
    go_on.set_value();
    BOOST_TEST_REQUIRE(eventually([&] { return idle_calls == 1; }));
    BOOST_TEST(order == "YXabc");
    BOOST_TEST(!pool.is_busy());
}

BOOST_AUTO_TEST_CASE(a_pool_runs_as_many_tasks_at_once_as_it_may_and_closing_drops_the_others) {
    std::atomic<int> started = 0;
    std::promise<void> go_on;
    const std::shared_future<void> going_on = go_on.get_future();
    ThreadPool pool{{.max_threads = 3}};
    for (int task = 0; task != 5; ++task) {
        pool.submit([&] {
            ++started;
            going_on.wait();
        });
    }
    BOOST_TEST(eventually([&] { return started == 3; }));
    BOOST_TEST(!pool.close({}));
    go_on.set_value();
    BOOST_TEST(pool.close(platform::Deadline::max()));
    BOOST_TEST(started == 3);
}

BOOST_AUTO_TEST_CASE(a_group_runs_every_task_until_one_fails_and_throws_that_failure) {
    const std::atomic<bool> never = false;
    std::atomic<int> done = 0;
    TaskGroup group{2, never};
    for (int task = 0; task != 200; ++task) {
        BOOST_TEST(group.add([&] { ++done; }));
    }
    group.finish();
    BOOST_TEST(done == 200);

    group.add([] { throw std::range_error{"failed"}; });
    BOOST_CHECK_THROW(group.finish(), std::range_error);
    BOOST_TEST(!group.add([&] { ++done; }));
}

BOOST_AUTO_TEST_CASE(one_thread_holds_a_key_and_other_keys_stay_free) {
    SingleFlight flights;
    const Hash key = hash_bytes("a library");
    int builds = 0;
    {
        std::vector<std::jthread> others;
        const SingleFlight::Lock first = flights.lock(key);
        BOOST_TEST(!first.has_waited);
        bool got_same = true;
        bool got_other = false;
        std::jthread{[&] {
            got_same = flights.try_lock(key).has_value();
            got_other = flights.try_lock(hash_bytes("another")).has_value();
        }}.join();
        BOOST_TEST((!got_same && got_other));
        for (int thread = 0; thread != 4; ++thread) {
            others.emplace_back([&] {
                for (int round = 0; round != 1000; ++round) {
                    const SingleFlight::Lock lock = flights.lock(key);
                    ++builds;
                }
            });
        }
        BOOST_TEST(builds == 0);
    }
    BOOST_TEST(builds == 4000);
}

BOOST_AUTO_TEST_CASE(a_periodic_task_repeats_until_it_is_closed) {
    std::atomic<int> calls = 0;
    std::promise<void> go_on;
    const std::shared_future<void> going_on = go_on.get_future();
    const auto call = [&] {
        if (++calls == 3) {
            going_on.wait();
        }
    };
    PeriodicTask task{std::chrono::milliseconds{1}, call, {.stack = platform::WorkThread::Stack::ordinary}};
    BOOST_TEST(eventually([&] { return calls == 3; }));
    BOOST_TEST(!task.close({}));
    go_on.set_value();
    BOOST_TEST(task.close(platform::Deadline::max()));
    BOOST_TEST(calls == 3);
}

BOOST_AUTO_TEST_CASE(a_periodic_task_can_be_woken_and_runs_its_last_task_once_it_is_closed) {
    std::atomic<int> calls = 0;
    bool ran_last_task = false;
    PeriodicTask task{std::chrono::seconds{30}, [&] { ++calls; }, {}, [&] { ran_last_task = true; }};
    task.wake();
    BOOST_TEST(eventually([&] { return calls == 1; }));
    BOOST_TEST(task.close(platform::Deadline::max()));
    BOOST_TEST((calls == 1 && ran_last_task));
}
