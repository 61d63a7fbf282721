// What Linux and the libraries do that a guest in a game has to allow for.
#include "host/platform/file_watch.hpp"
#include "host/platform/linux/system_file.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>

#include <future>

using namespace preheat;
using namespace preheat::test;

namespace {

struct ThousandsApart : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return ' '; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

} // namespace

BOOST_AUTO_TEST_CASE(the_systems_figures_are_read_alike_in_any_locale_of_the_games) {
    const TempFolder folder;
    const std::locale before = std::locale::global({std::locale::classic(), new ThousandsApart});
    uint64_t quota = 0;
    uint64_t period = 0;
    platform::system_file(write_file(folder / "cpu.max", "200000 100000\n")) >> quota >> period;
    std::locale::global(before);
    BOOST_TEST(quota == 200'000U);
    BOOST_TEST(period == 100'000U);
}

BOOST_AUTO_TEST_CASE(a_file_that_is_only_given_a_time_does_not_end_the_watch_over_the_others) {
    const TempFolder folder;
    const auto plugin = write_file(folder / "plugin.so", "");
    platform::FileWatch watch{{folder / "preheat.ini"}, {folder.path()}};
    last_write_time(plugin, std::filesystem::file_time_type::clock::now());
    write_file(folder / "preheat.ini", "[shaders]\n");
    auto told = std::async(std::launch::async, [&] { return watch.wait(); });
    told.wait_for(std::chrono::minutes{1});
    watch.stop();
    BOOST_TEST(told.get());
}
