#include "window.hpp"

#include "files.hpp"

#ifdef DEMO_HAS_GLFW
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace demo {
namespace {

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
            glfwCreateWindow(static_cast<int>(size.width), static_cast<int>(size.height), "Preheat", nullptr, nullptr);
        require(m_window != nullptr);
        glfwSetInputMode(m_window, GLFW_STICKY_KEYS, GLFW_TRUE);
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
        return glfwWindowShouldClose(m_window) == GLFW_FALSE && glfwGetKey(m_window, GLFW_KEY_ESCAPE) != GLFW_PRESS;
    }

private:
    Cleanup m_cleanup;
    GLFWwindow* m_window = nullptr;
};

} // namespace

std::unique_ptr<Window> open_window(VkExtent2D size) {
    return std::make_unique<GlfwWindow>(size);
}

} // namespace demo

#else

std::unique_ptr<demo::Window> demo::open_window(VkExtent2D) {
    throw WrongCall("--window: this build has no GLFW. Install it and build again.");
}

#endif
