#include "host/tools/report/sentences.hpp"

#include "host/core/base/format.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/report/html.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/value.hpp>

namespace preheat::report {

std::string counts_text(const frame::PipelineCounts& pipelines) {
    return format("{}: {} ready in time, {} compiled late, {} not recorded", count_text(pipelines.created, "pipeline"),
                  count_text(pipelines.ready), count_text(pipelines.compiled),
                  count_text(pipelines.all_not_recorded()));
}

std::string not_recorded_text(std::string_view cause, uint64_t count) {
    return format("{} {} not recorded: {}", count_text(count), count == 1 ? "was" : "were", cause);
}

std::optional<std::string> draw_policy_off(const runtime::Setup& setup, const frame::PlayFigures& play) {
    if (play.why_draw_policy_off.empty()) {
        return std::nullopt;
    }
    const plugins::SelectedPolicies now{setup.plugin_list().with_current_policies(), setup.config()};
    for (const std::string& policy : {runtime::draw_policy_under_layer(now), play.draw_policy}) {
        if (policy != config::default_draw_policy_of_layer) {
            return format("The draw policy {} is off for this game, so every draw waits: {}.", policy,
                          play.why_draw_policy_off);
        }
    }
    return std::nullopt;
}

void add_to_json(boost::json::object& result, const runtime::Setup& setup, const frame::PlayFigures& play) {
    result.insert(
        {{"pipelines_created", play.pipelines.created},
         {"pipelines_ready", play.pipelines.ready},
         {"pipelines_compiled", play.pipelines.compiled},
         {"pipelines_not_recorded", play.pipelines.all_not_recorded()},
         {"complete", play.complete},
         {"draw_policy_off", draw_policy_off(setup, play) ? boost::json::value(play.why_draw_policy_off) : nullptr}});
}

std::string not_built_text(const precompile::Summary& summary) {
    const precompile::Outcome& first = summary.first_not_built.value();
    return format("{} that play has used cannot be compiled ahead{} {}: {}",
                  count_text(summary.used_but_not_built, "pipeline"),
                  summary.used_but_not_built == 1 ? ":" : ", such as", first.path,
                  first.reason.substr(0, first.reason.find('\n')));
}

std::string game_flag(std::string_view game) {
    const std::string flag = game.starts_with('-') ? "--game=" : "--game ";
    if (game.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-+@") == std::string_view::npos) {
        return format("{}{}", flag, game);
    }
    // Windows' shell knows only double quotes.
    if (game.find_first_of("\"$`!") == std::string_view::npos) {
        return format("{}\"{}\"", flag, game);
    }
    return format("{}'{}'", flag, boost::algorithm::replace_all_copy(std::string{game}, "'", R"('\'')"));
}

} // namespace preheat::report
