#include "../usual.hpp"

namespace {

// Play starts at once.
struct Later {
    static constexpr const char* default_draw_policy = "wait_briefly";

    static preheat_placement place(const preheat_work_item& item) noexcept { return {0, usual::rank(item)}; }
    static uint32_t workers(const preheat_machine& machine) noexcept { return usual::workers(machine); }
};

} // namespace

PREHEAT_SCHEDULER(Later, "later", PREHEAT_VERSION)
