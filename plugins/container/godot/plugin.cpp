// Godot 4's files. The baked shader caches are entries of a pack, which the host brings back to this plugin.
#include "embedded_pack.hpp"
#include "pack.hpp"
#include "shader_cache.hpp"

namespace preheat::container {
namespace {

class Godot {
public:
    [[nodiscard]] Pack recognise(const Source& source, std::string_view head) const {
        if (head.starts_with(pack_magic)) {
            return {PREHEAT_ACCESS_ANY_ORDER};
        }
        if (is_shader_cache(source.name(), head)) {
            return {PREHEAT_ACCESS_IN_ORDER};
        }
        const std::optional<uint64_t> start = source.in_order() ? std::nullopt : find_embedded_pack(source, head);
        return start ? Pack{PREHEAT_ACCESS_ANY_ORDER, *start} : Pack{};
    }

    Status list(const Source& source, const Pack& pack, const PackVisitor& visitor) const {
        SkippedParts skipped;
        Status status = status_of([&] {
            if (pack.access == PREHEAT_ACCESS_IN_ORDER) {
                list_shader_cache(Input{source}, visitor, skipped);
            } else {
                list_pack(source, pack.start, visitor, skipped);
            }
        });
        skipped.report(visitor);
        return status;
    }
};

} // namespace
} // namespace preheat::container

PREHEAT_CONTAINER(preheat::container::Godot, "godot", PREHEAT_VERSION)
