#include "graph.hpp"

#include "garden.hpp"

#include <imgui.h>

#include <algorithm>
#include <utility>

namespace demo {

constexpr size_t frames_shown = 150;
constexpr float goal_ms = 1000.0F / frames_a_second;
constexpr float height = 48;
constexpr ImU32 frame_colour = IM_COL32(91, 155, 236, 255);
constexpr ImU32 wait_colour = IM_COL32(240, 116, 79, 255);

void FrameGraph::add_frame(uint64_t all_wait_ns) {
    const auto now = std::chrono::steady_clock::now();
    const auto began = std::exchange(m_last_end, now);
    const auto wait_ms = static_cast<float>(all_wait_ns - std::exchange(m_all_wait_ns, all_wait_ns)) / 1e6F;
    // The first frame is part of the start.
    if (began != decltype(began){}) {
        const float ms = std::chrono::duration<float, std::milli>{now - began}.count();
        m_frames.push_back({ms, std::min(wait_ms, ms)});
    }
    if (m_frames.size() > frames_shown) {
        m_frames.pop_front();
    }
}

void FrameGraph::show() const {
    Frame worst;
    for (const Frame& frame : m_frames) {
        worst = {std::max(worst.ms, frame.ms), std::max(worst.wait_ms, frame.wait_ms)};
    }
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const float floor = corner.y + height;
    const float pixels_a_ms = height / std::max(worst.ms, 2 * goal_ms);
    ImGui::Dummy({width, height});

    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(corner, {corner.x + width, floor}, IM_COL32(255, 255, 255, 16));
    const float step = width / frames_shown;
    float left = corner.x + width - step * static_cast<float>(m_frames.size());
    for (const Frame& frame : m_frames) {
        canvas.AddRectFilled({left, floor - frame.ms * pixels_a_ms}, {left + step, floor}, frame_colour);
        canvas.AddRectFilled({left, floor - frame.wait_ms * pixels_a_ms}, {left + step, floor}, wait_colour);
        left += step;
    }
    const float goal = floor - goal_ms * pixels_a_ms;
    canvas.AddRectFilled({corner.x, goal - 1}, {corner.x + width, goal}, IM_COL32(255, 255, 255, 150));

    ImGui::TextColored(ImColor{frame_colour}, "worst frame %.0f ms", worst.ms);
    if (worst.wait_ms != 0) {
        ImGui::SameLine();
        ImGui::TextColored(ImColor{wait_colour}, "worst wait %.1f ms", worst.wait_ms);
    }
}

} // namespace demo
