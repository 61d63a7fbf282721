// Every table of a game's cache. docs/formats.md says what their keys and values are.
#pragma once
#include <preheat/cache.h>

#include <string_view>

// It is outside our namespace because its type is, so that every caller finds it.
inline bool operator==(const preheat_table& one, const preheat_table& other) {
    return std::string_view{one.name} == other.name;
}

namespace preheat::store {

using Table = preheat_table;

namespace tables {
inline constexpr Table records{"records", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table families{"families", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table finished{"finished", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table modules{"modules", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table own_bytes{"own_bytes", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table interfaces{"interfaces", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table step_results{"step_results", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table step_files{"step_files", PREHEAT_TABLE_SHAREABLE};
inline constexpr Table driver_data{"driver_data", PREHEAT_TABLE_LOCAL};
inline constexpr Table parts{"parts", PREHEAT_TABLE_LOCAL};
inline constexpr Table failed_translations{"failed_translations", PREHEAT_TABLE_LOCAL};
inline constexpr Table failed_builds{"failed_builds", PREHEAT_TABLE_LOCAL};
inline constexpr Table listings{"listings", PREHEAT_TABLE_LOCAL};
inline constexpr Table roots{"roots", PREHEAT_TABLE_LOCAL};
inline constexpr Table usage{"usage", PREHEAT_TABLE_LOCAL};
inline constexpr Table figures{"figures", PREHEAT_TABLE_LOCAL};
inline constexpr Table last_play{"last_play", PREHEAT_TABLE_LOCAL};
inline constexpr Table plays{"plays", PREHEAT_TABLE_LOCAL};
inline constexpr Table prepared{"prepared", PREHEAT_TABLE_LOCAL};
inline constexpr Table under_way{"under_way", PREHEAT_TABLE_LOCAL};
inline constexpr Table launches{"launches", PREHEAT_TABLE_LOCAL};
inline constexpr Table environment{"environment", PREHEAT_TABLE_LOCAL};
inline constexpr Table prospects{"prospects", PREHEAT_TABLE_LOCAL};
inline constexpr Table predictions{"predictions", PREHEAT_TABLE_LOCAL};
inline constexpr Table history{"history", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table pipelines{"pipelines", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table device_choice{"device_choice", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table configurations{"configurations", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table configuration_uses{"configuration_uses", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table origins{"origins", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table programs{"programs", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table stage_inputs{"stage_inputs", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table pipeline_inputs{"pipeline_inputs", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table list_counts{"list_counts", PREHEAT_TABLE_PRECIOUS};
inline constexpr Table imports{"imports", PREHEAT_TABLE_PRECIOUS};

inline constexpr Table all[] = {records,
                                families,
                                finished,
                                modules,
                                own_bytes,
                                interfaces,
                                driver_data,
                                parts,
                                failed_translations,
                                failed_builds,
                                listings,
                                roots,
                                usage,
                                figures,
                                pipelines,
                                device_choice,
                                step_results,
                                step_files,
                                last_play,
                                prepared,
                                under_way,
                                history,
                                launches,
                                prospects,
                                predictions,
                                plays,
                                environment,
                                configurations,
                                configuration_uses,
                                origins,
                                programs,
                                stage_inputs,
                                pipeline_inputs,
                                list_counts,
                                imports};
} // namespace tables

} // namespace preheat::store
