#include <preheat/draw_policy.hpp>

namespace {

// Every frame is whole, however long it takes.
struct Wait {
    static uint32_t wait_us(const preheat_late_draw& /*draw*/) noexcept { return PREHEAT_WAIT_UNTIL_READY; }
};

} // namespace

PREHEAT_DRAW_POLICY(Wait, "wait", PREHEAT_VERSION)
