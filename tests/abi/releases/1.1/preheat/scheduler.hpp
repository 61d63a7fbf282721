// The C++ helper for a scheduler plugin. <preheat/scheduler.h> has the contract. The class has:
//
//   static constexpr const char* default_draw_policy;
//   preheat_placement place(const preheat_work_item&) const noexcept;
//   uint32_t workers(const preheat_machine&) const noexcept;
#pragma once
#include <preheat/plugin.hpp>
#include <preheat/scheduler.h>

namespace preheat::detail {

template <class Plugin> preheat_scheduler scheduler_table() {
    preheat_scheduler table{};
    table.struct_size = sizeof table;
    table.default_draw_policy = Plugin::default_draw_policy;
    table.place = [](const void* self, const preheat_work_item* item, preheat_placement* placement) {
        static_assert(noexcept(std::declval<const Plugin&>().place(*item)));
        *placement = static_cast<const Plugin*>(self)->place(*item);
    };
    table.workers = [](const void* self, const preheat_machine* machine) -> uint32_t {
        static_assert(noexcept(std::declval<const Plugin&>().workers(*machine)));
        return static_cast<const Plugin*>(self)->workers(*machine);
    };
    return table;
}

} // namespace preheat::detail

// PREHEAT_SCHEDULER(Class, "name", "version", settings...)
#define PREHEAT_SCHEDULER(Plugin, ...)                                                                                 \
    PREHEAT_DETAIL_EXPORT(Plugin, PREHEAT_KIND_SCHEDULER, scheduler_table, __VA_ARGS__)
