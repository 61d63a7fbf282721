// A draw policy: an object may be missing for a few frames, and then the game waits for it.
#include <preheat/draw_policy.hpp>

class NoHoles {
public:
    static constexpr preheat::IntSetting frames{
        .key = "frames",
        .fallback = 6,
        .min = 0,
        .max = 600,
        .applies_at_once = true,
        .label = "Frames without an object",
        .help = "For how many frames an object with no stand-in may be missing.",
    };

    explicit NoHoles(const preheat::Settings& settings) : m_frames(settings.get(frames)) {}

    uint32_t wait_us(const preheat_late_draw& draw) const noexcept {
        return draw.has_stand_in != 0 || draw.frames_late < m_frames ? 0 : PREHEAT_WAIT_UNTIL_READY;
    }

private:
    int64_t m_frames;
};

PREHEAT_DRAW_POLICY(NoHoles, "no_holes", "1.0.0", NoHoles::frames)
