#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/plugins/policies.hpp"
#include "host/core/plugins/translator.hpp"
#include "tests/support/files.hpp"
#include "tests/support/library.hpp"

#include <boost/test/unit_test.hpp>
#include <preheat/cache.h>

using namespace preheat;
using namespace preheat::plugins;
using namespace preheat::test;
namespace fs = std::filesystem;

namespace {

const fs::path samples = build_folder() / "tests/lib/sample_plugins";

PluginList from_folders(const std::vector<fs::path>& folders) {
    return {{}, folders};
}

// As an installer does it: a new file takes the old one's name.
void install(const std::string& sample, const fs::path& file) {
    create_directories(file.parent_path());
    copy_file(samples / (sample + DOT_LIB), file.parent_path() / "new");
    rename(file.parent_path() / "new", file);
}

std::string all_refusals(const PluginList& plugin_list) {
    std::string text;
    for (const std::string& refusal : plugin_list.refusals()) {
        text += refusal + '\n';
    }
    return text;
}

Hash identity(const PluginList& plugin_list, const std::vector<std::string>& overrides = {}) {
    return Translator{plugin_list.plugins().at(0), config::Config{{.overrides = overrides}}}.identity();
}

template <class Function> Function any_function() {
    return [](auto...) -> preheat_status { return PREHEAT_FAILED; };
}

// A cache plugin that a test can break in any way.
struct LinkedIn {
    preheat_setting setting{.struct_size = sizeof setting,
                            .type = PREHEAT_SETTING_CHOICE,
                            .key = "mode",
                            .text_fallback = "fast",
                            .choices = "fast|safe"};
    std::array<const preheat_setting*, 2> settings{&setting, &setting};
    preheat_cache table{sizeof table,
                        any_function<decltype(table.open)>(),
                        any_function<decltype(table.get)>(),
                        any_function<decltype(table.put)>(),
                        any_function<decltype(table.erase)>(),
                        any_function<decltype(table.iterate)>()};
    preheat_plugin plugin{sizeof plugin,   PREHEAT_KIND_CACHE,
                          "linked",        "1",
                          settings.data(), 1,
                          &table,          any_function<decltype(plugin.create)>(),
                          [](void*) {}};
    const preheat_plugin* plugins = &plugin;
    preheat_library library{sizeof library, PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 1, &plugins};

    [[nodiscard]] PluginList plugin_list(const std::vector<fs::path>& folders = {}) const {
        return {std::array{&library}, folders};
    }
};

} // namespace

BOOST_AUTO_TEST_CASE(each_broken_file_is_refused_with_its_cause_and_the_others_load) {
    const TempFolder folder;
    write_file(folder / "text" DOT_LIB, std::string(200, 'x'));
    write_file(folder / "cut" DOT_LIB, read_file(build_folder() / "lib/preheat/cache_sqlite" DOT_LIB).substr(0, 20000));
    write_file(folder / "empty" DOT_LIB, "");
    write_file(folder / "folder" DOT_LIB "/readme", "");
    write_file(folder / "readme.txt", "Not a plugin, and not taken for one.");
    fs::create_symlink("nowhere", folder / "link" DOT_LIB);
    const PluginList plugin_list = from_folders({folder.path(), folder / "missing", samples});

    const std::vector<std::pair<fs::path, std::string>> expected{
        {folder / "missing", "folder cannot be read: No such file"},
        {folder / "cut" DOT_LIB, "cut short, at byte 20000"},
        {folder / "empty" DOT_LIB, "file too short"},
        {folder / "folder" DOT_LIB, "not a regular file"},
        {folder / "link" DOT_LIB, "No such file"},
        {folder / "text" DOT_LIB, "invalid ELF header"},
        {samples / "bad_name" DOT_LIB, "\"Bad Name\" must be lower-case"},
        {samples / "bad_setting" DOT_LIB, "translator.bad_setting.level: the default 10 is not from 0 to 9"},
        {samples / "later_kind" DOT_LIB, "plugin \"later\": its kind, 99, is unknown. It was built for ABI 1."},
        {samples / "missing_function" DOT_LIB, "`translate` are missing"},
        {samples / "no_entry" DOT_LIB, "does not export preheat_entry"},
        {samples / "other_major" DOT_LIB, "built for ABI 2."},
        {samples / "short_table" DOT_LIB, "its table is too short"},
        {samples / "unresolved" DOT_LIB, "undefined symbol: defined_nowhere"}};
    BOOST_TEST_REQUIRE(plugin_list.refusals().size() == expected.size(), all_refusals(plugin_list));
    for (size_t i = 0; i != expected.size(); ++i) {
        const std::string& refusal = plugin_list.refusals()[i];
        BOOST_TEST(refusal.starts_with(expected[i].first.string() + ": "), refusal);
        BOOST_TEST((contains(refusal, expected[i].second) && !contains(refusal, "boost::")), refusal);
    }

    BOOST_TEST(plugin_list.plugins().size() == 3U);
    for (const char* name : {"GOOD", "newer_minor", "later_kind"}) {
        const Plugin* plugin = plugin_list.find(PREHEAT_KIND_TRANSLATOR, name);
        BOOST_TEST_REQUIRE(plugin != nullptr, name);
        BOOST_TEST(plugin->settings.at(0).max == 9);
        BOOST_TEST(Translator(*plugin, config::Config{{}}).translates("sample"));
    }
    BOOST_TEST(plugin_list.find(PREHEAT_KIND_CACHE, "good") == nullptr);
}

