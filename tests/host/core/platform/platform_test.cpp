// What Linux and the libraries do that code inside a game has to allow for.
#include "host/core/base/error.hpp"
#include "host/core/base/log.hpp"
#include "host/core/platform/channel.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/file_watch.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/linux/system.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/shared_library.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>

#include <future>
#include <optional>
#include <set>

using namespace preheat;
using namespace preheat::test;

namespace {

struct ThousandsApart : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return ' '; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

} // namespace

BOOST_AUTO_TEST_CASE(a_file_that_is_replaced_meanwhile_is_read_whole_as_it_was_or_as_it_is) {
    const TempFolder folder;
    const std::array<std::string, 2> contents{"short", "rather longer"};
    const auto file = write_file(folder / "file", contents[0]);
    auto writer = std::async(std::launch::async, [&] {
        for (size_t turn = 0; turn != 2000; ++turn) {
            rename(write_file(folder / "draft", contents[turn % 2]), file);
        }
    });
    std::set<std::string> seen{contents.begin(), contents.end()};
    while (writer.wait_for(std::chrono::seconds{0}) != std::future_status::ready) {
        seen.insert(platform::read_file(file, 100));
    }
    writer.get();
    BOOST_TEST(seen.size() == contents.size());
}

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
    // Nor does a file of no interest put it off.
    for (int writes = 0; writes != 300 && told.wait_for(std::chrono::milliseconds{200}) != std::future_status::ready;
         ++writes) {
        write_file(folder / "game.log", "a line");
    }
    watch.stop();
    BOOST_TEST(told.get());
}

BOOST_AUTO_TEST_CASE(a_program_that_the_game_starts_does_not_inherit_the_log) {
    const TempFolder folder;
    Log log;
    log.add_file(folder / "game.log");
    const std::string own = "/proc/" + std::filesystem::read_symlink("/proc/self").string() + "/fd/";
    BOOST_TEST(contains(run({"ls", "-l", own}).out, "game.log"));
    BOOST_TEST(!contains(run({"ls", "-l", "/proc/self/fd/"}).out, "game.log"));
}

BOOST_AUTO_TEST_CASE(a_log_changes_no_file_that_is_not_a_log) {
    const TempFolder folder;
    const auto fill = [](const std::filesystem::path& file, int times) {
        Log log;
        log.add_file(file);
        for (int round = 0; round != times; ++round) {
            log.warn("{} {}", round, std::string(3 << 20, 'x'));
        }
    };
    fill(folder / "own.log", 3);
    BOOST_TEST(contains(read_file(folder / "own.1.log"), "] 1 x"));
    BOOST_TEST(contains(read_file(folder / "own.log"), "] 2 x"));

    const auto save = write_file(folder / "save.1.dat", "a saved game");
    BOOST_CHECK_THROW(fill(save, 1), std::runtime_error);
    fill(folder / "save.dat", 2);
    BOOST_TEST(read_file(save) == "a saved game");
    BOOST_TEST(contains(read_file(folder / "save.dat").substr(0, 100), "] 1 x"));

    Log log;
    log.add_file(folder / "own.log");
    rename(save, folder / "own.log");
    log.warn("{}", std::string(3 << 20, 'x'));
    BOOST_TEST(read_file(folder / "own.log") == "a saved game");
}

BOOST_AUTO_TEST_CASE(a_name_cannot_add_a_line_to_the_log) {
    Log log;
    std::string heard;
    log.add_listener([&](Log::Level, const std::string& line) { heard = line; });
    log.warn("{}", "\u00E9\n\r\x1B[2J\x7F\xC2\x9B\xE2\x80\x8F\xFF\xC3(");
    BOOST_TEST(heard == "\u00E9"
                        R"(\n\r\x1b[2J\x7f\u009b\u200f\xff\xc3()");
}

