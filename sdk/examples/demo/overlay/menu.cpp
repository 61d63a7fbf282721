#include "menu.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <cfloat>

namespace demo {
namespace {

// Past this no hand could set a slider, so the number is typed.
constexpr int64_t max_on_slider = 10'000;
constexpr int max_on_even_slider = 250;

void show_warning(const char* text) {
    ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(255, 176, 80, 255));
    ImGui::TextWrapped("%s", text);
    ImGui::PopStyleColor();
}

void show_help_if_hovered(const preheat_menu_item& item) {
    if (ImGui::IsItemHovered()) {
        ImGui::BeginTooltip();
        ImGui::PushTextWrapPos(ImGui::GetFontSize() * 26);
        ImGui::TextUnformatted(item.help);
        ImGui::TextDisabled("%s", item.name);
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
    }
}

// Stays on the last item's line if `width` more still fits there.
void continue_line(float width) {
    const float right_edge = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
    if (ImGui::GetItemRectMax().x + ImGui::GetStyle().ItemSpacing.x + width <= right_edge) {
        ImGui::SameLine();
    }
}

bool matters_now(const preheat_menu_item& item) {
    return item.in_use != 0 && item.applies_at_once != 0;
}

} // namespace

template <class Visit> void Menu::for_each_item(Visit visit) {
    const auto call = [](void* context, const preheat_menu_item* item) { (*static_cast<Visit*>(context))(*item); };
    if (preheat_list_settings(m_game, call, &visit) != PREHEAT_OK) {
        show_warning(preheat_last_error());
    }
}

void Menu::show() {
    if (ImGui::IsWindowAppearing()) {
        m_drafts.clear();
        m_refused_name.clear();
    }
    for_each_item([&](const preheat_menu_item& item) {
        if (matters_now(item)) {
            show_item(item);
        }
    });
    if (!ImGui::CollapsingHeader("Other settings")) {
        return;
    }
    std::string section;
    for_each_item([&](const preheat_menu_item& item) {
        if (matters_now(item)) {
            return;
        }
        if (const std::string_view name = item.name, its = name.substr(0, name.rfind('.')); its != section) {
            section = its;
            ImGui::Separator();
            ImGui::TextDisabled("[%s]%s", section.c_str(),
                                item.in_use != 0 ? " applies after a restart" : " not in use");
        }
        show_item(item);
    });
}

void Menu::show_item(const preheat_menu_item& item) {
    ImGui::PushID(item.name);
    ImGui::TextWrapped("%s", *item.label != '\0' ? item.label : item.name);
    show_help_if_hovered(item);
    if (item.chosen != 0) {
        constexpr const char* back = "back to default";
        continue_line(ImGui::CalcTextSize(back).x + 2 * ImGui::GetStyle().FramePadding.x);
        if (ImGui::SmallButton(back)) {
            save(item, nullptr);
        }
    }

    if (item.type == PREHEAT_SETTING_CHOICE) {
        show_choices(item);
    } else if (item.type != PREHEAT_SETTING_BOOL) {
        show_field(item);
    } else if (bool on = item.value == std::string_view{"true"}; ImGui::Checkbox(on ? "on###" : "off###", &on)) {
        save(item, on ? "true" : "false");
    }

    if (item.needs_restart != 0) {
        show_warning("Needs a restart.");
    }
    if (item.name == m_refused_name) {
        show_warning(m_refusal.c_str());
    }
    ImGui::Spacing();
    ImGui::PopID();
}

void Menu::show_choices(const preheat_menu_item& item) {
    for (const char* const* choice = item.choices; *choice != nullptr; ++choice) {
        if (choice != item.choices) {
            continue_line(ImGui::GetFrameHeightWithSpacing() + ImGui::CalcTextSize(*choice).x);
        }
        if (ImGui::RadioButton(*choice, item.value == std::string_view{*choice})) {
            save(item, *choice);
        }
    }
}

// Saves once, when the slider is let go or the text is left.
void Menu::show_field(const preheat_menu_item& item) {
    std::string& draft = m_drafts.try_emplace(item.name, item.value).first->second;
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (item.type == PREHEAT_SETTING_INT && item.min >= -max_on_slider && item.max <= max_on_slider) {
        const auto least = static_cast<int>(item.min);
        const auto most = static_cast<int>(item.max);
        const ImGuiSliderFlags scale = most - least > max_on_even_slider ? ImGuiSliderFlags_Logarithmic : 0;
        if (int number = std::atoi(draft.c_str()); ImGui::SliderInt("##value", &number, least, most, "%d", scale)) {
            draft = std::to_string(number);
        }
    } else {
        ImGui::InputText("##value", &draft);
    }
    if (ImGui::IsItemDeactivatedAfterEdit() && draft != item.value) {
        save(item, draft.c_str());
    }
    if (!ImGui::IsItemActive()) {
        m_drafts.erase(item.name);
    }
}

void Menu::save(const preheat_menu_item& item, const char* value) {
    m_refused_name.clear();
    if (preheat_set(m_game, item.name, value, 1) != PREHEAT_OK) {
        m_refused_name = item.name;
        m_refusal = preheat_last_error();
    }
}

} // namespace demo
