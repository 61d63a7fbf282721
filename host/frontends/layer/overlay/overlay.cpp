#include "host/frontends/layer/overlay/overlay.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/vulkan/create_info/chain_copy.hpp"
#include "host/vulkan/create_info/description.hpp"

#include <utility>

namespace preheat::layer::overlay {
namespace {

// Without an extension, Vulkan cannot tell when the last presents of a swapchain have stopped waiting for their
// semaphores. So those are kept until many newer swapchains have come and gone.
constexpr size_t max_retired_semaphores = 128;

// Returns the usage that takes the place of imageUsage, if the game has chained one.
std::optional<VkImageUsageFlags> chained_usage([[maybe_unused]] const VkSwapchainCreateInfoKHR& info) {
#ifdef VK_KHR_extended_flags
    if (const auto* flags = vulkan::find_chained<VkImageUsageFlags2CreateInfoKHR>(
            info.pNext, VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR)) {
        return static_cast<VkImageUsageFlags>(flags->usage);
    }
#endif
    return std::nullopt;
}

} // namespace

Overlay::Overlay(const DeviceFacts& device, Gpu gpu, const Log& log)
    : m_device(device), m_gpu(std::move(gpu)), m_log(log) {}

Overlay::~Overlay() {
    if (m_vk) {
        m_vk->vkDeviceWaitIdle(m_vk->device);
    }
}

void Overlay::note_queue(VkQueue queue, uint32_t family) {
    const std::lock_guard lock{m_mutex};
    m_queue_families[queue] = family;
}

// A colour attachment gets no other usage, since an imageless framebuffer of the game's would no longer match it.
VkImageUsageFlags Overlay::missing_usage(const VkSwapchainCreateInfoKHR& info) const {
    if ((info.imageUsage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)) != 0 ||
        chained_usage(info)) {
        return 0;
    }
    VkSurfaceCapabilitiesKHR capabilities{};
    vulkan::check(m_gpu.get_surface_capabilities(m_gpu.handle, info.surface, &capabilities),
                  "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    // Every surface supports the second, but only the first serves a queue without graphics too.
    return (capabilities.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0
               ? VK_IMAGE_USAGE_TRANSFER_DST_BIT
               : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
}

void Overlay::created(VkSwapchainKHR swapchain, const VkSwapchainCreateInfoKHR& info) {
    const std::lock_guard lock{m_mutex};
    m_swapchains[vulkan::to_number(swapchain)].facts = {info.flags,
                                                        info.imageFormat,
                                                        info.imageColorSpace,
                                                        info.imageExtent,
                                                        chained_usage(info).value_or(info.imageUsage),
                                                        info.preTransform,
                                                        info.presentMode};
}

void Overlay::destroyed(VkSwapchainKHR swapchain) {
    std::unique_lock lock{m_mutex};
    const auto ended = m_swapchains.extract(vulkan::to_number(swapchain));
    if (!ended) {
        return;
    }
    while (m_retired_semaphores.size() > max_retired_semaphores) {
        m_retired_semaphores.pop_front();
    }
    for (const auto& [family, submitter] : ended.mapped().submitters) {
        const auto semaphores = submitter.semaphores();
        m_retired_semaphores.insert(m_retired_semaphores.end(), semaphores.begin(), semaphores.end());
    }
    // The submitters wait for the GPU as they end, which must not hold up another swapchain's present.
    lock.unlock();
}

// With several swapchains, each submission waits for the one before it, and the present for the last.
VkSemaphore Overlay::draw(VkQueue queue, const VkPresentInfoKHR& info, const Content& content) noexcept {
    const std::lock_guard lock{m_mutex};
    const auto family = m_queue_families.find(queue);
    VkSemaphore drawn = VK_NULL_HANDLE;
    for (uint32_t index = 0; index != info.swapchainCount && family != m_queue_families.end(); ++index) {
        const auto found = m_swapchains.find(vulkan::to_number(info.pSwapchains[index]));
        if (found == m_swapchains.end() || found->second.has_failed) {
            continue;
        }
        Swapchain& swapchain = found->second;
        try {
            const Commands& vk = m_vk ? *m_vk : m_vk.emplace(Commands{m_device});
            const QueueFamily queues{family->second, m_gpu.queue_families.at(family->second).queueFlags};
            Submitter& submitter =
                swapchain.submitters.try_emplace(queues.index, vk, info.pSwapchains[index], swapchain.facts, queues)
                    .first->second;
            const auto waits = drawn != VK_NULL_HANDLE ? vulkan::span_of(&drawn, 1)
                                                       : vulkan::span_of(info.pWaitSemaphores, info.waitSemaphoreCount);
            if (VkSemaphore next = submitter.submit(queue, info.pImageIndices[index], waits, content);
                next != VK_NULL_HANDLE) {
                drawn = next;
            }
        } catch (const std::exception& error) {
            swapchain.has_failed = true;
            m_log.warn("the overlay is not drawn until the game makes a new swapchain: {}", error.what());
        }
    }
    return drawn;
}

// A present that fails for lack of memory has waited for nothing, and the game may repeat it.
void Overlay::restore_semaphores(VkQueue queue, VkSemaphore drawn, const VkPresentInfoKHR& games_info) const {
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .waitSemaphoreCount = 1,
                            .pWaitSemaphores = &drawn,
                            .pWaitDstStageMask = &stage,
                            .signalSemaphoreCount = games_info.waitSemaphoreCount,
                            .pSignalSemaphores = games_info.pWaitSemaphores};
    m_vk->vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE);
}

VkResult Overlay::present(PFN_vkQueuePresentKHR next, VkQueue queue, const VkPresentInfoKHR& games_info,
                          const Content& content) noexcept {
    VkSemaphore drawn = VK_NULL_HANDLE;
    const auto step = [&] { drawn = draw(queue, games_info, content); };
    // Wine must not end this thread while it holds the lock, which the exiting thread needs to destroy a swapchain.
    platform::without_signals(std::cref(step));
    if (drawn == VK_NULL_HANDLE) {
        return next(queue, &games_info);
    }
    VkPresentInfoKHR info = games_info;
    info.waitSemaphoreCount = 1;
    info.pWaitSemaphores = &drawn;
    // The game's list of the regions that have changed lacks the overlay. Without the list, the whole image counts.
    // A null pRegions would say the same, but crashes some validation layers.
    vulkan::ChainCopy chain;
    try {
        chain.remove(info.pNext, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR);
    } catch (const std::bad_alloc&) {
        // Then the display may show the overlay late.
    }
    const VkResult result = next(queue, &info);
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        restore_semaphores(queue, drawn, games_info);
    }
    return result;
}

} // namespace preheat::layer::overlay
