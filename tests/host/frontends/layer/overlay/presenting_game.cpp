// A Vulkan program that has never heard of Preheat, and presents plain green frames. It obeys the lines of its input,
// and ends the answer to each with a line that starts with "done":
//
//   window N WIDTH HEIGHT FORMAT COLOUR_SPACE USAGE TRANSFORM
//                   opens or resizes window N, and replaces its swapchain without waiting for the device to be idle
//   present COUNT   presents that many frames, each to all windows in one call, and answers with the number of failures
//   wine_present    presents a frame on a thread that SIGQUIT ends
//   read N FILE     writes the texels that the image which window N acquired last had when it was presented before
//   pipeline FILE   creates a compute pipeline
//   letters TEXT    answers with X,Y,WIDTH,HEIGHT for each stroke of that text in stb_easy_font
//
// Its arguments may be: "bare" to present without semaphores, "regions" to use VK_KHR_incremental_present, and
// "maintenance" to use present fences and deferred allocation.
#include "../ended_thread.hpp"

#include <vulkan/vulkan_core.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <stb/stb_easy_font.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

namespace {

void check(VkResult result) {
    if (result < VK_SUCCESS) {
        std::cerr << "a call gave " << result << '\n';
        std::abort();
    }
}

constexpr VkImageSubresourceRange whole_image{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
constexpr VkClearColorValue green{{0, 1, 0, 1}};
constexpr VkDeviceSize max_texel_bytes = 8;

struct Image {
    VkImage handle{};
    VkImageView view{};
    VkSemaphore rendered{};
    bool was_presented = false;
};

struct Window {
    GLFWwindow* handle = nullptr;
    VkSwapchainCreateInfoKHR info{};
    VkSwapchainKHR swapchain{};
    std::vector<Image> images;
    VkBuffer buffer{};
    VkDeviceMemory memory{};
};

class Game {
public:
    explicit Game(std::set<std::string> manner) : m_manner(std::move(manner)) {
        uint32_t count = 0;
        const char** required = glfwGetRequiredInstanceExtensions(&count);
        std::vector<const char*> for_instance(required, required + count);
        for_instance.push_back(VK_EXT_SWAPCHAIN_COLOR_SPACE_EXTENSION_NAME);
        std::vector<const char*> for_device{VK_KHR_SWAPCHAIN_EXTENSION_NAME, VK_KHR_INCREMENTAL_PRESENT_EXTENSION_NAME};
        if (has_maintenance()) {
            for_instance.push_back(VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME);
            for_instance.push_back(VK_EXT_SURFACE_MAINTENANCE_1_EXTENSION_NAME);
            for_device.push_back(VK_EXT_SWAPCHAIN_MAINTENANCE_1_EXTENSION_NAME);
        }
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application,
                                            .enabledExtensionCount = static_cast<uint32_t>(for_instance.size()),
                                            .ppEnabledExtensionNames = for_instance.data()};
        check(vkCreateInstance(&instance, nullptr, &m_instance));
        VkPhysicalDevice gpu{};
        count = 1;
        check(vkEnumeratePhysicalDevices(m_instance, &count, &gpu));

        VkPhysicalDeviceSwapchainMaintenance1FeaturesEXT maintenance{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SWAPCHAIN_MAINTENANCE_1_FEATURES_EXT, nullptr, VK_TRUE};
        const VkPhysicalDeviceDynamicRenderingFeatures rendering{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, has_maintenance() ? &maintenance : nullptr,
            VK_TRUE};
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .pNext = &rendering,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue,
                                        .enabledExtensionCount = static_cast<uint32_t>(for_device.size()),
                                        .ppEnabledExtensionNames = for_device.data()};
        check(vkCreateDevice(gpu, &device, nullptr, &m_device));
        if (has_maintenance()) {
            const VkDeviceQueueInfo2 first{VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2};
            vkGetDeviceQueue2(m_device, &first, &m_queue);
        } else {
            vkGetDeviceQueue(m_device, 0, 0, &m_queue);
        }
        const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        check(vkCreateCommandPool(m_device, &pool, nullptr, &m_pool));
        const VkCommandBufferAllocateInfo allocation{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = m_pool, .commandBufferCount = 1};
        check(vkAllocateCommandBuffers(m_device, &allocation, &m_commands));
        const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        check(vkCreateFence(m_device, &fence, nullptr, &m_fence));
        const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
        check(vkCreatePipelineLayout(m_device, &layout, nullptr, &m_layout));
    }

