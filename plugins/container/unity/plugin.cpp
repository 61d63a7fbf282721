// Unity's files. A bundle's entries are serialized files, which the host brings back to this plugin.
#include "bundle.hpp"
#include "serialized_file.hpp"

namespace preheat::container {
namespace {

class Unity {
public:
    [[nodiscard]] Pack recognise(const Source&, std::string_view head) const {
        if (is_bundle(head)) {
            return {has_table_at_end(head) ? PREHEAT_ACCESS_ANY_ORDER : PREHEAT_ACCESS_IN_ORDER};
        }
        return is_serialized_file(head) ? Pack{PREHEAT_ACCESS_IN_ORDER} : Pack{};
    }

    Status list(const Source& source, const Pack&, const PackVisitor& visitor) const {
        SkippedParts skipped;
        Status status = status_of([&] {
            const Input input{source};
            if (is_bundle(input.head())) {
                list_bundle(input, visitor, skipped);
            } else {
                list_serialized_file(input, visitor, skipped);
            }
        });
        skipped.report(visitor);
        return status;
    }
};

} // namespace
} // namespace preheat::container

PREHEAT_CONTAINER(preheat::container::Unity, "unity", PREHEAT_VERSION)
