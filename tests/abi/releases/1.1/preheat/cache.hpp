// The C++ helper for a cache plugin. <preheat/cache.h> has the contract. The class has:
//
//   Status open(const preheat_cache_place&);
//   Status get(std::span<const preheat_key>, const preheat_cache_reader&);
//   Status put(std::span<const preheat_cache_entry>);
//   Status erase(std::span<const preheat_key>);
//   Status iterate(const preheat_table&, const preheat_cache_visitor&);
//   Status compact(); // Optional.
#pragma once
#include <preheat/cache.h>
#include <preheat/plugin.hpp>

#include <span>

namespace preheat::detail {

template <class Plugin> preheat_cache cache_table() {
    preheat_cache table{};
    table.struct_size = sizeof table;
    table.open = [](void* self, const preheat_cache_place* place, const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Plugin*>(self)->open(*place); });
    };
    table.get = [](void* self, const preheat_key* keys, uint32_t count, const preheat_cache_reader* reader,
                   const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Plugin*>(self)->get(std::span{keys, count}, *reader); });
    };
    table.put = [](void* self, const preheat_cache_entry* entries, uint32_t count, const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Plugin*>(self)->put(std::span{entries, count}); });
    };
    table.erase = [](void* self, const preheat_key* keys, uint32_t count, const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Plugin*>(self)->erase(std::span{keys, count}); });
    };
    table.iterate = [](void* self, const preheat_table* which, const preheat_cache_visitor* visitor,
                       const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Plugin*>(self)->iterate(*which, *visitor); });
    };
    if constexpr (requires { &Plugin::compact; }) {
        table.compact = [](void* self, const preheat_sink* error) {
            return guarded(error, [&] { return static_cast<Plugin*>(self)->compact(); });
        };
    }
    return table;
}

} // namespace preheat::detail

// PREHEAT_CACHE(Class, "name", "version", settings...)
#define PREHEAT_CACHE(Plugin, ...) PREHEAT_DETAIL_EXPORT(Plugin, PREHEAT_KIND_CACHE, cache_table, __VA_ARGS__)
