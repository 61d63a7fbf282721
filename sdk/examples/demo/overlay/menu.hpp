#pragma once
#include <preheat/menu.h>

#include <map>
#include <string>

namespace demo {

// The player's settings. It knows none by name, so a plugin's own appear with no code.
class Menu {
public:
    explicit Menu(preheat_game* game) : m_game(game) {}

    // Into the current Dear ImGui window.
    void show();

private:
    template <class Visit> void for_each_item(Visit visit);
    void show_item(const preheat_menu_item& item);
    void show_choices(const preheat_menu_item& item);
    void show_field(const preheat_menu_item& item);
    void save(const preheat_menu_item& item, const char* value);

    preheat_game* m_game;
    std::map<std::string, std::string> m_drafts; // By name, while a slider is held or a text is typed.
    std::string m_refused_name;
    std::string m_refusal;
};

} // namespace demo
