// Players' lists of one game, and merging them.
//
//   bench_lists write FOLDER FIRST COUNT    writes the lists of these players
//   bench_lists merge OUTPUT FOLDER...
//
// The game has 30,000 pipelines. Each player has 20,000 of them: the first 10,000, and others by chance, each list with
// another device configuration.
#include "host/core/platform/file_changes.hpp"
#include "host/precompile/usage/list_merger.hpp"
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

void merge(const std::filesystem::path& output, std::span<const std::string> folders) {
    ListMerger merger;
    for (const std::string& folder : folders) {
        for (const std::filesystem::path& file : list_files_in(folder)) {
            merger.add(merger.read(file));
        }
    }
    const List list = std::move(merger).finish().list;
    platform::write_file_atomically(output, encode_list(list));
    std::cout << format(R"({{"pipelines": {}, "lists": {}}})", list.count(EntryKind::pipeline),
                        list.entries.front().usage.lists)
              << '\n';
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> words{argv + 1, argv + argc};
    if (words.size() == 4 && words[0] == "write") {
        write_lists(words[1], static_cast<uint32_t>(std::stoul(words[2])), static_cast<uint32_t>(std::stoul(words[3])));
    } else if (words.size() >= 3 && words[0] == "merge") {
        merge(words[1], std::span{words}.subspan(2));
    } else {
        fail("usage: bench_lists write FOLDER FIRST COUNT | merge OUTPUT FOLDER...");
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
