// Players' lists of one game, to be published.
//
//   bench_lists write FOLDER FIRST COUNT    writes the lists of these players
//
// The game has 30,000 pipelines. Each player has 20,000 of them: the first 10,000, and others by chance, each list with
// another device configuration.
#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "tests/host/precompile/sample_lists.hpp"

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>

using namespace preheat;
using namespace preheat::precompile;

namespace {

constexpr uint32_t pipelines_of_game = 30'000;
constexpr uint32_t pipelines_of_player = 20'000;
constexpr uint32_t pipelines_of_all = 10'000;

void write_lists(const std::filesystem::path& folder, uint32_t first, uint32_t count) {
    std::vector<ListEntry> all;
    for (uint32_t number = 0; number != pipelines_of_game; ++number) {
        all.push_back(test::pipeline_entry(number));
    }
    platform::make_folders(folder);
    for (uint32_t player = first; player != first + count; ++player) {
        std::vector<uint32_t> used(pipelines_of_game);
        std::iota(used.begin(), used.end(), 0);
        std::shuffle(used.begin() + pipelines_of_all, used.end(), std::mt19937{player});
        const ListOrigin origin{this_month() - player % 6};
        const ListEntry device =
            test::configuration_entry(test::sample_configuration(player % 3, player), {1, 0, origin});
        List list;
        for (uint32_t place = 0; place != pipelines_of_player; ++place) {
            list.entries.emplace_back(all[used[place]]).usage = {1, place, origin, {}, {device.hash}};
        }
        list.entries.push_back(device);
        platform::write_new_file(folder / format("{}.list", player), encode_list(list, Compression::quick));
    }
    std::cout << "{}\n";
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> words{argv + 1, argv + argc};
    if (words.size() == 4 && words[0] == "write") {
        write_lists(words[1], static_cast<uint32_t>(std::stoul(words[2])), static_cast<uint32_t>(std::stoul(words[3])));
    } else {
        fail("usage: bench_lists write FOLDER FIRST COUNT");
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
