#include <preheat/draw_policy.hpp>

class Share {
public:
    static constexpr preheat::IntSetting percent{.key = "percent", .fallback = 15, .max = 100, .applies_at_once = true};

    explicit Share(const preheat::Settings& settings) : m_percent(settings.get(percent)) {}

    [[nodiscard]] uint32_t wait_us(const preheat_late_draw& draw) const noexcept {
        return static_cast<uint32_t>(draw.frame_us * m_percent / 100);
    }

private:
    int64_t m_percent;
};

PREHEAT_DRAW_POLICY(Share, "share", "1.0", Share::percent)
