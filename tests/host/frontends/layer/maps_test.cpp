// The layer's maps that take no lock.
#include "host/frontends/layer/dispatch_map.hpp"
#include "host/runtime/device/handle_map.hpp"

#include <boost/test/unit_test.hpp>

#include <thread>

using namespace preheat;
using vulkan::to_handle;

namespace {

using Images = runtime::HandleMap<VkImage, uint64_t>;

void add(Images& map, uint64_t number) {
    map.add(to_handle<VkImage>(number), std::make_shared<uint64_t>(number));
}

bool has(const Images& map, uint64_t number) {
    const uint64_t* value = map.find(to_handle<VkImage>(number));
    return value != nullptr && *value == number;
}

// Returns the handle that HandleMap hashes to `hash`. Its top bits choose the bucket.
uint64_t handle_with_hash(uint64_t hash) {
    constexpr uint64_t inverse = 0xf1de83e19937733d;
    static_assert(inverse * 0x9e3779b97f4a7c15 == 1);
    return hash * inverse;
}

// A dispatchable object starts with a pointer to the loader's table.
struct Dispatchable {
    void* table = nullptr;
};

} // namespace

BOOST_AUTO_TEST_CASE(a_handle_that_a_driver_gives_twice_is_known_until_both_are_destroyed) {
    const auto map = std::make_unique<runtime::HandleMap<VkImage, uint64_t>>();
    // More than it has buckets, and in two rounds, so that nodes are chained and used again.
    for (const uint64_t first : {1, 50001}) {
        const auto for_all = [&](const auto& holds) {
            uint64_t number = first;
            while (number != first + 20000 && holds(to_handle<VkImage>(number), number)) {
                ++number;
            }
            return number == first + 20000;
        };
        for (const uint64_t times : {1, 2}) {
            for_all([&](VkImage handle, uint64_t number) {
                return map->add(handle, std::make_shared<uint64_t>(times * number)), true;
            });
        }
        BOOST_TEST(for_all(
            [&](VkImage handle, uint64_t number) { return !map->remove(handle) && *map->find(handle) == number; }));
        BOOST_TEST(for_all(
            [&](VkImage handle, uint64_t number) { return *map->remove(handle) == number && !map->find(handle); }));
        BOOST_TEST(map->find(VK_NULL_HANDLE) == nullptr);
    }
}

BOOST_AUTO_TEST_CASE(a_handle_map_has_no_more_nodes_than_it_had_handles_at_one_time) {
    const auto map = std::make_unique<Images>();
    for (uint64_t number = 1; number <= 50'000; ++number) {
        add(*map, number);
        if (number > 10) {
            map->remove(to_handle<VkImage>(number - 10));
        }
    }
    BOOST_TEST(map->node_count() == 11U);
    BOOST_TEST(map->remove_if([](uint64_t number) { return number % 2 == 0; }).size() == 5U);
    BOOST_TEST((has(*map, 49'999) && !has(*map, 50'000)));
}

BOOST_AUTO_TEST_CASE(a_handle_is_always_found_while_other_threads_move_the_nodes_before_it_to_another_bucket) {
    const auto map = std::make_unique<Images>();
    const uint64_t lasting = handle_with_hash(1);
    add(*map, lasting);

    std::atomic<int> writers = 2;
    std::atomic<uint64_t> wrong = 0;
    const auto write = [&](uint64_t first_hash) {
        for (uint64_t round = 0; round != 4'000; ++round) {
            const uint64_t first = round % 2 << 63 | first_hash;
            for (uint64_t hash = first; hash != first + 16; ++hash) {
                add(*map, handle_with_hash(hash));
            }
            for (uint64_t hash = first; hash != first + 16; ++hash) {
                wrong += has(*map, handle_with_hash(hash)) && map->remove(to_handle<VkImage>(handle_with_hash(hash)))
                             ? 0
                             : 1;
            }
        }
        --writers;
    };
    const auto read = [&] {
        while (writers != 0) {
            wrong += has(*map, lasting) && !has(*map, handle_with_hash(2)) ? 0 : 1;
        }
    };
    {
        const std::array threads{std::jthread{read}, std::jthread{read}, std::jthread{write, 100},
                                 std::jthread{write, 200}};
    }
    BOOST_TEST(wrong == 0U);
    BOOST_TEST(map->node_count() <= 33U);
}

BOOST_AUTO_TEST_CASE(a_dispatch_map_finds_a_device_by_its_queue_while_other_threads_add_and_remove_devices) {
    static layer::DispatchMap<int> map; // It never frees its slots.
    int table = 0;
    Dispatchable device{&table};
    Dispatchable queue{&table};
    map.add(&device, std::make_unique<int>(-1));

    std::atomic<uint64_t> wrong = 0;
    const auto churn = [&](int value) {
        Dispatchable other{&value};
        for (int round = 0; round != 50'000; ++round) {
            map.add(&other, std::make_unique<int>(value));
            wrong += map[&queue] == -1 && map[&other] == value && *map.remove(&other) == value ? 0 : 1;
        }
    };
    { const std::array threads{std::jthread{churn, 1}, std::jthread{churn, 2}, std::jthread{churn, 3}}; }
    BOOST_TEST(wrong == 0U);
    BOOST_TEST(*map.remove(&queue) == -1);
}