    ~Game() {
        check(vkDeviceWaitIdle(m_device));
        for (auto& [number, window] : m_windows) {
            destroy_swapchain(window);
            vkDestroySurfaceKHR(m_instance, window.info.surface, nullptr);
        }
        for (VkSemaphore semaphore : m_semaphores) {
            vkDestroySemaphore(m_device, semaphore, nullptr);
        }
        for (VkPipeline pipeline : m_pipelines) {
            vkDestroyPipeline(m_device, pipeline, nullptr);
        }
        vkDestroyPipelineLayout(m_device, m_layout, nullptr);
        vkDestroyFence(m_device, m_fence, nullptr);
        vkDestroyCommandPool(m_device, m_pool, nullptr);
        vkDestroyDevice(m_device, nullptr);
        vkDestroyInstance(m_instance, nullptr);
    }

    void open_window(std::istream& words) {
        std::array<int, 7> numbers{};
        for (int& each : numbers) {
            words >> each;
        }
        const auto [number, width, height, format, colour_space, usage, transform] = numbers;
        Window& window = m_windows[number];
        if (window.handle == nullptr) {
            window.handle = glfwCreateWindow(width, height, "game", nullptr, nullptr);
            check(glfwCreateWindowSurface(m_instance, window.handle, nullptr, &window.info.surface));
        }
        glfwSetWindowSize(window.handle, width, height);
        // This waits for the X server, so the driver then sees the new size.
        glfwGetWindowSize(window.handle, nullptr, nullptr);
        window.info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                       .flags =
                           has_maintenance() ? VkFlags{VK_SWAPCHAIN_CREATE_DEFERRED_MEMORY_ALLOCATION_BIT_EXT} : 0U,
                       .surface = window.info.surface,
                       .minImageCount = 3,
                       .imageFormat = static_cast<VkFormat>(format),
                       .imageColorSpace = static_cast<VkColorSpaceKHR>(colour_space),
                       .imageExtent = {static_cast<uint32_t>(width), static_cast<uint32_t>(height)},
                       .imageArrayLayers = 1,
                       .imageUsage = static_cast<VkImageUsageFlags>(usage),
                       .preTransform = static_cast<VkSurfaceTransformFlagBitsKHR>(transform),
                       .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                       .presentMode = VK_PRESENT_MODE_FIFO_KHR};
        replace_swapchain(window);
    }

    // Returns how often presenting failed.
    int present() {
        std::vector<VkSwapchainKHR> swapchains;
        std::vector<uint32_t> indices;
        std::vector<VkSemaphore> semaphores;
        check(vkResetCommandPool(m_device, m_pool, 0));
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkBeginCommandBuffer(m_commands, &begin));
        for (auto& [number, window] : m_windows) {
            swapchains.push_back(window.swapchain);
            check(vkAcquireNextImageKHR(m_device, window.swapchain, UINT64_MAX, {}, m_fence, &indices.emplace_back()));
            wait();
            record(window, window.images[indices.back()]);
            if (!m_manner.contains("bare")) {
                semaphores.push_back(window.images[indices.back()].rendered);
            }
        }
        check(vkEndCommandBuffer(m_commands));
        const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .commandBufferCount = 1,
                                  .pCommandBuffers = &m_commands,
                                  .signalSemaphoreCount = static_cast<uint32_t>(semaphores.size()),
                                  .pSignalSemaphores = semaphores.data()};
        check(vkQueueSubmit(m_queue, 1, &submit, m_fence));
        if (semaphores.empty() || has_maintenance()) {
            wait();
        }

        // These two serve one window only.
        const VkRectLayerKHR corner{.extent = {1, 1}};
        const VkPresentRegionKHR changed{1, &corner};
        const VkPresentRegionsKHR regions{VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR, nullptr, 1, &changed};
        const void* chain = m_manner.contains("regions") ? &regions : nullptr;
        const VkSwapchainPresentFenceInfoEXT fence{VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT, chain, 1,
                                                   &m_fence};
        const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .pNext = has_maintenance() ? &fence : chain,
                                    .waitSemaphoreCount = submit.signalSemaphoreCount,
                                    .pWaitSemaphores = semaphores.data(),
                                    .swapchainCount = static_cast<uint32_t>(swapchains.size()),
                                    .pSwapchains = swapchains.data(),
                                    .pImageIndices = indices.data()};
        const VkResult result = vkQueuePresentKHR(m_queue, &info);
        if (result != VK_ERROR_OUT_OF_DATE_KHR) {
            check(result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? vkQueuePresentKHR(m_queue, &info) : result);
        }
        if (!semaphores.empty()) {
            wait();
        }
        if (result == VK_ERROR_OUT_OF_DATE_KHR) {
            for (auto& [number, window] : m_windows) {
                replace_swapchain(window);
            }
        }
        return result < VK_SUCCESS ? 1 : 0;
    }

    void read(int number, const std::string& file) {
        const Window& window = m_windows.at(number);
        void* texels = nullptr;
        check(vkMapMemory(m_device, window.memory, 0, VK_WHOLE_SIZE, 0, &texels));
        std::ofstream{file, std::ios::binary}.write(static_cast<const char*>(texels),
                                                    static_cast<std::streamsize>(buffer_size(window)));
        vkUnmapMemory(m_device, window.memory);
    }

    void create_pipeline(const std::string& file) {
        std::ifstream input{file, std::ios::binary};
        const std::vector<char> code{std::istreambuf_iterator<char>{input}, {}};
        const VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                              reinterpret_cast<const uint32_t*>(code.data())};
        VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   nullptr,
                                                   0,
                                                   VK_SHADER_STAGE_COMPUTE_BIT,
                                                   {},
                                                   "main"},
                                         .layout = m_layout};
        check(vkCreateShaderModule(m_device, &module, nullptr, &info.stage.module));
        check(vkCreateComputePipelines(m_device, {}, 1, &info, nullptr, &m_pipelines.emplace_back()));
        vkDestroyShaderModule(m_device, info.stage.module, nullptr);
    }

