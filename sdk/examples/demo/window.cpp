#include "window.hpp"

#include "files.hpp"

#ifdef DEMO_HAS_WINDOW
#include "overlay/overlay.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <imgui.h>

#include <utility>

namespace demo {
namespace {

constexpr const char* title = "Preheat";

void require(bool fine) {
    if (!fine) {
        const char* cause = nullptr;
        glfwGetError(&cause);
        throw std::runtime_error(std::string{"Cannot open a window: "} + (cause != nullptr ? cause : "GLFW failed"));
    }
}

class GlfwWindow final : public Window {
public:
    explicit GlfwWindow(VkExtent2D size) {
        require(glfwInit() == GLFW_TRUE);
        m_cleanup.add(glfwTerminate);
        glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
        m_window =
            glfwCreateWindow(static_cast<int>(size.width), static_cast<int>(size.height), title, nullptr, nullptr);
        require(m_window != nullptr);
        glfwSetWindowUserPointer(m_window, this);
        glfwSetKeyCallback(m_window, [](GLFWwindow* window, int key, int, int action, int) {
            if (action == GLFW_PRESS) {
                static_cast<GlfwWindow*>(glfwGetWindowUserPointer(window))->press(key);
            }
        });

        ImGui::CreateContext();
        m_cleanup.add([] { ImGui::DestroyContext(); });
        ImGui::GetIO().IniFilename = nullptr;
        ImGui::GetIO().ConfigFlags |= ImGuiConfigFlags_NavEnableKeyboard;
        // It passes keys on to the callback above.
        ImGui_ImplGlfw_InitForVulkan(m_window, true);
        m_cleanup.add(ImGui_ImplGlfw_Shutdown);
    }

    [[nodiscard]] std::vector<const char*> instance_extensions() const override {
        uint32_t count = 0;
        const char** names = glfwGetRequiredInstanceExtensions(&count);
        require(names != nullptr);
        return {names, names + count};
    }

    VkSurfaceKHR create_surface(VkInstance instance) override {
        VkSurfaceKHR surface = VK_NULL_HANDLE;
        require(glfwCreateWindowSurface(instance, m_window, nullptr, &surface) == VK_SUCCESS);
        return surface;
    }

    [[nodiscard]] VkExtent2D size() const override {
        int width = 0;
        int height = 0;
        glfwGetFramebufferSize(m_window, &width, &height);
        return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
    }

    bool stays_open() override {
        glfwPollEvents();
        return glfwWindowShouldClose(m_window) == GLFW_FALSE;
    }

    bool keeps_waiting(uint64_t done, uint64_t total) override {
        const std::string work = total == 0
                                     ? "looking for shaders"
                                     : "preparing shaders, " + std::to_string(done) + " of " + std::to_string(total);
        glfwSetWindowTitle(m_window, (std::string{title} + ": " + work + ". Press a key to play now.").c_str());
        m_waiting = true;
        return stays_open() && m_waiting;
    }

    void end_waiting() override {
        m_waiting = false;
        glfwSetWindowTitle(m_window, title);
    }

    [[nodiscard]] bool shows_menu() const override { return m_menu_open; }

    DrawOverlay make_overlay(const Gpu& gpu, VkFormat target_format, preheat_game* game,
                             const preheat_device* device) override {
        m_has_menu = game != nullptr;
        const auto overlay = std::make_shared<Overlay>(gpu, target_format, game, device);
        return [this, overlay](VkCommandBuffer commands, const Image& target) {
            ImGui_ImplGlfw_NewFrame();
            overlay->draw(commands, target, m_menu_open);
        };
    }

private:
    void press(int key) {
        if (std::exchange(m_waiting, false) || (m_menu_open && ImGui::GetIO().WantTextInput)) {
            return;
        }
        if (key == GLFW_KEY_INSERT) {
            m_menu_open = m_has_menu && !m_menu_open;
        } else if (key == GLFW_KEY_ESCAPE && !std::exchange(m_menu_open, false)) {
            glfwSetWindowShouldClose(m_window, GLFW_TRUE);
        }
    }

    Cleanup m_cleanup;
    GLFWwindow* m_window = nullptr;
    bool m_waiting = false;
    bool m_has_menu = false;
    bool m_menu_open = false;
};

} // namespace

std::unique_ptr<Window> open_window(VkExtent2D size) {
    return std::make_unique<GlfwWindow>(size);
}

} // namespace demo

#else

std::unique_ptr<demo::Window> demo::open_window(VkExtent2D) {
    throw WrongCall("--window: this build lacks GLFW or Dear ImGui. Install both and build again.");
}

#endif
