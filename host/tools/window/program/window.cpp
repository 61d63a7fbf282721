#include "host/tools/window/program/window.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/paths.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <utility>

namespace preheat::window {
namespace {

// GLFW has no events for gamepads, and a short press must not fall between two looks.
constexpr double input_period_s = 0.015;

[[noreturn]] void fail_in_glfw() {
    const char* cause = nullptr;
    glfwGetError(&cause);
    fail("{}", cause != nullptr ? cause : "GLFW has failed");
}

std::string title_of(const Content& content) {
    return content.game + " - Preheat";
}

void centre(GLFWwindow* handle, GLFWmonitor* monitor) {
    int left = 0;
    int top = 0;
    Size area;
    Size size;
    glfwGetMonitorWorkarea(monitor, &left, &top, &area.width, &area.height);
    glfwGetWindowSize(handle, &size.width, &size.height);
    // On Wayland this does nothing, and the compositor chooses.
    glfwSetWindowPos(handle, left + (area.width - size.width) / 2, top + (area.height - size.height) / 2);
}

GLFWwindow* create_hidden_window(const Content& content) {
    glfwInitHint(GLFW_JOYSTICK_HAT_BUTTONS, GLFW_FALSE);
#ifdef GLFW_PLATFORM
    // GLFW 3.4 would look for a compositor under its default name, which is not the display that we were given.
    if (glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE && !platform::environment_variable("WAYLAND_DISPLAY")) {
        glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    }
#endif
    if (glfwInit() == GLFW_FALSE) {
        fail_in_glfw();
    }
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode* screen = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
    // gamescope stretches a window to fill the screen, which would blur a small one.
    const bool fills_screen = screen != nullptr && platform::environment_variable("GAMESCOPE_WAYLAND_DISPLAY");
    const Size size = fills_screen ? Size{screen->width, screen->height} : natural_size;

    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, fills_screen ? GLFW_FALSE : GLFW_TRUE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Preheat");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "preheat");
    GLFWwindow* handle = glfwCreateWindow(size.width, size.height, title_of(content).c_str(), nullptr, nullptr);
    if (handle == nullptr) {
        fail_in_glfw();
    }
    if (monitor != nullptr && !fills_screen) {
        centre(handle, monitor);
    }
    return handle;
}

// Returns the buttons that start the game. Of a gamepad that GLFW knows, that is not the one for Steam's menu.
std::vector<unsigned char> buttons_of(int joystick) {
    if (GLFWgamepadstate state{}; glfwGetGamepadState(joystick, &state) == GLFW_TRUE) {
        state.buttons[GLFW_GAMEPAD_BUTTON_GUIDE] = GLFW_RELEASE;
        return {std::begin(state.buttons), std::end(state.buttons)};
    }
    // GLFW takes a touchpad for a joystick too, but that has no hat.
    int count = 0;
    glfwGetJoystickHats(joystick, &count);
    const unsigned char* buttons = count != 0 ? glfwGetJoystickButtons(joystick, &count) : nullptr;
    return {buttons, buttons + count};
}

} // namespace

Window::Window(Content content)
    : m_content(std::move(content)), m_handle(create_hidden_window(m_content)), m_presenter(m_handle) {
    listen();
    glfwShowWindow(m_handle);
}

Window& Window::owner_of(GLFWwindow* handle) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(handle));
}

void Window::listen() {
    glfwSetWindowUserPointer(m_handle, this);
    glfwSetWindowRefreshCallback(m_handle, [](GLFWwindow* handle) { owner_of(handle).m_must_draw = true; });
    glfwSetKeyCallback(m_handle, [](GLFWwindow* handle, int key, int /*scancode*/, int action, int modifiers) {
        owner_of(handle).note_key(key, action, modifiers);
    });
    glfwSetMouseButtonCallback(m_handle, [](GLFWwindow* handle, int button, int action, int /*modifiers*/) {
        owner_of(handle).note_click(button, action);
    });
}

// Alt+Tab, a volume key or a screenshot is meant for the desktop.
void Window::note_key(int key, int action, int modifiers) {
    const bool is_modifier = key >= GLFW_KEY_LEFT_SHIFT && key <= GLFW_KEY_RIGHT_SUPER;
    const bool is_shortcut = (modifiers & (GLFW_MOD_ALT | GLFW_MOD_CONTROL | GLFW_MOD_SUPER)) != 0;
    if (action == GLFW_PRESS && !is_modifier && !is_shortcut && key != GLFW_KEY_UNKNOWN &&
        key != GLFW_KEY_PRINT_SCREEN) {
        m_wants_play = true;
    }
}

void Window::note_click(int button, int action) {
    if (button != GLFW_MOUSE_BUTTON_LEFT) {
        return;
    }
    const bool is_on_button = is_cursor_on_button();
    if (action == GLFW_RELEASE && m_is_button_held && is_on_button) {
        m_wants_play = true;
    }
    m_is_button_held = action == GLFW_PRESS && is_on_button;
}

bool Window::is_cursor_on_button() const {
    double x = 0;
    double y = 0;
    Size size; // In the cursor's units, which need not be pixels.
    glfwGetCursorPos(m_handle, &x, &y);
    glfwGetWindowSize(m_handle, &size.width, &size.height);
    return is_on_button(size, static_cast<float>(x), static_cast<float>(y));
}

// A button that is down at the first look does not count: it may be the one that has started the game.
bool Window::gamepad_was_pressed() {
    bool was_pressed = false;
    for (int joystick = GLFW_JOYSTICK_1; joystick <= GLFW_JOYSTICK_LAST; ++joystick) {
        const std::vector<unsigned char> now = buttons_of(joystick);
        const std::vector<unsigned char> before = std::exchange(m_gamepad_buttons[joystick], now);
        for (size_t i = 0; i != std::min(now.size(), before.size()); ++i) {
            was_pressed = was_pressed || (now[i] == GLFW_PRESS && before[i] == GLFW_RELEASE);
        }
    }
    return was_pressed;
}

void Window::handle_input() {
    glfwWaitEventsTimeout(input_period_s);
    if (gamepad_was_pressed()) {
        m_wants_play = true;
    }
    const bool is_lit = glfwGetWindowAttrib(m_handle, GLFW_HOVERED) == GLFW_TRUE && is_cursor_on_button();
    if (std::exchange(m_is_button_lit, is_lit) != is_lit) {
        m_must_draw = true;
    }
}

void Window::set_content(Content content) {
    if (content.game != m_content.game) {
        glfwSetWindowTitle(m_handle, title_of(content).c_str());
    }
    if (content != m_content) {
        m_content = std::move(content);
        m_must_draw = true;
    }
}

void Window::draw_if_changed() {
    Size size;
    glfwGetFramebufferSize(m_handle, &size.width, &size.height);
    if ((m_must_draw || size != m_drawn_size) && size.width > 0 && size.height > 0) {
        const auto draw = [this](Size image_size) { return picture_of(m_content, image_size, m_is_button_lit); };
        m_must_draw = !m_presenter.present(size, draw);
        m_was_drawn = m_was_drawn || !m_must_draw;
        m_drawn_size = size;
    }
}

bool Window::is_on_screen() const {
    return m_was_drawn && glfwGetWindowAttrib(m_handle, GLFW_VISIBLE) == GLFW_TRUE &&
           glfwGetWindowAttrib(m_handle, GLFW_ICONIFIED) == GLFW_FALSE;
}

bool Window::player_wants_play() const {
    return m_wants_play || glfwWindowShouldClose(m_handle) == GLFW_TRUE;
}

} // namespace preheat::window