private:
    [[nodiscard]] bool has_maintenance() const { return m_manner.contains("maintenance"); }

    static VkDeviceSize buffer_size(const Window& window) {
        return max_texel_bytes * window.info.imageExtent.width * window.info.imageExtent.height;
    }

    void wait() {
        check(vkWaitForFences(m_device, 1, &m_fence, VK_TRUE, UINT64_MAX));
        check(vkResetFences(m_device, 1, &m_fence));
    }

    void destroy_swapchain(Window& window) {
        for (const Image& image : window.images) {
            vkDestroyImageView(m_device, image.view, nullptr);
        }
        window.images.clear();
        vkDestroySwapchainKHR(m_device, window.swapchain, nullptr);
        vkDestroyBuffer(m_device, window.buffer, nullptr);
        vkFreeMemory(m_device, window.memory, nullptr);
    }

    void replace_swapchain(Window& window) {
        window.info.oldSwapchain = window.swapchain;
        VkSwapchainKHR swapchain{};
        check(vkCreateSwapchainKHR(m_device, &window.info, nullptr, &swapchain));
        destroy_swapchain(window);
        window.swapchain = swapchain;
        uint32_t count = 0;
        check(vkGetSwapchainImagesKHR(m_device, swapchain, &count, nullptr));
        std::vector<VkImage> images(count);
        check(vkGetSwapchainImagesKHR(m_device, swapchain, &count, images.data()));
        for (VkImage image : images) {
            const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
            check(vkCreateSemaphore(m_device, &semaphore, nullptr, &m_semaphores.emplace_back()));
            window.images.push_back({.handle = image, .rendered = m_semaphores.back()});
        }
        const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                        .size = buffer_size(window),
                                        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        check(vkCreateBuffer(m_device, &buffer, nullptr, &window.buffer));
        VkMemoryRequirements needs{};
        vkGetBufferMemoryRequirements(m_device, window.buffer, &needs);
        // Lavapipe has one type of memory.
        const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
        check(vkAllocateMemory(m_device, &allocation, nullptr, &window.memory));
        check(vkBindBufferMemory(m_device, window.buffer, window.memory, 0));
    }

    void barrier(const Image& image, VkImageLayout from, VkImageLayout to) {
        constexpr VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
        constexpr auto all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        const VkImageMemoryBarrier change{
            VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, any, any, from, to, 0, 0, image.handle, whole_image};
        vkCmdPipelineBarrier(m_commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &change);
    }

    void record(const Window& window, Image& image) {
        constexpr auto general = VK_IMAGE_LAYOUT_GENERAL;
        const VkExtent2D extent = window.info.imageExtent;
        barrier(image, image.was_presented ? VK_IMAGE_LAYOUT_PRESENT_SRC_KHR : VK_IMAGE_LAYOUT_UNDEFINED, general);
        const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                       .imageExtent = {extent.width, extent.height, 1}};
        if (image.was_presented) {
            vkCmdCopyImageToBuffer(m_commands, image.handle, general, window.buffer, 1, &region);
            barrier(image, general, general);
        }
        if ((window.info.imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0) {
            vkCmdClearColorImage(m_commands, image.handle, general, &green, 1, &whole_image);
        } else if ((window.info.imageUsage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0) {
            render(window, image);
        }
        barrier(image, general, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
        image.was_presented = true;
    }

    void render(const Window& window, Image& image) {
        const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                         .image = image.handle,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                         .format = window.info.imageFormat,
                                         .subresourceRange = whole_image};
        if (!image.was_presented) {
            check(vkCreateImageView(m_device, &view, nullptr, &image.view));
        }
        const VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                                   .imageView = image.view,
                                                   .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                   .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                   .clearValue = {green}};
        const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                        .renderArea = {{}, window.info.imageExtent},
                                        .layerCount = 1,
                                        .colorAttachmentCount = 1,
                                        .pColorAttachments = &attachment};
        vkCmdBeginRendering(m_commands, &rendering);
        vkCmdEndRendering(m_commands);
    }

    const std::set<std::string> m_manner;
    VkInstance m_instance{};
    VkDevice m_device{};
    VkQueue m_queue{};
    VkCommandPool m_pool{};
    VkCommandBuffer m_commands{};
    VkFence m_fence{};
    VkPipelineLayout m_layout{};
    std::map<int, Window> m_windows;
    std::vector<VkSemaphore> m_semaphores;
    std::vector<VkPipeline> m_pipelines;
};

