#include <preheat/scheduler.hpp>

class ComputeFirst {
public:
    static constexpr const char* default_draw_policy = "share";
    static constexpr preheat::TextSetting cores{.key = "cores", .fallback = "half", .choices = "half|all"};

    explicit ComputeFirst(const preheat::Settings& settings) : m_all_cores(settings.get(cores) == "all") {}

    [[nodiscard]] preheat_placement place(const preheat_work_item& item) const noexcept {
        return {.before_play = item.stage == PREHEAT_STAGE_COMPUTE, .rank = static_cast<int32_t>(item.variant)};
    }

    [[nodiscard]] uint32_t workers(const preheat_machine& machine) const noexcept {
        return m_all_cores ? machine.cores : machine.cores / 2;
    }

private:
    bool m_all_cores;
};

PREHEAT_SCHEDULER(ComputeFirst, "compute_first", "1.0", ComputeFirst::cores)
