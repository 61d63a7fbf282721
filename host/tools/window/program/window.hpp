#pragma once
#include "host/tools/window/program/picture.hpp"
#include "host/tools/window/program/presenter.hpp"

#include <map>

namespace preheat::window {

// The window on the screen, and the player's input. It lasts until the process ends. [the main thread, once]
class Window {
public:
    // Throws an Error if there is no display, or no Vulkan device that can present to it. Nothing has been shown then.
    explicit Window(Content content);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    void set_content(Content content);
    void draw_if_changed();
    // Waits a few milliseconds for input.
    void handle_input();

    [[nodiscard]] bool is_on_screen() const;
    [[nodiscard]] bool player_wants_play() const;

private:
    static Window& owner_of(GLFWwindow* handle);

    void listen();
    void note_key(int key, int action, int modifiers);
    void note_click(int button, int action);
    [[nodiscard]] bool is_cursor_on_button() const;
    [[nodiscard]] bool gamepad_was_pressed();

    Content m_content;
    GLFWwindow* m_handle;
    Presenter m_presenter;
    Size m_drawn_size;
    bool m_must_draw = true;
    bool m_was_drawn = false;
    bool m_is_button_lit = false;
    bool m_is_button_held = false;
    bool m_wants_play = false;
    std::map<int, std::vector<unsigned char>> m_gamepad_buttons; // As they last were, for each joystick.
};

} // namespace preheat::window
