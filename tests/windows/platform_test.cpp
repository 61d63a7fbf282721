// What is particular to Windows. This program has no manifest, so its code page is not UTF-8, as a game's is not.
#include "host/core/base/error.hpp"
#include "host/core/base/log.hpp"
#include "host/core/platform/channel.hpp"
#include "host/core/platform/child_process.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/file_watch.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/shared_library.hpp"
#include "host/core/platform/windows/system.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/tools/files/relative_path.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>

#include <future>

namespace preheat::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

struct Stage {
    TempFolder folder;
    fs::path actor = build_folder() / "tests/bin/actor.exe";
    fs::path log = folder / "log";

    [[nodiscard]] std::string step(std::vector<std::string> words, std::chrono::seconds limit = 10min) const {
        words.insert(words.begin(), "actor");
        return platform::run_isolated({actor, words, {"GIVEN=é=字"}, folder.path(), log, {}, {}, limit})
            .value_or("succeeded");
    }
    [[nodiscard]] int sleeper() const { return std::stoi(read_file(log)); }
};

// As most programs open a file: others may read it, and no more.
platform::Handle hold(const fs::path& file, DWORD access = GENERIC_READ) {
    return platform::open_file(file, access, FILE_SHARE_READ);
}

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "none";
}

template <class Result> bool is_pending(const std::future<Result>& future, std::chrono::milliseconds time = 300ms) {
    return future.wait_for(time) == std::future_status::timeout;
}

BOOST_AUTO_TEST_CASE(a_string_is_a_path_in_utf8_whatever_the_code_page) {
    BOOST_TEST_REQUIRE(GetACP() != CP_UTF8);
    BOOST_TEST((fs::path{"é字𝄞"}.native() == L"\u00e9\u5b57\U0001d11e"));
    BOOST_TEST(fs::path{L"\u00e9\u5b57\U0001d11e"}.string() == "é字𝄞");
}

BOOST_FIXTURE_TEST_CASE(a_log_is_written_in_a_folder_of_any_name, Stage) {
    Log file;
    file.add_file(log);
    file.warn("it is late");
    BOOST_TEST(contains(read_file(log), "it is late"));
}

BOOST_AUTO_TEST_CASE(a_path_that_windows_would_take_for_another_is_refused) {
    for (const char* path : {"dir/file:stream", "dir/.. /up", "dot.", "NUL", "dir/con.txt", "Com1 .log", "a|b"}) {
        BOOST_TEST(contains(error_of([&] { files::check_path(path); }), "no file can be named"), path);
    }
    for (const char* path : {"console.txt", "common/nul_1", ".hidden", "a b/é", "*.log"}) {
        BOOST_TEST(error_of([&] { files::check_path(path); }) == "none", path);
    }
}

BOOST_FIXTURE_TEST_CASE(a_step_gets_its_arguments_as_they_are_and_only_its_own_variables, Stage) {
    std::vector<std::string> words{"a b", "", R"(say "hi")", R"(C:\a b\)", R"(\\"\)", "%PATH% & *", "é字"};
    std::string expected;
    for (const std::string& word : words) {
        expected.append(word).push_back('\n');
    }
    words.insert(words.begin(), "echo");
    setenv("NOT_GIVEN", "1", 1);
    BOOST_TEST(step(words) == "succeeded");
    BOOST_TEST(read_file(log).substr(0, expected.size()) == expected);
    BOOST_TEST(contains(read_file(log), "\nGIVEN=é=字\n"));
    BOOST_TEST(!contains(read_file(log), "NOT_GIVEN"));
}

BOOST_FIXTURE_TEST_CASE(a_step_that_crashes_or_cannot_start_says_so, Stage) {
    BOOST_TEST(step({"crash"}) == "ended with exception 0xC0000005");
    actor = folder / "absent.exe";
    BOOST_TEST(step({}) == "could not start actor: No such file or directory");
    actor = write_file(folder / "script.BAT", "echo %1");
    BOOST_TEST(contains(step({"& echo"}), "it is a batch file"));
}

BOOST_FIXTURE_TEST_CASE(what_a_step_has_started_ends_with_it, Stage) {
    BOOST_TEST(step({"leave"}) == "succeeded");
    BOOST_TEST(!is_running(sleeper()));
    BOOST_TEST(step({"sleep"}, 1s) == "took longer than 1 s");
}

BOOST_FIXTURE_TEST_CASE(what_a_step_has_started_ends_when_we_are_killed, Stage) {
    const Process supervisor{{actor, "supervise", log}};
    BOOST_TEST_REQUIRE(eventually([&] { return exists(log) && read_file(log).ends_with('\n'); }));
    BOOST_TEST(is_running(sleeper()));
    kill(supervisor.id(), SIGKILL);
    BOOST_TEST(eventually([&] { return !is_running(sleeper()); }));
}

