#include <preheat/draw_policy.hpp>

namespace {

// Every frame is on time, whatever it lacks.
struct Skip {
    static uint32_t wait_us(const preheat_late_draw& /*draw*/) noexcept { return 0; }
};

} // namespace

PREHEAT_DRAW_POLICY(Skip, "skip", PREHEAT_VERSION)
