#include "host/core/plugins/checks.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/ini.hpp"
#include "host/core/config/words.hpp"
#include "host/core/plugins/plugin_list.hpp"

#include <preheat/cache.h>
#include <preheat/container.h>
#include <preheat/deployer.h>
#include <preheat/draw_policy.h>
#include <preheat/scheduler.h>
#include <preheat/translator.h>

#include <algorithm>

namespace preheat::plugins {
namespace {

static_assert(PREHEAT_ABI_MINOR == 1, "Once a struct has grown, `checked_struct` must accept its first size.");

template <class Struct> const Struct& checked_struct(const void* pointer, std::string_view what) {
    if (pointer == nullptr) {
        fail("{} is missing.", what);
    }
    const uint32_t size = *static_cast<const uint32_t*>(pointer);
    if (size < sizeof(Struct)) {
        fail("{} is too short: its struct_size is {}, and at least {} is needed.", what, size, sizeof(Struct));
    }
    return *static_cast<const Struct*>(pointer);
}

template <class Pointer> void require_present(Pointer pointer, const char* name) {
    if (pointer == nullptr) {
        fail("`{}` is missing.", name);
    }
}

void check_name(const std::string& name, const char* what) {
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
        fail("{} \"{}\" must be lower-case letters, digits and '_'.", what, config::excerpt(name));
    }
}

void check_table(const preheat_cache& table) {
    require_present(table.open, "open");
    require_present(table.get, "get");
    require_present(table.put, "put");
    require_present(table.erase, "erase");
    require_present(table.iterate, "iterate");
}

void check_table(const preheat_translator& table) {
    if (table.find == nullptr && table.translate == nullptr) {
        fail("both `find` and `translate` are missing.");
    }
    if (table.translate != nullptr && text_of(table.formats).empty()) {
        fail("`formats` is missing, which `translate` needs.");
    }
}

void check_table(const preheat_scheduler& table) {
    require_present(table.default_draw_policy, "default_draw_policy");
    require_present(table.place, "place");
    require_present(table.workers, "workers");
}

void check_table(const preheat_draw_policy& table) {
    require_present(table.wait_us, "wait_us");
}

void check_table(const preheat_deployer& table) {
    require_present(table.begin, "begin");
    require_present(table.put, "put");
    require_present(table.read_back, "read_back");
    require_present(table.commit, "commit");
    require_present(table.abort, "abort");
}

void check_table(const preheat_container& table) {
    require_present(table.recognise, "recognise");
    require_present(table.list, "list");
}

void check_table_of(const preheat_plugin& plugin) {
    switch (plugin.kind) {
    case PREHEAT_KIND_CACHE:
        return check_table(checked_struct<preheat_cache>(plugin.table, "its table"));
    case PREHEAT_KIND_TRANSLATOR:
        return check_table(checked_struct<preheat_translator>(plugin.table, "its table"));
    case PREHEAT_KIND_SCHEDULER:
        return check_table(checked_struct<preheat_scheduler>(plugin.table, "its table"));
    case PREHEAT_KIND_DRAW_POLICY:
        return check_table(checked_struct<preheat_draw_policy>(plugin.table, "its table"));
    case PREHEAT_KIND_DEPLOYER:
        return check_table(checked_struct<preheat_deployer>(plugin.table, "its table"));
    case PREHEAT_KIND_CONTAINER:
        return check_table(checked_struct<preheat_container>(plugin.table, "its table"));
    default:
        fail("its kind, {}, is unknown.", plugin.kind);
    }
}

void fill_choice(config::Setting& setting, const preheat_setting& declared) {
    setting.type = config::Type::choice;
    setting.fallback = text_of(declared.text_fallback);
    setting.choices = config::split(text_of(declared.choices), '|');
    for (const std::string& choice : setting.choices) {
        if (choice.empty() || config::write_text(config::lower(choice)) != choice) {
            fail("{}: the choice \"{}\" is not a lower-case word.", setting.name, config::excerpt(choice));
        }
    }
    if (std::count(setting.choices.begin(), setting.choices.end(), setting.fallback) == 0) {
        fail("{}: the default \"{}\" is not among its choices.", setting.name, config::excerpt(setting.fallback));
    }
}

config::Setting setting_from(const preheat_setting& declared, const std::string& section) {
    check_name(text_of(declared.key), "the setting's key");
    config::Setting setting{.name = section + '.' + declared.key,
                            .applies_at_once = declared.applies_at_once != 0,
                            .label = text_of(declared.label),
                            .help = text_of(declared.help)};
    const auto check_default = [&](int64_t min, int64_t max) {
        if (declared.number_fallback < min || declared.number_fallback > max) {
            fail("{}: the default {} is not from {} to {}.", setting.name, declared.number_fallback, min, max);
        }
    };
    switch (declared.type) {
    case PREHEAT_SETTING_BOOL:
        check_default(0, 1);
        setting.type = config::Type::boolean;
        setting.fallback = declared.number_fallback != 0 ? "true" : "false";
        break;
    case PREHEAT_SETTING_INT:
        check_default(declared.min, declared.max);
        setting.type = config::Type::integer;
        setting.fallback = std::to_string(declared.number_fallback);
        setting.min = declared.min;
        setting.max = declared.max;
        break;
    case PREHEAT_SETTING_TEXT:
        setting.fallback = config::write_text(text_of(declared.text_fallback));
        break;
    case PREHEAT_SETTING_CHOICE:
        fill_choice(setting, declared);
        break;
    default:
        fail("{}: its type, {}, is unknown.", setting.name, declared.type);
    }
    return setting;
}

} // namespace

void check_library(const preheat_library* library) {
    if (library == nullptr) {
        fail("its entry point returned null.");
    }
    if (library->abi_major != PREHEAT_ABI_MAJOR) {
        fail("built for ABI {}.{}, but this Preheat has {}.{}. {}", library->abi_major, library->abi_minor,
             PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR,
             library->abi_major > PREHEAT_ABI_MAJOR ? "Update Preheat, or rebuild the plugin." : "Update the plugin.");
    }
    checked_struct<preheat_library>(library, "its preheat_library");
    if (library->plugin_count == 0 || library->plugins == nullptr) {
        fail("it lists no plugins.");
    }
}

void check_plugin(const preheat_plugin* plugin) {
    checked_struct<preheat_plugin>(plugin, "its preheat_plugin");
    check_name(text_of(plugin->name), "the plugin's name");
    try {
        check_table_of(*plugin);
        require_present(plugin->create, "create");
        require_present(plugin->destroy, "destroy");
    } catch (const Error& error) {
        fail("plugin \"{}\": {}", plugin->name, error.what());
    }
}

std::vector<config::Setting> checked_settings(const preheat_plugin& plugin) {
    const std::string section = format("{}.{}", kind_name(plugin.kind), plugin.name);
    std::vector<config::Setting> settings;
    for (uint32_t i = 0; i != plugin.setting_count; ++i) {
        const void* declared = plugin.settings == nullptr ? nullptr : plugin.settings[i];
        config::Setting setting = setting_from(
            checked_struct<preheat_setting>(declared, format("setting {} of {}", i + 1, section)), section);
        if (std::ranges::count(settings, setting.name, &config::Setting::name) != 0) {
            fail("{} is declared twice.", setting.name);
        }
        settings.push_back(std::move(setting));
    }
    return settings;
}

} // namespace preheat::plugins
