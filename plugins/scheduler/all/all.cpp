#include "../usual.hpp"

namespace {

// The longest wait before the first play, and nothing to do during it.
struct All {
    static constexpr const char* default_draw_policy = "skip";

    static preheat_placement place(const preheat_work_item& item) noexcept {
        return {item.kind <= PREHEAT_WORK_PREDICTION ? 1U : 0U, usual::rank(item)};
    }
    static uint32_t workers(const preheat_machine& machine) noexcept { return usual::workers(machine); }
};

} // namespace

PREHEAT_SCHEDULER(All, "all", PREHEAT_VERSION)
