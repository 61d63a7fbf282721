// <preheat/menu.h>
#include "host/core/config/host_settings.hpp"
#include "host/frontends/api/boundary.hpp"
#include "host/frontends/api/handles.hpp"

#include <preheat/menu.h>

using namespace preheat;
using namespace preheat::api;

namespace {

preheat_setting_type type_of(const config::Setting& setting) {
    switch (setting.type) {
    case config::Type::boolean:
        return PREHEAT_SETTING_BOOL;
    case config::Type::integer:
        return PREHEAT_SETTING_INT;
    case config::Type::choice:
        return PREHEAT_SETTING_CHOICE;
    default:
        return PREHEAT_SETTING_TEXT;
    }
}

bool is_in_use(const config::Setting& setting, const plugins::SelectedPolicies& choice) {
    const auto belongs_to_another_plugin = [&](const std::string& kind, const std::string& name) {
        return setting.name.starts_with(kind) && !setting.name.starts_with(kind + name + '.');
    };
    return setting.name != config::host_settings().overlay.name &&
           !belongs_to_another_plugin("scheduler.", choice.scheduler_name()) &&
           !belongs_to_another_plugin("draw_policy.", choice.draw_policy_name());
}

} // namespace

preheat_status preheat_list_settings(preheat_game* game, void (*visit)(void* context, const preheat_menu_item* item),
                                     void* context) {
    return guarded([&] {
        const plugins::Policies& policies = *required(game, "game").policies;
        required(visit, "visit");
        const auto choice = policies.current();
        for (const config::Setting& setting : choice->settings()) {
            config::Value value = choice->config().value(setting);
            if (setting.name == config::host_settings().draw_policy.name) {
                value.text = choice->draw_policy_name();
            }
            std::vector<const char*> choices(setting.choices.size() + 1);
            std::ranges::transform(setting.choices, choices.begin(),
                                   [](const std::string& one) { return one.c_str(); });
            const preheat_menu_item item{.struct_size = sizeof item,
                                         .type = type_of(setting),
                                         .name = setting.name.c_str(),
                                         .label = setting.label.c_str(),
                                         .help = setting.help.c_str(),
                                         .value = value.text.c_str(),
                                         .choices = choices.data(),
                                         .min = setting.min,
                                         .max = setting.max,
                                         .chosen = value.origin.source != config::Origin::Source::built_in,
                                         .applies_at_once = setting.applies_at_once,
                                         .needs_restart = policies.needs_restart(setting, *choice),
                                         .in_use = is_in_use(setting, *choice)};
            visit(context, &item);
        }
    });
}

preheat_status preheat_set(preheat_game* game, const char* name, const char* value, uint32_t save) {
    return guarded([&] {
        required(game, "game")
            .policies->set(&required(name, "name"), value != nullptr ? std::optional<std::string>{value} : std::nullopt,
                           save != 0);
    });
}
