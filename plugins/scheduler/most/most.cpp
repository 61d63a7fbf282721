#include "../usual.hpp"

namespace {

// The start waits for what is cheap, what is sure to be needed, and what a frame cannot do without.
struct Most {
    static constexpr const char* default_draw_policy = "wait_briefly";

    static bool before_play(const preheat_work_item& item) {
        switch (item.kind) {
        case PREHEAT_WORK_TRANSLATION:
            return true;
        case PREHEAT_WORK_PIPELINE:
            return usual::was_used(item);
        case PREHEAT_WORK_STAGE:
            return item.stage == PREHEAT_STAGE_COMPUTE && (item.variant == 0 || usual::was_used(item));
        default:
            return false;
        }
    }

    static preheat_placement place(const preheat_work_item& item) noexcept {
        return {before_play(item) ? 1U : 0U, usual::rank(item)};
    }
    static uint32_t workers(const preheat_machine& machine) noexcept { return usual::workers(machine); }
};

} // namespace

PREHEAT_SCHEDULER(Most, "most", PREHEAT_VERSION)