BOOST_AUTO_TEST_CASE(no_part_of_a_plugins_tables_is_trusted) {
    BOOST_TEST_REQUIRE(LinkedIn{}.plugin_list().plugins().size() == 1U);
    const std::vector<std::pair<void (*)(LinkedIn&), std::string>> faults{
        {[](LinkedIn& in) { in.library.struct_size = 12; }, "preheat_library is too short"},
        {[](LinkedIn& in) { in.library.plugins = nullptr; }, "lists no plugins"},
        {[](LinkedIn& in) { in.plugins = nullptr; }, "preheat_plugin is missing"},
        {[](LinkedIn& in) { in.plugin.struct_size = 8; }, "preheat_plugin is too short"},
        {[](LinkedIn& in) { in.plugin.name = nullptr; }, "name \"\" must be"},
        {[](LinkedIn& in) { in.plugin.table = nullptr; }, "its table is missing"},
        {[](LinkedIn& in) { in.plugin.create = nullptr; }, "`create` is missing"},
        {[](LinkedIn& in) { in.plugin.destroy = nullptr; }, "`destroy` is missing"},
        {[](LinkedIn& in) { in.table.erase = nullptr; }, "`erase` is missing"},
        {[](LinkedIn& in) { in.plugin.settings = nullptr; }, "setting 1 of cache.linked is missing"},
        {[](LinkedIn& in) { in.plugin.setting_count = 2; }, "cache.linked.mode is declared twice"},
        {[](LinkedIn& in) { in.setting.struct_size = 0; }, "setting 1 of cache.linked is too short"},
        {[](LinkedIn& in) { in.setting.key = "a.b"; }, "key \"a.b\" must be"},
        {[](LinkedIn& in) { in.setting.type = 0; }, "its type, 0, is unknown"},
        {[](LinkedIn& in) { in.setting.choices = nullptr; }, "is not among its choices"},
        {[](LinkedIn& in) { in.setting.choices = "fast|Safe"; }, "\"Safe\" is not a lower-case word"}};
    for (const auto& [spoil, cause] : faults) {
        LinkedIn in;
        spoil(in);
        const PluginList plugin_list = in.plugin_list();
        BOOST_TEST(plugin_list.plugins().empty(), cause);
        BOOST_TEST(contains(all_refusals(plugin_list), cause), all_refusals(plugin_list) << " lacks " << cause);
    }
    const preheat_library* none = nullptr;
    BOOST_TEST(contains(all_refusals(PluginList{{&none, 1}, {}}), "returned null"));
}

