#include "overlay.hpp"

#include <imgui.h>

#include <algorithm>

namespace demo {

constexpr float margin = 10;
constexpr float panel_width = 340;
constexpr ImGuiWindowFlags panel = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoResize |
                                   ImGuiWindowFlags_AlwaysAutoResize;

Overlay::Overlay(const Gpu& gpu, VkFormat target_format, preheat_game* game, const preheat_device* device)
    : m_device(device), m_painter(gpu, target_format) {
    if (game != nullptr) {
        m_menu.emplace(game);
    }
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {margin, margin};
    style.WindowBorderSize = 0;
    style.WindowRounding = 6;
    style.FrameRounding = 3;
    style.Colors[ImGuiCol_WindowBg] = ImColor{24, 28, 34};
    style.Colors[ImGuiCol_TextDisabled] = ImColor{155, 163, 174};
}

void Overlay::draw(VkCommandBuffer commands, const Image& target, bool menu_open) {
    ImGui::NewFrame();
    const float edge = show_figures(menu_open);
    if (m_menu && menu_open) {
        show_menu(edge + margin);
    }
    ImGui::Render();
    m_painter.paint(commands, target, *ImGui::GetDrawData());
}

float Overlay::show_figures(bool menu_open) {
    ImGui::SetNextWindowPos({margin, margin});
    ImGui::SetNextWindowSize({panel_width, 0});
    ImGui::Begin("figures", nullptr, panel | ImGuiWindowFlags_NoInputs);
    preheat_play_figures figures{sizeof figures};
    if (m_device != nullptr) {
        preheat_get_play_figures(m_device, &figures);
        ImGui::Text("Shaders: %u%%", figures.percent);
        const char* hint = menu_open ? "Insert: close" : "Insert: menu";
        ImGui::SameLine(panel_width - margin - ImGui::CalcTextSize(hint).x);
        ImGui::TextDisabled("%s", hint);
    }
    m_graph.add_frame(figures.wait_ns);
    m_graph.show();
    const float edge = margin + ImGui::GetWindowHeight();
    ImGui::End();
    return edge;
}

void Overlay::show_menu(float top) {
    const float room = std::max(ImGui::GetIO().DisplaySize.y - top - margin, 0.0F);
    ImGui::SetNextWindowPos({margin, top});
    ImGui::SetNextWindowSizeConstraints({panel_width, 0}, {panel_width, room});
    if (ImGui::Begin("menu", nullptr, panel)) {
        m_menu->show();
    }
    ImGui::End();
}

} // namespace demo
