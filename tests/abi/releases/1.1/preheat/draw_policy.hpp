// The C++ helper for a draw policy plugin. <preheat/draw_policy.h> has the contract. The class has:
//
//   uint32_t wait_us(const preheat_late_draw&) const noexcept;
#pragma once
#include <preheat/draw_policy.h>
#include <preheat/plugin.hpp>

namespace preheat::detail {

template <class Plugin> preheat_draw_policy draw_policy_table() {
    preheat_draw_policy table{};
    table.struct_size = sizeof table;
    table.wait_us = [](const void* self, const preheat_late_draw* draw) -> uint32_t {
        static_assert(noexcept(std::declval<const Plugin&>().wait_us(*draw)));
        return static_cast<const Plugin*>(self)->wait_us(*draw);
    };
    return table;
}

} // namespace preheat::detail

// PREHEAT_DRAW_POLICY(Class, "name", "version", settings...)
#define PREHEAT_DRAW_POLICY(Plugin, ...)                                                                               \
    PREHEAT_DETAIL_EXPORT(Plugin, PREHEAT_KIND_DRAW_POLICY, draw_policy_table, __VA_ARGS__)
