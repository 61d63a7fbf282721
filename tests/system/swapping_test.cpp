// Policies that are swapped while the game runs.
#include "tests/support/library.hpp"
#include "tests/support/windows/modules.hpp"
#include "tests/system/embedded.hpp"

#include <unistd.h>

#include <atomic>
#include <fstream>
#include <random>
#include <set>
#include <thread>

using namespace preheat::test;

namespace {

struct Swapping : Attached {
    const std::filesystem::path plugin = folder / "plugins" / "swappable" DOT_LIB;
    const std::string folders = "plugins.folders=" + plugin.parent_path().string();

    Swapping() {
        write_file(plugin, code_of(1));
        restart({folders.c_str()});
    }

    static std::string code_of(int version) {
        return read_file(build_folder() / "tests/lib" / ("swappable_" + std::to_string(version) + DOT_LIB));
    }
    static void replace(const std::filesystem::path& file, const std::string& content, bool by_rename) {
        if (by_rename) {
            rename(write_file(file.string() + '~', content), file);
        } else {
            write_file(file, content);
        }
    }
    static std::string choosing(const std::string& policy) { return "[shaders]\nwhen_not_ready = " + policy + '\n'; }

    [[nodiscard]] bool becomes(const std::string& name, const std::string& value) const {
        return eventually([&] { return setting(name) == value; });
    }
    // For what must not happen, and has no event to wait for. On a slow machine it can only miss a fault.
    [[nodiscard]] bool becomes_soon(const std::string& name, const std::string& value) const {
        for (int looks = 0; looks != 100 && setting(name) != value; ++looks) {
            usleep(1000);
        }
        return setting(name) == value;
    }
    [[nodiscard]] bool policy_becomes(const std::string& name) const {
        return becomes("shaders.when_not_ready", name + " chosen");
    }
    [[nodiscard]] int times_logged(const std::string& text) const {
        return count_events(write_file(folder / "log", log()), text);
    }
    // As the next frame finds. A policy that leaves the draw out returns while a snapshot holds up the worker; one that
    // waits for good translates on this thread.
    bool leaves_out() {
        end_frame();
        struct Probe {
            std::thread::id game = std::this_thread::get_id();
            std::atomic<bool> drawn = false;
        };
        const auto probe = std::make_shared<Probe>();
        const auto ask = [](void* context, const preheat_question*, const preheat_sink*) -> preheat_reply {
            const Probe& self = **static_cast<std::shared_ptr<Probe>*>(context);
            self.drawn.wait(self.game == std::this_thread::get_id());
            return PREHEAT_REPLY_NONE;
        };
        const preheat_snapshot snapshot{sizeof snapshot, {new auto{probe}, ask}, [](void* context) {
                                            delete static_cast<std::shared_ptr<Probe>*>(context);
                                        }};
        const std::string code = "#ifdef A\n#endif\nint probe" + std::to_string(++m_probes) + ';' + empty_main;
        const bool left_out = preheat_bind_dispatch(compute(request(PREHEAT_STAGE_COMPUTE, code, &snapshot)),
                                                    commands) == PREHEAT_LEFT_OUT;
        probe->drawn = true;
        probe->drawn.notify_all();
        return left_out;
    }
    static int copies_mapped() {
#ifdef _WIN32
        return modules_ending_in("swappable.dll");
#else
        std::set<std::string> inodes;
        std::ifstream maps{"/proc/self/maps"};
        for (std::string line, skipped, inode; std::getline(maps, line);) {
            if (contains(line, "swappable" DOT_LIB) &&
                std::istringstream{line} >> skipped >> skipped >> skipped >> skipped >> inode) {
                inodes.insert(inode);
            }
        }
        return static_cast<int>(inodes.size());
#endif
    }

private:
    int m_probes = 0;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(swapping, Swapping)

BOOST_AUTO_TEST_CASE(the_ini_the_command_and_the_api_each_swap_the_draw_policy_by_the_next_frame) {
    // Not even its folder is there at first.
    replace(ini, choosing("skip"), false);
    BOOST_TEST((policy_becomes("skip") && leaves_out()));
    replace(ini, choosing("wait"), true);
    BOOST_TEST((policy_becomes("wait") && !leaves_out()));
    preheat({"config", "set", "shaders.when_not_ready", "skip"});
    BOOST_TEST((policy_becomes("skip") && leaves_out()));

    REQUIRE_OK(preheat_set(handle, "Shaders.When_Not_Ready", "wait", 0));
    BOOST_TEST(!leaves_out());
    BOOST_TEST(read_file(ini) == choosing("skip"));
    REQUIRE_OK(preheat_set(handle, "shaders.when_not_ready", "swappable", 1));
    BOOST_TEST(leaves_out());
    BOOST_TEST(read_file(ini) == choosing("swappable"));
    BOOST_TEST(setting("draw_policy.wait_briefly.frame_percent") == "15 unused");

    // With no choice of the player's, the scheduler's counts.
    REQUIRE_OK(preheat_set(handle, "shaders.when_not_ready", nullptr, 1));
    BOOST_TEST(setting("shaders.when_not_ready") == "wait_briefly");
    REQUIRE_OK(preheat_set(handle, "shaders.compile", "all", 0));
    BOOST_TEST(setting("shaders.when_not_ready") == "skip");
}

BOOST_AUTO_TEST_CASE(an_ini_behind_a_link_is_followed) {
    const std::filesystem::path target = write_file(folder / "dotfiles/preheat.ini", choosing("skip"));
    create_directories(ini.parent_path());
    create_symlink(target, ini);
    BOOST_TEST(policy_becomes("skip"));
    replace(target, choosing("wait"), true);
    BOOST_TEST(policy_becomes("wait"));
}

BOOST_AUTO_TEST_CASE(a_half_written_ini_leaves_the_old_policy_running) {
    replace(ini, choosing("skip"), false);
    BOOST_TEST(policy_becomes("skip"));
    int complaints = 0;
    for (const char* half : {"[shaders]\nwhen_not_ready = wai", "[shad", "[shaders]\nwhen_not"}) {
        replace(ini, half, false);
        ++complaints;
        BOOST_TEST(eventually([&] {
                       return times_logged("the settings stay as they were: " + ini.lexically_normal().string()) ==
                              complaints;
                   }),
                   log());
        BOOST_TEST(setting("shaders.when_not_ready") == "skip chosen");
    }
    // As an editor leaves it for a moment.
    replace(ini, "", false);
    BOOST_TEST(!becomes_soon("shaders.when_not_ready", "wait_briefly"));
    {
        // Whatever else changes meanwhile, a file that is open for writing is not read.
        std::ofstream writing{ini};
        writing << "[shaders]\nwhen_not_ready = wait" << std::flush;
        replace(plugin, code_of(2), true);
        BOOST_TEST(!becomes_soon("shaders.when_not_ready", "wait chosen"));
        BOOST_TEST(leaves_out());
        writing << "_briefly\n";
    }
    BOOST_TEST(policy_becomes("wait_briefly"));
    BOOST_TEST(setting("draw_policy.swappable.version") == "2 unused");
}

BOOST_AUTO_TEST_CASE(another_file_that_stays_open_in_a_plugin_folder_does_not_block_a_swap) {
    std::ofstream games_log{plugin.parent_path() / "game.log"};
    games_log << "started" << std::flush;
    replace(ini, choosing("skip"), true);
    BOOST_TEST(policy_becomes("skip"));
}

BOOST_AUTO_TEST_CASE(a_mistake_that_was_there_at_the_start_does_not_block_a_swap) {
    quit();
    write_file(ini, "[cache]\nbakend = memory\n");
    REQUIRE_OK(open());
    replace(ini, choosing("skip") + "[cache]\nbakend = memory\n", true);
    BOOST_TEST(policy_becomes("skip"));
}

BOOST_AUTO_TEST_CASE(a_new_plugin_file_takes_over_and_a_broken_one_does_not) {
    REQUIRE_OK(preheat_set(handle, "shaders.when_not_ready", "swappable", 0));
    BOOST_TEST(leaves_out());
    int complaints = 0;
    for (const std::string& broken : {code_of(2).substr(0, 5000), std::string{"no library"}}) {
        replace(plugin, broken, false);
        ++complaints;
        BOOST_TEST(eventually([&] { return times_logged(plugin.string() + ": not loaded") == complaints; }), log());
        BOOST_TEST(leaves_out());
    }
    replace(plugin, code_of(2), false);
    BOOST_TEST((becomes("draw_policy.swappable.version", "2") && !leaves_out()));
    BOOST_TEST(eventually([] { return copies_mapped() == 1; }));

    BOOST_TEST(preheat_set(handle, "draw_policy.swappable.refuse", "true", 1) == PREHEAT_INVALID);
    BOOST_TEST(contains(preheat_last_error(), "as asked"));
    BOOST_TEST(preheat_set(handle, "shaders.when_not_ready", "wiat", 1) == PREHEAT_INVALID);
    BOOST_TEST(contains(preheat_last_error(), "\"wait\""));
    BOOST_TEST((!exists(ini) && setting("shaders.when_not_ready") == "swappable chosen"));

    std::filesystem::copy(build_folder() / "tests/lib/sdk_plugins/sdk_draw_policy" DOT_LIB, plugin.parent_path());
    BOOST_TEST(becomes("draw_policy.share.percent", "15 unused"));
}

BOOST_AUTO_TEST_CASE(a_setting_that_needs_a_restart_says_so) {
    replace(ini, "[vulkan]\nlibraries = off\n[shaders]\ndispatch_wait_ms = 9\n", true);
    BOOST_TEST(becomes("vulkan.libraries", "false chosen restart"));
    BOOST_TEST(setting("shaders.dispatch_wait_ms") == "9 chosen");
    BOOST_TEST(log() == "vulkan.libraries: this change applies when the game is started again\n");
}

BOOST_AUTO_TEST_CASE(a_thousand_swaps_during_play_lose_nothing_and_leave_no_old_library_mapped) {
    constexpr int shaders = 200;
    for (int i = 0; i != shaders; ++i) {
        shader(std::to_string(i) + ".comp", "number" + std::to_string(i));
    }
    write_file(ini, "[shaders]\ncompile = swappable\n");
    restart({folders.c_str(), "shaders.dispatch_wait_ms=0"});
    start();

    std::atomic<int> swaps = 0;
    std::vector<preheat_pipeline*> pipelines(shaders / 2);
    for (size_t i = 0; i != pipelines.size(); ++i) {
        pipelines[i] = compute_file(std::to_string(2 * i + 1) + ".comp");
    }
    // Each of them is first asked for after another ten swaps, by two threads, of which one ends the frames.
    const auto play = [&](const std::stop_token& stop, VkCommandBuffer buffer) {
        for (; !stop.stop_requested(); usleep(500)) {
            preheat_bind_dispatch(pipelines[std::min<size_t>(swaps / 10, pipelines.size() - 1)], buffer);
            if (buffer == commands) {
                end_frame();
            }
        }
    };
    {
        const std::jthread first{play, commands};
        const std::jthread second{play, begin_commands()};
        std::mt19937 random{7};
        const std::array<std::string, 3> schedulers{"swappable", "later", "swappable"};
        for (int version = 1, edits = 0; swaps != 1000; ++swaps) {
            const bool by_rename = random() % 2 == 0;
            const std::string& scheduler = schedulers[random() % schedulers.size()];
            const auto kind = random() % 3;
            const std::string percent = std::to_string((edits += kind == 1 ? 1 : 0) % 100);
            switch (kind) {
            case 0:
                replace(plugin, code_of(version = 3 - version), by_rename);
                BOOST_TEST_REQUIRE(
                    eventually([&] { return std::stoi(setting("scheduler.swappable.version")) == version; }));
                break;
            case 1:
                replace(ini,
                        ("[shaders]\ncompile = " + scheduler)
                            .append("\n[draw_policy.wait_briefly]\nframe_percent = ")
                            .append(percent),
                        by_rename);
                BOOST_TEST_REQUIRE(eventually([&] {
                    return setting("draw_policy.wait_briefly.frame_percent").starts_with(percent + " chosen");
                }));
                break;
            default:
                REQUIRE_OK(preheat_set(handle, "shaders.when_not_ready", by_rename ? "swappable" : "wait_briefly", 0));
            }
        }
    }
    BOOST_TEST(eventually([&] { return end_frame() && figures().percent == 100 && copies_mapped() == 1; }));
    BOOST_TEST(events("compile") == shaders);
    BOOST_TEST(log() == "");
    quit();
    BOOST_TEST(copies_mapped() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