BOOST_AUTO_TEST_CASE(the_first_plugin_of_a_kind_and_name_wins) {
    const TempFolder folder;
    install("rebuilt", folder / "mine" DOT_LIB);
    BOOST_TEST(from_folders({folder.path(), samples}).find(PREHEAT_KIND_TRANSLATOR, "good")->version == "rebuilt");
    BOOST_TEST(from_folders({samples, folder.path()}).find(PREHEAT_KIND_TRANSLATOR, "good")->version == "good");

    fs::create_symlink(build_folder() / "lib/preheat/cache_memory" DOT_LIB, folder / "memory" DOT_LIB);
    LinkedIn in;
    in.plugin.name = "memory";
    BOOST_TEST(in.plugin_list({folder.path()}).find(PREHEAT_KIND_CACHE, "memory")->abi == &in.plugin);
}

BOOST_AUTO_TEST_CASE(an_empty_path_does_not_mean_the_working_folder) {
    const fs::path before = fs::current_path();
    current_path(samples);
    BOOST_TEST(from_folders({""}).plugins().empty());
    BOOST_TEST(!from_folders({"."}).plugins().empty());
    current_path(before);
}

BOOST_AUTO_TEST_CASE(the_backends_choices_are_the_loaded_caches) {
    const std::vector<config::Setting> settings = LinkedIn{}.plugin_list({samples}).settings();
    BOOST_TEST(config::find_setting(settings, "cache.backend").choices == std::vector<std::string>{"linked"});
    const config::Config config{{.overrides = {"cache.backend=linkd", "cache.linked.mode=SAFE", "precompile.jobs=2"}}};
    const auto problems = messages_of(config.problems(settings));
    BOOST_TEST_REQUIRE(problems.size() == 1U);
    BOOST_TEST(contains(problems[0], "Did you mean \"linked\"?"));
}

BOOST_AUTO_TEST_CASE(an_identity_follows_the_code_and_the_settings_but_not_the_place) {
    const TempFolder folder;
    install("good", folder / "a/one" DOT_LIB);
    install("good", folder / "b/other" DOT_LIB);
    install("rebuilt", folder / "c/one" DOT_LIB);
    const PluginList plugin_list = from_folders({folder / "a"});
    BOOST_TEST((identity(plugin_list) == identity(from_folders({folder / "b"}))));
    BOOST_TEST((identity(plugin_list) != identity(from_folders({folder / "c"}))));
    BOOST_TEST((identity(plugin_list) == identity(plugin_list, {"translator.good.level=+01"})));
    BOOST_TEST((identity(plugin_list) != identity(plugin_list, {"translator.good.level=2"})));
}

BOOST_AUTO_TEST_CASE(old_code_never_takes_the_identity_of_the_file_that_replaced_it) {
    const TempFolder folder;
    install("rebuilt", folder / "new/one" DOT_LIB);
    const Hash of_new_code = identity(from_folders({folder / "new"}));
    install("good", folder / "old/one" DOT_LIB);
    {
        const PluginList before = from_folders({folder / "old"});
        install("rebuilt", folder / "old/one" DOT_LIB);
        BOOST_TEST((identity(before) != of_new_code));

        const PluginList meanwhile = from_folders({folder / "old"});
        BOOST_TEST_REQUIRE(meanwhile.plugins().at(0).version == "good");
        BOOST_TEST((identity(meanwhile) != of_new_code));
    }
    BOOST_TEST((identity(from_folders({folder / "old"})) == of_new_code));
}

BOOST_AUTO_TEST_CASE(a_new_setting_of_a_kind_that_was_not_loaded_holds_up_no_change) {
    const TempFolder folder;
    const config::Flags flags{.file = write_file(folder / "preheat.ini", "[shaders]\n")};
    const config::Config config{flags};
    const Log log;
    Policies policies{PluginList{{}, {}, {PREHEAT_KIND_TRANSLATOR, PREHEAT_KIND_DEPLOYER}}, config, flags, log};

    write_file(flags.file, "[translator.good]\nlevel = 2\n[deployer.other]\n[deploy]\nwith = archive\n");
    BOOST_CHECK_NO_THROW(policies.set("shaders.dispatch_wait_ms", "7", false));
    BOOST_TEST(policies.current()->dispatch_wait_ms() == 7U);
    write_file(flags.file, "[cache.good]\nlevel = 2\n");
    BOOST_CHECK_THROW(policies.set("shaders.dispatch_wait_ms", "8", false), Error);
}