std::string strokes_of(std::string text) {
    std::vector<std::array<float, 16>> strokes(1000);
    strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(), sizeof strokes[0] * 1000));
    std::ostringstream answer;
    for (const auto& corners : strokes) {
        answer << corners[0] << ',' << corners[1] << ',' << corners[8] - corners[0] << ',' << corners[9] - corners[1]
               << ' ';
    }
    return answer.str();
}

std::string obey(Game& game, const std::string& line) {
    std::istringstream words{line};
    std::string command;
    std::string rest;
    int number = 0;
    words >> command;
    if (command == "window") {
        game.open_window(words);
    } else if (command == "present") {
        int failures = 0;
        for (words >> number; number != 0; --number) {
            failures += game.present();
        }
        return std::to_string(failures);
    } else if (command == "wine_present") {
        run_on_wine_thread([&] { game.present(); });
    } else if (command == "read") {
        std::getline(words >> number >> std::ws, rest);
        game.read(number, rest);
    } else if (std::getline(words >> std::ws, rest); command == "pipeline") {
        game.create_pipeline(rest);
    } else {
        return strokes_of(rest);
    }
    return "";
}

} // namespace

int main(int count, char** arguments) {
    if (glfwInit() != GLFW_TRUE) {
        return 1;
    }
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    {
        Game game{{arguments + 1, arguments + count}};
        for (std::string line; std::getline(std::cin, line);) {
            const std::string answer = obey(game, line);
            std::cout << "done " << answer << std::endl;
        }
    }
    glfwTerminate();
}