BOOST_FIXTURE_TEST_CASE(a_file_that_is_held_open_for_a_moment_is_replaced_after_it, Stage) {
    platform::Handle held = hold(write_file(log, "old"));
    auto replacing = std::async(std::launch::async, [&] { platform::write_file_atomically(log, "new"); });
    BOOST_TEST(is_pending(replacing, 100ms));
    held = platform::Handle{};
    replacing.get();
    BOOST_TEST(read_file(log) == "new");
}

BOOST_FIXTURE_TEST_CASE(a_file_that_stays_open_is_named_and_kept, Stage) {
    const platform::Handle held = hold(write_file(log, "old"));
    const std::string error = error_of([&] { platform::write_file_atomically(log, "new"); });
    BOOST_TEST(error.starts_with(log.string() + ": cannot be written: "), error);
    BOOST_TEST(contains(error, "Another program may have it open"));
    BOOST_TEST(contains(error_of([&] { platform::remove_tree(log); }), "another program has it open"));
    BOOST_TEST(read_file(log) == "old");
    BOOST_TEST(std::distance(fs::directory_iterator{folder.path()}, {}) == 1);
}

BOOST_FIXTURE_TEST_CASE(a_lock_has_one_holder_and_leaves_no_file, Stage) {
    std::optional<platform::FileLock> first{log};
    std::promise<void> waits;
    auto second = std::async(std::launch::async, [&] {
        const platform::FileLock lock{log, [&] { waits.set_value(); }};
    });
    waits.get_future().wait();
    BOOST_TEST(is_pending(second));
    first.reset();
    second.get();
    BOOST_TEST(!exists(log));
}

BOOST_FIXTURE_TEST_CASE(read_only_files_are_removed_too, Stage) {
    SetFileAttributesW(write_file(folder / "tree/inner/file", "x").c_str(), FILE_ATTRIBUTE_READONLY);
    platform::remove_tree(folder / "tree");
    BOOST_TEST(!exists(folder / "tree"));
}

BOOST_FIXTURE_TEST_CASE(a_change_is_told_when_its_writer_is_done, Stage) {
    const fs::path file = folder / "not yet/preheat.ini";
    platform::FileWatch watch{{file}, {}};
    platform::Handle writer = hold(write_file(file, "half"), GENERIC_WRITE);
    auto told = std::async(std::launch::async, [&] { return watch.wait(); });
    BOOST_TEST(is_pending(told, 700ms));
    writer = platform::Handle{};
    BOOST_TEST(told.get());
    BOOST_TEST(!watch.changed_again());
    watch.stop();
    BOOST_TEST(!watch.wait());
}

BOOST_FIXTURE_TEST_CASE(a_private_copy_leaves_the_plugin_free_and_goes_with_its_last_user, Stage) {
    const fs::path file = write_file(folder / "a.dll", read_file(build_folder() / "lib/preheat/draw_policy_skip.dll"));
    std::optional library{platform::SharedLibrary::private_copy(file)};
    const fs::path copy = platform::module_holding(reinterpret_cast<const void*>(library->function("preheat_entry")));
    BOOST_TEST(copy.filename().string().ends_with("-a.dll"));
    write_file(file, "no library");
    library.reset();
    BOOST_TEST(!exists(copy));
    BOOST_TEST(contains(error_of([&] { platform::SharedLibrary::private_copy(file); }), "no DLL for 64-bit Windows"));
}

BOOST_AUTO_TEST_CASE(an_unloaded_plugin_keeps_no_thread_local_slot) {
    const auto first_free_after_a_load = [] {
        { const platform::SharedLibrary plugin{build_folder() / "lib/preheat/translator_spirv.dll"}; }
        const DWORD slot = TlsAlloc();
        TlsFree(slot);
        return slot;
    };
    const DWORD first = first_free_after_a_load();
    BOOST_TEST(first_free_after_a_load() == first);
}

BOOST_AUTO_TEST_CASE(a_work_thread_gives_way_to_the_game) {
    int priority = 0;
    {
        const platform::WorkThread thread{[&] { priority = GetThreadPriority(GetCurrentThread()); }};
    }
    BOOST_TEST(priority == THREAD_PRIORITY_LOWEST);
}

BOOST_AUTO_TEST_CASE(a_channel_carries_a_large_message_and_tells_silence_from_a_closed_end) {
    auto ends = platform::connected_pair();
    const platform::Channel ours{ends.first.release()};
    std::optional<platform::Channel> theirs{ends.second.release()};
    const Bytes large(5 << 20, 'x');
    auto sending = std::async(std::launch::async, [&] { theirs->send(large); });
    BOOST_TEST((ours.receive() == large));
    sending.get();
    const auto soon = [] { return std::chrono::steady_clock::now() + 10ms; };
    BOOST_CHECK_EXCEPTION((void)ours.receive(soon()), platform::ChannelBroke,
                          [](auto& broke) { return broke.timed_out; });
    theirs.reset();
    BOOST_CHECK_EXCEPTION((void)ours.receive(), platform::ChannelBroke, [](auto& broke) { return !broke.timed_out; });
    ours.wait_until_closed();
}

} // namespace
} // namespace preheat::test
