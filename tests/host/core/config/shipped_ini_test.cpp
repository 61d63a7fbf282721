#include "host/core/config/config.hpp"
#include "host/core/config/words.hpp"
#include "host/core/plugins/plugin_list.hpp"
#include "tests/support/files.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::config;
using namespace preheat::test;

namespace {

// As one line. The INI may break it anywhere.
std::string description(const Setting& setting) {
    if (setting.type == Type::choice) {
        return setting.help + " One of: " + join(setting.choices) + '.';
    }
    if (setting.type == Type::integer) {
        return setting.help + " From " + std::to_string(setting.min) + " to " + std::to_string(setting.max) + '.';
    }
    return setting.help;
}

// Prose starts with "; ", and a key that is commented out with ";" alone.
struct ShippedIni {
    std::filesystem::path file = source_folder() / "config/preheat.ini";
    std::vector<Setting> declared = plugins::PluginList{{}, std::array{build_folder() / "lib/preheat"}}.settings();
    std::map<std::string, std::string> entries; // By name: the prose above a key, then the key's line.
    std::string with_keys_enabled;

    ShippedIni() {
        std::string section;
        std::string prose;
        for (const std::string& line : split(read_file(file), '\n')) {
            if (line.starts_with("; ") || line == ";") {
                prose += line.substr(1);
                continue;
            }
            const std::string enabled = line.substr(line.starts_with(';') ? 1 : 0);
            with_keys_enabled += enabled + '\n';
            if (enabled.starts_with('[')) {
                section = enabled.substr(1, enabled.size() - 2);
            } else if (!enabled.empty()) {
                entries[section + '.' + enabled.substr(0, enabled.find(' '))] = std::string{trim(prose)} + '\n' + line;
            }
            prose.clear();
        }
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(the_shipped_ini, ShippedIni)

BOOST_AUTO_TEST_CASE(has_every_setting_with_its_help_and_default) {
    for (const Setting& setting : declared) {
        const std::string line = ';' + setting.name.substr(setting.name.rfind('.') + 1) + " = " + setting.fallback;
        const std::string expected = description(setting) + '\n' + std::string{trim(line)};
        BOOST_TEST(entries[setting.name] == expected, "for " << setting.name << ", write:\n; " << expected);
    }
}

BOOST_AUTO_TEST_CASE(chooses_nothing) {
    for (const IniLine& line : read_ini(file)) {
        BOOST_TEST((line.kind == IniLine::Kind::section), "line " << line.number << " is not commented out");
    }
    BOOST_TEST(join(messages_of(Config{{.file = file}}.problems(declared))) == "");
}

BOOST_AUTO_TEST_CASE(is_right_with_every_key_enabled) {
    const TempFolder folder;
    const Config config{{.file = write_file(folder / "preheat.ini", with_keys_enabled)}};
    BOOST_TEST(join(messages_of(config.problems(declared))) == "");
    for (const Setting& setting : declared) {
        BOOST_TEST(config.value(setting).origin.text != "default", setting.name);
        BOOST_TEST(config.text(setting) == Config{{}}.text(setting));
    }
}

BOOST_AUTO_TEST_SUITE_END()