BOOST_AUTO_TEST_CASE(a_full_log_that_cannot_begin_anew_ends_and_the_listener_hears_on) {
    const TempFolder folder;
    const auto file = write_file(folder / "logs/game.log", std::string((4 << 20) - 200, '\n'));
    int heard = 0;
    Log log;
    log.add_file(file);
    log.add_listener([&](Log::Level, const std::string&) { ++heard; });
    log.warn("first");
    BOOST_TEST(read_file(file).ends_with("first\n"));

    remove_all(file.parent_path());
    write_file(file.parent_path(), "no folder");
    log.warn("{}", std::string(300, 'x'));
    log.warn("short");
    BOOST_TEST(heard == 3);
}

BOOST_AUTO_TEST_CASE(a_channel_carries_a_large_message_and_tells_silence_from_a_closed_end) {
    auto ends = platform::connected_pair();
    const platform::Channel ours{ends.first.release()};
    std::optional<platform::Channel> theirs{ends.second.release()};
    const Bytes large(5 << 20, 'x');
    auto sending = std::async(std::launch::async, [&] { theirs->send(large); });
    BOOST_TEST((ours.receive() == large));
    sending.get();
    const std::array<Bytes, 4> queued{"first", "", Bytes(1000, 'y'), "last"};
    for (const Bytes& message : queued) {
        theirs->send(message);
    }
    for (const Bytes& message : queued) {
        BOOST_TEST(ours.receive() == message);
    }
    const auto soon = [] { return std::chrono::steady_clock::now() + std::chrono::milliseconds{10}; };
    BOOST_CHECK_EXCEPTION((void)ours.receive(soon()), platform::ChannelBroke,
                          [](auto& broke) { return broke.timed_out; });
    BOOST_CHECK_EXCEPTION(theirs->send(large, soon()), platform::ChannelBroke,
                          [](auto& broke) { return broke.timed_out; });
    theirs.reset();
    BOOST_CHECK_EXCEPTION((void)ours.receive(), platform::ChannelBroke, [](auto& broke) { return !broke.timed_out; });
    BOOST_CHECK_THROW(ours.send("no SIGPIPE"), platform::ChannelBroke);
    ours.wait_until_closed();
}

BOOST_AUTO_TEST_CASE(a_scratch_file_gets_no_folder_and_its_failure_leaves_a_draft) {
    using platform::FileReplacement;
    const TempFolder folder;
    BOOST_CHECK_THROW(FileReplacement(folder / "gone/note", FileReplacement::Kind::scratch), Error);
    FileReplacement{folder / "note", FileReplacement::Kind::scratch}.commit("first");
    BOOST_TEST(read_file(folder / "note") == "first");
    BOOST_TEST(!exists(folder / ".note.new"));

    permissions(folder / "note", std::filesystem::perms::owner_read);
    BOOST_CHECK_THROW(FileReplacement(folder / "note", FileReplacement::Kind::scratch).commit("second"), Error);
    BOOST_TEST(exists(folder / ".note.new"));
}

BOOST_AUTO_TEST_CASE(the_library_at_an_address_is_named_whole_or_not_at_all_while_another_thread_unloads_it) {
    const std::filesystem::path file = canonical(build_folder() / "lib/preheat/draw_policy_skip.so");
    const std::filesystem::path program = platform::own_program();
    std::atomic<const void*> address = nullptr;
    std::atomic<bool> is_done = false;
    const auto search = [&] {
        std::set<std::filesystem::path> wrong;
        while (!is_done) {
            if (const auto found = platform::module_holding(address); found != file && found != program) {
                wrong.insert(found);
            }
        }
        return wrong;
    };
    // With more threads than cores, some are interrupted in a search. AddressSanitizer sees a freed name every time.
    std::vector<std::future<std::set<std::filesystem::path>>> searches(8);
    std::ranges::generate(searches, [&] { return std::async(std::launch::async, search); });
    for (int load = 0; load != 1000; ++load) {
        const platform::SharedLibrary library{file};
        address = reinterpret_cast<const void*>(library.function("preheat_entry"));
    }
    is_done = true;
    for (auto& wrong : searches) {
        BOOST_TEST(wrong.get().empty());
    }
}
